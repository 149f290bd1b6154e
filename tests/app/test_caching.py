from linreg.workflow.model import Model
from tests.app.driver import problems, run


def test_a_page_seen_before_comes_back_without_refitting(monkeypatch):
    swept, sweep = [], Model.sweep
    monkeypatch.setattr(Model, "sweep", lambda *arguments: swept.append(1) or sweep(*arguments))
    app = run("Ridge", b"x,z,y\n1.5,2,7\n2,9,3\n4,1,8\n5,3,9\n8,3,12")
    app.switch_page("pages/LASSO.py").run()
    assert swept
    swept.clear()
    app.switch_page("pages/Ridge.py").run()
    assert (swept, problems(app), app.title[0].value) == ([], [], "Ridge")
