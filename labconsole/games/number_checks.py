"""Tries a number game's formulas on its legal moves, so that none fails in the middle of a run."""

import itertools
import random
from collections.abc import Iterator
from functools import lru_cache

from labconsole.errors import UserError
from labconsole.games.formulas import formula
from labconsole.games.number_game import Payoffs, failure
from labconsole.games.spaces import Amount
from labconsole.games.table import Table

_THOROUGH, _QUICK = 250_000, 3_000
"""Steps of evaluation."""


def check(table: Table, thorough: bool) -> None:
    game = Payoffs(table)
    p, known = game.p, {*game.parameters, "own", "others", "everyone"}
    for source in (*p.require, p.anchor):
        formula(source).require(game.parameters)
    for source in p.require:
        if not formula(source).number(game.parameters):
            raise UserError(f"it needs {source}.")
    formula(p.anchor).number(game.parameters)
    for name, source in (*p.define.items(), ("payoff", p.payoff)):
        formula(source).require(known)
        known.add(name)
    outcomes = tuple(scored.value for scored in p.outcomes.values())
    for source in outcomes:
        formula(source).require(known)
    if p.players == 1 and game.needs_others and table.horizon.repeats:
        raise UserError("alone it has one round. Add --set players=4 for a live group.")
    if game.scored:
        _try_moves(game, outcomes, _THOROUGH if thorough else _QUICK)


@lru_cache(maxsize=256)
def _try_moves(game: Payoffs, outcomes: tuple[str, ...], steps: int) -> None:
    formulas = [formula(source) for source in (*game.sources, *outcomes)]
    work = sum(each.work(game.p.players + len(game.crowd)) for each in formulas)
    # A number that a formula names is the likeliest to break it, as 2.5 does 1 / (own - 2.5).
    named = {*game.parameters.values(), *(constant for each in formulas for constant in each.constants)}
    legal = sorted({*game.space.grid(), game.space.high, *(x for x in named if not game.space.problem(x))})
    special = sorted({legal[0], legal[-1], *(x for x in legal if x in {0, *named})})
    for choices in itertools.islice(
        _profiles(legal, special, _between(game.space), game.p.players), max(steps // work, 8)
    ):
        (scope,) = game.scopes(choices, 1)
        for source in outcomes:
            try:
                formula(source).number(scope)
            except UserError as error:
                raise failure(scope, error) from None


def _between(space: Amount) -> list[float]:
    """Choices with decimals, where they are legal."""
    span = space.high - space.low
    step = next((step for step in (0.01, 0.05, 0.25) if span / step <= 2000), None)
    if space.whole or step is None:
        return []
    return [round(space.low + step * index, 6) for index in range(int(span / step))]


def _profiles(
    legal: list[float], special: list[float], between: list[float], players: int
) -> Iterator[tuple[float, ...]]:
    """The likeliest to fail come first. Then comes every profile, or a sample where there are too many."""
    rest = players - 1
    yield from ((own, *[other] * rest) for own in special for other in special)
    yield from ((each,) * players for each in legal)
    for edge in (legal[0], legal[-1]):
        yield from ((own, *[edge] * rest) for own in legal)
        yield from ((edge, *[other] * rest) for other in legal)
    yield from ((own, *[legal[-1]] * rest) for own in between)
    yield from ((legal[-1], *[other] * rest) for other in between)
    if len(legal) ** players <= 20_000:
        yield from itertools.product(legal, repeat=players)
        return
    rng = random.Random(0)
    while True:
        yield tuple(rng.choices(legal, k=players))
