"""From a table to training and test rows. Rows are numbered from 1, as in the table."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from linreg.design import dates, notation
from linreg.design.blend import Blend
from linreg.design.formula import Formula
from linreg.design.frames import as_frame, ask_for_powers, ask_for_terms, asked_terms
from linreg.design.inputs import check_distinct, is_category, numbers
from linreg.design.matrix import Design
from linreg.design.response import Response
from linreg.errors import LinregError
from linreg.support.arguments import check_seed
from linreg.support.arrays import Bools, Floats, Ints
from linreg.support.results import lazy
from linreg.support.sampling import sample_rows
from linreg.support.scores import score
from linreg.support.weights import average_noise_weight, carried, carrying
from linreg.workflow.extrapolation import Reach, median_row, nearest_row
from linreg.workflow.weighting import AskedWeights, Weighting


@dataclass(frozen=True, repr=False)
class Problem:
    X_train: pd.DataFrame
    y_train: pd.Series
    X_test: pd.DataFrame
    y_test: pd.Series
    columns: tuple[str, ...]  # of the whole table
    incomplete_rows: Ints  # left out for a missing value in a column in use
    unseen_rows: Ints  # test rows left out for a category that no training row has
    original_target: str  # its name in the table
    target_scaling: tuple[float, float]  # the mean and SD taken out of y
    blank_levels: dict[str, str]  # category -> the label that its blanks have
    time_ordered: bool = False  # the test rows are the last ones, so folds must look forward
    untransformed: pd.Series | None = None  # the target by row number, if a formula transforms it
    weighting: Weighting | None = None  # each X and y carries the weights that it gave
    weightless_rows: tuple[int, ...] = ()  # left out for a weight of 0

    @lazy
    def weights(self) -> Floats | None:
        """Of the training rows."""
        return carried(self.y_train)

    def weights_at(self, rows: Any) -> Floats | None:
        """Of new rows. One that does not tell its weight has the training rows' mean noise."""
        if self.weighting is None:
            return None
        rows = rows.base if isinstance(rows, Blend) else rows
        return np.nan_to_num(self.weighting.of(rows), nan=average_noise_weight(self.weights))

    @property
    def target(self) -> str:
        return str(self.y_train.name)

    @property
    def features(self) -> list[str]:
        return list(self.X_train.columns)

    @lazy
    def varying_numbers(self) -> list[str]:
        numbers = self.X_train.select_dtypes("number")
        return list(numbers.columns[numbers.min() < numbers.max()])

    @lazy
    def varying_categories(self) -> list[str]:
        return [
            name for name, c in self.X_train.select_dtypes("category").items() if c.nunique() > 1
        ]

    @lazy
    def varying_dates(self) -> list[str]:
        columns = self.X_train.select_dtypes(["datetime", "datetimetz"])
        return [name for name, column in columns.items() if column.min() < column.max()]

    @lazy
    def varying_features(self) -> list[str]:
        """Those that a fit can be drawn along."""
        varying = {*self.varying_numbers, *self.varying_dates, *self.varying_categories}
        return [name for name in self.features if name in varying]

    @lazy
    def leading_number(self) -> str:
        """The varying number most correlated with the target."""
        rows = sample_rows(len(self.y_train), 10_000)
        columns = self.X_train[self.varying_numbers].iloc[rows].to_numpy(float).T
        strength = np.nan_to_num(np.abs(score(self.y_train.to_numpy()[rows], columns).correlation))
        return self.varying_numbers[int(strength.argmax())]

    @lazy
    def formula(self) -> Formula:
        """The model, with every term written out."""
        asked = (asked_terms(self.X_train) or Formula(None, ())).over(map(str, self.features))
        return replace(asked, response=asked.response or Response(str(self.original_target)))

    @lazy
    def response(self) -> Response | None:
        """The formula's left side, if that transforms the target. y is on its scale."""
        asked = asked_terms(self.X_train)
        return asked.response if asked and asked.response and asked.response.function else None

    @lazy
    def powers(self) -> dict[str, int]:
        """Feature -> the degree of its polynomial, or the df of its spline, in linear methods."""
        asked = asked_terms(self.X_train) or Formula(None, ())
        return {name: f.size for f in asked.factors if f.is_curve for name in f.features}

    @property
    def shown_target(self) -> str:
        """The name of what `restored` gives."""
        return self.original_target if self.response else self.target

    def restored(self, fitted: Any) -> Any:
        """Values on the scale of the fit, taken back through the formula's left side."""
        return self.response.restore_finite(fitted) if self.response else fitted

    def actual(self, y: pd.Series) -> pd.Series:
        """Some of `y_train` or `y_test`, as they were before the formula's left side."""
        if self.response is None or self.untransformed is None:
            return y
        return _like(y, self.untransformed.loc[y.index])

    def on_scale(self, left: Response) -> "Problem":
        """The same rows and terms, with another left side."""
        raw = [self.actual(y) for y in (self.y_train, self.y_test)]
        y_train, y_test = (_like(y, left.of(y)) for y in raw)
        X_train = ask_for_terms(self.X_train, replace(self.formula, response=left))
        known = pd.concat(raw) if self.untransformed is None else self.untransformed
        return replace(self, X_train=X_train, y_train=y_train, y_test=y_test, untransformed=known)

    def unstandardized(self, y: Any) -> Any:
        mean, sd = self.target_scaling
        return y * sd + mean

    def unscaled(self, y: Any) -> Any:
        """Values of the target in its original units."""
        return self.response.restore(y) if self.response else self.unstandardized(y)

    def impossible(self, design: Design, X: pd.DataFrame) -> Bools:
        """Which rows combine features as no training row does, in the terms of a fit."""
        if len(self.features) == 1 or X.empty:
            return np.zeros(len(X), bool)
        if design.terms not in self._reaches:
            self._reaches[design.terms] = Reach.of(design, self.X_train)
        return self._reaches[design.terms].excludes(X)

    @lazy
    def _reaches(self) -> dict[tuple[str, ...], Reach]:
        return {}

    def typical_row(self) -> pd.DataFrame:
        """The medians and most common labels; if those cannot go together, the nearest real row."""
        X, row = self.X_train, median_row(self.X_train)
        return nearest_row(X, row) if self.impossible(Design.learn(X), row)[0] else row

    def __repr__(self) -> str:
        return (
            f"Problem({self.target!r} from {len(self.features)} features; "
            f"{len(self.y_train):,} training and {len(self.y_test):,} test rows)"
        )


