"""One palette for every chart: the ten colour-blind-safe colours of Petroff (2021)."""

from collections.abc import Sequence

BLUE, AMBER, RED, MIST, PURPLE, BROWN, ORANGE, SAND, SLATE, AQUA = (
    "#3f90da",
    "#ffa90e",
    "#bd1f01",
    "#94a4a2",
    "#832db6",
    "#a96b59",
    "#e76300",
    "#b9ac70",
    "#717581",
    "#92dadd",
)

# The page swaps this one colour for its text colour, so it is dark on light and light on dark.
INK = "#1f2430"

TRAINING = BLUE
HELD_OUT = PURPLE
FIT = ORANGE

DASHES = ("solid", "dash", "dot")


def nth_color(position: int) -> str:
    order = (BLUE, ORANGE, PURPLE, AMBER, RED, MIST, BROWN, SAND, AQUA, SLATE)
    return order[position % len(order)]


def feature_color(columns: Sequence[str], feature: str) -> str:
    """A feature's colour follows its place in the table, so it is the same in every model."""
    return nth_color(columns.index(feature))
