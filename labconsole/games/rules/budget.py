"""Divide points between two accounts whose returns change from round to round."""

import random
from typing import Annotated, Literal

from msgspec import Meta

from labconsole.games.script import Parameters, Question, Rules, Script, Settle, Table
from labconsole.games.spaces import Allocation, Several


class Budget(Parameters):
    domain: Literal["risk", "social"]
    keys: tuple[str, str]
    points: Annotated[int, Meta(ge=20, le=10_000)]
    rounds: Annotated[int, Meta(ge=1, le=200)]

    def __post_init__(self) -> None:
        if not all(self.keys) or self.keys[0].lower() == self.keys[1].lower():
            raise ValueError("`keys` must be two different names")


def draw_returns(rng: random.Random) -> list[float]:
    """Dollars a point in each account: uniform on 0.1 to 1, the larger at least 0.5."""
    while True:
        returns = [round(rng.uniform(0.1, 1), 2), round(rng.uniform(0.1, 1), 2)]
        if max(returns) >= 0.5:
            return returns


def script(table: Table) -> Script:
    p = table.p
    space = Allocation(p.keys, p.points, table.listed("player"))
    rng = table.rng("budget lines")
    lines = [[round(rate * table.stake, 6) for rate in draw_returns(rng)] for _ in range(p.rounds)]
    if table.conditions.get("dialogue") == "single":
        question = Question("player", 1, "allocate_all", Several(space, p.rounds), {"lines": lines}, lines)
        (choices,) = yield [question]
    else:
        choices = []
        for number, line in enumerate(lines, 1):
            facts = {"return_a": line[0], "return_b": line[1]}
            choices += yield [Question("player", number, "allocate", space, facts, line)]
    if table.on("incentive"):
        yield _pay_one_round(table, lines, choices)
    return None


def _pay_one_round(table: Table, lines: list[list[float]], choices: list[list[float]]) -> Settle:
    rng = table.rng("payment")
    paid = rng.randrange(len(lines))
    dollars = [points * rate for points, rate in zip(choices[paid], lines[paid], strict=True)]
    if table.p.domain == "social":
        return Settle(len(lines), {"player": dollars[0], "other": dollars[1]}, f"round {paid + 1} pays")
    asset = rng.randrange(2)
    return Settle(len(lines), {"player": dollars[asset]}, f"asset {table.p.keys[asset]} of round {paid + 1} pays")


RULES = Rules(script, Budget, lambda p: ("player",), (), frozenset({"amount", "no-feedback", "money"}))
