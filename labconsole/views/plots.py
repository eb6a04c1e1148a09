"""The figures that any game can have, chosen by its outcomes."""

import math
import textwrap
from collections.abc import Iterator, Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator, PercentFormatter

from labconsole.results import comparisons, dynamics
from labconsole.results.cell import CellResult
from labconsole.results.comparisons import Comparison
from labconsole.results.measure import Measure
from labconsole.stats.compare import ALPHA
from labconsole.stats.turing import Shares
from labconsole.text import one_line
from labconsole.views.cell_tables import name
from labconsole.views.comparison_tables import grouped, reference_name
from labconsole.views.plotting import (
    AMBER,
    BLUE,
    GREY,
    MOST_PANELS,
    PLUM,
    Plot,
    grid,
    in_pages,
    panels,
    principal,
    set_title,
)

_MOST_INTERVALS = 150


def _distribution(axes: Axes, result: CellResult) -> None:
    measure, scale = result.measure, result.measure.scale
    edges = np.linspace(scale.low, scale.high, scale.bins + 1)
    middles, width = (edges[:-1] + edges[1:]) / 2, (scale.high - scale.low) / scale.bins
    if humans := result.humans:
        shares = scale.histogram(humans) / humans.n
        axes.bar(
            middles,
            shares,
            width * 0.94,
            color="#f6e3bd",
            edgecolor=AMBER,
            hatch="///",
            linewidth=0.5,
            label=f"humans ({humans.n:,})",
        )
    axes.bar(
        middles,
        scale.histogram(result.sample) / result.sample.n,
        width * 0.45,
        color=BLUE,
        label=f"this cell ({result.sample.n:,})",
    )
    for (model, sample), marker in zip(result.overlays(measure.humans).items(), "Dx", strict=False):
        shares = scale.histogram(sample) / sample.n
        axes.plot(
            middles[shares > 0], shares[shares > 0], marker, color=PLUM, markersize=4, label=f"{model}, published"
        )
    if measure.yes_or_no:
        yes, *others = measure.options or ("yes", "no")
        axes.set_xticks(middles, [one_line(" or ".join(others), 30), yes])
    axes.set_xlabel(measure.label + measure.rescaling + (" ($)" if measure.money else ""))
    axes.set_ylim(0, axes.get_ylim()[1] * 1.45)
    axes.set_yticks([tick for tick in axes.get_yticks() if tick <= min(1.001, axes.get_ylim()[1])])
    axes.yaxis.set_major_formatter(PercentFormatter(1, 0))
    axes.legend(ncols=2, loc="upper left", columnspacing=0.8, handlelength=1.2, borderaxespad=0)
    set_title(axes, result)


def _turing_bars(axes: Axes, bars: list[tuple[str, Shares]]) -> None:
    left = np.zeros(len(bars))
    parts = (("win", "more human", BLUE, ""), ("tie", "tie", "#d5d8dd", ""), ("loss", "less human", AMBER, "///"))
    for share, label, colour, hatch in parts:
        widths = np.array([getattr(shares, share) for _, shares in bars])
        drawn = axes.barh(
            range(len(bars)), widths, 0.75, left, color=colour, hatch=hatch, edgecolor="white", label=label
        )
        axes.bar_label(
            drawn,
            [f"{w:.0%}" if w > 0.06 else "" for w in widths],
            label_type="center",
            color="white" if share == "win" else "black",
        )
        left += widths
    axes.set_yticks(range(len(bars)), [one_line(label, 48) for label, _ in bars])
    axes.set(xlim=(0, 1), ylim=(len(bars) - 0.5, -0.5))
    axes.xaxis.set_major_formatter(PercentFormatter(1))
    axes.legend(ncols=3, loc="lower center", bbox_to_anchor=(0.5, 1))


def _differences(axes: Axes, found: Sequence[Comparison]) -> None:
    game, references = found[0].result.cell.game, dict.fromkeys(map(reference_name, found))
    labels = []
    for row, comparison in enumerate(found):
        test = comparison.test
        assert test and comparison.other
        axes.plot([test.low, test.high], [row, row], color=BLUE)
        axes.plot(test.difference, row, "o", color=BLUE, markerfacecolor=BLUE if test.p < ALPHA else "white")
        label = one_line(name(comparison.result).replace(f"{game} · ", ""), 56)
        labels.append(label if len(references) == 1 else f"{label} − cell {comparison.other.cell.number}")
    axes.axvline(0, color=GREY, linewidth=0.8)
    axes.set_yticks(range(len(found)), labels)
    against = f"\nagainst {one_line(next(iter(references)), 56)}" if len(references) == 1 else ""
    axes.set(ylim=(len(found) - 0.5, -0.5), xlabel=f"difference in {found[0].label}{against}")


