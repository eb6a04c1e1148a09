"""What a game's script can say, and the table it says it at.

A script is a generator. It yields a list of questions (asked at once; it gets their values back),
a `Tell` (feedback that joins the seat's next question) or a `Settle` (a round's payoffs).
"""

import random
from collections.abc import Callable, Generator, Iterator
from dataclasses import dataclass, field
from typing import Annotated, Any, Literal

from msgspec import Meta, Struct

from labconsole import seeds
from labconsole.games.declaration import MOST_ROUNDS, Horizon
from labconsole.games.people import HumanData
from labconsole.games.spaces import Amount, Move, Space, Value

Purpose = Literal["decision", "greeting", "check", "strategy", "prior", "message", "other"]
Money = Annotated[float, Meta(ge=0.01, le=1e9)]
IN_DOLLARS = "in_dollars"
"""A parameter that lists those of a preset's own that the stake multiplies."""
Rounds = Annotated[int, Meta(ge=1, le=MOST_ROUNDS)]


@dataclass(slots=True)
class Question:
    seat: str
    round: int
    name: str
    """The decision's name. It also picks the template `ask_<name>`."""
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
    template: str = ""
    """In place of `ask_<name>`."""
    part: int = 1
    """Set as it is asked: counts the seat's questions of this name in the round."""
    match: int = 1
    match_round: int = 0
    target: str = ""
    """These three are kept in its `Move`."""

    @property
    def own_round(self) -> int:
        return self.match_round or self.round

    def move(self, value: Value) -> Move:
        place = (self.match, self.match_round, self.target)
        return Move(self.round, self.seat, value, self.given, self.name, self.part, False, *place)


@dataclass(slots=True)
class Tell:
    seat: str
    facts: dict[str, Any]
    template: str = "feedback"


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
    horizon: Horizon = Horizon(1)  # noqa: RUF009 (it is frozen)
    people: Callable[[], HumanData | None] = lambda: None
    """The published humans who played this game at these settings."""
    nearest_people: Callable[[], HumanData | None] = lambda: None
    """Those whose settings were most like these."""
    rules_name: str = ""
    counted: bool = False
    """The script has called `rounds`."""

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

    def rounds(self, match: int = 1) -> Iterator[int]:
        """The round numbers of a match, by the declared horizon."""
        self.counted = True
        horizon, draw = self.horizon, ("horizon",) if match == 1 else ("horizon of match", match)
        for number in range(1, (horizon.rounds or horizon.each or horizon.most or MOST_ROUNDS) + 1):
            yield number
            if horizon.continuation is not None and self.rng(*draw, number).random() >= horizon.continuation:
                return


def numbered_seats(players: int) -> tuple[str, ...]:
    return ("player",) if players == 1 else tuple(f"player-{index}" for index in range(1, players + 1))
