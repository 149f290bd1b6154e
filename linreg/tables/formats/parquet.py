"""Parquet files: columns that already have a type."""

from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from linreg.tables.formats.archives import refusing_damage
from linreg.tables.formats.source import check_bytes, check_shape
from linreg.tables.formats.typed import TypedColumns, plain_fields, typed_columns
from linreg.tables.notes import Notes


@refusing_damage(
    "The Parquet file is cut off or damaged.", pa.ArrowException, LookupError, TypeError
)
def read_parquet(data: bytes, notes: Notes) -> TypedColumns:
    file = pq.ParquetFile(pa.BufferReader(data))
    about, schema = file.metadata, file.schema_arrow
    groups = [about.row_group(i) for i in range(about.num_row_groups)]
    check_shape(max(about.num_rows, sum(group.num_rows for group in groups)), about.num_columns)
    check_bytes(sum(group.total_byte_size for group in groups), "The unpacked Parquet file")
    fields = plain_fields([f for f in schema if not f.name.startswith("__index_level_")], notes)
    wanted = list(dict.fromkeys(field.name for field in fields))
    file = pq.ParquetFile(
        pa.BufferReader(data),
        metadata=about,
        read_dictionary=wanted,  # so that a long text that repeats is measured, not multiplied
        coerce_int96_timestamp_unit="us",  # nanoseconds overflow after the year 2262
    )
    table = file.read(wanted if len(fields) < len(schema) else None, use_threads=False)
    table.validate(full=True)
    pandas = dict(schema.pandas_metadata or {})
    # Arrow restores only categories of text. Those of numbers are known from pandas' record.
    categories = {field.name for field in fields if pa.types.is_dictionary(field.type)} | {
        c["field_name"] for c in pandas.get("columns", []) if c["pandas_type"] == "categorical"
    }
    return typed_columns(_index_first(table, pandas.get("index_columns", [])), categories, notes)


def _index_first(table: pa.Table, index: list[Any]) -> pa.Table:
    """pandas stores a named index last, where it would be the target, or only as a range."""
    for level in reversed(index):
        if level in table.column_names:
            table = table.drop_columns(level).add_column(0, level, table[level])
        elif isinstance(level, dict) and level["name"]:
            values = float(level["start"]) + float(level["step"]) * np.arange(len(table))
            table = table.add_column(0, str(level["name"]), [values])
    return table
