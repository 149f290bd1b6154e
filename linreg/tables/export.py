"""Tables to CSV that is safe to open in a spreadsheet."""

import codecs
import io

import numpy as np
import pandas as pd
import pyarrow as pa
from pyarrow import csv

from linreg.tables.values.formulas import guard


def to_csv(frame: pd.DataFrame) -> bytes:
    """UTF-8 CSV without the index. Text that would run as a formula gains an apostrophe."""
    names = guard(pa.array([str(name) for name in frame.columns], pa.string())).to_pylist()
    table = pa.table([_cells(column) for _, column in frame.items()], names=names)
    file = io.BytesIO()
    file.write(codecs.BOM_UTF8)  # without it, Excel reads the bytes in a legacy encoding
    csv.write_csv(table, file)
    return file.getvalue()


def _cells(column: pd.Series) -> pa.Array:
    kind = column.dtype.kind
    if kind == "M":
        return _dates(column)
    # To a spreadsheet, -inf is a formula.
    if kind in "iub" or (kind == "f" and not np.isneginf(column.to_numpy(float, na_value=0)).any()):
        return pa.array(column)
    if isinstance(column.dtype, pd.CategoricalDtype):
        codes = column.cat.codes.to_numpy()
        return _cells(column.cat.categories.to_series()).take(pa.array(codes, mask=codes < 0))
    return guard(pa.chunked_array(pa.array(column.astype("str"))).combine_chunks())


def _dates(column: pd.Series) -> pa.Array:
    """Dates with no more of the time of day than they have, which is what Excel recognises."""
    if column.dt.tz is None:
        known = column.dropna()
        for unit, plain in (("D", pa.date32()), ("s", pa.timestamp("s"))):
            if (known == known.dt.floor(unit)).all():
                return pa.array(column).cast(plain)
    return pa.array(column)
