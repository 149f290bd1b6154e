import pytest

from linreg import Experiment, bias_variance
from linreg.ui.views.lessons import LESSONS

PAINTED = """() => [...document.querySelectorAll('.linreg-live .dragging canvas')]
    .map((canvas) => canvas.toDataURL())"""


def verdict(visitor):
    return visitor.page.locator(".linreg-live .verdict").inner_text()


def press(visitor, label):
    visitor.page.get_by_role("button", name=label, exact=True).click()
    return visitor.settle()


def test_a_student_slides_through_every_lesson(visitor):
    visitor.open("Foundations")
    for name, lesson in LESSONS.items():
        if name != "1":
            press(visitor, "Next")
        assert visitor.address()["lesson"] == [name]
        assert visitor.page.get_by_role("heading", level=2).inner_text() == lesson.title
        assert visitor.page.locator(".katex-display").count() == 1
        before = visitor.readouts(), verdict(visitor)
        visitor.drag("", 0.5, 0.97)
        assert visitor.readouts() != before[0] and verdict(visitor) != before[1]
        visitor.release()
        assert not visitor.failures() and not visitor.page.locator(".katex-error").count()


def test_the_lab_obeys_its_link_and_moves_both_charts_under_the_hand(visitor):
    visitor.open("Bias_and_variance?method=lwlr&k=0.02")
    exact = bias_variance("lwlr", 0.02, Experiment())
    shown = visitor.readouts()
    assert float(shown["+ variance"]) == pytest.approx(exact.variance[0], abs=1e-4)
    assert verdict(visitor).startswith("Overfitting")

    fan = visitor.page.locator(".linreg-live .scatterlayer").first.inner_html()
    press(visitor, "Draw new samples")
    assert visitor.page.locator(".linreg-live .scatterlayer").first.inner_html() != fan
    assert visitor.readouts() == shown
    assert (visitor.address()["sample_seed"], visitor.address()["k"]) == (["1"], ["0.02"])

    visitor.drag("bandwidth", 0.5, 0.6)
    early = visitor.page.evaluate(PAINTED)
    visitor.drag("bandwidth", 0.6, 0.95)
    assert [a != b for a, b in zip(early, visitor.page.evaluate(PAINTED), strict=True)] == [
        True
    ] * 2
    assert verdict(visitor).startswith("Underfitting")
    simulated_k = visitor.release().address()["k"]

    visitor.page.get_by_role("radio", name="Your data").click()
    assert visitor.settle().address()["k"] != simulated_k
    assert visitor.page.get_by_text("Variance, not bias").is_visible()
    assert not visitor.failures()
