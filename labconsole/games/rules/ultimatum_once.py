"""One ultimatum by the strategy method: an offer meets the lowest offer that would be accepted."""

from dataclasses import replace
from typing import Literal

from labconsole.games.rules.ultimatum import SEATS, offer_question, payoffs
from labconsole.games.script import Money, Parameters, Question, Rules, Script, Settle, Table


class UltimatumOnce(Parameters):
    endowment: Money
    role: Literal["proposer", "responder"]


def _question(table: Table, seat: str, role: str) -> Question:
    if role == "proposer":
        return offer_question(table, seat, 1)
    return Question(seat, 1, "threshold", table.dollars(seat, table.p.endowment), role=role)


def script(table: Table) -> Script:
    if table.on("prior_role"):
        other_role = SEATS[1 - SEATS.index(table.p.role)]
        yield [replace(_question(table, table.p.role, other_role), round=0, purpose="prior")]
    values = yield [_question(table, seat, seat) for seat in table.seats]
    if len(values) == 2:
        offer, threshold = values
        yield Settle(1, payoffs(table.p.endowment, offer, offer >= threshold))
    return None


RULES = Rules(script, UltimatumOnce, lambda p: SEATS, ("endowment",), frozenset({"amount", "pair", "one-role"}))
