"""plotly.js for the page: from the installed package, compressed once, and kept by the browser."""

import asyncio
import gzip
from functools import cache
from importlib.metadata import version
from typing import Any

from starlette.datastructures import Headers
from starlette.responses import Response
from streamlit.components.v1 import declare_component
from streamlit.web.server.starlette.starlette_gzip_middleware import SelectiveGZipMiddleware

from linreg.figures.engine.payload import PLOTLY_JS

_VERSION = version("plotly")
_HEADERS = {
    "Content-Encoding": "gzip",
    "Vary": "Accept-Encoding",
    "Cache-Control": "public, max-age=31536000",
}
_respond = SelectiveGZipMiddleware.__call__


def address() -> str:
    # Declaring a first-version component is how Streamlit serves a folder of another package.
    folder = declare_component("plotly", path=PLOTLY_JS.parent)
    return f"component/{folder.name}/{PLOTLY_JS.name}?{_VERSION}"


def compress_once() -> None:
    """Streamlit would compress the 5 MB anew for each visitor, which stalls an arriving class."""

    async def respond(middleware: Any, scope: Any, receive: Any, send: Any) -> None:
        wanted = scope.get("method") == "GET" and scope["path"].endswith(f"/{PLOTLY_JS.name}")
        if not (wanted and "gzip" in Headers(scope=scope).get("Accept-Encoding", "")):
            return await _respond(middleware, scope, receive, send)
        body = await asyncio.to_thread(compressed)
        return await Response(body, 200, _HEADERS, "text/javascript")(scope, receive, send)

    SelectiveGZipMiddleware.__call__ = respond  # type: ignore[method-assign, assignment]


@cache
def compressed() -> bytes:
    return gzip.compress(PLOTLY_JS.read_bytes(), 5)
