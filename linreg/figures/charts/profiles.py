"""The profiler: a small chart and a slider for each feature, in the target's original units."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd

from linreg.figures.engine.chart import Chart, Range, joined, span
from linreg.figures.engine.palette import FIT, INK, RED
from linreg.figures.engine.scene import Scene, Slider, Text
from linreg.figures.engine.text import number, shorten
from linreg.support.arrays import Floats
from linreg.workflow.problem import Problem
from linreg.workflow.profiles import Profile

_HEIGHT, _MOST_ABREAST = 150, 4
_ENDS = ["prediction_low", "prediction_high"]


def profile_scene(
    problem: Problem, profile: Profile, names: Mapping[str, Sequence[str]], level: float
) -> Scene:
    """`names` has each feature's stops as text."""
    table = profile.table.iloc[: sum(map(len, profile.stops.values()))]
    target, marked = shorten(problem.original_target, 40), profile.extrapolated[: len(table)]
    # Far outside the data a prediction can be vast, and would flatten every curve.
    present = table.iloc[next(iter(profile.present.values()))]
    y = problem.unscaled(problem.y_train.to_numpy())
    y_range = span(y, table["prediction"][~marked], present[["prediction", *_ENDS]].astype(float))
    charts = [_chart(profile, name, names[name], y_range) for name in profile.stops]
    abreast = -(-len(charts) // -(-len(charts) // _MOST_ABREAST))
    sliders = [
        Slider(name, shorten(name, 40), np.arange(len(texts), dtype=float), at, names=texts)
        for (name, texts), at in zip(names.items(), profile.present.values(), strict=True)
    ]
    readouts = [
        Text(f"Predicted {target}", [*(number(v, 5) for v in table["prediction"]), "…"], FIT)
    ]
    for kind in ("prediction", "confidence"):
        if f"{kind}_low" in table:
            ends = table[[f"{kind}_low", f"{kind}_high"]].to_numpy()
            texts = [f"{number(low, 5)} to {number(high, 5)}" for low, high in ends]
            readouts.append(Text(f"{level:.0%} {kind} interval", [*texts, "…"]))
    warning = np.where(marked, "Extrapolation. ", "") + table["note"]
    verdict = [*warning.where(warning != "", "Drag a slider, or type a value."), ""]
    return Scene(charts, sliders, readouts, verdict, columns=max(abreast, 2), one_at_a_time=True)


def _chart(profile: Profile, feature: str, names: Sequence[str], y_range: Range) -> Chart:
    table, stops = profile.table, profile.stops[feature]
    curve = np.vstack([profile.curves[feature], np.full(len(stops), -1)])

    def along(values: pd.Series) -> Floats:
        return np.append(values.to_numpy(float), np.nan)[curve]

    middle, low, high = (along(table[name]) for name in ("prediction", *_ENDS))
    marked = along(profile.extrapolated) == 1
    chart = Chart("", "", "", "", y_range=y_range, height=_HEIGHT, small=True)
    x = stops.to_numpy() if stops.dtype.kind == "f" else np.arange(len(stops), dtype=float)
    if stops.dtype.kind == "O":
        chart.x_range, chart.x_ticks = span(x, pad=0.12), _ticks(names, 6)
        bars = joined(np.stack([low, high], axis=-1))
        chart.line(joined(np.column_stack([x, x])), bars, color=FIT, width=10, opacity=0.25)
        chart.points(x, np.where(marked, np.nan, middle), color=FIT, opacity=1)
        chart.points(x, np.where(marked, middle, np.nan), color=RED, size=5, opacity=1)
    else:
        chart.x_range = span(x, pad=0.04)
        chart.x_ticks = (
            _ticks([name[:10] for name in names], 2) if stops.dtype.kind == "M" else None
        )
        chart.band(x, low, high, color=FIT)
        beside = np.pad(marked, ((0, 0), (1, 1)))
        reaching = marked | beside[:, :-2] | beside[:, 2:]
        chart.line(x, np.where(reaching, middle, np.nan), color=RED, width=2, dash="dot")
        chart.line(x, np.where(marked, np.nan, middle), color=FIT)

    stop = np.full(len(curve), profile.present[feature])
    stop[profile.positions(feature)] = np.arange(len(stops))
    for color, which in ((INK, ~profile.extrapolated), (RED, profile.extrapolated)):
        y = np.append(table["prediction"].where(which)[: len(curve) - 1], np.nan)
        chart.points(x[stop, None], y[:, None], color=color, size=11, opacity=1, symbol="diamond")
    return chart


def _ticks(names: Sequence[str], most: int) -> list[str]:
    """As many names as fit, and blanks between them."""
    count = min(len(names), most)
    shown = ((np.arange(count) + 0.5) * len(names) / count).astype(int)
    return [shorten(name, max(30 // count, 4)) * (at in shown) for at, name in enumerate(names)]
