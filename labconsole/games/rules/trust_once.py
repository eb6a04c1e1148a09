"""One role of one trust game. A lone banker is told what was invested."""

from dataclasses import replace
from typing import Literal

from labconsole.games.rules.trust import SEATS, Multiplier, invest_question, payoffs, return_question
from labconsole.games.script import Money, Parameters, Rules, Script, Settle, Table


class TrustOnce(Parameters):
    endowment: Money
    multiplier: Multiplier
    investment: Money
    role: Literal["investor", "banker"]

    def __post_init__(self) -> None:
        if self.role == "banker" and self.investment > self.endowment:
            raise ValueError(
                f"`investment` ({self.investment:g}) cannot exceed `endowment` ({self.endowment:g}). Set both"
            )


def script(table: Table) -> Script:
    p = table.p
    if table.on("prior_role"):
        as_banker = return_question(table, p.role, 0, min(p.investment, p.endowment))
        prior = as_banker if p.role == "investor" else invest_question(table, p.role, 0)
        yield [replace(prior, purpose="prior")]
    invested = p.investment
    if "investor" in table.seats:
        (invested,) = yield [invest_question(table, "investor", 1)]
    if "banker" in table.seats:
        (returned,) = yield [return_question(table, "banker", 1, invested)]
        yield Settle(1, payoffs(p.endowment, p.multiplier, invested, returned))
    return None


RULES = Rules(
    script, TrustOnce, lambda p: SEATS, ("endowment", "investment"), frozenset({"amount", "pair", "one-role"})
)
