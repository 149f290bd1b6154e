import hashlib
import subprocess
import sys
import threading
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler

import numpy as np
import pandas as pd
import pooch
import pytest
from sklearn.datasets import load_diabetes

import linreg
from linreg import datasets

FILE = b"1.0\t0.25\t3.5\n1.0\t0.5\t4.0\n"


def test_bundled_ex0_is_what_the_seeded_function_draws():
    ex0 = linreg.load_dataset("ex0")
    pd.testing.assert_frame_equal(ex0, datasets.draw_ex0())
    noise = ex0.y - (3 + 1.7 * ex0.x + 0.1 * np.sin(30 * ex0.x))
    assert len(ex0) == 200
    assert noise.std() == pytest.approx(0.03, rel=0.15)


def test_abalone_matches_the_books_copy(reference):
    abalone, book = linreg.load_dataset("abalone"), np.loadtxt(reference / "abalone.txt")
    coded = abalone.assign(sex=abalone.sex.map({"M": 1, "F": -1, "I": 0}))
    np.testing.assert_allclose(coded.to_numpy(float), book, rtol=1e-14)


def test_diabetes_is_in_raw_units_with_the_target_last():
    X, y = load_diabetes(return_X_y=True, scaled=False)
    np.testing.assert_allclose(linreg.load_dataset("diabetes"), np.column_stack([X, y]))


def test_an_unknown_name_is_refused():
    with pytest.raises(linreg.LinregError, match="abalone"):
        linreg.load_dataset("../pyproject")


def test_importing_the_package_loads_no_app_library():
    code = "import linreg, sys; print(*{'streamlit', 'plotly'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == ""


@pytest.fixture
def origin(tmp_path, monkeypatch):
    """A server on loopback that stands in for the original file's host."""
    (tmp_path / "ex0.txt").write_bytes(FILE)
    server = HTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=tmp_path))
    threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.setattr(datasets, "_ORIGINAL_URL", f"http://127.0.0.1:{server.server_port}/ex0.txt")
    monkeypatch.setattr(datasets, "_ORIGINAL_SHA256", hashlib.sha256(FILE).hexdigest())
    monkeypatch.setattr(pooch, "os_cache", lambda name: tmp_path / "cache")

    def stop():
        server.shutdown()
        server.server_close()

    yield stop
    stop()


def test_the_original_is_downloaded_once(origin):
    first = linreg.load_dataset("ex0-original")
    origin()
    assert first.to_dict("list") == {"x": [0.25, 0.5], "y": [3.5, 4.0]}
    assert first.equals(linreg.load_dataset("ex0-original"))


def test_a_changed_original_is_refused(origin, tmp_path):
    (tmp_path / "ex0.txt").write_bytes(FILE + b"1\t2\t3\n")
    with pytest.raises(linreg.LinregError, match="checksum"):
        linreg.load_dataset("ex0-original")


def test_offline_the_app_says_so_and_carries_on(origin):
    from tests.app.driver import problems, run

    origin()
    app = run("", dataset="ex0-original")
    assert "offline" in app.warning[0].value
    assert problems(app) == []
    assert app.query_params["dataset"] in ("ex0", ["ex0"])
