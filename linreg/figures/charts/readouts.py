"""The slider, the numbers and the sentences that go with a sweep."""

import numpy as np
from numpy.typing import NDArray

from linreg.figures.engine.palette import AMBER, HELD_OUT, TRAINING
from linreg.figures.engine.scene import Slider, Text
from linreg.figures.engine.text import excess, number, numbers, shorten
from linreg.methods.method import Method
from linreg.support.arrays import Floats
from linreg.support.estimates import Estimate
from linreg.support.scores import ratio, sd_of
from linreg.workflow.links import value_name
from linreg.workflow.model import Model
from linreg.workflow.sweep_summary import Coefficients, SweepSummary

_MOST_TERMS_WRITTEN = 20
_SLIGHT_LOSS, _CLEAR_LOSS = 0.1, 0.25  # shares of the variance that the best fit explains
_SLIGHT_EXCESS = 0.005  # share of the least mean squared error


def parameter_slider(
    method: Method, setting: str, values: Floats, start: float, marks: dict[str, float]
) -> Slider:
    parameter = method.parameter
    assert parameter
    return Slider(
        setting,
        parameter.slider,
        values,
        start,
        parameter.ends,
        marks,
        parameter.limits,
        parameter.name,
    )


def sliders(model: Model, whole: SweepSummary) -> list[Slider]:
    if not model.method.parameter:
        return []
    cv = whole.validation
    marks = {"Best by cross-validation": cv.best, "Simplest within 1 SE": cv.one_se}
    return [parameter_slider(model.method, value_name(model.method), whole.values, cv.best, marks)]


def estimated(estimate: Estimate, digits: int = 4) -> NDArray[np.str_]:
    """Each figure; or its range, where a sample leaves it in doubt by over 3%."""
    texts = numbers(estimate.value, digits).tolist()
    for i in np.flatnonzero(~estimate.close):
        low, high = estimate.low[i], estimate.high[i]
        texts[i] = f"{number(low, 3)} to {number(high, 3)}"
        if np.isinf([low, high]).any():
            texts[i] = f"{number(low, 3)} or more" if high > -low else f"{number(high, 3)} or less"
    return np.array(texts)


def errors(at: SweepSummary) -> list[Text]:
    return [
        Text("Training RMSE", estimated(at.train.estimates["rmse"]), TRAINING),
        Text("Cross-validated RMSE", estimated(at.validation.estimate.root()), AMBER),
    ]


def scores(at: SweepSummary) -> list[Text]:
    train, texts = at.train.estimates, errors(at)
    r2 = Estimate(*np.round(train["r2"], 12))  # or predicting the mean would read −2.220e−16
    if at.test:
        texts.append(Text("Test RMSE", estimated(at.test.estimates["rmse"]), HELD_OUT))
        texts.append(Text("Test R²", estimated(at.test.estimates["r2"]), HELD_OUT))
    return [
        *texts,
        Text("Uncentred R²" if at.uncentred else "Training R²", estimated(r2), TRAINING),
        Text("Training correlation", estimated(train["correlation"]), TRAINING),
        Text("Degrees of freedom", estimated(at.freedom, 3)),
    ]


