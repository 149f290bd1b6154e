import os
import subprocess
import sys
from contextlib import closing
from socket import create_connection
from urllib.parse import urlsplit

import pytest
from streamlit import config, net_util
from streamlit.web import bootstrap
from websockets import InvalidStatus
from websockets.sync.client import connect

from benchmarks.socket_visitor import SocketVisitor
from linreg.ui.hosting import launcher
from linreg.ui.hosting import server as streamlit_server
from tests.browser.driver import PAGES, ROOT, serve
from tests.hosting.servers import soon, table, watched


def test_it_opens_on_the_file_for_this_computer_only(tmp_path):
    (tmp_path / "trees.csv").write_bytes(table("girth"))
    with watched(tmp_path, "linreg-explorer", tmp_path / "trees.csv") as server:
        with pytest.raises(InvalidStatus):  # before any page has run
            SocketVisitor(server.url, origin="http://elsewhere.invalid")
        with closing(SocketVisitor(server.url)) as visitor:
            assert "features=girth" in visitor.open().query
            assert visitor.failures() == []
        port = urlsplit(server.url).port
        with create_connection(("127.0.0.1", port)) as ours, pytest.raises(InvalidStatus):
            connect(f"ws://elsewhere.invalid:{port}/_stcore/stream", sock=ours).__enter__()
        assert set(server.did("bound")) == {"127.0.0.1"}
        assert server.did("called") == []


def test_a_host_has_the_bundled_data_ready_before_anyone_comes(tmp_path):
    with watched(tmp_path, "linreg-explorer", "--host", "127.0.0.1") as server:
        wanted = {"ex0.csv", "abalone.csv", "diabetes.csv"}
        assert soon(lambda: wanted <= set(map(os.path.basename, server.did("read"))))
        assert server.did("called") == []


def test_a_wildcard_host_is_passed_on_and_announced_without_asking_outside(monkeypatch, capsys):
    commands, asked = [], []
    monkeypatch.setattr(sys, "argv", ["linreg-explorer", "--host", "0.0.0.0", "--port", "9000"])
    monkeypatch.setattr("streamlit.web.cli.main", lambda command, **_: commands.append(command))
    monkeypatch.setattr(net_util, "_make_blocking_http_get", lambda url, **_: asked.append(url))
    monkeypatch.setattr(streamlit_server, "_own_address", lambda: "192.0.2.7")
    monkeypatch.setattr(streamlit_server, "extra_jobs", [])
    launcher.main()
    assert commands[0][2:] == ["--server.address=0.0.0.0", "--server.port=9000"]

    options = {"server.address": "0.0.0.0", "server.headless": True, "browser.serverPort": 9000}
    real = config.get_option
    monkeypatch.setattr(config, "get_option", lambda name: options.get(name) or real(name))
    bootstrap._print_url(is_running_hello=False)
    assert "http://192.0.2.7:9000" in capsys.readouterr().out
    assert asked == []


@pytest.mark.parametrize(
    ("arguments", "limit", "cause"),
    [
        (["absent.csv"], "200", "absent.csv"),
        (["--port", "99999"], "200", "65535"),
        ([], "0", "MAX_MB"),
    ],
)
def test_bad_arguments_are_refused_with_the_cause(monkeypatch, capsys, arguments, limit, cause):
    monkeypatch.setattr(sys, "argv", ["linreg-explorer", *arguments])
    monkeypatch.setenv("LINREG_MAX_MB", limit)
    with pytest.raises(SystemExit):
        launcher.main()
    assert cause in capsys.readouterr().err


def test_the_wheel_runs_every_page_from_another_folder(tmp_path):
    def python(*arguments):
        subprocess.run(
            [sys.executable, "-m", *arguments], cwd=ROOT, check=True, capture_output=True
        )

    python("hatchling", "build", "--target", "wheel", "--directory", tmp_path)
    (wheel,) = tmp_path.glob("*.whl")
    site = tmp_path / "site"
    python("pip", "install", "--no-deps", "--no-index", "--no-compile", "--target", site, wheel)
    command = site / "bin" / ("linreg-explorer.exe" if os.name == "nt" else "linreg-explorer")
    with serve(command, env={"PYTHONPATH": str(site)}, cwd=tmp_path) as (url, _):
        for page in PAGES:
            with closing(SocketVisitor(url)) as visitor:
                assert visitor.open(page, "dataset=diabetes").failures() == []
                assert visitor.elements("heading")
        assert visitor.session.main_script_path.startswith(str(site))
        assert visitor.session.custom_theme.light.primary_color
        assert not visitor.session.config.gather_usage_stats
