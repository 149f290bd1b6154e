"""A script: a file on standard input becomes a line of JSON and an Arrow stream on output."""

import json
import sys
from collections.abc import Callable
from functools import partial
from typing import Any, BinaryIO

import pyarrow as pa

from linreg.errors import LinregError
from linreg.support.wording import listing, quoted
from linreg.tables.formats.frames.arff import arff_tables
from linreg.tables.formats.frames.columns import Tables
from linreg.tables.formats.frames.r import r_tables
from linreg.tables.formats.frames.records import json_tables
from linreg.tables.formats.frames.stata_spss import labelled_tables
from linreg.tables.formats.typed import plain_fields, typed_columns
from linreg.tables.notes import Notes

_PARSERS: dict[str, Callable[[bytes, str | None, Notes], Tables]] = {
    "stata": partial(labelled_tables, "stata"),
    "spss": partial(labelled_tables, "spss"),
    "r": r_tables,
    "json": json_tables,
    "arff": arff_tables,
}


def convert(request: dict[str, Any], data: bytes, output: BinaryIO) -> None:
    found: dict[str, Any] = {}
    notes, batch = Notes(), None
    try:
        tables = _PARSERS[request["kind"]](data, request["encoding"], notes)
        name = max(tables, key=lambda name: tables[name].cells)
        if list(tables) != [""]:
            found["sheets"] = list(tables)
            name = found["sheet"] = name if request["sheet"] is None else request["sheet"]
        if name not in tables:
            raise LinregError(
                f"There is no table {quoted(name)}; the file has {listing([*tables])}."
            )
        stored = tables[name].columns()
        found["coded"] = [column for column, cells in stored if pa.types.is_struct(cells.type)]
        columns = [
            (column, _labels_or_codes(cells, column in request["numbers"]))
            for column, cells in stored
        ]
        fields = [pa.field(name, cells.type) for name, cells in columns]
        plain = plain_fields(fields, notes)
        kept = set(plain)
        arrays = [cells for field, (_, cells) in zip(fields, columns, strict=True) if field in kept]
        categories = {field.name for field in plain if pa.types.is_dictionary(field.type)}
        typed = typed_columns(pa.table(arrays, schema=pa.schema(plain)), categories, notes)
        found |= {"notes": notes.sentences(), "levels": typed.levels}
        batch = pa.record_batch(typed.columns, names=typed.names)
    except LinregError as error:
        found["refusal"] = str(error)
    output.write(json.dumps(found).encode() + b"\n")
    if batch is not None:
        with pa.ipc.new_stream(output, batch.schema) as stream:
            stream.write(batch)


def _labels_or_codes(cells: pa.Array, as_numbers: bool) -> pa.Array:
    if not pa.types.is_struct(cells.type):
        return cells
    return cells.field("codes" if as_numbers else "labels")


if __name__ == "__main__":
    convert(json.loads(sys.argv[1]), sys.stdin.buffer.read(), sys.stdout.buffer)
