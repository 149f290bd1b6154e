"""Runs a page without a browser."""

import json
from pathlib import Path

from streamlit.testing.v1 import AppTest

from linreg.workflow.project import File

ROOT = Path(__file__).resolve().parents[2]


def run(page, upload=None, **address):
    app = AppTest.from_file(ROOT / "streamlit_app.py", default_timeout=120)
    if page:
        app.switch_page(f"pages/{page}.py")
    if upload is not None:
        app.session_state["upload"] = File.of("table.csv", upload)
        address["dataset"] = "upload"
    app.query_params.update(address)
    return app.run()


def problems(app):
    return [element.value for element in (*app.exception, *app.error)]


def scenes(app):
    """Each scene on the page, with the index of its slider's position."""
    parts = [element.proto for element in app.get("bidi_component")]
    positions = [json.loads(p.json) for p in parts if p.component_name == "linreg_position"]
    wholes = [p.bytes.partition(b"\n")[2] for p in parts if p.component_name == "linreg_scene"]
    for position, whole in zip(positions, wholes, strict=True):
        scene, index = json.loads(position.get("exact") or whole), 0
        if position["values"] and not position.get("exact"):
            index = scene["sliders"][0]["values"].index(position["values"][0])
        yield scene, index


def readout(app, label):
    scene, index = next(scenes(app))
    return next(
        text["texts"]["flat"][index] for text in scene["readouts"] if text["label"] == label
    )


def table_with(app, label):
    """The first table on the page that has this row or column, as numbers."""
    frames = (element.value for element in app.dataframe)
    frame = next(frame for frame in frames if label in frame.index or label in frame.columns)
    return frame.map(
        lambda text: float(
            text.removeprefix("< ").replace("−", "-").replace(",", "").replace("–", "nan")
        )
    )
