"""The settings of an analysis, and its link. Those that depend on the table are completed later."""

import re
from dataclasses import Field, fields
from typing import Any, get_origin

from linreg.design.terms import MAX_DEGREE
from linreg.methods.method import Method, Option
from linreg.methods.registry import METHODS
from linreg.support.settings import (
    Flag,
    Link,
    Number,
    OneOf,
    Setting,
    Several,
    Typed,
    as_texts,
    parse_number,
)
from linreg.tables import Reading
from linreg.workflow.analysis import Analysis, Fitting
from linreg.workflow.weighting import MOST_POWER

DATASET = OneOf("dataset", "Dataset", "", {})
FILE = Typed("file", "File", "")  # the start of an upload's digest
TARGET = OneOf("target", "Target", "", {})
FEATURES = Several("features", "Features", ())
EXCEPT = Several("except", "Features: all columns but", ())
DROP_BLANKS = Several(
    "drop_blanks",
    "Treat blanks as missing in",
    (),
    help="Rows with a blank in a category that you choose here are left out.",
)
FORMULA = Typed("formula", "Formula", "")
POWER_OF = OneOf("power_of", "Powers of", "", {})
DEGREE = Number("degree", "Up to degree", 1, 1, MAX_DEGREE)  # with POWER_OF, short for a formula
STANDARDIZE_TARGET = Flag("standardize_target", "Standardise the target", False)
SPLIT = OneOf(
    "split",
    "Test rows",
    "none",
    {
        "none": "None: fit all rows",
        "random": "A random share",
        "last": "The last rows",
        "rows": "By row number",
    },
    help="Test rows take no part in fitting or tuning. "
    "Without them, the held-out error comes from cross-validation.",
)
PERCENT = Number("test", "Share of rows to test on, %", 20, 1, 90, 5)
TRAIN_ROWS, TEST_ROWS = (Typed(f"{side}_rows", f"Rows to {side}", "") for side in ("train", "test"))
WITHOUT = Typed("without", "Rows to leave out, on every page", "")
FOLDS = OneOf(
    "folds",
    "Folds",
    "10",
    {"5": "5 folds", "10": "10 folds", "loo": "Leave one out", "holdout": "Hold out 20%"},
)
FOLD_ORDER = OneOf(
    "fold_order",
    "Rows go into folds",
    "shuffled",
    {"shuffled": "Shuffled", "file": "In file order"},
)
SEED = Number("seed", "Seed, for the split and the folds", 0, 0, 2**31)
METHOD = OneOf("method", "Method", "", {})
WEIGHTING = OneOf(
    "weighting",
    "Weights",
    "none",
    {
        "none": "None: every row counts alike",
        "column": "From a column",
        "replicates": "From replicates",
        "power": "1/xᵖ, to flatten a funnel",
    },
    help="A row of weight 2 has half the noise variance of a row of weight 1, and counts twice as "
    "much in every fit and score. Replicates are rows with the same features.",
)
WEIGHTS = OneOf("weights", "The column of weights", "", {})
WEIGHT_POWER = Number(
    "weight_power",
    "The power p",
    2.0,
    0.0,
    MOST_POWER,
    0.1,
    help="The Least squares page has a slider for it.",
)
ERRORS = OneOf(
    "errors",
    "Standard errors",
    "classical",
    {
        "classical": "Classical errors",
        "HC3": "HC3: uneven spread",
        "cluster": "Clustered: rows in groups",
        "HAC": "Newey–West: rows in time",
    },
)
CLUSTERS = OneOf("clusters", "Clustered by", "", {})


def _lags(text: str) -> int | None:
    if text.strip() and not re.fullmatch(r"\s*[0-9]{1,9}\s*", text):
        raise ValueError("is not a whole number of 0 or more")
    return int(text) if text.strip() else None


LAGS = Typed("lags", "Lags", "", _lags)
PINNED = "pinned"  # a text for each pinned model
NEW_ROWS = OneOf(
    "rows",
    "New rows",
    "typed",
    {
        "typed": "Type rows",
        "file": "Upload rows",
        "profile": "What if",
        "inverse": "x from a measured y",
    },
)


def _of_reading(field: Field[Any]) -> Setting[Any]:
    """A setting with a false value, or −1 for a row, leaves the matter to the reader."""
    if get_origin(field.type) is tuple:
        return Several(field.name, field.name, ())
    if field.type is bool:
        return Flag(field.name, field.name, False)
    if field.type == int | None:
        return Number(field.name, field.name, -1, 0, 10**9)
    return Typed(field.name, field.name, "")


