"""What the visitor takes away is what they see, and what they type is never wiped."""

import io

import pandas as pd
import pytest
from playwright.sync_api import expect

CLIPBOARD = {"permissions": ["clipboard-read", "clipboard-write"]}


def taken(visitor, content):
    with visitor.page.expect_download() as download:
        visitor.page.locator(f".st-key-csv_{content} button").click()
    return download.value.suggested_filename, download.value.path().read_bytes()


def copied_link(visitor):
    visitor.page.get_by_role("button", name="Copy link").click()
    expect(visitor.page.get_by_role("button", name="Copied")).to_be_visible()
    return visitor.page.evaluate("navigator.clipboard.readText()")


def test_rows_typed_without_enter_reach_the_file_and_outlast_a_typo(new_visitor):
    visitor = new_visitor(**CLIPBOARD).open("Least_squares?dataset=abalone")
    box = visitor.page.get_by_role("textbox", name="Rows to leave out")
    box.fill("2052")
    name, data = taken(visitor, "coefficients")
    assert name == "abalone-ols-coefficients.csv"
    estimates = pd.read_csv(io.BytesIO(data), index_col="term").estimate
    assert estimates["height"] == pytest.approx(21.21, abs=0.005)

    visitor.type("Rows to leave out", "2052, 99999")
    message = visitor.page.get_by_test_id("stAlert")
    expect(message).to_contain_text("Rows to leave out, on every page: “2052, 99999” is outside")
    assert abs(message.bounding_box()["y"] - box.bounding_box()["y"]) < 120
    expect(box).to_have_value("2052")
    box.fill("7")
    assert "without=7" in copied_link(visitor)


def test_a_penalty_typed_or_just_marked_reaches_the_link_and_the_files(new_visitor):
    visitor = new_visitor(**CLIPBOARD).open("Ridge?dataset=diabetes")
    page, box = visitor.page, visitor.page.get_by_role("textbox", name="penalty")
    page.get_by_text("Coefficients at the slider's λ").click()
    box.fill("12.5")
    assert taken(visitor, "coefficients")[0] == "diabetes-ridge-lam12.5-coefficients.csv"
    page.get_by_role("button", name="Simplest within 1 SE").click()
    assert copied_link(visitor).endswith(f"lam={box.input_value()}") and box.input_value() != "12.5"

    kept = box.input_value()
    visitor.type("penalty", "-3")
    expect(page.locator(".linreg-live .complaint")).to_contain_text(
        "Ridge penalty λ: “-3” is below"
    )
    expect(box).to_have_value(kept)

    table = page.locator("details[open] [data-testid=stDataFrame]")
    table.hover()
    visitor.settle()
    table.click(position={"x": 250, "y": 52})
    visitor.settle().page.keyboard.press("Control+c")
    assert float(visitor.settle().page.evaluate("navigator.clipboard.readText()")) < 0
    expect(table.get_by_role("button", name="Search")).to_be_visible()
    expect(
        table.get_by_role("button", name="Download as CSV", include_hidden=True)
    ).to_be_attached()
    expect(table.get_by_role("button", name="Download as CSV")).to_have_count(0)

    page.get_by_text("Show the code").click()
    page.get_by_test_id("stCode").hover()
    page.get_by_test_id("stCode").get_by_role("button").click()
    assert page.evaluate("navigator.clipboard.readText()").startswith("import linreg")


def test_a_clicked_point_stays_put(visitor):
    visitor.open("Local_regression")
    chart = visitor.page.locator(".st-key-live_neighbourhood .stage").first
    chart.click(position={"x": 200, "y": 150})
    clicked = visitor.settle().address()["at"]
    chart.hover(position={"x": 400, "y": 150})
    assert (
        visitor.settle().page.get_by_role("textbox", name="Point along").input_value() == clicked[0]
    )
