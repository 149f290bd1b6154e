"""Dates and times in the usual spellings, with the order of day and month told from the column."""

import re
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from linreg.support.arrays import Floats
from linreg.tables.values.cells import DATE, MONTHS, cast_all, mask, matches

_NO_DATE = np.datetime64("NaT", "us")
_DAY_ZERO = np.datetime64("1899-12-30", "us")
_DATE_NAME = re.compile(r"(?i)(?:^|[\W_])(?:date|datum|fecha|when|timestamp)$|^date[\W_]|日期$")
_YEAR_AND_MONTH = r"^((?:1[89]|20)\d\d)-(0[1-9]|1[0-2])$"


@dataclass(frozen=True)
class Dates:
    values: np.ndarray  # datetime64[us], NaT where a cell is no date
    remarks: list[str]


def read_dates(cells: pa.Array) -> Dates:
    if (values := cast_all(cells, pa.timestamp("us"))) is not None:
        return Dates(values, [])
    encoded = cells.dictionary_encode()
    dates = _spelled_dates(
        pc.replace_substring_regex(encoded.dictionary, _YEAR_AND_MONTH, r"\1-\2-01")
    )
    return Dates(np.append(dates.values, _NO_DATE)[encoded.indices.fill_null(-1)], dates.remarks)


def numbered_dates(values: Floats, name: str) -> Dates | None:
    """Under a name that says date, a spreadsheet's day numbers such as 45306, or 20240115."""
    if not _DATE_NAME.search(name):
        return None
    known = values[~np.isnan(values)]
    if len(known) and ((known >= 20_000) & (known < 73_000)).all():  # 1954 to 2099
        times = _DAY_ZERO + np.round(values * 86_400).astype("timedelta64[s]")
        return Dates(times, ["numbers were read as a spreadsheet's dates"])
    if len(known) and ((known > 1800_00_00) & (known < 2100_00_00)).all():
        digits = pa.array(values, from_pandas=True).cast(pa.string())
        dates = read_dates(pc.replace_substring_regex(digits, r"^(....)(..)", r"\1-\2-")).values
        if (~np.isnat(dates)).sum() == len(known):
            return Dates(dates, ["numbers were read as year, month and day"])
    return None


def _spelled_dates(cells: pa.Array) -> Dates:
    found = pc.extract_regex(cells, DATE)
    part = dict(zip(found.type.names, found.flatten(), strict=True))
    first, second, third = (_field(part[name]) for name in ("first", "second", "third"))
    year_first = matches(part["first"], r"^\d{4}")
    name_first, name_second = (matches(part[name], r"^\D") for name in ("first", "second"))
    short_year = ~year_first & matches(part["third"], r"^\d\d$")
    dotted = matches(part["mark"], r"^\.")
    padded = matches(cells, r"^\d\d.\d\d\D")
    numeric = ~(year_first | name_first | name_second)
    # 1.2.10 is a version and 1 2 2020 is three numbers.
    shaped = mask(found.is_valid()) & (year_first | short_year | (third >= 1000))
    shaped &= ~(numeric & short_year & dotted & ~padded)
    shaped &= name_first | name_second | ~matches(part["mark"], "^ ")
    numeric &= shaped

    remarks = []
    days, months = (numeric & (first > 12)).sum(), (numeric & (second > 12)).sum()
    # Software that writes the month first seldom uses dots or pads with zeros.
    day_first = days > months if days != months else (dotted | padded)[numeric].all()
    if numeric.any():
        order = "day first" if day_first else "month first"
        doubt = ", which is a guess: they would fit either way" * bool(days == months)
        remarks.append(f"dates were read {order}{doubt}")
    month_first = name_first | (numeric & (not day_first))
    year = np.where(year_first, first, third + short_year * np.where(third < 69, 2000, 1900))
    month = np.where(month_first, first, second)
    day = np.where(year_first, third, np.where(month_first, second, first))

    hour, minute, seconds = (_field(part[name]) for name in ("hour", "minute", "seconds"))
    hour = np.where(matches(part["half"], "."), hour % 12, hour)
    hour += 12 * matches(part["half"], "^[pP]")
    offset = 60 * _field(pc.utf8_ltrim(part["zone"], "+-")) + _field(part["zone_minutes"])
    offset[matches(part["zone"], "^-")] *= -1
    if offset.any():
        remarks.append("times were converted to UTC")

    start = ((year - 1970) * 12 + month - 1).astype(np.int64).astype("datetime64[M]")
    date = start + (day - 1).astype(np.int64).astype("timedelta64[D]")
    real = shaped & (month >= 1) & (month <= 12) & (date.astype("datetime64[M]") == start)
    real &= (year >= 1) & (hour <= 24) & (minute < 60) & (seconds < 61)
    time = np.round(((hour * 60 + minute - offset) * 60 + seconds) * 1e6).astype(np.int64)
    return Dates(np.where(real, date + time.astype("timedelta64[us]"), _NO_DATE), remarks)


def _field(texts: pa.Array) -> np.ndarray:
    """A part of each date as a number; a month's name counts from 1, and an absent part is 0."""
    digits = pc.if_else(matches(texts, r"^\d"), texts, "0").cast(pa.float64()).to_numpy()
    names = pc.ascii_lower(pc.utf8_slice_codeunits(texts, 0, 3))
    return digits + pc.index_in(names, pa.array(MONTHS)).fill_null(-1).to_numpy() + 1
