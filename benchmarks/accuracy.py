"""Correct digits on NIST's Statistical Reference Datasets for linear least squares."""

import json
import os
import warnings
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import statsmodels.api as sm
from sklearn.linear_model import LinearRegression

import linreg
from benchmarks.r_session import RSession, r_session
from benchmarks.report import print_table
from linreg.support.arrays import Floats

CERTIFIED_DIGITS = 15
PROMISED_DIGITS = 5
TOOLS = ["linreg", "statsmodels", "statsmodels (qr)", "scikit-learn", "NumPy `lstsq`", "R `lm`"]


def correct_digits(found: Floats, certified: Floats) -> float:
    """−log10 of the relative error of the worst coefficient. One that was dropped has none."""
    error = np.abs(np.nan_to_num(found) / certified - 1).max()
    return max(0.0, -np.log10(max(error, 10.0**-CERTIFIED_DIGITS)))


def coefficients(X: Floats, y: Floats, intercept: bool, r: RSession | None) -> list[Floats]:
    """Each tool's coefficients, the intercept first, in the order of TOOLS."""
    whole = np.column_stack([np.ones(len(y)), X]) if intercept else X
    ours = linreg.ols(X, y, intercept=intercept)
    model = LinearRegression(fit_intercept=intercept).fit(X, y)
    with warnings.catch_warnings(action="ignore"):  # The table shows what ill-conditioning did.
        found = [
            np.r_[ours.intercept, ours.coef][not intercept :],
            sm.OLS(y, whole).fit().params,
            sm.OLS(y, whole).fit(method="qr").params,
            np.r_[model.intercept_, model.coef_][not intercept :],
            np.linalg.lstsq(whole, y)[0],
        ]
    if r:
        r.put(X=whole, y=y)
        found.append(r.time("coefficients_of(X, y)")[1])
    return found


def digits_of(file: Path, facts: dict[str, Any], r: RSession | None) -> list[float]:
    frame = pd.read_csv(file, float_precision="round_trip").astype(float)
    y, X = frame.pop("y").to_numpy(), frame.to_numpy()
    if X.shape[1] == 1:
        X = X ** np.arange(1, facts["degree"] + 1)
    found = coefficients(X, y, facts["intercept"], r)
    return [correct_digits(coefs, np.array(facts["coef"])) for coefs in found]


def main() -> None:
    reference = os.environ.get("LINREG_REFERENCE")
    if not reference or not Path(reference, "nist/certified.json").is_file():
        print("Skipped: LINREG_REFERENCE does not name a folder that holds nist/certified.json.")
        return
    folder = Path(reference, "nist")
    sets = json.loads((folder / "certified.json").read_text())
    with r_session() as r:
        digits = {name: digits_of(folder / f"{name}.csv", sets[name], r) for name in sets}
    digits["**Worst**"] = list(np.min(list(digits.values()), axis=0))
    print_table(
        ["NIST set", *(TOOLS if r else TOOLS[:-1])],
        ([name, *(f"{figure:.1f}" for figure in row)] for name, row in digits.items()),
    )
    print(
        f"Correct digits of the worst coefficient, out of the {CERTIFIED_DIGITS} certified. Every "
        "tool gets the same matrix\nand its default settings, except for statsmodels (qr). "
        "A dropped term counts as 0."
    )
    if digits["**Worst**"][0] < PROMISED_DIGITS:
        raise SystemExit(f"linreg has fewer than {PROMISED_DIGITS} correct digits on a NIST set")
