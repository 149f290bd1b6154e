"""The parts of the Data page."""

from functools import partial

import pandas as pd
import streamlit as st

from linreg.figures.charts.overview import correlation_chart, histogram_chart
from linreg.figures.engine.palette import nth_color
from linreg.figures.engine.text import shorten
from linreg.support.settings import Number, Several
from linreg.support.wording import counted, listing, quoted
from linreg.tables import summarize
from linreg.ui.controls import live
from linreg.ui.controls.cells import MOST_COLUMNS, MOST_ROWS, show_cells
from linreg.ui.controls.downloads import csv_button
from linreg.ui.controls.reading import reading_controls, show_notes
from linreg.ui.controls.source import uploader
from linreg.ui.controls.widgets import control
from linreg.ui.hosting.run import plain
from linreg.ui.state import files
from linreg.ui.state.files import Loaded
from linreg.ui.state.workspace import Workspace
from linreg.ui.views.takeaway import show_code
from linreg.workflow import overview, script

_PREVIEW_ROWS = 100
_HISTOGRAMS_AT_FIRST, _MOST_HISTOGRAMS = 9, 24
_MOST_CORRELATED = 20
_PASTED = "pasted.txt"


def paste_box() -> None:
    def take() -> None:
        if (text := st.session_state["pasted"]).strip():
            files.offer(_PASTED, text.encode(errors="replace"))

    with st.popover("Paste or upload", icon=":material/content_paste:"):
        with st.form("paste", border=False, width=420):
            label = "Cells copied from a spreadsheet, with their names"
            st.text_area(label, key="pasted", height=180)
            st.form_submit_button("Use these cells", on_click=take, type="primary")
        uploader("data")  # on a phone the sidebar's is out of sight


def retry_refused() -> None:
    """Options for a file that could not be read. The data loaded before stays meanwhile."""
    if not (refused := files.refused()):
        return
    with st.container(border=True):
        st.warning(plain(refused.message), icon=":material/info:")
        if refused.file.data:
            retry = partial(files.reread, refused.file)
            reading_controls("refused", refused.file, None, refused.options, retry)
        st.button("Keep the data as it is", on_click=files.drop_refused)


def how_it_was_read(loaded: Loaded) -> None:
    if not (loaded.file and loaded.table):
        return
    refused = files.refused()
    if not (refused and refused.file == loaded.file):
        again = partial(files.reread, loaded.file)
        reading_controls(
            "loaded", loaded.file, loaded.table, loaded.source.reading.keywords(), again
        )
    show_notes(loaded.table)


def choose_window(loaded: Loaded) -> tuple[int, list[str]]:
    """The first row of the preview, and the columns in view. Meant for a horizontal container."""
    (rows, columns), first_row, first_column = loaded.frame.shape, 1, 1
    name = shorten(loaded.source.name, 80)
    st.markdown(f"**{plain(name)}**: {counted(rows, 'row')}, {counted(columns, 'column')}")
    if rows > _PREVIEW_ROWS:
        start = Number("from_row", "Preview from row", 1, 1, rows, _PREVIEW_ROWS)
        first_row = control(start, width=150)
    if columns > MOST_COLUMNS:
        label = f"{MOST_COLUMNS} columns from"
        first_column = control(Number("from_column", label, 1, 1, columns, MOST_COLUMNS), width=150)
    return first_row, list(loaded.frame.columns[first_column - 1 :][:MOST_COLUMNS])


def preview(loaded: Loaded, first_row: int, names: list[str]) -> None:
    rows = loaded.frame.iloc[first_row - 1 :].head(_PREVIEW_ROWS)[names]
    show_cells(rows.set_axis(rows.index + 1), rows_in_view=5)
    if loaded.table and len(strays := loaded.table.stray_cells):
        with st.expander(f"{counted(len(strays), 'stray cell')}, read as missing"):
            show_cells(strays.set_index("row"))
            csv_button("Stray cells", "stray-cells", lambda: strays)


