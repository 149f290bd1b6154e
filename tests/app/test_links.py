"""The address derives from the analysis, and gives the same analysis back."""

import pytest

from linreg.ui.views import takeaway
from linreg.workflow.links import to_link
from tests.app.driver import problems, run
from tests.app.test_kept_settings import CODED


@pytest.mark.parametrize(
    ("upload", "address"),
    [
        (None, {}),
        (None, {"dataset": "diabetes", "method": "lasso", "lam": "7", "categories": "sex"}),
        (None, {"method": "ridge", "degree": "4", "split": "rows", "without": "3, 9-11"}),
        (None, {"k": "0.3", "distance": "sd", "lwlr_to": "2", "split": "last", "folds": "loo"}),
        (CODED, {"missing": "-200", "method": "ols", "intercept": "false", "target": "wind"}),
    ],
)
def test_the_link_of_an_analysis_opens_that_analysis(monkeypatch, upload, address):
    shown = []
    monkeypatch.setattr(takeaway, "show_code", lambda data, analysis, body: shown.append(analysis))
    assert problems(run("", upload, **address)) == []
    assert problems(run("", upload, **to_link(shown[0]))) == []
    assert shown[0] == shown[1]


def test_k_and_lam_go_to_the_pages_method_or_else_the_links():
    app = run("LASSO", method="lwlr", k="0.3", lam="2")
    assert {"lwlr_value": ["0.3"], "lasso_value": ["2"]}.items() <= app.session_state[
        "settings"
    ].items()
    assert (app.query_params["k"], app.query_params["lam"]) == ("0.3", "2")


def test_an_action_that_bears_the_previous_address_does_not_undo_the_one_before_it():
    app = run("", dataset="diabetes")
    previous = dict(app.query_params)
    app.number_input(key="widget_seed").set_value(7).run()
    app.query_params = previous
    assert app.run().query_params["seed"] == "7"
