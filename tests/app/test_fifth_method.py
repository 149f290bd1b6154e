"""One entry in the table of methods is enough for the pages that offer every method."""

from dataclasses import replace

import pytest

import linreg
from tests.app.driver import problems, run, table_with

TABLE = b"x,z,y\n" + b"".join(b"%g,%d,%g\n" % (i * 0.7, i % 7, i + i % 3) for i in range(40))


@pytest.fixture
def fifth(monkeypatch):
    method = replace(linreg.METHODS["ridge"], name="fifth", label="Fifth", held_out=None)
    monkeypatch.setitem(linreg.METHODS, "fifth", method)


def test_explore_fits_and_cross_validates_it(fifth):
    ours, ridge = (table_with(run("", TABLE, method=m, lam="3"), "RSS") for m in ("fifth", "ridge"))
    assert list(ours.loc["RMSE"]) == pytest.approx(list(ridge.loc["RMSE"]))


def test_compare_and_predict_offer_it(fifth):
    assert "Fifth" in table_with(run("Compare", TABLE), "test RMSE").index
    predict = run("Predict", TABLE, method="fifth")
    assert (problems(predict), len(predict.warning)) == ([], 0)
