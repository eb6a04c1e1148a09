"""Open boxes for a reward each; one of them hides a bomb that takes it all."""

from typing import Annotated

from msgspec import Meta

from labconsole.games.script import Money, Parameters, Question, Rounds, Rules, Script, Settle, Table, Tell
from labconsole.games.spaces import Amount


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


def script(table: Table) -> Script:
    space = Amount(table.p.boxes, unit="boxes", whole=True, listed=table.listed("player"))
    for number in range(1, table.p.rounds + 1):
        (opened,) = yield [Question("player", number, "open", space)]
        exploded = explodes(table, number, opened)
        earned = 0 if exploded else opened * table.p.reward
        yield Settle(number, {"player": earned}, "bomb" if exploded else "safe")
        yield Tell("player", {"round": number, "opened": opened, "exploded": exploded, "earned": earned})
    return None


RULES = Rules(script, Bomb, lambda p: ("player",), ("reward",), frozenset({"amount"}))