def prepare(
    frame: pd.DataFrame,
    target: str,
    features: Sequence[str] | None = None,
    *,
    categories: Iterable[str] = (),
    blank_levels: Iterable[str] = (),
    test: float | Iterable[int] = 0.0,
    train: Iterable[int] | None = None,
    shuffle: bool = True,
    seed: int = 0,
    without: Iterable[int] = (),
    powers: tuple[str, int] | None = None,
    standardize_target: bool = False,
    weights: Any = None,
    weight_power: float | None = None,
    replicates: bool = False,
) -> Problem:
    """Choose columns, split the rows, and leave out those with a missing value.

    `target` may be a formula, without `features`. `X_train` then keeps its raw columns and asks any
    method for the formula's terms, and y is on the scale of its left side.

    `test` is a share of the rows (drawn by `seed`, or the last ones if not `shuffle`), their
    numbers or a mask. `train` defaults to the rest. The split comes first, so that leaving rows
    out (`without`) or changing the features moves no row to the other side. `categories` names
    number columns to treat as labels. In the categories that `blank_levels` names, a blank is a
    level of its own and not a missing value. `powers` is (feature, degree): `X_train` keeps its raw
    columns, and a linear method that is fitted to it adds the polynomial terms.

    `weights` names a column, or has a number for each row. With `weight_power` p, the weights are
    1 / column ** p; with `replicates`, 1 / the variance of y among training rows of equal features.
    Each X and y then carries its weights into any fit or score.
    """
    formula = None
    if features is None:
        frame = as_frame(frame)
        formula = notation.parse(
            str(target),
            frame.columns,
            [weights] * (isinstance(weights, str) and weight_power is None),
        )
        assert formula.response
        target, features = formula.response.column, formula.features
        if standardize_target and formula.response.function:
            raise LinregError("A target can be transformed or standardised, but not both.")
    features = [features] if isinstance(features, str) else list(features)
    categories = [categories] if isinstance(categories, str) else list(categories)
    _check_columns(frame, target, features)
    check_seed(seed)
    used = frame[[*features, target]].set_axis(pd.RangeIndex(1, len(frame) + 1, name="row"))
    labels = set(categories) | (formula.categories if formula else set())
    for name, column in used.select_dtypes(exclude="number").items():
        dated = name in formula.dates if formula else False
        if name != target and (dated or (name not in labels and dates.holds_dates(column))):
            used[name] = dates.as_dates(column, name)
            labels.discard(name)
        elif name in labels or column.dtype.kind == "b" or is_category(column, f"Column '{name}'"):
            labels.add(name)
        else:  # such as Decimal
            used[name] = numbers(column, f"Column '{name}'")
    if target in labels:
        raise LinregError(f"The target {target!r} must be a column of numbers.")
    for name in labels.intersection(features):
        used[name] = used[name].astype("category")
    blanks = {}
    for name in [blank_levels] if isinstance(blank_levels, str) else dict.fromkeys(blank_levels):
        if name not in labels or name not in used:
            raise LinregError(f"blank_levels names {name!r}, which is not a category in use.")
        blanks[name] = _blank_label(used[name])
        used[name] = used[name].cat.add_categories(blanks[name]).fillna(blanks[name])

    in_test = _test_rows(len(frame), test, shuffle, seed)
    in_train = ~in_test if train is None else _marked(len(frame), train)
    if (both := np.flatnonzero(in_train & in_test)).size:
        raise LinregError(f"Row {both[0] + 1} is both a training row and a test row.")
    asked = AskedWeights.checked(frame, target, weights, weight_power, replicates)
    complete = used.notna().all(axis=1).to_numpy() & ~asked.missing
    kept = complete & ~asked.zero & ~_marked(len(frame), without)
    training, testing = used[in_train & kept], used[in_test & kept]
    if training.empty:
        emptiest = used.isna().sum().idxmax()
        cause = "" if complete.all() else f" Column {emptiest!r} has the most missing values."
        raise LinregError(f"No training rows are left.{cause}")

    unseen = np.zeros(len(testing), dtype=bool)
    for name in labels.intersection(features):
        unseen |= ~testing[name].isin(training[name].unique()).to_numpy()
    if formula:
        unseen |= _unseen_in_terms(formula, training, testing)
    y_train, y_test = training[target], testing.loc[~unseen, target]
    if formula and formula.response:
        y_train, y_test = formula.response.of(y_train), formula.response.of(y_test)
    mean, sd = 0.0, 1.0
    if standardize_target:
        mean, sd, name = y_train.mean(), y_train.std(ddof=0) or 1.0, f"{target} (standardised)"
        y_train, y_test = (((y - mean) / sd).rename(name) for y in (y_train, y_test))
    X_train = ask_for_terms(training[features], formula) if formula else training[features]
    X_test, weighting, by_row = testing.loc[~unseen, features], None, None
    if weights is not None or replicates:
        weighting, by_row = asked.learn(X_train, y_train, X_test)
    return Problem(
        X_train=carrying(ask_for_powers(X_train, *powers) if powers else X_train, by_row),
        y_train=carrying(y_train, by_row),
        X_test=carrying(X_test, by_row),
        y_test=carrying(y_test, by_row),
        weighting=weighting,
        weightless_rows=tuple((np.flatnonzero(complete & asked.zero) + 1).tolist()),
        columns=tuple(frame.columns),
        incomplete_rows=np.flatnonzero(~complete) + 1,
        unseen_rows=testing.index[unseen].to_numpy(),
        original_target=target,
        untransformed=used[target] if formula and y_train.name != target else None,
        target_scaling=(mean, sd),
        blank_levels=blanks,
        time_ordered=not (shuffle or isinstance(test, Iterable)) and bool(test),
    )


