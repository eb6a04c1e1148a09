"""Split an endowment with someone who has no say."""

from labconsole.games.definition import Cues
from labconsole.games.script import Decision, Declaration, Money, Parameters, Question, Rules, Script, Settle, Table
from labconsole.games.strategies import amount_players


class Dictator(Parameters):
    endowment: Money


def script(table: Table) -> Script:
    endowment = table.p.endowment
    (given,) = yield [Question("dictator", 1, "give", table.dollars("dictator", endowment, "recipient"))]
    yield Settle(1, {"dictator": endowment - given, "recipient": given})
    return None


def declare(table: Table) -> Declaration:
    return Declaration([Decision("give", "amount given", table.dollars("dictator", table.p.endowment))])


RULES = Rules(
    script,
    Dictator,
    lambda p: ("dictator",),
    money=("endowment",),
    traits=frozenset({"amount", "pair"}),
    declare=declare,
    players={"give": amount_players("dictator", 100)},
    # Unlike: "The other player can reject it." "What you send is tripled."
    cues={"give": Cues(verb="divide|give", unlike=r"\b(can|may|or) reject|\b(tripled|doubled)\b", amount="endowment")},
)
