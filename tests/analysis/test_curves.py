import itertools

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy.stats import norm

import linreg
from linreg.figures.charts.comparison import fits_charts
from linreg.figures.charts.diagnostics import band_chart
from linreg.figures.charts.fits import fit_chart
from linreg.figures.charts.local import neighbourhood_scene
from linreg.figures.engine.payload import pack
from linreg.figures.notebook import explore
from linreg.workflow.course import MOST_CURVES, MOST_TICKS, plot_course
from linreg.workflow.curves import trace_curves
from linreg.workflow.drawing import Drawing, opening_feature
from linreg.workflow.extrapolation import Reach
from linreg.workflow.following import smooth_weights
from linreg.workflow.model import Model
from linreg.workflow.neighbourhoods import neighbourhoods
from tests.app.driver import problems, run

NO_VALUE = np.zeros(1)


def tangled(n=600):
    """y rises with a skewed x, though x's own effect is −1. Large x goes with kind b."""
    random = np.random.default_rng(0)
    x = random.lognormal(sigma=0.6, size=n)
    z = x + random.normal(scale=0.1, size=n)
    kind = np.where(x + random.normal(scale=0.5, size=n) > 1.2, "b", "a")
    y = 3 * z - x + 2 * (kind == "b") + random.normal(scale=0.2, size=n)
    return pd.DataFrame({"x": x, "z": z, "kind": kind, "y": y})


def model(frame, method="ols", target="y", **options):
    problem = linreg.prepare(frame, target, list(frame.columns.drop(target)), **options)
    return Model(problem, linreg.METHODS[method])


def named(chart, name):
    return next(trace for trace in chart.traces if trace["name"] == name)


@pytest.mark.parametrize(("method", "value"), [("ols", 0), ("ridge", 0.1), ("lwlr", 0.5)])
def test_the_curve_is_the_mean_of_y_given_x(method, value):
    curves = trace_curves(model(tangled(), method), np.array([value]), Drawing("x"))
    x = curves.layout.x
    assert_allclose(curves.y[0], 2 * x + 2 * norm.cdf((x - 1.2) / 0.5), atol=0.35)


def test_shares_of_levels_leave_no_step_in_a_narrow_local_fit():
    local = model(tangled()[["x", "kind", "y"]], "lwlr")
    curves = trace_curves(local, np.array([0.3]), Drawing("x"))
    crowded = curves.layout.x < 2
    assert np.diff(curves.y[0, crowded]).max() < 0.3  # the levels are 2 apart
    assert curves.supported[0, crowded].all()


