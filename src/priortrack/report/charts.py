"""What a chart holds, apart from how it is drawn.

The page draws charts with a template, for Matplotlib takes longer to load than a cached sweep
takes to answer. The figure files draw the same charts with Matplotlib.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

# Ten that differ in lightness too. Dashes tell them apart in grey.
COLOURS = (
    *("#1f6fd0", "#e8710a", "#12946b", "#c8324b", "#8455c6"),
    *("#8a5a36", "#d965b0", "#2aa9c9", "#9a9a12", "#2b3340"),
)
DASHES = ((), (4, 2), (1, 1.6), (5, 1.6, 1, 1.6))
GREY = "#a3abb6"
_SHADES = np.array([[240, 246, 253], [112, 168, 228], [12, 58, 128]])
_MOST_STEPS = 6


class Style(NamedTuple):
    colour: str
    dashes: tuple[float, ...] = ()  # in line widths

    @classmethod
    def numbered(cls, number: int) -> Self:
        return cls(COLOURS[number % len(COLOURS)], DASHES[number % len(DASHES)])


@dataclass(frozen=True)
class Series:
    label: str  # for the legend, which leaves it out if this is empty
    x: Sequence[float]
    y: Sequence[float]  # NaN leaves a gap
    style: Style
    has_line: bool = True
    has_dots: bool = False


@dataclass(frozen=True)
class Axis:
    label: str
    low: float
    high: float
    ticks: list[tuple[float, str]]

    @classmethod
    def over(cls, label: str, low: float, high: float) -> Self:
        """With round ticks, the outer ones beyond `low` and `high`."""
        rough = ((high - low) or abs(high) or 1) / _MOST_STEPS
        unit = 10 ** math.floor(math.log10(rough))
        step = next(unit * m for m in (1, 2, 5, 10) if unit * m >= rough * (1 - 1e-9))
        first = math.floor(low / step + 1e-9)
        last = max(math.ceil(high / step - 1e-9), first + 1)
        digits = max(0, -math.floor(math.log10(step) + 1e-9))
        ticks = [(n * step, f"{n * step:,.{digits}f}") for n in range(first, last + 1)]
        return cls(label, first * step, last * step, ticks)

    def place(self, values: Sequence[float] | float) -> np.ndarray:
        """From 0 at the low end to 1 at the high one."""
        return (np.asarray(values, float) - self.low) / (self.high - self.low)


@dataclass(frozen=True)
class Plot:
    title: str
    x: Axis
    y: Axis
    series: list[Series]

    @property
    def legend(self) -> list[Series]:
        return [series for series in self.series if series.label]


@dataclass(frozen=True)
class HeatMap:
    title: str
    x_label: str
    y_label: str
    columns: list[str]
    rows: list[str]
    values: list[list[float]]  # NaN where a point has no figure
    span: tuple[float, float]  # the values of the lightest and the darkest cell

    def colours(self, value: float) -> tuple[str, str]:
        """A cell's colour, and that of its text."""
        low, high = self.span
        depth = 0 if math.isnan(value) else (value - low) / ((high - low) or 1)
        red, green, blue = (round(np.interp(depth, [0, 0.5, 1], shade)) for shade in _SHADES.T)
        return f"#{red:02x}{green:02x}{blue:02x}", "#ffffff" if depth > 0.7 else "#111111"


Chart = Plot | HeatMap
