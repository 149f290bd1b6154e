"""The route by which a visitor's files go to their browser, encrypted, and come back.

The server does the encrypting because browsers offer none to a page served over plain HTTP. Each
copy has a key of its own, which the browser keeps apart from it, for one tab.
"""

import io
import secrets
import time
from collections.abc import Iterator
from dataclasses import dataclass, field
from weakref import WeakValueDictionary

from cryptography.hazmat.primitives.ciphers import Cipher, CipherContext, algorithms, modes
from starlette.requests import ClientDisconnect, Request
from starlette.responses import JSONResponse, Response, StreamingResponse
from starlette.routing import Route

from linreg.support.limits import limits
from linreg.workflow.project import FILE_PARTS, MOST_MANIFEST_BYTES

_FOLDER, _RECORD = "linreg-copy", "record"
_PIECE = 2**20
_open: WeakValueDictionary[str, "Handover"] = WeakValueDictionary()


@dataclass(frozen=True)
class Copy:
    data: bytes = field(repr=False)
    name: str = field(default_factory=lambda: secrets.token_hex(16))
    key: str = field(default_factory=lambda: secrets.token_hex(32), repr=False)


class Handover:
    """One session's. Its address is a secret of that session, and ends with it."""

    def __init__(self) -> None:
        token = secrets.token_hex(16)
        self.address = f"{_FOLDER}/{token}"  # relative to the page
        self.copies: dict[str, Copy] = {}  # by digest: what the browser is to keep
        self.returned: dict[str, Copy] = {}  # by name: what it had kept
        self.record: bytes | None = None  # says what those are; empty if it had kept nothing
        self.heard = time.monotonic()
        self.awaited = False  # a run is waiting for the record
        self.closed = False  # nothing more is taken back
        _open[token] = self

    def close(self) -> None:
        self.closed, self.record, self.returned = True, None, {}


def _cipher(key: str) -> CipherContext:
    """It both encrypts and decrypts. A key meets one file only, and a digest shows any damage."""
    return Cipher(algorithms.AES256(bytes.fromhex(key)), modes.CTR(bytes(16))).encryptor()


async def _respond(request: Request) -> Response:
    handover, name = _open.get(request.path_params["token"]), request.path_params["name"]
    if handover is None:
        return Response(status_code=404)
    if request.method != "PUT":
        copy = next((copy for copy in handover.copies.values() if copy.name == name), None)
        return _encrypted(copy) if copy else Response(status_code=404)
    try:
        return await _take_back(request, handover, name)
    except (ValueError, ClientDisconnect):
        return Response(status_code=400)


def _encrypted(copy: Copy) -> Response:
    def pieces() -> Iterator[bytes]:
        cipher = _cipher(copy.key)
        for start in range(0, len(copy.data), _PIECE):
            yield cipher.update(copy.data[start : start + _PIECE])

    # "identity" keeps Streamlit from trying to compress it.
    headers = {"Cache-Control": "no-store", "Content-Encoding": "identity"}
    headers["Content-Length"] = str(len(copy.data))
    return StreamingResponse(pieces(), 200, headers, "application/octet-stream")


async def _take_back(request: Request, handover: Handover, name: str) -> Response:
    if handover.closed:
        return Response(status_code=409)
    key, body = request.headers.get("X-Key", ""), io.BytesIO()
    cipher = None if name == _RECORD else _cipher(key)
    if cipher:
        if len(handover.returned.keys() | {name}) > len(FILE_PARTS):
            return Response(status_code=409)
        handover.returned[name] = Copy(b"", name, key)  # counted while it arrives
    async for piece in request.stream():
        handover.heard = time.monotonic()
        body.write(cipher.update(piece) if cipher else piece)
        if body.tell() > (limits().bytes if cipher else MOST_MANIFEST_BYTES):
            return Response(status_code=413)
    if handover.closed:
        return Response(status_code=409)
    if cipher:
        handover.returned[name] = Copy(body.getvalue(), name, key)
    else:
        handover.record = body.getvalue()
    return JSONResponse({"awaited": handover.awaited})


ROUTE = Route(f"/{{sub_path:path}}{_FOLDER}/{{token}}/{{name}}", _respond, methods=["GET", "PUT"])
