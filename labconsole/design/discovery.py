"""What playing a script with no players shows of its decisions and its horizon."""

import random
from dataclasses import dataclass, field
from itertools import takewhile
from statistics import fmean

from msgspec import structs

from labconsole import seeds
from labconsole.design.plan import Cell
from labconsole.errors import UserError
from labconsole.games.declaration import Decision, Horizon
from labconsole.games.spaces import Amount, Move, Options, Space, Value
from labconsole.games.stepping import Wave, in_waves
from labconsole.games.table import Question, Settle

_MOST_MATCHES = 200
_MOST_QUESTIONS = 3000
_STYLES = ("typical", "most", "least")
"""The first matches, since random moves seldom reach what follows from giving all or nothing."""


@dataclass
class Discovery:
    decisions: dict[str, Decision] = field(default_factory=dict)
    rounds: dict[str, set[int]] = field(default_factory=dict)
    """Those in which the subject made each decision."""
    lengths: list[int] = field(default_factory=list)
    paid: set[str] = field(default_factory=set)
    tells: bool = False
    counts_rounds: bool = False
    """The script lets the table say when a match ends."""
    last_match: list[Move] = field(default_factory=list)

    def horizon(self, stated: Horizon) -> Horizon:
        """Never one that would end a match sooner than `stated` does."""
        if stated.continuation is not None:
            return stated
        if len(set(self.lengths)) == 1 and self.lengths[0] >= (stated.rounds or 1):
            return Horizon(self.lengths[0])
        return Horizon(usual=fmean(self.lengths), most=stated.rounds if stated.rounds != 1 else None)

    def completed(self, decision: Decision, horizon: Horizon) -> Decision:
        """With the seats that make it, what it follows and its rounds."""
        seen = self.decisions.get(decision.name)
        if seen is None:
            return decision
        rounds = self.rounds.get(decision.name) or {seen.first_round}
        ends_sooner = decision.name in self.rounds and max(rounds) < (horizon.rounds or 0)
        return structs.replace(
            decision,
            seats=decision.seats or seen.seats,
            after=tuple(dict.fromkeys((*decision.after, *seen.after))),
            first_round=min(rounds),
            last_round=max(rounds) if ends_sooner else None,
        )


def discover(cell: Cell, horizon: Horizon) -> Discovery:
    found, asked, faults = Discovery(), 0, []
    for number in range(_MOST_MATCHES):
        if asked >= _MOST_QUESTIONS and number > len(_STYLES):
            break
        try:
            _play(found, cell, horizon, number)
        except UserError:
            raise
        except Exception as fault:  # Moves that nobody would make may break a script that is sound enough.
            faults.append(fault)
        asked += len(found.last_match)
    if not found.lengths:
        raise faults[0]
    return found


def _play(found: Discovery, cell: Cell, horizon: Horizon, number: int) -> None:
    table, rng = cell.table((0, number)), seeds.generator("declaring", number)
    table.horizon, style = horizon, _STYLES[number] if number < len(_STYLES) else ""
    moves: list[Move] = []
    waves = in_waves(cell.rules.script(table), table.seats, moves)
    values: list[Value] | None = None
    while True:
        try:
            step = waves.send(values)
        except StopIteration:
            break
        values = None
        if isinstance(step, Settle):
            found.paid |= set(step.payoffs)
        elif isinstance(step, Wave):
            for question in step.questions:
                if question.purpose == "decision":
                    _learn(found, question, moves, cell.seat)
            values = [_move(question.space, style, rng) for question in step.questions]
        else:
            found.tells = True
    found.lengths.append(max([1, *(move.round for move in moves)]))
    found.last_match = moves
    found.counts_rounds |= table.counted


def _move(space: Space, style: str, rng: random.Random) -> Value:
    if style == "typical":
        return space.typical(rng)
    if style and isinstance(space, Amount):
        return space.high if style == "most" else space.low
    if style and isinstance(space, Options):
        return space.values[0 if style == "most" else -1]
    return space.draw(rng)


def _learn(found: Discovery, question: Question, known: list[Move], subject_seat: str) -> None:
    name, space = question.name, question.space
    decision = found.decisions.setdefault(
        name, Decision(name, name.replace("_", " "), space, first_round=question.round)
    )
    if question.seat not in decision.seats:
        decision.seats += (question.seat,)
    if question.seat == subject_seat:
        found.rounds.setdefault(name, set()).add(question.round)
    # Moves before round 1 count as that round's.
    this_round = takewhile(lambda move: max(move.round, 1) >= question.round, reversed(known))
    seen = (move.name for move in this_round if move.seat != question.seat)
    decision.after = tuple(dict.fromkeys((*decision.after, *seen)))
    widest = decision.space
    if (
        isinstance(widest, Amount)
        and isinstance(space, Amount)
        and (space.low, space.high) != (widest.low, widest.high)
    ):
        decision.space = structs.replace(widest, low=min(space.low, widest.low), high=max(space.high, widest.high))
        decision.varies = True
