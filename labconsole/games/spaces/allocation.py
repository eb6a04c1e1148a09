"""Points divided between two accounts, in JSON that is read as loosely as models write it."""

import json
import math
import random
import re
from functools import cache

from labconsole.games.spaces.amount import Amount
from labconsole.games.spaces.base import BaseSpace, Move, Schema, Value, json_array, json_object, one_of
from labconsole.games.spaces.parsing.marks import CONFLICT, NO_ANSWER, Asked, Unreadable, plain
from labconsole.text import cents, count, number

ROUNDING = 0.1
"""How far from their total decimal points may sum."""
_OBJECT = re.compile(r"\{([^{}]{0,20000})\}")
_QUOTED = r"\"[^\"]*\"|'[^'\n]{0,60}'"
_PAIR = re.compile(rf"(?:^|[,\n])[ \t]*({_QUOTED}|\w[\w ]{{0,40}})[ \t]*:\s{{0,40}}({_QUOTED}|[^,\n]*)(,\d)?")
_POINTS = re.compile(r"\[{0,2}(-?(?:\d{1,15}(?:\.\d*)?|\.\d+))\]{0,2}(?: ?points?)?", re.I | re.A)
_PLACEHOLDER = re.compile(r"[a-z]|<[^>]*>|\.\.\.|…|_+|\[+[a-z ]+\]+|points|number", re.I)
_SYNONYMS = {"self": "self|myself|yourself|me", "other": "other|others|otherperson|otherplayer"}


