"""The trust game played live: an investment grows, and the banker returns what it likes."""

from typing import Annotated

from msgspec import Meta

from labconsole.games.script import (
    Decision,
    Declaration,
    Horizon,
    Money,
    Parameters,
    Question,
    Rounds,
    Rules,
    Script,
    Settle,
    Table,
    Tell,
)
from labconsole.games.spaces import Value
from labconsole.games.strategies import amount_players, giving, scripted
from labconsole.games.turn import Turn
from labconsole.text import cents

SEATS = ("investor", "banker")
Multiplier = Annotated[float, Meta(ge=1, le=100)]


class Trust(Parameters):
    endowment: Money
    multiplier: Multiplier
    rounds: Rounds


def payoffs(endowment: float, multiplier: float, invested: float, returned: float) -> dict[str, float]:
    return {"investor": endowment - invested + returned, "banker": multiplier * invested - returned}


def invest_question(table: Table, seat: str, number: int) -> Question:
    return Question(seat, number, "invest", table.dollars(seat, table.p.endowment, "banker"), role="investor")


def return_question(table: Table, seat: str, number: int, invested: float) -> Question:
    space = table.dollars(seat, invested * table.p.multiplier, "investor")
    return Question(seat, number, "return", space, {"invested": invested}, invested, role="banker")


def script(table: Table) -> Script:
    for number in table.rounds():
        (invested,) = yield [invest_question(table, "investor", number)]
        (returned,) = yield [return_question(table, "banker", number, invested)]
        earned = payoffs(table.p.endowment, table.p.multiplier, invested, returned)
        yield Settle(number, earned)
        for seat, other in (SEATS, SEATS[::-1]):
            facts = {"invested": invested, "returned": returned, "other_earned": earned[other]}
            yield Tell(seat, {"round": number, "earned": earned[seat], **facts})
    return None


def preview(turn: Turn, value: Value) -> str:
    p = turn.table.p
    if turn.question.name == "invest":
        kept, grown = cents(p.endowment - value), cents(value * p.multiplier)
        return f"You keep {kept} · the banker gets {grown}, and may return some"
    earned = payoffs(p.endowment, p.multiplier, turn.question.given, value)
    return f"You end with {cents(earned['banker'])} · the investor with {cents(earned['investor'])}"


def decisions(table: Table, most_invested: float) -> list[Decision]:
    held = table.dollars("banker", most_invested * table.p.multiplier)
    return [
        Decision("invest", "investment", table.dollars("investor", table.p.endowment), ("investor",)),
        Decision("return", "amount returned", held, ("banker",), after=("invest",)),
    ]


RULES = Rules(
    script,
    Trust,
    lambda p: SEATS,
    money=("endowment",),
    traits=frozenset({"amount", "pair", "live", "nothing-private"}),
    declare=lambda table: Declaration(decisions(table, table.p.endowment), horizon=Horizon(table.p.rounds)),
    preview=preview,
    players={
        "invest": amount_players("trust-investor", 100, giving(1)),
        # A banker cannot return more than it holds, however much its rule names.
        "return": amount_players("trust-banker", 150, [*giving(0.5), *scripted(capped=True)]),
    },
)
