"""Opens every page on each bundled dataset as a visitor would, before a class arrives."""

import asyncio
import time
from itertools import product
from threading import Thread

from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg
from streamlit.runtime import Runtime, RuntimeState, SessionClient

from linreg.locations import APP_FOLDER
from linreg.ui.server import on_event_loop


def warm_up() -> None:
    """Returns at once. The visits begin when the server has started."""

    def wait_and_visit() -> None:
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


async def _visit_all(runtime: Runtime) -> None:
    pages = ["", *(path.stem for path in (APP_FOLDER / "pages").glob("*.py"))]
    for page, data in product(pages, (APP_FOLDER / "data").glob("*.csv")):
        visitor, request = _Nobody(), BackMsg()
        request.rerun_script.page_name = page
        request.rerun_script.query_string = f"dataset={data.stem}"
        session = runtime.connect_session(visitor, {})
        runtime.handle_backmsg(session, request)
        await visitor.finished.wait()
        runtime.close_session(session)
