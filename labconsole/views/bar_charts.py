"""Bars, histograms and intervals in text. Each series is solid, and has a row and a name of its own."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np
from numpy.typing import NDArray
from rich.cells import cell_len, set_cell_size
from rich.text import Text

from labconsole.stats.sample import Sample
from labconsole.views.axes import Axis, Cells, joined, ruler
from labconsole.views.ink import PEOPLE, ink_of
from labconsole.views.panel import Chart

_RISING = " ▁▂▃▄▅▆▇█"
_THICKEST = 4
_SHORTEST_BAR = 6
_MANY_HALFWAY = 0.2
"""With this share of a series halfway between two of 11 bars, as $25 is, 21 are drawn however thin."""


@dataclass(frozen=True)
class Bar:
    label: str
    share: float | None
    """None leaves the track empty. So does 0, and the figure tells them apart."""
    figure: str
    ink: str


def bar(share: float | None, width: int, ink: str) -> Text:
    """Anything above nothing shows, and so does anything short of all."""
    share = min(1.0, max(0.0, share or 0.0))
    filled = min(max(round(share * width), share > 0), width - (share < 1))
    return Text.assemble(("█" * filled, ink), ("░" * (width - filled), "dim"))


def meter(share: float, width: int) -> Text:
    """For progress, which is no series and so has no colour."""
    filled = min(round(share * width), width - (share < 1))
    return Text.assemble("━" * filled, ("─" * (width - filled), "dim"))


def bars(groups: Sequence[tuple[str, Sequence[Bar]]]) -> Chart:
    """Each group may have a heading. The bars thicken with the room."""
    count = sum(len(own) for _, own in groups)
    headings = sum(bool(heading) for heading, _ in groups)
    return Chart(partial(_bars, groups), count + headings, count * (_THICKEST + 1) + headings)


def _bars(groups: Sequence[tuple[str, Sequence[Bar]]], width: int, height: int) -> list[Text]:
    every = [each for _, own in groups for each in own]
    figures = max(cell_len(each.figure) for each in every) + 1
    labels = min(max(cell_len(each.label) for each in every) + 1, max(7, width - figures - _SHORTEST_BAR))
    length = max(_SHORTEST_BAR, width - labels - figures)
    rows = (height - sum(bool(heading) for heading, _ in groups)) // len(every)
    thickness = max(1, rows - 1)
    lines = []
    for heading, own in groups:
        lines += [Text(heading, "bold")] if heading else []
        for each in own:
            for row in range(thickness):
                named = row == (thickness - 1) // 2
                label = set_cell_size(each.label if named else "", labels - 1) + " "
                figure = f" {each.figure}" if named else ""
                lines.append(Text.assemble((label, each.ink), bar(each.share, length, each.ink), figure))
            lines += [Text()] if rows > 1 else []
    return lines


@dataclass(frozen=True)
class Series:
    name: str
    sample: Sample
    caption: str = ""


Marks = Sequence[tuple[float, str]]
"""Places on an axis, each with a word."""


def histograms(
    series: Sequence[Series], axis: Axis, whole: bool = False, marks: Marks = (), beside: Sequence[Series] = ()
) -> Chart:
    """One above another, over one axis. A value counts towards the nearest bar, whose tick stands under its middle.

    With `marks` the bars are as fine as there is room for, so that a spike shows at its mark. `beside` is
    the series of other charts, which are to have the same bars.
    """
    return Chart(partial(_histograms, series, beside, axis, whole, marks), 3 * len(series) + 2 + len(marks[:2]))


def bin_count(series: Sequence[Series], axis: Axis, whole: bool, width: int, fine: bool = False) -> int:
    values = round(axis.high - axis.low) + 1
    if fine and not (whole and values <= 21):
        return next((bins for bins in (101, 51, 26) if bins <= width), 21)
    if whole and 2 <= values <= min(21, width // 2):
        return values
    if whole and values < 21:
        return 11
    misplaced = any(_halfway(each.sample, axis) >= _MANY_HALFWAY for each in series)
    return 21 if width >= (21 if misplaced else 84) else 11


def _nearest_bars(sample: Sample, axis: Axis, bins: int) -> list[NDArray[np.int_]]:
    """For each value, the lower and the upper of its nearest bars. They differ only halfway between two."""
    place = (sample.values - axis.low) / (axis.high - axis.low) * (bins - 1)
    return [np.clip(np.floor(place + 0.5 + nudge).astype(int), 0, bins - 1) for nudge in (-1e-9, 1e-9)]


def _halfway(sample: Sample, axis: Axis) -> float:
    lower, upper = _nearest_bars(sample, axis, 11)
    return int(sample.counts[lower != upper].sum()) / (sample.n or 1)


def binned(sample: Sample, axis: Axis, bins: int, sharp: bool = False) -> list[float]:
    """A value halfway between two bars counts half towards each; or, if `sharp`, towards the upper, as a mark does."""
    lower, upper = (np.bincount(index, sample.counts, bins) for index in _nearest_bars(sample, axis, bins))
    return ((upper if sharp else (lower + upper) / 2) / (sample.n or 1)).tolist()


def _histograms(
    series: Sequence[Series], beside: Sequence[Series], axis: Axis, whole: bool, marks: Marks, width: int, height: int
) -> list[Text]:
    bins = bin_count([*series, *beside], axis, whole, width, fine=bool(marks))
    slot = max(1, width // bins)
    thickness, margin = max(1, slot - 1), " " * ((width - slot * bins) // 2)
    rows, lines = max(1, (height - 2 - len(marks[:2])) // len(series) - 1), []
    for each in series:
        shares, ink = binned(each.sample, axis, bins, bool(marks)), ink_of(each.name)
        heading = Text.assemble((each.name, f"bold {ink}"), f" {each.caption}")
        tallest = f"tallest {max(shares):.0%}" if each.sample.n > 1 else ""
        if heading.cell_len + len(tallest) < width:
            heading.append(tallest.rjust(width - heading.cell_len), "dim")
        lines.append(heading)
        for row in reversed(range(rows)):
            fills = (_fill(share / (max(shares) or 1) * rows - row, row == 0) for share in shares)
            lines.append(Text(margin + "".join((fill * thickness).ljust(slot) for fill in fills), ink))
    first = len(margin) + (thickness - 1) // 2
    pointed = [(first + axis.place(value, bins) * slot, label) for value, label in marks]
    # The first mark is the one that matters most, and has a row to itself.
    rows_of_marks = [_pointers(own, width) for own in (pointed[:1], sorted(pointed[1:])) if own]
    return lines + ruler(_ticks(axis, bins, slot, first), width) + rows_of_marks


def _pointers(marks: list[tuple[int, str]], width: int) -> Text:
    line = ""
    for column, label in marks:
        line = line[:column].ljust(column) + f"▲{label}"
    return Text(line[:width], "bold")


def _fill(height: float, on_the_floor: bool) -> str:
    step = round(min(1, max(0, height)) * (len(_RISING) - 1))
    return _RISING[max(step, on_the_floor and height > 0)]


def _ticks(axis: Axis, bins: int, slot: int, first: int) -> list[tuple[int, str]]:
    labels = [axis.show(round(axis.low + (axis.high - axis.low) * index / (bins - 1), 6)) for index in range(bins)]
    even = (step for step in range(1, bins) if (bins - 1) % step == 0)
    step = next(
        (step for step in even if step * slot > max(map(len, labels[::step])) + 1 and bins // step <= 21), bins - 1
    )
    return [(first + index * slot, labels[index]) for index in range(0, bins, step)]


def interval(point: float | None, bounds: tuple[float, float] | None, axis: Axis, width: int, ink: str) -> Text:
    cells: Cells = [(" ", "")] * width
    if bounds:
        low, high = (axis.place(end, width) for end in bounds)
        cells[low : high + 1] = [("━", ink)] * (high - low + 1)
        cells[low], cells[high] = ("┣", ink), ("┫", ink)
    if point is not None:
        cells[axis.place(point, width)] = ("◆" if ink == PEOPLE else "●", f"bold {ink}")
    return joined(cells)


def interval_bar(low: float, point: float, high: float, reach: float, width: int) -> str:
    """A difference, around zero."""
    place: Callable[[float], int] = partial(Axis(-reach, reach, str).place, steps=width)
    cells = ["━" if place(low) <= index <= place(high) else "·" for index in range(width)]
    cells[width // 2] = "┿" if cells[width // 2] == "━" else "│"
    cells[place(point)] = "●"
    return "".join(cells)


def range_bar(quantiles: Sequence[float], point: float | None, axis: Axis, width: int, ink: str) -> Text:
    """The people's 5th, 25th, 75th and 95th percentiles, with one score marked."""
    cells: Cells = [("·", "dim")] * width
    for mark, start, end in (("─", 0, 3), ("━", 1, 2)) if quantiles else ():
        for index in range(axis.place(quantiles[start], width), axis.place(quantiles[end], width) + 1):
            cells[index] = (mark, PEOPLE)
    if point is not None:
        cells[axis.place(point, width)] = ("█", ink)
    return joined(cells)
