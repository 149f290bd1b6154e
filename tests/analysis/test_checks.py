import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from statsmodels.stats import diagnostic
from statsmodels.stats.outliers_influence import variance_inflation_factor

import linreg
from linreg.workflow.checks import bend, correlation, influence, spread
from linreg.workflow.checks.findings import check
from linreg.workflow.checks.subject import Subject, name_of
from tests.analysis.tables_to_check import clean_table

ABALONE = linreg.load_dataset("abalone")


def subject(table, formula="y ~ .", without=(), **options):
    problem = linreg.prepare(table, formula, without=without)
    return Subject.of(problem, linreg.ols(problem.X_train, problem.y_train, **options))


def found(table, formula="y ~ .", **options):
    made = subject(table, formula, **options)
    return {type(f).__name__: f for f in check(made.problem, made.fit).findings}


def labels(finding):
    return [cure.label for cure in finding.cures]


def peer(fit, *more, **options):
    X = sm.add_constant(np.column_stack([fit.matrix, *more]))
    return sm.WLS(fit.y, X, 1.0 if fit.weights is None else fit.weights).fit(**options)


def test_few_clean_tables_get_a_finding():
    shapes = [(12, 1, 0), (25, 3, 1), (30, 10, 0), (80, 2, 2), (400, 4, 1)]
    alarms = [bool(found(clean_table(*shape, seed))) for shape in shapes for seed in range(30)]
    assert np.mean(alarms) <= 0.1


def test_departures_that_are_significant_but_trivial_are_not_findings():
    x, noise = np.random.default_rng(0).normal(size=(2, 200_000))
    noise[1:] += 0.05 * noise[:-1]
    table = pd.DataFrame({"x": x, "y": x + 0.04 * x**2 + noise * np.exp(0.06 * x)})
    whole = subject(table)
    assert whole.test_adding(x[:, None] ** 2).p < 1e-20 > spread.size_test(whole, None).p
    assert correlation.breusch_godfrey(whole).p < 1e-20
    checks = check(whole.problem, whole.fit)
    assert checks.findings == () and checks.sampled == 10_000


@pytest.mark.filterwarnings("ignore:acorr_breusch_godfrey")
@pytest.mark.parametrize("weighted", [False, True])
def test_the_statistics_are_those_of_statsmodels(weighted):
    weights = np.random.default_rng(0).uniform(1, 2, len(ABALONE)) if weighted else None
    made = subject(ABALONE, "rings ~ .", weights=weights)
    fit, findings = made.fit, found(ABALONE, "rings ~ .", weights=weights)
    theirs = peer(fit)
    whitened = sm.OLS(theirs.model.wendog, theirs.model.wexog).fit()

    serial = findings["Correlation"]
    assert serial.durbin_watson == pytest.approx(sm.stats.durbin_watson(theirs.wresid))
    ours = serial.test.f, serial.test.p
    before = np.append(0, whitened.resid[:-1])
    lagged = sm.OLS(whitened.resid, np.column_stack([whitened.model.exog, before])).fit()
    assert ours == pytest.approx((lagged.tvalues[-1] ** 2, lagged.pvalues[-1]), rel=1e-6, abs=0)

    row, measures = findings["Influence"], whitened.get_influence()
    assert (row.row, row.term) == (2052, "height")
    assert row.cooks_distance == pytest.approx(measures.cooks_distance[0].max())
    column, kept = 1 + fit.design.terms.index("height"), np.arange(len(fit.y)) != 2051
    without = sm.OLS(whitened.model.endog[kept], whitened.model.exog[kept]).fit()
    assert row.estimates == pytest.approx((theirs.params[column], without.params[column]))

    column = 1 + fit.design.terms.index(findings["Spread"].errors.term)
    ratio = peer(fit, cov_type="HC3").bse[column] / theirs.bse[column]
    assert findings["Spread"].errors.ratio == pytest.approx(ratio)

    sizes, ranks = np.abs(measures.resid_studentized_internal), stats.rankdata(fit.fitted) / 4177
    glejser = sm.OLS(sizes, np.vander(ranks, 3)).fit()
    assert spread.size_test(made, None).f == pytest.approx(glejser.fvalue)
    levene = stats.f_oneway(*(sizes[ABALONE.sex == sex] for sex in "FIM"))
    assert spread.size_test(made, made.formula.factors[0]).f == pytest.approx(levene.statistic)

    reset = peer(fit, fit.fitted**2, fit.fitted**3).compare_f_test(theirs)[0]
    assert bend.reset(made).f == pytest.approx(reset)
    if not weighted:
        assert serial.test.f == pytest.approx(diagnostic.acorr_breusch_godfrey(theirs, 1)[2])
        assert reset == pytest.approx(diagnostic.linear_reset(theirs, 3, use_f=True).fvalue)
        column = 1 + fit.design.terms.index(findings["Collinearity"].term)
        vif = variance_inflation_factor(theirs.model.exog, column)
        assert findings["Collinearity"].vif == pytest.approx(vif)
        dropped = linreg.ols("rings ~ . - whole_weight", ABALONE)
        assert findings["Collinearity"].cost == pytest.approx(dropped.sigma / fit.sigma - 1)


def test_a_bend_is_the_f_test_of_its_spline():
    table = clean_table(300, 3, 1, 0)
    table["y"] += np.sin(1.5 * table.x2)
    finding = found(table)["Bend"]
    small, large = linreg.ols("y ~ .", table), linreg.ols(finding.spline.text, table)
    f, p, df = peer(large).compare_f_test(peer(small))
    assert name_of(finding.along) == "x2" and finding.test.df == df
    assert (finding.test.f, finding.test.p) == pytest.approx((f, p), rel=1e-6, abs=0)
    assert finding.test.gain == pytest.approx(1 - large.sigma / small.sigma)


