"""Repeated 2×2 games with simultaneous moves. The first option is the cooperative one."""

import re
from typing import Annotated, Any

from msgspec import Meta

from labconsole.games.script import Parameters, Question, Rounds, Rules, Script, Settle, Table, Tell
from labconsole.games.spaces import Options

SEATS = ("player-1", "player-2")
Payoff = Annotated[float, Meta(ge=-1e9, le=1e9)]
Payoffs = tuple[tuple[Payoff, Payoff], tuple[Payoff, Payoff]]


class Matrix(Parameters):
    options: tuple[str, str]
    payoffs: Payoffs
    """A player's own payoff: the row is its option, the column the other player's."""
    rounds: Rounds
    partner_payoffs: Payoffs | None = None
    """The second player's own table, where the game is not symmetric."""

    def __post_init__(self) -> None:
        plain = all(re.fullmatch(r"\w[\w -]{0,28}\w|\w", option) for option in self.options)
        if not plain or self.options[0].lower() == self.options[1].lower():
            raise ValueError("`options` must be two different names made of letters and digits")


def tables(p: Matrix, seat: str) -> tuple[Payoffs, Payoffs]:
    """The seat's own table and the other's."""
    both = (p.payoffs, p.partner_payoffs or p.payoffs)
    return both if seat == SEATS[0] else (both[1], both[0])


def outcomes(p: Matrix, seat: str) -> list[dict[str, Any]]:
    mine, theirs = tables(p, seat)
    return [
        {"own": p.options[i], "other": p.options[j], "earned": mine[i][j], "other_earned": theirs[j][i]}
        for i in (0, 1)
        for j in (0, 1)
    ]


def script(table: Table) -> Script:
    p = table.p
    space = Options(p.options)
    for number in range(1, p.rounds + 1):
        cards = yield [Question(seat, number, "card", space) for seat in SEATS]
        first, second = map(space.values.index, cards)
        seen = {SEATS[0]: outcomes(p, SEATS[0])[2 * first + second]}
        seen[SEATS[1]] = outcomes(p, SEATS[1])[2 * second + first]
        mine, theirs = tables(p, SEATS[0])
        yield Settle(number, {SEATS[0]: mine[first][second], SEATS[1]: theirs[second][first]})
        for seat in SEATS:
            yield Tell(seat, {"round": number, **seen[seat]})
    return None


RULES = Rules(
    script,
    Matrix,
    lambda p: SEATS,
    ("payoffs", "partner_payoffs"),
    frozenset({"pair"}),
    facts=lambda p, seat: {"outcomes": outcomes(p, seat)},
)
