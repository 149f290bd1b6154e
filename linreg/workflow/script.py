"""Python source that reproduces a view. A user's text enters it only through `repr`."""

from collections.abc import Mapping
from dataclasses import asdict
from typing import Any

from linreg.tables import Table
from linreg.workflow.analysis import Analysis
from linreg.workflow.problem import Problem

_WIDTH = 88


def call(assignment: str, function: str, *code: str, **values: Any) -> str:
    """A call with arguments that are `code` and keywords that are data, wrapped if it is long."""
    arguments = [*code, *(f"{name}={value!r}" for name, value in values.items())]
    start = f"{assignment} = {function}(" if assignment else f"{function}("
    line = f"{start}{', '.join(arguments)})"
    if len(line) <= _WIDTH:
        return line
    return start + "".join(f"\n    {argument}," for argument in arguments) + "\n)"


def reading(table: Table, options: Mapping[str, Any]) -> dict[str, Any]:
    """Keywords that read a file the same way again, with nothing left to guess."""
    return {name: v for name, v in asdict(table.options).items() if v is not None} | dict(options)


def loading(analysis: Analysis, table: Table | None) -> list[str]:
    """Lines that make `frame` and `data`. `table` is the file as read, or None for an example."""
    source = analysis.source
    if table is None:
        frame = call("frame", "linreg.load_dataset", repr(source.name))
    else:
        options = reading(table, source.reading.keywords())
        frame = call("frame", "linreg.read_table", repr(source.name), **options) + ".frame"
    return ["import linreg", "", frame, call("data", "linreg.prepare", "frame", **analysis.recipe)]


def fitting(analysis: Analysis) -> list[str]:
    """Lines that make `X`, `y` and `fit`."""
    assert analysis.fitting
    method, value, options = (
        analysis.fitting.method,
        analysis.fitting.value,
        analysis.fitting.options,
    )
    function, keyword = f"linreg.METHODS[{method.name!r}].fit", "value"
    if method.exported:
        function, keyword = (
            f"linreg.{method.name}",
            method.parameter.name if method.parameter else "",
        )
    parameter = {} if value is None else {keyword: float(value)}
    return [
        "X, y = data.X_train, data.y_train",
        call("fit", function, "X", "y", **parameter, **options),
    ]


def scoring(analysis: Analysis, problem: Problem, most: int | None) -> list[str]:
    """Lines that print the fit's scores, on at `most` so many rows of each set."""
    assert analysis.fitting
    chosen, folding = analysis.fitting, analysis.split.folding(len(problem.y_train))
    lines = ["print(fit.term_table())"] if chosen.method.linear else []
    sets = [("Training", "X", "y", len(problem.y_train), folding["seed"])]
    if len(problem.y_test):
        sets.append(("Test", "data.X_test", "data.y_test", len(problem.y_test), 0))
    for label, X, y, n, seed in sets:
        if most and most < n:
            lines.append(f"rows = linreg.sample_rows({n}, {most}, seed={seed})")
            X, y = f"{X}.iloc[rows]", f"{y}.iloc[rows]"
        lines.append(f'print("{label}:", fit.score({X}, {y}))')
    sample = {"max_scored": most} if most and most < len(problem.y_train) else {}
    arguments = (repr(chosen.name), "X", "y", repr([float(chosen.value or 0)]))
    lines.append(
        call("cv", "linreg.cross_validate", *arguments, **folding, **sample, **chosen.options)
    )
    return [*lines, 'print("Cross-validated RMSE:", cv.rmse[0])']