def test_the_chance_of_a_cooks_distance_is_as_simulated():
    table, random = clean_table(15, 2, 0, 0), np.random.default_rng(1)
    X = sm.add_constant(table[["x0", "x1"]])
    draws = (sm.OLS(random.normal(size=15), X.to_numpy()).fit() for _ in range(600))
    counts = [np.sum(draw.get_influence().cooks_distance[0] > 0.4) for draw in draws]
    assert influence.chance(subject(table).fit, 0.4) == pytest.approx(np.mean(counts), abs=0.06)


def faulty(fault):
    random = np.random.default_rng(3)
    (a, b), noise = random.uniform(1, 10, (2, 400)), random.normal(size=400)
    ys = {
        "log": 8 * np.log(a) + b + noise,
        "square": (a - 5) ** 2 + b + noise,
        "wave": 3 * np.sin(2 * a) + b + noise,
        "product": 0.3 * a * b + noise,
        "growth": np.exp(0.1 * a + 0.1 * b + 0.4 * noise),
        "funnel": a + b + a * noise,
        "twins": a + noise,
    }
    return pd.DataFrame({"a": a, "b": a + b / 30 if fault == "twins" else b, "y": ys[fault]})


@pytest.mark.parametrize(
    ("fault", "kind", "label"),
    [
        ("log", "Bend", "Take the log of a"),
        ("square", "Bend", "Give a powers up to 2"),
        ("wave", "Bend", "Give a a spline"),
        ("product", "Bend", "Cross a with b"),
        ("growth", "Spread", "Take the log of y"),
        ("funnel", "Spread", "Weight rows by 1/a²"),
        ("twins", "Collinearity", "Drop a"),
    ],
)
def test_the_first_cure_is_the_right_one_and_ends_the_finding(fault, kind, label):
    table = faulty(fault)
    cure = found(table)[kind].cures[0]
    assert sorted(cure.label.split()) == sorted(label.split())
    formula = cure.formula.text if cure.formula else "y ~ ."
    weights = table[cure.weight_power[0]] ** -cure.weight_power[1] if cure.weight_power else None
    assert kind not in found(table, formula, weights=None if weights is None else weights.values)


def test_robust_errors_allow_for_what_they_are_robust_to():
    def allowed(**errors):
        return {k for k, f in found(ABALONE, "rings ~ .", **errors).items() if f.allowed_for}

    assert allowed() == set()
    assert allowed(errors="HC3") == {"Spread"}
    assert allowed(errors="HAC") == {"Spread", "Correlation"}
    assert allowed(errors="HAC", lags=0) == {"Spread"}


def test_the_error_that_is_quoted_is_not_that_of_a_rare_level():
    table = faulty("funnel")
    table["rare"] = np.where(table.a.rank() > 394, "few", "most")
    table.loc[table.rare == "few", "y"] += [15, -15] * 3
    fit = subject(table).fit
    assert (fit.with_errors("HC3").stderr / fit.stderr).idxmax() == "rare = most"
    assert found(table)["Spread"].errors.term in ("a", "b")


def test_the_order_of_the_rows_is_not_blamed_for_sorting():
    assert not found(clean_table(300, 1, 0, 1).sort_values("y"))
    assert set(found(faulty("square").sort_values("a"))) == {"Bend"}


def test_powers_and_products_are_not_collinearity():
    assert "Collinearity" not in found(faulty("product"), "y ~ poly(a, 4, raw=TRUE) * b")


def test_a_log_is_not_offered_where_a_test_row_has_none():
    table = faulty("growth")
    table.loc[399, "y"] = 0
    problem = linreg.prepare(table, "y ~ .", test=[400])
    finding = check(problem, linreg.ols(problem.X_train, problem.y_train)).findings[0]
    assert "Use HC3 errors" in labels(finding) and "Take the log of y" not in labels(finding)


@pytest.mark.parametrize(
    ("file", "formula", "kind", "along"),
    [
        ("co2", "co2 ~ trend(date) + month(date)", "Correlation", None),
        ("wage", "wage ~ age", "Bend", "age"),
        ("wage", "wage ~ . - logwage", "Bend", "age"),
        ("ames", "SalePrice ~ `Gr Liv Area`", "Spread", None),
    ],
)
def test_the_textbook_faults_are_found(reference, file, formula, kind, along):
    finding = found(pd.read_csv(reference / "analyses" / f"{file}.csv"), formula)[kind]
    if along:
        assert name_of(finding.along) == along
    elif file == "ames":
        assert finding.errors.ratio == pytest.approx(4.80586966 / 2.06607329)
    else:
        assert finding.errors.ratio == pytest.approx(0.0365431274 / 0.00317941972, rel=0.1)


@pytest.mark.filterwarnings("error")
@given(st.integers(0, 10**6), st.integers(2, 60), st.integers(1, 6), st.booleans())
def test_tied_constant_and_wild_values_never_break_a_check(seed, rows, levels, intercept):
    random = np.random.default_rng(seed)
    table = pd.DataFrame(random.integers(levels, size=(rows + 5, 4)), columns=[*"abgy"])
    table = table.assign(y=table.y * random.standard_cauchy(rows + 5) ** (seed % 2), c=table.a)
    for finding in found(table, "y ~ a + b + c + C(g)", intercept=intercept).values():
        for cure in finding.cures:
            if cure.formula:
                assert np.isfinite(linreg.ols(cure.formula.text, table).fitted).all()
