"""Odd tables and odd links end in a view or a sentence, never in a failure."""

import numpy as np
import pandas as pd
import pytest

from linreg.support.settings import parse_number
from linreg.workflow.links import row_ranges
from tests.app.driver import problems, run, table_with

PAGES = ["", "Least_squares", "Local_regression", "Ridge", "LASSO"]
random = np.random.default_rng(0)
TABLES = {
    "five rows": "x,y\n1,2\n2,1\n3,4\n4,3\n5,5",
    "three rows": "x,y\n1,2\n2,1\n4,4",
    "an exact line on a large offset": "x,y\n"
    + "\n".join(f"{1700000000 + i},{2 * i + 1}" for i in range(5)),
    "labels only": "g,y\na,1\nb,2\na,1.5\nb,2.2\nc,4\nc,4.4\na,1.1\nb,2.4",
    "ties": "x,y\n" + "\n".join(f"{i // 3 + 1},{i * 1.1 + 1}" for i in range(9)),
    "a redundant column": "x,z,y\n1.5,3,2\n2,4,1\n3,6,4\n4,8,3\n5,10,5",
    "huge and tiny": pd.DataFrame(random.normal(size=(30, 3)) * [1e-40, 1e40, 1e30])
    .add_prefix("c")
    .to_csv(index=False),
}
WIDE = pd.DataFrame(random.normal(size=(12, 41))).add_prefix("c").to_csv(index=False).encode()


@pytest.mark.parametrize("page", PAGES)
@pytest.mark.parametrize("name", TABLES)
def test_small_and_odd_tables_get_a_view(name, page):
    app = run(page, TABLES[name].encode())
    assert problems(app) == []
    assert np.isfinite(table_with(app, "RSS").training["RSS"])


@pytest.mark.parametrize("page", PAGES)
def test_a_constant_target_gets_a_view(page):
    app = run(page, b"x,z,y\n1.5,2,7\n2,9,7\n4,1,7\n5,3,7\n8,3,7", target="y", features="x")
    assert problems(app) == []
    assert table_with(app, "RSS").training["RSS"] == pytest.approx(0, abs=1e-20)


@pytest.mark.parametrize(
    ("table", "cause"),
    [
        (b"date,y\n2024-01-01,2\n2024-01-01,5\n2024-01-01,4", "date (holds dates)"),
        (b"x,y\n1.5,7\n2,7\n4,7", "y (has the same value in every row)"),
    ],
)
def test_a_table_with_no_usable_feature_says_why(table, cause):
    (refusal,) = problems(run("", table))
    assert cause in refusal.replace("\\", "")


def test_more_columns_than_rows_points_to_the_methods_that_cope():
    (refusal,) = problems(run("Least_squares", WIDE))
    assert "ridge" in refusal and "LASSO" in refusal
    assert problems(run("Ridge", WIDE)) == problems(run("LASSO", WIDE)) == []


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("k", "0"),
        ("k", "nan"),
        ("k", "1e999"),
        ("dataset", "/etc/passwd"),
        ("dataset", "file"),
        ("method", "svm"),
        ("kernel", ""),
        ("target", "z"),
        ("features", "y"),
        ("seed", "1.5"),
        ("degree", "21"),
        ("without", "201"),
    ],
)
def test_a_bad_parameter_gets_its_default_and_a_notice(name, value):
    app = run("", **{name: value})
    assert [notice.value.startswith(name) for notice in app.warning] == [True]
    assert table_with(app, "RSS").equals(table_with(run(""), "RSS"))


def test_a_link_to_an_upload_asks_for_the_file_and_shows_no_other_data():
    app = run("Ridge", dataset="upload", file="0123456789", lam="3")
    assert "Upload that file" in app.info[0].value
    assert not app.dataframe


def test_zero_penalty_is_least_squares():
    rss = [
        table_with(run("", dataset="diabetes", method=m, lam="0"), "RSS").training["RSS"]
        for m in ("ols", "ridge", "lasso")
    ]
    assert rss == pytest.approx([rss[0]] * 3, rel=1e-9)


def test_without_an_intercept_least_squares_shows_the_uncentred_r2():
    app = run("Least_squares", b"x,y\n4,3\n5,4\n6,4", intercept="false")
    assert table_with(app, "RSS").training["R²"] == pytest.approx(0.9933481153)


@pytest.mark.parametrize(
    ("text", "value"), [("0,02", 0.02), (" 1e-3 ", 0.001), ("0,125", 0.125), ("−2", -2)]
)
def test_numbers_are_read_as_people_type_them(text, value):
    assert parse_number(text, -10, 10) == value


def test_an_ambiguous_number_is_refused():
    with pytest.raises(ValueError, match=r"1000 or 1\.000"):
        parse_number("1,000", 0, 1e9)


def test_row_numbers_take_ranges():
    assert sorted(set().union(*row_ranges("7; 2 - 4,3", 9))) == [2, 3, 4, 7]


@pytest.mark.parametrize("page", ["", "Predict"])
def test_a_table_too_wide_for_lwlr_opens_on_ridge(page):
    app = run(page, WIDE)
    assert problems(app) == []
    assert app.query_params["method"] == "ridge"


def test_a_wide_table_names_only_the_features_left_out():
    wide = pd.DataFrame(random.normal(size=(8, 70))).add_prefix("c").to_csv(index=False).encode()
    app = run("Ridge", wide, **{"except": ["c0", "c5"]})
    terms = set(table_with(app, "original units").index)
    assert terms == {"(intercept)"} | {f"c{j}" for j in range(69) if j not in (0, 5)}
    assert "features" not in app.query_params


def test_leaving_every_row_out_can_be_undone():
    app = run("", without="1-200")
    assert "No training rows" in problems(app)[0]
    assert (
        problems(next(b for b in app.button if b.label == "Put my rows back").click().run()) == []
    )
