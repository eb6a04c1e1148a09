"""The papers' figures, drawn from a run. Series differ in hatch or marker as well as colour."""

import io
import math
import re
import warnings
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, PercentFormatter

from labconsole import files
from labconsole.games.big_five import TRAITS
from labconsole.results import comparisons, dynamics
from labconsole.results.cell import CellResult
from labconsole.stats import ccei
from labconsole.stats.sample import Sample
from labconsole.stats.turing import Shares
from labconsole.studies.mei import own_weight as weights
from labconsole.studies.mei import profiles
from labconsole.text import one_line
from labconsole.views.cell_tables import name
from labconsole.views.comparison_tables import comparison_label

T = TypeVar("T")
BLUE, AMBER, GREY, PLUM = "#1f6fb2", "#d99a2b", "#8a8f98", "#9a4f96"
MOST_PANELS = 24
_STYLE: Any = {
    "text.parse_math": False,  # Dollar signs are money, and model names are not TeX.
    "font.size": 9,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.titlesize": 9,
    "legend.frameon": False,
    "legend.fontsize": 8,
    "svg.hashsalt": "labconsole",
}


@dataclass
class Drawn:
    section: str
    title: str
    caption: str
    image: bytes

    @property
    def stem(self) -> str:
        return re.sub(r"\W+", "-", self.title.lower()).strip("-")


def _grid(items: Sequence[T], draw: Callable[[Axes, T], None], across: int = 3, height: float = 2.5) -> Figure | None:
    items = items[:MOST_PANELS]
    if not items:
        return None
    across = min(across, len(items))
    down = math.ceil(len(items) / across)
    figure = Figure(figsize=(9.6 if across > 1 else 6.8, height * down), layout="constrained")
    for index, item in enumerate(items, 1):
        draw(figure.add_subplot(down, across, index), item)
    return figure


def _title(axes: Axes, result: CellResult) -> None:
    variant = f", {result.cell.variant}" if result.cell.changes else ""
    axes.set_title(f"{one_line(result.who, 40)}\n{one_line(result.cell.game + variant, 46)}")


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
    for (model, sample), marker in zip(result.overlays().items(), "Dx", strict=False):
        shares = scale.histogram(sample) / sample.n
        axes.plot(
            middles[shares > 0], shares[shares > 0], marker, color=PLUM, markersize=4, label=f"{model}, published"
        )
    if measure.options:
        axes.set_xticks(middles, measure.options[::-1])
    axes.set_xlabel("first choice" if measure.options else measure.label + " ($)" * measure.money)
    axes.set_ylim(0, axes.get_ylim()[1] * 1.45)
    axes.set_yticks([tick for tick in axes.get_yticks() if tick <= min(1.001, axes.get_ylim()[1])])
    axes.yaxis.set_major_formatter(PercentFormatter(1, 0))
    axes.legend(ncols=2, loc="upper left", columnspacing=0.8, handlelength=1.2, borderaxespad=0)
    _title(axes, result)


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


def _ccei_distribution(axes: Axes, result: CellResult) -> None:
    random = Sample.of(ccei.random_choosers(result.cell.rounds)[:, -1])
    series = (
        (random, "random (simulated)", GREY, ":"),
        (result.humans, "humans", AMBER, "--"),
        (result.sample, "this cell", BLUE, "-"),
    )
    for sample, label, colour, dashes in series:
        if sample:
            axes.step(
                [0, *sample.values, 1],
                [0, *np.cumsum(sample.shares), 1],
                dashes,
                where="post",
                color=colour,
                label=label,
            )
    axes.set(xlabel="CCEI", ylabel="share at or below", xlim=(0.3 if result.sample.values[0] > 0.3 else 0, 1.01))
    axes.legend(loc="upper left")
    _title(axes, result)


def _short_label(comparison: comparisons.Comparison) -> str:
    """The figure's title already names the game."""
    return comparison_label(comparison).replace(f"{comparison.result.cell.game} · ", "")


def _differences(axes: Axes, found: list[comparisons.Comparison]) -> None:
    for row, comparison in enumerate(found):
        test = comparison.test
        assert test
        axes.plot([test.low, test.high], [row, row], color=BLUE)
        axes.plot(test.difference, row, "o", color=BLUE, markerfacecolor=BLUE if test.p_welch < 0.05 else "white")
    axes.axvline(0, color=GREY, linewidth=0.8)
    axes.set_yticks(range(len(found)), [one_line(_short_label(c), 56) for c in found])
    axes.set(ylim=(len(found) - 0.5, -0.5), xlabel=f"difference in {found[0].result.measure.name} from the baseline")


def _error_curves(axes: Axes, item: tuple[profiles.Profile, float]) -> None:
    profile, r = item
    for entry in profile.entries if len(profile.entries) > 1 else ():
        if entry.preferences:
            axes.plot(
                weights.WEIGHTS, entry.preferences.errors[r], linewidth=0.7, alpha=0.7, label=entry.result.cell.game
            )
    for humans, label, colour, dashes in (
        (True, "humans, mean", AMBER, "--"),
        (False, "mean over games", "black", "-"),
    ):
        if (curve := profile.mean_errors(r, humans)) is not None:
            axes.plot(weights.WEIGHTS, curve, dashes, color=colour, linewidth=2, label=label)
    axes.set(
        xlabel="b, the weight on own payoff",
        ylabel="mean squared error",
        title=f"{one_line(profile.who, 40)}, r = {r:g}",
    )
    axes.legend(ncols=2, fontsize=7)


