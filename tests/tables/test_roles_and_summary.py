import numpy as np
import pandas as pd
import pytest

from linreg.tables import suggest_roles, summarize

ROWS = 30
NOISE = np.random.default_rng(0).normal(size=ROWS)
COUNT = np.arange(1, ROWS + 1)


def kinds(**columns):
    return [role.kind for role in suggest_roles(pd.DataFrame(columns)).values()]


@pytest.mark.parametrize(
    ("name", "values", "reason"),
    [
        ("No", COUNT, "numbers the rows"),
        ("Sr. No.", COUNT * 2, "numbers the rows"),
        ("column 1", COUNT - 1, "numbers the rows"),
        ("student", COUNT, "numbers the rows"),
        ("PassengerId", COUNT[::-1] * 37, "ID"),
        ("ones", np.ones(ROWS), "same value"),
        ("day", pd.date_range("2024", periods=ROWS), "dates"),
        ("rare", np.where(COUNT > 3, np.nan, NOISE), "90% empty"),
        ("name", [f"person {i // 1.1}" for i in COUNT], "different label"),
    ],
)
def test_columns_that_are_ignored(name, values, reason):
    roles = suggest_roles(pd.DataFrame({name: values, "x": NOISE, "y": NOISE}))
    assert [role.kind for role in roles.values()] == ["ignored", "number", "target"]
    assert reason in roles[name].reason


@pytest.mark.parametrize(
    ("name", "values"),
    [("x", COUNT), ("dose (mg)", COUNT), ("season", COUNT + 1990), ("paid", COUNT * 7)],
)
def test_real_features_survive(name, values):
    assert kinds(**{name: values}, z=NOISE, y=NOISE) == ["number", "number", "target"]


def test_a_counter_stays_when_it_is_the_only_feature():
    assert kinds(no=COUNT, y=NOISE) == ["number", "target"]


def test_the_target_is_the_last_usable_number():
    found = kinds(x=NOISE, y=NOISE, g=["a", "b"] * 15, flag=NOISE > 0, id=COUNT)
    assert found == ["number", "target", "category", "category", "ignored"]
    assert kinds(y=NOISE, x=NOISE) == ["target", "number"]


def test_summary_matches_pandas():
    frame = pd.DataFrame(
        {
            "x": [1, 2, 2, 7.5, None],
            "g": ["a", "b", "b", None, None],
            "day": pd.date_range("2024", periods=5),
            "void": np.nan,
        }
    )
    summary = summarize(frame)
    assert list(summary["kind"]) == ["number", "category", "date", "number"]
    assert list(summary["missing"]) == list(frame.isna().sum())
    assert list(summary["distinct"]) == list(frame.nunique())
    assert summary.loc["g", "most common"] == "b"
    assert list(summary.loc["x", ["mean", "sd", "min", "median", "max"]]) == pytest.approx(
        list(frame["x"].agg(["mean", "std", "min", "median", "max"]))
    )
