"""The app beside a minimal stock Streamlit app, in Chromium.

A time ends when the browser has finished the frame that shows the change. A drag is timed from the
pointer's move; the stock slider, which does nothing until then, from its release.
"""

import sys
from statistics import median

from playwright.sync_api import sync_playwright

from tests.browser.driver import PAGES, ROOT, Visitor, launch, serve

MOVES, LOADS = 15, 3
VIEWPORT = {"width": 1366, "height": 768}
SLIDER_TARGET, FIRST_CHART_TARGET = 10, 2
STOCK = (sys.executable, "-m", "streamlit", "run", "benchmarks/stock/app.py")
DRAGGED = {
    "Explore, ex0": ("ex0", ""),
    "Explore, abalone": ("abalone", ""),
    "Ridge, abalone": ("abalone", "Ridge"),
    "LASSO, abalone": ("abalone", "LASSO"),
}

_WATCH = """
window.painted = (changed) => new Promise(function look(done) {
  requestAnimationFrame(() => {
    if (!changed()) return look(done);
    const afterFrame = new MessageChannel();
    afterFrame.port1.onmessage = () => done(performance.now());
    afterFrame.port2.postMessage(0);
  });
});
window.firstChart = painted(() => document.querySelector('.main-svg .trace'));
window.timeNext = (type, read) => {
  const before = read();
  window.timed = new Promise((done) => addEventListener(type, (event) => {
    painted(() => read() && read() !== before).then((end) => done(end - event.timeStamp));
  }, { once: true, capture: true }));
};
"""
# The readouts are written in the same call that paints the curve.
_OUR_STATE = "() => document.querySelector('.linreg-live .box').value"
_STOCK_STATE = "() => document.querySelector('.js-line')?.getAttribute('d')"


def visit(browser, url, path):
    """A first visit, from an empty browser cache. Returns it, and its time to the first chart."""
    page = browser.new_context(viewport=VIEWPORT).new_page()
    page.add_init_script(_WATCH)
    page.goto(f"{url}/{path}", wait_until="commit")
    page.wait_for_function("window.firstChart")
    milliseconds = page.evaluate("window.firstChart")
    return Visitor(page, url).settle(), milliseconds


def first_chart(browser, url, path):
    visitor, milliseconds = visit(browser, url, path)
    visitor.page.context.close()
    return milliseconds


def places(track):
    shares = (0.2 + 0.6 * (step * 7 % MOVES) / MOVES for step in range(1, MOVES + 1))
    return [
        (track["x"] + share * track["width"], track["y"] + track["height"] / 2) for share in shares
    ]


def our_drag(browser, url, path):
    page = visit(browser, url, path)[0].page
    stops, times = places(page.get_by_role("slider").first.bounding_box()), []
    page.mouse.move(*stops[-1])
    page.mouse.down()
    for place in stops:
        page.wait_for_timeout(90)
        page.evaluate(f"timeNext('pointermove', {_OUR_STATE})")
        page.mouse.move(*place)
        times.append(page.evaluate("window.timed"))
    page.context.close()
    return median(times)


def stock_drag(browser, url, dataset):
    visitor, times = visit(browser, url, f"?dataset={dataset}")[0], []
    page = visitor.page
    thumb = page.get_by_test_id("stSliderThumbValue").locator("..")
    for x, _ in places(page.get_by_test_id("stSlider").bounding_box()):
        box = thumb.bounding_box()
        y = box["y"] + box["height"] / 2
        page.mouse.move(box["x"] + box["width"] / 2, y)
        page.mouse.down()
        page.mouse.move(x, y)
        page.evaluate(f"timeNext('pointerup', {_STOCK_STATE})")
        page.mouse.up()
        times.append(page.evaluate("window.timed"))
        visitor.settle()
    page.context.close()
    return median(times)


def verdict(met):
    return "met" if met else "**missed**"


def sliders(browser, ours, stock):
    print(f"| Slider to redrawn curve | linreg | Stock | Ratio | Target {SLIDER_TARGET}x |")
    print("|---|--:|--:|--:|---|")
    peers = {dataset: stock_drag(browser, stock, dataset) for dataset in ("ex0", "abalone")}
    for label, (dataset, path) in DRAGGED.items():
        time, peer = (
            our_drag(browser, ours, f"{path}?dataset={dataset}&method=lwlr"),
            peers[dataset],
        )
        met = verdict(peer / time >= SLIDER_TARGET)
        print(
            f"| {label} | {time:.1f} ms | {peer:.0f} ms | {peer / time:.1f}x | {met} |", flush=True
        )


def first_charts(browser, ours, stock):
    print(
        "\n| First chart, abalone | Not yet fitted | Fitted before | Stock "
        f"| Target: within {FIRST_CHART_TARGET}x |"
    )
    print("|---|--:|--:|--:|---|")
    for number, path in enumerate(PAGES):
        runs = []
        for load in range(LOADS):
            # A seed that nobody has used misses every cache.
            view = f"{path}?dataset=abalone&seed={100 + number * LOADS + load}"
            views = [(ours, view), (ours, view), (stock, "?dataset=abalone")]
            runs.append([first_chart(browser, *one) for one in views])
        cold, warm, peer = map(median, zip(*runs, strict=True))
        times = " | ".join(f"{time:,.0f} ms ({time / peer:.1f}x)" for time in (cold, warm))
        met = verdict(max(cold, warm) <= FIRST_CHART_TARGET * peer)
        print(
            f"| {path.replace('_', ' ') or 'Explore'} | {times} | {peer:,.0f} ms | {met} |",
            flush=True,
        )


def main():
    with (
        sync_playwright() as playwright,
        serve() as (ours, _),
        serve(*STOCK, env={"PYTHONPATH": str(ROOT)}) as (stock, _),
    ):
        browser = launch(playwright)
        print(f"Chromium {browser.version}, headless\n")
        sliders(browser, ours, stock)
        first_charts(browser, ours, stock)


if __name__ == "__main__":
    main()
