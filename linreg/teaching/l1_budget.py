"""Two coefficients on a budget t: Σ|w| ≤ t is LASSO, and √Σw² ≤ t is ridge."""

import numpy as np
from scipy.optimize import brentq

from linreg.methods.lasso import lasso_path
from linreg.methods.ols import ols
from linreg.methods.ridge import ridge_path
from linreg.support.arrays import Floats
from linreg.teaching.bowl import Bowl
from linreg.teaching.pairs import correlated


def data() -> tuple[Floats, Floats]:
    """Two standardised features, and a y that leans mostly on the second."""
    u, v = correlated(np.array([0.4]), 30)
    X = np.column_stack([u, v[0]])
    noise = ols(X, np.random.default_rng(1).standard_normal(len(X))).residuals
    return X, X @ [0.8, 2.0] + noise


def bowl() -> Bowl:
    X, y = data()
    fit = ols(X, y)
    return Bowl(fit.coef.to_numpy(), X.T @ X, fit.rss)


def lasso_within(budgets: Floats) -> tuple[Floats, Floats]:
    """Coefficients (budgets, 2), and the λ that gives each."""
    X, y = data()
    knots = lasso_path(X, y, np.append(lasso_path(X, y).knots, 0))
    # Between knots, both λ and the coefficients are linear in t.
    spent, coefs = np.asarray(knots.l1_norm), knots.coefs.to_numpy()
    found = np.column_stack([np.interp(budgets, spent, column) for column in coefs.T])
    return found, np.interp(budgets, spent, knots.lams)


def ridge_within(budgets: Floats) -> tuple[Floats, Floats]:
    """Coefficients (budgets, 2), and the λ that gives each. Budgets are above 0."""
    X, y = data()
    path = ridge_path(X, y)

    def overspent(lam: float, budget: float) -> float:
        return float(np.linalg.norm(path.at(lam).coef)) - budget

    pull = np.linalg.norm(X.T @ y)  # ‖w‖ is at most this over λ
    lams = [brentq(overspent, 0, pull / t, (t,)) if overspent(0, t) > 0 else 0 for t in budgets]
    return ridge_path(X, y, lams).coefs.to_numpy(), np.array(lams, dtype=float)
