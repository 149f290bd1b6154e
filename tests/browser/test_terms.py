"""Four textbook models, built from their files by pointing and clicking. The values are R's."""

import io

import pandas as pd
import pytest
from playwright.sync_api import expect


def click(visitor, group, name):
    choices = visitor.page.locator(f'[aria-label="{group}"]')
    choices.get_by_text(name, exact=True).click()
    visitor.settle()


def press(visitor, text):
    visitor.page.get_by_text(text, exact=True).click()
    visitor.settle()


def find(visitor, label, option):
    """In a list that is too long to show every option."""
    box = visitor.page.get_by_role("combobox", name=label)
    box.click()
    box.fill(option)
    visitor.page.get_by_role("option", name=option, exact=True).click()
    visitor.page.keyboard.press("Escape")
    visitor.settle()


def estimates(visitor):
    click(visitor, "Method", "Least squares")
    assert visitor.failures() == []
    table = pd.read_csv(io.BytesIO(visitor.download("Coefficients")), index_col="term")
    return table["estimate"]


def test_textbook_models_by_pointing_and_clicking(new_visitor, reference):
    visitor, feature = (
        new_visitor(viewport={"width": 1366, "height": 1500}),
        "Click a feature to change it",
    )
    visitor.open().upload(reference / "analyses/carseats.csv")
    visitor.select("Target", "Sales")
    press(visitor, "Terms and formula")
    for one, other in ("Income", "Advertising"), ("Price", "Age"):
        click(visitor, feature, one)
        find(visitor, "Cross with", other)
    assert estimates(visitor)["Income:Advertising"] == pytest.approx(0.00075103921)
    click(visitor, feature, "ShelveLoc")
    visitor.select("Reference level", "Medium")
    assert "ShelveLoc = Bad" in estimates(visitor)

    visitor.upload(reference / "analyses/wage.csv")
    click(visitor, feature, "age")
    press(visitor, "Use this feature alone")
    click(visitor, "Shape", "Spline")
    assert visitor.address()["formula"] == ["wage ~ ns(age, 4)"]
    click(visitor, "Shape", "Powers")
    for _ in range(2):
        visitor.page.locator(".st-key-term_editor").get_by_test_id("stNumberInputStepUp").click()
        visitor.settle()
    press(visitor, "Raw powers")
    quartic = [-184.154180, 21.2455205, -0.563859313, 0.00681068771, -3.20383037e-5]
    assert estimates(visitor).tolist() == pytest.approx(quartic)

    visitor.upload(reference / "analyses/co2.csv")
    click(visitor, "Parts of the date", "Month")
    assert estimates(visitor)["trend(date)"] == pytest.approx(1.34415889)

    visitor.upload(reference / "analyses/ames.csv")
    find(visitor, "Feature to change", "Gr Liv Area")
    press(visitor, "Use this feature alone")
    click(visitor, "Scale", "Log")
    click(visitor, "Scale of the target", "Log")
    assert estimates(visitor).tolist() == pytest.approx([5.430186, 0.907805346])
    click(visitor, "Scale", "As is")
    find(visitor, "Features", "Overall Qual")
    click(visitor, "Scale of the target", "Box–Cox")
    before = visitor.readouts()["Log-likelihood"]
    visitor.drag("Box–Cox power of SalePrice", 0.75, 0.6)
    assert visitor.readouts()["Log-likelihood"] != before
    visitor.release()
    press(visitor, "Most likely")
    expect(visitor.page.get_by_role("textbox", name="Formula")).to_have_value(
        "boxcox(SalePrice, 0.19) ~ `Gr Liv Area` + `Overall Qual`"
    )
    assert visitor.failures() == []
