"""The F test of a least-squares model against a smaller one within it."""

import numpy as np
import pandas as pd

from linreg.errors import LinregError
from linreg.methods.inference import ORTHOGONAL, Inference, orthogonal_part
from linreg.methods.ols import LeastSquaresFit
from linreg.support.arrays import Floats
from linreg.support.blocks import row_blocks


def anova(small: LeastSquaresFit, large: LeastSquaresFit) -> pd.DataFrame:
    """A row for each model. The last tests all that it adds, with its own kind of errors.

    The models are nested if the larger can make every fit that the smaller can, whatever their
    terms are called: a line lies within a spline.
    """
    if not all(isinstance(fit, LeastSquaresFit) for fit in (small, large)):
        raise LinregError("anova compares two least-squares fits, as from linreg.ols.")
    _check_same_rows(small, large)
    inner = _within(small.inference, large.inference)
    if inner is None:
        if _within(large.inference, small.inference) is not None:
            raise LinregError("The second model is nested in the first. Give the smaller first.")
        raise LinregError("The models are not nested: each has a term that the other cannot make.")
    if small.df == large.df:
        raise LinregError("The two models make the same fit, so there is nothing to test.")
    test = large.inference.test(orthogonal_part(np.eye(int(large.df)), inner))
    table = [
        {"residual df": small.df_resid, "RSS": small.rss},
        {"residual df": large.df_resid, "RSS": large.rss, **test},
    ]
    return pd.DataFrame(table, pd.Index(["small", "large"], name="model"))


def _check_same_rows(small: LeastSquaresFit, large: LeastSquaresFit) -> None:
    if len(small.y) != len(large.y):
        counts = f"{len(small.y):,} and {len(large.y):,}"
        raise LinregError(f"The models must be fitted to the same rows, but they have {counts}.")
    if not np.allclose(small.y, large.y, rtol=1e-12, atol=0):
        raise LinregError("The models must be fitted to the same rows and the same target.")
    one, other = (1 if fit.weights is None else fit.weights for fit in (small, large))
    if not np.allclose(one, other, rtol=1e-12, atol=0):
        raise LinregError("The models must be fitted to the same rows with the same weights.")


def _within(small: Inference, large: Inference) -> Floats | None:
    """The smaller model's basis in the larger's coordinates, if nothing of it is left over."""
    blocks = list(row_blocks(len(large.rows.y), large.rows.matrix.shape[1], 2**20))
    inner = np.sum([small.q(block).T @ large.q(block) for block in blocks], axis=0)
    left_over = sum(np.sum((small.q(block) - large.q(block) @ inner.T) ** 2) for block in blocks)
    return inner if left_over <= ORTHOGONAL**2 else None
