"""Text files: the encoding, the separator and the quotes."""

import codecs
import csv
import io
import re
from collections import Counter
from contextlib import suppress
from itertools import islice, takewhile

import chardet
import pyarrow as pa
import pyarrow.compute as pc

from linreg.errors import LinregError
from linreg.tables.formats.aligned import aligned_to_tabs
from linreg.tables.formats.grid import Grid, end_of_quotes, split_cells
from linreg.tables.formats.source import check_shape
from linreg.tables.notes import Notes
from linreg.tables.reading import WHITESPACE
from linreg.tables.values.cells import VALUES, Look, look, matches

_SEPARATORS = {"\t": "tabs", ";": "semicolons", "|": "pipes", ",": "commas", WHITESPACE: "spaces"}
# Each further code page on this list would cost right answers for cp1252 on short files.
_ENCODINGS = ("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252", "gbk")
_CONTROLS = bytes([*range(9), 11, 12, *range(14, 32)])
_SAMPLE_ROWS, _SAMPLE_BYTES, _SAMPLE_CELLS = 200, 2**20, 30
_SEPARATOR_LINE = re.compile(rb'"?sep=([\t -~])"?[,;\t]*\n', re.IGNORECASE)
_UNSPLIT = re.compile(r"[,;|\t]|\d\s+[-+]?[\d.]")


def read_text(
    data: bytes, encoding: str | None, separator: str | None, notes: Notes
) -> tuple[Grid, str, str]:
    """The cells of a text file, and the encoding and separator that were used."""
    data, encoding = to_utf8(data, encoding)
    data = _plain_lines(data)
    if not encoding.startswith("utf"):
        notes.add(f"The text is not Unicode and was read as {encoding}: check accents and symbols.")
    if declared := _SEPARATOR_LINE.match(data):
        data = data[declared.end() - 1 :]
        separator = separator or declared[1].decode()
        notes.left_out([1], "it names the separator")
    if separator is None:
        separator = _guess_separator(_sample(data))
        if separator != "," and (separator == WHITESPACE or separator.encode() in data):
            notes.add(f"Cells are separated by {_SEPARATORS[separator]}.")
    mark = separator
    if separator == WHITESPACE:
        data, mark = aligned_to_tabs(data), "\t"
    data = _checked_quotes(data, mark)
    ended = data.endswith(b"\n")
    # Counting first spares splitting a huge line only to refuse it.
    first_line = data[:_SAMPLE_BYTES].lstrip(b"\n").partition(b"\n")[0]
    check_shape(0, re.sub(rb'"[^"]*"', b"", first_line).count(mark.encode()) + 1)
    width = _usual_width(_rows(_sample(data), mark))
    grid = split_cells(data if ended else data + b"\n", mark, width)
    if b'"' in data and len(grid.lengths) < data.count(b"\n") + (not ended):
        notes.add("Some quoted cells run over several lines; each was read as one cell.")
    if not ended:
        _check_last_row(grid)
    return grid, encoding, separator


def to_utf8(data: bytes, encoding: str | None) -> tuple[bytes, str]:
    if encoding is None:
        found = chardet.detect(data, include_encodings=_ENCODINGS, max_bytes=len(data) or 1)
        encoding = (found["encoding"] or "ascii").replace("ascii", "utf-8")
    try:
        return data.decode(encoding).encode(), codecs.lookup(encoding).name
    except UnicodeError as error:
        raise LinregError(
            f"The file is not {encoding} text: it is binary, cut off or in another encoding."
        ) from error
    except (LookupError, ValueError) as error:
        raise LinregError(f"{encoding!r} is not the name of a text encoding.") from error


