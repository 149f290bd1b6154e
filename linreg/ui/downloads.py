"""Tables on the page, and as files to take away."""

from collections.abc import Callable

import pandas as pd
import streamlit as st

from linreg.tables import to_csv


def csv_button(label: str, name: str, make: Callable[[], pd.DataFrame]) -> None:
    """`make` runs only on a click, outside the page's run: it may not call Streamlit."""
    st.download_button(
        label,
        lambda: to_csv(make()),
        f"linreg-{name}.csv",
        "text/csv",
        key=f"csv_{name}",
        on_click="ignore",
        icon=":material/download:",
    )
