import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from sklearn.model_selection import KFold

import linreg
from linreg.evaluation import intervals
from linreg.evaluation.spread import bins_of
from linreg.figures.charts.diagnostics import band_chart
from linreg.workflow.drawing import Drawing
from linreg.workflow.model import Model
from tests.app import kernel_mean
from tests.app.driver import run

AREA = "Gr Liv Area"
FILES = {
    "hitters": ("hitters", "Salary", None),
    "ames on area": ("ames", "SalePrice", [AREA]),
    "ames on four": ("ames", "SalePrice", [AREA, "Overall Qual", "Year Built", "Lot Area"]),
    "houses": ("houses", "price", None),
    "carseats": ("carseats", "Sales", None),
    "wage": ("wage", "wage", ["year", "age", "education"]),
    "abalone": (None, "rings", ["sex", "height", "shucked_weight", "shell_weight"]),
}


def on_test_rows(data, fit, level=0.95):
    table = linreg.predict_rows(data, fit, data.X_test, level).set_axis(data.y_test.index)
    return table.assign(held=data.y_test.between(table.prediction_low, table.prediction_high))


def simulated(n, noise, seed=0, **recipe):
    random = np.random.default_rng(seed)
    x = np.sort(random.uniform(1, 10, n))
    return linreg.prepare(pd.DataFrame({"x": x, "y": 2 * x + noise(random, x)}), "y", "x", **recipe)


def gaussian(random, x):
    return random.normal(size=len(x))


def funnel(random, x):
    return x * gaussian(random, x)


@pytest.mark.parametrize("method", linreg.METHODS)
@pytest.mark.parametrize("case", FILES)
def test_intervals_cover_real_rows(reference, case, method):
    name, target, features = FILES[case]
    path = reference / "analyses" / f"{name}.csv"
    frame = pd.read_csv(path) if name else linreg.load_dataset("abalone")
    features, tables, value = features or frame.columns.drop(target), [], None
    for _, held in KFold(5 if len(frame) < 500 else 2, shuffle=True, random_state=0).split(frame):
        data = linreg.prepare(frame, target, features, test=held + 1)
        X, y = data.X_train, data.y_train
        value = value or linreg.cross_validate(method, X, y, folds=3, max_scored=200).best
        tables.append(on_test_rows(data, linreg.METHODS[method].fit(X, y, value)))
    table = pd.concat(tables)
    assert 0.92 <= table.held.mean() <= 0.98
    if name == "ames":
        assert table.held.groupby(pd.qcut(table[AREA], 5)).mean().min() >= 0.9
        assert set(table.interval_from) == {"held-out errors"}


@pytest.mark.parametrize("n", [8, 60, 1000])
def test_gaussian_noise_nearly_always_keeps_the_textbook_interval(n):
    kinds = []
    for seed in range(60):
        data = simulated(n, gaussian, seed)
        kinds.append(intervals.calibrate(linreg.ols(data.X_train, data.y_train), 0.95, n).kind)
    assert kinds.count("textbook") >= 59


def test_the_textbook_interval_is_checked_by_leaving_each_row_out():
    data = simulated(40, funnel)
    X, y = data.X_train, data.y_train
    studentized = sm.OLS(y, sm.add_constant(X)).fit().get_influence().resid_studentized_external
    missed = intervals._textbook_misses(linreg.ols(X, y), 0.6, np.arange(40), None, False)
    assert missed.tolist() == (np.abs(studentized) > stats.t.ppf(0.8, 37)).tolist()


@pytest.mark.parametrize("level", [0.8, 0.95])
@pytest.mark.parametrize("n", [4000, 250_000])
def test_a_funnel_is_covered_at_both_ends(n, level):
    data = simulated(n, funnel, test=2000 / n)
    table = on_test_rows(data, linreg.ols(data.X_train, data.y_train), level)
    assert table.held.groupby(pd.qcut(table.x, 3)).mean().to_numpy() == pytest.approx(
        level, abs=(1 - level) / 4 + 0.015
    )


def test_a_weighted_fit_covers_new_rows_that_come_without_weights():
    data = simulated(4000, funnel, test=0.5)
    table = on_test_rows(data, linreg.ols(data.X_train, data.y_train, weights=data.X_train.x**-2))
    assert table.held.groupby(pd.qcut(table.x, 3)).mean().between(0.92, 0.98).all()


