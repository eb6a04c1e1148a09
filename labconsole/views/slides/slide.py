"""A finding in a sentence, with the data of its chart. `in_text` and `in_svg` each draw it."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from labconsole.views.axes import Axis
from labconsole.views.bar_charts import Bar, Marks, Series
from labconsole.views.line_charts import Curve, Point


@dataclass(frozen=True)
class Bars:
    groups: Sequence[tuple[str, Sequence[Bar]]]
    """Each may have a heading."""


@dataclass(frozen=True)
class Histograms:
    series: Sequence[Series]
    axis: Axis
    whole: bool = False
    marks: Marks = ()


@dataclass(frozen=True)
class Curves:
    series: Sequence[Curve]
    across: Axis
    up: Axis


@dataclass(frozen=True)
class BudgetLines:
    lines: Sequence[Point]
    """Each by its intercepts."""
    chosen: Sequence[Point]
    axis: Axis


Shape = Bars | Histograms | Curves | BudgetLines


@dataclass
class Slide:
    tab: str
    """A word or two. Slides of two treatments stand side by side where these are equal."""
    title: str
    lead: str
    shape: Shape | None = None
    lines: list[str] = field(default_factory=list)
    note: str = ""
    """What anyone must know to read it rightly, in plain words."""
    details: list[str] = field(default_factory=list)
    """For the teacher and the handout."""
