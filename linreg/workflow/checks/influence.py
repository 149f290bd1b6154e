"""An influential row: one that moves the fit far, and further than chance would."""

from dataclasses import dataclass

import numpy as np
from scipy import special

from linreg.methods.ols import LeastSquaresFit
from linreg.workflow.checks.cure import Cure
from linreg.workflow.checks.subject import SIGNIFICANCE, Subject

LEAST_DISTANCE = 0.25
_NEVER_BY_CHANCE = 100  # a squared standardised residual


@dataclass(frozen=True)
class Influence:
    row: int  # its number in the table
    position: int  # among the fit's rows
    cooks_distance: float
    term: str  # the one that it moves by the most standard errors
    estimates: tuple[float, float]  # of that term, with the row and without it
    shift: float  # between those, in standard errors as shown
    cures: tuple[Cure, ...]
    allowed_for = False


def find_influence(subject: Subject) -> Influence | None:
    fit, solution = subject.fit, subject.fit.inference.solution
    at = int(np.nan_to_num(fit.cooks_distance).argmax())
    distance, kept = float(fit.cooks_distance[at]), solution.kept
    if not (len(kept) and distance >= LEAST_DISTANCE and chance(fit, distance) < SIGNIFICANCE):
        return None
    pull = subject.residuals[at] / (1 - fit.leverage[at])
    q = fit.inference.q(slice(at, at + 1))[0, : len(kept)]
    moves = solution.inverse @ q * pull / solution.system.norms[kept]
    shifts = np.abs(moves) / fit.stderr.to_numpy()[kept]
    most, row = int(shifts.argmax()), int(subject.X.index[at])
    term, estimate = fit.design.terms[kept[most]], float(fit.coef.iloc[kept[most]])
    estimates, cure = (
        (estimate, estimate - float(moves[most])),
        Cure(f"Leave out row {row}", without=row),
    )
    return Influence(row, at, distance, term, estimates, float(shifts[most]), (cure,))


def chance(fit: LeastSquaresFit, distance: float) -> float:
    """How many rows would reach this Cook's distance under Gaussian noise, at these leverages.

    A squared standardised residual over the residual df has a beta distribution.
    """
    leverage = fit.leverage[np.isfinite(fit.cooks_distance) & (fit.leverage > 0)]
    needed, df = distance * fit.df * (1 - leverage) / leverage, fit.df_resid
    needed = needed[needed < min(df, _NEVER_BY_CHANCE)]
    return float(special.betaincc(0.5, (df - 1) / 2, needed / df).sum())
