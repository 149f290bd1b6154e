"""The result of reading a file."""

from dataclasses import dataclass
from html import escape

import pandas as pd

from linreg.tables.notes import Question


@dataclass(frozen=True)
class Options:
    """How a file was read: keywords of `read_table`, None where one does not apply."""

    encoding: str | None = None
    separator: str | None = None
    decimal: str | None = None
    header: int | None = None
    sheet: str | None = None


@dataclass(frozen=True, eq=False, repr=False)
class Table:
    """A file's data, and what was guessed, skipped or changed on the way."""

    frame: pd.DataFrame
    notes: tuple[str, ...]
    options: Options
    sheets: tuple[str, ...]
    stray_cells: pd.DataFrame
    units: dict[str, str]  # column -> the symbol beside its numbers
    questions: tuple[Question, ...] = ()

    def __repr__(self) -> str:
        preview = self.frame.head().to_string(max_cols=12, max_colwidth=30)
        lines = [f"- {note}" for note in self.notes] + [f"? {doubt}" for doubt in self.questions]
        return "\n".join([self._title(), preview, *lines])

    def _repr_html_(self) -> str:
        preview = self.frame.head().to_html(max_cols=12)
        notes = "".join(f"<li>{escape(str(line))}</li>" for line in self.notes + self.questions)
        return f"<p>{self._title()}</p>{preview}<ul>{notes}</ul>"

    def _title(self) -> str:
        rows, columns = self.frame.shape
        return f"Table of {rows:,} × {columns:,} (rows × columns)"
