"""Free-text messages between the seats, before each round of any game."""

from collections.abc import Generator
from dataclasses import replace
from typing import Any

from labconsole.games.spaces import Prose, Value
from labconsole.games.table import Question, Script, Step, Table, Tell

LONGEST_MESSAGE = 500
MOST_MESSAGES = 5
MESSAGE = Prose(2, LONGEST_MESSAGE)


def with_talk(table: Table, game: Script) -> Script:
    """The game never sees a message, so none can be a move."""
    values: list[Value] | None = None
    talked = 0
    while True:
        try:
            step = game.send(values)
        except StopIteration as end:
            return end.value
        if isinstance(step, list) and _opens_a_round(step, talked):
            talked = step[0].round
            yield from _exchange(table, step)
            step = [replace(question, fresh=False) for question in step]
        values = yield step


def _opens_a_round(step: list[Question], talked: int) -> bool:
    first = next(iter(step), None)
    return isinstance(first, Question) and first.purpose == "decision" and first.round > talked


def _exchange(table: Table, coming: list[Question]) -> Generator[Step, Any]:
    """The seats speak in turn, and the first word passes on each round."""
    first, seats = coming[0], table.seats
    start = (first.round - 1) % len(seats)
    fresh = {question.seat for question in coming if question.fresh}
    asking = Question("", first.round, "message", MESSAGE, purpose="message")
    asking.match, asking.match_round = first.match, first.match_round
    for turn in range(1, table.conditions["chat"] + 1):
        for seat in (*seats[start:], *seats[:start]):
            (said,) = yield [replace(asking, seat=seat, facts={"turn": turn}, fresh=turn == 1 and seat in fresh)]
            sender = "" if len(seats) == 2 else seat.replace("-", " ")
            for other in seats:
                if other != seat:
                    yield Tell(other, {"sender": sender, "message": said or ""}, "heard")
