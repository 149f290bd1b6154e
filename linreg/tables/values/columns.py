"""A column's cells to numbers, dates or labels, whichever they are."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from linreg.support.arrays import Bools, Floats
from linreg.support.wording import counted, listing, quoted
from linreg.tables.notes import Notes
from linreg.tables.reading import Reading, number_text
from linreg.tables.table import Options
from linreg.tables.values import cells as text
from linreg.tables.values.cells import among, blanked, mask, matches
from linreg.tables.values.dates import YEAR_AND_MONTH, numbered_dates, read_dates, read_durations
from linreg.tables.values.labels import as_written, read_labels
from linreg.tables.values.marks import are_lists
from linreg.tables.values.missing import for_column, is_missing_in, suspected_codes
from linreg.tables.values.numerals import Numbers, plain_numbers, read_numbers

_SAMPLE_CELLS = 500
_FEW_LABELS, _FEW_WORDS = 12, 3
# 1:20 may be a ratio and (2) an item. One padded cell, such as 8:05, shows a column of times.
_LIKE_LABELS = r"^(?:[1-9]\d*:[1-9]\d*|\(\d\))$"
_NO_STRAYS = pd.DataFrame({"row": [0], "column": "", "text": ""})[:0]


@dataclass
class ColumnReader:
    """Reads the columns of one table, and collects their stray cells and units."""

    reading: Reading
    used: Options
    declared: list[float]  # the codes for missing values that the file names
    notes: Notes
    units: dict[str, str] = field(default_factory=dict)
    _strays: list[pd.DataFrame] = field(default_factory=list)

    def read(self, cells: pa.Array, name: str) -> Any:
        labelled = name in self.reading.categories + self.reading.verbatim
        if pa.types.is_floating(cells.type):
            stored = cells.to_numpy(zero_copy_only=False, writable=True)
            if not labelled:
                return self._numbers(stored, cells, np.isinf(stored), name)
            cells = blanked(cells, ~np.isfinite(stored))
            if text.cast_all(cells, pa.int64()) is not None:  # or long keys gain an exponent
                cells = cells.cast(pa.int64())
        if pa.types.is_timestamp(cells.type) and not labelled:
            return cells.to_numpy(zero_copy_only=False, writable=True)
        cells = cells.cast(pa.string())
        if name in self.reading.verbatim:
            return as_written(cells)
        if zero := for_column(self.reading.zero, name):
            cells = pc.if_else(among(cells, zero), "0", cells)
        if missing := for_column(self.reading.missing, name):
            cells = blanked(cells, self._noted(among(cells, missing), cells, name, "you asked"))
        if not labelled and (values := self._values(cells, name)) is not None:
            return values
        if not np.isnan(codes := self._by_value(missing)).all():
            found = np.isin(self._parsed(cells).values, codes)
            cells = blanked(cells, self._noted(found, cells, name, "you asked"))
        return read_labels(cells, name, self.reading, self.notes)

    def stray_cells(self) -> pd.DataFrame:
        strays = pd.concat([_NO_STRAYS, *self._strays])
        strays = strays.sort_values("row", kind="stable", ignore_index=True)
        if len(strays):
            examples = listing(
                strays.to_numpy(), lambda s: f"{quoted(s[2])} in row {s[0]} of {quoted(s[1])}"
            )
            self.notes.add(f"Read {counted(len(strays), 'stray cell')} as missing: {examples}.")
        return strays

    def _parsed(self, cells: pa.Array, forced: bool = False) -> Numbers:
        return read_durations(cells) or read_numbers(cells, self.used.decimal or ".", forced)

    def _by_value(self, codes: list[str]) -> Floats:
        """Codes as numbers, so that -200 finds -200,0."""
        return np.array([self._parsed(pa.array([code])).values[0] for code in codes])

    def _values(self, written: pa.Array, name: str) -> np.ndarray | None:
        """The column as numbers or dates, or None if it holds labels."""
        forced, cells = name in self.reading.numbers, written
        absent = unread = np.zeros(len(cells), bool)
        if (values := plain_numbers(cells, self.used.decimal or ".")) is not None:
            numbers = Numbers(values, {})
        else:
            distinct = cells.unique().drop_null()
            codes = distinct.filter(among(pc.utf8_lower(distinct), text.MISSING_VALUES))
            codes = {*codes.to_pylist()} - {*for_column(self.reading.not_missing, name)}
            cells = blanked(cells, absent := among(cells, codes))
            known = cells.drop_null()
            sample = known.take(text.spread(len(known), _SAMPLE_CELLS))
            if not forced and not matches(sample, "[0-9０-９]").any():
                empty = not len(known) and codes <= text.MISSING
                return np.full(len(cells), np.nan) if empty else None
            if not forced and np.isnan(self._parsed(sample, forced=True).values).mean() > 0.8:
                return self._dates(cells, sample, name)
            numbers = self._parsed(cells, forced)
            unread = np.isnan(numbers.values) & mask(cells.is_valid())
            if not forced and not self._are_numbers(cells, unread, name):
                return None
        values = numbers.values
        if not forced and self._are_codes(cells, values, name):
            return None
        if numbers.symbol:
            self.units[name] = numbers.symbol
        for remark, example in numbers.remarks.items():
            self.notes.about(name, remark, example)
        if absent.any():
            self.notes.about(name, f"{listing(sorted(codes))} meant missing")
        for word in written.filter(absent | unread).unique().to_pylist()[:_FEW_LABELS]:
            if word.lower() in text.NOTHING:
                scoped = [f"{name}={word}"]
                answers = {f"{quoted(word)} is missing": {"missing": scoped}}
                answers[f"{quoted(word)} is 0"] = {"zero": scoped}
                self.notes.ask(f"is {quoted(word)} a missing value, or 0?", answers, name)
        values = self._numbers(values, cells, unread | np.isinf(values), name)
        dates = None if forced else numbered_dates(values, name, self.notes)
        return values if dates is None else dates

    def _are_numbers(self, cells: pa.Array, unread: Bools, name: str) -> bool:
        """Whether a column with odd cells is numbers, and not labels of which some are digits."""
        total, odd = len(cells) - cells.null_count, cells.filter(unread)
        odd = odd.filter(~among(pc.utf8_lower(odd), text.NOTHING))
        few_values = len(cells.unique()) <= _FEW_LABELS
        # Cells such as 2- and 3K are numbers only if the user says so.
        signed = matches(odd, r"^[\d.,]+ ?[-+KMB]$")
        if self.used.decimal != "," and are_lists(cells) and matches(cells, ",").any():
            verdict, odd = False, cells.filter(matches(cells, ","))
        elif matches(cells.drop_null()[:_SAMPLE_CELLS], _LIKE_LABELS).all():
            verdict, odd = False, cells.drop_null()
        elif len(odd) and signed.all() and (few_values or len(odd) > max(0.05 * total, 1)):
            verdict = False
        elif len(odd) <= max(0.05 * total, 1) or matches(odd, r"^[<>≤≥]=? ?[-\d.,]+$").all():
            varied = len(cells.unique()) > min(_FEW_LABELS, total / 2)
            return unread.sum() < total and (varied or len(odd) <= max(0.05 * total, 1))
        elif 2 * len(odd) > total or len(cells.unique()) <= min(_FEW_LABELS, total / 2):
            return False
        else:
            verdict = len(odd.unique()) <= _FEW_WORDS and not signed.any()
        answers = [("Labels", {"categories": [name]}), ("Numbers", {"numbers": [name]})]
        word = odd[0].as_py()
        if verdict and len(odd.unique()) == 1:
            answers.insert(1, (f"Numbers, and {quoted(word)} is 0", {"zero": [f"{name}={word}"]}))
        question = f"with cells such as {quoted(word)}, are the values labels or numbers?"
        self.notes.ask(question, dict(answers[::-1] if verdict else answers), name)
        return verdict

    def _numbers(self, values: Floats, cells: pa.Array, stray: Bools, name: str) -> Floats:
        """Blank strays and codes for missing values, and ask about what may be such a code."""
        self._record_strays(cells, stray, name)
        values[stray] = np.nan
        kept = self._by_value(for_column(self.reading.not_missing, name))
        asked = self._by_value(for_column(self.reading.missing, name))
        named = {code for code in {*self.declared} - {*kept, *asked} if (values == code).any()}
        declared = [code for code in named if is_missing_in(values, code)]
        for codes, why in ((asked, "you asked"), (declared, "the file says")):
            if len(codes):
                values[self._noted(np.isin(values, codes), cells, name, why)] = np.nan
        for value in sorted({*suspected_codes(values), *named} - {*kept, *declared}):
            # A positive code such as 99 may well be a value in another column.
            code, shown = [f"{name}=" * (value >= 0) + number_text(value)], f"{value:.10g}"
            answers = {f"{shown} is a value": {"not_missing": code}}
            answers[f"{shown} is missing"] = {"missing": code}
            self.notes.ask(f"is {shown} a value, or a code for a missing one?", answers, name)
        return values

    def _dates(self, cells: pa.Array, sample: pa.Array, name: str) -> np.ndarray | None:
        shaped = matches(sample, f"{text.DATE}|{YEAR_AND_MONTH}").mean() >= 0.5
        dates = read_dates(cells, name, self.reading.date_order, self.notes) if shaped else None
        if dates is not None:
            self._record_strays(cells, np.isnat(dates) & mask(cells.is_valid()), name)
        return dates

    def _are_codes(self, cells: pa.Array, values: Floats, name: str) -> bool:
        """Whether digits are postcodes or keys, which a number would not keep as written."""
        finite = np.isfinite(values)
        if not finite.any() or (values[:100] > np.floor(values[:100])).any():
            return False
        digits = cells if finite.all() else cells.filter(finite)
        if not mask(pc.ascii_is_decimal(digits)).all():
            return False
        lengths = pc.binary_length(digits).to_numpy()
        shortest, longest = lengths.min(), lengths.max()
        if shortest >= 3 and mask(pc.starts_with(digits, "0")).sum() > (shortest != longest):
            self.notes.about(name, "digits with leading zeros were kept as labels")
            return True
        if longest >= 16 and values[finite].max() >= 2**53:
            if shortest >= 15:
                self.notes.about(name, "digits too long for a number were kept as labels")
                return True
            self.notes.about(name, "whole numbers were rounded to about 16 digits")
        return False

    def _noted(self, found: Bools, cells: pa.Array, name: str, why: str) -> Bools:
        if found.any():
            codes = sorted(cells.filter(found).unique().cast(pa.string()).to_pylist())
            self.notes.about(name, f"{listing(codes)} meant missing, as {why}")
        return found

    def _record_strays(self, cells: pa.Array, stray: Bools, name: str) -> None:
        if stray.any():
            texts = cells.filter(stray).cast(pa.string()).to_pandas()
            rows = np.flatnonzero(stray) + 1
            self._strays.append(pd.DataFrame({"row": rows, "column": name, "text": texts}))
