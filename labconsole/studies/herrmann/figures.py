"""The figure of who punishes whom."""

from collections.abc import Iterator

import numpy as np
from matplotlib.axes import Axes

from labconsole.results.cell import CellResult
from labconsole.studies.herrmann.punishing import groups
from labconsole.text import fixed
from labconsole.views.plotting import AMBER, BLUE, Plot, panels, principal, set_title


def _points(axes: Axes, result: CellResult) -> None:
    found = groups(result)[2:]
    places = np.arange(len(found))
    own = axes.barh(places - 0.2, [each.mean or 0 for each in found], 0.38, color=BLUE, label="this cell")
    axes.bar_label(own, ["no cases" if each.mean is None else fixed(each.mean) for each in found], padding=2)
    if any(each.human_n for each in found):
        means = [each.human_mean or 0 for each in found]
        bars = axes.barh(places + 0.2, means, 0.38, color="#f6e3bd", edgecolor=AMBER, hatch="///", label="humans")
        axes.bar_label(bars, [fixed(mean) for mean in means], padding=2)
    axes.set_yticks(places, [each.label for each in found])
    axes.set(xlabel="mean points given", ylabel="the member gave", ylim=(len(found) - 0.5, -0.5))
    axes.margins(x=0.15)
    axes.legend(ncols=2, loc="upper center", bbox_to_anchor=(0.5, -0.22))
    set_title(axes, result)


def plots(results: list[CellResult]) -> Iterator[Plot]:
    shown, which = principal(results)
    caption = f"By the member's contribution beside the giver's own, over all decisions.{which}"
    yield from panels(("Punishment", "Who is punished", caption), list(filter(groups, shown)), _points, 2, 3.4)
