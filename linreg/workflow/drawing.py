"""What a chart of a fit shows, as one value, with the settings that carry it in a link."""

from dataclasses import dataclass

from linreg.errors import LinregError
from linreg.support.settings import Flag, OneOf
from linreg.workflow.problem import Problem

ALONG = OneOf("along", "Draw the fit along", "", {})
OTHERS_FIXED = Flag(
    "others_fixed",
    "Hold the other features fixed",
    False,
    help="Off, they follow the drawn feature as they do in the data. On, the curve is the effect "
    "of that feature alone, and the points are partial residuals.",
)
BY = OneOf("by", "One curve for each level of", "", {"": "Nothing: one curve"})
HELD_OUT = Flag(
    "held_out",
    "Show held-out predictions against actual",
    False,
    help="Each training row is predicted by the cross-validation fit that did not see it.",
)


@dataclass(frozen=True)
class Drawing:
    along: str  # a number, a date or a category
    others_fixed: bool = False  # or else they follow it, as they do in the data
    by: str | None = None  # a category, with a curve for each level
    held_out: bool = False  # whether "Predicted against actual" is cross-validated

    def checked(self, problem: Problem) -> "Drawing":
        if self.along not in problem.varying_features:
            raise LinregError(f"along must name a feature that varies, not {self.along!r}.")
        if self.by is not None and self.by not in set(problem.varying_categories) - {self.along}:
            raise LinregError(f"by must name another category that varies, not {self.by!r}.")
        return self


def opening_feature(problem: Problem) -> str | None:
    """The one with polynomial terms, or else the one that tells most; None if none varies."""
    if numbers := problem.varying_numbers:
        return next((name for name in problem.powers if name in numbers), problem.leading_number)
    if problem.varying_dates:
        return problem.varying_dates[0]

    def unexplained(name: str) -> float:
        groups = problem.y_train.groupby(problem.X_train[name], observed=True)
        errors = problem.y_train - groups.transform("mean")
        return float(errors @ errors) / max(len(errors) - groups.ngroups, 1)

    return min(problem.varying_categories, key=unexplained, default=None)