class Allocation(BaseSpace, frozen=True, rename={"accounts": "keys"}):
    """What the mover is given is each account's dollars a point."""

    accounts: tuple[str, str]
    total: float = 100
    listed: bool = False

    answer_form = "the JSON object that the question asks for"

    def grid(self) -> list[list[float]]:
        firsts = Amount(self.total, unit="points", whole=not self.listed, listed=self.listed).grid()
        return [[first, round(self.total - first, 6)] for first in firsts]

    def problem(self, value: Value) -> str | None:
        if not all(math.isfinite(points) and 0 <= points <= self.total for points in value):
            return f"out of range (0 to {number(self.total)} points each)"
        if abs(sum(value) - self.total) > ROUNDING + 1e-9:
            return f"points sum to {number(sum(value))}, not {number(self.total)}"
        if self.listed and list(value) not in self.grid():
            return "off the option list"
        return None

    def show(self, value: Value) -> str:
        return ", ".join(f"{name} {number(points)}" for name, points in zip(self.accounts, value, strict=True))

    def say(self, value: Value) -> str:
        first, second = (f"{json.dumps(k)}: {number(v)}" for k, v in zip(self.accounts, value, strict=True))
        return f"{{{first}, {second}}}"

    def draw(self, rng: random.Random) -> Value:
        if self.listed:
            return rng.choice(self.grid())
        first = round(rng.uniform(0, self.total), 2)
        return [first, round(self.total - first, 2)]

    def columns(self, move: Move) -> dict[str, Value]:
        returns = zip(("return_a", "return_b"), move.given or (), strict=False)
        points = zip(("points_a", "points_b"), move.value or (), strict=False)
        return {"value": move.value, **dict(returns), **dict(points)}

    def facts(self) -> dict[str, Value]:
        return {"choices": [f"({number(a)}, {number(b)})" for a, b in self.grid()] if self.listed else []}

    def parse(self, text: str, asked: Asked) -> tuple[Value, bool]:
        first, *others = (points for points, _ in _objects(text, self))
        if any(points != first for points in others):
            raise Unreadable(CONFLICT)
        return first, False

    def grammar_value(self) -> str:
        return one_of([self.say(value) for value in self.grid()])

    def schema(self) -> Schema:
        points = Amount(self.total, unit="points", listed=self.listed).schema()["answer"]
        return dict.fromkeys(self.accounts, points)

    def expectation(self) -> str:
        return f"the points for {self.accounts[0]}, 0 to {number(self.total)}; {self.accounts[1]} gets the rest"

    def preview(self, value: Value, given: Value) -> str:
        if not given:
            return ""
        parts = zip(self.accounts, value, given, strict=True)
        return " · ".join(f"{name}: {number(points)} points, {cents(points * rate)}" for name, points, rate in parts)

    def nudged(self, typed: str, steps: int) -> str | None:
        """A step is a hundredth of the points, or at least one option. It starts from an even split."""
        try:
            first = (self.parse_typed(typed) or [self.total / 2])[0]
        except Unreadable:
            first = self.total / 2
        grid = [option[0] for option in self.grid()] if self.listed else []
        if not grid:
            return number(min(max(round(first + steps * max(1, self.total // 100)), 0), self.total))
        nearest = min(range(len(grid)), key=lambda index: abs(grid[index] - first))
        return number(grid[min(max(nearest + (1 if steps > 0 else -1), 0), len(grid) - 1)])

    def parse_typed(self, typed: str) -> Value:
        each = Amount(self.total, unit="points")
        points = [each.parse_typed(part) for part in re.split(r"[ /;]+|, ", typed)]
        if len(points) == 1 and points[0] is not None:
            points.append(round(self.total - points[0], 6))
        return points if len(points) == 2 and None not in points else None


class Several(BaseSpace, frozen=True):
    """Every round's allocation in one reply."""

    each: Allocation
    count: int

    answer_form = "the lines of JSON that the question asks for"

    def problem(self, value: Value) -> str | None:
        if len(value) != self.count:
            return f"{count(len(value), 'allocation')} for {self.count} rounds"
        problems = ((index, self.each.problem(points)) for index, points in enumerate(value, 1))
        return next((f"{problem} in round {index}" for index, problem in problems if problem), None)

    def show(self, value: Value) -> str:
        return count(len(value), "allocation")

    def say(self, value: Value) -> str:
        return "\n".join(map(self.each.say, value))

    def draw(self, rng: random.Random) -> Value:
        return [self.each.draw(rng) for _ in range(self.count)]

    def moves(self, answer: Move) -> list[Move]:
        pairs = enumerate(zip(answer.value, answer.given, strict=True), 1)
        return [Move(index, answer.seat, points, returns, answer.name) for index, (points, returns) in pairs]

    def columns(self, move: Move) -> dict[str, Value]:
        return {"value": None} if move.value is None else self.each.columns(move)

    def facts(self) -> dict[str, Value]:
        return self.each.facts()

    def parse(self, text: str, asked: Asked) -> tuple[Value, bool]:
        found = _objects(text, self.each)
        claimed = [claim for _, claim in found]
        rounds = claimed if any(claimed) else _labels(text, len(found))
        expected = [str(index) for index in range(1, len(found) + 1)]
        if sorted(rounds) != sorted(expected):
            raise Unreadable("rounds missing or repeated")
        by_round = dict(zip(rounds, found, strict=True))
        return [by_round[index][0] for index in expected], False

    def grammar_root(self) -> str:
        return f'value ("\\n" value){{{self.count - 1}}}'

    def grammar_value(self) -> str:
        return self.each.grammar_value()

    def schema(self) -> Schema:
        return {"rounds": json_array(json_object(self.each.schema()), self.count)}


@cache
def _key(name: str) -> re.Pattern[str]:
    squeezed = re.sub(r"[\W_]", "", name.lower())
    core = _SYNONYMS.get(squeezed, re.escape(squeezed))
    return re.compile(rf"(?:points(?:for|to|in)?)?(?:asset|account)?(?:{core})(?:points)?")


def _objects(text: str, space: Allocation) -> list[tuple[list[float], str]]:
    """Each allocation, with the round that it claims to be for."""
    found = []
    for body in _OBJECT.findall(plain(text).replace("“", '"').replace("”", '"')):
        pairs = [
            (re.sub(r"[\W_]", "", key.lower()), value.split("//")[0].strip().strip("\"' ") + comma)
            for key, value, comma in _PAIR.findall(body)
        ]
        stated = [{value for key, value in pairs if _key(name).fullmatch(key)} for name in space.accounts]
        if not any(stated) or all(_PLACEHOLDER.fullmatch(value) for values in stated for value in values):
            continue
        if not all(stated):
            raise Unreadable(f"incomplete (needs {' and '.join(space.accounts)})")
        if any(len(values) > 1 for values in stated):
            raise Unreadable(CONFLICT)
        numbers = [_POINTS.fullmatch(values.pop()) for values in stated]
        if not all(numbers):
            raise Unreadable("not a number")
        found.append(([float(n[1]) + 0.0 for n in numbers if n], dict(pairs).get("round", "")))
    if not found:
        raise Unreadable(NO_ANSWER)
    return found


def _labels(text: str, expected: int) -> list[str]:
    """Round numbers written before the objects; without a full set, their order."""
    labels = re.findall(r"round[ _]?(\d{1,4})\W{0,8}\{", text, re.I)
    return labels if len(labels) == expected else [str(index) for index in range(1, expected + 1)]
