"""Python source that reproduces a view. A user's text enters it only through `repr`."""

from collections.abc import Mapping
from dataclasses import asdict
from typing import Any

from linreg.tables import Table
from linreg.workflow.analysis import Analysis
from linreg.workflow.candidates import Candidate
from linreg.workflow.sweep_summary import SweepSummary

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
    recipe = analysis.recipe
    formula = [] if "features" in recipe else [repr(recipe.pop("target"))]
    return ["import linreg", "", frame, call("data", "linreg.prepare", "frame", *formula, **recipe)]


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
    lines, errors, code = ["X, y = data.X_train, data.y_train"], analysis.fitting.errors, ["X", "y"]
    if errors.kind != "classical":
        options |= {"errors": errors.kind} | ({} if errors.lags is None else {"lags": errors.lags})
    if errors.clusters:
        lines.append(f"clusters = frame[{errors.clusters!r}].to_numpy()[X.index - 1]")
        code.append("clusters=clusters")
    return [*lines, call("fit", function, *code, **parameter, **options)]


def candidates(models: Mapping[str, Candidate]) -> list[str]:
    """Lines that make `models`."""
    lines = ["", "models = {}"]
    for name, model in models.items():
        given = {"method": model.method, "value": model.value, "options": model.options or None}
        keywords = {keyword: v for keyword, v in given.items() if v is not None}
        lines.append(call(f"models[{name!r}]", "linreg.Candidate", repr(model.recipe), **keywords))
    return lines


def scoring(analysis: Analysis, summary: SweepSummary, transformed: bool = False) -> list[str]:
    """Lines that print the fit's scores, from the rows that the summary's come from.

    Those of a `transformed` target are in its own units.
    """
    assert analysis.fitting
    chosen, folding = analysis.fitting, analysis.split.folding(summary.train.total)
    lines = ["print(fit.term_table())"] if chosen.method.linear else []
    sides = [("Training", "X", "y", summary.train)]
    if summary.test:
        sides.append(("Test", "data.X_test", "data.y_test", summary.test))
    if any(side.scored < side.total for *_, side in sides):
        lines.append(call("scored", "linreg.scored_rows", "data", seed=folding["seed"]))
    for label, X, y, side in sides:
        scores, sample = f"fit.score({X}, {y})", f"scored.{label.lower()}"
        sampled = side.scored < side.total
        predicted = f"fit.predict({X}.iloc[{sample}.positions])" if sampled else f"fit.predict({X})"
        if transformed:
            y, predicted = f"data.actual({y})", f"data.restored({predicted})"
            scores = f"linreg.score({y}, predicted)"
        if sampled:
            scores = f"linreg.estimate_scores({y}, predicted, {sample})"
        if sampled or transformed:
            lines.append(f"predicted = {predicted}")
        lines.append(f'print("{label}:", {scores})')
    arguments, rmse = [repr(chosen.name), "X", "y", repr([float(chosen.value or 0)])], "cv.rmse[0]"
    if summary.train.scored < summary.train.total:
        arguments, rmse = [*arguments, "sample=scored.training"], "cv.estimate.root().at(0)"
    arguments += ["own_units=True"] * transformed
    lines.append(call("cv", "linreg.cross_validate", *arguments, **folding, **chosen.options))
    return [*lines, f'print("Cross-validated RMSE:", {rmse})']
