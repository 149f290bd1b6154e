"""Parquet files: columns that already have a type."""

import re
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from linreg.errors import LinregError
from linreg.support.wording import listing
from linreg.tables.formats.source import check_bytes, check_shape
from linreg.tables.notes import Notes
from linreg.tables.values.cells import blanked, mask

_UNPACKED = "The unpacked Parquet file"


def read_parquet(data: bytes, notes: Notes) -> tuple[list[str], list[pa.Array], list[int]]:
    """The names, the columns (as float64, timestamp or text) and which of them are categories."""
    try:
        return _read(data, notes)
    except LinregError:
        raise
    except (pa.ArrowException, OSError, ValueError, LookupError, TypeError) as error:
        raise LinregError("The Parquet file is cut off or damaged.") from error


def _read(data: bytes, notes: Notes) -> tuple[list[str], list[pa.Array], list[int]]:
    file = pq.ParquetFile(pa.BufferReader(data))
    about, schema = file.metadata, file.schema_arrow
    groups = [about.row_group(i) for i in range(about.num_row_groups)]
    check_shape(max(about.num_rows, sum(group.num_rows for group in groups)), about.num_columns)
    check_bytes(sum(group.total_byte_size for group in groups), _UNPACKED)
    unusable = {field.name for field in schema if not _usable(field)}
    if unusable:
        notes.add(f"Left out {listing(sorted(unusable))}: not a plain column of values.")
    if zoned := [field.name for field in schema if getattr(field.type, "tz", None)]:
        notes.add(f"In {listing(zoned)}, times were converted to UTC.")
    fields = [field for field in schema if field.name not in unusable]
    wanted = list(dict.fromkeys(field.name for field in fields))
    # As a dictionary, a long text that repeats is measured before it is multiplied.
    file = pq.ParquetFile(pa.BufferReader(data), metadata=about, read_dictionary=wanted)
    table = file.read(wanted if unusable else None, use_threads=False)
    table.validate(full=True)
    check_bytes(sum(_text_size(chunk) for column in table for chunk in column.chunks), _UNPACKED)
    categories = {f.name for f in fields if pa.types.is_dictionary(f.type)}
    table = _index_first(table, dict(schema.pandas_metadata or {}).get("index_columns", []))
    names = table.column_names
    columns = [_plain(column) for column in table]
    return names, columns, [j for j, name in enumerate(names) if name in categories]


def _index_first(table: pa.Table, index: list[Any]) -> pa.Table:
    """pandas stores a named index last, where it would be the target, or only as a range."""
    for level in reversed(index):
        if level in table.column_names:
            table = table.drop_columns(level).add_column(0, level, table[level])
        elif isinstance(level, dict) and level["name"]:
            values = float(level["start"]) + float(level["step"]) * np.arange(len(table))
            table = table.add_column(0, str(level["name"]), [values])
    return table


def _usable(field: pa.Field) -> bool:
    kind = field.type.value_type if pa.types.is_dictionary(field.type) else field.type
    plain = r"u?int|(half)?float|double|decimal|bool|(large_)?string|date|time|duration"
    return bool(re.match(plain, str(kind))) and not field.name.startswith("__index_level_")


def _text_size(chunk: pa.Array) -> int:
    if not pa.types.is_dictionary(chunk.type) or "string" not in str(chunk.type.value_type):
        return 0
    return pc.sum(pc.binary_length(chunk.dictionary).take(chunk.indices)).as_py() or 0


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
