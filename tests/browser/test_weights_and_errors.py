"""Textbook analyses with weights, robust errors and whole terms, by pointing and clicking."""

import io

import pandas as pd
import pytest
from playwright.sync_api import expect


def downloaded(visitor, label):
    return pd.read_csv(io.BytesIO(visitor.download(label)), index_col=0)


def stderr(visitor, term):
    return downloaded(visitor, "Coefficients").stderr[term]


def click(visitor, text):
    visitor.page.get_by_text(text, exact=True).last.click()
    return visitor.settle()


def choose(visitor, label, option):
    """From a list that is too long to be drawn whole."""
    visitor.page.get_by_role("combobox", name=label).first.fill(option)
    visitor.page.get_by_role("option", name=option, exact=True).click()
    visitor.page.keyboard.press("Escape")
    return visitor.settle()


def only_features(visitor, *names):
    visitor.page.get_by_test_id("stSidebar").get_by_role("button", name="Clear all").first.click()
    for name in names:
        choose(visitor.settle(), "Features", name)


def test_the_values_are_those_of_r(visitor, reference):
    files, page = reference / "analyses", visitor.page
    visitor.open("Predict").upload(files / "calibration.csv")
    page.get_by_role("radio", name="Least squares").click()
    click(visitor.settle(), "x from a measured y").type("Measured values", "15")
    expect(
        page.get_by_text("x = 6.09381, with a 95% interval from 2.84085 to 9.30475")
    ).to_be_visible()
    click(visitor.go("Least squares"), "Weights, folds and seed").select(
        "Weights", "From replicates"
    )
    assert stderr(visitor, "x") == pytest.approx(0.0294307887)
    visitor.select("Weights", "1/xᵖ, to flatten a funnel").drag("Power p", 0.5, 0)
    assert float(visitor.readouts()["Spread, top third ÷ bottom third"]) > 2
    expect(visitor.release().page.get_by_text("weighted by 1/x^0.")).to_be_visible()

    only_features(visitor.upload(files / "ames.csv"), "Gr Liv Area")
    visitor.select("Standard errors", "HC3: uneven spread")
    assert stderr(visitor, "Gr Liv Area") == pytest.approx(4.80586966)
    choose(
        visitor.select("Standard errors", "Clustered: rows in groups"),
        "Clustered by",
        "by Neighborhood",
    )
    assert stderr(visitor, "Gr Liv Area") == pytest.approx(16.1413858)

    choose(visitor.upload(files / "carseats.csv"), "Target", "Sales")
    only_features(visitor, "Price", "ShelveLoc")
    assert downloaded(visitor, "Tests of whole terms").F["ShelveLoc"] == pytest.approx(149.1628)
    assert downloaded(visitor, "Adjusted means")["mean"].round(2).tolist() == [5.44, 10.33, 7.30]

    click(visitor.upload(files / "hitters.csv").go("Ridge"), "λ from another library")
    visitor.type("glmnet lambda", "11497.57").page.keyboard.press("Escape")
    assert float(visitor.address()["lam"][0]) == pytest.approx(6715.81)
    assert downloaded(visitor, "Coefficients").estimate.iloc[0] == pytest.approx(407.356)
    assert visitor.failures() == []
