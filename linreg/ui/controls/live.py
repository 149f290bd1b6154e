"""The live chart: a scene in the browser, with its sliders bound to settings.

The scene and the sliders' position travel as two elements. The scene is large and stays the same
while sliding, so Streamlit sends it once; the position is a few bytes.
"""

import hashlib
import json
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import streamlit as st

from linreg.figures.engine.chart import Chart
from linreg.figures.engine.payload import Payload, live_script, pack, standalone_html
from linreg.figures.engine.scene import Scene, Slider
from linreg.support.settings import Typed, as_texts, parse_number
from linreg.ui.controls.downloads import file_name
from linreg.ui.controls.widgets import complaint
from linreg.ui.hosting.cache import Cache
from linreg.ui.hosting.run import current
from linreg.ui.state import settings

_WEB = Path(__file__).parents[1] / "web"
_SCENE_JS = live_script() + (_WEB / "scene.js").read_text(encoding="utf-8")
_POSITION_JS = (_WEB / "position.js").read_text(encoding="utf-8")


def show(
    name: str,
    cache: Cache,
    build: Callable[[], Scene],
    build_at: Callable[..., Scene] | None = None,
) -> list[float]:
    """Draw a scene and return its sliders' values.

    `name` is unique on the page. `cache` is keyed on all that `build` depends on. For sliders with
    `limits`, `build_at(*values)` makes the same scene with one position, for a typed value.
    """
    scene = cache("scene", name).get(lambda: pack(build()))
    values = [_value(slider) for slider in scene.sliders]
    settings.current_scenes()[name] = scene.digest
    exact = None
    if build_at and any(v not in s.values for v, s in zip(values, scene.sliders, strict=True)):
        exact = cache("scene", name, *values).get(lambda: pack(build_at(*values)))

    position = {
        "values": values,
        "exact": exact and exact.json.decode(),
        "chosen": [slider.name in settings.chosen() for slider in scene.sliders],
    }
    with st.container(key=f"live_{name}"):
        _mount(name, scene, position, partial(_store, name, scene.sliders))
        if scene.sliders:
            _offer_file(name, scene, values, exact)
    return values


def show_unlinked(
    name: str, cache: Cache, build: Callable[[], Scene], keep: Callable[[list[str]], str]
) -> None:
    """Draw a scene that is built for its sliders' values, which stay out of the address.

    On release `keep` takes them as text, and returns its complaint if it has one.
    """
    scene = cache("scene", name).get(lambda: pack(build()))
    # A release may come from an earlier scene, but never from other sliders.
    name += hashlib.sha256(repr([s.name for s in scene.sliders]).encode()).hexdigest()[:12]

    def store() -> None:
        st.session_state[f"complaint_{name}"] = keep(_released(name).get("texts", []))

    with st.container(key=f"live_{name}"):
        _mount(name, scene, {"values": [slider.start for slider in scene.sliders]}, store)


def charts(name: str, cache: Cache, build: Callable[[], list[Chart]], columns: int = 2) -> None:
    """Draw charts that have no slider."""
    show(name, cache, lambda: Scene(build(), columns=columns))


def _mount(name: str, scene: Payload, position: dict[str, Any], store: Callable[[], None]) -> None:
    header = {"name": name, "scene": scene.digest}
    reply = {
        "serial": _released(name).get("serial", 0),
        "complaint": st.session_state.pop(f"complaint_{name}", ""),
    }
    st.components.v2.component("linreg_position", js=_POSITION_JS, isolate_styles=False)(
        key=f"position_{name}", data=header | position | reply
    )
    st.components.v2.component("linreg_scene", js=_SCENE_JS, isolate_styles=False)(
        key=f"scene_{name}",
        data=json.dumps(header).encode() + b"\n" + scene.json,
        on_released_change=store,
    )


def _released(name: str) -> dict[str, Any]:
    return st.session_state.get(f"scene_{name}", {}).get("released") or {}


def _offer_file(name: str, scene: Payload, values: list[float], exact: Payload | None) -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        st.download_button(
            "Download as HTML",
            partial(standalone_html, current.get().title, scene, values, exact),
            file_name(name, "html", *map(_setting_in_a_name, scene.sliders, values)),
            "text/html",
            key=f"html_{name}",
            on_click="ignore",
            type="tertiary",
            icon=":material/download:",
        )
        st.caption("It slides with no server. The file contains the plotted data.")


def _setting_in_a_name(slider: Slider, value: float) -> str:
    return f"{slider.keyword or slider.name}{value:g}"


def _setting(slider: Slider) -> Typed:
    def parse(text: str) -> float:
        value = parse_number(text, *slider.limits or (slider.values[0], slider.values[-1]))
        nearest = float(slider.values[np.abs(slider.values - value).argmin()])
        return value if slider.limits else nearest

    return Typed(slider.name, slider.label, repr(float(slider.start)), parse)


def _value(slider: Slider) -> float:
    value: float = settings.meaning(_setting(slider))
    settings.show_in_address({slider.name: as_texts(value)})
    if slider.keyword:
        current.get().subject["setting"] = _setting_in_a_name(slider, value)
    return value


def _store(name: str, sliders: tuple[Slider, ...]) -> None:
    released = _released(name)
    # The old slider stays on screen while a new method or table is fitted. Its value is not theirs.
    if released.get("scene") != settings.current_scenes().get(name):
        return
    for slider, text in zip(sliders, released.get("texts", []), strict=False):
        setting = _setting(slider)
        try:
            settings.put(setting, setting.meaning(setting.parse([text])))
        except ValueError as reason:
            kept = settings.text(setting) or f"{slider.start:g}"
            st.session_state[f"complaint_{name}"] = complaint(slider.label, reason, kept)
