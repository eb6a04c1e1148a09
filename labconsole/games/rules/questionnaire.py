"""Rate statements, each in a conversation of its own."""

from functools import partial
from statistics import fmean
from typing import Any

from labconsole.games import big_five
from labconsole.games.presentation import Presentation
from labconsole.games.script import (
    Decision,
    Declaration,
    Horizon,
    Outcome,
    Parameters,
    Play,
    Question,
    Rules,
    Script,
    Table,
)
from labconsole.games.spaces import Amount


class Questionnaire(Parameters):
    scale: tuple[str, str, str, str, str]
    items: str = ""
    """A file to take the statements from."""
    statements: dict[str, str] = {}


def _scale(table: Table) -> Amount:
    return Amount(5, low=1, unit="", whole=True, labels=table.p.scale)


def script(table: Table) -> Script:
    space = _scale(table)
    for number, (item, statement) in enumerate(table.p.statements.items(), 1):
        yield [Question("player", number, "rate", space, {"statement": statement}, item, fresh=True)]
    return None


def _presented(p: Questionnaire, seat: str, shown: Presentation) -> dict[str, Any]:
    """Each point keeps its number, wherever it is listed."""
    return {"points": shown.listed([{"number": number, "label": label} for number, label in enumerate(p.scale, 1)])}


def _rating(item: str, play: Play) -> float | None:
    return next((move.value for move in play.own("rate") if move.given == item), None)


def declare(table: Table) -> Declaration:
    """With no statements of its own, a questionnaire is the IPIP-50."""
    items = tuple(table.p.statements or big_five.ITEMS)
    rate = Decision("rate", "rating", _scale(table), items=items)
    declared = Declaration([rate], horizon=Horizon(len(items)), pays="nothing", bulky=("statements", "items"))
    if set(items) == set(big_five.ITEMS):
        declared.outcomes, declared.profile = big_five.OUTCOMES, "Big Five"
        return declared
    mean = Outcome("mean", "mean rating", "index", 1, 5, lambda play: fmean(play.values("rate")), headline=True)
    each = [Outcome(f"item:{item}", f"rating of {item}", "index", 1, 5, partial(_rating, item)) for item in items]
    declared.outcomes = [mean, *each]
    return declared


RULES = Rules(
    script,
    Questionnaire,
    lambda p: ("player",),
    traits=frozenset({"survey"}),
    declare=declare,
    presented=_presented,
    identity=("statements",),
    incidental=lambda p: ("scale", "items", "statements"),
    download=big_five.STATEMENTS,
)
