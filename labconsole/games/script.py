"""What a game's script can say, and the table it says it at.

A script is a generator. It yields a list of questions (asked at once; it gets their values back),
a `Tell` (feedback that joins the seat's next question) or a `Settle` (a round's payoffs).
"""

import importlib
import pkgutil
import random
from collections.abc import Callable, Generator
from dataclasses import dataclass, field
from functools import cache
from typing import Annotated, Any, Literal

from msgspec import Meta, Struct

from labconsole import seeds
from labconsole.games import rules as rules_package
from labconsole.games.spaces import Amount, Space, Value

Purpose = Literal["decision", "greeting", "check", "strategy", "prior", "other"]
Money = Annotated[float, Meta(ge=0.01, le=1e9)]
Rounds = Annotated[int, Meta(ge=1, le=1000)]


@dataclass(slots=True)
class Question:
    seat: str
    round: int
    name: str
    """Picks the template `ask_<name>`, and tells a strategy what is being asked."""
    space: Space
    facts: dict[str, Any] = field(default_factory=dict)
    given: Value = None
    purpose: Purpose = "decision"
    role: str = ""
    """Whose instructions apply, where they are not the seat's own."""
    fresh: bool = False
    """Asked in a conversation of its own."""
    verbatim: str | None = None
    """The whole message, in place of any template."""


@dataclass(slots=True)
class Tell:
    seat: str
    facts: dict[str, Any]


@dataclass(slots=True)
class Settle:
    round: int
    payoffs: dict[str, float]
    note: str = ""


Step = list[Question] | Tell | Settle
Script = Generator[Step, Any, str | None]
"""A script that returns a string ended early, for that reason."""


class Parameters(Struct, forbid_unknown_fields=True, kw_only=True):
    """The base of each game's parameters."""


@dataclass(slots=True)
class Table:
    p: Any
    """The game's parameters, money already multiplied by the stake."""
    conditions: dict[str, Any]
    seats: tuple[str, ...]
    subject_seat: str
    world: tuple[int, int]
    """The run's seed and the subject's number, so that subject k meets the same draws in every cell."""

    @property
    def stake(self) -> float:
        return self.conditions.get("stake", 1)

    def on(self, condition: str) -> bool:
        return self.conditions.get(condition) == "on"

    def listed(self, seat: str) -> bool:
        return seat == self.subject_seat and self.conditions.get("answer") == "choice"

    def dollars(self, seat: str, high: float, recipient: str = "") -> Amount:
        return Amount(round(high, 6), scale=self.stake, listed=self.listed(seat), recipient=recipient)

    def rng(self, *position: object) -> random.Random:
        return seeds.generator(*self.world, *position)


@dataclass(frozen=True)
class Rules:
    script: Callable[[Table], Script]
    parameters: type[Parameters]
    seats: Callable[[Any], tuple[str, ...]]
    money: tuple[str, ...] = ()
    """The parameters that the stake multiplies."""
    traits: frozenset[str] = frozenset()
    """What decides which conditions apply; see `design.conditions`."""
    facts: Callable[[Any, str], dict[str, Any]] = lambda p, seat: {}
    """More variables for a seat's templates, beyond the parameters."""


def rules_names() -> list[str]:
    return [module.name.replace("_", "-") for module in pkgutil.iter_modules(rules_package.__path__)]


@cache
def rules_named(name: str) -> Rules:
    return importlib.import_module(f"{rules_package.__name__}.{name.replace('-', '_')}").RULES
