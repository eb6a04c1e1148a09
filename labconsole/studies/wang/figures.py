"""Cumulative distributions beside humans: of the CCEI (Wang et al.'s Figure 1a) and of decisions (Figure 3a)."""

import math
from collections.abc import Iterator
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import PercentFormatter

from labconsole.results.cell import CellResult
from labconsole.stats.sample import Floats, Sample
from labconsole.studies.wang.rationality import random_choosers, scores_ccei
from labconsole.views import plotting
from labconsole.views.looks import AMBER, GREY
from labconsole.views.plots import scale_of
from labconsole.views.plotting import Plot
from labconsole.views.series import (
    Overlay,
    Series,
    by_opening,
    coverage,
    humans_label,
    is_robustness_variant,
    most_series,
    outcomes_drawn,
    overlays,
    pooling_note,
    principal,
    robustness_note,
    series_in,
)

_MOST_MARKERS = 6


def cumulative(sample: Sample) -> tuple[Floats, Floats]:
    """Each value, and the share of subjects at or below it."""
    return sample.values, np.cumsum(sample.counts) / sample.n


def _curve(axes: Axes, sample: Sample, span: tuple[float, float], **style: Any) -> None:
    values, shares = cumulative(sample)
    marked = list(range(1, len(values) + 1, math.ceil(len(values) / _MOST_MARKERS)))
    axes.step([span[0], *values, span[1]], [0, *shares, 1], where="post", markevery=marked, **style)


def _curves(axes: Axes, overlay: Overlay, span: tuple[float, float]) -> None:
    if humans := overlay.result.humans:
        _curve(
            axes,
            humans,
            span,
            color=AMBER,
            linewidth=3,
            label=f"{humans_label(overlay.result)} (n = {humans.n:,})",
        )
    for series in overlay.series:
        sample = series.sample
        _curve(axes, sample, span, **series.look.line, label=series.counted(sample.n))
    axes.set_ylabel("share of subjects at or below")
    axes.yaxis.set_major_formatter(PercentFormatter(1, 0))
    plotting.legend_below(axes, 86)
    plotting.set_title(axes, overlay.title)


def _ccei(axes: Axes, overlay: Overlay) -> None:
    random = Sample.of(random_choosers(overlay.result.cell.horizon.rounds or 1)[:, -1])
    _curve(axes, random, (0, 1), color=GREY, linestyle=":", label=f"random (simulated, n = {random.n:,})")
    _curves(axes, overlay, (0, 1))
    lowest = min(series.sample.values[0] for series in overlay.series)
    axes.set(xlabel="CCEI (1 is fully consistent)", xlim=(0.3 if lowest > 0.3 else 0, 1.01))


def _decisions(axes: Axes, overlay: Overlay) -> None:
    scale = scale_of(overlay)
    _curves(axes, overlay, (scale.low, scale.high))
    axes.set_xlabel(plotting.axis_label(overlay.result.measure))


def _is_an_amount(series: Series) -> bool:
    measure = series.result.measure
    return measure.decision is not None and measure.kind == "amount" and math.isfinite(measure.high)


def decision_overlays(shown: list[Series]) -> list[Overlay]:
    """Only where there is something to compare a curve with."""
    amounts = [
        each for each in shown if _is_an_amount(each) and each.sample.n and not is_robustness_variant(each.result)
    ]
    return [overlay for overlay in overlays(amounts) if overlay.result.humans or len(overlay.series) > 1]


def plots(results: list[CellResult]) -> Iterator[Plot]:
    shown, which = principal(by_opening(results))
    scored = [each for each in shown if scores_ccei(each.result) and each.sample.n]
    found = overlays(scored)
    caption = (
        "Cumulative distributions of each subject's critical cost efficiency index (CCEI), over all of its rounds. "
        f"Further right is more consistent.{coverage(each.sample.n for each in scored)}{which}"
    )
    yield from plotting.panels(("Humans", "CCEI", caption), found, _ccei, 2, 3 + 0.12 * most_series(found))

    found = decision_overlays(shown)
    drawn = series_in(found)
    caption = "The share of subjects who chose each amount or less. A tall step is an amount that many chose."
    caption += outcomes_drawn(each.result.measure.label for each in drawn)
    caption += coverage(each.sample.n for each in drawn) + pooling_note(drawn) + which
    caption += robustness_note(each.result for each in shown)
    heading = ("Humans", "Cumulative distributions", caption)
    yield from plotting.panels(heading, found, _decisions, 2, 2.8 + 0.12 * most_series(found))
