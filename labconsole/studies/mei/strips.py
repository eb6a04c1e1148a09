"""Draws many small distributions above one axis: a row for each situation, and in it a strip for each series."""

from dataclasses import dataclass

import numpy as np
from matplotlib.axes import Axes
from matplotlib.patches import PathPatch
from matplotlib.path import Path
from matplotlib.ticker import PercentFormatter

from labconsole.results.measure import Measure
from labconsole.stats.sample import Floats, Sample
from labconsole.stats.turing import Scale
from labconsole.views import plotting
from labconsole.views.looks import BAND, Look

BARS = 21
CAPTION = (
    f" Each strip is a histogram of {BARS} bars, scaled to its own tallest, with a marker under it at the mean "
    "and its n on the right."
)


@dataclass(frozen=True)
class Strip:
    label: str
    look: Look
    sample: Sample


Row = tuple[str, list[Strip]]


def heights(sample: Sample, low: float, high: float) -> Floats:
    """A value counts towards the nearest bar, so that a round number stands under its tick."""
    half = (high - low) / (BARS - 1) / 2
    counts = Scale(low - half, high + half, BARS).histogram(sample)
    return counts / counts.max()


def inches(rows: list[Row]) -> float:
    """The height of a panel."""
    strips = [strip for _, own in rows for strip in own]
    return 1.2 + 0.19 * len(strips) + 0.1 * len(rows) + 0.12 * len({strip.label for strip in strips})


def _bars(sample: Sample, measure: Measure, floor: float) -> Path:
    """As one path, since thousands of rectangles would be slow to draw and large to store."""
    half = (measure.high - measure.low) / (BARS - 1) * 0.42
    tops = floor - 0.68 * heights(sample, measure.low, measure.high)
    corners = [
        [(x - half, floor), (x - half, top), (x + half, top), (x + half, floor)]
        for x, top in zip(np.linspace(measure.low, measure.high, BARS), tops, strict=True)
        if top != floor
    ]
    return Path.make_compound_path_from_polys(np.array(corners))


def draw(axes: Axes, rows: list[Row], measure: Measure) -> None:
    means: dict[tuple[str, Look], list[tuple[float, float]]] = {}
    sizes = axes.get_yaxis_transform()
    top, middles = 0.0, []
    for place, (_, strips) in enumerate(rows):
        bottom = top + len(strips) + 0.5
        if place % 2:
            axes.axhspan(top, bottom, color=BAND, linewidth=0, zorder=0)
        for floor, strip in zip(top + 1 + np.arange(len(strips)), strips, strict=True):
            if not measure.yes_or_no:
                bars = _bars(strip.sample, measure, floor - 0.1)
                axes.add_artist(PathPatch(bars, facecolor=strip.look.colour, alpha=0.5, linewidth=0))
            means.setdefault((strip.label, strip.look), []).append((strip.sample.mean or 0, floor))
            axes.text(1.01, floor - 0.2, f"{strip.sample.n:,}", transform=sizes, va="center", fontsize=7)
        middles.append((top + bottom) / 2)
        top = bottom
    axes.text(1.01, 1, "n", transform=axes.transAxes, va="bottom", fontsize=7, fontstyle="italic")
    for (label, look), points in means.items():
        floors = [floor - 0.1 for _, floor in points]
        axes.hlines(floors, measure.low, measure.high, color=look.colour, linewidth=0.3, alpha=0.6)
        axes.plot(*zip(*points, strict=True), **look.point, label=label)
    margin = (measure.high - measure.low) / 30
    axes.set_yticks(middles, [label for label, _ in rows], fontsize=8)
    axes.tick_params(axis="y", length=0)
    axes.set(xlim=(measure.low - margin, measure.high + margin), ylim=(top, 0))
    if measure.kind == "share":
        axes.xaxis.set_major_formatter(PercentFormatter(1, 0))
    plotting.legend_below(axes, 66)
