"""Choosing the rows' weights, and the kind of standard errors."""

from dataclasses import replace
from typing import Any

from linreg.support.settings import Setting
from linreg.ui.controls.widgets import control
from linreg.ui.state import columns, settings
from linreg.ui.state.files import Loaded
from linreg.workflow import links
from linreg.workflow.analysis import StandardErrors, Weights


def choose_weights(data: Loaded, target: str, features: list[str]) -> Weights:
    def changed() -> None:
        if settings.text(links.WEIGHTING) in ("none", "replicates"):
            settings.forget(links.WEIGHTS, links.WEIGHT_POWER)
        elif (column := columns.weight_column()) in features and len(features) > 1:
            columns.put_features(data, target, columns.all_but(features, [column]))
        settings.forget_fit()

    default = "column" if settings.text(links.WEIGHTS) else "none"
    kind = control(replace(links.WEIGHTING, default=default), then=changed)
    if kind in ("none", "replicates"):
        return Weights(kind)
    numbers = columns.all_but(columns.numbers(data), [target])
    choices = {"": "Choose a column"} | {name: name for name in numbers}
    if kind == "column":
        column = control(replace(links.WEIGHTS, choices=choices), then=changed)
        return Weights(kind, column) if column else Weights()
    first = next((name for name in features if name in numbers), "")
    setting = replace(links.WEIGHTS, label="The column x", choices=choices, default=first)
    column = control(setting, then=settings.forget_fit)
    power = control(links.WEIGHT_POWER, then=settings.forget_fit)
    return Weights(kind, column, power) if column else Weights()


def standard_errors(data: Loaded, *, draw: bool = False) -> StandardErrors:
    """As the visitor has set them. `draw` is meant for a horizontal container."""

    def value(setting: Setting[str], **style: Any) -> str:
        return control(setting, **style) if draw else settings.get(setting)

    kind = value(links.ERRORS, labelled=False, width=240)
    if kind == "cluster":
        names = {name: f"by {name}" for name in data.frame.columns}
        setting = replace(links.CLUSTERS, choices={"": "Choose a column"} | names)
        column = value(setting, labelled=False, width=200)
        return StandardErrors(kind, column) if column else StandardErrors()
    if kind == "HAC":
        text = value(links.LAGS, labelled=False, placeholder="Lags: automatic", width=150)
        return StandardErrors(kind, lags=links.LAGS.meaning(text))
    return StandardErrors(kind)
