"""A scene as JSON for the live chart, and as one HTML file that needs no server."""

import base64
import hashlib
import html
import json
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path
from string import Template
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from linreg.figures.engine.chart import Spec
from linreg.figures.engine.scene import Scene, Slider, Text

WEB_FOLDER = Path(__file__).parent / "web"
_plotly = find_spec("plotly")
assert _plotly is not None and _plotly.origin is not None
PLOTLY_JS = Path(_plotly.origin).parent / "package_data" / "plotly.min.js"


@dataclass(frozen=True)
class Payload:
    json: bytes
    digest: str
    sliders: tuple[Slider, ...]


def web_file(name: str) -> str:
    return (WEB_FOLDER / name).read_text(encoding="utf-8")


def pack(scene: Scene) -> Payload:
    widths = (1,) * scene.columns if isinstance(scene.columns, int) else scene.columns
    spec = {
        "sliders": [_slider(slider) for slider in scene.sliders],
        "charts": [
            {"title": c.title, "caption": c.caption, "traces": c.traces, "layout": c.layout()}
            for c in scene.charts
        ],
        "readouts": [_text(text) for text in scene.readouts],
        "verdict": _texts(scene.verdict),
        "lines": [_text(text) for text in scene.lines],
        "columns": " ".join(f"minmax(0, {width}fr)" for width in widths[: len(scene.charts)]),
        "oneAtATime": scene.one_at_a_time,
    }
    data = json.dumps(spec, default=_array, allow_nan=False).encode()
    return Payload(data, hashlib.sha256(data).hexdigest(), tuple(scene.sliders))


def standalone_html(
    title: str, scene: Payload, values: list[float] | None = None, exact: Payload | None = None
) -> str:
    """A page with the scene and its working sliders. `exact` is the scene at typed `values`."""
    position = {
        "values": values or [float(slider.start) for slider in scene.sliders],
        "exact": exact and exact.json.decode(),
    }
    data = json.dumps({"scene": scene.json.decode(), "position": position})
    return Template(web_file("standalone.html")).substitute(
        title=html.escape(title),
        style=web_file("live.css"),
        plotly=PLOTLY_JS.read_text(encoding="utf-8"),
        live=live_script(),
        data=data.replace("<", "\\u003c"),
    )


def live_script() -> str:
    return web_file("plot.js") + web_file("live.js")


def _slider(slider: Slider) -> Spec:
    return {
        "label": slider.label,
        "values": np.asarray(slider.values, dtype=float).tolist(),
        "names": list(slider.names),
        "ends": slider.ends,
        "marks": {name: float(value) for name, value in slider.marks.items()},
        "followsPointer": slider.follows_pointer,
    }


def _text(text: Text) -> Spec:
    return {"label": text.label, "color": text.color, "texts": _texts(text.texts)}


def _texts(texts: ArrayLike) -> Spec:
    array = np.asarray(texts, dtype=str)
    return {"shape": [*array.shape, 1], "flat": array.ravel().tolist()}


def _array(values: Any) -> Spec | float:
    if np.ndim(values) == 0:
        return float(values)
    finite = values[np.isfinite(values)]
    largest = np.abs(finite).max(initial=0)
    # Single precision halves the download, but would blur small steps on a large offset.
    single = 1e-30 < largest < 1e7 and np.ptp(finite) > 1e-2 * largest
    data = np.ascontiguousarray(values, dtype="<f4" if single else "<f8")
    return {
        "shape": data.shape,
        "single": bool(single),
        "base64": base64.b64encode(data.tobytes()).decode(),
    }
