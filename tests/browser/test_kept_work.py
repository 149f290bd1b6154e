"""Work outlasts a reload, a lost connection and a restart, and goes when the visitor removes it."""

import io
from contextlib import ExitStack

import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import expect

from linreg.workflow.project import unpack
from tests.browser.driver import Visitor, free_port, serve
from tests.browser.test_analysis import open_cell, upload_new_rows
from tests.hosting.servers import table

_RANDOM = np.random.default_rng(0)
FRAME = pd.DataFrame({"size": _RANDOM.uniform(1, 9, 60).round(2), "floor": [1, 2, 3] * 20})
FRAME["price"] = (3 * FRAME["size"] + 5 * (FRAME.floor == 2) + _RANDOM.normal(size=60)).round(2)
FLATS, OFFERS = FRAME.to_csv(index=False).encode(), b"size,floor\n2.5,1\n7,2\n"
ON_FLATS = "?dataset=upload&categories=floor&method=ridge&lam=2"
LINK_MESSAGE = "a link carries no data"
# As over plain HTTP, and with the sockets in reach.
SET_UP = """
    delete Crypto.prototype.subtle;
    delete Navigator.prototype.locks;
    window.WebSocket = class extends WebSocket {
        constructor(...given) { super(...given); window.socket = this; }
    };"""
STORED = """async () => {
    const answer = (asked) => new Promise((done) => (asked.onsuccess = () => done(asked.result)));
    const base = await answer(indexedDB.open("linreg-copy"));
    const files = await answer(base.transaction("files").objectStore("files").getAll());
    base.close();
    return Promise.all(files.map((file) => file.text()));
}"""


class Host:
    """A server whose sessions expire a second after their connection ends."""

    def __init__(self):
        self.running, self.port = ExitStack(), str(free_port())

    def start(self):
        env = {"STREAMLIT_SERVER_PORT": self.port, "STREAMLIT_SERVER_DISCONNECTED_SESSION_TTL": "1"}
        self.url, _ = self.running.enter_context(serve(env=env))


@pytest.fixture(scope="module")
def host(browser):
    host = Host()
    with host.running:
        host.start()
        yield host


@pytest.fixture
def analyst(new_visitor, host):
    visitor = new_visitor(host.url, viewport={"width": 1366, "height": 1400})
    visitor.page.context.add_init_script(SET_UP)
    return visitor


def stored_soon(visitor, count):
    for _ in range(200):
        if len(files := visitor.page.evaluate(STORED)) == count:
            return files
        visitor.page.wait_for_timeout(100)
    raise AssertionError(f"The browser holds {len(files)} files, not {count}.")


def screen(visitor):
    cells = visitor.page.get_by_test_id("stMain").locator("td").all_text_contents()
    return visitor.readouts(), cells, visitor.alerts(), visitor.address(), visitor.failures()


def reload(visitor):
    visitor.page.reload()
    expect(visitor.page.get_by_role("button", name="Save project")).to_be_visible()
    return visitor.settle()


def go_offline(visitor):
    visitor.page.context.set_offline(True)
    visitor.page.evaluate("socket.close()")
    expect(visitor.page.get_by_role("combobox", name="Dataset")).to_be_disabled()


def come_back(visitor):
    visitor.page.wait_for_timeout(1300)  # the session expires
    with visitor.page.expect_response(lambda r: r.url.endswith("/record"), timeout=90_000):
        visitor.page.context.set_offline(False)


def resumed(visitor):
    expect(visitor.page.locator(".linreg-resuming")).to_have_count(0)
    return visitor.settle()


def type_a_cell(visitor):
    open_cell(visitor, "typed", x=100, row=0)
    visitor.page.locator("textarea.gdg-input").fill("12.5")
    visitor.page.keyboard.press("Enter")
    return visitor.settle()


def give_new_rows(visitor):
    upload_new_rows(type_a_cell(visitor), "offers.csv", OFFERS)


def predictions(visitor):
    return pd.read_csv(io.BytesIO(visitor.download("Predictions")))


def typed_sizes(visitor):
    visitor.page.get_by_role("radio", name="Type rows").click()
    return predictions(visitor.settle())["size"].tolist()


def test_the_screen_outlasts_a_reload_a_lost_connection_and_a_restart(analyst, host):
    give_new_rows(analyst.open(f"Predict{ON_FLATS}").upload("flats.csv", FLATS))
    before, expected = screen(analyst), predictions(analyst)
    assert expected["size"].tolist() == [2.5, 7]
    assert not any("size" in text or "floor" in text for text in stored_soon(analyst, 2))

    assert screen(reload(analyst)) == before
    go_offline(analyst)
    come_back(analyst)
    assert screen(resumed(analyst)) == before
    assert typed_sizes(analyst) == [12.5]

    before = screen(analyst)
    with analyst.page.expect_response(lambda r: r.url.endswith("/record"), timeout=90_000):
        host.running.close()
        host.start()
    assert predictions(analyst)["size"].tolist() == [12.5]  # clicked while the page is restored
    assert screen(resumed(analyst)) == before

    analyst.requests.clear()
    analyst.page.get_by_role("radio", name="Upload rows").click()
    assert predictions(analyst.settle()).equals(expected)
    assert [url for url in analyst.requests if "linreg-copy" in url] == []
    fetched = [url for url in reload(analyst).requests if "linreg-copy" in url]
    assert len(fetched) == 3  # two files and the record go up, and nothing comes down again


def test_rows_typed_for_an_example_outlast_a_reload(analyst):
    type_a_cell(analyst.open("Predict?method=ols")).page.reload()
    expect(analyst.page.get_by_role("button", name="Remove my data")).to_be_visible()
    assert predictions(analyst.settle()).x.tolist() == [12.5]


