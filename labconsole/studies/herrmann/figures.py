"""The figure of who punishes whom."""

from collections.abc import Iterator

import numpy as np
from matplotlib.axes import Axes

from labconsole.results.cell import CellResult
from labconsole.studies.herrmann.punishing import can_punish, groups
from labconsole.text import fixed
from labconsole.views import plotting
from labconsole.views.looks import HUMAN_BARS
from labconsole.views.plotting import Plot
from labconsole.views.series import Overlay, apart, coverage, most_series, overlays, principal

_CAPTION = (
    "The mean punishment points given to another member, by how that member's contribution compared with the giver's "
    "own. It covers every decision in every round, those of no points too, and brackets hold the number of decisions."
)


def _label(mean: float | None, decisions: int | None) -> str:
    return "no cases" if mean is None else f"{fixed(mean)} ({decisions:,})"


def _points(axes: Axes, overlay: Overlay) -> None:
    bands = groups(overlay.result)[2:]
    has_humans = any(band.human_n for band in bands)
    shifts = plotting.offsets(len(overlay.series) + (1 if has_humans else 0), 0.86)
    rows, thickness = np.arange(len(bands)), 0.76 / len(shifts)
    for series, shift in zip(overlay.series, shifts, strict=False):
        own = groups(series.result)[2:]
        bars = axes.barh(rows + shift, [band.mean or 0 for band in own], thickness, **series.look.bar)
        axes.bar_label(bars, [_label(band.mean, band.n) for band in own], padding=5, fontsize=7)
        ends = [np.nan if band.mean is None else band.mean for band in own]
        axes.plot(ends, rows + shift, **series.look.point, label=series.counted(len(series.subjects)), clip_on=False)
    if has_humans:
        means = [band.human_mean or 0 for band in bands]
        bars = axes.barh(rows + shifts[-1], means, thickness, **HUMAN_BARS, label="humans")
        axes.bar_label(bars, [_label(band.human_mean, band.human_n) for band in bands], padding=5, fontsize=7)
    plotting.label_rows(axes, [band.label for band in bands])
    axes.set(xlabel="mean punishment points given", ylabel="the other member contributed")
    axes.set_xlim(0, max(axes.get_xlim()[1], 1) * 1.2)
    plotting.legend_below(axes, 72)
    plotting.set_title(axes, overlay.title)


def plots(results: list[CellResult]) -> Iterator[Plot]:
    shown, which = principal(apart(results))
    punishing = [each for each in shown if can_punish(each.result)]
    found = overlays(punishing)
    caption = _CAPTION + coverage(len(each.subjects) for each in punishing) + which
    heading = ("Punishment", "Who is punished", caption)
    yield from plotting.panels(heading, found, _points, 2, 2.5 + 0.8 * most_series(found))
