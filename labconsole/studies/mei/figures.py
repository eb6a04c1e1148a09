"""The error curves of the weight b (Mei et al.'s Figures 6, 10 and 11)."""

import itertools
from collections.abc import Iterator

from matplotlib.axes import Axes

from labconsole.results.cell import CellResult
from labconsole.studies.mei import own_weight, profiles
from labconsole.studies.mei.profiles import Profile
from labconsole.text import one_line
from labconsole.views import plotting
from labconsole.views.looks import AMBER, GREY, look_of
from labconsole.views.plotting import Plot
from labconsole.views.series import coverage

_CAPTION = (
    "How far first decisions fall short of the best response, for a player who puts the weight b on their own payoff "
    "and the rest on the partner's. The lowest point is the weight that best explains the choices. Baseline cells only."
)
_GAME_LINES = ("-", "--", ":", "-x", "--+", ":.", "-.|")


def _games(profile: Profile) -> list[str]:
    return [entry.result.cell.game for entry in profile.entries if entry.preferences]


def _error_curves(axes: Axes, item: tuple[list[Profile], float]) -> None:
    """Several models' means, or one model's with each of its games."""
    shown, r = item
    games = _games(shown[0])
    if (humans := shown[0].mean_errors(r, humans=True)) is not None:
        axes.plot(own_weight.GRID, humans, color=AMBER, linewidth=3, label="humans")
    for profile in shown:
        if (curve := profile.mean_errors(r)) is not None:
            style = look_of(profile.entries[0].result).line
            axes.plot(own_weight.GRID, curve, **style, markevery=10, zorder=3, label=one_line(profile.label, 60))
    by_game = len(shown) == 1 and len(games) > 1
    if by_game:
        curves = [entry.preferences.errors[r] for entry in shown[0].entries if entry.preferences]
        for game, curve, line in zip(games, curves, itertools.cycle(_GAME_LINES)):
            axes.plot(own_weight.GRID, curve, line, color=GREY, linewidth=0.9, markevery=10, label=game)
    axes.set(xlabel="b, the weight on own payoff", ylabel="mean squared error")
    plotting.legend_below(axes, 86)
    covered = games[0] if len(games) == 1 else f"mean of {len(games)} games"
    utility = "linear utility" if r == 1 else "CES utility"
    plotting.set_title(axes, f"{covered}{', and each in grey' if by_game else ''}\n{utility}, r = {r:g}")


def plots(results: list[CellResult]) -> Iterator[Plot]:
    fitted = list(filter(_games, profiles.profiles(results)))
    alike: dict[tuple[str, ...], list[Profile]] = {}
    for profile in fitted:
        alike.setdefault(tuple(_games(profile)), []).append(profile)
    shown = list(alike.values())
    shown += [[profile] for games, own in alike.items() if len(games) > 1 and len(own) > 1 for profile in own]
    sizes = (entry.sample.n for profile in fitted for entry in profile.entries if entry.preferences)
    heading = ("Preferences", "Weight b", _CAPTION + coverage(sizes, "model and game"))
    items = [(own, r) for own in shown for r in own_weight.EXPONENTS]
    yield from plotting.panels(heading, items, _error_curves, 2, 3.5)