def test_no_action_is_dropped_by_a_new_session(analyst):
    analyst.open("?method=ridge&lam=2")
    go_offline(analyst)
    analyst.drag("penalty", 0.2, 0.9)
    slid = analyst.release().readouts()
    come_back(analyst)
    assert resumed(analyst).readouts() == slid and analyst.address()["lam"] != ["2"]

    # The choice goes into a connection that is dead, but not yet known to be.
    analyst.page.evaluate("() => { socket.send = () => {}; }")
    analyst.page.get_by_role("combobox", name="Test rows").click()
    analyst.page.get_by_role("option", name="A random share").click()
    analyst.page.wait_for_timeout(300)
    go_offline(analyst)
    come_back(analyst)
    assert resumed(analyst).address()["split"] == ["random"]

    go_offline(analyst)
    come_back(analyst)
    analyst.upload("flats.csv", FLATS)
    assert resumed(analyst).address()["target"] == ["price"] and analyst.failures() == []


def test_another_file_after_a_reload_and_back_after_it(analyst):
    analyst.open(f"Ridge{ON_FLATS}").upload("flats.csv", FLATS)
    stored_soon(analyst, 1)
    reload(analyst).upload("trees.csv", table("girth"))
    assert analyst.address()["features"] == ["girth"] and analyst.alerts() == []
    analyst.page.go_back()
    expect(analyst.page.get_by_text("trees.csv stays")).to_be_visible()
    assert analyst.settle().address()["features"] == ["girth"] and len(analyst.alerts()) == 1


def test_only_the_tab_has_the_data_and_only_while_it_is_open(analyst):
    analyst.open(f"Data{ON_FLATS}").upload("flats.csv", FLATS)
    (flats,) = stored_soon(analyst, 1)
    other = Visitor(analyst.page.context.new_page(), analyst.url)
    other.open(analyst.page.url.removeprefix(f"{analyst.url}/"))
    assert LINK_MESSAGE in other.alerts()[0]
    other.upload("trees.csv", table("girth"))  # it lacks the link's columns
    assert other.address()["features"] == ["girth"] and other.alerts() == []
    assert flats in stored_soon(other, 2)

    # A closed tab that is reopened has its sessionStorage again.
    address, of_the_tab = other.page.url, other.page.evaluate("JSON.stringify(sessionStorage)")
    other.page.goto("about:blank")
    later = analyst.page.context.new_page()
    later.add_init_script(f"""
        Object.assign(sessionStorage, {of_the_tab});
        const now = Date.now, origin = performance.timeOrigin;
        Date.now = () => now() + 60e3;
        Object.defineProperty(performance, "timeOrigin", {{ value: origin + 60e3 }});""")
    later.goto(address)
    expect(later.get_by_text(LINK_MESSAGE)).to_be_visible()
    assert stored_soon(analyst, 1) == [flats]


@pytest.mark.parametrize("button", ["Remove my data", "Remove flats.csv"])
def test_removal_reaches_the_server_and_the_browser(analyst, button):
    page = analyst.open("Predict?method=ols").upload("flats.csv", FLATS).page
    if button == "Remove my data":
        analyst.upload("bad.csv", b"\0\1\2")
        page.get_by_role("button", name="Remove bad.csv").click()
        assert analyst.settle().address()["target"] == ["price"]
        upload_new_rows(analyst, "offers.csv", OFFERS)
    stored_soon(analyst, 1 + (button == "Remove my data"))
    page.get_by_role("button", name=button).click()
    assert analyst.settle().address()["dataset"] == ["ex0"]
    stored_soon(analyst, 0)
    left = page.evaluate("JSON.stringify([sessionStorage, localStorage])")
    assert "linreg" not in left and ".csv" not in page.locator("body").inner_text()
    expect(page.get_by_role("button", name="Remove my data")).to_have_count(0)


def test_a_browser_that_refuses_the_space_is_reported_at_the_upload(analyst):
    quota = {"origin": analyst.url, "quotaSize": 2_000_000}
    analyst.page.context.new_cdp_session(analyst.page).send("Storage.overrideQuotaForOrigin", quota)
    warning = analyst.page.get_by_test_id("stSidebar").get_by_text("would not keep a copy")
    analyst.open("Data").upload("large.csv", table("x", rows=500, padding=8000))
    expect(warning).to_be_visible()
    analyst.page.reload()
    expect(analyst.page.get_by_text("This browser could not keep large.csv")).to_be_visible()


def test_a_saved_project_restores_the_screen(analyst, new_visitor):
    give_new_rows(analyst.open(f"Predict{ON_FLATS}").upload("flats.csv", FLATS))
    analyst.page.get_by_role("textbox", name="penalty").first.fill("7")  # and no Enter
    with analyst.page.expect_download() as download:
        analyst.page.get_by_role("button", name="Save project").click()
    saved = download.value.path().read_bytes()
    assert download.value.suggested_filename == "flats.linreg"
    assert unpack(saved).settings["ridge_value"] == ["7"]

    colleague = new_visitor(analyst.url, viewport=analyst.page.viewport_size).open()
    colleague.upload("flats.linreg", saved)
    expect(colleague.page.get_by_role("heading", level=1)).to_have_text("Predict")
    assert screen(colleague.settle()) == screen(analyst.settle())
    assert typed_sizes(colleague) == [12.5]

    before = colleague.readouts(), colleague.address()
    colleague.upload("cut.linreg", saved[:-40])
    assert "cut off or damaged" in colleague.alerts()[0]
    assert (colleague.readouts(), colleague.address()) == before
