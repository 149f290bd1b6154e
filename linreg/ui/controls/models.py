"""Choosing a method and its options, and showing it live on the visitor's data."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
import streamlit as st

from linreg.figures.charts.views import Frames
from linreg.figures.engine.scene import Scene, stops
from linreg.figures.engine.text import number
from linreg.methods.fit import Fit
from linreg.methods.registry import METHODS, Method
from linreg.support.arrays import Floats
from linreg.ui.controls import live, widgets
from linreg.ui.controls.sidebar import Workspace
from linreg.ui.hosting.cache import Cache
from linreg.ui.hosting.run import notice
from linreg.ui.state import settings
from linreg.workflow import survey
from linreg.workflow.model import Model, opening_method
from linreg.workflow.survey import Curves, Survey

_KERNELS = {"gaussian": "Gaussian kernel", "exponential": "Exponential kernel (tutorials)"}
_ABOUT_KERNELS = (
    "Gaussian weighs a row at distance d by exp(−d² / 2k²). Widely copied tutorial code leaves out "
    "the square on d; choose Exponential, exp(−d / 2k²), to get its published figures."
)
_SCALINGS = {
    "auto": "Own units if there is one feature, else SDs",
    "sd": "Standard deviations",
    "raw": "Each feature's own units",
}
_RANGE_STOPS = 81
OPTION_SETTINGS = ("standardize", "distance", "intercept")


@dataclass(frozen=True)
class Choice:
    """A model of the visitor's data, with its results cached."""

    workspace: Workspace
    model: Model
    ends: tuple[float | None, float | None]  # of the slider, where the visitor has set them

    @property
    def cache(self) -> Cache:
        options = repr(self.model.options)
        return self.workspace.cache(self.model.method.name, options, self.ends)

    @property
    def values(self) -> Floats:
        return self.cache("values").get(self._values)

    def survey(self, values: Floats | None = None) -> Survey:
        """At the given values, or at all the slider's."""
        at = self.values if values is None else values
        return self.cache("survey", at.tobytes()).get(
            lambda: survey.survey(self.model, at, self.workspace.folding),
            f"Fitting {self.model.method.label}",
        )

    def survey_at(self, value: float) -> tuple[Survey, int]:
        """A survey that holds the value, and the value's index in it."""
        at = self.survey(None if value in self.values else np.array([value]))
        return at, int(np.flatnonzero(at.values == value)[0])

    def figures_at(self, value: float) -> tuple[Model, pd.DataFrame]:
        """Every score at one value, from all the rows where that is quick, and the model scored."""
        model = self.cache("every row").get(self.model.on_every_row)

        def figures() -> pd.DataFrame:
            if model.scores_every_row:
                return survey.survey(model, np.array([value]), self.workspace.folding).figures(0)
            at, index = self.survey_at(value)
            return at.figures(index)

        return model, self.cache("figures", value).get(figures, "Scoring")

    def fit(self, value: float) -> Fit:
        """Fits at different values share one copy of the rows."""
        sweep = self.cache("sweep").get(lambda: self.model.sweep(self.values[-1:]))
        return self.cache("fit", value).get(lambda: sweep.at(value))

    def curves(self, feature: str, values: Floats) -> Curves:
        return self.cache("curves", feature, values.tobytes()).get(
            lambda: survey.curves(self.model, values, feature), "Tracing the curve"
        )

    def frames(self, feature: str | None, values: Floats) -> Frames:
        return Frames(self.survey(values), self.curves(feature, values) if feature else None)

    def show(
        self,
        name: str,
        feature: str | None,
        build: Callable[[Frames, Frames], Scene],
        *key: Any,
        secret: bool = False,
    ) -> float:
        """Draw `build(whole, at)` with the method's slider, and return the slider's value.

        A `secret` scene holds the visitor's own rows, so it stays out of the shared cache.
        """

        def scene(*typed: float) -> Scene:
            whole = self.frames(feature, self.values)
            return build(whole, self.frames(feature, np.array(typed)) if typed else whole)

        # Fit first, so that each step shows its own progress.
        self.frames(feature, self.values)
        cache = (self.cache.privately() if secret else self.cache)(feature, *key)
        return next(iter(live.show(name, cache, scene, scene)), 0.0)

    def _values(self) -> Floats:
        if not self.model.method.parameter:
            return np.zeros(1)
        if not any(self.ends):
            return default_stops(self.model)
        default = self.model.default_values()
        low, high = self.ends[0] or default[0], self.ends[1] or default[-1]
        return stops(np.geomspace(low, high, _RANGE_STOPS))


