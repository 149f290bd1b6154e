"""Opens every page on each bundled dataset as a visitor would, before a class arrives."""

import asyncio
import time
from itertools import product
from threading import Thread

from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg
from streamlit.runtime import Runtime, RuntimeState, SessionClient

from linreg.datasets import load_dataset
from linreg.methods.registry import METHODS
from linreg.support.locations import APP_FOLDER
from linreg.ui.controls.models import default_stops
from linreg.ui.hosting import plotly_script
from linreg.ui.hosting.server import on_event_loop
from linreg.workflow.model import Model
from linreg.workflow.problem import prepare


def warm_up() -> None:
    """Returns at once. The visits begin when the server has started."""

    def wait_and_visit() -> None:
        plotly_script.compressed()
        while not Runtime.exists() or Runtime.instance().state is RuntimeState.INITIAL:
            time.sleep(0.1)
        on_event_loop(_visit_all(Runtime.instance()))

    Thread(target=wait_and_visit, daemon=True).start()


class _Nobody(SessionClient):
    def __init__(self) -> None:
        self.finished = asyncio.Event()

    def write_forward_msg(self, msg: ForwardMsg) -> None:
        if msg.HasField("script_finished"):
            self.finished.set()


def _views() -> list[tuple[str, str]]:
    """Every page, then every k of the tables on which releasing the slider takes real work."""
    pages = ["", *(path.stem for path in (APP_FOLDER / "pages").glob("*.py"))]
    names = [path.stem for path in (APP_FOLDER / "data").glob("*.csv")]
    views = [(page, f"dataset={name}") for page, name in product(pages, names)]
    for name in names:
        *features, target = frame = load_dataset(name)
        model = Model(prepare(frame, target, features), METHODS["lwlr"])
        if model.on_every_row().scores_every_row:
            stops = product(default_stops(model), ("Local_regression", "Predict"))
            views += [(page, f"dataset={name}&k={k}") for k, page in stops]
    return views


async def _visit_all(runtime: Runtime) -> None:
    for page, query in await asyncio.to_thread(_views):
        visitor, request = _Nobody(), BackMsg()
        request.rerun_script.page_name, request.rerun_script.query_string = page, query
        session = runtime.connect_session(visitor, {})
        runtime.handle_backmsg(session, request)
        await visitor.finished.wait()
        runtime.close_session(session)
