"""Projects on the pages. Every later release must open version-1.linreg: never replace it."""

import io
import sys
import zipfile
from contextlib import closing
from dataclasses import replace
from pathlib import Path
from urllib.parse import parse_qs

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf

from benchmarks.socket_visitor import SocketVisitor
from linreg.ui.hosting import launcher
from linreg.workflow.project import pack, unpack
from tests.analysis.screen import numbers, table, upload
from tests.app.driver import problems, run
from tests.browser.driver import serve
from tests.hosting.servers import LAUNCHER

SAMPLE = Path(__file__).with_name("version-1.linreg")


def predicted(rain, soil):
    """From the sample's bytes, without linreg."""
    archive = zipfile.ZipFile(SAMPLE)
    frame = pd.read_csv(archive.open(archive.namelist()[1]), sep=";", decimal=",", na_values="-999")
    fit = smf.ols("crop ~ rain + C(soil)", frame.drop(index=1)).fit()
    return fit.predict(pd.DataFrame({"rain": rain, "soil": soil})).tolist()


def predictions(visitor):
    return pd.read_csv(io.BytesIO(visitor.download("Predictions"))).prediction.tolist()


@pytest.fixture(scope="module")
def opened_on_the_sample():
    with serve(*LAUNCHER, SAMPLE) as (url, _):
        yield url


@pytest.fixture
def visitor(opened_on_the_sample):
    with closing(SocketVisitor(opened_on_the_sample)) as visitor:
        yield visitor


def test_version_1_opens_in_the_uploader():
    app = upload(run("Predict"), "sidebar", SAMPLE.read_bytes(), SAMPLE.name)
    assert problems(app) == []
    shown = numbers(table(app, "prediction").prediction)
    assert shown == pytest.approx(predicted([12.5, 3], [2, 1]), rel=1e-4)
    app.segmented_control(key="widget_rows").set_value("file").run()
    first, missing, last = numbers(table(app, "prediction").prediction)
    assert [first, last] == pytest.approx(predicted([4, 16], [3, 2]), rel=1e-4)
    assert np.isnan(missing)


def test_version_1_opens_from_the_command_and_can_be_saved_again(visitor):
    expected = pytest.approx(predicted([12.5, 3], [2, 1]), rel=1e-10)
    assert predictions(visitor.open()) == expected
    again = visitor.download("Save project")
    assert predictions(visitor.go("Data").upload("again.linreg", again)) == expected
    assert parse_qs(visitor.query)["dataset"] == ["upload"]


def test_an_example_is_saved_without_the_visitors_other_data(visitor):
    visitor.open().query = "dataset=diabetes&method=lasso&lam=500"
    saved = visitor._rerun().download("Save project")
    project, address = unpack(saved), parse_qs(visitor.query)
    assert (project.files, project.typed) == ({}, {})
    visitor.go("Data").upload("mine.csv", b"x,y\n1,2\n2,5\n3,5\n").upload("d.linreg", saved)
    assert parse_qs(visitor.query) == address


def test_a_saved_default_outlasts_a_change_of_it(visitor):
    project = unpack(visitor.open("Ridge", "dataset=diabetes").download("Save project"))
    today = {"folds": ["10"], "intercept": ["true"], "distance": ["auto"], "degree": ["1"]}
    assert today.items() <= project.defaults.items()
    earlier = {"folds": ["5"], "distance": ["raw"]}
    visitor.upload("old.linreg", pack(replace(project, defaults=project.defaults | earlier)))
    assert {name: v for name, v in parse_qs(visitor.query).items() if name in today} == earlier


def test_the_command_refuses_a_damaged_project(monkeypatch, capsys, tmp_path):
    (cut := tmp_path / "cut.linreg").write_bytes(SAMPLE.read_bytes()[:-30])
    monkeypatch.setattr(sys, "argv", ["linreg-explorer", str(cut)])
    with pytest.raises(SystemExit):
        launcher.main()
    assert "cut off or damaged" in capsys.readouterr().err
