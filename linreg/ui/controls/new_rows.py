"""The rows to predict: typed, or a second file. ui/state/new_rows.py holds them."""

import hashlib
import re
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
import streamlit as st

from linreg import tables
from linreg.design import dates
from linreg.errors import LinregError
from linreg.figures.engine.text import shorten
from linreg.support.settings import parse_number
from linreg.support.wording import listing, quoted
from linreg.tables import Table
from linreg.ui.controls.cells import column_key
from linreg.ui.controls.reading import ask_questions, reading_controls, show_notes
from linreg.ui.controls.source import file_uploader
from linreg.ui.hosting.run import Waiting, plain
from linreg.ui.state import new_rows, work
from linreg.ui.state.workspace import Workspace
from linreg.workflow import script
from linreg.workflow.corrections import for_second_file
from linreg.workflow.new_rows import NewRows, match_rows
from linreg.workflow.project import File
from linreg.workflow.second_file import read_new_rows

_MOST_TYPED_COLUMNS, _MOST_LISTED_LABELS = 200, 1000


@dataclass(frozen=True)
class Request:
    rows: NewRows
    key: tuple[str, ...]  # stands for the rows in a cache
    code: str  # makes `new` in a script
    typed: bool = False


def typed_rows(workspace: Workspace) -> Request:
    problem = workspace.problem
    if len(problem.features) > _MOST_TYPED_COLUMNS:
        raise Waiting(f"{len(problem.features):,} features are too many to type. Upload a file.")
    names = _typed_columns(workspace)
    typical, labels = workspace.cache("typical").get(lambda: _starting_row(workspace))
    table = workspace.data.cache.key, names, list(labels)
    key = "typed_" + _digest((table, new_rows.edition()))
    # Streamlit forgets an editor's changes when the visitor leaves the page or changes features.
    typed = new_rows.typed_cells(problem.columns)
    if key not in st.session_state:
        count = max(map(len, typed.values()), default=1)
        st.session_state["typed_start"] = pd.DataFrame(
            {
                column: (typed.get(name, []) + [typical[column].iloc[0]] * count)[:count]
                for name, column in zip(names, typical, strict=True)
            },
            dtype=object,
        )
    config = {
        column_key(place, name): st.column_config.SelectboxColumn(
            shorten(name, 80), options=labels[name]
        )
        if 0 < len(labels.get(name, ())) <= _MOST_LISTED_LABELS
        else st.column_config.TextColumn(shorten(name, 80))
        for place, name in enumerate(names)
    }
    start = st.session_state["typed_start"]
    cells = st.data_editor(
        start, column_config=config, num_rows="dynamic", hide_index=True, placeholder="", key=key
    )
    for name in typed:
        del typed[name][len(cells) :]
    for name, column in zip(names, config, strict=True):
        typed[name] = cells[column].tolist()
        if typed[name] == typical[column].tolist():
            del typed[name]
    if cells.empty:
        raise Waiting("Add a row to the table, and fill in its cells.")
    return _request(workspace, dict(zip(names, (cells[c] for c in config), strict=True)))


def first_row(workspace: Workspace) -> Request:
    """The first typed row, with typical values where its own cannot be used."""
    typical, _ = workspace.cache("typical").get(lambda: _starting_row(workspace))
    typed = new_rows.typed_cells(workspace.problem.columns)
    start = dict(zip(_typed_columns(workspace), typical.to_numpy().T.tolist(), strict=True))
    own = {name: typed[name][:1] for name in start if typed.get(name)}
    if not (request := _request(workspace, start | own)).rows.usable[0]:
        good = (n for n in own if _request(workspace, start | {n: own[n]}).rows.usable[0])
        request = _request(workspace, start | {name: own[name] for name in good})
    return request


def change_first_row(workspace: Workspace, texts: dict[str, str]) -> str:
    """Returns what is wrong with the values, if anything is. The row then stays as it was."""
    row = first_row(workspace).rows.X
    before = {name: as_typed(workspace, row[name]) for name in row}
    changed = {name: [text] for name, text in texts.items() if [text] != before[name]}
    if fault := _request(workspace, before | changed).rows.faults.iloc[0]:
        return f"Not changed: {fault}."
    typed = new_rows.typed_cells(workspace.problem.columns)
    for name, cells in changed.items():
        typed[name] = [*cells, *typed.get(name, [])[1:]]
    return ""


def as_typed(workspace: Workspace, values: pd.Series | pd.Index) -> list[str]:
    return [_text(v, _mark(workspace) if values.dtype.kind == "f" else ".") for v in values]


