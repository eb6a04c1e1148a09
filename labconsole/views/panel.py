"""A side panel: a finding in a sentence, then its chart, and its method on request."""

from collections.abc import Callable
from dataclasses import dataclass, field

from rich.text import Text


@dataclass(frozen=True)
class Chart:
    draw: Callable[[int, int], list[Text]]
    """In a width and a height."""
    least: int
    most: int = 1000
    """The rows that it needs, and those that it can use."""


@dataclass
class Panel:
    title: str
    lead: str = ""
    chart: Chart | None = None
    lines: list[Text] = field(default_factory=list)
    note: str = ""
    """What a reader must know to read it rightly, such as who the people are."""
    details: list[str] = field(default_factory=list)
    """The technical figures and terms."""


Named = list[tuple[str, Panel]]
"""Each with the word for its tab."""
