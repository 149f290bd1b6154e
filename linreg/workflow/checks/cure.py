"""A change to an analysis that answers a finding."""

from dataclasses import dataclass

from linreg.design.formula import Formula


@dataclass(frozen=True)
class Cure:
    """Only the parts that are set change."""

    label: str  # plain text, in the imperative
    formula: Formula | None = None
    weight_power: tuple[str, float] | None = None  # x and p, for weights of 1/xᵖ
    errors: str = ""  # a kind of standard errors
    without: int = 0  # a row's number
    method: str = ""
