"""Tables on the page, and as files to take away."""

import re
from collections.abc import Callable, Mapping
from typing import Any

import pandas as pd
import streamlit as st

from linreg.figures.engine.text import number
from linreg.support.results import written
from linreg.tables import to_csv
from linreg.ui.hosting.run import current

_MOST_ROWS_UNSCROLLED = 14
_WIDEST_LABELS = 260  # pixels
_LONGEST_PART = 40


def number_table(
    table: pd.DataFrame,
    digits: int,
    fewer: Mapping[str, int] | None = None,
    ready: Mapping[str, Any] | None = None,
) -> None:
    """Numbers to significant digits, which Streamlit's formats cannot give; `fewer` by column.

    `ready` has the texts of any columns that are written otherwise.
    """

    def write(name: str, value: float) -> str:
        # A hyphen, since a spreadsheet takes a copied number with a true minus sign for text.
        return number(value, (fewer or {}).get(name, digits)).replace("−", "-")

    texts = written(table.astype(float), write).assign(**ready or {})
    config = {name: st.column_config.TextColumn(alignment="right") for name in table}
    # Streamlit sizes the labels' column by its first rows, and would cut "sex = M" to "sex =".
    longest = max(len(str(label)) for label in [table.index.name or "", *table.index])
    config["_index"] = st.column_config.Column(width=min(30 + 7 * longest, _WIDEST_LABELS))
    st.dataframe(
        texts,
        column_config=config,
        height="content" if len(table) <= _MOST_ROWS_UNSCROLLED else "auto",
    )


def file_name(content: str, ending: str, *more: str) -> str:
    """Such as abalone-ridge-lam2.5-coefficients.csv."""
    subject = current.get().subject
    parts = dict.fromkeys([subject.get("data", "linreg"), *subject.values(), *more, content])
    safe = (re.sub(r"[^\w.+-]+", "_", part)[:_LONGEST_PART].strip("._") for part in parts)
    return f"{'-'.join(filter(None, safe))}.{ending}"


def csv_button(label: str, name: str, make: Callable[[], pd.DataFrame]) -> None:
    """`make` runs only on a click, outside the page's run: it may not call Streamlit."""
    st.download_button(
        label,
        lambda: to_csv(make()),
        file_name(name, "csv"),
        "text/csv",
        key=f"csv_{name}",
        on_click="ignore",
        icon=":material/download:",
    )
