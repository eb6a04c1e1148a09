"""What a player is given when it is its turn."""

import random
from dataclasses import dataclass

from labconsole import seeds
from labconsole.games.script import Question, Table
from labconsole.games.spaces import Move, Value


@dataclass(slots=True)
class Turn:
    question: Question
    table: Table
    moves: list[Move]
    """The decisions of earlier steps, which never include a simultaneous one."""
    position: tuple[object, ...]
    """Unique to the run, cell, subject, seat and step."""

    def own(self) -> list[Value]:
        return [move.value for move in self.moves if move.seat == self.question.seat]

    def others(self, last_round_only: bool = False) -> list[Value]:
        since = self.question.round - 1 if last_round_only else 0
        return [move.value for move in self.moves if move.seat != self.question.seat and move.round >= since]

    def rng(self) -> random.Random:
        """A partner draws from the world, so that subject k meets the same partner in every cell."""
        if self.question.seat == self.table.subject_seat:
            return seeds.generator(*self.position)
        return self.table.rng(self.question.seat, self.question.round)
