"""Who counts in a class: each student once, by their first play."""

from collections.abc import Iterable

from labconsole.design.plan import Cell
from labconsole.games.spaces import Value
from labconsole.runs.record import Record

STAND_IN = "stand-in"
_STUDENT = "student "


def student_label(number: int) -> str:
    return f"{_STUDENT}{number}"


def first_plays(records: Iterable[Record], seat: str) -> list[Record]:
    """A student who plays again has seen the results."""
    first: dict[str, Record] = {}
    for record in sorted(records, key=lambda record: record.subject):
        first.setdefault(record.players.get(seat, ""), record)
    return list(first.values())


def opening_moves(cell: Cell, records: Iterable[Record], role: str = "") -> list[tuple[str, Value]]:
    """(player, move) from every seat in the role. Such moves are made at once, so they are independent."""
    role = role or cell.seat
    return [
        (record.players[move.seat], move.value)
        for record in sorted(records, key=lambda record: record.subject)
        for move in (record.moves if record.paid or record.status == "complete" else ())
        if move.round == 1 and (move.seat == role or (move.seat.startswith("player") and role.startswith("player")))
    ]


def students_first(moves: Iterable[tuple[str, Value]]) -> list[Value]:
    first: dict[str, Value] = {}
    for player, value in moves:
        if player.startswith(_STUDENT):
            first.setdefault(player, value)
    return list(first.values())
