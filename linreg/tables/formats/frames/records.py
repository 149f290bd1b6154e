"""JSON: a list of records, one record a line, or an object that holds such lists or columns."""

import json
import re
from collections.abc import Iterator
from functools import partial
from typing import Any

import pandas as pd
import pyarrow as pa

from linreg.errors import LinregError
from linreg.tables.formats.frames.columns import Columns, LazyTable, Tables
from linreg.tables.formats.source import check_shape
from linreg.tables.notes import Notes

_SPACE = re.compile(r"\s*")


def json_tables(data: bytes, encoding: str | None, notes: Notes) -> Tables:
    encoding = encoding or json.detect_encoding(data)
    try:
        values = list(_values(data.decode(encoding).removeprefix("\ufeff").strip()))
    except json.JSONDecodeError as error:
        raise LinregError(
            f"The JSON file is cut off or damaged at line {error.lineno}, column {error.colno}."
        ) from error
    except (UnicodeError, LookupError) as error:
        raise LinregError(f"The JSON file is not {encoding} text: set its encoding.") from error
    tables = dict(_tables(values[0], "")) if len(values) == 1 else {}
    if not (tables := tables or dict(_tables(values, ""))):
        raise LinregError('The JSON file holds no list of records, such as [{"x": 1, "y": 2}].')
    return tables


def _values(text: str) -> Iterator[Any]:
    """The JSON values that follow one another. An integer too long for a float stays text."""
    decoder = json.JSONDecoder(parse_int=lambda digits: digits if len(digits) > 15 else int(digits))
    position = 0
    while position < len(text):
        value, position = decoder.raw_decode(text, position)
        position = _SPACE.match(text, position).end()  # type: ignore[union-attr]
        yield value


def _tables(value: Any, name: str) -> Iterator[tuple[str, LazyTable]]:
    """The tables in a value, named by the keys that lead to them: results.rows."""
    if isinstance(value, list):
        if value and all(isinstance(record, dict) for record in value):
            yield name, LazyTable(sum(map(len, value)), partial(_from_records, value))
    elif isinstance(value, dict) and value:
        if all(map(_is_column, value.values())) and len(set(map(len, value.values()))) == 1:
            yield name, LazyTable(sum(map(len, value.values())), partial(_from_columns, value))
        else:
            for key, part in value.items():
                yield from _tables(part, f"{name}.{key}" if name else key)


def _is_column(value: Any) -> bool:
    """Whether it is a list of plain values, or such values by row number, as pandas writes."""
    if isinstance(value, dict) and all(key.isdecimal() for key in value):
        value = list(value.values())
    return isinstance(value, list) and not any(isinstance(cell, list | dict) for cell in value)


def _from_records(records: list[dict[str, Any]]) -> Columns:
    # Records with different keys span far more cells than they hold, so the keys are counted first.
    names = dict.fromkeys(key for record in records for key in _keys(record))
    check_shape(len(records), len(names))
    frame = pd.json_normalize(records)
    return [(name, _cells(frame[name])) for name in names]


def _keys(record: dict[str, Any]) -> Iterator[str]:
    for key, value in record.items():
        if isinstance(value, dict):
            yield from (f"{key}.{inner}" for inner in _keys(value))
        else:
            yield key


def _from_columns(columns: dict[str, Any]) -> Columns:
    rows = {key for column in columns.values() if isinstance(column, dict) for key in column}
    check_shape(max(len(rows), *map(len, columns.values())), len(columns))
    return [(name, _cells(column)) for name, column in pd.DataFrame(columns).items()]


def _cells(column: pd.Series) -> pa.Array:
    """Numbers if all values are, and otherwise text, which is read as in a text file."""
    if column.dtype.kind in "if":
        return pa.array(column.to_numpy(float), from_pandas=True)
    if any(isinstance(cell, list | dict) for cell in column):
        return pa.nulls(len(column))
    texts = [None if pd.isna(c) else c if isinstance(c, str) else json.dumps(c) for c in column]
    return pa.array(texts, pa.string())
