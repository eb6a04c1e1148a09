"""The trust game played live: an investment grows, and the banker returns what it likes."""

from typing import Annotated

from msgspec import Meta

from labconsole.games.script import Money, Parameters, Question, Rounds, Rules, Script, Settle, Table, Tell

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
    for number in range(1, table.p.rounds + 1):
        (invested,) = yield [invest_question(table, "investor", number)]
        (returned,) = yield [return_question(table, "banker", number, invested)]
        earned = payoffs(table.p.endowment, table.p.multiplier, invested, returned)
        yield Settle(number, earned)
        for seat, other in (SEATS, SEATS[::-1]):
            facts = {"invested": invested, "returned": returned, "other_earned": earned[other]}
            yield Tell(seat, {"round": number, "earned": earned[seat], **facts})
    return None


RULES = Rules(script, Trust, lambda p: SEATS, ("endowment",), frozenset({"amount", "pair", "live"}))
