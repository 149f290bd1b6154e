"""An analyst's own file, from the upload to the downloads."""

import csv
import io

import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import expect

import linreg

IMAGE = "![x](http://127.0.0.1:9/a.png)"
NAMES = ["<b>b</b>", "$a$", "=1+1", ":red[x]", "www.a.b", "a -> b", IMAGE]
DATA_PAGES = ["Data", "Least squares", "Local regression", "Ridge", "LASSO", "Compare", "Predict"]
# What Markdown, HTML or TeX would have made of the names.
RENDERED = """() => [...document.querySelectorAll(`
    img[src*="a.png"], a[href*="a.b"], a[href*="a.png"], b, .stMarkdownColoredText,
    [data-testid=stMarkdownContainer] :not(.katex-display) > .katex, svg text tspan[style*=bold]`)]
    .filter((found) => found.matches("img, a") || /^(b|x|a+)$/.test(found.textContent))
    .map((found) => found.outerHTML)"""


def text_of(visitor):
    """With the cells of tables, and without the joiners that keep Markdown inert."""
    return visitor.page.get_by_test_id("stMain").text_content().replace("\u2060", "")


def cells_of(download):
    return {cell for row in csv.reader(io.StringIO(download.decode("utf-8-sig"))) for cell in row}


def upload_new_rows(visitor, name, data):
    visitor.page.get_by_role("radio", name="Upload rows").click()
    file = {"name": name, "mimeType": "text/csv", "buffer": data}
    with visitor.page.expect_response(lambda response: "upload_file" in response.url):
        visitor.page.locator(".st-key-uploader_new input[type=file]").set_input_files(file)
    visitor.settle()


def open_cell(visitor, key, x, row):
    grid = visitor.page.locator(f"[class*=st-key-{key}]")
    cells, position = grid.locator(".dvn-scroller"), {"x": x, "y": 52 + 35 * row}
    cells.hover(position=position)  # the grid ignores a click that comes with no approach
    visitor.settle()
    cells.click(position=position, delay=80)
    expect(grid.locator("td[aria-selected=true]")).to_be_focused()
    visitor.page.keyboard.press("Enter")


def test_names_and_labels_stay_text_on_every_page_and_in_every_file(new_visitor):
    visitor, outside = new_visitor(viewport={"width": 2200, "height": 2600}), []

    def refuse(route):
        outside.append(route.request.url)
        route.abort()

    visitor.page.context.route(lambda url: not url.startswith(f"{visitor.url}/"), refuse)
    random = np.random.default_rng(0)
    frame = pd.DataFrame(random.normal(size=(70, len(NAMES))).round(3), columns=NAMES)
    frame[IMAGE] += frame[NAMES[:-1]].sum(axis=1)
    frame.insert(0, "kind", ["(first)", *NAMES] * 8 + NAMES[:6])
    frame.iloc[0, 1:6] = frame.iloc[1, 6:] = np.nan
    file_name, data = "<b>b</b> $a$ :red[x] www.a.b.csv", frame.to_csv(index=False).encode()
    visitor.open("Data").upload(file_name, data)
    assert file_name in text_of(visitor)
    assert all(f"“{name}” (1)" in text_of(visitor) for name in NAMES[:5])

    files = {"Data": "The table as read", "Ridge": "Coefficient paths", "Compare": "Coefficients"}
    for label in [*DATA_PAGES, "Bias and variance", "Explore"]:
        visitor.go(label)
        if label == "Bias and variance":
            visitor.page.get_by_role("radio", name="Your data").click()
            visitor.settle()
        assert visitor.failures() == [] and visitor.page.evaluate(RENDERED) == [], label
        if label in DATA_PAGES:
            assert [name for name in NAMES if name not in text_of(visitor)] == [], label
            assert (
                IMAGE in "".join(visitor.page.locator("svg text").all_text_contents())
                or label == "Data"
            )
        if label in files:
            cells = cells_of(visitor.download(files[label]))
            assert {"'=1+1", *NAMES[:2]} <= cells and "=1+1" not in cells, label
    sidebar = visitor.page.get_by_test_id("stSidebar")
    expect(sidebar.get_by_role("combobox", name="Target")).to_have_value(IMAGE)
    assert all(name in sidebar.text_content() for name in NAMES[:-1])

    visitor.go("Predict")
    assert f"The prediction of {IMAGE} is" in text_of(visitor)
    upload_new_rows(visitor, IMAGE, data)
    assert f"How {IMAGE} was read" in text_of(visitor)
    cells = cells_of(visitor.download("Predictions"))
    assert {"'=1+1", IMAGE, "a -> b"} <= cells and "=1+1" not in cells
    upload_new_rows(visitor, "few.csv", frame.iloc[:, 5:].to_csv(index=False).encode())
    (refusal,) = visitor.failures()
    assert all(f"'{name}'" in refusal.replace("\u2060", "") for name in NAMES)
    assert visitor.page.evaluate(RENDERED) == [] and outside == []


