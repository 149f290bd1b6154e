"""Dates as features: a trend in years, a month and a weekday."""

from datetime import date, tzinfo

import numpy as np
import pandas as pd
from pandas.api.types import infer_dtype

from linreg.design import inputs
from linreg.errors import LinregError
from linreg.support.arrays import Floats

# Spelt out, since the calendar module's names change with the locale.
CALENDAR = {
    "month": ("Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec"),
    "weekday": ("Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun"),
}
_ORIGIN = np.datetime64("1970-01-01", "us")
_YEAR = np.timedelta64(int(365.25 * 86_400), "s")


def holds_dates(column: pd.Series) -> bool:
    """Whether the cells are timestamps or `date` objects. Text is not."""
    if column.dtype.kind == "M":
        return True
    return column.dtype == object and infer_dtype(column) in ("date", "datetime", "datetime64")


def read_dates(column: pd.Series) -> pd.Series:
    """Timestamps, from dates of any type or from ISO 8601 text; NaT for any other cell."""
    if isinstance(column.dtype, pd.DatetimeTZDtype | np.dtypes.DateTime64DType):
        return column
    cells = column.astype(object)
    cells = cells.where([isinstance(cell, str | date | np.datetime64) for cell in cells])
    zones = {getattr(cell, "tzinfo", None) for cell in cells.dropna()}
    try:
        return pd.to_datetime(cells, format="ISO8601", errors="coerce", utc=len(zones) > 1)
    except ValueError:  # text with several offsets from UTC
        return pd.to_datetime(cells, format="ISO8601", errors="coerce", utc=True)


def as_dates(column: pd.Series, feature: str) -> pd.Series:
    """As `read_dates`, but a cell that is neither a date nor missing is refused."""
    found = read_dates(column)
    if found is not column and (unread := (found.isna() & column.notna()).to_numpy()).any():
        at = int(unread.argmax())
        raise LinregError(
            f"Column '{feature}' needs dates, such as 2024-03-31, but row "
            f"{inputs.row_number(column, at)} holds '{column.iloc[at]}'."
        )
    return found


def in_zone(column: pd.Series, zone: tzinfo | None) -> pd.Series:
    """On the clock of the training rows. A time without a zone is taken to be on it already."""
    if column.dt.tz is None and zone is not None:
        summer = np.ones(len(column), bool)
        return column.dt.tz_localize(zone, ambiguous=summer, nonexistent="shift_forward")
    return column.dt.tz_localize(None) if zone is None else column.dt.tz_convert(zone)


def years(column: pd.Series) -> Floats:
    """The trend: years of 365.25 days since the start of 1970."""
    instants = column if column.dt.tz is None else column.dt.tz_convert(None)
    return (instants.to_numpy().astype("M8[us]") - _ORIGIN) / _YEAR


def from_years(trend: Floats, zone: tzinfo | None) -> pd.DatetimeIndex:
    """The inverse of `years`, to the millisecond."""
    elapsed = np.round(np.asarray(trend) * (_YEAR / np.timedelta64(1, "ms"))).astype("m8[ms]")
    instants = pd.DatetimeIndex(_ORIGIN + elapsed)
    return instants if zone is None else instants.tz_localize("UTC").tz_convert(zone)


def written(moment: pd.Timestamp) -> str:
    """In ISO 8601, with no time at midnight."""
    return str(moment.tz_localize(None)).removesuffix(" 00:00:00")


def calendar_labels(column: pd.Series, part: str) -> pd.Series:
    """Each date's month or weekday, as a category in calendar order."""
    codes = column.dt.month - 1 if part == "month" else column.dt.day_of_week
    labels = pd.Categorical.from_codes(codes.fillna(-1).astype(int), CALENDAR[part])
    return pd.Series(labels, column.index)
