import numpy as np
import pytest
from playwright.sync_api import expect

import linreg
from tests.browser.driver import PAGES, serve

FIRST_CHART = "document.querySelector('.linreg-live .js-plotly-plot')"
LINE = b"dose,effect\n" + b"".join(b"%g,%g\n" % (i * 0.37, 5 + i * 0.74 + i % 2) for i in range(40))


def curve(page):
    trace = f"{FIRST_CHART}.data.find((trace) => trace.name === 'Fit')"
    return np.array(page.evaluate(f"[Array.from({trace}.x), Array.from({trace}.y)]"))


@pytest.mark.parametrize("path", PAGES)
def test_every_page_opens_by_deep_link_on_a_cold_server(new_visitor, path):
    with serve() as (url, _):
        visitor = new_visitor(url).open(path)
        expect(visitor.page.get_by_role("heading", level=1)).to_have_text(
            path.replace("_", " ") or "Explore"
        )
        assert visitor.failures() == []
        assert visitor.page.locator(".linreg-live .main-svg").count() > 0
        assert [r for r in visitor.requests if not r.startswith((url, "blob:", "data:"))] == []


def test_the_curve_moves_during_a_drag_and_ends_on_the_right_fit(visitor):
    page = visitor.open().page
    expect(page.get_by_role("slider", name="bandwidth")).to_be_in_viewport()
    stage, start = page.locator(".linreg-live .stage").first, visitor.address()["k"]
    page.evaluate(f"{FIRST_CHART}.on('plotly_afterplot', () => window.replotted = true)")

    visitor.drag("bandwidth", 0.3, 0.1)
    narrow, errors = stage.screenshot(), visitor.readouts()["Training RMSE"]
    track = page.get_by_role("slider", name="bandwidth").bounding_box()
    page.mouse.move(track["x"] + 0.7 * track["width"], track["y"] + 5, steps=4)
    assert stage.screenshot() != narrow
    assert float(visitor.readouts()["Training RMSE"]) > float(errors)
    assert visitor.address()["k"] == start
    assert page.evaluate("window.replotted") is None

    k = float(visitor.release().address()["k"][0])
    ex0, (x, y) = linreg.load_dataset("ex0"), curve(page)
    np.testing.assert_allclose(y, linreg.lwlr(ex0.x, ex0.y, k).predict(x), atol=1e-5)
    assert visitor.failures() == []


def test_typed_values_are_exact_and_zoom_survives(visitor):
    page, ex0 = visitor.open().page, linreg.load_dataset("ex0")
    area = page.locator(".linreg-live .nsewdrag").first.bounding_box()
    page.mouse.move(area["x"] + 50, area["y"] + 50)
    page.mouse.down()
    page.mouse.move(area["x"] + 250, area["y"] + 200, steps=4)
    page.mouse.up()
    zoom = visitor.settle().page.evaluate(f"{FIRST_CHART}.layout.xaxis.range")
    assert zoom[1] - zoom[0] < 0.5

    x, y = curve(visitor.type("bandwidth", "0,031415").page)
    np.testing.assert_allclose(y, linreg.lwlr(ex0.x, ex0.y, 0.031415).predict(x), atol=1e-5)
    assert "not above 0" in visitor.type("bandwidth", "-1").alerts()[0]
    expect(page.get_by_role("textbox", name="bandwidth")).to_have_value("0.031415")

    page.get_by_role("button", name="Best by cross-validation").click()
    best = float(visitor.settle().address()["k"][0])
    assert best == pytest.approx(linreg.cross_validate("lwlr", ex0.x, ex0.y).best, rel=0.15)
    page.get_by_role("slider", name="bandwidth").press("ArrowRight")
    assert float(visitor.settle().address()["k"][0]) > best
    assert page.evaluate(f"{FIRST_CHART}.layout.xaxis.range") == zoom


def test_a_link_restores_the_view_and_each_method_keeps_its_own_penalty(new_visitor):
    first = new_visitor(permissions=["clipboard-read", "clipboard-write"]).open("Ridge")
    first.select("Dataset", "diabetes").select("Test rows", "A random share").drag(
        "penalty", 0.5, 0.7
    )
    lam, shown = first.release().address()["lam"], first.readouts()
    assert {"dataset", "target", "features", "split", "test", "seed"} <= first.address().keys()
    assert first.go("LASSO").address()["lam"] != lam
    assert first.go("Ridge").readouts() == shown

    first.page.get_by_role("button", name="Copy link").click()
    expect(first.page.get_by_role("button", name="Copied")).to_be_visible()
    link = first.page.evaluate("navigator.clipboard.readText()")
    with serve() as (cold, _):
        assert new_visitor(cold).open(link.removeprefix(f"{first.url}/")).readouts() == shown


def test_an_upload_follows_the_visitor_and_its_link_asks_for_the_file(new_visitor):
    first = new_visitor().open().upload("line.csv", LINE).go("Ridge").type("penalty", "7")
    shown, link = (
        first.readouts(),
        first.page.evaluate("location.pathname.slice(1) + location.search"),
    )
    assert shown["Equation"].startswith("effect ≈")
    assert "was not loaded" in first.upload("empty.csv", b"\n").alerts()[0]
    assert first.go("Least squares").readouts()["Equation"].endswith("× dose")

    second = new_visitor().open(link)
    assert "Upload that file" in second.alerts()[0]
    assert second.readouts() == {}
    assert second.upload("again.csv", LINE).readouts() == shown


