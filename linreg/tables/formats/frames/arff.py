"""Weka's ARFF files: declared attributes above comma-separated rows, which pandas splits.

SciPy's reader refuses string attributes and accented labels, and takes the quoting of all rows
from the first.
"""

import io
import re
from contextlib import suppress

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from linreg.errors import LinregError
from linreg.support.wording import quoted
from linreg.tables.formats.delimited import to_utf8
from linreg.tables.formats.frames.columns import LazyTable, Tables, category
from linreg.tables.formats.source import check_shape
from linreg.tables.notes import Notes

_LEVEL = re.compile(r"""'[^']*'|"[^"]*"|[^\s,}][^,}]*""")
_ATTRIBUTE = re.compile(r"""(?im)^[ \t]*@attribute\s+('(?:\\.|[^'\\])*'|"[^"]*"|[^\s{]+)\s*(.*)""")
_DATE_FIELDS = {"yyyy": "%Y", "MM": "%m", "dd": "%d", "HH": "%H", "mm": "%M", "ss": "%S"}


def arff_tables(data: bytes, encoding: str | None, notes: Notes) -> Tables:
    text = re.sub(r"\r\n?", "\n", to_utf8(data, encoding)[0].decode())
    header, *rest = re.split(r"(?im)^[ \t]*@data\b", text, maxsplit=1)
    attributes = _ATTRIBUTE.findall(header)
    rows = re.sub(r"(?m)^[ \t]*(%.*)?\n", "", "".join(rest) + "\n")
    if not attributes or not rows:
        raise LinregError("The ARFF file is cut off or empty: it has no attributes or no rows.")
    if re.search(r"(?m)^[ \t]*\{", rows) or any(
        "relational" in k[:10].lower() for _, k in attributes
    ):
        raise LinregError("The ARFF file is sparse or relational. Save it from Weka as CSV.")
    check_shape(rows.count("\n"), len(attributes))
    quote = re.search(r"""(?m)(?:^|,)[ \t]*(['"])""", rows)
    uneven = LinregError(
        f"The ARFF file is cut off or damaged: not every row has {len(attributes)} values."
    )
    try:
        frame = pd.read_csv(
            io.StringIO(rows),
            header=None,
            dtype=str,
            keep_default_na=False,
            sep="," if "," in rows else r"\s+",
            quotechar=quote[1] if quote else "'",
            escapechar="\\",
            skipinitialspace=True,
            comment="%",
        )
    except pd.errors.ParserError as error:
        raise uneven from error
    # pandas fills a short row up with empty cells, which only a string attribute may have.
    padded = frame.iloc[:, -1].eq("").any() and not attributes[-1][1].lower().startswith("string")
    if frame.shape[1] != len(attributes) or padded:
        raise uneven
    names = [_unquoted(name) for name, _ in attributes]
    columns = [
        (names[j], _cells(frame[j], names[j], kind)) for j, (_, kind) in enumerate(attributes)
    ]
    return {"": LazyTable(frame.size, lambda: columns)}


def _unquoted(text: str) -> str:
    return re.sub(r"\\(.)", r"\1", text[1:-1]) if text.startswith(("'", '"')) else text


def _cells(written: pd.Series, name: str, kind: str) -> pa.Array:
    cells = pc.utf8_trim_whitespace(pa.array(written.to_numpy(object), pa.string()))
    cells = pc.if_else(pc.equal(cells, "?"), None, cells)
    if kind.startswith("{"):
        declared = [_unquoted(level.strip()) for level in _LEVEL.findall(kind.strip()[1:])]
        levels = dict.fromkeys([*declared, *cells.unique().to_pylist()])
        return category(cells, pa.array(list(levels), pa.string()))
    if kind.lower().startswith(("numeric", "real", "integer")):
        try:
            return cells.cast(pa.float64())
        except pa.ArrowInvalid as error:
            raise LinregError(
                f"The ARFF file is damaged: {quoted(name)} is declared numeric but holds text."
            ) from error
    if kind.lower().startswith("date") and (pattern := _unquoted(kind[4:].strip())):
        pattern = re.sub("|".join(_DATE_FIELDS), lambda field: _DATE_FIELDS[field[0]], pattern)
        with suppress(ValueError):  # any other pattern is left to the reading of dates in text
            parsed = pd.to_datetime(cells.to_pandas(), format=pattern.replace("'", ""))
            return pa.array(parsed)
    return cells
