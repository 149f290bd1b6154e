"""A visitor with no browser: it sends and receives what Streamlit's page does."""

import json
import time
from contextlib import closing
from urllib.parse import urlsplit

import requests
from streamlit.proto.Alert_pb2 import Alert
from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg
from streamlit.proto.NewSession_pb2 import NewSession
from streamlit.proto.WidgetStates_pb2 import WidgetState
from websockets.sync.client import connect

PATIENCE = 120  # seconds
_XSRF_COOKIE = "_streamlit_xsrf"


class SocketVisitor:
    def __init__(self, url: str, origin: str | None = None) -> None:
        self.url, self.patience = url, PATIENCE
        self.http = requests.Session()
        self.http.trust_env = False
        self.http.get(f"{url}/_stcore/health", timeout=PATIENCE).raise_for_status()
        self.socket = connect(
            f"ws{url.removeprefix('http')}/_stcore/stream",
            origin=origin or f"http://{urlsplit(url).netloc}",  # type: ignore[arg-type]
            subprotocols=["streamlit"],  # type: ignore[list-item]
            max_size=None,
            open_timeout=PATIENCE,
            ping_interval=None,
            proxy=None,
        ).__enter__()
        self.query = self._page_hash = ""
        self.session = NewSession()
        self._elements: dict[tuple[int, ...], ForwardMsg] = {}
        self._widgets: dict[str, WidgetState] = {}
        self._kept: dict[str, tuple[ForwardMsg, int]] = {}  # hash -> message, run that last used it
        self._runs = 0

    def close(self) -> None:
        with closing(self.http):
            self.socket.close()

    def open(self, page: str = "", query: str = "") -> "SocketVisitor":
        self.query = query
        return self._rerun(page)

    def go(self, label: str) -> "SocketVisitor":
        link = next(link for link in self.elements("page_link") if link.label == label)
        self.query, self._page_hash = link.query_string, link.page_script_hash
        self._widgets.clear()
        return self._rerun()

    def scenes(self) -> dict[str, list[list[float]]]:
        """For each live chart that has sliders, its id and their stops."""
        found = {}
        for part in self.elements("bidi_component"):
            if part.component_name == "linreg_scene":
                # The sliders come first; to parse the charts too would only slow the machine.
                scene = part.bytes.split(b"\n", 1)[1].removeprefix(b'{"sliders": ')
                sliders = json.JSONDecoder().raw_decode(scene.decode())[0]
                if sliders:
                    found[part.id] = [slider["values"] for slider in sliders]
        return found

    def release(self, scene: str, values: list[float]) -> "SocketVisitor":
        part = next(part for part in self.elements("bidi_component") if part.id == scene)
        header = json.loads(part.bytes.split(b"\n", 1)[0])
        released = {
            "texts": [repr(value) for value in values],
            "scene": header["scene"],
            "serial": time.time_ns() // 10**6,
        }
        self._widgets[scene] = WidgetState(id=scene, json_value=json.dumps({"released": released}))
        parts = self._rerun().elements("bidi_component")
        positions = (json.loads(p.json) for p in parts if p.component_name == "linreg_position")
        if not any(p["name"] == header["name"] and p["values"] == values for p in positions):
            raise RuntimeError(f"A release on the chart {header['name']} was not taken.")
        return self

    def put(self, name: str, data: bytes) -> WidgetState:
        """Send a file to the server; return the state of an uploader that holds it."""
        request = BackMsg()
        request.file_urls_request.session_id = self.session.initialize.session_id
        request.file_urls_request.file_names.append(name)
        (urls,) = self._ask(request, "file_urls_response").file_urls
        self.http.put(
            self.url + urls.upload_url,
            files={"file": (name, data)},
            headers={"X-Xsrftoken": self.http.cookies.get(_XSRF_COOKIE)},
            timeout=PATIENCE,
        ).raise_for_status()
        state = WidgetState(id=self.elements("file_uploader")[0].id)
        state.file_uploader_state_value.uploaded_file_info.add(
            name=name, size=len(data), file_id=urls.file_id, file_urls=urls
        )
        return state

    def upload(self, name: str, data: bytes) -> "SocketVisitor":
        state = self.put(name, data)
        self._widgets[state.id] = state
        return self._rerun()

    def download(self, label: str) -> bytes:
        return self.fetch(self.prepare(label))

    def prepare(self, label: str) -> str:
        """Click a download button; return the address of its file."""
        button = next(b for b in self.elements("download_button") if b.label == label)
        request = BackMsg()
        request.backend_operation_request.session_id = self.session.initialize.session_id
        request.backend_operation_request.deferred_file.file_id = button.deferred_file_id
        return self._ask(request, "backend_operation_response").deferred_file.url

    def fetch(self, path: str) -> bytes:
        response = self.http.get(f"{self.url}/{path.lstrip('/')}", timeout=PATIENCE)
        response.raise_for_status()
        return response.content

    def fetch_plotly(self) -> bytes:
        frame = next(p for p in self.elements("bidi_component") if "frame" in p.component_name)
        return self.fetch(json.loads(frame.json)["plotly"])

    def elements(self, kind: str) -> list:
        shown = (message.delta.new_element for message in self._elements.values())
        return [getattr(element, kind) for element in shown if element.HasField(kind)]

    def failures(self) -> list[str]:
        errors = [alert.body for alert in self.elements("alert") if alert.format == Alert.ERROR]
        return errors + [exception.message for exception in self.elements("exception")]

    def _rerun(self, page: str = "") -> "SocketVisitor":
        request = BackMsg()
        state = request.rerun_script
        state.query_string, state.page_script_hash = self.query, self._page_hash
        state.page_name = page
        state.widget_states.widgets.extend(self._widgets.values())
        state.cached_message_hashes.extend(self._kept)
        self._elements = {}
        status = self._ask(request, "script_finished")
        while status == ForwardMsg.FINISHED_EARLY_FOR_RERUN:
            status = self._await("script_finished")
        if status != ForwardMsg.FINISHED_SUCCESSFULLY:
            raise RuntimeError("The page did not compile.")
        self._runs += 1
        oldest = self._runs - self.session.config.max_cached_message_age
        self._kept = {name: kept for name, kept in self._kept.items() if kept[1] >= oldest}
        return self

    def _ask(self, request: BackMsg, answer: str):
        self.socket.send(request.SerializeToString())
        return self._await(answer)

    def _await(self, answer: str):
        end = time.monotonic() + self.patience
        while True:
            message = ForwardMsg.FromString(self.socket.recv(end - time.monotonic(), decode=False))
            kind = message.WhichOneof("type")
            if kind == answer:
                return getattr(message, answer)
            if kind == "new_session":
                self.session = message.new_session
            elif kind == "navigation":
                self._page_hash = message.navigation.page_script_hash
            elif kind == "page_info_changed":
                self.query = message.page_info_changed.query_string
            elif kind == "page_not_found":
                raise RuntimeError(f"There is no page {message.page_not_found.page_name}.")
            elif kind in ("delta", "ref_hash"):
                place = tuple(message.metadata.delta_path)
                if kind == "ref_hash":
                    message = self._kept[message.ref_hash][0]
                if message.metadata.cacheable:
                    self._kept[message.hash] = message, self._runs
                self._elements[place] = message