def _request(workspace: Workspace, cells: Mapping[str, Iterable[object]]) -> Request:
    problem, mark = workspace.problem, _mark(workspace)
    labels = problem.X_train.select_dtypes("category").columns
    new = {
        name: [_value(cell, name in labels, mark) for cell in column]
        for name, column in cells.items()
    }
    code = (
        "new = {" + "".join(f"\n    {name!r}: {column!r}," for name, column in new.items()) + "\n}"
    )
    rows = workspace.cache.privately()(code).get(lambda: match_rows(problem, new))
    return Request(rows, (_digest(code),), code, typed=True)


def uploaded_rows(workspace: Workspace) -> Request:
    def take(name: str, data: bytes) -> None:
        new_rows.put_second_file(File.of(name, data))

    file_uploader("A table of new rows, with a column for each feature", work.NEW_ROWS, take)
    if not (file := new_rows.second_file()):
        raise Waiting(f"Its columns are matched by name: {listing(workspace.problem.features)}.")
    data, problem = workspace.data, workspace.problem
    options = new_rows.reading() or for_second_file(data.source.reading)

    def store(changed: dict[str, Any]) -> None:
        new_rows.put_reading({"missing": []} | changed)

    cache, table = workspace.cache.privately()(file.digest, repr(options)), None
    try:
        table, keywords = cache.get(
            lambda: read_new_rows(file.data, problem, data.table, **options), "Reading"
        )
        rows = cache("matched").get(lambda: match_rows(problem, table), "Matching the columns")
    except LinregError:
        _how_it_was_read(file, table, options, store, expanded=True)
        raise
    _how_it_was_read(file, table, options, store, expanded=False)
    if renamed := [pair for pair in rows.columns.items() if pair[0] != pair[1]]:
        pairs = listing(renamed, lambda pair: f"{quoted(pair[1])} as {quoted(pair[0])}")
        st.caption(plain(f"Took {pairs}."))
    reading = script.reading(table, keywords)
    code = script.call("new", "linreg.read_table", repr(file.name), **reading)
    return Request(rows, (file.digest, repr(options)), code)


def _how_it_was_read(
    file: File,
    table: Table | None,
    options: dict[str, Any],
    then: Callable[[dict[str, Any]], None],
    expanded: bool,
) -> None:
    label = f"How {plain(shorten(file.name, 60))} was read"
    with st.expander(label, expanded=expanded):
        reading_controls("new", file, table, options, then)
    if table:
        ask_questions("new", table, options, then)
        show_notes(table)


def _typed_columns(workspace: Workspace) -> list[str]:
    """The features, then the column that the weights come from."""
    problem = workspace.problem
    source = problem.weighting and problem.weighting.column
    return list(dict.fromkeys([*problem.features, *([source] if source else [])]))


def _starting_row(workspace: Workspace) -> tuple[pd.DataFrame, dict[str, list[str]]]:
    """A typical row as text, and the labels of each category."""
    X, typical = workspace.problem.X_train, workspace.problem.typical_row()
    labels = {
        name: [_text(label) for label in column.cat.remove_unused_categories().cat.categories]
        for name, column in X.select_dtypes("category").items()
    }
    mark = _mark(workspace)
    cells = {
        column_key(place, name): [_text(typical[name].iloc[0], "." if name in labels else mark)]
        for place, name in enumerate(X.columns)
    }
    for name in _typed_columns(workspace)[len(cells) :]:
        cells[column_key(len(cells), name)] = [""]
    return pd.DataFrame(cells, dtype=object), labels


def _mark(workspace: Workspace) -> str:
    """The decimal mark of the visitor's file."""
    return (workspace.data.table and workspace.data.table.options.decimal) or "."


def _text(value: object, mark: str = ".") -> str:
    if isinstance(value, pd.Timestamp):
        return dates.written(value)
    return f"{value:.15g}".replace(".", mark) if isinstance(value, float) else str(value)


def _value(cell: object, is_label: bool, mark: str) -> object:
    """Numbers are typed as text, and read as the file's are, so that 1,5 is never taken for 15."""
    if not isinstance(cell, str) or not cell.strip():
        return None
    if is_label:
        return cell
    if mark == "," and re.fullmatch(r"[-+−\d\s.,eE]+", cell):
        return cell if (number := tables.parse_number(cell, mark)) is None else number
    with suppress(ValueError):  # a point may be only the default, so 1,250 stays in doubt
        return parse_number(cell, -np.finfo(float).max, np.finfo(float).max)
    return cell


def _digest(value: object) -> str:
    return hashlib.sha256(repr(value).encode()).hexdigest()