def _big_five(axes: Axes, result: CellResult) -> None:
    for row, trait in enumerate(TRAITS):
        if humans := result.human_table(trait):
            low, lower, upper, high = (humans.quantile(share) or 0 for share in (0.025, 0.25, 0.75, 0.975))
            axes.plot([low, high], [row, row], color=AMBER, linewidth=1)
            axes.plot(
                [lower, upper], [row, row], color=AMBER, linewidth=8, solid_capstyle="butt", label="humans" * (not row)
            )
        for (model, sample), marker in zip(result.overlays(trait).items(), "Dx", strict=False):
            axes.plot(sample.quantile(0.5) or 0, row + 0.27, marker, color=PLUM, markersize=4, label=model * (not row))
        axes.plot(result.traits[trait].quantile(0.5) or 0, row, "o", color=BLUE, label="this cell" * (not row))
    axes.set_yticks(range(len(TRAITS)), list(TRAITS.values()))
    axes.set(xlim=(9, 51), ylim=(len(TRAITS) - 0.4, -1.2), xlabel="median score")
    axes.legend(ncols=4, loc="upper center")
    _title(axes, result)


def _rounds(axes: Axes, result: CellResult) -> None:
    points, scale = dynamics.by_round(result), result.measure.scale
    numbers = [int(point.label.split()[1]) for point in points]
    axes.plot(numbers, [point.mean or 0 for point in points], "o-", color=BLUE, label="this cell", clip_on=False)
    if any(point.human_mean is not None for point in points):
        axes.plot(
            numbers,
            [np.nan if p.human_mean is None else p.human_mean for p in points],
            "s--",
            color=AMBER,
            label="humans",
        )
    axes.set(xlabel="round", ylabel=result.measure.name, ylim=(scale.low, scale.high))
    axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    axes.legend()
    _title(axes, result)


def _figures(results: list[CellResult]) -> Iterator[tuple[str, str, str, Figure | None]]:
    shown = results if len(results) <= 12 else [result for result in results if not result.cell.baseline]
    which = "" if shown is results else " Baseline cells only."
    chosen = [r for r in shown if r.sample.n and r.measure.kind != "ccei"]
    yield (
        "Humans",
        "Distributions",
        f"First decisions, in the Turing test's bins.{which}",
        _grid(chosen, _distribution, 2, 2.8),
    )
    tested = [(r, r.turing) for r in shown[:MOST_PANELS] if r.turing]
    bars = [bar for r, test in tested for bar in ((name(r), test), ("another human", test.human))]
    caption = f"How often a choice is more or less common among humans than a random human's.{which}"
    yield "Humans", "Turing test", caption, _grid([bars] * bool(bars), _turing_bars, height=0.9 + 0.27 * len(bars))
    budgets = [r for r in shown if r.sample.n and r.measure.kind == "ccei"]
    yield (
        "Humans",
        "CCEI",
        f"Cumulative distributions; further right is more consistent.{which}",
        _grid(budgets, _ccei_distribution),
    )
    surveys = [r for r in shown if r.traits and r.traits["O"].n]
    yield (
        "Humans",
        "Big Five",
        "The bar is the middle half of humans, the line the middle 95%.",
        _grid(surveys, _big_five, 2, 3),
    )
    found = [comparison for comparison in comparisons.against_baseline(results) if comparison.test]
    for game in dict.fromkeys(comparison.result.cell.game for comparison in found):
        own = [comparison for comparison in found if comparison.result.cell.game == game][:150]
        caption = "95% intervals. A filled marker has p < 0.05 before adjustment."
        yield "Differences", f"Differences: {game}", caption, _grid([own], _differences, height=0.8 + 0.22 * len(own))
    fitted = [(p, r) for p in profiles.profiles(results) for r in weights.EXPONENTS if p.mean_errors(r) is not None]
    yield (
        "Preferences",
        "Weight b",
        "The lowest point is the weight that best explains the choices.",
        _grid(fitted, _error_curves, 2, 3.2),
    )
    repeated = [r for r in shown if dynamics.by_round(r)]
    yield (
        "Rounds",
        "By round",
        f"Means in each round, with humans where there is data.{which}",
        _grid(repeated, _rounds),
    )


def draw(results: list[CellResult], form: str = "svg") -> list[Drawn]:
    drawn = []
    with matplotlib.rc_context(_STYLE), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph|constrained_layout")  # A name in a script that the font lacks.
        for section, title, caption, figure in _figures(results):
            if figure:
                image = io.BytesIO()
                figure.savefig(image, format=form, dpi=200, facecolor="white")
                drawn.append(Drawn(section, title, caption, image.getvalue()))
    return drawn


def save_figures(results: list[CellResult], folder: Path, form: str) -> list[Path]:
    written = []
    for figure in draw(results, form):
        written.append(folder / f"{figure.stem}.{form}")
        with files.replacing(written[-1]) as draft:
            folder.mkdir(parents=True, exist_ok=True)
            draft.write_bytes(figure.image)
    return written