def _plain_lines(data: bytes) -> bytes:
    """The text with \\n for each line end, and without control characters."""
    data = data.removeprefix(codecs.BOM_UTF8)
    data = re.sub(rb"\x1b\[[\d;]*m", b"", data)  # a terminal's colours
    plain = data.translate(None, _CONTROLS)
    if len(data) - len(plain) > max(len(data) // 20, 3):
        raise LinregError("The file is binary, or text in another encoding.")
    if not plain or plain.isspace():
        raise LinregError("The file is empty.")
    return plain.replace(b"\r\n", b"\n").replace(b"\r", b"\n") if b"\r" in plain else plain


def _sample(data: bytes) -> str:
    text = data[:_SAMPLE_BYTES].decode(errors="ignore")
    return text if len(data) <= _SAMPLE_BYTES else text.rpartition("\n")[0] or text


def _rows(sample: str, separator: str) -> list[list[str]]:
    lines = (line for line in io.StringIO(sample) if line.strip() and not line.startswith("# "))
    if separator == WHITESPACE:
        lines, separator = (" ".join(line.split()) for line in lines), " "
    rows: list[list[str]] = []
    with suppress(csv.Error):  # a cell of over 128 kB ends the sample early
        reader = csv.reader(lines, delimiter=separator, skipinitialspace=separator != "\t")
        rows.extend(islice(reader, _SAMPLE_ROWS))
    return rows


def _has_value(row: list[str]) -> bool:
    return any(look(cell.strip()) in VALUES for cell in row[:_SAMPLE_CELLS])


def _usual_width(rows: list[list[str]]) -> int:
    widths = Counter(len(row) for row in [row for row in rows if _has_value(row)] or rows)
    return max(widths, key=lambda width: (widths[width], width), default=1) or 1


def _guess_separator(sample: str) -> str:
    splits = {separator: _rows(sample, separator) for separator in _SEPARATORS}
    best = max(splits, key=lambda separator: _score(splits[separator]))
    # A title of as many words as there are columns must not outvote names set apart by tabs.
    tabbed = [row for row in splits["\t"] if len(row) > 1 or _has_value(row[0].split()[:1])]
    alike = set(map(len, tabbed)) == {_usual_width(splits[best])}
    if best == WHITESPACE and alike and not _has_value(tabbed[0]):
        return "\t"
    if _score(splits[best]) and not _is_one_column(sample, splits[best]):
        return best
    unused = (mark for mark in ",\t;|" if all(len(row) == 1 for row in splits[mark]))
    return next(unused, ",")


def _is_one_column(sample: str, rows: list[list[str]]) -> bool:
    """Under a single name or beside 850, 1,5 and 1,200 are numbers and not pairs of cells."""
    lines = [line.strip(' "') for line in sample.split("\n")[:_SAMPLE_ROWS] if line.strip()]
    # Titles may stand above the name.
    top = max(len([*takewhile(lambda row: not _has_value(row), rows[: len(lines) - 1])]) - 1, 0)
    name, *values = lines[top:]
    named = len(rows[top]) == 1 and look(name) is Look.TEXT and not name.startswith("#")
    bare = all(re.fullmatch(r"-?[\d,.]+", value) for value in [name, *values])
    ragged = bare and any(value.isdigit() for value in [name, *values[:-1]])
    return (named or ragged) and all(look(value) is not Look.TEXT for value in values)


def _score(rows: list[list[str]]) -> float:
    """High where rows have the same length, hold numbers, and no cell seems to need splitting."""
    width = _usual_width(rows)
    if width == 1 and any(len(row) == len(rows[0]) and _has_value(row) for row in rows[1:]):
        width = len(rows[0])  # most rows stop after their first cell
    if width == 1:
        return 0
    usual = [row for row in rows if len(row) == width]
    cells = [cell.strip() for row in usual for cell in row[:_SAMPLE_CELLS] if cell.strip(" ,;")]
    unsplit = sum(
        cell[-1] in ",;" or (bool(_UNSPLIT.search(cell)) and look(cell) is Look.TEXT)
        for cell in cells
    )
    clean = 1 - unsplit / (len(cells) + 1)
    return len(usual) / len(rows) * clean * (1 if any(map(_has_value, usual)) else 0.3)


def _checked_quotes(data: bytes, separator: str) -> bytes:
    """Refuse a quote that would swallow rows, and drop the spaces before opening quotes."""
    if not (end := end_of_quotes(data)):
        return data
    mark = f"\\x{ord(separator):02x}"
    text = pa.array([memoryview(data)[:end]], pa.large_binary())
    if separator != " " and any(
        data.find(f'{s} "'.encode(), 0, end) >= 0 for s in (separator, " ")
    ):
        text = pc.replace_substring_regex(text, rf'(^|[\n{mark}]) *("(?:[^"]|"")*")', r"\1\2")
        data = text[0].as_py() + data[end:]
    bare = rf'[^"\n{mark}][^\n{mark}]*'
    cell = rf'(?:"(?:[^"]|"")*" *|"(?:[^"\n]|"")*"{bare}|{bare})?'
    cells = rf"^(?:{cell}[\n{mark}])*"
    if not matches(text, rf"{cells}{cell}$")[0]:
        sound = pc.binary_length(pc.extract_regex(text, f"(?P<sound>{cells})").field(0))[0].as_py()
        line = data.count(b"\n", 0, sound) + 1
        raise LinregError(
            f"A quote opens on line {line} and is not closed: the file is cut off or mistyped."
        )
    return data


def _check_last_row(grid: Grid) -> None:
    """A file with no final line end, whose last row alone is short, was cut off."""
    lengths = grid.lengths[grid.filled > 0][-_SAMPLE_ROWS:]
    if len(lengths) < 3 or not grid.filled[-1] or not grid.filled[-2]:
        return
    usual = lengths[len(lengths) // 2 - 1 : -1].min()
    above, last = grid.rows([len(grid.lengths) - 2, len(grid.lengths) - 1], _SAMPLE_CELLS)
    alike = all(
        look(a) is look(b) for a, b in zip(above, last[: max(lengths[-1] - 1, 1)], strict=False)
    )
    if lengths[-1] < usual and alike and _has_value(last) and not last[0].endswith(":"):
        raise LinregError(
            f"The file looks cut off: its last row, {len(grid.lengths)}, stops after "
            f"{lengths[-1]} of {usual} cells. Save it again, or complete or delete that row."
        )
