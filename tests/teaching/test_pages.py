import json
import re
from urllib.parse import parse_qsl, urlsplit

import numpy as np
import pytest

from linreg import METHODS
from tests.app.driver import ROOT, problems, run
from tests.app.test_awkward_input import TABLES

GUIDE = (ROOT / "docs" / "teaching.md").read_text(encoding="utf-8")
LESSON, _, ANSWERS = GUIDE.partition("## Answers")
LINK = r"\]\((http://localhost:8501/[^)]*)\)"


def follow(link):
    address = urlsplit(link)
    app = run(address.path[1:], **dict(parse_qsl(address.query)))
    assert problems(app) == [] and not app.warning
    return app


def on_screen(app):
    """The first scene's texts and captions, at its sliders' position."""
    parts = {}
    for element in reversed(app.get("bidi_component")):
        parts[element.proto.component_name] = element.proto
    position = json.loads(parts["linreg_position"].json)
    scene = json.loads(position["exact"] or parts["linreg_scene"].bytes.partition(b"\n")[2])
    stops = zip(scene["sliders"], position["values"], strict=True)
    at = [0 if position["exact"] else slider["values"].index(value) for slider, value in stops]
    texts = [scene["verdict"], *(text["texts"] for text in scene["readouts"] + scene["lines"])]
    arrays = [np.reshape(text["flat"], text["shape"][:-1]) for text in texts]
    shown = [str(array[tuple(at[: array.ndim])]) for array in arrays]
    return "\n".join([*shown, *(chart["caption"] for chart in scene["charts"])])


@pytest.mark.parametrize("link", sorted(set(re.findall(LINK, LESSON))))
def test_each_link_of_the_guide_opens_with_no_complaint(link):
    assert follow(link).get("bidi_component")


@pytest.mark.parametrize(("link", "words"), re.findall(LINK + r"([^[#]*)", ANSWERS))
def test_the_guides_answers_are_what_the_app_shows(link, words):
    figures, shown = re.findall(r"\*\*(.+?)\*\*", words), on_screen(follow(link))
    assert figures and [figure for figure in figures if figure not in shown] == []


def test_the_guides_code_runs(capsys):
    exec(re.search(r"```python\n(.*?)```", GUIDE, re.S)[1], {})
    assert " 0.05\n" in capsys.readouterr().out


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("name", [name for name in TABLES if name != "labels only"])
def test_odd_tables_get_a_bootstrap_fan(name, method):
    app = run("Bias_and_variance", TABLES[name].encode(), scene="data", method=method)
    assert problems(app) == [] and "width is variance" in on_screen(app)


def test_a_table_of_labels_has_its_fan_along_a_category():
    app = run("Bias_and_variance", TABLES["labels only"].encode(), scene="data")
    assert problems(app) == [] and "width is variance" in on_screen(app)


@pytest.mark.parametrize(
    "address",
    [{"n": "5"}, {"noise": "0"}, {"lab_degree": "15", "n": "10"}, {"method": "lwlr", "k": "-1"}],
)
def test_a_bad_setting_gets_a_notice_and_the_default(address):
    app = run("Bias_and_variance", **address)
    assert len(app.warning) == 1 and on_screen(app).startswith("Balanced")


@pytest.mark.parametrize(("method", "slider"), [("ols", "lab_degree"), ("lwlr", "k")])
def test_noise_moves_neither_an_untouched_slider_nor_the_bias(method, slider):
    app = run("Bias_and_variance", method=method)
    before = app.query_params[slider], on_screen(app).splitlines()[1]
    app.number_input(key="widget_noise").set_value(1.0).run()
    assert (app.query_params[slider], on_screen(app).splitlines()[1]) == before
    app.number_input(key="widget_n").set_value(200).run()
    assert app.query_params[slider] == before[0]


def test_fewer_rows_lower_a_degree_that_they_cannot_fix():
    app = run("Bias_and_variance", lab_degree="15")
    app.number_input(key="widget_n").set_value(10).run()
    assert not app.warning and on_screen(app).startswith("Overfitting")