def incomplete_rows(workspace: Workspace) -> None:
    frame, problem = workspace.data.frame, workspace.problem
    rows, in_use = problem.incomplete_rows, [*problem.features, problem.original_target]
    used = [name for name in in_use if name not in problem.blank_levels]
    if not len(rows):
        st.caption("No row is left out: the columns in use have no missing values.")
        return
    gaps = workspace.cache("gaps").get(lambda: overview.missing_counts(frame[used]))
    causes = listing(list(gaps.items()), lambda gap: f"{quoted(gap[0])} ({gap[1]:,})")
    report = st.warning if 5 * len(rows) > len(frame) else st.info
    report(
        plain(
            f"Left out for missing values: {len(rows):,} of {counted(len(frame), 'row')}. "
            f"They are missing in {causes}. Ignore a column to get its rows back."
        )
    )

    def left_out(most: int | None = None) -> pd.DataFrame:
        """The columns with gaps come first."""
        names = [*gaps.index, *frame.columns.drop(gaps.index)]
        return frame.iloc[rows[:most] - 1][names].set_axis(rows[:most])

    with st.expander("List the rows that are left out"):
        show_cells(left_out(MOST_ROWS))
        if len(rows) > MOST_ROWS:
            st.caption(f"The first {MOST_ROWS:,}; the file has them all.")
        csv_button(
            "Rows left out",
            "rows-left-out",
            lambda: left_out().reset_index(names="row", allow_duplicates=True),
        )


def histograms(loaded: Loaded, roles: dict[str, str]) -> None:
    frame = loaded.frame
    order = {"target": 0, "number": 1, "category": 1, "date": 1, "ignored": 2}
    first = set(sorted(roles, key=lambda name: order[roles[name]])[:_HISTOGRAMS_AT_FIRST])
    default = [name for name in frame.columns if name in first]
    drawn = Several("histograms", "Columns to draw", default, list(frame.columns))
    names = control(drawn, select_all=False)
    if len(names) > _MOST_HISTOGRAMS:
        st.caption(f"The first {_MOST_HISTOGRAMS} of them are drawn.")
    if names := names[:_MOST_HISTOGRAMS]:
        live.charts(
            "histograms",
            loaded.cache(*names),
            lambda: [
                histogram_chart(
                    n, overview.histogram(frame[n]), nth_color(frame.columns.get_loc(n))
                )
                for n in names
            ],
            columns=3,
        )
        st.caption("A bar counts rows. A lone bar far from the rest may be a code for missing.")


def heat_map(workspace: Workspace) -> list[str]:
    """Draw the correlations of the number columns in use, and return the names drawn."""
    frame, problem = workspace.data.frame, workspace.problem
    target, numbers = problem.original_target, list(problem.X_train.select_dtypes("number"))
    if not numbers:
        st.caption("No feature is a number, so there is nothing to correlate.")
        return []
    names = workspace.cache("correlated").get(
        lambda: [*overview.most_correlated(frame, target, numbers, _MOST_CORRELATED - 1), target],
        "Correlating",
    )
    if len(names) <= len(numbers):
        st.caption(f"The {len(names) - 1} of {len(numbers):,} features closest to the target.")
    live.charts(
        "correlations",
        workspace.data.cache(*names),
        lambda: [correlation_chart(overview.correlations(frame[names]))],
    )
    return names


def take_away(workspace: Workspace, correlated: list[str]) -> None:
    frame = workspace.data.frame
    body = [
        "print(linreg.summarize(frame).to_string())",
        'print("Left out for missing values:", data.incomplete_rows)',
    ]
    if correlated:
        body.append(script.call("r", "linreg.correlations", f"frame[{correlated!r}]"))
        body.append("print(r.to_string())")
    show_code(workspace.data, workspace.analysis, body)
    with st.container(horizontal=True):
        csv_button("The table as read", "table", lambda: frame)
        csv_button("Column summaries", "columns", lambda: summarize(frame).reset_index())
