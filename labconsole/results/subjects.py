"""Whose decisions count in a cell, and each one's value of an outcome."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from statistics import fmean

from labconsole.design.plan import Cell
from labconsole.games.declaration import same_role
from labconsole.games.spaces import Move
from labconsole.results.measure import Measure
from labconsole.runs.record import Record

_STUDENT = "student "


@dataclass(slots=True)
class Subject:
    record: Record
    seat: str
    in_role: bool = True
    """False for a student in the other role of a match."""
    _coded: dict[str, dict[int, float]] = field(default_factory=dict)

    @property
    def player(self) -> str:
        return self.record.players.get(self.seat, "")

    def moves(self, decision: str) -> list[Move]:
        """Never a stand-in's."""
        return [m for m in self.record.moves if m.seat == self.seat and m.name == decision and not m.stand_in]

    def by_round(self, measure: Measure) -> dict[int, float]:
        assert measure.decision
        name = measure.decision.name
        if name not in self._coded:
            self._coded[name] = _by_round(self.moves(name), measure, name in self.record.in_parts)
        return self._coded[name]

    def value(self, measure: Measure) -> float | None:
        if measure.source in ("rounds", "last round"):
            return self._decided(measure)
        if not self.in_role or (self.record.intervened and self._stood_in()):
            return None
        if measure.source == "score":
            score = self.record.scores.get(self.seat, {}).get(measure.name)
            return None if score is None else measure.code(score)
        earned = self.record.earned(self.seat)
        return None if earned is None else measure.code(earned)

    def _stood_in(self) -> bool:
        return any(move.stand_in and move.seat == self.seat for move in self.record.moves)

    def _decided(self, measure: Measure) -> float | None:
        coded = self.by_round(measure)
        if measure.first_round == measure.last_round:
            return coded.get(measure.first_round)
        if self.record.status != "complete" or not coded:
            return None
        if measure.source == "last round":
            return coded[max(coded)]
        values = [value for number, value in coded.items() if measure.first_round <= number <= measure.last_round]
        # Rounded, so that equal means are equal in whatever order their rounds came.
        return round(fmean(values), 12) if values else None


def _by_round(moves: list[Move], measure: Measure, in_parts: bool) -> dict[int, float]:
    if not in_parts:
        return {move.round: measure.code(move.value) for move in moves}
    parts = defaultdict(list)
    for move in moves:
        parts[move.round].append(measure.code(move.value))
    return {number: fmean(values) for number, values in parts.items()}


def student_label(number: int) -> str:
    return f"{_STUDENT}{number}"


def is_student(subject: Subject) -> bool:
    return subject.player.startswith(_STUDENT)


def in_seats(cell: Cell, records: Iterable[Record], seats: Iterable[str]) -> list[Subject]:
    """From the matches that got as far as a result."""
    counted = (record for record in records if record.paid or record.scores or record.status == "complete")
    seats = list(seats)
    return [
        Subject(record, seat, same_role(seat, cell.seat))
        for record in sorted(counted, key=lambda record: record.subject)
        for seat in seats
    ]


def once_each(subjects: Iterable[Subject]) -> list[Subject]:
    """Each student by their first play. One who plays again has seen the results."""
    first: dict[str, Subject] = {}
    for subject in filter(is_student, subjects):
        first.setdefault(subject.player, subject)
    return list(first.values())


def values_of(subjects: Iterable[Subject], measure: Measure) -> list[float]:
    return [value for subject in subjects if (value := subject.value(measure)) is not None]


def by_match(subjects: Iterable[Subject], measure: Measure) -> list[float]:
    """One value for each match: its subjects' mean. Those who play each other are not independent."""
    matches: dict[int, list[float]] = defaultdict(list)
    for subject in subjects:
        if (value := subject.value(measure)) is not None:
            matches[subject.record.subject].append(value)
    return [round(fmean(values), 12) for values in matches.values()]
