"""Strategies for any number game. Each is worked out from the payoff formula."""

import random
from functools import lru_cache
from statistics import fmean, median_low

from labconsole.errors import UserError
from labconsole.games.formulas import formula
from labconsole.games.number_game import Payoffs
from labconsole.games.people import Humans
from labconsole.games.spaces import Value
from labconsole.games.strategies import at_rank, trembling, unconditional
from labconsole.games.turn import Benchmarks, Strategy, Turn

_MOST_LEVELS = 20
_TIE = 1e-9


def _game(turn: Turn) -> Payoffs:
    game = Payoffs(turn.table)
    if not game.scored:
        raise UserError("a lone choice has no payoff at these settings. Use sim:random or fixed:N.")
    return game


def _legal(turn: Turn, choice: float) -> float:
    return turn.amount.nearest(choice * turn.amount.scale)


def _best_of(payoffs: dict[float, float]) -> float:
    """The middle one, where several are as good."""
    most = max(payoffs.values())
    return median_low(choice for choice, payoff in payoffs.items() if payoff >= most - _TIE)


def _all_choose(game: Payoffs, choice: float) -> tuple[float, ...]:
    return (choice,) * (game.p.players - 1)


@lru_cache(maxsize=4096)
def _best_reply(game: Payoffs, others: tuple[float, ...]) -> float:
    return _best_of({own: game.of(own, others) for own in game.space.grid()})


@lru_cache(maxsize=64)
def _cooperative(game: Payoffs) -> float:
    """What pays most when everyone chooses it."""
    return _best_of({each: game.of(each, _all_choose(game, each)) for each in game.space.grid()})


@lru_cache(maxsize=64)
def _equilibrium(game: Payoffs) -> float | None:
    """The worst-paying choice that nobody would leave if everyone made it."""
    grid = game.space.grid()
    payoffs = {each: game.of(each, _all_choose(game, each)) for each in grid}
    for each in sorted(grid, key=payoffs.__getitem__):
        nearest_first = sorted(grid, key=lambda own: abs(own - each))
        if all(game.of(own, _all_choose(game, each)) <= payoffs[each] + _TIE for own in nearest_first):
            return each
    return None


def _cooperate(turn: Turn) -> Value:
    return _legal(turn, _cooperative(_game(turn)))


def _defect(turn: Turn) -> Value:
    choice = _equilibrium(_game(turn))
    if choice is None:
        raise UserError("this game has no equilibrium in which all choose alike. Use level:1 or fixed:N.")
    return _legal(turn, choice)


def _tit_for_tat(turn: Turn, _: str) -> Value:
    seen = turn.others(last_round_only=True)
    return turn.amount.nearest(fmean(seen)) if seen else _cooperate(turn)


def _grim(turn: Turn, _: str) -> Value:
    cooperative = _cooperate(turn)
    return cooperative if all(seen == cooperative for seen in turn.others()) else _defect(turn)


def _at_level(game: Payoffs, level: int) -> float:
    choice = game.space.nearest(formula(game.p.anchor).number(game.parameters))
    for _ in range(level):
        choice = _best_reply(game, _all_choose(game, choice))
    return choice


def _level(turn: Turn, level: str) -> Value:
    """Nagel (1995), and Stahl and Wilson (1995)."""
    if level not in map(str, range(_MOST_LEVELS + 1)):
        raise UserError(f"'{level}' is not a level. Give a whole number from 0 to {_MOST_LEVELS}, as in level:2.")
    return _legal(turn, _at_level(_game(turn), int(level)))


def _best_response(turn: Turn, _: str) -> Value:
    game, seen = _game(turn), turn.others(last_round_only=True)
    return _legal(turn, _best_reply(game, tuple(x / game.scale for x in seen)) if seen else _at_level(game, 1))


def _human(turn: Turn, humans: Humans) -> Value:
    """One person's first choice. Later rounds follow the people's mean, where that is public."""
    people = turn.table.nearest_people()
    if people is None:
        raise UserError("There are no human choices to draw from for this game.")
    choice = at_rank(people.first, turn.lasting_rng().random())
    if known := [name for name in people.means if int(name.split()[1]) <= turn.question.round]:
        choice *= people.means[known[-1]] / (people.first.mean or 1)
    low, high, space = people.parameters["low"], people.parameters["high"], turn.amount
    return space.nearest(space.low + (space.high - space.low) * (choice - low) / (high - low))


@lru_cache(maxsize=64)
def _against_chance(game: Payoffs, weight: float) -> float:
    """The best choice against others who each pick evenly from the whole range."""
    grid, rest, rng = game.space.grid(), game.p.players - 1, random.Random(0)
    evenly = [grid[round(step * (len(grid) - 1) / 20)] for step in range(21)]
    profiles = list(zip(*(rng.sample(evenly, len(evenly)) for _ in range(rest)), strict=True)) or [()]

    def utility(own: float, others: tuple[float, ...]) -> float:
        if weight == 1 or not others:
            return game.of(own, others)
        mine, theirs = (scope["payoff"] for scope in game.scopes([own, *others], 2))
        return weight * mine + (1 - weight) * theirs

    return _best_of({own: fmean(utility(own, others) for others in profiles) for own in grid})


def _best(turn: Turn, weight: float, noise: float, humans: Humans) -> Value:
    game = _game(turn)
    low, span = game.space.low, game.space.high - game.space.low
    return _legal(turn, low + span * trembling(turn.rng(), (_against_chance(game, weight) - low) / span, noise))


PLAYERS = Benchmarks(
    [
        *unconditional(_cooperate, _defect),
        Strategy("tit-for-tat", "cooperates, then copies the others' last mean", _tit_for_tat, "", "always-cooperate"),
        Strategy("grim", "cooperates until anyone has once not", _grim, "", "always-cooperate"),
        Strategy("equilibrium", "plays as theory predicts", lambda turn, _: _defect(turn)),
        Strategy("level", "thinks this many steps ahead of a naive player", _level, "1"),
        Strategy("best-response", "makes the best reply to the others' last round", _best_response),
    ],
    _human,
    _best,
    lent=False,
)
