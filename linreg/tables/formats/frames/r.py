"""R's .rds and .rda files, through rdata's parser.

Its converter is not used on whole files: it drops columns with repeated names, knows neither dates
nor value labels, and fails over objects beside the table, such as a fitted model.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from linreg.errors import LinregError
from linreg.tables.formats.frames.columns import (
    DAY,
    Columns,
    LazyTable,
    Tables,
    category,
    dates,
    labelled,
)
from linreg.tables.formats.source import check_shape
from linreg.tables.notes import Notes

_VECTORS = ("LGL", "INT", "REAL", "STR")


def r_tables(data: bytes, encoding: str | None, notes: Notes) -> Tables:
    from rdata.parser import parse_data

    parsed = parse_data(data, extension=".rda" if data.startswith(b"RD") else ".rds")
    native = encoding or parsed.extra.encoding or "utf-8"
    tables = dict(_tables(_Object(parsed.object, native), "", notes))
    if not tables:
        raise LinregError("The R file holds no data frame or matrix.")
    return tables


@dataclass
class _Object:
    """An R object as rdata parses it."""

    node: Any
    encoding: str  # of the strings that are not marked with their own

    def __post_init__(self) -> None:
        self.type = self.node.info.type.name
        self.attributes = dict(self._pairs(self.node.attributes))

    def attribute(self, name: str) -> list[Any]:
        return self.attributes[name].values().to_pylist() if name in self.attributes else []

    def items(self) -> list[tuple[str, "_Object"]]:
        """The named parts of a list, or the objects of a workspace."""
        if self.type != "VEC":
            return list(self._pairs(self.node))
        parts = [_Object(node, self.encoding) for node in self.node.value]
        names = self.attribute("names") or [""] * len(parts)
        return [(name or "", part) for name, part in zip(names, parts, strict=True)]

    def values(self) -> pa.Array:
        if self.type == "STR":
            return pa.array([self._text(node) for node in self.node.value], pa.string())
        return pa.array(self.node.value, from_pandas=True)

    def _pairs(self, node: Any) -> Iterator[tuple[str, "_Object"]]:
        while node is not None and node.info.type.name == "LIST":
            if node.tag is not None:
                symbol = node.tag.referenced_object or node.tag
                yield self._text(symbol.value) or "", _Object(node.value[0], self.encoding)
            node = node.value[1]

    def _text(self, node: Any) -> str | None:
        if node.value is None:
            return None
        latin1, utf8 = node.info.gp & 4, node.info.gp & 8
        encoding = "utf-8" if utf8 else "latin-1" if latin1 else self.encoding
        try:
            return str(node.value, encoding)
        except (UnicodeError, LookupError) as error:
            raise LinregError(f"The R file's text is not {encoding}: set its encoding.") from error


def _tables(item: _Object, name: str, notes: Notes) -> Iterator[tuple[str, LazyTable]]:
    """The data frames and matrices, also those in plain lists, named as R would: fits$train."""
    classes = item.attribute("class")
    if "data.frame" in classes:
        parts = item.items()
        rows = max((len(part.node.value) for _, part in parts if part.type in _VECTORS), default=0)
        yield name, LazyTable(rows * len(parts), partial(_frame, item, notes))
    elif item.type in _VECTORS and len(item.attribute("dim")) == 2:
        yield name, LazyTable(len(item.node.value), partial(_matrix, item))
    elif item.type in ("LIST", "VEC") and not classes:
        for position, (key, part) in enumerate(item.items(), 1):
            yield from _tables(part, f"{name}${key or position}".removeprefix("$"), notes)


def _frame(frame: _Object, notes: Notes) -> Columns:
    row_names = frame.attributes["row.names"]
    numbers = row_names.node.value
    # R stores the row names 1 to n as NA and n or -n.
    compact = row_names.type == "INT" and len(numbers) == 2 and np.ma.is_masked(numbers)
    rows, parts = abs(int(numbers[1])) if compact else len(numbers), frame.items()
    check_shape(rows, len(parts))
    return _row_names(row_names) + [
        (name, _column(part, name, rows, notes)) for name, part in parts
    ]


def _matrix(matrix: _Object) -> Columns:
    rows, width = matrix.attribute("dim")
    check_shape(rows, width)
    names, columns = [f"V{j + 1}" for j in range(width)], []
    if "dimnames" in matrix.attributes:
        (_, down), (_, across) = matrix.attributes["dimnames"].items()
        columns = _row_names(down)
        names = across.values().fill_null("").to_pylist() if across.type == "STR" else names
    cells = matrix.values()
    return columns + [(name, cells.slice(j * rows, rows)) for j, name in enumerate(names)]


def _row_names(names: _Object) -> Columns:
    """Row names as a first column, unless they only number the rows."""
    if names.type != "STR":
        return []
    cells = names.values()
    counting = cells.to_pylist() == [str(i + 1) for i in range(len(cells))]
    return [] if counting else [("row", cells.dictionary_encode())]


def _column(column: _Object, name: str, rows: int, notes: Notes) -> pa.Array:
    if column.type not in _VECTORS or len(column.node.value) != rows:
        return pa.nulls(rows)
    classes = column.attribute("class")
    if "integer64" in classes:  # the bits of an integer, stored as those of a double
        integers = column.node.value.view(np.int64)
        return pa.array(integers, mask=integers == np.iinfo(np.int64).min)
    cells = column.values()
    if column.type == "LGL":
        return pc.if_else(cells, "TRUE", "FALSE")
    if "factor" in classes:
        levels = column.attributes["levels"].values()
        return category(levels.take(pc.subtract(cells, 1)), levels)
    if "Date" in classes:
        return dates(cells, DAY, "1970-01-01")
    if "POSIXct" in classes:
        return dates(cells, 1, "1970-01-01").cast(pa.timestamp("us", "UTC"))
    if "difftime" in classes:
        notes.about(name, f"durations are in {column.attribute('units')[0]}")
    if "haven_labelled" in classes:
        return _haven_labelled(column, cells, name, notes)
    return cells


def _haven_labelled(column: _Object, cells: pa.Array, name: str, notes: Notes) -> pa.Array:
    """A column that haven brought from SPSS or Stata, with its labels and missing values."""
    missing = pc.is_in(cells, pa.array(column.attribute("na_values"), cells.type))
    if ends := column.attribute("na_range"):
        within = pc.and_(pc.greater_equal(cells, ends[0]), pc.less_equal(cells, ends[1]))
        missing = pc.or_(missing, within)
    codes = column.attribute("labels")
    labels = column.attributes["labels"].attribute("names") if codes else []
    return labelled(
        pc.if_else(missing, None, cells), dict(zip(codes, labels, strict=True)), name, notes
    )