def _blank_label(column: pd.Series) -> str:
    """A label that the category does not have, in any case of letters."""
    label, taken = "(blank)", {str(level).casefold() for level in column.cat.categories}
    while label in taken:
        label = f"({label})"
    return label


def _like(y: pd.Series, values: pd.Series) -> pd.Series:
    """Other values for the rows of y, with all that those carry, such as their weights."""
    values.attrs = y.attrs
    return values


def _unseen_in_terms(formula: Formula, training: pd.DataFrame, testing: pd.DataFrame) -> Bools:
    """Test rows with a level, such as a month, that no training row has. A log of 0 is refused."""
    formula.check_size(len(training))
    unseen = np.zeros(len(testing), dtype=bool)
    for factor in formula.factors:
        if factor.source.column is None or factor.basis == "C":
            seen, cells = factor.cells(training), factor.cells(testing)
            if factor.is_labelled:
                unseen |= ~cells.isin(seen.unique()).to_numpy()
    return unseen


def _check_columns(frame: pd.DataFrame, target: str, features: Sequence[str]) -> None:
    if not features:
        raise LinregError("Choose at least one feature.")
    if target in features:
        raise LinregError(f"{target!r} cannot be both the target and a feature.")
    check_distinct(features)
    wanted = {target, *features}
    check_distinct(name for name in frame.columns if name in wanted)
    for name in (target, *features):
        if name not in frame.columns:
            raise LinregError(f"The table has no column {name!r}.")


def _test_rows(n: int, test: float | Iterable[int], shuffle: bool, seed: int) -> Bools:
    if isinstance(test, Iterable):
        return _marked(n, test)
    if not 0 <= test < 1:
        raise LinregError(f"test must be a share from 0 to below 1, not {test}.")
    order = np.random.default_rng(seed).permutation(n) if shuffle and test else np.arange(n)
    return order >= n - round(test * n)


def _marked(n: int, rows: Iterable[int]) -> Bools:
    given = np.array(list(rows) if isinstance(rows, Iterable) else [rows])
    if given.dtype == bool and given.shape == (n,):
        return given
    if given.size and (given.dtype.kind not in "iu" or given.ndim > 1):
        raise LinregError(
            f"Give rows as whole numbers from 1, or as {n:,} values of True or False."
        )
    numbers = given.astype(np.intp)
    if (outside := numbers[(numbers < 1) | (numbers > n)]).size:
        raise LinregError(f"There is no row {outside[0]}: the rows run from 1 to {n:,}.")
    marked = np.zeros(n, dtype=bool)
    marked[numbers - 1] = True
    return marked
