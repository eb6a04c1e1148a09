"""Rate statements, each in a conversation of its own."""

from labconsole.games.script import Parameters, Question, Rules, Script, Table
from labconsole.games.spaces import Amount


class Questionnaire(Parameters):
    scale: tuple[str, str, str, str, str]
    items: str = ""
    """A file to take the statements from."""
    statements: dict[str, str] = {}


def script(table: Table) -> Script:
    space = Amount(5, low=1, unit="", whole=True, labels=table.p.scale)
    for number, (item, statement) in enumerate(table.p.statements.items(), 1):
        yield [Question("player", number, "rate", space, {"statement": statement}, item, fresh=True)]
    return None


RULES = Rules(script, Questionnaire, lambda p: ("player",), (), frozenset({"survey"}))