def default_stops(model: Model) -> Floats:
    values = model.default_values()
    # Rounding must not pull the last λ below the one that zeroes every LASSO slope.
    values[-1] *= 1.006
    return stops(values)


def choose_method(default: str) -> Method:
    labels = {name: method.label for name, method in METHODS.items()}
    name = widgets.segments("method", "Method", labels, default, label_visibility="collapsed")
    settings.show_in_address("method", name)
    return METHODS[name]


def choose_method_for(workspace: Workspace) -> Method:
    return choose_method(workspace.cache("opening").get(lambda: opening_method(workspace.problem)))


def choose_kernel() -> str:
    kernel = widgets.select(
        "kernel", "Kernel", _KERNELS, "gaussian", label_visibility="collapsed", width=250
    )
    settings.show_in_address("kernel", kernel)
    return kernel


def choose_model(workspace: Workspace, method: Method) -> Choice:
    """Draw the method's options. Meant for a horizontal container."""
    options: dict[str, Any] = {}
    if "kernel" in method.options:
        options["kernel"] = choose_kernel()
    ends: tuple[float | None, float | None] = (None, None)
    with st.popover("Options"):
        if "kernel" in method.options:
            st.caption(_ABOUT_KERNELS)
        options |= _shared_options(method)
        if method.parameter:
            settings.alias(f"{method.name}_value", method.parameter.name)
            ends = _slider_ends(method)
    model = workspace.cache("model", method.name, repr(options))
    return Choice(workspace, model.get(lambda: Model(workspace.problem, method, options)), ends)


def choose_feature(workspace: Workspace) -> str | None:
    """The feature to draw the fit along. Meant for a horizontal container."""
    problem = workspace.problem
    numbers = problem.varying_numbers
    if len(numbers) < 2:
        return next(iter(numbers), None)
    default = problem.powers.feature if problem.powers else problem.leading_number
    options = {name: f"Along {name}" for name in numbers}
    default = default if default in options else numbers[0]
    style: dict[str, Any] = {"label_visibility": "collapsed", "width": 220}
    leave_point = partial(settings.forget, "at")
    return widgets.select(
        "along", "Draw the fit along", options, default, then=leave_point, **style
    )


def show_unsampled(choice: Choice, value: float) -> None:
    """Under a slider that scores a sample: the figures of all the rows, at its value."""
    model, figures = choice.figures_at(value)
    if model.scores_every_row and (parameter := model.method.parameter):
        errors = ", ".join(f"{side} RMSE {number(figures[side]['rmse'])}" for side in figures)
        r2 = number(figures["training"]["r2"])
        st.markdown(
            f"**On every row**, {parameter.symbol} = {value:g} gives {errors} and training R² {r2}."
        )


def show_objective(method: Method) -> None:
    st.latex(rf"\min_{{b,\,w}}\; {method.objective}")


def toolbar() -> Any:
    return st.container(horizontal=True, vertical_alignment="center")


def _shared_options(method: Method) -> dict[str, Any]:
    """Only those that differ from the library's defaults."""
    options: dict[str, Any] = {}
    if "standardize" in method.options and method.linear:
        if not widgets.toggle("standardize", "Standardise the features before the penalty", True):
            options["standardize"] = False
    elif "standardize" in method.options:
        scaling = widgets.select("distance", "Measure distance in", _SCALINGS, "auto")
        if scaling != "auto":
            options["standardize"] = scaling == "sd"
    if "intercept" in method.options and not widgets.toggle("intercept", "Fit an intercept", True):
        options["intercept"] = False
    return options


def _slider_ends(method: Method) -> tuple[float | None, float | None]:
    def parse(text: str) -> float | None:
        return settings.parse_number(text, 1e-100, 1e100) if text.strip() else None

    low, high = (
        parse(
            widgets.text(
                f"{method.name}_{end}", f"Slider {label}", "", parse, placeholder="From the data"
            )
        )
        for end, label in (("from", "starts at"), ("to", "ends at"))
    )
    if low and high and low >= high:
        notice("The slider must start below its end, so its range comes from the data.")
        return None, None
    return low, high
