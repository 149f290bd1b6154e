"""Stata, SPSS, R, JSON and ARFF files, each parsed by its library in a process of its own."""

import json
from collections.abc import Sequence

import pyarrow as pa

from linreg.errors import LinregError
from linreg.support.limits import limits
from linreg.tables.formats.archives import Unpacked
from linreg.tables.formats.isolation import run_isolated
from linreg.tables.formats.typed import TypedColumns
from linreg.tables.notes import Notes

FRAME_FORMATS = {"stata": "Stata", "spss": "SPSS", "r": "R", "json": "JSON", "arff": "ARFF"}


def read_frame(
    file: Unpacked, encoding: str | None, numbers: Sequence[str], notes: Notes
) -> TypedColumns:
    """The columns of a table. `file` learns its name and those of the others, if it has any."""
    request = {"kind": file.kind, "sheet": file.sheet, "encoding": encoding, "numbers": numbers}
    what = f"The {FRAME_FORMATS[file.kind or '']} file"
    output = run_isolated(
        ["-m", f"{__name__}.process", json.dumps(request)],
        file.data,
        f"{what} is cut off or damaged, or holds something that cannot be read.",
        f"{what} is damaged, or unpacks to more than the limit of {limits().megabytes} MB.",
        overhead=2**30,
    )
    end = output.index(b"\n")
    found = json.loads(output[:end])
    file.choose(found.get("sheet"), found.get("sheets", []))
    if "refusal" in found:
        raise LinregError(found["refusal"])
    for sentence in found["notes"]:
        notes.add(sentence)
    batch = pa.ipc.open_stream(pa.py_buffer(output[end + 1 :])).read_next_batch()
    return TypedColumns(batch.schema.names, batch.columns, found["levels"], found["coded"])
