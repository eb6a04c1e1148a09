"""What a game may know of its human data, which `games` itself cannot read."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any, Protocol

if TYPE_CHECKING:
    from labconsole.stats.mixture import Mixture
    from labconsole.stats.sample import Sample


class HumanData(Protocol):
    @property
    def parameters(self) -> dict[str, Any]: ...

    @property
    def means(self) -> dict[str, float]: ...

    @property
    def mixtures(self) -> dict[str, "Mixture"]: ...

    @property
    def first(self) -> "Sample": ...

    def sample(self, table: str) -> "Sample | None": ...


Humans = Callable[[str], HumanData]
"""Finds a game's human data by its name."""