def test_one_changed_cell_in_100_000_rows_changes_the_result(visitor):
    random = np.random.default_rng(0)
    frame = pd.DataFrame(random.normal(size=(100_000, 2)).round(3), columns=["x", "y"])
    visitor.open("Predict?method=ols")
    found = []
    for cell in (1000.5, 9000.5):
        frame.loc[54_321, "y"] = cell
        visitor.upload("same.csv", frame.to_csv(index=False).encode())
        row = pd.read_csv(io.BytesIO(visitor.download("Predictions"))).iloc[0]
        assert row.prediction == pytest.approx(np.polyval(np.polyfit(frame.x, frame.y, 1), row.x))
        found.append(row.prediction)
    assert found[1] - found[0] == pytest.approx(0.08, rel=0.05)


def test_from_a_corrected_file_to_typed_predictions(new_visitor):
    visitor = new_visitor(viewport={"width": 1366, "height": 1400})
    page, random = visitor.page, np.random.default_rng(0)
    frame = pd.DataFrame({"size": random.uniform(1, 9, 80).round(2), "floor": [1, 2, 3, 4] * 20})
    frame["price"] = (3 * frame["size"] + 5 * (frame.floor == 2) + random.normal(size=80)).round(2)
    visitor.open("Data").upload("flats.txt", frame.to_csv(index=False, sep="~").encode())
    assert "flats.txt was not loaded" in visitor.alerts()[0]
    page.get_by_role("combobox", name="Separator").fill("~")
    page.get_by_role("option", name="~").click()
    expect(page.get_by_text("80 rows, 3 columns")).to_be_visible()

    open_cell(visitor.settle(), "roles", x=200, row=1)
    page.get_by_role("option", name="category").click()
    assert visitor.settle().address()["categories"] == ["floor"]

    visitor.go("Compare")
    expect(page.get_by_role("combobox", name="Dataset")).to_have_value("Yours: flats.txt")
    page.get_by_role("button", name="Predict with").click()
    expect(page.get_by_role("heading", level=1)).to_have_text("Predict")
    visitor.settle().page.get_by_role("radio", name="Least squares").click()
    open_cell(visitor.settle(), "typed", x=100, row=0)
    page.locator("textarea.gdg-input").fill("12,5")
    page.keyboard.press("Enter")
    visitor.settle().go("Data").go("Predict")
    row = pd.read_csv(io.BytesIO(visitor.download("Predictions"))).iloc[0]
    fit = linreg.ols(frame[["size", "floor"]].astype({"floor": "category"}), frame.price)
    assert (row["size"], row.outside_range) == (12.5, True)
    assert row.prediction == pytest.approx(fit.predict({"size": [12.5], "floor": [row.floor]})[0])
    assert "12.5" not in page.url and visitor.failures() == []


def test_typed_rows_outlast_a_change_of_features(new_visitor):
    visitor = new_visitor(viewport={"width": 1366, "height": 1400})
    page = visitor.open("Predict?dataset=diabetes&method=ols&features=bmi&features=bp").page
    open_cell(visitor, "typed", x=100, row=0)
    page.locator("textarea.gdg-input").fill("40")
    page.keyboard.press("Enter")
    visitor.settle().select("Features", "s5").page.keyboard.press("Escape")
    row = pd.read_csv(io.BytesIO(visitor.download("Predictions"))).iloc[0]
    assert (row.bmi, "s5" in row) == (40, True)
