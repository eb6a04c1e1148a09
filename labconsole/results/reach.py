"""Whether what sets two cells apart can have affected an outcome."""

import math
from typing import Any

from labconsole.design.plan import Cell
from labconsole.results.measure import Measure


def differing(cell: Cell, other: Cell) -> list[str]:
    """The settings in which two cells differ."""
    own, theirs = (_settings(each) for each in (cell, other))
    return [key for key in own | theirs if own.get(key) != theirs.get(key)]


def _settings(cell: Cell) -> dict[str, Any]:
    return cell.changes | cell.conditions | cell.parameters | {"model": cell.model}


def first_difference(cell: Cell, other: Cell) -> float:
    """The first round whose events may differ; 0 where the subject can tell from the start."""
    keys, rounds = differing(cell, other), []
    for key in keys:
        own, theirs = cell.declared.schedules.get(key), other.declared.schedules.get(key)
        if not own or not theirs:
            return 0
        for index in range(max(len(own), len(theirs))):
            if own[min(index, len(own) - 1)] != theirs[min(index, len(theirs) - 1)]:
                rounds.append(index + 1)
    return min(rounds, default=math.inf) if keys else 0


def unreached(cell: Cell, other: Cell, measure: Measure, fork_round: int = 1) -> str:
    """Why the outcome is not tested between these cells, or nothing."""
    responds = measure.decision is None or measure.decision.responds
    changes_a_move = any("partner_move" in each.changes for each in (cell, other))
    sampled_from = fork_round - 1 if responds and changes_a_move else fork_round
    if fork_round > 1 and measure.last_round < sampled_from:
        return "every branch inherits it"
    # A decision comes before the events of its own round, unless it answers them.
    start = first_difference(cell, other)
    if start == 0:
        return ""
    reached = start if responds else start + 1
    if min(max(measure.last_round, 1), cell.horizon.rounds or math.inf) < reached or reached == math.inf:
        return f"decided before {' or '.join(differing(cell, other))} can matter"
    return ""
