"""Players that fit any decision, and the parts that games build their own from."""

import random
from collections.abc import Callable
from typing import TYPE_CHECKING

from msgspec import structs

from labconsole.errors import UserError
from labconsole.games.people import Humans
from labconsole.games.spaces import Amount, Value
from labconsole.games.turn import Benchmarks, Strategy, Turn

if TYPE_CHECKING:
    from labconsole.stats.sample import Sample


def fixed(turn: Turn, move: str, capped: bool = False) -> Value:
    """With `capped`, a sum above the range means all of it."""
    space = turn.question.space
    if not isinstance(space, Amount):
        return space.read_typed(move)
    if move.endswith("%"):
        amount = round(space.high * Amount(100, unit="").read_typed(move[:-1]) / 100, 6)
        if amount < space.low:
            raise UserError(f"{move} of {space.show(space.high)} is out of range. Give {space.expectation()}.")
        return space.nearest(amount) if space.step else amount
    high = 1e12 if capped else space.high / space.scale
    unscaled = structs.replace(space, low=space.low / space.scale, high=high, listed=False, step=0)
    return min(round(unscaled.read_typed(move) * space.scale, 6), space.high)


def for_decision(argument: str, decision: str) -> str:
    """In a game of several decisions each has its own, as in `contribute=10,6;punish=0`."""
    if "=" not in argument:
        return argument
    for part in argument.split(";"):
        name, _, own = part.partition("=")
        if name.strip().lower() == decision.lower():
            return own.strip()
    raise UserError(f"it has no move for `{decision}`. Add ;{decision}=MOVE.")


def names(argument: str, decision: str) -> bool:
    return any(part.partition("=")[0].strip().lower() == decision.lower() for part in argument.split(";"))


def in_sequence(turn: Turn, moves: str) -> str:
    listed = moves.split(",")
    return listed[min(max(turn.question.own_round, 1), len(listed)) - 1].strip()


def scripted(capped: bool = False) -> list[Strategy]:
    def sequence(turn: Turn, moves: str) -> Value:
        return fixed(turn, in_sequence(turn, moves), capped)

    def same(turn: Turn, move: str) -> Value:
        return fixed(turn, move, capped)

    return [
        Strategy("sequence", "the listed moves; the last one repeats", sequence, "pull,pull,push", unconditional=True),
        Strategy("fixed", "the same move or percentage every time", same, "40%", unconditional=True),
    ]


ANYWHERE = [
    Strategy("random", "any legal move, uniformly", lambda turn, _: turn.question.space.draw(turn.rng())),
    *scripted(),
]
ALIASES = {"grim-trigger": "grim", "pavlov": "win-stay-lose-shift", "offer": "fixed", "fixed-offer": "fixed"}


def unconditional(cooperate: Callable[[Turn], Value], defect: Callable[[Turn], Value]) -> list[Strategy]:
    return [
        Strategy(
            "always-cooperate",
            "cooperates; gives all; as banker returns half",
            lambda turn, _: cooperate(turn),
            unconditional=True,
        ),
        Strategy("always-defect", "defects; gives nothing", lambda turn, _: defect(turn), unconditional=True),
    ]


def giving(share: float) -> list[Strategy]:
    """Where to cooperate is to give this share of the most."""
    return unconditional(lambda turn: turn.amount.high * share, lambda turn: 0.0)


def drawn(sample: "Sample", rng: random.Random) -> float:
    return rng.choices(sample.values.tolist(), sample.counts.tolist())[0]


def at_rank(sample: "Sample", rank: float) -> float:
    """The choice of the person with this share of the others below them."""
    return float(sample.values[sample.counts.cumsum().searchsorted(rank * sample.n, side="right")])


def trembling(rng: random.Random, share: float, noise: float) -> float:
    return min(1.0, max(0.0, rng.gauss(share, noise)))


def amount_players(
    game: str, most: float, strategies: list[Strategy] | None = None, best_share: float | None = None
) -> Benchmarks:
    """For an amount that the humans of `game` chose from 0 to `most`. Shares of the range fit any endowment."""

    def human(turn: Turn, humans: Humans) -> Value:
        return turn.amount.at_share(drawn(humans(game).first, turn.rng()) / most)

    def best(turn: Turn, weight: float, noise: float, humans: Humans) -> Value:
        from labconsole.games.payoff_models import best_response  # It needs NumPy, which the first frame does not.

        share = best_response(game, weight, humans) if best_share is None else best_share
        return turn.amount.at_share(trembling(turn.rng(), share, noise))

    return Benchmarks(strategies or [], human, best)
