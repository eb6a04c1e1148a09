"""One question with a number for its answer. Presets define new games on it without Python."""

from typing import Annotated

from msgspec import Meta

from labconsole.games.script import Decision, Declaration, Parameters, Question, Rules, Script, Table
from labconsole.games.spaces import Amount

Bound = Annotated[float, Meta(ge=-1e9, le=1e9)]


class Number(Parameters):
    high: Bound
    low: Bound = 0
    unit: str = ""
    """'dollars' makes it money, which the stake multiplies."""
    whole: bool = False

    def __post_init__(self) -> None:
        if self.low >= self.high:
            raise ValueError("`low` must be less than `high`")


def _space(table: Table) -> Amount:
    p = table.p
    stake = table.stake if p.unit == "dollars" else 1
    return Amount(p.high, p.low, p.unit, p.whole, stake, table.listed("player"))


def script(table: Table) -> Script:
    yield [Question("player", 1, "number", _space(table))]
    return None


RULES = Rules(
    script,
    Number,
    lambda p: ("player",),
    money=("low", "high"),
    traits=frozenset({"amount", "any-question"}),
    declare=lambda table: Declaration([Decision("number", "answer", _space(table))], pays="nothing"),
    has_money=lambda parameters: parameters.get("unit") == "dollars",
)
