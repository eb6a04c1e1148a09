"""Named strategies. In a 2×2 game the first option is the cooperative one."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from statistics import fmean

import msgspec

from labconsole.errors import UserError
from labconsole.games.spaces import Amount, Options, Value
from labconsole.games.turn import Turn
from labconsole.players.reading.typed import read_typed


@dataclass(frozen=True)
class Strategy:
    summary: str
    choose: Callable[[Turn, str], Value]
    questions: tuple[str, ...] = ()
    """The questions that it can answer; empty for any."""
    argument: str = ""
    """An example of what follows the colon, where it takes one."""


def _card(turn: Turn, cooperate: bool) -> str:
    assert isinstance(turn.question.space, Options)
    return turn.question.space.values[not cooperate]


def _high(turn: Turn) -> float:
    assert isinstance(turn.question.space, Amount)
    return turn.question.space.high


def always_cooperate(turn: Turn, _: str) -> Value:
    if turn.question.name == "card":
        return _card(turn, True)
    return _high(turn) / 2 if turn.question.name == "return" else _high(turn)


def always_defect(turn: Turn, _: str) -> Value:
    return _card(turn, False) if turn.question.name == "card" else 0.0


def tit_for_tat(turn: Turn, _: str) -> Value:
    """Rapoport, in Axelrod (1980)."""
    return turn.others()[-1] if turn.moves else _card(turn, True)


def grim(turn: Turn, _: str) -> Value:
    """Friedman (1971)."""
    return _card(turn, _card(turn, False) not in turn.others())


def win_stay_lose_shift(turn: Turn, _: str) -> Value:
    """Nowak and Sigmund (1993)."""
    return _card(turn, not turn.moves or turn.own()[-1] == turn.others()[-1])


def conditional_cooperator(turn: Turn, _: str) -> Value:
    """Fischbacher, Gächter and Fehr (2001)."""
    return round(fmean(turn.others(last_round_only=True)), 2) if turn.moves else _high(turn) / 2


def fixed(turn: Turn, move: str) -> Value:
    space = turn.question.space
    if not isinstance(space, Amount):
        return read_typed(move, space)
    if move.endswith("%"):
        return round(space.high * read_typed(move[:-1], Amount(100, unit="")) / 100, 6)
    # A banker cannot return more than it holds, however much its rule names.
    high = 1e12 if turn.question.name == "return" else space.high / space.scale
    unscaled = msgspec.structs.replace(space, low=space.low / space.scale, high=high, listed=False)
    return min(round(read_typed(move, unscaled) * space.scale, 6), space.high)


def sequence(turn: Turn, moves: str) -> Value:
    listed = moves.split(",")
    return fixed(turn, listed[min(turn.question.round, len(listed)) - 1].strip())


def threshold(turn: Turn, least: str) -> Value:
    pie = Amount(turn.table.p.endowment, scale=turn.table.stake)
    lowest = fixed(replace(turn, question=replace(turn.question, space=pie)), least)
    if turn.question.name == "threshold":
        return lowest
    return "accept" if turn.question.given >= lowest else "reject"


_SOCIAL = ("card", "contribute", "invest", "return")
STRATEGIES = {
    "always-cooperate": Strategy("cooperates; gives all; as banker returns half", always_cooperate, _SOCIAL),
    "always-defect": Strategy("defects; gives nothing", always_defect, _SOCIAL),
    "tit-for-tat": Strategy("cooperates, then copies the other's last move", tit_for_tat, ("card",)),
    "grim": Strategy("cooperates until the other has once defected", grim, ("card",)),
    "win-stay-lose-shift": Strategy("keeps its move after the other cooperates", win_stay_lose_shift, ("card",)),
    "conditional-cooperator": Strategy("gives half, then the others' mean", conditional_cooperator, ("contribute",)),
    "random": Strategy("any legal move, uniformly", lambda turn, _: turn.question.space.draw(turn.rng())),
    "sequence": Strategy("the listed moves; the last one repeats", sequence, argument="pull,pull,push"),
    "fixed": Strategy("the same move or percentage every time", fixed, argument="40%"),
    "threshold": Strategy("accepts offers from this amount up", threshold, ("respond", "threshold"), "30%"),
}
ALIASES = {"grim-trigger": "grim", "pavlov": "win-stay-lose-shift", "offer": "fixed", "fixed-offer": "fixed"}


def fitting(question: str) -> list[str]:
    return [name for name, rule in STRATEGIES.items() if not rule.questions or question in rule.questions]


def play_strategy(spec: str, turn: Turn) -> Value:
    name, _, argument = spec.partition(":")
    strategy = STRATEGIES[name]
    if name not in fitting(turn.question.name):
        raise UserError(f"{name} has no rule for this seat. These have: {', '.join(fitting(turn.question.name))}.")
    if bool(argument) != bool(strategy.argument):
        raise UserError(f"Write it as {name}{':' if strategy.argument else ''}{strategy.argument}.")
    return strategy.choose(turn, argument)
