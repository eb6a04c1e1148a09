"""Whether what sets two cells apart can have affected an outcome."""

import math
from typing import Any

from labconsole.design.conditions import LATER
from labconsole.design.plan import Cell, Fork
from labconsole.games.declaration import in_round
from labconsole.results.measure import Measure


def differing(cell: Cell, other: Cell) -> list[str]:
    """The settings in which two cells differ."""
    own, theirs = (_settings(each) for each in (cell, other))
    return [key for key in own | theirs if own.get(key) != theirs.get(key)]


def _settings(cell: Cell) -> dict[str, Any]:
    return LATER | cell.changes | cell.conditions | cell.parameters | {"model": cell.model}


def reaching(cell: Cell, other: Cell, measure: Measure) -> list[str]:
    """The settings that differ, and that the subject can have met before the outcome was decided."""
    last = min(max(measure.last_round, 1), cell.horizon.rounds or math.inf)
    first_rounds = {key: _first_reached(cell, other, key, measure) for key in differing(cell, other)}
    reached = {key for key, first in first_rounds.items() if first is not None and first <= last}
    reached |= {factor for key, factor in cell.implied.items() if key in reached}
    return [key for key in first_rounds if key in reached]


def _first_reached(cell: Cell, other: Cell, key: str, measure: Measure) -> int | None:
    own, theirs = cell.declared.schedules, other.declared.schedules
    if key not in own or key not in theirs:
        return 0
    rounds = []
    for name in (name for name in own | theirs if name.partition(":")[0] == key):
        first, second = own.get(name, [""]), theirs.get(name, [""])
        # A decision comes before the events of its own round, unless it answers them.
        delay = 0 if _answers(measure, name.partition(":")[2]) else 1
        indices = range(max(len(first), len(second)))
        rounds += [index + 1 + delay for index in indices if in_round(first, index) != in_round(second, index)]
    return min(rounds, default=None)


def _answers(measure: Measure, decision: str) -> bool:
    if measure.decision is None:
        return True
    return decision in measure.decision.after if decision else bool(measure.decision.after)


def unreached(cell: Cell, other: Cell, measure: Measure, fork: Fork | None = None) -> str:
    """Why the outcome is not tested between these cells, or nothing."""
    if max(measure.last_round, 1) < sampled_from(fork, measure):
        return "every branch inherits it"
    keys = differing(cell, other)
    if keys and not reaching(cell, other, measure):
        return f"decided before {' or '.join(keys)} can matter"
    return ""


def sampled_from(fork: Fork | None, measure: Measure | None) -> int:
    """The first round in which a fork samples the decision anew."""
    if fork is None:
        return 1
    again = measure and measure.decision and measure.decision.name in fork.again
    return fork.round - 1 if again else fork.round
