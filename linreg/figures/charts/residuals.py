"""Plots of a least-squares fit's residuals."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from linreg.design.formula import Factor, Formula
from linreg.design.terms import level_name
from linreg.figures.charts.fits import add_rows
from linreg.figures.engine.chart import Chart, span
from linreg.figures.engine.palette import FIT, INK, RED, SLATE
from linreg.figures.engine.text import number, shorten
from linreg.methods.ols import LeastSquaresFit
from linreg.support.arrays import Floats, Ints
from linreg.support.results import lazy
from linreg.support.sampling import sample_rows
from linreg.workflow.checks import views
from linreg.workflow.checks.influence import Influence
from linreg.workflow.checks.subject import Subject, name_of
from linreg.workflow.curves import MOST_POINTS

_EXTREMES_KEPT = 50


def largest(values: Floats, count: int) -> Ints:
    """Their positions, the largest first."""
    return np.argsort(-np.nan_to_num(values), kind="stable")[:count]


def _places(factor: Factor, cells: pd.Series) -> Floats:
    """On an axis. A date's trend counts from 1970, and is drawn as the year."""
    return np.asarray(cells.to_numpy(float) + 1970 * (factor.source.operator == "trend"))


@dataclass(frozen=True)
class ResidualPlots:
    subject: Subject

    @property
    def fit(self) -> LeastSquaresFit:
        return self.subject.fit

    @lazy
    def rows(self) -> Ints:
        """Those drawn. A plain sample would miss the very rows that these plots are for."""
        sizes = self.fit.cooks_distance, np.abs(self.subject.residuals)
        extremes = (largest(values, _EXTREMES_KEPT) for values in sizes)
        return np.unique(np.concatenate([sample_rows(len(self.fit.y), MOST_POINTS), *extremes]))

    def scatter(self, chart: Chart, x: Floats, y: Floats) -> Chart:
        """x and y are those of the `rows`."""
        if len(self.rows) < len(self.fit.y):
            chart.caption += " The most extreme rows are added to the sample."
        add_rows(chart, x, pd.Series(y, self.subject.X.index[self.rows]), len(self.fit.y))
        chart.x_range, chart.y_range = span(x, pad=0.08), span(y, [0], pad=0.08)
        return chart

    def residuals(self, along: Factor | None = None) -> Chart:
        """Against a factor, or else the fit."""
        title = f"Residuals against {name_of(along) if along else 'the fit'}"
        caption = "A good fit leaves an even band round 0; a bend or a funnel is a warning."
        chart = Chart(title, "", self._residual, caption)
        return self._with_zero(self._along(chart, along, self.subject.residuals))

    def bend(self, along: Factor, spline: Formula) -> Chart:
        """The partial residuals of the fit with that spline."""
        drawn = self.subject.take(self.rows)
        bent = drawn.refit(spline)
        if not (bent and (curves := views.curve_along(drawn, bent, along))):
            return self.residuals(along)
        name, x = name_of(along), _places(along, drawn.cells(along))
        caption = "Points are partial residuals: the spline plus each row's residual from it."
        effect = f"Effect on {self.subject.problem.target}"
        chart = Chart(f"The effect of {name}", name, effect, caption)
        self.scatter(chart, x, curves[0] + bent.fit.residuals)
        order = np.unique(x, return_index=True)[1]
        chart.line(x[order], curves[1][order], "The shape in use", INK, width=2, dash="dash")
        chart.line(x[order], curves[0][order], "Spline", FIT)
        return chart

    def scale_location(self, along: Factor | None = None) -> Chart:
        caption = "The orange line is level if the spread is the same everywhere."
        chart = Chart("Scale–location", "", "√|standardised residual|", caption)
        return self._along(chart, along, np.abs(self.fit.standardized_residuals) ** 0.5)

    def row_order(self) -> Chart:
        caption = "Independent rows leave no runs above or below 0."
        chart = Chart("Residuals in row order", "Row", self._residual, caption)
        order = self.subject.X.index.to_numpy(float)
        return self._with_zero(self._smoothed(chart, order, self.subject.residuals))

    def added_variable(self, term: str, influence: Influence | None = None) -> Chart:
        """With an `influence` on this term, also the slope without that row."""
        x, y = views.added_variable(self.fit, term, self.rows)
        caption = (
            f"Each axis shows what the other terms leave unexplained, so the slope, "
            f"{number(self.fit.coef[term])}, is the coefficient of {term}."
        )
        titles = (f"{name}, given the others" for name in (term, self.subject.problem.target))
        chart = self.scatter(
            Chart(f"Added variable: {term}", next(titles), next(titles), caption), x, y
        )
        ends = np.array(span(x, pad=0))
        chart.line(ends, self.fit.coef[term] * ends, "Fit", FIT)
        if influence:
            at, name = self.rows.searchsorted(influence.position), f"row {influence.row}"
            weights = np.ones(len(x)) if self.fit.weights is None else self.fit.weights[self.rows]
            others = np.arange(len(x)) != at
            # The line without the row passes through the others' mean, or else the origin.
            mean = np.average([x, y], 1, weights * others) * self.fit.design.intercept
            line = mean[1] + influence.estimates[1] * (ends - mean[0])
            chart.line(ends, line, f"Without {name}", INK, width=2, dash="dash")
            chart.points([x[at]], [y[at]], color=RED, size=11, opacity=1, rows=[influence.row])
            chart.label(
                x[at],
                y[at],
                f"\u2003{name}\u2003",
                anchor="right" if x[at] > ends.mean() else "left",
            )
        return chart

    def determined(self, term: str) -> Chart:
        values = self.fit.matrix[self.rows, self.fit.design.terms.index(term)]
        caption = "Its slope is learnt only from the points' small distances to the dashed line."
        chart = Chart(
            f"{term} against the other terms", "Predicted by the other terms", term, caption
        )
        self.scatter(chart, values - views.unexplained(self.fit, term, self.rows), values)
        chart.y_range = span(values, pad=0.08)
        chart.line(span(values), span(values), color=SLATE, width=1.5, dash="dash")
        return chart

    @property
    def _residual(self) -> str:
        return "Residual" if self.fit.weights is None else "Residual × √weight"

    def _along(self, chart: Chart, along: Factor | None, y: Floats) -> Chart:
        if along is None:
            chart.x_title = f"Fitted {self.subject.problem.target}"
            return self._smoothed(chart, self.fit.fitted, y)
        chart.x_title, cells = name_of(along), self.subject.cells(along)
        if not self.subject.is_category(along):
            return self._smoothed(chart, _places(along, cells), y)
        codes, levels = pd.factorize(cells, sort=True)
        chart.x_ticks = [shorten(level_name(level), 16) for level in levels]
        jitter = np.random.default_rng(0).uniform(-0.25, 0.25, len(self.rows))
        self.scatter(chart, codes[self.rows] + jitter, y[self.rows])
        chart.line(np.arange(len(levels)), pd.Series(y).groupby(codes).mean(), "Mean", FIT)
        return chart

    def _smoothed(self, chart: Chart, x: Floats, y: Floats) -> Chart:
        self.scatter(chart, x[self.rows], y[self.rows])
        if len((curve := views.smooth(x, y))[0]):
            chart.line(*curve, "Smoother (LWLR)", FIT)
        return chart

    def _with_zero(self, chart: Chart) -> Chart:
        chart.line(chart.x_range or (), [0, 0], color=SLATE, width=1.5, dash="dash")
        return chart
