"""A method live on the visitor's data: what the pages with its slider share."""

from collections.abc import Callable, Hashable

import numpy as np
import streamlit as st

from linreg.figures.charts.views import Frames
from linreg.figures.engine.scene import Scene
from linreg.figures.engine.text import number
from linreg.methods.method import Method
from linreg.ui.controls import live
from linreg.ui.state.workspace import Results
from linreg.workflow.drawing import Drawing


def show_sweep(
    results: Results,
    name: str,
    drawing: Drawing | None,
    build: Callable[[Frames, Frames], Scene],
    *key: Hashable,
    secret: bool = False,
) -> float:
    """Draw `build(whole, at)` with the method's slider, and return the slider's value.

    A `secret` scene holds the visitor's own rows, so it stays out of the shared cache.
    """
    whole = results.frames(drawing, results.values)  # first, so that each step shows its progress

    def scene(*typed: float) -> Scene:
        return build(whole, results.frames(drawing, np.array(typed)) if typed else whole)

    cache = (results.cache.privately() if secret else results.cache)(drawing, *key)
    return next(iter(live.show(name, cache, scene, scene)), 0.0)


def show_unsampled(results: Results, value: float) -> None:
    """Under a slider that scores a sample: the figures of all the rows, at its value."""
    figures, sample = results.figures_at(value), results.summary().figures(0)
    if (figures.loc["n"] > sample.loc["n"]).any() and (parameter := results.model.method.parameter):
        errors = ", ".join(f"{side} RMSE {number(figures[side]['rmse'])}" for side in figures)
        r2 = number(figures["training"]["r2"])
        st.markdown(
            f"**On every row**, {parameter.symbol} = {value:g} gives {errors} and training R² {r2}."
        )


def show_objective(method: Method) -> None:
    st.latex(rf"\min_{{b,\,w}}\; {method.objective}")
