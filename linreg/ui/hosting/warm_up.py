"""Opens every page on each bundled dataset as a visitor would, before a class arrives."""

import asyncio
from itertools import product

from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg
from streamlit.runtime import Runtime, SessionClient

from linreg.support.locations import APP_FOLDER
from linreg.ui.hosting import plotly_script


class _Nobody(SessionClient):
    def __init__(self) -> None:
        self.finished = asyncio.Event()

    def write_forward_msg(self, msg: ForwardMsg) -> None:
        if msg.HasField("script_finished"):
            self.finished.set()


async def warm_up(runtime: Runtime) -> None:
    await asyncio.to_thread(plotly_script.compressed)
    pages = ["", *(path.stem for path in (APP_FOLDER / "pages").glob("*.py"))]
    for page, table in product(pages, (APP_FOLDER / "data").glob("*.csv")):
        visitor, request = _Nobody(), BackMsg()
        request.rerun_script.page_name = page
        request.rerun_script.query_string = f"dataset={table.stem}"
        session = runtime.connect_session(visitor, {})
        runtime.handle_backmsg(session, request)
        await visitor.finished.wait()
        runtime.close_session(session)
