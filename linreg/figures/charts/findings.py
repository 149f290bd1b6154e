"""Each finding in plain words, with its statistic and its picture."""

from typing import NamedTuple

from linreg.figures.charts.residuals import ResidualPlots
from linreg.figures.engine.chart import Chart
from linreg.figures.engine.text import number, percent
from linreg.support.wording import listing
from linreg.workflow.checks.bend import Bend
from linreg.workflow.checks.collinearity import Collinearity
from linreg.workflow.checks.correlation import Correlation
from linreg.workflow.checks.findings import Checks, Finding
from linreg.workflow.checks.influence import Influence
from linreg.workflow.checks.spread import Spread
from linreg.workflow.checks.subject import ErrorChange, FTest, name_of

_NOTABLE = 1.15  # times a standard error


class Words(NamedTuple):
    """Plain text."""

    headline: str
    meaning: str  # what was seen, and how much it matters
    statistic: str


def describe(finding: Finding, target: str) -> Words:
    match finding:
        case Spread():
            return _spread(finding, target)
        case Influence():
            return _influence(finding)
        case Bend():
            return _bend(finding)
        case Correlation():
            return _correlation(finding)
        case Collinearity():
            return _collinearity(finding)


def overall(checks: Checks) -> str:
    """What there is to say beside the findings; perhaps nothing."""
    clean = "No bend, changing spread, correlation, influential row or collinearity stands out."
    sample = f" Bend and spread are judged on a sample of {checks.sampled:,} rows."
    return checks.skipped or (clean * (not checks.findings) + sample * bool(checks.sampled)).strip()


def picture(finding: Finding, plots: ResidualPlots) -> Chart:
    match finding:
        case Spread():
            return plots.scale_location(finding.along)
        case Influence():
            return plots.added_variable(finding.term, finding)
        case Bend(along=along, spline=spline) if along and spline:
            return plots.bend(along, spline)
        case Bend():
            return plots.residuals(finding.along)
        case Correlation():
            return plots.row_order()
        case Collinearity():
            return plots.determined(finding.term)


def _spread(found: Spread, target: str) -> Words:
    along = name_of(found.along) if found.along else f"fitted {target}"
    times = f"{number(found.ratio, 2, zeros=True)} times as wide"
    if found.widest:
        seen = f"Where {along} is {found.widest}, residuals are {times} as at their narrowest."
    else:
        seen = f"At some levels of {along}, residuals are {times} as at others."
    test = "Glejser's" if found.widest else "Levene's"
    matters = _understated(found.errors) or (
        "The slopes' errors hold up, but the noisy rows count for too much."
    )
    matters = "The standard errors allow for it." if found.allowed_for else matters
    return Words("The spread changes", f"{seen} {matters}", _test(test, found.test))


def _influence(found: Influence) -> Words:
    before, after = (number(estimate, 3) for estimate in found.estimates)
    meaning = (
        f"Without it the coefficient of {found.term} goes from {before} to {after}, "
        f"by {number(found.shift, 2, zeros=True)} standard errors. Look at the row first."
    )
    statistic = f"Cook's distance {number(found.cooks_distance, 3)}"
    return Words(f"Row {found.row} pulls the fit", meaning, statistic)


def _bend(found: Bend) -> Words:
    gain = f"would lower the residual SD by {percent(found.test.gain)}."
    if found.along:
        headline = f"The fit misses a bend in {name_of(found.along)}"
        return Words(headline, f"A curve there {gain}", _test("Spline's", found.test))
    meaning = f"No one feature is to blame, so their effects do not simply add. Following it {gain}"
    return Words("The residuals bend along the fit", meaning, _test("RESET", found.test))


def _correlation(found: Correlation) -> Words:
    lag_one = number(found.lag_one, 2, zeros=True)
    seen = f"Each residual has a correlation of {lag_one} with the one before."
    if found.allowed_for:
        matters = "The standard errors allow for it."
    elif found.lag_one > 0:
        matters = _understated(found.errors) or (
            "The slopes' errors hold up, but the level of the fit is less sure than shown."
        )
    else:
        matters = _understated(found.errors) or "The standard errors may be smaller than shown."
    statistic = f"Durbin–Watson {number(found.durbin_watson, 3)}; "
    statistic += _test("Breusch–Godfrey", found.test)
    return Words("Neighbouring rows are correlated", f"{seen} {matters}", statistic)


def _collinearity(found: Collinearity) -> Words:
    seen = (
        f"It overlaps with {listing(found.partners, str)}, which makes the error of its "
        f"least-squares slope {number(found.vif**0.5, 2)} times as large."
    )
    if found.allowed_for:
        matters = "The penalty allows for it."
    elif found.cost > 0:
        matters = f"Without it the residual SD rises by {percent(found.cost)}."
    else:
        matters = "The fit is as good without it."
    headline = f"Other features nearly determine {found.term}"
    return Words(headline, f"{seen} {matters}", f"VIF {number(found.vif, 3)}")


def _understated(errors: ErrorChange) -> str:
    times = number(errors.ratio, 2, zeros=True)
    words = f"The standard error of {errors.term} is really {times} times the one shown."
    return words if errors.ratio >= _NOTABLE else ""


def _test(name: str, test: FTest) -> str:
    p = "p < 0.0001" if test.p < 1e-4 else f"p = {number(test.p, 2)}"
    return f"{name} F = {number(test.f, 3)} on {test.df:,} and {test.df_resid:,} df, {p}"
