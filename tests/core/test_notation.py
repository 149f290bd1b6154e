"""A formula is data: nothing in it is run, and what it may not hold is refused by name."""

import builtins
import re

import numpy as np
import pandas as pd
import pytest
from formulaic import Formula as TheirFormula
from hypothesis import given
from hypothesis import strategies as st

import linreg
from linreg import LinregError
from linreg.design.expressions import backticked, enclosed
from linreg.design.notation import parse, reread

FRAME = pd.DataFrame(np.random.default_rng(0).uniform(1, 2, (9, 5)), columns=list("yabcd"))


@pytest.mark.parametrize(
    ("right", "named"),
    [
        ("np", "“np”"),
        ("I(a * pi)", "“pi”"),
        ("a.real", "“a.real”"),
        ("log(a).T", "“.T”"),
        ("I(a.__class__)", "“a.__class__”"),
        ("np.log(a)", "“np.log”"),
        ("print(a)", "“print”"),
        ("log(len(a))", "“len”"),
        ("__import__('math')", "“__import__”"),
        ("a(b)", "“a”"),
        ("I(`a`(b))", "“I(`a`(b))”"),
        ("I(a if b else c)", "“if”"),
        ("I(lambda: 1)", "“lambda”"),
        ("I(a[0])", "“[”"),
        ("{a}", "“{”"),
        ("a | b", "“|”"),
        ("I('a' * 3)", "“I('a' * 3)”"),
        ("log(a, base=2)", "“base”"),
        ("log(*a)", "“log(*a)”"),
        ("log(poly(a, 2))", "poly does not give one number"),
        ("poly(a, 21)", "degree must be a whole number from 1 to 20"),
        ("ns(a, b)", "df must be given as a number"),
        ("log(3)", "uses no column"),
        ("2 * a", "“2”"),
        ("a^2", "I(x^2)"),
        ("a b", "not well formed"),
        ("a +", "not well formed"),
        ("(a", "brackets"),
        ("`a", "never closed"),
        ("", "nothing on its right"),
        ("0", "no terms"),
        ("a ~ b", "one ~"),
        ("log(y)", "both the target and a feature"),
        ("I(a^9^9^9^9)", "no finite value in row 1"),
        ("I(a^1e999)", "too large"),
        ("(a + b)^999999999999", "order from 1 to 99"),
        pytest.param("(" * 5000 + "a" + ")" * 5000, "nested more than 20", id="brackets"),
        pytest.param("log(" * 500 + "a" + ")" * 500, "nested more than 20", id="calls"),
        pytest.param("I(" + "-" * 5000 + "a)", "more than 200 parts", id="signs"),
        pytest.param("a + " * 300_000 + "a", "longer than", id="length"),
    ],
)
def test_anything_outside_the_list_is_refused_by_name(right, named):
    with pytest.raises(LinregError, match=re.escape(named)):
        linreg.ols(f"y ~ {right}", FRAME)


@pytest.mark.parametrize("left", ["exp(y)", "y + a", "log(y * 2)", "boxcox(y, 9)", ""])
def test_a_left_side_that_cannot_be_undone_is_refused(left):
    with pytest.raises(LinregError, match=r"left side|power must be"):
        linreg.ols(f"{left} ~ b", FRAME)


def test_nothing_is_evaluated_as_python(monkeypatch):
    linreg.ols("y ~ ns(a, 2)", FRAME)  # imports may evaluate their own code
    monkeypatch.setattr(builtins, "eval", None)
    monkeypatch.setattr(builtins, "exec", None)
    fit = linreg.ols("log(y + 1) ~ I(a^2 / 3):log(b) + ns(c, 2)", FRAME)
    assert fit.y == pytest.approx(np.log1p(FRAME.y))


def test_a_formula_past_the_limits_is_refused_before_it_is_expanded():
    wide = pd.DataFrame(np.ones((2, 200))).add_prefix("x").assign(y=1)
    for right in ".^3", "*".join(wide.columns[:60]), ".:.:.:.":
        with pytest.raises(LinregError, match="past the limit of 10,000 terms"):
            linreg.ols(f"y ~ {right}", wide)
    labels = pd.DataFrame({name: np.arange(3000).astype(str) for name in "abc"}).assign(y=1)
    with pytest.raises(LinregError, match=r"27,000,000,000 terms is past the limit of .* cells"):
        linreg.ols("y ~ a:b:c", labels)
    long = pd.DataFrame({"x": np.ones(60_000), "y": 1})
    with pytest.raises(LinregError, match=r"1,000 terms is past the limit"):
        linreg.prepare(long, "y ~ " + ":".join(f"I(x + {i})" for i in range(1000)))


@given(st.lists(st.text(max_size=6), min_size=3, max_size=3, unique=True), st.text(max_size=6))
def test_any_name_or_level_stays_text(names, level):
    y, a, g = map(backticked, names)
    formula = parse(f"log({y}) ~ sqrt({a}) * C({g}, ref={enclosed(level, chr(34))})", names)
    assert [formula.response.column, *formula.features] == names
    assert formula.factors[1].reference == level
    assert reread(formula.text) == formula


SUMS = st.recursive(
    st.sampled_from("abcd"),
    lambda inner: st.tuples(inner, st.sampled_from("+-:*"), inner).map(
        lambda p: f"({' '.join(p)})"
    ),
    max_leaves=8,
)


@given(SUMS)
def test_operators_expand_as_formulaic_expands_them(right):
    ours = {frozenset(f.text for f in term) for term in parse(f"y ~ {right}", "yabcd").terms}
    theirs = {frozenset(f.expr for f in term.factors) for term in TheirFormula(right)}
    assert ours == theirs - {frozenset("1")}


PARTS = [*"ab.()+-*/:^,=01~`'", "log(", "poly(", "C(", "I(", "month(", "raw", "TRUE", "2", " "]


@given(st.lists(st.sampled_from(PARTS), max_size=9))
def test_any_text_is_a_formula_that_can_be_read_again_or_a_clear_refusal(parts):
    try:
        formula = parse("y ~ " + "".join(parts), "yabcd")
    except LinregError as refusal:
        assert "formula" in str(refusal)
    else:
        assert reread(formula.text) == formula
