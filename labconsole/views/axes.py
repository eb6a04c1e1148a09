"""Scales for charts in text."""

import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from itertools import groupby

from rich.text import Text

Cells = list[tuple[str, str]]
"""A row of a chart: each character with its style."""


def joined(cells: Iterable[tuple[str, str]]) -> Text:
    """Neighbours of one style become one span, since every span is painted apart."""
    runs = groupby(cells, key=lambda cell: cell[1] if cell[0].strip() else "")
    return Text.assemble(*(("".join(text for text, _ in run), style) for style, run in runs))


@dataclass(frozen=True)
class Axis:
    low: float
    high: float
    show: Callable[[float], str]

    def place(self, value: float, steps: int) -> int:
        """From 0 to `steps` - 1."""
        share = (value - self.low) / (self.high - self.low) if self.high > self.low else 0.5
        return min(steps - 1, max(0, math.floor(share * (steps - 1) + 0.5)))

    def ticks(self, most: int, whole: bool = False) -> list[float]:
        """Round values within it."""
        step = round_step((self.high - self.low) / max(1, most - 1))
        step = math.ceil(step) if whole else step
        first, last = math.ceil(self.low / step - 1e-9), math.floor(self.high / step + 1e-9)
        found = [round(step * index, 9) for index in range(first, last + 1)]
        return found if len(found) > 1 else list(dict.fromkeys([self.low, self.high]))

    def ruler(self, width: int, whole: bool = False) -> list[Text]:
        widest = max(len(self.show(self.low)), len(self.show(self.high)), 2)
        ticks = self.ticks(max(2, min(11, width // (widest + 3))), whole)
        return ruler([(self.place(value, width), self.show(value)) for value in ticks], width)


def round_step(least: float) -> float:
    """The next of 1, 2, 2.5 or 5 times a power of ten."""
    if least <= 0:
        return 1
    power = 10 ** math.floor(math.log10(least))
    return next(factor * power for factor in (1, 2, 2.5, 5, 10) if factor * power >= least * (1 - 1e-9))


def around(values: Sequence[float], possible: tuple[float, float], show: Callable[[float], str]) -> Axis:
    """Round ends that hold the values, and never reach past what is possible."""
    if not values:
        low, high = possible if math.isfinite(sum(possible)) else (0, 1)
        return Axis(low, high, show)
    whole_range = possible[1] - possible[0]
    spread = max(max(values) - min(values), whole_range / 10 if math.isfinite(whole_range) else abs(values[0]) / 10)
    step = round_step(spread / 4)
    low, high = (math.ceil(min(values) / step) - 1) * step, (math.floor(max(values) / step) + 1) * step
    return Axis(round(max(low, min(possible[0], *values)), 9), round(min(high, max(possible[1], *values)), 9), show)


def ruler(ticks: Sequence[tuple[int, str]], width: int) -> list[Text]:
    """A line with a mark in each tick's column, and its label under that. A label with no room is left out."""
    line, labels = ["─"] * width, ""
    for column, label in ticks:
        start = max(0, min(column - len(label) // 2, width - len(label)))
        if not labels or start > len(labels):
            line[column], labels = "┬", labels.ljust(start) + label
    return [Text("".join(line), "dim"), Text(labels)]
