"""Blank levels and default features, from the sidebar to a prediction."""

import numpy as np
import pandas as pd
import pytest

import linreg
from linreg.workflow.second_file import read_new_rows
from tests.app.driver import problems, run

RNG = np.random.default_rng(0)
HOUSES = pd.DataFrame(
    {"area": RNG.uniform(50, 150, 90).round(), "fire": np.tile(["gas", "(Blank)", None], 30)}
)
HOUSES["price"] = (HOUSES.area + 40 * HOUSES.fire.notna() + RNG.uniform(0, 20, 90)).round(2)
HOUSES.insert(2, "logprice", np.log(HOUSES.price))
FILE = HOUSES.to_csv(index=False).encode()


def captions(app):
    return " ".join(caption.value for caption in app.sidebar.caption).replace("\\", "")


def test_a_blank_is_predicted_as_its_level_wherever_it_comes_from():
    data = linreg.prepare(HOUSES, "price", ["fire"], blank_levels=["fire"])
    assert data.blank_levels == {"fire": "((blank))"} and len(data.y_train) == 90
    fit, means = linreg.ols(data.X_train, data.y_train), HOUSES.groupby("fire", dropna=False).price
    blank, labelled = HOUSES.price[HOUSES.fire.isna()].mean(), means.mean()["(Blank)"]
    for new, expected in [
        ({"fire": [None, "(Blank)", "((blank))"]}, [blank, labelled, blank]),
        (read_new_rows(b"area,fire\n60,\n70,(Blank)\n", data)[0], [blank, labelled]),
        (read_new_rows(b"area,fire\n60,\n70,\n", data)[0], [blank, blank]),
    ]:
        assert list(linreg.predict_rows(data, fit, new).prediction) == pytest.approx(expected)


def test_a_blank_that_no_training_row_has_is_missing():
    data = linreg.prepare(HOUSES.dropna(), "price", ["fire"], blank_levels=["fire"])
    table = linreg.predict_rows(data, linreg.ols(data.X_train, data.y_train), {"fire": [None]})
    assert table.note[1] == "Not predicted: fire is missing."
    with pytest.raises(linreg.LinregError, match="'area', which is not a category"):
        linreg.prepare(HOUSES, "price", ["area"], blank_levels=["area"])


def test_the_sidebar_says_what_it_did_and_the_visitor_can_undo_it():
    app = run("Least_squares", FILE)
    assert problems(app) == [] and "logprice (restates the target)" in captions(app)
    assert "level of its own in fire" in captions(app) and "90 training rows" in captions(app)
    assert "blank_levels=['fire']" in app.code[0].value
    app.multiselect(key="widget_drop_blanks").set_value(["fire"]).run()
    assert "60 training rows" in captions(app) and "blank_levels" not in app.code[0].value
    assert "60 training rows" in captions(run("Data", FILE, **app.query_params))


def test_the_features_follow_the_target():
    app = run("Data", FILE)

    def features_for(target):
        app.selectbox(key="widget_target").set_value(target).run()
        return app.multiselect(key="widget_features").value

    assert features_for("logprice") == ["area", "fire"]
    assert features_for("area") == ["fire", "logprice", "price"]
    app.multiselect(key="widget_features").set_value(["logprice", "price"]).run()
    assert features_for("price") == ["area"]
