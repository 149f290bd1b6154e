"""Textbook analyses with weights, robust errors and whole terms, by pointing and clicking."""

import io

import pandas as pd
import pytest
from playwright.sync_api import expect

from tests.browser.test_terms import click, find, press


def downloaded(visitor, label):
    return pd.read_csv(io.BytesIO(visitor.download(label)), index_col=0)


def stderr(visitor, term):
    return downloaded(visitor, "Coefficients").stderr[term]


def test_the_values_are_those_of_r(new_visitor, reference):
    visitor, files = new_visitor(viewport={"width": 1366, "height": 1500}), reference / "analyses"
    visitor.open("Predict?method=ols").upload(files / "calibration.csv")
    press(visitor, "x from a measured y")
    page = visitor.type("Measured values", "15").page
    expect(page.get_by_text("6.09381, with a 95% interval from 2.84085 to 9.30475")).to_be_visible()
    press(visitor.go("Least squares"), "Weights, folds and seed")
    assert stderr(visitor.select("Weights", "From replicates"), "x") == pytest.approx(0.0294307887)
    visitor.select("Weights", "1/xᵖ, to flatten a funnel").drag("Power p", 0.5, 0)
    assert float(visitor.readouts()["Spread, top third ÷ bottom third"]) > 2
    expect(visitor.release().page.get_by_text("weighted by 1/x^0.")).to_be_visible()

    press(visitor.upload(files / "co2.csv"), "Terms and formula")
    click(visitor, "Parts of the date", "Month")
    visitor.select("Standard errors", "Newey–West: rows in time").type("Lags", "104")
    assert stderr(visitor, "trend(date)") == pytest.approx(0.0365431274)

    find(visitor.upload(files / "ames.csv"), "Feature to change", "Gr Liv Area")
    press(visitor, "Use this feature alone")
    visitor.select("Standard errors", "HC3: uneven spread")
    assert stderr(visitor, "Gr Liv Area") == pytest.approx(4.80586966)
    visitor.select("Standard errors", "Clustered: rows in groups")
    find(visitor, "Clustered by", "by Neighborhood")
    assert stderr(visitor, "Gr Liv Area") == pytest.approx(16.1413858)

    visitor.upload(files / "carseats.csv").select("Target", "Sales")
    click(visitor, "Click a feature to change it", "Price")
    press(visitor, "Use this feature alone")
    find(visitor, "Features", "ShelveLoc")
    assert downloaded(visitor, "Tests of whole terms").F["ShelveLoc"] == pytest.approx(149.1628)
    assert downloaded(visitor, "Adjusted means")["mean"].round(2).tolist() == [5.44, 10.33, 7.30]

    press(visitor.upload(files / "hitters.csv").go("Ridge"), "λ from another library")
    visitor.type("glmnet lambda", "11497.57").page.keyboard.press("Escape")
    assert float(visitor.address()["lam"][0]) == pytest.approx(6715.81)
    assert downloaded(visitor, "Coefficients").estimate.iloc[0] == pytest.approx(407.356)
    assert visitor.failures() == []