READING = {field.name: _of_reading(field) for field in fields(Reading)}
CATEGORIES, NUMBERS = (Several(name, name, ()) for name in ("categories", "numbers"))


def fingerprint(digest: str) -> str:
    """Enough for a link to know its file again."""
    return digest[:10]


def value_name(method: Method) -> str:
    """Each method keeps its own k or λ, under this name."""
    return f"{method.name}_value"


def short_name(method: Method | None) -> dict[str, str]:
    """k or lam -> the setting that it stands for in a link to this method."""
    return {method.parameter.name: value_name(method)} if method and method.parameter else {}


def slider_ends(method: Method) -> tuple[Typed, ...]:
    def end(text: str) -> float | None:
        return parse_number(text, 1e-100, 1e100) if text.strip() else None

    labels = {"from": "Slider starts at", "to": "Slider ends at"}
    return tuple(Typed(f"{method.name}_{name}", label, "", end) for name, label in labels.items())


def options(*, prominent: bool) -> list[Option]:
    """Of all the methods, each once."""
    found = (o for method in METHODS.values() for o in method.options if o.prominent == prominent)
    return list({option.setting.name: option for option in found}.values())


def row_range(text: str, n: int) -> range:
    """Parse "10-20" as rows of a table of n."""
    ends = re.fullmatch(r"\s*(\d{1,9})(?:\s*[-–]\s*(\d{1,9}))?\s*", text)
    if not ends:
        raise ValueError("is not a row number or a range such as 10-20")
    first, last = int(ends[1]), int(ends[2] or ends[1])
    if not 1 <= first <= last <= n:
        raise ValueError(f"is outside rows 1 to {n}")
    return range(first, last + 1)


def row_ranges(text: str, n: int) -> tuple[range, ...]:
    """Parse "3, 10-12"."""
    parts = re.sub(r"\s*[-–]\s*", "-", text).replace(",", " ").replace(";", " ").split()
    return tuple(row_range(part, n) for part in parts[:1000])


def to_link(analysis: Analysis) -> Link:
    """The main settings stand in it even at their defaults, to outlast a change of those."""
    source, variables, split = analysis.source, analysis.variables, analysis.split
    omitted = variables.omitted
    listed = (FEATURES, variables.features) if omitted is None else (EXCEPT, omitted)
    model: list[tuple[Setting[Any], Any]] = [(TARGET, variables.target), listed]
    main: list[tuple[Setting[Any], Any]] = [
        (DATASET, source.dataset),
        *([(FORMULA, variables.formula)] if variables.formula else model),
        (SPLIT, split.kind),
        *[(PERCENT, split.percent)] * (split.kind in ("random", "last")),
        (SEED, split.seed),
        *[(WEIGHT_POWER, analysis.weights.power)] * (analysis.weights.power is not None),
    ]
    others: list[tuple[Setting[Any], Any]] = [
        (FILE, fingerprint(source.digest or "") * (source.dataset == "upload")),
        *((READING[name], value) for name, value in source.reading.keywords().items()),
        (CATEGORIES, variables.categories),
        (DROP_BLANKS, variables.drop_blanks),
        (STANDARDIZE_TARGET, variables.standardize_target),
        (TRAIN_ROWS, _written(split.train)),
        (TEST_ROWS, _written(split.test)),
        (WITHOUT, ",".join(map(_written, split.without))),
        (FOLDS, split.folds),
        (FOLD_ORDER, split.fold_order),
        (WEIGHTING, analysis.weights.kind),
        (WEIGHTS, analysis.weights.column),
    ]
    pairs = [*main, *((setting, value) for setting, value in others if value != setting.default)]
    link = {setting.name: as_texts(value) for setting, value in pairs}
    return link | (_fitting_link(analysis.fitting) if analysis.fitting else {})


def _fitting_link(fitting: Fitting) -> Link:
    method, chosen = fitting.method, dict(fitting.settings)
    values = {METHOD.name: method.name, value_name(method): fitting.value}
    values |= {o.setting.name: chosen.get(o.keyword) for o in method.options}
    values |= {s.name: end for s, end in zip(slider_ends(method), fitting.ends, strict=True)}
    if (errors := fitting.errors).kind != ERRORS.default:
        values |= {ERRORS.name: errors.kind, CLUSTERS.name: errors.clusters or None}
        values[LAGS.name] = errors.lags
    return {name: as_texts(value) for name, value in values.items() if value is not None}


def _written(rows: range) -> str:
    return "-".join(map(str, sorted({*rows[:1], *rows[-1:]})))
