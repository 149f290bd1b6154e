"""Simulated tables that meet every assumption of least squares."""

import numpy as np
import pandas as pd


def clean_table(rows, numbers, categories, seed):
    """Correlated numbers, every third of them skewed, and categories with uneven levels."""
    random = np.random.default_rng(seed)
    X = random.normal(size=(rows, numbers)) + 0.7 * random.normal(size=(rows, 1))
    X[:, 1::3] = np.exp(0.6 * X[:, 1::3])
    table = pd.DataFrame(X).add_prefix("x")
    y = 20 + X @ random.normal(size=numbers) + random.normal(size=rows)
    for j in range(categories):
        codes = random.choice(4, rows, p=[0.45, 0.3, 0.2, 0.05])
        table[f"g{j}"], y = np.array(list("abcd"))[codes], y + random.normal(size=4)[codes]
    return table.assign(y=y)
