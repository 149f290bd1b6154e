"""Columns from a format that stores their names and types."""

import re
from collections.abc import Container, Iterable, Sequence
from dataclasses import dataclass

import pyarrow as pa
import pyarrow.compute as pc

from linreg.errors import LinregError
from linreg.support.wording import listing
from linreg.tables.formats.source import check_bytes
from linreg.tables.notes import Notes
from linreg.tables.values.cells import blanked, mask

_PLAIN = re.compile(r"u?int|(half)?float|double|decimal|bool|(large_)?string|date|time|duration")


@dataclass(frozen=True)
class TypedColumns:
    names: list[str]
    columns: list[pa.Array]  # float64, timestamp or text
    levels: list[list[str] | None]  # of each stored category, in the file's order if it has one
    coded: Sequence[str] = ()  # the columns whose labels stand for numbers


def plain_fields(fields: Iterable[pa.Field], notes: Notes) -> list[pa.Field]:
    """The fields with one number, date or text in each cell. A note names the others."""
    plain, others = [], []
    for field in fields:
        kind = field.type.value_type if pa.types.is_dictionary(field.type) else field.type
        if _PLAIN.match(str(kind)):
            plain.append(field)
        else:
            others.append(field.name)
    if others:
        notes.add(f"Left out {listing(others)}: not a plain column of values.")
    return plain


def typed_columns(table: pa.Table, categories: Container[str], notes: Notes) -> TypedColumns:
    """Bring a table of plain fields to the three types that the reader knows."""
    if not table.num_columns or not table.num_rows:
        raise LinregError("The table is empty: it has no rows of values.")
    check_bytes(sum(_text_size(c) for column in table for c in column.chunks), "The unpacked text")
    for field in table.schema:
        if getattr(field.type, "tz", None):
            notes.about(field.name, "times were converted to UTC")
        if pa.types.is_duration(field.type):
            notes.about(field.name, "durations are in seconds")
    names = table.column_names
    levels = [_levels(table[j]) if name in categories else None for j, name in enumerate(names)]
    return TypedColumns(names, [_plain(column) for column in table], levels)


def _levels(column: pa.ChunkedArray) -> list[str]:
    if not pa.types.is_dictionary(column.type):
        return []
    stored = column.unify_dictionaries().chunk(0).dictionary
    return [str(level).strip() for level in stored.to_pylist()]


def _text_size(chunk: pa.Array) -> int:
    if "string" not in str(chunk.type):
        return 0
    if pa.types.is_dictionary(chunk.type):
        return pc.sum(pc.binary_length(chunk.dictionary).take(chunk.indices)).as_py() or 0
    return pc.sum(pc.binary_length(chunk)).as_py() or 0


def _plain(column: pa.ChunkedArray) -> pa.Array:
    if pa.types.is_dictionary(column.type):
        column = column.cast(column.type.value_type)
    cells, kind = column.combine_chunks(), column.type
    if pa.types.is_timestamp(kind) or pa.types.is_date(kind):
        return cells.cast(pa.timestamp("us"), safe=False)
    if pa.types.is_duration(kind):
        per_second = {"s": 1, "ms": 1e3, "us": 1e6, "ns": 1e9}[kind.unit]
        return pc.divide(cells.cast(pa.int64()).cast(pa.float64(), safe=False), per_second)
    if pa.types.is_floating(kind):
        return cells.cast(pa.float64())
    if pa.types.is_integer(kind):
        extremes = pc.min_max(cells).as_py().values()
        # Longer integers go the way of text, where codes are told from quantities.
        if all(abs(extreme or 0) <= 2**53 for extreme in extremes):
            return cells.cast(pa.float64())
    cells = pc.utf8_trim_whitespace(cells.cast(pa.string()))
    return blanked(cells, mask(pc.equal(cells, "")))
