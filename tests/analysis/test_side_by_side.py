"""Models side by side, against statsmodels, SciPy and a plain loop over the folds."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from scipy import stats
from statsmodels.stats.anova import anova_lm

import linreg
from linreg import Candidate


@pytest.fixture(scope="module")
def frame():
    random = np.random.default_rng(1)
    a, b, w = random.uniform(1, 3, (3, 124))
    y = np.exp(0.5 * a + 0.2 * b + 0.2 * random.normal(size=124))
    table = pd.DataFrame({"a": a, "b": b, "w": w, "y": y})
    table.loc[:3, "b"] = np.nan
    return table


def beside(frame, *formulas, **recipe):
    models = {text: Candidate({"target": text, **recipe}) for text in formulas}
    return linreg.side_by_side(frame, models, shuffle=False)


def held_out_errors(rows, formula, back=lambda z: z):
    folds = np.split(rows.index, 10)
    fits = (smf.ols(formula, rows.drop(fold)).fit().predict(rows.loc[fold]) for fold in folds)
    return rows["y"] - back(pd.concat(fits))


def test_every_figure_is_from_the_rows_complete_for_all(frame):
    found, rows = beside(frame, "y ~ a", "y ~ a * b", "log(y) ~ a"), frame.dropna()
    table, fits = found.table(), [smf.ols(f, rows).fit() for f in ("y ~ a", "y ~ a * b")]
    assert found.left_out.tolist() == [1, 2, 3, 4]
    test = anova_lm(*fits).iloc[1]
    assert list(table.iloc[1][["F", "added df", "residual df", "p"]]) == pytest.approx(
        list(test[["F", "df_diff", "df_resid", "Pr(>F)"]])
    )
    assert np.isnan(table.loc["log(y) ~ a", "F"])
    assert list(table["AIC"][:2]) == pytest.approx([fit.aic for fit in fits])
    assert list(found.coefficients()["y ~ a"].dropna()) == pytest.approx(list(fits[0].params))

    own, logged = held_out_errors(rows, "y ~ a"), held_out_errors(rows, "np.log(y) ~ a", np.exp)
    assert list(table["RMSE"][::2]) == pytest.approx([(e**2).mean() ** 0.5 for e in (own, logged)])
    interval = stats.ttest_rel(logged**2, own**2).confidence_interval()
    assert list(table.iloc[2][["low", "high"]]) == pytest.approx(list(interval))


@pytest.mark.parametrize(
    ("left", "transform"),
    [
        ("log(y)", np.log),
        ("log10(y)", np.log10),
        ("log1p(y)", np.log1p),
        ("sqrt(y)", np.sqrt),
        ("boxcox(y, -0.5)", lambda y: stats.boxcox(y, -0.5)),
    ],
)
def test_aic_is_that_of_the_target_itself(frame, left, transform):
    y = frame["y"].to_numpy()
    slopes = (transform(y + 1e-6) - transform(y - 1e-6)) / 2e-6
    expected = smf.ols("z ~ a", frame.assign(z=transform(y))).fit().aic - 2 * np.log(slopes).sum()
    assert beside(frame, f"{left} ~ a").table()["AIC"].item() == pytest.approx(expected)


@pytest.mark.parametrize("first", [False, True])
def test_standardising_the_target_changes_nothing(frame, first):
    recipe = {"target": "y ~ a + b", "test": 0.25, "weights": "w"}
    models = {str(s): Candidate(recipe | {"standardize_target": s}) for s in (first, not first)}
    found, plain = linreg.side_by_side(frame, models), {"": Candidate(recipe)}
    expected = linreg.side_by_side(frame, plain).table()[["RMSE", "AIC"]]
    np.testing.assert_allclose(found.table()[["RMSE", "AIC"]], np.tile(expected, (2, 1)))
    assert "the same held-out error" in found.verdicts[str(not first)]


def test_a_model_that_cannot_join_is_named(frame):
    found = beside(frame, "y ~ a", "w ~ b", "y ~ log(a - 2)", "y ~ w")
    assert list(found.table().index) == ["y ~ a", "y ~ w"] and not len(found.left_out)
    assert found.refusals["w ~ b"] == "It predicts w, not y."
    assert "row" in found.refusals["y ~ log(a - 2)"]


@pytest.mark.parametrize("folds", [10, "loo", 0.2])
@pytest.mark.parametrize("more", [{}, {"weights": "w", "shuffle": False}])
def test_a_candidate_joins_a_comparison_on_its_terms(frame, folds, more):
    recipe = {"target": "y ~ b", "test": 0.25, **more}
    comparison = linreg.compare(linreg.prepare(frame, **recipe), 5 if more else folds)
    models = {
        "Same": Candidate(recipe | {"standardize_target": True}),
        "Better": Candidate(recipe | {"target": "log(y) ~ a"}),
        "Fewer rows": Candidate(recipe | {"without": [50]}),
    }
    joined = comparison.joined(frame, models)
    np.testing.assert_allclose(joined.table().loc["Same"], joined.table().loc["Least squares"])
    assert joined.best.label == "Better" and "lacks row 50" in joined.refusals["Fewer rows"]
