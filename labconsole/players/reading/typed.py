"""Reads a move that a person typed, at the console or in a flag."""

import re

from labconsole.errors import UserError
from labconsole.games.spaces import Allocation, Amount, Options, Prose, Space, Value
from labconsole.players.reading import read_reply
from labconsole.players.reading.amounts import parse_amount
from labconsole.players.reading.marks import Unreadable
from labconsole.text import number, one_line


def expectation(space: Space) -> str:
    """What to type."""
    match space:
        case Options():
            return " or ".join(space.labels)
        case Amount(listed=True):
            return "one of " + ", ".join(map(space.show, space.grid()[:3])) + f" … {space.show(space.high)}"
        case Amount():
            kind = "an amount" if space.money else "a whole number" if space.whole else "a number"
            return f"{kind} from {space.show(space.low)} to {space.show(space.high)}"
        case Allocation():
            return f"the points for {space.keys[0]}, 0 to {number(space.total)}; {space.keys[1]} gets the rest"
        case _:
            return "the whole answer, in the format that the prompt asks for"


def read_typed(typed: str, space: Space) -> Value:
    typed = typed.strip()
    try:
        value = _value(typed, space) if typed else None
    except Unreadable:
        value = None
    problem = "not a move here" if value is None else space.problem(value)
    if problem:
        raise UserError(f"'{one_line(typed, 24)}' is {problem.split(' (')[0]}. Give {expectation(space)}.")
    return value


def _value(typed: str, space: Space) -> Value:
    match space:
        case Options():
            keys = {str(index): value for index, value in enumerate(space.values, 1)}
            return typed.lower() if typed.lower() in space.values else keys.get(typed)
        case Amount():
            return parse_amount(typed, space)
        case Allocation():
            points = [parse_amount(part, Amount(space.total, unit="points")) for part in re.split(r"[ /;]+|, ", typed)]
            if len(points) == 1 and points[0] is not None:
                points.append(round(space.total - points[0], 6))
            return points if len(points) == 2 and None not in points else None
        case Prose():
            return typed
        case _:
            return read_reply(typed, space).value
