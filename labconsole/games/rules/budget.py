"""Divide points between two accounts whose returns change from round to round."""

import random
import re
from typing import Annotated, Literal

from msgspec import Meta

from labconsole.errors import UserError
from labconsole.games.definition import Cues
from labconsole.games.people import Humans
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
    Settle,
    Table,
)
from labconsole.games.spaces import Allocation, Amount, Several, Value
from labconsole.games.strategies import trembling
from labconsole.games.turn import Benchmarks, Turn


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
        several = Several(space, p.rounds)
        question = Question("player", 1, "allocate", several, {"lines": lines}, lines, template="ask_allocate_all")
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


def _ccei(play: Play) -> float | None:
    from labconsole.stats.ccei import ccei_path, from_points  # It needs NumPy, which the first frame does not.

    moves = play.own("allocate")
    return ccei_path(*from_points([m.given for m in moves], [m.value for m in moves]))[-1] if moves else None


def declare(table: Table) -> Declaration:
    p = table.p
    ccei = Outcome("ccei", "CCEI", "index", 0, 1, _ccei, headline=True, humans=f"round {p.rounds}")
    ccei.plain = "consistency (CCEI)"
    ccei.meaning = "At 1, one set of preferences explains all your choices."
    return Declaration(
        [Decision("allocate", f"points for {p.keys[0]}", Allocation(p.keys, p.points, table.listed("player")))],
        [ccei],
        Horizon(p.rounds),
        pays="once" if table.on("incentive") else "nothing",
    )


def _best(turn: Turn, weight: float, noise: float, humans: Humans) -> Value:
    rng, space = turn.rng(), turn.question.space

    def allocated(each: Allocation, returns: list[float]) -> list[float]:
        if weight < 1:
            share = returns[0] / sum(returns)
        elif turn.table.p.domain == "risk":
            share = float(returns[0] >= returns[1])
        else:
            share = 1.0
        first = Amount(each.total, unit="points", listed=each.listed).at_share(trembling(rng, share, noise))
        return [first, round(each.total - first, 2)]

    if isinstance(space, Several):
        return [allocated(space.each, returns) for returns in turn.question.given]
    assert isinstance(space, Allocation)
    return allocated(space, turn.question.given)


def _stated_returns(prompt: str) -> list[float]:
    """As in "A point in A pays $0.80, and a point in B $0.20"."""
    stating = [part for part in prompt.split("\n\n") if re.search(r"\$\d|\d\.\d", part)]
    found = re.findall(r"\$(\d+(?:\.\d+)?)|\b(\d+\.\d+)", stating[-1]) if stating else []
    returns = [float(dollars or plain) for dollars, plain in found]
    if len(returns) != 2 or not all(returns) or re.search(r"^[^A]*\bB\b.*\bA\b", stating[-1], re.S):
        raise UserError("a prompt does not state two returns in order. Put the choices in a table, for `analyze`.")
    return returns


RULES = Rules(
    script,
    Budget,
    lambda p: ("player",),
    traits=frozenset({"amount", "no-feedback", "money"}),
    declare=declare,
    players={"allocate": Benchmarks(best=_best, fits=lambda turn: isinstance(turn.table.p, Budget))},
    cues={"allocate": Cues(given=_stated_returns)},
    identity=("domain",),
    incidental=lambda p: ("keys",),
    staging=lambda conditions: ("one-reply",) if conditions.get("dialogue") == "single" else (),
)
