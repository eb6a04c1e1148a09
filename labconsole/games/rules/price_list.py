"""Holt and Laury's (2002) list: ten choices between a safe lottery and a risky one. One row is paid."""

import math
from itertools import pairwise
from typing import Any

from labconsole.errors import UserError
from labconsole.games.people import Humans
from labconsole.games.presentation import Presentation
from labconsole.games.script import (
    Decision,
    Declaration,
    Horizon,
    Money,
    Options,
    Outcome,
    Parameters,
    Play,
    Question,
    Rules,
    Script,
    Settle,
    Table,
)
from labconsole.games.spaces import Value
from labconsole.games.turn import Benchmarks, Strategy, Turn

ROWS = 10
LOTTERIES = Options(("A", "B"))
SAFE, RISKY = LOTTERIES.values


class PriceList(Parameters):
    safe_high: Money
    safe_low: Money
    risky_high: Money
    risky_low: Money

    def __post_init__(self) -> None:
        if not self.risky_low < self.safe_low <= self.safe_high < self.risky_high:
            raise ValueError("both of the safe prizes must lie between the risky ones, with `safe_low` the lower")


def _prizes(p: PriceList, choice: str) -> tuple[float, float]:
    return (p.safe_high, p.safe_low) if choice == SAFE else (p.risky_high, p.risky_low)


def script(table: Table) -> Script:
    choices = []
    for row in range(1, ROWS + 1):
        choices += yield [Question("player", row, "lottery", LOTTERIES, {"chance": row / ROWS})]
    rng = table.rng("paid row")
    paid = rng.randint(1, ROWS)
    lucky = rng.random() < paid / ROWS
    prize = _prizes(table.p, choices[paid - 1])[0 if lucky else 1]
    yield Settle(ROWS, {"player": prize}, f"row {paid} was drawn, and gave the {'high' if lucky else 'low'} prize")
    return None


def _presented(p: PriceList, seat: str, shown: Presentation) -> dict[str, Any]:
    """`left` is the lottery that each row lists first."""
    lotteries = [
        dict(zip(("name", "high", "low"), (shown.name(label), *_prizes(p, label.lower())), strict=True))
        for label in LOTTERIES.labels
    ]
    left, right = shown.listed(lotteries)
    return {"options": shown.named(LOTTERIES.labels), "left": left, "right": right}


def _whole_list(play: Play) -> list[Value]:
    choices = play.values("lottery")
    return choices if len(choices) == ROWS else []


def _safe_choices(play: Play) -> float | None:
    return _whole_list(play).count(SAFE) if _whole_list(play) else None


def _switched_again(play: Play) -> float | None:
    return float(sum(a != b for a, b in pairwise(_whole_list(play))) > 1) if _whole_list(play) else None


def _dominated(play: Play) -> float | None:
    return float(_whole_list(play)[-1] == SAFE) if _whole_list(play) else None


def declare(table: Table) -> Declaration:
    outcomes = [
        Outcome("safe", f"safe choices, of {ROWS}", "amount", 0, ROWS, _safe_choices, headline=True),
        Outcome("switched", "switched more than once", "share", 0, 1, _switched_again, yes_or_no=True),
        Outcome("dominated", "took the smaller sure sum in the last row", "share", 0, 1, _dominated, yes_or_no=True),
    ]
    return Declaration([Decision("lottery", "choice", LOTTERIES)], outcomes, Horizon(ROWS), pays="once")


def _switch(turn: Turn, after: str) -> Value:
    if after not in map(str, range(ROWS + 1)):
        raise UserError(f"'{after}' is not a number of safe choices. Give 0 to {ROWS}, as in switch:4.")
    return SAFE if turn.question.round <= int(after) else RISKY


def _best(turn: Turn, weight: float, noise: float, humans: Humans) -> Value:
    """Neutral to risk if selfish, and otherwise with a square-root utility."""
    utility: Any = float if weight == 1 else math.sqrt

    def expected(choice: str) -> float:
        high, low = map(utility, _prizes(turn.table.p, choice))
        chance = turn.question.round / ROWS
        return chance * high + (1 - chance) * low

    prefers_safe, slips = expected(SAFE) > expected(RISKY), turn.rng().random() < noise
    return SAFE if prefers_safe != slips else RISKY


_SWITCH = Strategy("switch", "takes the safe lottery this many times, and then the risky one", _switch, "4")
RULES = Rules(
    script,
    PriceList,
    lambda p: ("player",),
    money=("safe_high", "safe_low", "risky_high", "risky_low"),
    facts=lambda p, seat: {"chances": [row / ROWS for row in range(1, ROWS + 1)]},
    traits=frozenset({"options"}),
    declare=declare,
    presented=_presented,
    players={"lottery": Benchmarks([_SWITCH], best=_best, fits=lambda turn: True, lent=False)},
)
