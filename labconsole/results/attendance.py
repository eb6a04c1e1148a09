"""What each student did and earned. Nothing that a stand-in did is credited to them."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass

from labconsole.design.plan import STUDENTS, Cell
from labconsole.games.declaration import same_role
from labconsole.games.spaces import Move
from labconsole.results.activities import number_of
from labconsole.results.subjects import Subject, is_student
from labconsole.runs.dataset import Dataset
from labconsole.runs.record import Record


@dataclass(frozen=True)
class Place:
    """One student's seat in one match."""

    cell: Cell
    record: Record
    seat: str
    nickname: str

    @property
    def subject(self) -> Subject:
        return Subject(self.record, self.seat, same_role(self.seat, self.cell.seat))

    @property
    def took_part(self) -> bool:
        """They chose some move themselves."""
        return is_student(self.subject)

    @property
    def stand_in_moves(self) -> list[Move]:
        return [move for move in self.record.of(self.seat) if move.stand_in]

    @property
    def earned(self) -> float:
        """In the rounds that they played themselves."""
        missed = {move.round for move in self.stand_in_moves}
        own = (paid for paid in self.record.paid if paid.round not in missed)
        return round(sum(paid.payoffs.get(self.seat, 0) for paid in own), 6) if self.took_part else 0

    @property
    def guess(self) -> tuple[str, str] | None:
        """What they took their partner for, and what it was."""
        notes = (note for note in self.record.notes if (note.topic, note.seat) == ("guess", self.seat))
        return next(((note.text.split()[0], note.text.split()[1]) for note in notes), None)


def places_in(cell: Cell, records: Iterable[Record]) -> list[Place]:
    return [
        Place(cell, record, note.seat, note.text)
        for record in sorted(records, key=lambda record: record.subject)
        for note in record.notes
        if note.topic == "nickname"
    ]


def counted_places(data: Dataset) -> dict[str, dict[int, Place]]:
    """By nickname and activity: the first play that they finished, or else their first."""
    found: dict[str, dict[int, Place]] = defaultdict(dict)
    for cell in data.plan.cells:
        if cell.players[cell.seat] == STUDENTS:
            for place in places_in(cell, data.records(cell.number).values()):
                earlier = found[place.nickname].setdefault(number_of(cell), place)
                if earlier.record.status != "complete" and place.record.status == "complete":
                    found[place.nickname][number_of(cell)] = place
    return dict(found)


def standings(data: Dataset, activities: set[int], without: set[str]) -> list[tuple[int, str, float]]:
    """Rank, nickname and earnings over those activities, of everyone who made a move. Equals share a rank."""
    totals = {}
    for nickname, places in counted_places(data).items():
        played = [place for number, place in places.items() if number in activities and place.took_part]
        if played and nickname not in without:
            totals[nickname] = round(sum(place.earned for place in played), 2)
    amounts = sorted(totals.values(), reverse=True)
    return sorted((amounts.index(total) + 1, nickname, total) for nickname, total in totals.items())
