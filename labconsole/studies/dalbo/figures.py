"""The figure of estimated strategies."""

from collections.abc import Iterator

from matplotlib.axes import Axes
from matplotlib.ticker import PercentFormatter

from labconsole.results.cell import CellResult
from labconsole.stats.mixture import Mixture
from labconsole.studies.dalbo import strategies
from labconsole.studies.dalbo.estimation import NAMES
from labconsole.views.plotting import AMBER, BLUE, PLUM, Plot, panels, principal, set_title

_CAPTION = (
    "Estimated shares, with 95% intervals where there are any. A dotted line with no marker is a strategy that the "
    "play cannot tell from another; it spans every share that fits."
)


def _series(axes: Axes, mixture: Mixture, shift: float, colour: str, marker: str, label: str) -> None:
    axes.plot([], [], marker, color=colour, label=label)
    for row, name in enumerate(NAMES):
        level = [row + shift] * 2
        if group := next((tied for tied in mixture.tied if name in tied), None):
            most = mixture.intervals[name][1] if mixture.intervals else sum(mixture.shares[each] for each in group)
            axes.plot([0, most], level, ":", color=colour)
            continue
        if mixture.intervals:
            axes.plot(mixture.intervals[name], level, color=colour, linewidth=1)
        axes.plot(mixture.shares[name], level[0], marker, color=colour, markersize=4, clip_on=False)


def _shares(axes: Axes, item: tuple[CellResult, Mixture]) -> None:
    result, own = item
    _series(axes, own, -0.22, BLUE, "o", "this cell")
    styles = ((0.0, AMBER, "s"), (0.22, PLUM, "D"))
    for (label, people), style in zip(strategies.peoples(result).items(), styles, strict=False):
        _series(axes, people, *style, f"people, {label}")
    axes.set_yticks(range(len(NAMES)), NAMES)
    axes.set(xlim=(0, 1), ylim=(len(NAMES) - 0.5, -0.5))
    axes.xaxis.set_major_formatter(PercentFormatter(1))
    axes.legend(ncols=2, loc="upper center", bbox_to_anchor=(0.4, -0.12))
    set_title(axes, result)


def plots(results: list[CellResult]) -> Iterator[Plot]:
    shown, which = principal(results)
    items = [(result, found) for result in shown if (found := strategies.mixture(result))]
    yield from panels(("Strategies", "Strategies", _CAPTION + which), items, _shares, 2, 3.4)
