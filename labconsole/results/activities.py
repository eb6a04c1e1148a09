"""A class's cells, put back together into the activities that they came from."""

from collections import defaultdict
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from labconsole.design.plan import Cell, Player, described, spelled
from labconsole.results.cell import CellResult
from labconsole.results.measure import Measure
from labconsole.results.subjects import Subject, in_seats, once_each, values_of
from labconsole.stats.sample import Sample

_SEATING = ("activity", "partner", "seat")
"""What tells a class's cells apart without being a treatment."""


def number_of(cell: Cell) -> int:
    """Of its activity, which a cell names as in "2 classmate"."""
    return int(cell.changes["activity"].partition(" ")[0])


def _varied(cell: Cell) -> dict[str, Any]:
    return {key: value for key, value in cell.changes.items() if key not in _SEATING}


def in_words(settings: dict[str, Any]) -> str:
    """As in "return rate 0.3"."""
    return ", ".join(f"{key.replace('_', ' ')} {spelled(key, value)}" for key, value in settings.items())


def treatment_of(cell: Cell) -> str:
    return in_words(_varied(cell))


def name_of(cell: Cell) -> str:
    """As in "2 classmate, return_rate=0.3"."""
    return ", ".join(filter(None, (cell.changes["activity"], described(_varied(cell)))))


@dataclass
class Treatment:
    """An activity, or one part of it where the class was divided among several settings."""

    results: list[CellResult]
    """The students' cells come first."""

    @property
    def first(self) -> CellResult:
        return self.results[0]

    @property
    def number(self) -> int:
        return number_of(self.first.cell)

    @property
    def mode(self) -> str:
        return self.first.cell.changes["activity"].partition(" ")[2]

    @property
    def game_title(self) -> str:
        return self.first.plan.games[self.first.cell.game].title

    @cached_property
    def students(self) -> list[Subject]:
        """In every role."""
        cell = self.first.cell
        records = [record for result in self.results if result.of_students for record in result.records]
        return once_each(in_seats(cell, records, cell.players))

    @property
    def models_own(self) -> CellResult | None:
        """Where the model took the game apart from the students."""
        return None if self.results[-1].of_students else self.results[-1]

    @cached_property
    def model(self) -> Player | None:
        if own := self.models_own:
            return own.cell.players[own.cell.seat]
        players = (player for result in self.results for player in result.cell.players.values())
        return None if self.mode == "alone" else next((each for each in players if each.kind != "person"), None)

    @cached_property
    def models(self) -> list[Subject]:
        """One for each seat that the model held."""
        found = []
        for result in [self.models_own] if self.models_own else self.results:
            seats = [seat for seat, player in result.cell.players.items() if player == self.model]
            found += in_seats(self.first.cell, result.records, seats)
        return found

    def sides(self, measure: Measure) -> tuple[Sample, Sample]:
        """The students' values, and the model's."""
        return Sample.of(values_of(self.students, measure)), Sample.of(values_of(self.models, measure))


def treatments(results: list[CellResult]) -> list[Treatment]:
    found = defaultdict(list)
    for result in results:
        if result.plan.origin == "class":
            found[result.cell.run, name_of(result.cell)].append(result)
    # An imported file may hold the model's cell without the students'.
    return [Treatment(own) for own in found.values() if own[0].of_students]
