"""Open boxes for a reward each; one of them hides a bomb that takes it all."""

import re
from typing import Annotated

from msgspec import Meta

from labconsole.games.definition import Cues, Told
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
from labconsole.games.spaces import Amount, Value
from labconsole.games.strategies import amount_players
from labconsole.games.turn import Turn
from labconsole.text import cents


class Bomb(Parameters):
    boxes: Annotated[int, Meta(ge=2, le=10_000)]
    reward: Money
    outcomes: str
    rounds: Rounds

    def __post_init__(self) -> None:
        if self.outcomes != "random" and not set(self.outcomes.split("-")) <= {"bomb", "safe"}:
            raise ValueError("`outcomes` is 'random' or a sequence such as 'bomb-safe-safe'")


def explodes(table: Table, number: int, opened: float) -> bool:
    # A script never overrides certainty: that would be false feedback.
    if table.p.outcomes == "random" or opened in (0, table.p.boxes):
        return table.rng("bomb", number).randrange(table.p.boxes) < opened
    scripted = table.p.outcomes.split("-")
    return scripted[min(number, len(scripted)) - 1] == "bomb"


def _boxes(table: Table) -> Amount:
    return Amount(table.p.boxes, unit="boxes", whole=True, listed=table.listed("player"))


def script(table: Table) -> Script:
    space = _boxes(table)
    for number in table.rounds():
        (opened,) = yield [Question("player", number, "open", space)]
        exploded = explodes(table, number, opened)
        earned = 0 if exploded else opened * table.p.reward
        yield Settle(number, {"player": earned}, "bomb" if exploded else "safe")
        yield Tell("player", {"round": number, "opened": opened, "exploded": exploded, "earned": earned})
    return None


def declare(table: Table) -> Declaration:
    return Declaration(
        [Decision("open", "boxes opened", _boxes(table))],
        horizon=Horizon(table.p.rounds),
        schedules={"outcomes": table.p.outcomes.split("-")},
        notes={"bomb": "a bomb", "safe": "no bomb"},
    )


def _preview(turn: Turn, value: Value) -> str:
    p = turn.table.p
    return f"You earn {cents(value * p.reward)}, unless you hit the bomb: {value:,.0f} chances in {p.boxes:,}"


def _told(table: Table, number: int, opened: Value, prompt: str) -> Told:
    if opened is None:
        return Told()
    if re.search(r"(?:didn['’]t|did not) hit the bomb|missed the bomb", prompt, re.I):
        return Told(settled=Settle(number, {"player": opened * table.p.reward}, "safe"))
    if re.search(r"\bhit the bomb", prompt, re.I):
        return Told(settled=Settle(number, {"player": 0}, "bomb"))
    return Told()


RULES = Rules(
    script,
    Bomb,
    lambda p: ("player",),
    money=("reward",),
    traits=frozenset({"amount"}),
    declare=declare,
    preview=_preview,
    players={"open": amount_players("bomb-risk", 100, best_share=0.5)},
    # "There are 100 closed boxes."
    cues={"open": Cues(verb="boxes", marker=r"\bbomb\b", figures={"boxes": r"(\d[\d,]*) (?:\w+ )?boxes"}, told=_told)},
    incidental=lambda p: ("outcomes",),
)