def test_pointing_at_the_curve_shows_its_local_line(visitor):
    page, ex0 = visitor.open("Local_regression?k=0.05").page, linreg.load_dataset("ex0")
    area = page.locator(".st-key-live_neighbourhood .nsewdrag").first
    area.hover(position={"x": area.bounding_box()["width"] * 0.8, "y": 40})
    x = float(page.get_by_role("textbox", name="Point along").input_value())
    root_weights = np.exp(-((ex0.x - x) ** 2) / (4 * 0.05**2))
    assert x == pytest.approx(0.8, abs=0.03)
    slope = np.polyfit(ex0.x, ex0.y, 1, w=root_weights)[0]
    assert float(visitor.readouts()["Local slope"]) == pytest.approx(slope, rel=1e-3)


def test_the_downloaded_page_slides_with_no_network(new_visitor, tmp_path):
    name = "</script><b>x"
    online = new_visitor().open().upload("line.csv", LINE.replace(b"dose", name.encode()))
    shown = online.type("bandwidth", "0.777").readouts()
    (tmp_path / "lesson.html").write_bytes(online.download("Download as HTML"))

    offline = new_visitor(tmp_path.as_uri(), offline=True)
    offline.page.goto(f"{offline.url}/lesson.html")
    expect(offline.page.locator(".xtitle").first).to_have_text(name)
    assert offline.readouts() == shown
    stage = offline.page.locator(".stage").first
    before = stage.screenshot()
    offline.drag("bandwidth", 0.5, 0.95)
    assert stage.screenshot() != before
    assert offline.readouts() != shown
    assert offline.requests == [f"{offline.url}/lesson.html"]
    assert offline.errors == []


def test_one_back_undoes_a_change_of_page(visitor):
    shown = visitor.open("Ridge").type("penalty", "7").readouts()
    address = visitor.address()
    visitor.go("LASSO").page.go_back()
    expect(visitor.page.get_by_role("heading", level=1)).to_have_text("Ridge")
    assert (visitor.settle().readouts(), visitor.address()) == (shown, address)


def test_a_late_release_does_not_move_the_next_methods_slider(visitor):
    best = visitor.open("?method=ridge").address()["lam"]
    page = visitor.open().page
    shown = "linregViews.explore.shown"
    old = page.evaluate(shown)
    page.get_by_role("radio", name="Ridge").click()
    new = visitor.settle().page.evaluate(shown)
    # Staged, since a real race would not always be lost: the same report, from each scene.
    for scene, lam in ((old, best), (new, ["5"])):
        page.evaluate(f"scene => ({shown} = scene, linregViews.explore.live.report(['5']))", scene)
        assert visitor.settle().address()["lam"] == lam


def test_a_finger_on_a_chart_scrolls_the_page(new_visitor):
    phone = new_visitor(viewport={"width": 390, "height": 800}, has_touch=True, is_mobile=True)
    page = phone.open("Least_squares").page
    expect(page.get_by_test_id("stMainMenu")).to_be_in_viewport(ratio=1)
    area, touch = page.locator(".nsewdrag").first, page.context.new_cdp_session(page)
    top = area.bounding_box()["y"]
    for step, kind in enumerate(["touchStart", *["touchMove"] * 8]):
        finger = {"x": 200, "y": top + 150 - 15 * step}
        touch.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": [finger]})
    phone.settle()
    assert area.bounding_box()["y"] < top - 50


def test_a_long_fit_shows_progress_and_yields_to_the_next_click(visitor):
    rows = np.random.default_rng(0).normal(size=(6000, 121)).round(3)
    table = "\n".join(",".join(map(str, row)) for row in rows).encode()
    page = visitor.open("?method=ols").upload("wide.csv", table).page
    page.get_by_role("radio", name="LWLR").click()
    expect(page.locator(".st-key-status")).to_contain_text("Fitting LWLR")
    page.get_by_role("radio", name="Ridge").click()
    visitor.settle()
    expect(page.get_by_role("slider", name="penalty")).to_be_visible()
    expect(page.locator(".st-key-status")).to_have_text("")
    assert visitor.failures() == []


def test_one_back_undoes_an_upload(visitor):
    shown = visitor.open("?method=ols&dataset=diabetes").select("Target", "bmi").readouts()
    visitor.upload("line.csv", LINE).page.go_back()
    assert visitor.settle().readouts() == shown


@pytest.mark.parametrize("path", ["", "Bias_and_variance"])
def test_a_small_projector_shows_the_slider_and_the_whole_curve(new_visitor, path):
    page = new_visitor(viewport={"width": 1024, "height": 768}).open(path).page
    expect(page.get_by_role("slider").first).to_be_in_viewport()
    expect(page.locator(".linreg-live .nsewdrag").first).to_be_in_viewport(ratio=1)
