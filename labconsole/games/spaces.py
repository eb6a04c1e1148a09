"""Action spaces. A question's format instruction, reader, grammar and input all come from its space."""

import json
import math
import random
from typing import Any

from msgspec import Struct

from labconsole import text

Value = Any
"""A number, a lower-case option, a list of points, a list of such lists, prose, or a narration."""

CHOICES = 21
ROUNDING = 0.1
"""How far from their total decimal points may sum."""


class Move(Struct, array_like=True, gc=False):
    round: int
    seat: str
    value: Value
    given: Value = None
    """What the mover faced, where that varies: two returns, an offer, an item's name."""


class BaseSpace(Struct, frozen=True, omit_defaults=True, tag=str.lower):
    def problem(self, value: Value) -> str | None:
        """Why the value is not allowed, or None."""
        return None

    def show(self, value: Value) -> str:
        return str(value)

    def say(self, value: Value) -> str:
        """The value as a well-formed reply."""
        return f"[[{self.show(value)}]]"

    def draw(self, rng: random.Random) -> Value:
        """A uniformly random value."""
        raise NotImplementedError

    def moves(self, answer: Move) -> list[Move]:
        """The moves that one answer stands for."""
        return [answer]


class Amount(BaseSpace, frozen=True):
    high: float
    low: float = 0
    unit: str = "dollars"
    whole: bool = False
    scale: float = 1
    """The stake that multiplies a sum of money."""
    listed: bool = False
    """Only evenly spaced options are allowed."""
    recipient: str = ""
    """Who gets the amount, where the mover keeps the rest."""
    labels: tuple[str, ...] = ()
    """The names of a rating scale's points."""

    @property
    def money(self) -> bool:
        return self.unit == "dollars"

    def grid(self) -> list[float]:
        """The listed options, or else the round values that grammars and random draws use."""
        span = self.high - self.low
        if self.listed:
            digits = 0 if self.whole else 2
            steps = (round(self.low + span * i / (CHOICES - 1), digits) for i in range(CHOICES))
            return sorted({min(step, self.high) for step in steps})
        tick = self.scale if self.whole or span > 3 * self.scale else self.scale / 100
        while span / tick > 400:
            tick *= 10
        return [round(self.low + tick * i, 6) for i in range(int(span / tick + 1e-9) + 1)]

    def problem(self, value: Value) -> str | None:
        if not math.isfinite(value) or not self.low <= value <= self.high:
            return f"out of range ({self.show(self.low)} to {self.show(self.high)})"
        if self.whole and value != int(value):
            return "not a whole number"
        if self.listed and not any(math.isclose(value, option) for option in self.grid()):
            return "off the option list"
        return None

    def show(self, value: Value) -> str:
        return text.money(value) if self.money else text.number(value)

    def draw(self, rng: random.Random) -> Value:
        return rng.choice(self.grid())


class Options(BaseSpace, frozen=True):
    labels: tuple[str, ...]

    @property
    def values(self) -> list[str]:
        return [label.lower() for label in self.labels]

    def problem(self, value: Value) -> str | None:
        return None if value in self.values else f"off the option list ({', '.join(self.labels)})"

    def show(self, value: Value) -> str:
        return self.labels[self.values.index(value)]

    def draw(self, rng: random.Random) -> Value:
        return rng.choice(self.values)


class Allocation(BaseSpace, frozen=True):
    keys: tuple[str, str]
    total: float = 100
    listed: bool = False

    def grid(self) -> list[list[float]]:
        firsts = Amount(self.total, unit="points", whole=not self.listed, listed=self.listed).grid()
        return [[first, round(self.total - first, 6)] for first in firsts]

    def problem(self, value: Value) -> str | None:
        if not all(math.isfinite(points) and 0 <= points <= self.total for points in value):
            return f"out of range (0 to {text.number(self.total)} points each)"
        if abs(sum(value) - self.total) > ROUNDING + 1e-9:
            return f"points sum to {text.number(sum(value))}, not {text.number(self.total)}"
        if self.listed and list(value) not in self.grid():
            return "off the option list"
        return None

    def show(self, value: Value) -> str:
        return ", ".join(f"{key} {text.number(points)}" for key, points in zip(self.keys, value, strict=True))

    def say(self, value: Value) -> str:
        first, second = (f"{json.dumps(k)}: {text.number(v)}" for k, v in zip(self.keys, value, strict=True))
        return f"{{{first}, {second}}}"

    def draw(self, rng: random.Random) -> Value:
        if self.listed:
            return rng.choice(self.grid())
        first = round(rng.uniform(0, self.total), 2)
        return [first, round(self.total - first, 2)]


class Several(BaseSpace, frozen=True):
    """Every round's allocation in one reply."""

    each: Allocation
    count: int

    def problem(self, value: Value) -> str | None:
        if len(value) != self.count:
            return f"{text.count(len(value), 'allocation')} for {self.count} rounds"
        problems = ((index, self.each.problem(points)) for index, points in enumerate(value, 1))
        return next((f"{problem} in round {index}" for index, problem in problems if problem), None)

    def show(self, value: Value) -> str:
        return text.count(len(value), "allocation")

    def say(self, value: Value) -> str:
        return "\n".join(map(self.each.say, value))

    def draw(self, rng: random.Random) -> Value:
        return [self.each.draw(rng) for _ in range(self.count)]

    def moves(self, answer: Move) -> list[Move]:
        pairs = enumerate(zip(answer.value, answer.given, strict=True), 1)
        return [Move(index, answer.seat, points, returns) for index, (points, returns) in pairs]


class Prose(BaseSpace, frozen=True):
    sentences: int = 2
    """The most that constrained decoding allows."""

    def say(self, value: Value) -> str:
        return str(value)

    def draw(self, rng: random.Random) -> Value:
        return ""


class Narration(BaseSpace, frozen=True):
    """Both players' strategies and every round of an ultimatum game, told by one narrator."""

    rounds: int
    pie: float

    def problem(self, value: Value) -> str | None:
        for index, (offer, _) in enumerate(value["rounds"], 1):
            if not 0 <= offer <= self.pie:
                return f"impossible amount: {text.money(offer)} of {text.money(self.pie)} in round {index}"
        return None

    def show(self, value: Value) -> str:
        return ", ".join(f"{text.money(offer)} {response}" for offer, response in value["rounds"])

    def draw(self, rng: random.Random) -> Value:
        rounds = [[Amount(self.pie).draw(rng), rng.choice(["accept", "reject"])] for _ in range(self.rounds)]
        return {"strategies": {}, "rounds": rounds}

    def moves(self, answer: Move) -> list[Move]:
        return [
            move
            for index, (offer, response) in enumerate(answer.value["rounds"], 1)
            for move in (Move(index, "proposer", offer), Move(index, "responder", response, offer))
        ]


Space = Amount | Options | Allocation | Several | Prose | Narration
