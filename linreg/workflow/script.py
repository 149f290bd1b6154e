"""Python source that reproduces a view. A user's text enters it only through `repr`."""

from collections.abc import Mapping
from dataclasses import asdict
from typing import Any

from linreg.tables import Table
from linreg.workflow.model import Model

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


def loading(name: str, reading: Mapping[str, Any] | None, recipe: Mapping[str, Any]) -> list[str]:
    """Lines that make `data`: from the file `name`, or from that example if `reading` is None."""
    if reading is None:
        frame = call("frame", "linreg.load_dataset", repr(name))
    else:
        frame = call("frame", "linreg.read_table", repr(name), **reading) + ".frame"
    return ["import linreg", "", frame, call("data", "linreg.prepare", "frame", **recipe)]


def inputs(model: Model, rows: str) -> str:
    """Code for the features `rows` as the model takes them."""
    return f"data.with_powers({rows})" if model.problem.powers and model.method.linear else rows


def fitting(model: Model, value: float) -> list[str]:
    """Lines that make `X`, `y` and `fit`."""
    parameter = {model.method.parameter.name: float(value)} if model.method.parameter else {}
    return [
        f"X, y = {inputs(model, 'data.X_train')}, data.y_train",
        call("fit", f"linreg.{model.method.name}", "X", "y", **parameter, **model.options),
    ]


def scoring(model: Model, value: float, folding: Mapping[str, Any]) -> list[str]:
    """Lines that print the figures of a survey at one value."""
    problem, most = model.problem, model.most_scored
    lines = ["print(fit.term_table())"] if model.method.linear else []
    sides = [("Training", "X", "y", len(problem.y_train), folding["seed"])]
    if len(problem.y_test):
        sides.append(("Test", inputs(model, "data.X_test"), "data.y_test", len(problem.y_test), 0))
    for label, X, y, n, seed in sides:
        if most and most < n:
            lines.append(f"rows = linreg.sample_rows({n}, {most}, seed={seed})")
            X, y = f"{X}.iloc[rows]", f"{y}.iloc[rows]"
        lines.append(f'print("{label}:", fit.score({X}, {y}))')
    sample = {"max_scored": most} if most and most < len(problem.y_train) else {}
    arguments = (repr(model.method.name), "X", "y", repr([float(value)]))
    lines.append(
        call("cv", "linreg.cross_validate", *arguments, **folding, **sample, **model.options)
    )
    return [*lines, 'print("Cross-validated RMSE:", cv.rmse[0])']
