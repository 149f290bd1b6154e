"""Which reading options carry over: to another reading of a file, or to a second file."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

from linreg.errors import LinregError
from linreg.tables import Reading, Table

_NAMING_COLUMNS = ("numbers", "categories", "verbatim")
_ABOUT_VALUES = ("missing", "not_missing", "zero", "date_order", "keep_spellings")


def surviving_corrections(
    read: Callable[[dict[str, Any]], Table],
    options: dict[str, Any],
    before: Mapping[str, Any],
    columns_before: Sequence[str],
) -> dict[str, Any]:
    """The options, less the corrections of columns that the new reading does not have."""
    others = {name: value for name, value in options.items() if name not in _NAMING_COLUMNS}
    try:
        read(options)
    except LinregError:
        columns = list(read(others).frame.columns)
        renamed = dict(zip(columns, columns, strict=True))
        # Another encoding spells a column's name differently, and leaves it in its place.
        if options.get("encoding") != before.get("encoding") and len(columns) == len(
            columns_before
        ):
            renamed |= dict(zip(columns_before, columns, strict=True))
        for option in _NAMING_COLUMNS:
            if kept := [renamed[name] for name in options.get(option, ()) if name in renamed]:
                others[option] = kept
        return others
    return options


def for_second_file(reading: Reading) -> dict[str, Any]:
    """What a value means holds for both files. How each is saved may differ."""
    return {name: value for name, value in reading.keywords().items() if name in _ABOUT_VALUES}
