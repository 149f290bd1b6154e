"""What a running server does and keeps, seen over its real websocket."""

import io
import os
import sys
from contextlib import closing
from urllib.parse import parse_qs

import pandas as pd
import pytest
from requests import HTTPError
from websockets import InvalidStatus

import linreg
from benchmarks.socket_visitor import SocketVisitor
from linreg.figures.engine.payload import PLOTLY_JS
from tests.browser.driver import ROOT, serve
from tests.hosting.servers import STREAMLIT_RUN, soon, table, watched

STRANGE_ORIGIN = "http://elsewhere.invalid"


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    """Started by plain `streamlit run`, which has the least help from the launcher."""
    with watched(tmp_path_factory.mktemp("server"), *STREAMLIT_RUN, LINREG_MAX_MB="3") as server:
        yield server


@pytest.fixture
def visit(server):
    visitors = []

    def visit(page="", query=""):
        visitors.append(SocketVisitor(server.url))
        return visitors[-1].open(page, query)

    yield visit
    for visitor in visitors:
        visitor.close()


def shown(visitor):
    return repr([visitor.elements(kind) for kind in ("selectbox", "multiselect", "bidi_component")])


def test_it_listens_on_loopback_and_calls_nobody(server, visit):
    with pytest.raises(InvalidStatus):  # before any page has run
        SocketVisitor(server.url, origin=STRANGE_ORIGIN)
    visitor = visit()
    for link in visitor.elements("page_link"):
        assert visitor.go(link.label).failures() == []
    assert not visitor.session.config.gather_usage_stats
    assert set(server.did("bound")) == {"127.0.0.1"}
    assert server.did("called") == []


@pytest.mark.parametrize("encoding", ["gzip", "identity"])
def test_plotly_comes_whole_from_the_installed_package(server, visit, encoding):
    visitor = visit()
    visitor.http.headers["Accept-Encoding"] = encoding
    assert visitor.fetch_plotly() == PLOTLY_JS.read_bytes()


def test_a_link_cannot_name_a_path_or_an_address(server, visit, tmp_path):
    path = tmp_path / "private.csv"
    path.write_bytes(table("salary"))
    for place in (path, path.with_suffix(""), path.as_uri(), "http://127.0.0.1:1/private.csv"):
        for query in (
            f"dataset={place}",
            f"dataset=file&file={place}",
            f"dataset=upload&file={place}",
        ):
            assert "salary" not in shown(visit("", query))
    assert [read for read in server.did("read") if "private" in os.path.basename(read)] == []
    assert server.did("called") == []


def test_an_upload_needs_the_xsrf_token_and_keeps_to_the_hosts_limit(visit):
    visitor = visit()
    with pytest.raises(HTTPError, match="413"):
        visitor.put("large.csv", table("x", rows=4000, padding=1000))
    visitor.http.cookies.clear()
    with pytest.raises(HTTPError, match="403"):
        visitor.put("small.csv", table("x"))


def test_an_upload_stays_off_the_disk_and_out_of_others_sight(server, visit):
    owner = visit().upload("mine.csv", table("dose", rows=2000, padding=1000))
    assert "dose" in shown(owner)
    assert b"dose" in owner.download("Download as HTML")
    assert server.did("wrote") == []

    other = visit("", owner.query)
    assert "dose" not in shown(other)
    assert "mine.csv" not in shown(other)
    assert "Upload that file" in other.elements("alert")[0].body


def test_large_downloads_that_differ_little_are_not_mixed_up(visit):
    visitor = visit("Ridge", "dataset=abalone")
    ((scene, (stops,)),) = visitor.scenes().items()
    first, second, *_ = (stop for stop in stops if 100 < stop < 999)
    for stop in (first, second):
        assert f"[{stop}]".encode() in visitor.release(scene, [stop]).download("Download as HTML")


@pytest.mark.parametrize("page", ["", "Compare", "LASSO"])
def test_a_links_penalty_stays_with_its_method(visit, page):
    visitor = visit(page, "dataset=diabetes&method=lasso&lam=500")
    assert parse_qs(visitor.go("Ridge").query)["lam"] != ["500"]
    assert parse_qs(visitor.go("LASSO").query)["lam"] == ["500"]


def test_the_coefficients_file_has_the_level_on_screen(visit):
    ex0 = linreg.load_dataset("ex0")
    found = pd.read_csv(io.BytesIO(visit("Least_squares", "level=90").download("Coefficients")))
    expected = linreg.ols(ex0.x, ex0.y).term_table(0.9)
    assert found["low (90%)"].tolist() == pytest.approx(expected.low.tolist(), rel=1e-12)


def test_a_download_outlasts_other_visitors_runs(visit):
    slow, busy = visit("Ridge", "dataset=diabetes"), visit()
    address = slow.prepare("Coefficients")
    for _ in range(4):
        busy.go("Explore")
    assert "bmi" in set(pd.read_csv(io.BytesIO(slow.fetch(address))).iloc[:, 0])


def test_uploads_are_freed_when_replaced_and_after_the_last_visitor_leaves(tmp_path):
    grace = {"STREAMLIT_SERVER_DISCONNECTED_SESSION_TTL": "2"}
    with watched(tmp_path, *STREAMLIT_RUN, **grace) as server:
        with closing(SocketVisitor(server.url)) as visitor:
            visitor.open().upload("a.csv", table("first_secret")).go("Ridge")
            assert server.holders_of("first_secret") == ["DataFrame", "bytes"]
            visitor.upload("b.csv", table("second_secret"))
            for link in visitor.elements("page_link"):
                visitor.go(link.label)
            visitor.go("Explore").download("Download as HTML")
            assert soon(lambda: not server.holders_of("first_secret"))
            assert server.holders_of("second_secret") == ["DataFrame", "bytes"]
        assert soon(lambda: not server.holders_of("second_secret"))


@pytest.mark.parametrize(
    ("first", "env"),
    [
        ("", {}),
        (
            "from linreg.ui.hosting.server import attend; attend('')",
            {"STREAMLIT_CLIENT_SHOW_ERROR_DETAILS": "false", "PYTHONPATH": str(ROOT)},
        ),
    ],
    ids=["as shipped", "with Community Cloud's override"],
)
def test_a_failure_outside_the_page_frame_shows_no_detail(tmp_path, first, env):
    (tmp_path / "broken.py").write_text(f"{first}\nraise KeyError('a detail')")
    with (
        serve(sys.executable, "-m", *STREAMLIT_RUN[:2], tmp_path / "broken.py", env=env) as (
            url,
            _,
        ),
        closing(SocketVisitor(url)) as visitor,
    ):
        (failure,) = visitor.open().elements("exception")
    assert not failure.stack_trace
    assert "a detail" not in failure.message
