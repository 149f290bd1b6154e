"""What a whole term of a least-squares fit does: its test, and a category's adjusted means."""

from typing import Any

import numpy as np
import pandas as pd

from linreg.design.reference_grid import balanced_rows
from linreg.methods.inference import Inference, orthogonal_part


def term_tests(inference: Inference) -> pd.DataFrame:
    """Type II: each term is tested after all the others, except those that contain it."""
    terms, tests = inference.rows.design.whole_terms, []
    crossed = [term for term in terms.values() if len(term.factors) > 1]
    for term in terms.values():
        above = [column for other in crossed if other.contains(term) for column in other.columns]
        given = inference.owed_to(above)
        own = orthogonal_part(inference.owed_to([*above, *term.columns]), given)
        tests.append(inference.test(own, given))
    index = pd.Index(list(terms), name="term")
    return pd.DataFrame(tests, index, ["df", "sum of squares", "F", "p"])


def adjusted_means(inference: Inference, category: str, X: Any, level: float) -> pd.DataFrame:
    """A mean is NaN if it needs a combination of levels that no training row has."""
    levels, matrix = balanced_rows(inference.rows.design, X, category)
    means = np.where(
        inference.estimable(matrix), inference.solution.line.predict(matrix)[0], np.nan
    )
    stderr = np.where(
        np.isnan(means), np.nan, inference.sigma * inference.fit_variance(matrix) ** 0.5
    )
    margin = inference.quantile(level) * stderr
    columns = {"mean": means, "stderr": stderr, "low": means - margin, "high": means + margin}
    return pd.DataFrame(columns, pd.Index(levels, name=category))
