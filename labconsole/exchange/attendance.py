"""A class's attendance: one row for each student."""

from collections import Counter
from collections.abc import Iterator
from datetime import UTC, datetime
from typing import Any

from labconsole.errors import UserError
from labconsole.results.activities import number_of
from labconsole.results.attendance import Place, counted_places
from labconsole.runs.events import STAND_IN, Answer
from labconsole.runs.roster import Enrolment, roster
from labconsole.runs.run import Run

Row = dict[str, Any]
_LEADING = ("student", "nickname", "joined", "removed", "activities_played", "own_moves", "stand_in_moves")


def _games(run: Run) -> dict[int, str]:
    return {number_of(cell): cell.game for cell in run.plan.cells}


def attendance_columns(run: Run) -> list[str]:
    if run.plan.origin != "class":
        raise UserError(f"Run {run.id} is not a class, so it has no attendance.")
    each = (f"{number}_{game}_{what}" for number, game in _games(run).items() for what in ("moves", "earned"))
    return [*_LEADING, "earned", "drawn_to_pay", *each]


def _decisions(run: Run, place: Place, counted: dict[tuple[int, int], Counter[tuple[str, str]]]) -> tuple[int, int]:
    """Their own, and a stand-in's. A move that left nothing to choose is neither."""
    match = (place.cell.number, place.record.subject)
    if match not in counted:
        answers = (event for event in run.events(*match) if isinstance(event, Answer) and event.purpose == "decision")
        counted[match] = Counter((a.seat, STAND_IN if a.player == STAND_IN else a.source) for a in answers)
    return counted[match][place.seat, "person"], counted[match][place.seat, STAND_IN]


def _about(enrolment: Enrolment) -> Row:
    return {
        "student": enrolment.number,
        "joined": datetime.fromtimestamp(enrolment.joined, UTC).isoformat(timespec="seconds"),
        "removed": enrolment.removed,
        "drawn_to_pay": " ".join(map(str, enrolment.drawn)),
    }


def attendance_rows(run: Run) -> Iterator[Row]:
    """A class with no roster has only those who were seated in some activity."""
    enrolled, places, games = {each.nickname: each for each in roster(run)}, counted_places(run), _games(run)
    counted: dict[tuple[int, int], Counter[tuple[str, str]]] = {}
    for nickname in enrolled | places:
        own = places.get(nickname, {})
        moves = {number: _decisions(run, place, counted) for number, place in own.items()}
        row = _about(enrolled[nickname]) if nickname in enrolled else {}
        row |= {
            "nickname": nickname,
            "activities_played": sum(made > 0 for made, _ in moves.values()),
            "own_moves": sum(made for made, _ in moves.values()),
            "stand_in_moves": sum(missed for _, missed in moves.values()),
            "earned": round(sum(place.earned for place in own.values()), 2),
        }
        for number, place in own.items():
            row[f"{number}_{games[number]}_moves"] = moves[number][0]
            row[f"{number}_{games[number]}_earned"] = round(place.earned, 2)
        yield row
