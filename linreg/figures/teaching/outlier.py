"""What one outlier does to the lines that minimise the first to fourth power of the residuals."""

import numpy as np

from linreg.figures.engine.chart import Chart, span
from linreg.figures.engine.palette import BROWN, FIT, INK, SAND, SLATE, TRAINING
from linreg.figures.engine.scene import Scene, Slider, Text
from linreg.figures.engine.text import number, numbers
from linreg.figures.teaching.by_hand import ENDS
from linreg.figures.teaching.drawing import HEIGHT, add_data, add_marker, add_named_curves
from linreg.teaching import line
from linreg.workflow.ranges import stops

_START = 5
_POWERS = {1: (INK, "dash"), 2: (FIT, "solid"), 3: (SAND, "dot"), 4: (BROWN, "solid")}


def scene() -> Scene:
    shifts = stops(np.arange(41) / 5)
    samples = line.with_outlier(shifts)
    lines = np.array([[line.power_line(line.X, y, power) for y in samples] for power in _POWERS])
    slopes = lines[..., 1]

    caption = "Each line minimises a different power of the residuals."
    fits = Chart("One point wanders off", "x", "y", caption, (0, 5), (0, 13.5), height=HEIGHT)
    add_data(fits, np.delete(line.X, line.OUTLIER), np.delete(line.Y, line.OUTLIER))
    caption = "A flat curve is a fit that ignores how far the outlier has gone."
    pull = Chart("How far each line follows", "Outlier raised by", "Slope", caption, height=HEIGHT)
    pull.x_range, pull.y_range = span(shifts, pad=0.02), span(slopes, pad=0.12)
    named, readouts = [], []
    for (power, (color, dash)), found in zip(_POWERS.items(), lines, strict=True):
        name, width = f"Power {power}", 2 if power == 4 else 3.5
        heights = line.heights(found[:, 0], found[:, 1], ENDS)
        fits.line(ENDS, heights, name, color, dash=dash, width=width)
        named.append((name, found[:, 1], color, dash, width))
        readouts.append(Text(f"Slope, power {power}", numbers(found[:, 1], 3), color))
    add_marker(fits, line.X[line.OUTLIER], samples[:, line.OUTLIER], TRAINING, symbol="diamond")
    add_named_curves(pull, shifts, named, _START)
    pull.rule(shifts, color=SLATE)

    def verdict(moves: np.ndarray) -> str:
        if not moves.any():
            return f"With no outlier, the four slopes lie within {np.ptp(slopes[:, 0]):.2f}."
        least, most = moves.argmin(), moves.argmax()
        little = f"least, by {number(moves[least], 2)}," if moves[least] else "not at all"
        return (
            f"The outlier moves the slope most, by {number(moves[most], 2)}, under power "
            f"{most + 1}, and {little} under power {least + 1}."
        )

    slider = Slider("outlier", "Raise one point by", shifts, _START)
    moves = np.round(np.abs(slopes - slopes[:, :1]).T, 6)
    return Scene([fits, pull], [slider], readouts, [verdict(row) for row in moves])
