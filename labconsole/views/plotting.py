"""Laying a figure out: its panels, titles, legends and rows."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import TypeVar

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter
from matplotlib.transforms import ScaledTranslation

from labconsole.results.measure import Measure
from labconsole.views.looks import BAND

T = TypeVar("T")
MOST_PANELS = 24


@dataclass
class Plot:
    section: str
    title: str
    caption: str
    figure: Figure


def axis_label(measure: Measure) -> str:
    return measure.label + measure.rescaling + (" ($)" if measure.money else "")


def in_pages(items: Sequence[T], most: int, title: str) -> Iterator[tuple[str, Sequence[T]]]:
    """A long list goes on in another figure."""
    pages = math.ceil(len(items) / most)
    for page in range(pages):
        yield (f"{title} ({page + 1} of {pages})" if pages > 1 else title), items[page * most : (page + 1) * most]


def grid(
    items: Sequence[T], draw: Callable[[Axes, T], None], across: int = 3, height: float | Callable[[T], float] = 2.5
) -> Figure:
    """`height` is a panel's, in inches."""
    across = min(across, len(items))
    wanted = [height(item) if callable(height) else height for item in items]
    heights = [max(wanted[start : start + across]) for start in range(0, len(items), across)]
    figure = Figure(figsize=(9.6 if across > 1 else 6.8, sum(heights)), layout="constrained")
    places = figure.add_gridspec(len(heights), across, height_ratios=heights)
    for index, item in enumerate(items):
        draw(figure.add_subplot(places[index]), item)
    return figure


def panels(
    heading: tuple[str, str, str],
    items: Sequence[T],
    draw: Callable[[Axes, T], None],
    across: int = 3,
    height: float | Callable[[T], float] = 2.5,
) -> Iterator[Plot]:
    """`heading` is the section, the title and the caption."""
    section, title, caption = heading
    for own_title, page in in_pages(items, MOST_PANELS, title):
        yield Plot(section, own_title, caption, grid(page, draw, across, height))


def set_title(axes: Axes, title: str) -> None:
    # A fixed height spares Matplotlib from measuring every label again to place it.
    axes.set_title(title, y=1, fontweight="bold")


def legend_below(axes: Axes, width: int = 76, drop: float = 0.42) -> None:
    """There it hides no data. `width` is the room in characters, and `drop` the inches below the axis."""
    handles, labels = axes.get_legend_handles_labels()
    below = axes.transAxes + ScaledTranslation(0, -drop, axes.figure.dpi_scale_trans)
    axes.legend(
        handles,
        labels,
        ncols=max(1, width // (max(map(len, labels), default=0) + 5)),
        loc="upper center",
        bbox_to_anchor=(0.5, 0),
        bbox_transform=below,
        borderaxespad=0,
        columnspacing=1,
        handletextpad=0.4,
        labelspacing=0.3,
    )


def offsets(series: int, room: float = 0.8) -> list[float]:
    """Where each of several series stands within one row or bin."""
    return [(place - (series - 1) / 2) * room / series for place in range(series)]


def label_rows(axes: Axes, labels: Sequence[str]) -> None:
    """From the top down. A band behind every other row shows which markers belong to which."""
    for row in range(1, len(labels), 2):
        axes.axhspan(row - 0.5, row + 0.5, color=BAND, linewidth=0, zorder=0)
    axes.set_yticks(range(len(labels)), labels)
    axes.set_ylim(len(labels) - 0.5, -0.5)


def stacked_bars(
    axes: Axes, rows: Sequence[tuple[str, Sequence[float]]], parts: Sequence[tuple[str, str, str]]
) -> None:
    """Each row has a label and its shares. Each part has a label, a colour and a hatch."""
    left = np.zeros(len(rows))
    plate = {"facecolor": "white", "edgecolor": "none", "pad": 1, "alpha": 0.85}
    for place, (label, colour, hatch) in enumerate(parts):
        widths = np.array([shares[place] for _, shares in rows])
        axes.barh(range(len(rows)), widths, 0.8, left, color=colour, hatch=hatch, edgecolor="white", label=label)
        for row in np.flatnonzero(widths > 0.1).tolist():
            middle, share = left[row] + widths[row] / 2, f"{widths[row]:.0%}"
            axes.text(middle, row, share, ha="center", va="center", fontsize=7.5, bbox=plate, in_layout=False)
        left += widths
    axes.set_yticks(range(len(rows)), [label for label, _ in rows], fontsize=8)
    axes.set(xlim=(0, 1), ylim=(len(rows) - 0.5, -0.5), xticks=(0, 0.5, 1))
    axes.xaxis.set_major_formatter(PercentFormatter(1))
