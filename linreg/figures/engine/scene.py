"""A scene: sliders, with the charts and the words that follow them, computed for every position."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from numpy.typing import ArrayLike

from linreg.figures.engine.chart import Chart
from linreg.support.arrays import Floats


@dataclass(frozen=True)
class Slider:
    name: str  # in the page's address
    label: str
    values: Floats  # ascending; spaced evenly along the track, so log-spaced makes it logarithmic
    start: float
    ends: tuple[str, str] = ("", "")  # what each end of the track means
    marks: Mapping[str, float] = field(default_factory=dict)  # buttons that jump to a value
    # A typed value within these limits is computed exactly. Without them it takes the nearest stop.
    limits: tuple[float, float] | None = None
    keyword: str = ""  # of the method's parameter that it moves, if it does
    follows_pointer: bool = False  # takes the pointer's x over the first chart
    names: Sequence[str] = ()  # of the values, which are then shown and reported by name


@dataclass(frozen=True)
class Text:
    """Plain text: one string, or an array of them with an axis for each slider."""

    label: str
    texts: ArrayLike
    color: str = ""  # of the trace that it describes


@dataclass(frozen=True)
class Scene:
    charts: Sequence[Chart]
    sliders: Sequence[Slider] = ()
    readouts: Sequence[Text] = ()  # large numbers above the charts
    verdict: ArrayLike = ""  # one sentence, under the readouts
    lines: Sequence[Text] = ()  # labelled lines below the charts
    columns: int | tuple[int, ...] = 2  # how many charts side by side, or their relative widths
    # For sliders too many for a grid. Each stands under its own chart, and what moves has one axis:
    # each slider's stops in turn, with the others at their start, then one position for all else.
    one_at_a_time: bool = False
