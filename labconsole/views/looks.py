"""The colours and markers of figures. No series differs in colour alone."""

from dataclasses import dataclass
from typing import Any

from matplotlib.colors import to_rgb

from labconsole.results.cell import CellResult

BLUE, AMBER, GREY, PLUM = "#1f6fb2", "#d99a2b", "#8a8f98", "#9a4f96"
SLATE, ROSE, SILVER = "#2f4b5e", "#c9a39a", "#d5d8dd"
"""For the parts of a whole, which are neither a model nor the humans."""
BAND = "#f3f4f6"
"""Behind every other row."""


@dataclass(frozen=True)
class Look:
    colour: str
    marker: str
    shade: int = 0
    """Tells apart the conditions of one model that share a panel."""

    @property
    def point(self) -> dict[str, Any]:
        fill = ("full", "none", "left", "bottom")[self.shade % 4]
        return {"color": self.colour, "marker": self.marker, "fillstyle": fill, "markersize": 5, "linestyle": ""}

    @property
    def line(self) -> dict[str, Any]:
        return self.point | {"linestyle": ("-", "--", ":", "-.")[self.shade % 4], "linewidth": 1.3}

    @property
    def bar(self) -> dict[str, Any]:
        """Paler than the marker at its end, which would otherwise not show."""
        strength = (0.5, 0.05, 0.3, 0.15)[self.shade % 4]
        face = tuple(1 - strength * (1 - part) for part in to_rgb(self.colour))
        return {"facecolor": face, "edgecolor": self.colour, "linewidth": 0.6}


HUMANS = Look(AMBER, "s")
HUMAN_BARS: dict[str, Any] = {"facecolor": "#f6e3bd", "edgecolor": AMBER, "hatch": "///", "linewidth": 0.5}
MODEL_COLOURS = (BLUE, "#1b8a5a", "#c2452d", "#3b3f8f", "#0e9aa7", "#7a5230", "#222222")
"""None is the humans' amber or the published models' plum."""
_MODEL_MARKERS = "o^vP<>*h"


def look_of(result: CellResult) -> Look:
    """A model has the same one in every figure of a report."""
    place = list(dict.fromkeys(cell.model for cell in result.plan.cells)).index(result.cell.model)
    return Look(MODEL_COLOURS[place % len(MODEL_COLOURS)], _MODEL_MARKERS[place % len(_MODEL_MARKERS)])
