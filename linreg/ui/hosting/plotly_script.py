"""plotly.js for the page: from the installed package, compressed once, and kept by the browser."""

import gzip
from functools import cache
from importlib.metadata import version

from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from linreg.figures.engine.payload import PLOTLY_JS

_NAME = f"plotly-{version('plotly')}.min.js"


def address() -> str:
    """Relative to the page."""
    return _NAME


def _respond(request: Request) -> Response:
    headers = {"Vary": "Accept-Encoding", "Cache-Control": "public, max-age=31536000"}
    if "gzip" not in request.headers.get("Accept-Encoding", ""):
        return Response(PLOTLY_JS.read_bytes(), 200, headers, "text/javascript")
    return Response(compressed(), 200, headers | {"Content-Encoding": "gzip"}, "text/javascript")


@cache
def compressed() -> bytes:
    """Streamlit would compress the 5 MB anew for each visitor, which stalls an arriving class."""
    return gzip.compress(PLOTLY_JS.read_bytes(), 5)


ROUTE = Route(f"/{{sub_path:path}}{_NAME}", _respond)
