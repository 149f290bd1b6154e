"""Pin a model, change it, and keep both."""

import statsmodels.formula.api as smf
from playwright.sync_api import expect

import linreg


def test_a_pinned_model_is_tested_outlasts_a_reload_and_goes_with_its_data(visitor):
    frame, page = linreg.load_dataset("ex0"), visitor.page
    line, curve = (smf.ols(f, frame).fit() for f in ("y ~ x", "y ~ x + I(x**2)"))
    test = page.get_by_text(f"F = {curve.compare_f_test(line)[0]:.6g} on 1 and 197 df")

    visitor.open("?method=ols")
    expect(page.get_by_text("Models side by side")).to_have_count(0)
    page.get_by_role("button", name="Pin this model").click()
    visitor.settle()
    page.get_by_text("Terms and formula").click()
    formula = page.get_by_role("textbox", name="Formula")
    formula.fill("y ~ poly(x, 2)")
    formula.blur()
    expect(test).to_be_visible()
    visitor.settle()
    page.reload()
    expect(test).to_be_visible()

    visitor.settle().go("Predict")
    page.get_by_role("button", name="Use A").click()
    expect(page.get_by_role("button", name="In use")).to_be_visible()
    assert "formula" not in visitor.settle().address()
    visitor.select("Dataset", "abalone")
    assert "1 pinned model had to go" in visitor.alerts()[0]
    assert "pinned" not in visitor.address() and not visitor.failures()
