"""One role of one trust game. A lone banker is told what was invested."""

from dataclasses import replace
from typing import Literal

from labconsole.games.definition import Cues, Split
from labconsole.games.rules.trust import (
    SEATS,
    Terms,
    decisions,
    invest_question,
    payoffs,
    preview,
    return_question,
    why_no_humans,
)
from labconsole.games.script import Declaration, Money, Rules, Script, Settle, Table


class TrustOnce(Terms, kw_only=True):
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
        yield Settle(1, payoffs(p, invested, returned))
    return None


def declare(table: Table) -> Declaration:
    p, live = table.p, len(table.seats) > 1
    return Declaration(
        decisions(table, p.endowment if live else p.investment),
        pays="each round" if "banker" in table.seats else "nothing",
        no_humans="the humans all faced one fixed investment" if live and p.role == "banker" else why_no_humans(p),
    )


_BY_INVESTMENT = Split("investment", "invested", usual=50, at_zero="nothing invested")
# "It grows by 3x." "It is multiplied by 3." "It is tripled."
_GROWTH = {"multiplier": r"((?<=multiplied by )[\d.]*\d|\b[\d.]*\d(?=x\b| times\b)|doubled|tripled|quadrupled)"}
RULES = Rules(
    script,
    TrustOnce,
    lambda p: SEATS,
    money=("endowment", "investment"),
    traits=frozenset({"amount", "pair", "one-role", "nothing-private"}),
    declare=declare,
    preview=preview,
    cues={
        "invest": Cues(verb="invest", role="investor", mention="invest|send", amount="endowment", figures=_GROWTH),
        "return": Cues(
            verb="return",
            role="banker",
            mention="return|back",
            amount="investment",
            leads_amount="has invested|has sent you",
            figures=_GROWTH,
        ),
    },
    identity=("role",),
    incidental=lambda p: ("role",) if p.role == "banker" else ("role", "investment"),
    split=lambda p: _BY_INVESTMENT if p.role == "banker" else None,
)
