"""A column's cells to numbers, dates or labels, whichever they are."""

from dataclasses import dataclass, field
from typing import Any, Literal

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from linreg.support.arrays import Bools, Floats
from linreg.support.wording import listing, quoted
from linreg.tables.notes import Notes
from linreg.tables.values.cells import (
    MISSING,
    MISSING_VALUES,
    among,
    blanked,
    mask,
    matches,
    spread,
)
from linreg.tables.values.dates import numbered_dates, read_dates
from linreg.tables.values.labels import read_labels
from linreg.tables.values.numerals import MARKS, doubtful_example, plain_numbers, read_numbers

Kind = Literal["number", "category"]
_SAMPLE_CELLS = 500
_FEW_LABELS = 12


@dataclass
class ColumnReader:
    """Reads the columns of one table, and collects their stray cells and units."""

    decimal: str
    missing: list[str]
    notes: Notes
    doubt_marks: bool  # whether 1.200 could be a thousand and more in this kind of file
    strays: list[pd.DataFrame] = field(default_factory=list)
    units: dict[str, str] = field(default_factory=dict)

    def __post_init__(self) -> None:
        # Matching by value lets -200 find -200,0.
        codes = [read_numbers(pa.array([code]), self.decimal).values[0] for code in self.missing]
        self._missing_numbers = np.array(codes)

    def read(self, cells: pa.Array, name: str, kind: Kind | None) -> Any:
        if pa.types.is_floating(cells.type):
            stored = cells.to_numpy(zero_copy_only=False, writable=True)
            if kind != "category":
                return self._numbers(stored, cells, np.isinf(stored), name)
            cells = blanked(cells, ~np.isfinite(stored))
        if pa.types.is_timestamp(cells.type) and kind is None:
            return cells.to_numpy(zero_copy_only=False, writable=True)
        cells = cells.cast(pa.string())
        if self.missing:
            cells = blanked(cells, self._declared(among(cells, frozenset(self.missing)), name))
        values = None if kind == "category" else self._as_values(cells, name, kind == "number")
        if values is None:
            return self._labels(cells, name)
        if not kind and values.dtype.kind == "f" and (dates := numbered_dates(values, name)):
            self.notes.about(name, *dates.remarks)
            return dates.values
        return values

    def _as_values(self, cells: pa.Array, name: str, forced: bool) -> np.ndarray | None:
        """The column as numbers or dates, or None if it holds labels."""
        values, remarks = plain_numbers(cells, self.decimal), dict[str, str]()
        absent = unread = np.zeros(len(cells), bool)
        written = cells
        if values is None:
            absent = among(pc.ascii_lower(cells), MISSING_VALUES)
            cells = blanked(cells, absent)
            known = cells.drop_null()
            sample = known.take(spread(len(known), _SAMPLE_CELLS))
            if not forced and not matches(sample, "[0-9０-９]").any():
                only_missing = (among(written, MISSING) | mask(written.is_null())).all()
                return np.full(len(cells), np.nan) if only_missing else None
            if not forced and np.isnan(read_numbers(sample, self.decimal).values).mean() > 0.8:
                return self._dates(cells, sample, name)
            values, remarks, symbol = read_numbers(cells, self.decimal)
            unread = np.isnan(values) & mask(cells.is_valid())
            if not forced and not _mostly_values(cells, unread):
                return None
            if symbol:
                self.units[name] = symbol
        if not forced and self._are_codes(cells, values, name):
            return None
        for remark, example in remarks.items():
            self.notes.about(name, remark, example)
        if self.doubt_marks and not remarks and (doubtful := doubtful_example(cells, self.decimal)):
            remark = f"the {MARKS[self.decimal]} was read as a decimal mark, not as thousands"
            self.notes.about(name, remark, f"as in {quoted(doubtful)}")
        if absent.any():
            codes = sorted(written.filter(absent).unique().to_pylist())
            self.notes.about(name, f"{listing(codes)} meant missing")
        return self._numbers(values, cells, unread | np.isinf(values), name)

    def _numbers(self, values: Floats, cells: pa.Array, stray: Bools, name: str) -> Floats:
        self._record_strays(cells, stray, name)
        if self.missing:
            stray = stray | self._declared(np.isin(values, self._missing_numbers), name)
        values[stray] = np.nan
        return values

    def _dates(self, cells: pa.Array, sample: pa.Array, name: str) -> np.ndarray | None:
        if (
            not matches(sample, r"\d[-/.年 ].*\d|[a-z] \d+,? \d").any()
            or np.isnat(read_dates(sample).values).mean() > 0.5
        ):
            return None
        dates = read_dates(cells)
        unread = np.isnat(dates.values) & mask(cells.is_valid())
        if unread.sum() > max(0.1 * (len(cells) - cells.null_count), 1):
            return None
        for remark in dates.remarks:
            self.notes.about(name, remark)
        self._record_strays(cells, unread, name)
        return dates.values

    def _labels(self, cells: pa.Array, name: str) -> pd.Categorical:
        if not np.isnan(self._missing_numbers).all():
            declared = np.isin(read_numbers(cells, self.decimal).values, self._missing_numbers)
            cells = blanked(cells, self._declared(declared, name))
        return read_labels(cells, name, self.notes)

    def _are_codes(self, cells: pa.Array, values: Floats, name: str) -> bool:
        """Whether digits are postcodes or keys, which a number would not keep as written."""
        finite = np.isfinite(values)
        if not finite.any() or (values[finite][:100] % 1).any():
            return False
        digits = cells.filter(finite)
        if not mask(pc.ascii_is_decimal(digits)).all():
            return False
        lengths = pc.binary_length(digits).to_numpy()
        zeros = mask(pc.starts_with(digits, "0")).sum()
        if lengths.min() >= 3 and zeros > (lengths.min() != lengths.max()):
            self.notes.about(name, "digits with leading zeros were kept as labels")
            return True
        if values[finite].max() >= 2**53:
            if lengths.min() >= 15:
                self.notes.about(name, "digits too long for a number were kept as labels")
                return True
            self.notes.about(name, "whole numbers were rounded to about 16 digits")
        return False

    def _declared(self, declared: Bools, name: str) -> Bools:
        if declared.any():
            self.notes.about(name, f"{listing(self.missing)} meant missing, as you asked")
        return declared

    def _record_strays(self, cells: pa.Array, stray: Bools, name: str) -> None:
        if stray.any():
            texts = cells.filter(stray).cast(pa.string())
            rows = np.flatnonzero(stray) + 1
            self.strays.append(
                pd.DataFrame({"row": rows, "column": name, "text": texts.to_pandas()})
            )


def _mostly_values(cells: pa.Array, unread: Bools) -> bool:
    """Whether cells that are no numbers are strays among numbers, and not labels beside 1 and 2."""
    total, strays = len(cells) - cells.null_count, int(unread.sum())
    if strays == total:
        return False
    if strays <= max(0.05 * total, 1):
        return True
    censored = matches(cells.filter(unread), r"^[<>≤≥]=? ?[-\d.,]+$").all()
    return (censored or 2 * strays <= total) and len(cells.unique()) > min(_FEW_LABELS, total / 2)
