"""The Explore view for a notebook, in one call."""

import html
from dataclasses import dataclass
from typing import Any

from linreg.figures.charts.views import Frames, explore_scene
from linreg.figures.engine.payload import pack, standalone_html
from linreg.figures.engine.scene import Scene
from linreg.methods.registry import find_method
from linreg.workflow.analysis import Split
from linreg.workflow.curves import trace_curves
from linreg.workflow.drawing import Drawing, opening_feature
from linreg.workflow.model import Model
from linreg.workflow.problem import Problem
from linreg.workflow.ranges import slider_values
from linreg.workflow.sweep_summary import summarize_sweep
from linreg.workflow.unseen import predict_unseen


@dataclass(frozen=True, repr=False)
class NotebookScene(Scene):
    def __repr__(self) -> str:
        return f"Scene of {', '.join(repr(chart.title) for chart in self.charts)}"

    def _repr_html_(self) -> str:
        page = html.escape(standalone_html(self.charts[0].title, pack(self)))
        return f'<iframe srcdoc="{page}" style="width: 100%; height: 50rem; border: 0"></iframe>'


def explore(
    problem: Problem,
    method: str = "lwlr",
    *,
    along: str | None = None,
    others_fixed: bool = False,
    by: str | None = None,
    held_out: bool = False,
    **options: Any,
) -> NotebookScene:
    """The fit and its errors over the method's default range. `problem` comes from `prepare`."""
    model = Model(problem, find_method(method), options)
    split = Split("last" if problem.time_ordered else "none")
    values, folding = slider_values(model), split.folding(len(problem.y_train))
    summary = summarize_sweep(model, values, folding)
    feature = along or opening_feature(problem)
    drawing = Drawing(feature, others_fixed, by).checked(problem) if feature else None
    curves = trace_curves(model, values, drawing) if drawing else None
    frames = Frames(summary, curves, predict_unseen(model, values, folding) if held_out else None)
    return NotebookScene(**vars(explore_scene(model, frames, frames)))
