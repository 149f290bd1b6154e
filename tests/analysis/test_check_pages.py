"""The findings on the pages: their words, their pictures and their buttons."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm

import linreg
from linreg.figures.charts.findings import describe, picture
from linreg.figures.charts.residuals import ResidualPlots
from linreg.workflow.analysis import Analysis, Fitting, Source, Variables
from linreg.workflow.checks import views
from linreg.workflow.checks.findings import check
from tests.analysis import screen
from tests.analysis.tables_to_check import clean_table
from tests.analysis.test_checks import ABALONE, faulty, found, subject
from tests.app.driver import problems, run, scenes


def findings(app):
    """Each one's words, with "ok" in front if it is allowed for."""
    assert problems(app) == [] and not app.warning
    texts = (text.value.replace("\\", "") for text in app.markdown)
    icons = {":orange[:material/warning:] ": "", ":green[:material/check_circle:] ": "ok "}
    return "\n".join(t.replace(i, w) for t in texts for i, w in icons.items() if t.startswith(i))


def press(app, label):
    return next(b for b in app.button if b.label.replace("\\", "") == label).click().run()


def test_the_smoother_follows_a_wave_and_ignores_noise():
    x, noise = np.random.default_rng(0).uniform(-1, 1, (2, 3000))
    grid, curve = views.smooth(x, np.sin(8 * x) + noise)
    assert np.abs(curve - np.sin(8 * grid)).max() < 0.25
    assert np.abs(views.smooth(x, noise)[1]).max() < 0.06
    assert not len(views.smooth(np.sign(x), noise)[0])


def test_an_added_variable_plot_holds_the_residuals_on_the_other_terms():
    weights = np.random.default_rng(0).uniform(1, 3, len(ABALONE))
    fit = linreg.ols("rings ~ .", ABALONE, weights=weights)
    column = fit.design.terms.index("height")
    others = sm.add_constant(np.delete(fit.matrix, column, axis=1))
    expected = [sm.WLS(v, others, weights).fit().resid for v in (fit.matrix[:, column], fit.y)]
    assert np.allclose(views.added_variable(fit, "height", np.arange(len(fit.y))), expected)


def test_the_picture_of_a_bend_shows_what_a_correlated_feature_hides():
    a, apart, noise = np.random.default_rng(0).uniform(-1, 1, (3, 2000))
    table = pd.DataFrame({"a": a, "b": a**2 + 0.1 * apart, "y": 3 * a**2 + 0.3 * noise})
    curve = picture(found(table)["Bend"], ResidualPlots(subject(table))).traces[-1]
    assert curve["y"] == pytest.approx(3 * curve["x"] ** 2 - 1, abs=0.35)


def test_a_spread_between_levels_is_drawn_by_level():
    table = clean_table(400, 1, 1, 0).assign(x0=lambda t: 50 * t.x0)
    table["y"] = table.x0 + np.random.default_rng(0).normal(size=400) * (1 + 3 * (table.g0 == "b"))
    finding = found(table)["Spread"]
    assert describe(finding, "y").meaning.startswith("At some levels of g0")
    chart = picture(finding, ResidualPlots(subject(table)))
    assert chart.x_ticks == [*"abcd"] and chart.traces[-1]["y"].argmax() == 1


def test_every_cure_is_an_analysis_without_its_finding():
    def kinds(analysis):
        problem, errors = linreg.prepare(ABALONE, **analysis.recipe), analysis.fitting.errors.kind
        fit = linreg.ols(problem.X_train, problem.y_train, errors=errors)
        checks = check(problem, fit, penalised=analysis.fitting.name == "ridge")
        return [f for f in checks.findings if not f.allowed_for]

    variables = Variables("rings", tuple(ABALONE.columns[:-1]), standardize_target=True)
    analysis = Analysis(Source("abalone", "abalone"), variables, fitting=Fitting("ols"))
    before = kinds(analysis)
    assert len(before) == 5
    for finding in before:
        for cure in finding.cures:
            after = [describe(f, "").headline for f in kinds(cure.applied(analysis))]
            assert describe(finding, "").headline not in after, cure.label


def test_errors_and_ridge_allow_for_their_findings():
    app = run("Least_squares", dataset="abalone")
    assert "ok **" not in findings(app)
    assert "ok **The spread changes" in findings(press(app, "Use HC3 errors"))
    assert "ok **Neighbouring rows" in findings(press(app, "Use Newey–West errors"))
    assert app.query_params["errors"] == "HAC"
    assert "ok **Other features nearly" in findings(press(app, "Use ridge"))
    assert app.title[0].value == "Explore" and app.query_params["method"] == "ridge"


def test_weights_and_dropping_cure_an_upload():
    app = run("", faulty("funnel").to_csv(index=False).encode(), method="ols")
    assert findings(press(app, "Weight rows by 1/a²")) == ""
    assert (app.query_params["weights"], app.query_params["weight_power"]) == ("a", "2")
    app = run("", faulty("twins").to_csv(index=False).encode(), method="ols")
    drop = next(button for button in app.button if button.label.startswith("Drop"))
    assert findings(drop.click().run()) == "" and app.query_params["features"] in ("a", "b")


@pytest.mark.parametrize(
    ("link", "title"),
    [
        (
            {"evidence": "bend", "plot": "scale"},
            ["The effect of shell_weight", "Scale–location"],
        ),
        ({"plot": "added", "added": "length"}, ["Added variable: length"]),
        ({"plot": "order"}, ["Residuals in row order"]),
    ],
)
def test_pictures_are_drawn_on_request(link, title):
    app = run("Least_squares", dataset="abalone", **link)
    assert [chart["title"] for scene, _ in scenes(app) for chart in scene["charts"]][4:] == title


def test_the_first_screen_has_no_checks():
    app = run("")
    assert not app.header and len(list(scenes(app))) == 1
    assert "bend in x" in findings(app := run("", method="ols"))
    assert findings(screen.click(app, "Give x a spline")) == ""


def test_a_log_may_follow_leaving_out_the_only_zero():
    table = faulty("growth")
    table.loc[0, "y"] = 0
    app = run("Least_squares", table.to_csv(index=False).encode(), without="1")
    assert "spread" not in findings(press(app, "Take the log of y"))
