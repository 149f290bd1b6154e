"""An analysis as one value. Its link, its script and the keys of its results derive from it."""

from dataclasses import dataclass
from typing import Any

from linreg.methods.method import Method
from linreg.methods.registry import find_method
from linreg.tables import Reading


@dataclass(frozen=True)
class Source:
    dataset: str  # an example's name, "file" for the host's file, or "upload"
    name: str  # of the example or the file
    digest: str | None = None  # of the file's bytes
    reading: Reading = Reading()  # noqa: RUF009


@dataclass(frozen=True)
class Variables:
    target: str
    features: tuple[str, ...]
    omitted: tuple[str, ...] | None = None  # of a table so wide that its link lists these instead
    categories: tuple[str, ...] = ()  # number columns of an example, taken as labels
    formula: str = ""  # of that target and those features, unless each is a term as it stands
    standardize_target: bool = False
    blank_levels: tuple[str, ...] = ()  # categories in which a blank is a level of its own
    drop_blanks: tuple[str, ...] = ()  # those in which it would be by default, but is missing


@dataclass(frozen=True)
class Split:
    """Which rows are fitted, which are tested, and which are held out together."""

    kind: str = "none"  # or "random" or "last", with `percent`; or "rows", with `train` and `test`
    percent: int = 20
    train: range = range(0)
    test: range = range(0)
    without: tuple[range, ...] = ()
    folds: str = "10"  # or another count, "loo" or "holdout"
    fold_order: str = "shuffled"  # or "file"
    seed: int = 0

    def folding(self, rows: int) -> dict[str, Any]:
        """The keywords to `cross_validate`, for so many training rows."""
        if self.kind == "last":
            count = min(10 if self.folds in ("loo", "holdout") else int(self.folds), rows // 2)
            folds: Any = 0.2 if self.folds == "holdout" else count
            return {"folds": folds, "seed": self.seed, "forward": True}
        folds = {"loo": "loo", "holdout": 0.2}.get(self.folds) or min(int(self.folds), rows)
        return {"folds": folds, "seed": self.seed, "shuffle": self.fold_order == "shuffled"}


@dataclass(frozen=True)
class Weights:
    kind: str = "none"  # or "replicates"; "column"; or "power", for 1 / column ** power
    column: str = ""
    power: float | None = None

    @property
    def recipe(self) -> dict[str, Any]:
        """The keywords to `prepare`."""
        if self.kind == "replicates":
            return {"replicates": True}
        power = {} if self.power is None else {"weight_power": self.power}
        return {"weights": self.column, **power} if self.column else {}


@dataclass(frozen=True)
class StandardErrors:
    kind: str = "classical"  # or "HC3"; "cluster", with a column; or "HAC", with lags
    clusters: str = ""
    lags: int | None = None


@dataclass(frozen=True)
class Fitting:
    name: str  # of the method
    settings: tuple[tuple[str, Any], ...] = ()  # (keyword, its setting's value), where it is set
    ends: tuple[float | None, float | None] = (None, None)  # of the slider, where they are set
    value: float | None = None  # of the method's parameter
    errors: StandardErrors = StandardErrors()

    @property
    def method(self) -> Method:
        return find_method(self.name)

    @property
    def options(self) -> dict[str, Any]:
        """The keywords to the method."""
        known = {option.keyword: option for option in self.method.options}
        return {keyword: known[keyword].meaning(value) for keyword, value in self.settings}


@dataclass(frozen=True)
class Analysis:
    source: Source
    variables: Variables
    split: Split = Split()
    fitting: Fitting | None = None
    weights: Weights = Weights()

    @property
    def recipe(self) -> dict[str, Any]:
        """The keywords to `prepare`, less those at their defaults."""
        variables, split, share = self.variables, self.split, self.split.percent / 100
        by_kind: dict[str, dict[str, Any]] = {
            "none": {},
            "random": {"test": share, "seed": split.seed},
            "last": {"test": share, "shuffle": False},
            "rows": {"train": split.train, "test": split.test},
        }
        optional = {
            "categories": list(variables.categories),
            "blank_levels": list(variables.blank_levels),
            "standardize_target": variables.standardize_target,
            "without": sorted({row for rows in split.without for row in rows}),
        }
        columns = {"target": variables.target, "features": list(variables.features)}
        if variables.formula:
            columns = {"target": variables.formula}
        given = {name: v for name, v in optional.items() if v}
        return columns | by_kind[split.kind] | given | self.weights.recipe
