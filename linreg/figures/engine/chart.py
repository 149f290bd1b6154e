"""One chart, whose traces may move with sliders.

An array of one dimension stays still. One with more moves: its last axis holds the points, and
each earlier axis follows one of the scene's sliders (length 1 where that slider has no effect).
NaN breaks a line. Every name, title and label is plain text and is escaped here.
"""

import html
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from linreg.figures.engine.palette import INK, SLATE
from linreg.figures.engine.text import shorten
from linreg.support.arrays import Floats

if TYPE_CHECKING:
    from plotly.graph_objects import Figure

Spec = dict[str, Any]
Range = tuple[float, float]
_GRID = "rgba(128,128,128,0.18)"
_AXIS = "rgba(128,128,128,0.55)"
_LONGEST_AXIS_TITLE = 42
_MOST_DECADES = 300  # that a float can hold
# Room for usual ticks: a margin that grows late makes the legend wrap into the plot.
_MARGIN = {"l": 62, "r": 12, "t": 30, "b": 10}
_SMALL_MARGIN = {"l": 48, "r": 12, "t": 10, "b": 22}


def _plain(text: str) -> str:
    """Plotly reads tags and links in any text."""
    return html.escape(text, quote=False)


def joined(pieces: ArrayLike) -> Floats:
    """Make (..., pieces, points) one broken line, so a fan of curves is a single trace."""
    array = np.asarray(pieces, dtype=float)
    gaps = np.full((*array.shape[:-1], 1), np.nan)
    return np.concatenate([array, gaps], axis=-1).reshape(*array.shape[:-2], -1)


def span(*arrays: ArrayLike, log: bool = False, pad: float = 0.05) -> Range:
    """An axis range that holds every finite value, with a margin."""
    values = np.concatenate([np.empty(0), *(np.ravel(array) for array in arrays)])
    values = values[np.isfinite(values)]
    if log:
        low, high = span(np.log10(values[values > 0]), pad=pad)
        return 10 ** max(low, -_MOST_DECADES), 10 ** min(high, _MOST_DECADES)
    low, high = (float(values.min()), float(values.max())) if values.size else (0.0, 1.0)
    varies = high - low > 1e-12 * abs(low)  # by more than rounding
    margin = pad * (high - low) * varies or 0.1 * abs(low) or 1.0
    return low - margin, high + margin


