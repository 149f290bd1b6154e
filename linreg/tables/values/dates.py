"""Dates, times and durations in the usual spellings."""

import re

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from linreg.support.arrays import Floats
from linreg.support.wording import quoted
from linreg.tables.notes import Notes
from linreg.tables.values.cells import DATE, DURATION, MONTHS, cast_all, matches, parts
from linreg.tables.values.numerals import Numbers

YEAR_AND_MONTH = r"^((?:1[89]|20)\d\d)-(0[1-9]|1[0-2])$"
_NO_DATE = np.datetime64("NaT", "us")
_DAY_ZERO = np.datetime64("1899-12-30", "us")
_DATE_NAME = re.compile(
    r"(?i)(?:^|[\W_])(?<!\bto.)(?<!_to_)(?:date|datum|fecha|timestamp|y+mmdd)$|^date[\W_]|日期$"
)


def read_dates(cells: pa.Array, name: str, order: str | None, notes: Notes) -> np.ndarray | None:
    """The dates, with NaT for a few cells that are none; None if many are none."""
    if (values := cast_all(cells, pa.timestamp("us"))) is not None:
        return np.asarray(values)
    encoded = cells.dictionary_encode()
    written = pc.replace_substring_regex(encoded.dictionary, YEAR_AND_MONTH, r"\1-\2-01")
    readings, zoned = _spelled_dates(written)
    if order != "year first" and not _may_start_with_year(*readings.values()):
        readings.pop("year first", None)
    day, *others = readings.values()
    either = np.any([day.view(np.int64) != other.view(np.int64) for other in others], axis=0)
    # The evidence, strongest first: dates that exist only one way round, the user, even steps.
    proof = {
        way: (-np.isnat(dates).sum(), way == order, _step_evenly(dates))
        for way, dates in readings.items()
    }
    # Software that writes the month first does not use dots, and seldom pads with zeros.
    dotted, padded = (matches(written, p)[either].all() for p in (r"^\d+\.", r"^\d\d.\d\d\D"))
    usual = "day first" if dotted or padded else "month first"
    ways = sorted(readings, key=lambda way: (proof[way], way == usual), reverse=True)
    dates = np.append(readings[ways[0]], _NO_DATE)[encoded.indices.fill_null(-1)]
    if np.isnat(dates).sum() - cells.null_count > max(0.1 * (len(cells) - cells.null_count), 1):
        return None
    if either.any():
        notes.about(name, f"dates were read {ways[0]}")
        ways = [way for way in ways if proof[way] == proof[ways[0]]]
        if len(ways) > 1 and not dotted:
            example = quoted(written[int(either.argmax())].as_py())
            answers = {way.capitalize(): {"date_order": way} for way in ways}
            rival = "the year" if "year first" in ways else "the month"
            notes.ask(f"does {example} have the day first, or {rival}?", answers, name)
    if zoned:
        notes.about(name, "times were converted to UTC")
    return dates


def _may_start_with_year(*readings: np.ndarray) -> bool:
    """Whether the last reading, of 23-01-05 as 2023, gives more dates or closer ones."""
    *usual, own = [(np.isnat(d).sum(), np.fmax.reduce(d) - np.fmin.reduce(d)) for d in readings]
    return all(own < other for other in usual)


def _step_evenly(dates: np.ndarray) -> bool:
    """Whether three or more days follow at equal steps of days or months, or each working day."""
    days = np.unique(dates[~np.isnat(dates)].astype("datetime64[D]"))
    if len(days) < 3:
        return False
    months = days.astype("datetime64[M]")
    monthly = len(set(np.diff(months))) == len(set(days - months)) == 1
    working = (np.busday_count(days[:-1], days[1:]) == 1).all()
    return bool(monthly or working or len(set(np.diff(days))) == 1)


def numbered_dates(values: Floats, name: str, notes: Notes) -> np.ndarray | None:
    """Numbers such as 20240115; under a name that says date, a spreadsheet's 45306 too."""
    low, high, named = np.fmin.reduce(values), np.fmax.reduce(values), _DATE_NAME.search(name)
    if named and 20_000 <= low <= high < 73_000:  # 1954 to 2099
        notes.about(name, "numbers were read as a spreadsheet's dates")
        return np.asarray(_DAY_ZERO + np.round(values * 86_400).astype("timedelta64[s]"))
    # One such number in 27 is a date by chance, so three different ones are proof.
    if 1800_00_00 < low <= high < 2100_00_00 and (named or len(np.unique(values)) >= 3):
        digits = pa.array(values, from_pandas=True).cast(pa.string())
        dashed = pc.replace_substring_regex(digits, r"^(....)(..)", r"\1-\2-")
        if (dates := cast_all(dashed, pa.timestamp("us"))) is not None:
            notes.about(name, "numbers were read as year, month and day")
            return np.asarray(dates)
    return None


