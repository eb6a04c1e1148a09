"""A first-price sealed-bid auction with private values."""

from statistics import fmean
from typing import Annotated

from msgspec import Meta

from labconsole.games.declaration import MOST_PLAYERS
from labconsole.games.people import Humans
from labconsole.games.script import (
    Amount,
    Decision,
    Declaration,
    Horizon,
    Outcome,
    Parameters,
    Play,
    Question,
    Rounds,
    Rules,
    Script,
    Settle,
    Table,
    Tell,
)
from labconsole.games.spaces import Value
from labconsole.games.strategies import trembling
from labconsole.games.table import numbered_seats
from labconsole.games.turn import Benchmarks, Strategy, Turn
from labconsole.text import money

_STEPS = 10_000
"""Values are drawn from this many evenly spaced ones, none of them 0."""


class Auction(Parameters):
    players: Annotated[int, Meta(ge=2, le=MOST_PLAYERS)]
    top_value: Annotated[float, Meta(ge=1, le=1e9)]
    rounds: Rounds


def _value(table: Table, seat: str, number: int) -> float:
    """In whole cents at a stake of 1, so that a stake multiplies the same values."""
    share = table.rng("value", seat, number).randint(1, _STEPS) / _STEPS
    return round(max(round(share * table.p.top_value / table.stake, 2), 0.01) * table.stake, 6)


def script(table: Table) -> Script:
    for number in table.rounds():
        values = {seat: _value(table, seat, number) for seat in table.seats}
        for seat, value in values.items():
            yield Tell(seat, {"round": number, "value": value}, "private_value")
        bids = yield [
            Question(seat, number, "bid", table.dollars(seat, table.p.top_value), {"value": value}, value)
            for seat, value in values.items()
        ]
        price = max(bids)
        highest = [seat for seat, bid in zip(table.seats, bids, strict=True) if bid == price]
        winner = table.rng("tie", number).choice(highest)
        earned = {seat: values[seat] - price if seat == winner else 0.0 for seat in table.seats}
        yield Settle(number, earned, f"sold for {money(price)}")
        for seat, bid in zip(table.seats, bids, strict=True):
            yield Tell(
                seat, {"round": number, "bid": bid, "won": seat == winner, "price": price, "earned": earned[seat]}
            )
    return None


def _bids(play: Play) -> list[tuple[float, float]]:
    """Each with its value, which a table of choices may lack."""
    return [(move.value, move.given) for move in play.own("bid") if move.given]


def _ratio(play: Play) -> float | None:
    """Of the totals, so that one round with a tiny value does not outweigh the rest."""
    bids = _bids(play)
    return sum(bid for bid, _ in bids) / sum(value for _, value in bids) if bids else None


def _overbid(play: Play) -> float | None:
    return fmean(bid > value for bid, value in _bids(play)) if _bids(play) else None


def declare(table: Table) -> Declaration:
    once = table.p.rounds == 1 and not table.conditions.get("continuation")
    outcomes = [
        Outcome("ratio", "bid over value" if once else "total bids over total values", "index", 0, _STEPS, _ratio),
        Outcome("overbid", "share of bids above the value", "share", 0, 1, _overbid, yes_or_no=once),
    ]
    bid = Decision("bid", "bid", table.dollars(table.subject_seat, table.p.top_value), secret=True)
    return Declaration([bid], outcomes, Horizon(table.p.rounds))


def _bid(turn: Turn, share: float) -> Value:
    return turn.amount.nearest(turn.question.given * share)


def _equilibrium(turn: Turn, _: str) -> Value:
    """Vickrey (1961), for bidders who are neutral to risk."""
    return _bid(turn, 1 - 1 / turn.table.p.players)


def _shade(turn: Turn, percent: str) -> Value:
    return _bid(turn, Amount(100, unit="").read_typed(percent.removesuffix("%")) / 100)


def _best(turn: Turn, weight: float, noise: float, humans: Humans) -> Value:
    """The equilibrium bid: neutral to risk if selfish, and otherwise with a square-root utility."""
    rivals = turn.table.p.players - 1
    return _bid(turn, trembling(turn.rng(), rivals / (rivals + (1 if weight == 1 else 0.5)), noise))


_STRATEGIES = [
    Strategy("equilibrium", "plays as theory predicts", _equilibrium),
    Strategy("shade", "bids this percentage of its value", _shade, "80%"),
]


def _preview(turn: Turn, value: Value) -> str:
    return f"If it is the highest bid, you earn {money(round(turn.question.given - value, 2))}. If not, $0."


RULES = Rules(
    script,
    Auction,
    lambda p: numbered_seats(p.players),
    money=("top_value",),
    traits=frozenset({"amount"}),
    declare=declare,
    preview=_preview,
    players={"bid": Benchmarks(_STRATEGIES, best=_best, lent=False)},
)
