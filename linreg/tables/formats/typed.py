"""Columns from a format that stores their names and types."""

from dataclasses import dataclass

import pyarrow as pa


@dataclass(frozen=True)
class TypedColumns:
    names: list[str]
    columns: list[pa.Array]  # float64, timestamp or text
    categories: list[int]  # the positions of the columns that are stored as categories