def read_durations(cells: pa.Array) -> Numbers | None:
    """A column of 1:30:00 in seconds. One of 20:30 is in the unit before the colon: 20.5."""
    if 2 * matches(top := cells.drop_null()[:100], DURATION).sum() <= len(top):
        return None
    part = parts(cells, DURATION)
    days, first, second, third = (_field(part[n]) for n in ("days", "first", "second", "third"))
    fraction = _field(pc.replace_substring_regex(part["fraction"], "^.", "0."))
    full, timed = matches(part["third"], "."), matches(part["first"], ".")
    # A stopwatch goes from 59:30 to 1:00:10, where a clock goes from 08:30 to 08:30:10.
    clock = ~full & matches(cells, r"^\d\d:\d\d:").any() & (fraction == 0)
    values = np.where(full | clock, 60 * (60 * first + second) + third, 60 * first + second)
    values = np.where(timed, 86_400 * days + values + fraction, np.nan)
    values[matches(part["sign"], "-")] *= -1
    unit, words = "s", "seconds"
    if not full.any() and not fraction.any():
        values, unit, words = values / 60, "h or min", "the hours or minutes before the colon"
    example = f"{quoted(cells.filter(timed)[0].as_py())} is {values[timed][0]:.15g}"
    return Numbers(values, {f"times were read as numbers, in {words}": example}, unit)


def _spelled_dates(cells: pa.Array) -> tuple[dict[str, np.ndarray], bool]:
    """The dates for each order of day and month, and whether a time had to be moved to UTC."""
    part = parts(cells, DATE)
    first, second, third = (_field(part[name]) for name in ("first", "second", "third"))
    year_first = matches(part["first"], r"^\d{4}")
    name_first, name_second = (matches(part[name], r"^\D") for name in ("first", "second"))
    short_year = ~year_first & matches(part["third"], r"^\d\d$")
    numeric = ~(year_first | name_first | name_second)
    # 1.2.10 is a version and 1 2 2020 is three numbers.
    shaped = year_first | short_year | (third >= 1000)
    shaped &= ~(short_year & matches(cells, r"^(\d\.\d\d?|\d\d\.\d)\."))
    shaped &= name_first | name_second | ~matches(part["mark"], "^ ")

    hour, minute, seconds = (_field(part[name]) for name in ("hour", "minute", "seconds"))
    hour = np.where(matches(part["half"], "."), hour % 12, hour)
    hour += 12 * matches(part["half"], "^[pP]")
    offset = 60 * _field(pc.utf8_ltrim(part["zone"], "+-")) + _field(part["zone_minutes"])
    offset[matches(part["zone"], "^-")] *= -1
    shaped &= (hour <= 24) & (minute < 60) & (seconds < 61)
    time = np.round(((hour * 60 + minute - offset) * 60 + seconds) * 1e6).astype("timedelta64[us]")

    # For each order, the cells that start with their month, and those that start with their year.
    orders = {"day first": (name_first, year_first)}
    orders["month first"] = (name_first | numeric, year_first)
    if matches(cells, r"^\d\d[-/]\d\d[-/]\d\d\b").all():
        orders["year first"] = (name_first, numeric)
    readings = {}
    for way, (month_leads, year_leads) in orders.items():
        year = np.where(year_leads, first, third)
        year += short_year * np.where(year < 50, 2000, 1900)
        month = np.where(month_leads, first, second)
        day = np.where(year_leads, third, np.where(month_leads, second, first))
        start = ((year - 1970) * 12 + month - 1).astype(np.int64).astype("datetime64[M]")
        date = start + (day - 1).astype("timedelta64[D]")
        real = (year >= 1) & (month >= 1) & (month <= 12) & (date.astype("datetime64[M]") == start)
        readings[way] = np.where(shaped & real, date + time, _NO_DATE)
    return readings, bool(offset.any())


def _field(texts: pa.Array) -> np.ndarray:
    """A part of each date as a number; a month's name counts from 1, and an absent part is 0."""
    digits = pc.if_else(matches(texts, r"^\d"), texts, "0").cast(pa.float64()).to_numpy()
    names = pc.ascii_lower(pc.utf8_slice_codeunits(texts, 0, 3))
    return digits + pc.index_in(names, pa.array(MONTHS)).fill_null(-1).to_numpy() + 1
