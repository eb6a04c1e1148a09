"""Turns a script's steps into ones with at most one question for each seat."""

from collections import Counter
from collections.abc import Generator
from dataclasses import dataclass, replace

from labconsole.errors import UserError
from labconsole.games.declaration import MOST_ROUNDS
from labconsole.games.spaces import Move, Prose, Value
from labconsole.games.table import Question, Script, Settle, Tell

_MOST_PARTS = 1000


@dataclass(slots=True)
class Wave:
    questions: list[Question]
    simultaneous: bool
    """Other seats decide in the same step of the script, so nobody may see these answers yet."""
    leading: set[str]
    """The seats whose first decision of the round this is."""
    place: int
    """Within the script's step, from 0."""
    later: set[str]
    """The seats that have another question in this step of the script."""


Waves = Generator[Wave | Tell | Settle, list[Value] | None, str | None]


def in_waves(script: Script, seats: tuple[str, ...], moves: list[Move]) -> Waves:
    """`moves` gains a step's decisions only when all of its waves are in."""
    asked: Counter[tuple[str, int, str]] = Counter()
    decided: set[tuple[str, int]] = set()
    values: list[Value] | None = None
    while True:
        try:
            step = script.send(values)
        except StopIteration as end:
            return end.value
        values = None
        if isinstance(step, Tell | Settle):
            yield step
            continue
        questions = [_numbered(question, asked) for question in _checked(step, seats)]
        simultaneous = len({q.seat for q in questions if q.purpose == "decision"}) > 1
        values = [None] * len(questions)
        waves = _wave_places(questions)
        for index, places in enumerate(waves):
            wave = [questions[place] for place in places]
            later = {questions[place].seat for place in waves[index + 1]} if index + 1 < len(waves) else set()
            answers = yield Wave(wave, simultaneous, {q.seat for q in wave if _leads(q, decided)}, index, later)
            for place, value in zip(places, answers or (), strict=True):
                values[place] = value
        for question, value in zip(questions, values, strict=True):
            if question.purpose == "decision" and value is not None:
                moves.append(question.move(value))


def _checked(step: object, seats: tuple[str, ...]) -> list[Question]:
    if not isinstance(step, list) or not all(isinstance(question, Question) for question in step):
        raise UserError(f"The script yields a {type(step).__name__}. Yield a list of questions, a Tell or a Settle.")
    for question in step:
        if question.seat not in seats:
            raise UserError(f"The script asks the seat '{question.seat}'. Its seats are {', '.join(seats)}.")
        if question.round > MOST_ROUNDS:
            raise UserError(f"The script goes on past round {MOST_ROUNDS:,}, which is the limit. End it sooner.")
    return step


def _numbered(question: Question, asked: Counter[tuple[str, int, str]]) -> Question:
    key = (question.seat, question.round, question.name)
    asked[key] += 1
    if asked[key] > _MOST_PARTS:
        raise UserError(f"The script never ends round {question.round}. Number its rounds, and end it.")
    return question if asked[key] == 1 else replace(question, part=asked[key])


def _leads(question: Question, decided: set[tuple[str, int]]) -> bool:
    if isinstance(question.space, Prose) or (question.seat, question.round) in decided:
        return False
    decided.add((question.seat, question.round))
    return True


def _wave_places(questions: list[Question]) -> list[list[int]]:
    waves: list[list[int]] = []
    seen: dict[str, int] = {}
    for place, question in enumerate(questions):
        wave = seen[question.seat] = seen.get(question.seat, -1) + 1
        if wave == len(waves):
            waves.append([])
        waves[wave].append(place)
    return waves