def verdicts(model: Model, whole: SweepSummary, at: SweepSummary) -> list[str] | str:
    """Whether each position under- or overfits, judged by cross-validation."""
    if not model.method.parameter:
        return ""
    cv, symbol = whole.validation, model.method.parameter.symbol
    best = int(np.nanargmin(cv.mse))
    close = cv.mse[best] + np.nan_to_num(cv.stderr[best])
    where = f"{symbol} = {number(cv.best, 3)}"
    if cv.at_edge:
        where += f", the {cv.at_edge} edge of the range, which Options can widen"

    # Where the features explain little, one standard error can be most of what they explain.
    y = model.problem.actual(model.problem.y_train).to_numpy(float)
    variance = sd_of(y, model.problem.weights) ** 2 * ratio(len(y), len(y) - 1)
    explained = variance - cv.mse[best]
    slight = max(_SLIGHT_LOSS * explained, _SLIGHT_EXCESS * cv.mse[best])

    def verdict(value: float, mse: float) -> str:
        if value == cv.best:
            return f"Cross-validated error is lowest here, at {where}."
        gap, fault = mse - cv.mse[best], "Overfitting" if value < cv.best else "Underfitting"
        if mse <= close and (gap <= slight or explained <= 0):
            return f"About right: within one standard error of the best ({where})."
        if mse <= close:
            lost = f"{gap / explained:.0%} of" if gap < explained else "all"
            return (
                f"{fault if gap > _CLEAR_LOSS * explained > slight else 'Borderline'}: within one "
                f"standard error of the best ({where}), yet it loses {lost} the variance that the "
                "best explains."
            )
        size = excess(np.sqrt(mse / max(cv.mse[best], np.finfo(float).tiny)))
        if cv.sampled:
            size = f"an estimated {size}"
        return f"{fault}: cross-validated error is {size} its best ({where})."

    return [verdict(*pair) for pair in zip(at.values, at.validation.mse, strict=True)]


def equation(
    target: str, intercept: float, terms: tuple[str, ...], coefs: Floats, digits: int
) -> str:
    used = np.flatnonzero(coefs)
    parts = [number(intercept, digits)] if intercept or not used.size else []
    for j in used[:_MOST_TERMS_WRITTEN]:
        term = f"[{terms[j]}]" if " = " in terms[j] else terms[j]
        sign = "−" if coefs[j] < 0 else "+"
        parts.append(f"{sign} {number(abs(coefs[j]), digits)} × {shorten(term, 40)}")
    if len(used) > _MOST_TERMS_WRITTEN:
        parts.append(f"+ {len(used) - _MOST_TERMS_WRITTEN:,} more terms")
    return f"{shorten(target, 40)} ≈ {' '.join(parts).removeprefix('+ ')}"


def lines(model: Model, at: SweepSummary) -> list[Text]:
    """The equation, and word of any terms left out or rows sampled."""
    texts = [Text("Equation", _equations(model, at.values, at.coefficients))]
    if at.coefficients and at.coefficients.notes:
        texts.append(Text("Note", " ".join(at.coefficients.notes)))
    if model.problem.powers and not model.method.linear:
        words = "bends by itself, so it leaves out powers and splines. Least squares fits them."
        texts.append(Text("Note", f"{model.method.label} {words}"))
    if model.problem.response:
        own, fitted = (
            shorten(t, 40) for t in (model.problem.original_target, model.problem.target)
        )
        words = f"The errors and R² above are those of {own}. Coefficients are those of {fitted}."
        texts.append(Text("Scale", words))
    return [*texts, *sampling(at)]


def sampling(at: SweepSummary) -> list[Text]:
    """Which rows the figures come from, if not from all."""
    sampled = [
        f"{side.scored:,} of the {side.total:,} {name} rows"
        for name, side in (("training", at.train), ("test", at.test))
        if side and side.scored < side.total
    ]
    words = (
        f"The fit uses all the training rows. The figures are estimated from "
        f"{' and '.join(sampled)}, which include the isolated ones. A figure that may be over 3% "
        "from the one on every row is shown as a range."
    )
    return [Text("Scored rows", words)] if sampled else []


def _equations(model: Model, values: Floats, linear: Coefficients | None) -> list[str]:
    target = model.problem.target
    if linear:
        # Large terms that cancel, as with years or timestamps, need more digits.
        sizes = np.abs(linear.intercepts) + np.abs(linear.original) @ linear.term_sizes
        cancelled = np.log10(np.maximum(sizes / (model.problem.y_train.std(ddof=0) or np.inf), 100))
        digits = np.minimum(np.ceil(cancelled) + 3, 17).astype(int).tolist()
        rows = zip(linear.intercepts, linear.original, digits, strict=True)
        return [equation(target, b, linear.terms, coefs, count) for b, coefs, count in rows]
    return [f"{shorten(target, 40)} ≈ {model.method.equation(v, model.options)}" for v in values]
