"""A visitor's own cells on the page: as they were read, and bounded in size."""

from typing import Any

import pandas as pd
import streamlit as st

from linreg.figures.engine.text import number, shorten

MOST_ROWS, MOST_COLUMNS = 1000, 30
_LONGEST_CELL, _LONGEST_NAME = 300, 80
_ROW_HEIGHT = 35


def column_key(place: int, name: object) -> str:
    """Streamlit gives some names a meaning, and keeps a column's width for as long as its name."""
    return f"{place} {shorten(str(name), _LONGEST_NAME)}"


def sparse_width(texts: list[str]) -> int | None:
    """Pixels for a column that is often blank, whose few texts Streamlit would cut short."""
    longest = max(map(len, texts), default=0)
    return min(20 + 6 * longest, 420) if longest > 16 and "" in texts else None


def show_cells(frame: pd.DataFrame, rounded: int = 0, rows_in_view: int = 7) -> None:
    """The first rows and columns, under the frame's row numbers. Missing cells are blank.

    The first `rounded` columns are results, and are cut to six digits.
    """
    part = frame.iloc[:MOST_ROWS, : MOST_COLUMNS + rounded]
    texts: dict[str, Any] = {}
    config: dict[str, Any] = {"_index": st.column_config.NumberColumn("Row", format="%d")}
    for place, (name, column) in enumerate(part.items()):
        numeric = column.dtype.kind in "iuf"
        texts[key := column_key(place, name)] = _texts(column, place < rounded)
        config[key] = st.column_config.TextColumn(
            shorten(str(name), _LONGEST_NAME),
            alignment="right" if numeric else "left",
            width=None if numeric else sparse_width(texts[key]),
        )
    height = _ROW_HEIGHT * (min(len(part), rows_in_view) + 1) + 3
    st.dataframe(pd.DataFrame(texts, part.index), column_config=config, height=height)
    if part.shape != frame.shape:
        sizes = zip(part.shape, frame.shape, ("rows", "columns"), strict=True)
        cut = [f"{shown:,} of {whole:,} {what}" for shown, whole, what in sizes if shown < whole]
        st.caption(f"The first {' and '.join(cut)}.")


def _texts(column: pd.Series, rounded: bool) -> list[str]:
    if column.dtype.kind == "f":
        return [
            "" if pd.isna(value) else number(value, 6) if rounded else f"{value:.15g}"
            for value in column.tolist()
        ]
    cells = column.astype("str") if column.dtype.kind == "M" else column
    return ["" if pd.isna(cell) else shorten(str(cell), _LONGEST_CELL) for cell in cells.tolist()]
