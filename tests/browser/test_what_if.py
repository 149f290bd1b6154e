"""The profiler on Predict."""

import pytest

import linreg


def test_the_prediction_follows_a_drag_and_is_the_tables(visitor):
    features = ["sex", "whole_weight", "shucked_weight"]
    data = linreg.prepare(linreg.load_dataset("abalone"), "rings", features)
    fit, page = linreg.ols(data.X_train, data.y_train), visitor.page

    def cells():
        return {f: page.get_by_role("textbox", name=f"{f}, exact").input_value() for f in features}

    def check():
        expected, shown = linreg.predict_rows(data, fit, cells()).iloc[0], visitor.readouts()
        texts = [shown["Predicted rings"], *shown["95% prediction interval"].split(" to ")]
        assert [float(text.replace("−", "-")) for text in texts] == pytest.approx(
            list(expected[["prediction", "prediction_low", "prediction_high"]]), rel=1e-4
        )
        return shown["Predicted rings"], page.locator(".one-at-a-time .verdict").inner_text()

    chosen = "".join(f"&features={name}" for name in features)
    visitor.open(f"Predict?dataset=abalone&method=ols&rows=profile{chosen}")
    address, (before, remark) = visitor.address(), check()
    assert "Extrapolation" not in remark
    visitor.drag("whole_weight", 0.3, 0.95)
    during, remark = check()
    assert during != before and remark.startswith("Extrapolation")
    page.mouse.up()
    visitor.drag("sex", 0.95, 0.5)  # before Python has answered
    visitor.release()
    assert cells()["sex"] == "I" and float(cells()["whole_weight"]) > 2.5
    assert f"The prediction of rings is {check()[0]};" in page.get_by_test_id("stMain").inner_text()

    visitor.type("shucked_weight, exact", "1,9")
    assert "shucked_weight is above 1.488" in check()[1]
    visitor.type("sex, exact", "X")
    assert cells()["sex"] == "I" and page.get_by_text("Not changed: no training row").is_visible()
    assert visitor.address() == address and not visitor.failures()