def test_a_textbook_interval_that_a_few_outliers_blow_up_is_replaced():
    data = simulated(2000, lambda r, x: gaussian(r, x) + 80 * (r.random(len(x)) < 0.01), test=0.5)
    table = on_test_rows(data, linreg.ols(data.X_train, data.y_train))
    assert table.held.mean() == pytest.approx(0.95, abs=0.02)


def test_rows_in_time_order_get_the_errors_of_looking_forward():
    def width(**recipe):
        data = simulated(400, lambda r, x: gaussian(r, x).cumsum(), **recipe)
        table = linreg.predict_rows(data, linreg.lwlr(data.X_train, data.y_train, 0.1), {"x": 5})
        return (table.prediction_high - table.prediction_low).item()

    assert width(test=0.2, shuffle=False) > 1.5 * width(test=range(321, 401))


def test_a_method_without_a_recipe_is_covered_from_its_residuals():
    data = simulated(1200, funnel, test=0.5)
    table = on_test_rows(data, kernel_mean.METHOD.fit(data.X_train, data.y_train, 0.1))
    assert table.held.mean() == pytest.approx(0.95, abs=0.025)
    assert set(table.interval_from) == {"residuals"}


@pytest.mark.parametrize("method", ["lwlr", "ridge", "lasso"])
def test_a_fit_is_refitted_with_its_own_options(method):
    data = simulated(30, funnel)
    fit = linreg.METHODS[method].fit(data.X_train, data.y_train, 2, intercept=False, standardize=0)
    name, value, options = fit.recipe
    again = linreg.METHODS[name].fit(data.X_train, data.y_train, value, **options)
    assert again.fitted == pytest.approx(fit.fitted)


@pytest.mark.parametrize("method", linreg.METHODS)
@pytest.mark.parametrize("n", [3, 5, 12])
@pytest.mark.parametrize("recipe", [{}, {"test": 0.01, "shuffle": False}])
def test_tiny_tables_get_intervals_that_widen_with_the_level(method, n, recipe):
    data = simulated(n, gaussian, **recipe)
    fit = linreg.METHODS[method].fit(data.X_train, data.y_train, 3)
    rows = [linreg.predict_rows(data, fit, {"x": 5}, level).iloc[0] for level in (0.5, 0.99)]
    assert rows[0].prediction < rows[0].prediction_high < rows[1].prediction_high < np.inf


def test_five_rows_give_nearly_the_coverage_promised():
    held = []
    for seed in range(40):
        data = simulated(105, gaussian, seed, test=100 / 105)
        held.append(on_test_rows(data, linreg.ridge(data.X_train, data.y_train, 0.5)).held.mean())
    assert np.mean(held) > 0.9


@given(st.lists(st.integers(0, 6), min_size=10, max_size=80), st.integers(2, 5))
def test_bins_keep_order_and_ties_and_none_is_empty(values, count):
    bins = pd.Series(bins_of(np.array(values, float), count), values).sort_index()
    assert bins.is_monotonic_increasing and bins.groupby(level=0).nunique().max() == 1
    assert np.bincount(bins).min() >= 2


def test_the_band_of_least_squares_is_the_interval_of_predict():
    data = simulated(600, funnel)
    fit = linreg.ols(data.X_train, data.y_train)
    chart = band_chart(Model(data, linreg.METHODS["ols"]), fit, Drawing("x"), 0.95, None)
    band = next(trace for trace in chart.traces if trace.get("name") == "95% prediction")
    ends = linreg.predict_rows(data, fit, {"x": [data.X_train.x.min(), data.X_train.x.max()]})
    assert np.nanmax(band["y"]) == pytest.approx(ends.prediction_high.max())
    assert "held-out errors" in chart.caption


@pytest.mark.parametrize(
    ("noise", "method", "words"),
    [
        (gaussian, "ols", "are the textbook ones"),
        (funnel, "ols", "textbook interval would not hold"),
        (funnel, "lasso", "errors on 600 rows held out, and is wider"),
    ],
)
def test_the_page_says_which_interval_is_in_use(noise, method, words):
    data = simulated(600, noise)
    app = run(
        "Predict", data.X_train.join(data.y_train).to_csv(index=False).encode(), method=method
    )
    assert words in " ".join(caption.value for caption in app.caption)
