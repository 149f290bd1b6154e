"""Each column of a table in one row."""

from typing import Literal

import numpy as np
import pandas as pd

from linreg.support.progress import steps

_STATISTICS = ["mean", "sd", "min", "median", "max"]


def kind_of(column: pd.Series) -> Literal["number", "date", "category"]:
    if column.dtype.kind in "iuf":
        return "number"
    return "date" if column.dtype.kind in "Mm" else "category"


def summarize(frame: pd.DataFrame) -> pd.DataFrame:
    """Kind, missing and distinct counts, statistics of numbers, and the most common label."""
    rows = [_describe(column) for _, column in steps(list(frame.items()))]
    columns = ["kind", "missing", "distinct", *_STATISTICS, "most common"]
    summary = pd.DataFrame(rows, index=frame.columns.rename("column"), columns=columns)
    return summary.astype({"most common": "str", **dict.fromkeys(_STATISTICS, float)})


def _describe(column: pd.Series) -> dict[str, object]:
    kind = kind_of(column)
    row: dict[str, object] = {"kind": kind}
    if kind != "number":
        codes, labels = pd.factorize(column)
        known = codes[codes >= 0]
        if kind == "category" and len(known):
            row["most common"] = str(labels[np.bincount(known).argmax()])
        return row | {"missing": len(codes) - len(known), "distinct": len(labels)}
    values = column.to_numpy(float, na_value=np.nan)
    values = np.sort(values[np.isfinite(values)])
    count = len(values)
    distinct = np.count_nonzero(values[1:] != values[:-1]) + bool(count)
    row |= {"missing": len(column) - count, "distinct": distinct}
    if count:
        # Scaling by a power of two is exact, and keeps squares from overflowing.
        scale = np.ldexp(1.0, np.frexp(max(-values[0], values[-1]))[1] - 1)
        scaled = values / scale
        row["mean"] = scaled.mean() * scale
        row["sd"] = float(scaled.std(ddof=1)) * float(scale) if count > 1 else np.nan
        row["median"] = values[(count - 1) // 2] / 2 + values[count // 2] / 2
        row["min"], row["max"] = values[0], values[-1]
    return row
