"""The error curves of the weight b."""

from collections.abc import Iterator

from matplotlib.axes import Axes

from labconsole.results.cell import CellResult
from labconsole.studies.mei import own_weight, profiles
from labconsole.text import one_line
from labconsole.views.plotting import AMBER, Plot, panels


def _error_curves(axes: Axes, item: tuple[profiles.Profile, float]) -> None:
    profile, r = item
    for entry in profile.entries:
        if entry.preferences and len(profile.entries) > 1:
            axes.plot(
                own_weight.GRID, entry.preferences.errors[r], linewidth=0.7, alpha=0.7, label=entry.result.cell.game
            )
    for humans, label, colour, dashes in (
        (True, "humans, mean", AMBER, "--"),
        (False, "mean over games", "black", "-"),
    ):
        if (curve := profile.mean_errors(r, humans)) is not None:
            axes.plot(own_weight.GRID, curve, dashes, color=colour, linewidth=2, label=label)
    axes.set(
        xlabel="b, the weight on own payoff",
        ylabel="mean squared error",
        title=f"{one_line(profile.label, 60)}, r = {r:g}",
    )
    axes.legend(ncols=2, fontsize=7)


def plots(results: list[CellResult]) -> Iterator[Plot]:
    fitted = [(p, r) for p in profiles.profiles(results) for r in own_weight.EXPONENTS if p.mean_errors(r) is not None]
    heading = ("Preferences", "Weight b", "The lowest point is the weight that best explains the choices.")
    yield from panels(heading, fitted, _error_curves, 2, 3.2)
