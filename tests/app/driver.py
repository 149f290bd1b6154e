"""Runs a page without a browser."""

from pathlib import Path

from streamlit.testing.v1 import AppTest

from linreg.ui.state.files import File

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


def table_with(app, label):
    """The first table on the page that has this row or column, as numbers."""
    frames = (element.value for element in app.dataframe)
    frame = next(frame for frame in frames if label in frame.index or label in frame.columns)
    return frame.map(
        lambda text: float(
            text.removeprefix("< ").replace("−", "-").replace(",", "").replace("–", "nan")
        )
    )
