"""Delimited UTF-8 to a rectangle of text cells, with rows of any length kept in their places."""

from array import array
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv

from linreg.arrays import Ints
from linreg.errors import LinregError
from linreg.progress import steps
from linreg.tables.cells import blanked, mask
from linreg.tables.source import check_shape

_PADDING = " \t\n\xa0\u2009\u202f\u3000\u200b\u200e\u200f\ufeff"
_BLOCK_BYTES = 2**23
_LEFTOVER_COMMAS = pa.array([mark * count for mark in ",;" for count in range(30)])


@dataclass(frozen=True)
class Grid:
    """Row i is row i + 1 of the file, as a spreadsheet would number it. Empty cells are null."""

    columns: list[pa.Array]
    lengths: Ints  # the cells written in each row, empty ones included
    filled: Ints  # the cells of each row that hold something

    def rows(self, positions: Any, width: int | None = None) -> list[list[str]]:
        index = pa.array(positions, pa.int64())
        columns = [column.take(index).to_pylist() for column in self.columns[:width]]
        return [[cell or "" for cell in row] for row in zip(*columns, strict=True)]

    def cells(self, column: int, rows: Ints) -> pa.Array:
        """A column's cells in the given rows, which ascend."""
        if len(rows) and rows[-1] - rows[0] == len(rows) - 1:
            return self.columns[column].slice(rows[0], len(rows))
        return self.columns[column].take(rows)


def split_cells(data: bytes, separator: str, width: int) -> Grid:
    """Split text whose lines end in \\n and mostly hold `width` cells."""
    check_shape(data.count(b"\n") - 1, width)
    odd_text: dict[int, bytearray] = defaultdict(bytearray)
    odd_rows: dict[int, array[int]] = defaultdict(lambda: array("q"))

    def set_aside(row: Any) -> str:
        odd_text[row.actual_columns] += row.text.encode() + b"\n"
        odd_rows[row.actual_columns].append(row.number - 1)
        return "skip"

    usual = _parse(data, separator, width, set_aside)
    height = len(usual[0]) + sum(map(len, odd_rows.values()))
    widest = max([width, *odd_rows])
    check_shape(height - 1, widest)
    lengths = np.full(height, width)
    for length, rows in odd_rows.items():
        lengths[np.asarray(rows)] = length
    parts = {width: usual} | {n: _parse(text, separator, n) for n, text in odd_text.items()}
    places = {length: np.flatnonzero(lengths == length) for length in parts}

    columns, filled = [], np.zeros(height, np.intp)
    for j in steps(range(widest)):
        present = [length for length in parts if length > j]
        # Popping frees each parsed column as soon as its tidy copy exists.
        cells = _tidy(pa.concat_arrays([c for n in present for c in parts[n].pop(0).chunks]))
        if odd_rows:
            order = np.full(height, -1)
            order[np.concatenate([places[length] for length in present])] = np.arange(len(cells))
            cells = cells.take(pa.array(order, mask=order < 0))
        columns.append(cells)
        filled += mask(cells.is_valid())
    return Grid(columns, lengths, filled)


def _parse(
    data: bytes | bytearray, separator: str, width: int, odd: Callable[[Any], str] | None = None
) -> list[pa.ChunkedArray]:
    names = [str(j) for j in range(width)]
    try:
        table = csv.read_csv(
            # Arrow drops a leading byte-order mark, which is harmless: it is padding here too.
            pa.BufferReader(data),
            # Only a single thread knows the number of a row.
            csv.ReadOptions(column_names=names, use_threads=False, block_size=_BLOCK_BYTES),
            csv.ParseOptions(
                delimiter=separator,
                newlines_in_values=True,
                ignore_empty_lines=False,
                invalid_row_handler=odd,
            ),
            csv.ConvertOptions(column_types=dict.fromkeys(names, pa.string()), check_utf8=False),
        )
    except pa.ArrowInvalid as error:
        raise LinregError("The file is not a table: a row is megabytes long.") from error
    return [
        column if column.num_chunks else pa.chunked_array([[]], pa.string()) for column in table
    ]


def _tidy(cells: pa.Array) -> pa.Array:
    cells = pc.utf8_trim(cells, _PADDING)
    # A file saved again with another separator gains cells such as ",,,".
    return blanked(cells, mask(pc.is_in(cells, _LEFTOVER_COMMAS)))