@dataclass
class Chart:
    """Axes never follow a slider. Unless given, their ranges hold the traces that stay still."""

    title: str
    x_title: str
    y_title: str
    caption: str
    x_range: Range | None = None
    y_range: Range | None = None
    log_x: bool = False
    log_y: bool = False
    equal_axes: bool = False
    height: int = 360
    small: bool = False  # with no room for a legend or the axes' titles
    x_ticks: Sequence[str] | None = None  # names for the positions 0, 1, 2...
    y_ticks: Sequence[str] | None = None
    traces: list[Spec] = field(default_factory=list)
    _labels: list[Spec] = field(default_factory=list)

    def line(
        self,
        x: ArrayLike,
        y: ArrayLike,
        name: str = "",
        color: str = INK,
        *,
        width: float = 3,
        dash: str = "solid",
        opacity: float = 1,
        legend: bool = True,
    ) -> None:
        """`dash` is "solid", "dash" or "dot"."""
        style = {"color": color, "width": width, "dash": dash, "simplify": False}
        self._add(x, y, name, legend, mode="lines", line=style, opacity=opacity)

    def points(
        self,
        x: ArrayLike,
        y: ArrayLike,
        name: str = "",
        color: str = INK,
        *,
        size: ArrayLike = 7,
        opacity: float = 0.7,
        symbol: str = "circle",
        rows: ArrayLike | None = None,
        legend: bool = True,
    ) -> None:
        """`size` is a diameter and may move. `symbol` is "circle" or "diamond"."""
        sizes = np.asarray(size, dtype=float)
        style = {"color": color, "opacity": opacity, "symbol": symbol, "line": {"width": 0}}
        marker = {**style, "size": sizes if sizes.ndim else float(sizes)}
        self._add(x, y, name, legend, mode="markers", marker=marker)
        if rows is not None:
            self.traces[-1]["customdata"] = np.asarray(rows, dtype=float)
            self.traces[-1]["hovertemplate"] = "row %{customdata}<br>%{x}, %{y}<extra></extra>"

    def area(
        self, x: ArrayLike, y: ArrayLike, name: str = "", color: str = INK, *, opacity: float = 0.2
    ) -> None:
        """Fill the polygon through the points; NaN starts another."""
        style = {"fill": "toself", "fillcolor": color, "line": {"width": 0}, "hoverinfo": "skip"}
        self._add(x, y, name, True, mode="lines", opacity=opacity, **style)

    def band(
        self,
        x: ArrayLike,
        low: ArrayLike,
        high: ArrayLike,
        name: str = "",
        color: str = INK,
        *,
        opacity: float = 0.2,
    ) -> None:
        def around(out: ArrayLike, back: ArrayLike) -> Floats:
            return np.concatenate([out, np.flip(back, -1)], axis=-1)

        self.area(around(x, x), around(low, high), name, color, opacity=opacity)

    def rule(self, x: ArrayLike, name: str = "", color: str = INK, *, dash: str = "solid") -> None:
        """A vertical line: at one number, or at the slider's values to follow it. Add it last."""
        ends = np.repeat(np.asarray(x, dtype=float)[..., None], 2, axis=-1)
        tall = span(self._range("y"), log=self.log_y, pad=3)
        self.line(ends, tall, name, color, width=2 if ends.ndim > 1 else 1.5, dash=dash)
        self.traces[-1].update(hoverinfo="skip", meta="rule")

    def label(
        self, x: float, y: float, text: str, color: str = INK, *, anchor: str = "left"
    ) -> None:
        """Still text, with its "left", "center" or "right" at the point."""
        self._labels.append(
            {
                "x": float(np.log10(x) if self.log_x else x),
                "y": float(np.log10(y) if self.log_y else y),
                "text": _plain(text),
                "font": {"color": color},
                "xanchor": anchor,
                "showarrow": False,
            }
        )

    def grid(self, z: ArrayLike, scale: Sequence[str], limits: Range, name: str) -> None:
        """A still heat map of z[row, column] at whole-number positions."""
        cells = np.asarray(z, dtype=float)
        stops = np.linspace(0, 1, len(scale)).tolist()
        self.traces.append(
            {
                "type": "heatmap",
                "x": np.arange(cells.shape[1], dtype=float),
                "y": np.arange(cells.shape[0], dtype=float),
                "z": [[None if np.isnan(cell) else cell for cell in row] for row in cells.tolist()],
                "zmin": limits[0],
                "zmax": limits[1],
                "colorscale": [list(stop) for stop in zip(stops, scale, strict=True)],
                "colorbar": {"title": {"text": _plain(name)}, "thickness": 12, "outlinewidth": 0},
                "texttemplate": "%{z:.2f}" if cells.size <= 150 else "",
                "hovertemplate": "%{x}<br>%{y}<br>%{z:.3f}<extra></extra>",
            }
        )

    def layout(self) -> Spec:
        axes = {f"{axis}axis": self._axis(axis) for axis in "xy"}
        if self.equal_axes:
            axes["yaxis"].update(scaleanchor="x", constrain="domain")
            axes["xaxis"].update(constrain="domain")
        return {
            **axes,
            # Zoom lasts as long as the axes mean the same.
            "uirevision": repr(axes),
            "annotations": self._labels,
            "height": self.height,
            "margin": _SMALL_MARGIN if self.small else _MARGIN,
            "font": {"color": INK, "size": 14},
            "paper_bgcolor": "white",
            "plot_bgcolor": "rgba(0,0,0,0)",
            "hovermode": "closest",
            "hoverlabel": {"namelength": -1},
            "modebar": {"bgcolor": "rgba(0,0,0,0)", "color": SLATE, "activecolor": SLATE},
            "showlegend": any(trace.get("showlegend") for trace in self.traces),
            "legend": {
                "bgcolor": "rgba(0,0,0,0)",
                "orientation": "h",
                "x": 0,
                "y": 1,
                "yanchor": "bottom",
                "itemsizing": "constant" if self._sized() else "trace",
            },
        }

    def figure(self, *position: int) -> "Figure":
        """The Plotly figure, with each slider at the given index (the first by default)."""
        from plotly.graph_objects import Figure

        def still(value: Any) -> Any:
            if isinstance(value, dict):
                return {key: still(item) for key, item in value.items()}
            if isinstance(value, np.ndarray):
                for axis in range(value.ndim - 1):
                    value = value[position[axis] if position and len(value) > 1 else 0]
            return value

        title = {"title": {"text": _plain(self.title)}, "margin": {"t": 80}}
        return Figure([still(trace) for trace in self.traces], self.layout() | title)

    def _sized(self) -> bool:
        return any(np.ndim(trace.get("marker", {}).get("size", 0)) for trace in self.traces)

    def _add(self, x: ArrayLike, y: ArrayLike, name: str, legend: bool, **style: Any) -> None:
        self.traces.append(
            {
                "type": "scatter",
                "x": np.asarray(x, dtype=float),
                "y": np.asarray(y, dtype=float),
                "name": _plain(name),
                "showlegend": legend and bool(name),
                **style,
            }
        )

    def _range(self, axis: str) -> Range:
        drawn = [trace[axis] for trace in self.traces if "meta" not in trace]
        still = [values for values in drawn if values.ndim == 1]
        given: Range | None = getattr(self, f"{axis}_range")
        return given or span(*(still or drawn), log=getattr(self, f"log_{axis}"))

    def _axis(self, axis: str) -> Spec:
        log, ticks = getattr(self, f"log_{axis}"), getattr(self, f"{axis}_ticks")
        limits = np.log10(self._range(axis)) if log else np.array(self._range(axis), dtype=float)
        title = shorten(getattr(self, f"{axis}_title"), _LONGEST_AXIS_TITLE)
        spec: Spec = {
            "title": {"text": _plain(title), "standoff": 8},
            "type": "log" if log else "linear",
            "range": limits.tolist(),
            "gridcolor": _GRID,
            "linecolor": _AXIS,
            "zeroline": False,
            "showline": True,
            "automargin": True,
            "exponentformat": "power",
            "minexponent": 4,
        }
        if log and limits[0] > -5 and limits[1] < 6:
            spec["tickformat"] = ",~g"
        if log and 1 < (decades := limits[1] - limits[0]) < 12:
            spec["dtick"] = int(decades // 6) + 1 if decades > 2.2 else "D2"
        if self.small:
            spec.update(title=None, tickangle=0)
        if ticks is not None:
            names = {at: _plain(tick) for at, tick in enumerate(ticks) if tick or not self.small}
            spec.update(tickvals=list(names), ticktext=list(names.values()))
        return spec
