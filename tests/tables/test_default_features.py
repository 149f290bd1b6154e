"""The features that a target gets by default."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.stats import rankdata

from linreg import LinregError, prepare
from linreg.tables import roles_for_target, suggest_roles

ROWS = 400
RNG = np.random.default_rng(0)
PAY, OTHER = np.exp(RNG.normal(4, 0.5, ROWS)).round(2), RNG.normal(size=ROWS)
STEPS = np.arange(ROWS)


def role(name, values, target=PAY):
    frame = pd.DataFrame({"other": OTHER[: len(target)], name: values, "pay": target})
    return roles_for_target(frame, "pay")[name]


@pytest.mark.parametrize(
    "values",
    [
        PAY,
        np.log(PAY),
        np.log10(PAY).round(2),
        -1 / PAY,
        np.tanh(PAY / 100) + PAY**3,
        (PAY / 10).round(),
        rankdata(PAY),
        PAY > 60,
        pd.qcut(PAY, 4, labels=list("dbca")),
        np.where(STEPS % 20, 1.1 * PAY, np.nan),
    ],
)
def test_a_function_of_the_target_is_left_out_whatever_its_name(values):
    assert role("v", values).reason in ("restates the target", "numbers the rows")


def test_a_name_or_a_formula_settles_what_order_alone_cannot():
    assert role("log_pay", np.log(PAY[:8]).round(3), PAY[:8]).kind == "ignored"
    assert role("v", np.log(np.sort(PAY)), np.sort(PAY)).kind == "ignored"
    area = RNG.uniform(50, 90, ROWS).round()
    frame = pd.DataFrame({"area": area, "pay per m2": (PAY / area).round(3), "pay": PAY})
    assert [r.kind for r in suggest_roles(frame).values()] == ["number", "ignored", "target"]


DOSES, SHUT = np.repeat([0, 1, 2, 5, 10.0], ROWS // 5), STEPS % 7 == 0
MIXED = RNG.permutation(ROWS) * 0.5 + 3
HONEST = {
    "strong": (PAY + RNG.normal(0, 0.3, ROWS), PAY),
    "last pay": (PAY * RNG.normal(1, 0.02, ROWS), PAY),
    "standards": (DOSES, 3 * DOSES + RNG.normal(0, 0.1, ROWS)),
    "setting": (MIXED, 2 * MIXED + RNG.normal(0, 0.01, ROWS)),
    "exact and small": (PAY[:12], 2 * PAY[:12] + 1),
    "x": (PAY, 2 * PAY + 1),
    "growing too": (RNG.random(ROWS).cumsum(), RNG.random(ROWS).cumsum()),
    "shut": (SHUT * 1.0, PAY * ~SHUT),
    "mostly zeros": (PAY * (STEPS % 5 == 0), PAY * (STEPS % 5 == 1)),
}


@pytest.mark.parametrize("name", HONEST)
def test_an_honest_predictor_stays_however_strong(name):
    assert role(name, *HONEST[name]).kind == "number"


@pytest.mark.parametrize("rows", [50, 120, ROWS])
def test_two_groups_that_merely_separate_the_target_stay(rows):
    group = STEPS[:rows] % 2
    for seed in range(20):
        pay = 6 * group + np.random.default_rng(seed).normal(size=rows)
        assert role("v", group, pay).kind == "number"


def test_the_only_feature_stays():
    assert suggest_roles(pd.DataFrame({"log": np.log(PAY), "pay": PAY}))["log"].kind == "number"


def test_roles_follow_the_target():
    frame = pd.DataFrame({"other": OTHER, "logpay": np.log(PAY), "pay": PAY})
    kinds = {t: [r.kind for r in roles_for_target(frame, t).values()] for t in frame}
    assert kinds["other"] == ["target", "number", "number"]
    assert kinds["logpay"] == ["number", "target", "ignored"]
    with pytest.raises(LinregError, match="no column of numbers named 'z'"):
        roles_for_target(frame, "z")


def test_a_column_is_judged_on_the_rows_that_have_the_target():
    frame = pd.DataFrame({"other": OTHER, "pay": PAY}).where(pd.Series(STEPS < 100), axis=0)
    assert roles_for_target(frame.assign(full=PAY[::-1]), "pay")["other"].kind == "number"


CODES = 500_000_000 + RNG.choice(10**8, ROWS, replace=False)


@pytest.mark.parametrize(
    ("name", "values", "kind"),
    [
        ("PID", CODES, "ignored"),
        ("custid", CODES, "ignored"),
        ("Invoice No.", CODES, "ignored"),
        ("Order", 2 * STEPS, "ignored"),
        ("house", RNG.permutation(ROWS) + 1, "ignored"),
        ("population", CODES, "number"),
        ("amount paid", CODES, "number"),
        ("LIPID", CODES, "number"),
        ("Reynolds number", RNG.choice(10**6, ROWS, replace=False), "number"),
        ("day", STEPS, "number"),
    ],
)
def test_identifiers(name, values, kind):
    assert role(name, values).kind == kind


def test_common_blanks_are_a_level_and_no_number_takes_that_levels_rows():
    garage = np.where(STEPS % 16, np.where(STEPS % 2, "built in", "apart"), None)
    frame = pd.DataFrame(
        {
            "garage": garage,
            "garage age": np.where(STEPS % 16, OTHER, np.nan),
            "pool": np.where(STEPS % 30, None, "yes"),
            "zone": np.where(STEPS == 5, None, np.where(STEPS % 3, "a", "b")),
            "pay": PAY,
        }
    )
    found = [(role.kind, role.blank_level) for role in suggest_roles(frame).values()]
    assert found[:4] == [
        ("category", True),
        ("ignored", False),
        ("category", True),
        ("category", False),
    ]


@settings(max_examples=60, deadline=None, derandomize=True)
@given(
    st.integers(14, 300),
    st.lists(st.tuples(st.booleans(), st.sampled_from([0, 0.01, 0.04, 0.2, 0.7])), max_size=20),
    st.integers(0, 99),
)
def test_the_default_features_keep_nine_in_ten_rows_that_have_a_target(n, columns, seed):
    rng = np.random.default_rng(seed)
    frame = pd.DataFrame({"full": rng.normal(size=n), "y": rng.normal(size=n)})
    frame.loc[: n // 4, "y"] = np.nan
    for j, (labelled, share) in enumerate(columns):
        cells = pd.Series(rng.choice(list("abc"), n) if labelled else rng.normal(size=n))
        frame[f"c{j}"] = cells.mask(rng.random(n) < share)
    roles = roles_for_target(frame, "y")
    features = [name for name, role in roles.items() if role.kind in ("number", "category")]
    levels = [name for name in features if roles[name].blank_level]
    kept = prepare(frame, "y", features, blank_levels=levels).y_train
    assert len(kept) >= 0.9 * frame["y"].count()
    assert set(frame.dropna(axis=1).select_dtypes("number")) <= set(features)
