"""Delimited UTF-8 to a rectangle of text cells, with rows of any length kept in their places."""

from array import array
from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray
from pyarrow import csv

from linreg.errors import LinregError
from linreg.support.arrays import Ints
from linreg.support.progress import steps
from linreg.tables.formats.source import check_shape
from linreg.tables.values.cells import among, blanked, mask

_PADDING = " \t\n\xa0\u2009\u202f\u3000\u200b\u200e\u200f\ufeff"
_BLOCK_BYTES = 2**23
# A file saved again with another separator gains cells such as ",,,".
_EMPTY = [mark * count for mark in ",;" for count in range(30)]


@dataclass(frozen=True)
class Grid:
    """Row i is row i + 1 of the file, as a spreadsheet would number it. Empty cells are null."""

    columns: list[pa.Array]
    lengths: NDArray[np.int16]  # the cells written in each row, empty ones included
    filled: NDArray[np.int16]  # the cells of each row that hold something
    quoted: bool  # whether a line near the top ends with a quote and the next starts with one

    def rows(self, positions: Any, width: int | None = None) -> list[list[str]]:
        index = pa.array(positions, pa.int64())
        columns = [column.take(index).to_pylist() for column in self.columns[:width]]
        return [[cell or "" for cell in row] for row in zip(*columns, strict=True)]

    def cells(self, column: int, rows: Ints) -> pa.Array:
        """A column's cells in the given rows, which ascend."""
        if len(rows) and rows[-1] - rows[0] == len(rows) - 1:
            return self.columns[column].slice(rows[0], len(rows))
        return self.columns[column].take(rows)


class _OddRows:
    """The rows of another length than the usual, packed tightly, since there may be millions."""

    def __init__(self) -> None:
        self.text = bytearray()
        self.ends, self.positions, self.lengths = array("q", [0]), array("q"), array("q")

    def __call__(self, row: Any) -> str:
        self.text += row.text.encode()
        self.ends.append(len(self.text))
        self.positions.append(row.number - 1)
        self.lengths.append(row.actual_columns)
        return "skip"

    def padded(self, separator: str, width: int) -> bytes:
        buffers = pa.py_buffer(self.ends), pa.py_buffer(self.text)
        lines = pa.LargeStringArray.from_buffers(len(self.lengths), *buffers).cast(pa.string())
        padding = pc.binary_repeat(separator, width - np.asarray(self.lengths))
        return joined(pc.binary_join_element_wise(lines, padding, "\n", ""), "")


def end_of_quotes(data: bytes) -> int:
    """Where the last line with a quote ends. Often only the names need the slower handling."""
    last = data.rfind(b'"')
    return 0 if last < 0 else max(data.find(b"\n", last), 0) or len(data)


def joined(texts: pa.Array, between: str) -> bytes:
    whole = pc.binary_join(pa.ListArray.from_arrays([0, len(texts)], texts), between)
    return bytes(whole[0].as_buffer())


def split_cells(data: bytes, separator: str, width: int) -> Grid:
    """Split text whose lines end in \\n and mostly hold `width` cells."""
    check_shape(data.count(b"\n") - 1, width)
    odd = _OddRows()
    usual = _parse(data, separator, width, odd)
    height, widest = len(usual[0]) + len(odd.lengths), max(width, max(odd.lengths, default=0))
    check_shape(height - 1, widest)
    lengths = np.full(height, width, np.int16)
    others = []
    if odd.lengths:
        lengths[np.asarray(odd.positions)] = odd.lengths
        others = _parse(odd.padded(separator, widest), separator, widest)
        # Where each row of the file stands among the odd rows followed by the usual ones.
        is_odd = lengths != width
        order = np.where(is_odd, is_odd.cumsum(), (~is_odd).cumsum() + len(odd.lengths)) - 1
        orders = pa.array(order), pa.array(order, mask=~is_odd)

    columns, filled = [], np.zeros(height, np.int16)
    for j in steps(range(widest)):
        # Popping frees each parsed column as soon as its tidy copy exists.
        chunks = [chunk for part in (others, usual) if part for chunk in part.pop(0).chunks]
        cells = _tidy(pa.concat_arrays(chunks))
        columns.append(cells.take(orders[j >= width]) if odd.lengths else cells)
        filled += mask(columns[-1].is_valid())
    return Grid(columns, lengths, filled, b'"\n"' in data[:_BLOCK_BYTES])


def _parse(data: bytes, separator: str, width: int, odd: _OddRows | None = None) -> list[Any]:
    names = [str(j) for j in range(width)]
    try:
        table = csv.read_csv(
            pa.BufferReader(data),
            # Only a single thread knows the number of a row.
            csv.ReadOptions(column_names=names, use_threads=False, block_size=_BLOCK_BYTES),
            csv.ParseOptions(
                delimiter=separator,
                newlines_in_values=True,
                ignore_empty_lines=False,
                invalid_row_handler=odd,
            ),
            csv.ConvertOptions(
                column_types=dict.fromkeys(names, pa.string()),
                check_utf8=False,
                null_values=_EMPTY[1:],
                strings_can_be_null=True,
            ),
        )
    except pa.ArrowInvalid as error:
        raise LinregError("The file is not a table: a row is megabytes long.") from error
    return list(table.columns)


def _tidy(cells: pa.Array) -> pa.Array:
    # Most columns have no byte that could be part of a space.
    if np.frombuffer(cells.buffers()[2] or b"", np.int8).min(initial=127) > ord(" "):
        return cells
    cells = pc.utf8_trim(cells, _PADDING)
    return blanked(cells, among(cells, _EMPTY))
