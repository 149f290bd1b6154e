"""What the visitor has set stays set, unless they change it."""

import pytest

from tests.analysis.screen import click, select, table, upload
from tests.app.driver import problems, run

CODED = b"temp,wind,sales\n10,1,21\n-200,5,30\n14,2,29\n20,4,42\n17,9,33\n12,7,27\n"


def test_a_file_keeps_its_settings_while_another_dataset_is_looked_at():
    app = run("Least_squares", CODED, missing="-200", target="wind")
    assert "missing" not in select(app, "Dataset").set_value("abalone").run().query_params
    select(app, "Dataset").set_value("upload").run()
    assert (app.query_params["missing"], app.query_params["target"]) == ("-200", "wind")


@pytest.mark.parametrize(
    ("name", "data", "kept"),
    [
        ("table.csv", CODED.replace(b"21", b"22"), {"missing", "separator", "without"}),
        ("table.csv", CODED + b"11,3,20\n", {"missing", "separator"}),
        ("other.csv", CODED.replace(b",", b";"), {"missing"}),
        ("table.csv", CODED.replace(b"temp", b"rain"), set()),
    ],
)
def test_settings_carry_over_to_a_file_of_the_same_columns(name, data, kept):
    app = run("Least_squares", CODED, missing="-200", separator=",", without="3")
    upload(app, "sidebar", data, name)
    assert problems(app) == []
    assert {"missing", "separator", "without"} & set(app.query_params) == kept
    assert len(app.warning) == bool(kept)


@pytest.mark.parametrize(
    ("features", "between"),
    [
        (["length", "height"], ["length", "height"]),
        (["height", "shell_weight"], ["height", "rings"]),
    ],
)
def test_chosen_features_outlast_a_change_of_target(features, between):
    app = run("Least_squares", dataset="abalone", features=features)
    select(app, "Target").set_value("shell_weight").run()
    assert app.multiselect(key="widget_features").value == between
    select(app, "Target").set_value("rings").run()
    assert app.multiselect(key="widget_features").value == features


def test_predict_gets_the_model_that_won():
    app = click(run("Compare", intercept="false", distance="sd"), "Predict with LWLR")
    assert not {"intercept", "distance"} & app.session_state["settings"].keys()


def test_a_row_taken_for_a_total_can_be_kept():
    app = run("Data", b"firm,x,y\nShell,1.5,2\nEni,2,7\nBP,4,3\nTotal,7.5,12\n")
    assert table(app, "Role").set_index("Column").Max["y"] == "7"
    app.toggle(key="reading_loaded_keep_rows").set_value(True).run()
    assert table(app, "Role").set_index("Column").Max["y"] == "12"
    assert "keep_rows=True" in app.code[0].value


@pytest.mark.parametrize(
    ("typed", "warning"), [("1,2", "could mean"), ("1,2,3", None), ("0,5", None), ("1,5; 2", None)]
)
def test_a_comma_among_bandwidths_is_never_guessed_at(typed, warning):
    app = run("Local_regression", ks=typed)
    assert [warning in element.value for element in app.warning] == [True] * bool(warning)


def test_a_typo_keeps_the_last_good_value():
    app = run("Local_regression", ks="0.1, 0.02")
    app.text_input(key="widget_ks").set_value("0.1, 0").run()
    assert app.query_params["ks"] == "0.1, 0.02"
    assert app.warning[0].value.startswith("Values of k")


def test_a_value_that_a_new_limit_cuts_off_goes_to_that_limit():
    app = run("Bias_and_variance", lab_degree="15")
    app.number_input(key="widget_n").set_value(10).run()
    assert (app.query_params["lab_degree"], len(app.warning)) == ("9", 0)


@pytest.mark.parametrize(
    ("address", "method"),
    [({}, "ols"), ({"method": "lwlr", "k": "0.014"}, "ols"), ({"method": "lasso"}, "lasso")],
)
def test_an_upload_opens_on_its_own_method_unless_another_was_picked(address, method):
    app = upload(run("", **address).run(), "sidebar", CODED)
    assert app.query_params["method"] == method
