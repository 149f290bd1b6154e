"""A change to an analysis that answers a finding."""

from dataclasses import dataclass, replace

from linreg.design.formula import Formula
from linreg.workflow.analysis import Analysis, Fitting, StandardErrors, Weights


@dataclass(frozen=True)
class Cure:
    """Only the parts that are set change."""

    label: str  # plain text, in the imperative
    formula: Formula | None = None
    weight_power: tuple[str, float] | None = None  # x and p, for weights of 1/xᵖ
    errors: str = ""  # a kind of standard errors
    without: int = 0  # a row's number
    method: str = ""

    def applied(self, analysis: Analysis) -> Analysis:
        variables, split, fitting = analysis.variables, analysis.split, analysis.fitting
        if formula := self.formula:
            transformed = formula.response and formula.response.function
            variables = replace(
                variables,
                formula=formula.text,
                features=formula.features,
                omitted=None,
                standardize_target=variables.standardize_target and not transformed,
            )
        if self.without:
            split = replace(split, without=(*split.without, range(self.without, self.without + 1)))
        if self.method:
            kept = fitting.errors if fitting else StandardErrors()
            fitting = Fitting(self.method, errors=kept)
        if self.errors and fitting:
            fitting = replace(fitting, errors=StandardErrors(self.errors))
        weights = Weights("power", *self.weight_power) if self.weight_power else analysis.weights
        return replace(analysis, variables=variables, split=split, fitting=fitting, weights=weights)
