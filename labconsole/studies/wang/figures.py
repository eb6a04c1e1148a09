"""CCEI beside humans and random choosers."""

from collections.abc import Iterator

import numpy as np
from matplotlib.axes import Axes

from labconsole.results.cell import CellResult
from labconsole.stats.sample import Sample
from labconsole.studies.wang.rationality import random_choosers, scores_ccei
from labconsole.views.plotting import AMBER, BLUE, GREY, Plot, panels, principal, set_title


def _ccei_distribution(axes: Axes, result: CellResult) -> None:
    random = Sample.of(random_choosers(result.cell.horizon.rounds or 1)[:, -1])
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
    set_title(axes, result)


def plots(results: list[CellResult]) -> Iterator[Plot]:
    shown, which = principal(results)
    heading = ("Humans", "CCEI", f"Cumulative distributions; further right is more consistent.{which}")
    yield from panels(heading, [r for r in shown if scores_ccei(r) and r.sample.n], _ccei_distribution)