def test_many_levels_follow_in_a_local_fit_too():
    frame = tangled()[["x", "y"]]
    band = np.minimum(frame.x // 0.3, 9)
    frame = frame.assign(band=band.astype(str), y=band)
    curves = trace_curves(model(frame, "lwlr"), np.array([3.0]), Drawing("x"))
    inner = (curves.layout.x > 0.5) & (curves.layout.x < 2.5)
    assert_allclose(curves.y[0, inner], curves.layout.x[inner] / 0.3 - 0.5, atol=0.6)


@given(st.lists(st.integers(0, 12), min_size=2, max_size=40).filter(lambda v: len(set(v)) > 1))
def test_following_keeps_a_straight_relation_exactly(powers):
    x = 2.0 ** np.array(powers)
    at = np.linspace(x.min(), x.max(), 9)
    assert_allclose(smooth_weights(x, at) @ (3 - 2 * x), 3 - 2 * at, rtol=1e-9, atol=1e-9 * x.max())


def test_powers_of_the_drawn_feature_are_not_smoothed():
    x = np.linspace(0, 1, 200)
    z = np.random.default_rng(0).normal(size=200)
    frame = pd.DataFrame({"x": x, "z": z, "y": np.cos(6 * np.arccos(2 * x - 1))})
    curves = trace_curves(model(frame, powers=("x", 6)), NO_VALUE, Drawing("x"))
    assert_allclose(curves.y[0], np.cos(6 * np.arccos(2 * curves.layout.x - 1)), atol=1e-8)


@pytest.mark.parametrize(
    ("file", "target"), [("hitters", "Salary"), ("carseats", "Sales"), ("houses", "price")]
)
def test_along_any_feature_the_curve_stays_among_real_rows(reference, file, target):
    fitted = model(linreg.read_table(reference / f"analyses/{file}.csv").frame, target=target)
    fit, reach = fitted.fit(0), Reach.of(fitted.design, fitted.problem.X_train)
    for feature in fitted.problem.varying_numbers:
        course = plot_course(fitted, Drawing(feature), 100)
        assert fit.fitted.min() <= (y := course.mean(fit.predict)).min()
        assert y.max() <= fit.fitted.max()
        assert not course.mean(reach.excludes).any()


def test_a_formulas_log_target_and_interaction_follow_too():
    frame = tangled().eval("y = exp(y / 10)")
    line = Model(linreg.prepare(frame, "log(y) ~ log(x) + z * kind"), linreg.METHODS["ols"])
    curves = trace_curves(line, NO_VALUE, Drawing("z"))
    z = curves.layout.x
    assert_allclose(10 * np.log(curves.y[0]), 2 * z + 2 * norm.cdf((z - 1.2) / 0.5), atol=0.7)


@pytest.mark.parametrize("zone", [None, "Europe/Paris"])
@pytest.mark.parametrize("fixed", [False, True])
def test_along_a_date_the_curve_keeps_to_real_days(zone, fixed):
    day = pd.bdate_range("2024-01-01", periods=60, tz=zone)
    frame = pd.DataFrame({"day": day, "kind": list("ab") * 30, "y": 1.0 * (day.day_of_week == 0)})
    line = Model(linreg.prepare(frame, "y ~ weekday(day) + kind"), linreg.METHODS["ols"])
    curves = trace_curves(line, NO_VALUE, Drawing(opening_feature(line.problem), fixed))
    assert curves.layout.x[0] == pytest.approx(2024, abs=0.01)
    assert_allclose(curves.y[0], frame.y, atol=1e-9)


def test_partial_residuals_are_the_textbooks_at_each_value():
    frame, lams = tangled(), np.array([0.0, 50.0])
    ridge = model(frame, "ridge")
    [cloud] = trace_curves(ridge, lams, Drawing("x", others_fixed=True)).clouds
    X = frame[["x", "z"]].assign(b=1.0 * (frame.kind == "b"))
    textbook = sm.OLS(frame.y, sm.add_constant(X)).fit()
    assert np.ptp(cloud.y[0] - (textbook.resid + textbook.params["x"] * frame.x)) < 1e-9
    fit = ridge.fit(50)
    at_typical = fit.predict(ridge.problem.typical_row().iloc[[0] * len(frame)].assign(x=cloud.x))
    assert_allclose(cloud.y[1], at_typical + fit.residuals)


def test_an_impossible_stretch_is_never_drawn_solid():
    frame = tangled()[["x", "z", "y"]]
    line = model(frame)
    curves = trace_curves(line, NO_VALUE, Drawing("x", others_fixed=True))
    X = sm.add_constant(frame[["x", "z"]]).to_numpy()
    rows = np.column_stack(np.broadcast_arrays(1, curves.layout.x, frame.z.median()))
    inverse = np.linalg.inv(X.T @ X)
    beyond = np.vecdot(rows @ inverse, rows) > np.vecdot(X @ inverse, X).max()
    assert 0.1 < beyond.mean() < 0.9
    chart = fit_chart(line, curves, curves)
    assert np.array_equal(np.isnan(named(chart, "Fit")["y"]), beyond)
    assert np.isfinite(named(chart, "Impossible combination")["y"][beyond]).all()


def test_along_a_category_least_squares_gives_each_levels_mean():
    frame = tangled()
    curves = trace_curves(model(frame), NO_VALUE, Drawing("kind"))
    assert curves.layout.ticks.drawn == ("a", "b")
    assert_allclose(curves.y[0], frame.groupby("kind").y.mean())


def test_a_table_of_labels_opens_on_the_one_that_tells_most():
    frame = tangled().assign(noise=list("pqr") * 200)[["noise", "kind", "y"]]
    assert opening_feature(model(frame).problem) == "kind"


def test_a_split_gives_each_level_its_own_line_over_its_own_rows():
    frame = tangled()[["x", "kind", "y"]]
    line = model(frame)
    curves = trace_curves(line, NO_VALUE, Drawing("x", by="kind"))
    for i, (kind, rows) in enumerate(frame.groupby("kind")):
        own = curves.only(i)
        assert_allclose(own.layout.x[[0, -1]], [rows.x.min(), rows.x.max()])
        assert_allclose(
            own.y[0], line.fit(0).predict(pd.DataFrame({"x": own.layout.x, "kind": kind}))
        )
        assert list(own.clouds[0].rows) == list(rows.index + 1)


def test_only_the_most_common_levels_are_drawn_and_the_chart_says_so():
    frame = tangled().assign(kind=np.floor(np.sqrt(np.arange(600) * 4)).astype(int).astype(str))
    line, counts = model(frame), frame.kind.value_counts()
    for drawing, most in (Drawing("kind"), MOST_TICKS), (Drawing("x", by="kind"), MOST_CURVES):
        curves = trace_curves(line, NO_VALUE, drawing)
        assert len(curves.clouds[0].rows) == counts.iloc[:most].sum()
        assert f"{most} most common of {len(counts)}" in fit_chart(line, curves, curves).caption


def test_the_band_for_one_row_is_drawn_only_where_it_holds_the_points():
    line = model(tangled())
    following, fixed = (
        band_chart(line, line.fit(0), Drawing("x", held), 0.95, None) for held in (False, True)
    )
    assert "95% prediction" not in [trace["name"] for trace in following.traces]
    band, points = named(fixed, "95% prediction"), named(fixed, "Training rows")
    (x, _), (low, high) = (np.split(band[axis][:-1], 2) for axis in "xy")
    under = (x[0] <= points["x"]) & (points["x"] <= x[-1])
    at, y = points["x"][under], points["y"][under]
    inside = (np.interp(at, x, low) < y) & (y < np.interp(at, x, high[::-1]))
    assert inside.mean() == pytest.approx(0.95, abs=0.025)


@pytest.mark.parametrize("features", [["x"], ["x", "z"], ["x", "z", "kind"]])
@pytest.mark.parametrize("fixed", [False, True])
def test_the_nearest_row_is_drawn_with_weight_1_and_its_line_meets_the_curve(features, fixed):
    local, k = model(tangled(2000)[[*features, "y"]], "lwlr"), 0.5
    curves = trace_curves(local, np.array([k]), Drawing("x", fixed))
    near = neighbourhoods(local, k, curves)
    weights = neighbourhood_scene(local, k, near).charts[1].traces[0]["y"]
    assert weights.shape[1] < 2000
    assert_allclose(weights.max(axis=1), 1)
    crowded = (near.x > 0.5) & (near.x < 1.5)
    on_curve = np.interp(near.x, curves.layout.x, curves.y[0])
    assert_allclose(near.values[crowded], on_curve[crowded], atol=0.02)


def test_held_out_predictions_have_the_cross_validated_error():
    problem = model(tangled(100)).problem
    chart = explore(problem, "ols", held_out=True).charts[0]
    points = named(chart, "Held-out training rows")
    expected = linreg.cross_validate("ols", problem.X_train, problem.y_train).mse[0]
    assert np.mean((points["x"] - points["y"]) ** 2) == pytest.approx(expected)


def test_every_drawing_of_a_small_awkward_table_is_finite():
    frame = tangled(24).assign(site=["lone", *"pq" * 11, "p"], flag=[0] * 23 + [1])
    problem = model(frame, test=[2, 3, 4]).problem
    comparison = linreg.compare(problem, folds=3)
    choices = itertools.product(["x", "flag", "site"], [False, True], [None, "kind", "site"])
    for drawing in (Drawing(*choice) for choice in choices if choice[0] != choice[2]):
        curves = {
            entry.label: trace_curves(entry.model, np.array([entry.value]), drawing)
            for entry in comparison.entries[:-1]
        }
        assert all(np.isfinite(each.y).all() for each in curves.values()), drawing
        levels = frame[drawing.by].nunique() if drawing.by else 1
        assert len(fits_charts(comparison, curves)) == levels


def test_a_notebook_refuses_a_drawing_that_names_no_feature():
    problem = model(tangled(50)).problem
    assert pack(explore(problem, "ridge", along="z", by="kind", others_fixed=True))
    with pytest.raises(linreg.LinregError, match="along must name"):
        explore(problem, "ols", along="y")
    with pytest.raises(linreg.LinregError, match="by must name"):
        explore(problem, "ols", by="z")


def test_the_drawing_travels_in_the_link_and_one_feature_has_no_such_controls():
    link = {"along": "z", "by": "kind", "others_fixed": "true", "held_out": "true"}
    app = run(
        "",
        tangled(50).to_csv(index=False).encode(),
        method="ols",
        features=["x", "z", "kind"],
        **link,
    )
    assert problems(app) == []
    assert [app.session_state[f"widget_{name}"] for name in link] == ["z", "kind", True, True]
    alone = run("", dataset="ex0")
    assert not any(f"widget_{name}" in alone.session_state for name in link)