def _profile(axes: Axes, result: CellResult) -> None:
    for row, measure in enumerate(result.profile):
        unlisted = "_" if row else ""  # Matplotlib leaves such a label out of the legend.
        if humans := result.human_table(measure.humans):
            low, lower, upper, high = (humans.quantile(share) or 0 for share in (0.025, 0.25, 0.75, 0.975))
            axes.plot([low, high], [row, row], color=AMBER, linewidth=1)
            axes.plot(
                [lower, upper], [row, row], color=AMBER, linewidth=8, solid_capstyle="butt", label=f"{unlisted}humans"
            )
        for (model, sample), marker in zip(result.overlays(measure.humans).items(), "Dx", strict=False):
            axes.plot(sample.quantile(0.5) or 0, row + 0.27, marker, color=PLUM, markersize=4, label=unlisted + model)
        if (median := result.sample_of(measure).quantile(0.5)) is not None:
            axes.plot(median, row, "o", color=BLUE, label=f"{unlisted}this cell")
    low, high = min(m.low for m in result.profile), max(m.high for m in result.profile)
    margin = (high - low) / 40
    axes.set_yticks(range(len(result.profile)), [measure.what for measure in result.profile])
    axes.set(xlim=(low - margin, high + margin), ylim=(len(result.profile) - 0.4, -1.2), xlabel="median score")
    axes.legend(ncols=4, loc="upper center")
    set_title(axes, result)


def _rounds(axes: Axes, item: tuple[CellResult, Measure]) -> None:
    result, measure = item
    points, by_match = dynamics.trend(result, measure), result.outcomes.horizon.by_match
    numbers = [point.match or point.round or 0 for point in points]
    axes.plot(numbers, [point.mean or 0 for point in points], "o-", color=BLUE, label="this cell", clip_on=False)
    if any(point.human_mean is not None for point in points):
        humans = [np.nan if point.human_mean is None else point.human_mean for point in points]
        axes.plot(numbers, humans, "s--", color=AMBER, label="humans")
    axes.set(
        xlabel="match (its first round)" if by_match else "round",
        ylabel=textwrap.fill(measure.what, 28),
        ylim=(measure.low, measure.high),
    )
    axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    axes.legend()
    set_title(axes, result)


def beside_humans(results: list[CellResult]) -> Iterator[Plot]:
    shown, which = principal(results)
    # An index with human data crowds into one bin, and its study draws it whole.
    binned = [
        r
        for r in shown
        if r.sample.n and math.isfinite(r.measure.high) and not (r.measure.kind == "index" and r.reference.name)
    ]
    yield from panels(("Humans", "Distributions", f"In the Turing test's bins.{which}"), binned, _distribution, 2, 2.8)
    caption = f"How often a choice is more or less common among humans than a random human's.{which}"
    for title, page in in_pages([(r, r.turing) for r in shown if r.turing], MOST_PANELS, "Turing test"):
        bars = [bar for r, test in page for bar in ((name(r), test), ("another human", test.human))]
        yield Plot("Humans", title, caption, grid([bars], _turing_bars, height=0.9 + 0.27 * len(bars)))
    profiled = [r for r in shown if r.profile and r.sample_of(r.profile[-1]).n]
    caption = f"The bar is the middle half of humans, the line the middle 95%.{which}"
    for title in dict.fromkeys(r.cell.declared.profile for r in profiled):
        own = [r for r in profiled if r.cell.declared.profile == title]
        yield from panels(("Humans", title or "Scores", caption), own, _profile, 2, 3)


def differences(results: list[CellResult]) -> Iterator[Plot]:
    caption = "95% intervals. A filled marker has p < 0.05 before adjustment."
    games = set()
    for (game, label), found in grouped([c for c in comparisons.against_baseline(results) if c.test]).items():
        # A game's first figure keeps the short name, which is also its file's.
        heading = f"Differences: {game}, {label}" if game in games else f"Differences: {game}"
        games.add(game)
        for title, page in in_pages(found, _MOST_INTERVALS, heading):
            yield Plot("Differences", title, caption, grid([page], _differences, height=1 + 0.22 * len(page)))


def by_round(results: list[CellResult]) -> Iterator[Plot]:
    shown, which = principal(results)
    items = [(r, measure) for r in shown for measure in r.outcomes.by_round if dynamics.trend(r, measure)]
    caption = f"Means in each round, with humans where there is data.{which}"
    if any(not result.outcomes.horizon.rounds for result, _ in items):
        caption += " Where matches differ in length, later rounds have fewer subjects."
    yield from panels(("Rounds", "By round", caption), items, _rounds)
