"""What a player is given when it is its turn, and the players that come with a game."""

import random
from collections.abc import Callable
from dataclasses import dataclass, field

from labconsole import seeds
from labconsole.games.people import Humans
from labconsole.games.spaces import Amount, Move, Value
from labconsole.games.table import Question, Table


@dataclass(slots=True)
class Turn:
    question: Question
    table: Table
    moves: list[Move]
    """The decisions of earlier steps, which never include a simultaneous one."""
    position: tuple[object, ...]
    """Unique to the run, cell, subject, seat and step."""
    leads: bool = True
    """It is the seat's first decision of the round."""

    def earlier(self) -> list[Move]:
        """Every seat's, in this match."""
        return [move for move in self.moves if move.match == self.question.match]

    def own(self) -> list[Value]:
        """The seat's earlier values of this decision."""
        asked = self.question
        return [move.value for move in self.earlier() if move.seat == asked.seat and move.name == asked.name]

    def others(self, last_round_only: bool = False) -> list[Value]:
        asked = self.question
        since = asked.round - 1 if last_round_only else 0
        theirs = (move for move in self.earlier() if move.seat != asked.seat and move.name == asked.name)
        return [move.value for move in theirs if move.round >= since]

    @property
    def amount(self) -> Amount:
        assert isinstance(self.question.space, Amount)
        return self.question.space

    def lasting_rng(self) -> random.Random:
        """For what a player keeps, such as its type. Each match has a new partner, and the same subject."""
        asked = self.question
        return self.table.rng(asked.seat, "type", 1 if asked.seat == self.table.subject_seat else asked.match)

    def rng(self) -> random.Random:
        """A partner draws from the world, so that subject k meets the same partner in every cell."""
        asked = self.question
        if asked.seat == self.table.subject_seat:
            return seeds.generator(*self.position)
        if self.leads:  # Without its name, as stored seeds expect.
            return self.table.rng(asked.seat, asked.round)
        return self.table.rng(asked.seat, asked.round, asked.name, asked.part)


@dataclass(frozen=True)
class Strategy:
    name: str
    summary: str
    choose: Callable[[Turn, str], Value]
    argument: str = ""
    """An example of what follows the colon, where it takes one."""
    opens_like: str = ""
    """Another strategy whose first move this one always makes."""
    then: str = ""
    """Its rule for round 2, which other strategies may share."""
    unconditional: bool = False
    """Its moves depend on nothing but the round."""
    fits: Callable[[Turn], bool] = lambda turn: True


@dataclass(frozen=True)
class Benchmarks:
    """How players that are no model make one decision."""

    strategies: list[Strategy] = field(default_factory=list)
    human: Callable[[Turn, Humans], Value] | None = None
    """A draw from the human data."""
    best: Callable[[Turn, float, float, Humans], Value] | None = None
    """The move of a utility maximiser, given its weight on its own payoff and its noise."""
    fits: Callable[[Turn], bool] = lambda turn: isinstance(turn.question.space, Amount)
    """Another game may use the decision's name for something else."""
    lent: bool = True
    """They also play a decision of this name in other games."""
    idle: Value = None
    """The move of a strategy that has no rule for this decision."""
