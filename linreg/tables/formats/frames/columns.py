"""What the parsers share: tables by name, value labels, and dates counted from an epoch."""

from collections import Counter
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from linreg.support.wording import quoted
from linreg.tables.notes import Notes

# A dictionary array is a category, a struct holds value labels beside their codes, and an array of
# the null type is not a plain column.
Columns = list[tuple[str, pa.Array]]
DAY = 86_400


class LazyTable(NamedTuple):
    cells: int
    columns: Callable[[], Columns]


Tables = dict[str, LazyTable]  # the only table of a file that names none is under ""


def category(cells: pa.Array, levels: pa.Array) -> pa.Array:
    """The cells as a category whose levels keep their order, since the first is the reference."""
    levels = levels.drop_null()
    return pa.DictionaryArray.from_arrays(pc.index_in(cells, levels), levels)


def labelled(cells: pa.Array, labels: Mapping[Any, str], name: str, notes: Notes) -> pa.Array:
    """A category if most of the distinct values have a label. An age with "99 or more" is none."""
    codes = cells.unique().drop_null().sort()
    values = codes.to_pylist()
    named = [value for value in values if labels.get(value)]
    if not named:
        return cells
    written = [str(value).removesuffix(".0") for value in values]
    if 2 * len(named) <= len(values):
        example = f"{written[values.index(named[0])]} is {quoted(labels[named[0]])}"
        notes.about(name, "only some values have labels, so the values were kept", example)
        return cells
    texts = [labels.get(value) or code for value, code in zip(values, written, strict=True)]
    uses = Counter(texts)  # two codes with one label stay apart
    texts = [t if uses[t] == 1 else f"{t} ({code})" for t, code in zip(texts, written, strict=True)]
    levels = pa.DictionaryArray.from_arrays(pc.index_in(cells, codes), pa.array(texts, pa.string()))
    return pa.StructArray.from_arrays([levels, cells], ["labels", "codes"])


def dates(counts: pa.Array, seconds_each: float, epoch: str) -> pa.Array:
    """Dates from counts of days or seconds. Those past any calendar, such as Inf, are missing."""
    seconds = counts.cast(pa.float64()).to_numpy(zero_copy_only=False) * seconds_each
    known = np.abs(seconds) < 1e12
    since = np.round(np.where(known, seconds, 0) * 1e6).astype("timedelta64[us]")
    return pa.array(np.datetime64(epoch, "us") + since, mask=~known)


def durations(seconds: pa.Array) -> pa.Array:
    return pc.round(pc.multiply(seconds, 1e6)).cast(pa.int64()).cast(pa.duration("us"))
