"""What every figure shares. Series differ in hatch or marker as well as colour."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import TypeVar

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from labconsole.results.cell import CellResult
from labconsole.text import one_line

T = TypeVar("T")
BLUE, AMBER, GREY, PLUM = "#1f6fb2", "#d99a2b", "#8a8f98", "#9a4f96"
MOST_PANELS = 24
_MOST_CELLS = 12


@dataclass
class Plot:
    section: str
    title: str
    caption: str
    figure: Figure


@dataclass(frozen=True)
class Look:
    colour: str
    marker: str


_MODEL_COLOURS = (BLUE, "#1b8a5a", "#c2452d", "#3b3f8f", "#0e9aa7", "#7a5230", "#222222")
"""None is the humans' amber or the published models' plum."""
_MODEL_MARKERS = "o^vP<>*h"


def look_of(result: CellResult) -> Look:
    """A model has the same one in every figure of a report."""
    place = list(dict.fromkeys(cell.model for cell in result.plan.cells)).index(result.cell.model)
    return Look(_MODEL_COLOURS[place % len(_MODEL_COLOURS)], _MODEL_MARKERS[place % len(_MODEL_MARKERS)])


def principal(results: list[CellResult]) -> tuple[list[CellResult], str]:
    """The cells that get a panel each, and a sentence if that is not all."""
    if len(results) <= _MOST_CELLS:
        return results, ""
    return [result for result in results if not result.cell.baseline], " Baseline cells only."


def in_pages(items: Sequence[T], most: int, title: str) -> Iterator[tuple[str, Sequence[T]]]:
    """A long list goes on in another figure."""
    pages = math.ceil(len(items) / most)
    for page in range(pages):
        yield (f"{title} ({page + 1} of {pages})" if pages > 1 else title), items[page * most : (page + 1) * most]


def grid(items: Sequence[T], draw: Callable[[Axes, T], None], across: int = 3, height: float = 2.5) -> Figure:
    across = min(across, len(items))
    down = math.ceil(len(items) / across)
    figure = Figure(figsize=(9.6 if across > 1 else 6.8, height * down), layout="constrained")
    for index, item in enumerate(items, 1):
        draw(figure.add_subplot(down, across, index), item)
    return figure


def panels(
    heading: tuple[str, str, str],
    items: Sequence[T],
    draw: Callable[[Axes, T], None],
    across: int = 3,
    height: float = 2.5,
) -> Iterator[Plot]:
    """`heading` is the section, the title and the caption."""
    section, title, caption = heading
    for own_title, page in in_pages(items, MOST_PANELS, title):
        yield Plot(section, own_title, caption, grid(page, draw, across, height))


def set_title(axes: Axes, result: CellResult) -> None:
    variant = f", {result.cell.variant}" if result.cell.changes else ""
    axes.set_title(f"{one_line(result.who, 40)}\n{one_line(result.cell.game + variant, 42)}")
