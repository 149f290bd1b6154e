"""An analysis of the visitor's table, with its results cached under its own parts."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from linreg.figures.charts.views import Frames
from linreg.methods.fit import Fit
from linreg.support.arrays import Floats
from linreg.support.results import lazy
from linreg.ui.hosting.cache import Cache
from linreg.ui.state.files import Loaded
from linreg.workflow import budgets
from linreg.workflow.analysis import Analysis, Fitting
from linreg.workflow.curves import Curves, trace_curves
from linreg.workflow.drawing import Drawing
from linreg.workflow.model import Model
from linreg.workflow.pins import candidate_of
from linreg.workflow.problem import Problem, prepare
from linreg.workflow.ranges import slider_values
from linreg.workflow.sweep_summary import SweepSummary, summarize_sweep
from linreg.workflow.unseen import UnseenRows, predict_unseen


@dataclass(frozen=True)
class Workspace:
    """The rows of an analysis, which every method shares."""

    data: Loaded
    analysis: Analysis
    problem: Problem
    cache: Cache

    @classmethod
    def of(cls, data: Loaded, analysis: Analysis) -> "Workspace":
        recipe = analysis.recipe
        prepared = data.cache(repr(recipe))
        problem = prepared.get(lambda: prepare(data.frame, **recipe), "Preparing the rows")
        folding = analysis.split.folding(len(problem.y_train))
        return cls(data, analysis, problem, prepared(repr(folding)))

    @property
    def folding(self) -> dict[str, Any]:
        return self.analysis.split.folding(len(self.problem.y_train))


@dataclass(frozen=True)
class Results:
    """Of one method on those rows."""

    workspace: Workspace
    fitting: Fitting

    def analysis(self, value: float | None = None) -> Analysis:
        fitting = replace(self.fitting, value=value if self.fitting.method.parameter else None)
        return replace(self.workspace.analysis, fitting=fitting)

    @lazy
    def cache(self) -> Cache:
        return self.workspace.cache(self.fitting)

    @lazy
    def model(self) -> Model:
        frame, problem = self.workspace.data.frame, self.workspace.problem
        return self.cache("model").get(lambda: candidate_of(self.analysis(0)).model(frame, problem))

    @property
    def values(self) -> Floats:
        """The slider's."""
        return self.cache("values").get(lambda: slider_values(self.model, *self.fitting.ends))

    def summary(self, values: Floats | None = None) -> SweepSummary:
        """At the given values, or at all the slider's."""
        values = self.values if values is None else values
        pieces = self.cache("pieces", values.tobytes())

        def summarize() -> SweepSummary:
            summary = summarize_sweep(self.model, values, self.workspace.folding, keep)
            pieces.clear()
            return summary

        def keep(name: Hashable, compute: Callable[[], Any]) -> Any:
            return pieces(name).get(compute) if self._is_slow(values) else compute()

        doing = f"Fitting {self.model.method.label}"
        return self.cache("summary", values.tobytes()).get(summarize, doing)

    @property
    def keeps_waiting(self) -> bool:
        """Whether the slider's summary is not at hand, and will take over about a second."""
        return self._is_slow(self.values) and not self.cache("summary", self.values.tobytes()).ready

    def summary_at(self, value: float) -> tuple[SweepSummary, int]:
        """A summary that holds the value, and the value's index in it."""
        at = self.summary(None if value in self.values else np.array([value]))
        return at, int(np.flatnonzero(at.values == value)[0])

    def figures_at(self, value: float) -> pd.DataFrame:
        """Every score at one value."""
        at, index = self.summary_at(value)
        return self.cache("figures", value).get(lambda: at.figures(index), "Scoring")

    def fit(self, value: float) -> Fit:
        """Fits at different values share one copy of the rows."""
        sweep = self.cache("sweep").get(lambda: self.model.sweep(self.values[-1:]))
        return self.cache("fit", value).get(lambda: self.model.with_errors(sweep.at(value)))

    def curves(self, drawing: Drawing, values: Floats) -> Curves:
        drawing = replace(drawing, held_out=False)
        return self.cache("curves", drawing, values.tobytes()).get(
            lambda: trace_curves(self.model, values, drawing), "Tracing the curve"
        )

    def unseen(self, values: Floats) -> UnseenRows:
        return self.cache("unseen", values.tobytes()).get(
            lambda: predict_unseen(self.model, values, self.workspace.folding), "Holding rows out"
        )

    def frames(self, drawing: Drawing | None, values: Floats) -> Frames:
        summary, curves = self.summary(values), self.curves(drawing, values) if drawing else None
        return Frames(
            summary, curves, self.unseen(values) if drawing and drawing.held_out else None
        )

    def _is_slow(self, values: Floats) -> bool:
        return budgets.scoring_is_slow(self.model, len(values))
