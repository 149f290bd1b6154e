"""Coefficients of ridge and LASSO, along their paths and at the slider."""

from collections import Counter

import numpy as np

from linreg.figures.charts.fits import parameter_title
from linreg.figures.engine.chart import Chart, joined, span
from linreg.figures.engine.palette import DASHES, INK, MIST, SLATE, feature_color
from linreg.figures.engine.text import shorten
from linreg.support.arrays import Floats, Ints
from linreg.workflow.model import Model
from linreg.workflow.sweep_summary import Coefficients

_MOST_LABELLED = 12
_MOST_DRAWN = 150
_LABEL_LENGTH = 15


class Paths:
    """The terms to draw, the largest first, in the chosen units."""

    def __init__(self, model: Model, whole: Coefficients, standardized: bool) -> None:
        self.model, self.whole, self.standardized = model, whole, standardized
        ranked = np.argsort(-np.abs(whole.standardized).max(axis=0), kind="stable")
        self.labelled: Ints = np.sort(ranked[:_MOST_LABELLED])
        self.faint: Ints = ranked[_MOST_LABELLED:_MOST_DRAWN]
        longest = min(max(len(whole.terms[j]) for j in self.labelled), _LABEL_LENGTH)
        self.label_room = 0.04 + 0.03 * longest  # as a share of the paths' own width
        self.axis_title = "Coefficient per SD of its term" if standardized else "Coefficient"

    def against_penalty(self, at: Coefficients) -> Chart:
        caption = "Each line is one coefficient. A stronger penalty, to the right, pulls them to 0."
        title = parameter_title(self.model)
        chart = Chart("Coefficient paths", title, self.axis_title, caption, log_x=True)
        low, high = span(self.whole.values, log=True, pad=0.01)
        chart.x_range = (low / (high / low) ** self.label_room, high)
        self._draw(chart, self.whole.values, self.whole, low, "right")
        self._mark(chart, at.values, at)
        return chart

    def against_budget(self, knots: Coefficients, at: Coefficients) -> Chart:
        assert knots.l1_norm is not None and at.l1_norm is not None
        caption = "The same paths against t. They bend only where a term enters or leaves."
        chart = Chart(
            "Paths against the budget", "t = Σ|w|, as penalised", self.axis_title, caption
        )
        low, high = span(knots.l1_norm, [0], pad=0.01)
        chart.x_range = (low, high + self.label_room * (high - low))
        self._draw(chart, knots.l1_norm, knots, high, "left")
        self._mark(chart, at.l1_norm, at)
        return chart

    def bars(self, at: Coefficients) -> Chart:
        names = [shorten(self.whole.terms[j], 20) for j in self.labelled[::-1]]
        caption = "Ridge shrinks the coefficients towards 0 together, but sets none to 0."
        chart = Chart("Coefficients at the slider", self.axis_title, "Term", caption, y_ticks=names)
        chart.x_range = span(self._coefs(self.whole)[:, self.labelled], [0])
        chart.y_range = (-0.6, len(names) - 0.4)
        chart.line([0, 0], chart.y_range, color=SLATE, width=1)
        for height, j in enumerate(self.labelled[::-1]):
            ends = self._coefs(at)[:, j, None] * [0, 1]
            chart.line(ends, [height, height], color=self._color(j), width=14)
        return chart

    def _coefs(self, source: Coefficients) -> Floats:
        return source.standardized if self.standardized else source.original

    def _color(self, term: int) -> str:
        features = self.whole.term_features  # a product of features is not a column
        return feature_color([*self.model.problem.columns, *features], features[term])

    def _draw(
        self, chart: Chart, x: Floats, source: Coefficients, edge: float, anchor: str
    ) -> None:
        coefs, terms = self._coefs(source), self.whole.terms
        chart.y_range = span(coefs[:, self.labelled], coefs[:, self.faint], [0], pad=0.07)
        chart.line([x.min(), x.max()], [0, 0], color=SLATE, width=1)
        if self.faint.size:
            name = f"The next {len(self.faint)} of {len(terms):,} terms, by size"
            across = np.tile(x, (len(self.faint), 1))
            chart.line(joined(across), joined(coefs[:, self.faint].T), name, MIST, width=1)
        heights = _spread(coefs[0, self.labelled], *chart.y_range)
        uses: Counter[str] = Counter()
        for j, height in zip(self.labelled, heights, strict=True):
            color = self._color(j)
            dash = DASHES[uses[color] % len(DASHES)]
            uses[color] += 1
            chart.line(x, coefs[:, j], terms[j], color, width=2.5, dash=dash, legend=False)
            chart.label(edge, height, shorten(terms[j], _LABEL_LENGTH), color, anchor=anchor)

    def _mark(self, chart: Chart, x: Floats, at: Coefficients) -> None:
        across = np.repeat(x[:, None], len(self.labelled), axis=1)
        chart.points(across, self._coefs(at)[:, self.labelled], color=INK, size=6, opacity=1)
        chart.rule(x)


def _spread(heights: Floats, low: float, high: float) -> Floats:
    """Label heights in the same order, as near to these as they can be without touching."""
    gap, order = (high - low) / 18, np.argsort(heights)
    steps = gap * np.arange(len(heights))
    slack = heights[order] - steps
    even = (np.maximum.accumulate(slack) + np.minimum.accumulate(slack[::-1])[::-1]) / 2
    spread = np.empty(len(heights))
    spread[order] = np.clip(even, low + gap / 2, high - gap / 2 - steps[-1]) + steps
    return spread
