"""Split an endowment with someone who has no say."""

from labconsole.games.script import Money, Parameters, Question, Rules, Script, Settle, Table


class Dictator(Parameters):
    endowment: Money


def script(table: Table) -> Script:
    endowment = table.p.endowment
    (given,) = yield [Question("dictator", 1, "give", table.dollars("dictator", endowment, "recipient"))]
    yield Settle(1, {"dictator": endowment - given, "recipient": given})
    return None


RULES = Rules(script, Dictator, lambda p: ("dictator",), ("endowment",), frozenset({"amount", "pair"}))
