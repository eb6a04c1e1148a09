"""Tables of allocations: their two layouts, and every subject's CCEI at once."""

import numpy as np

from labconsole.games.spaces import Allocation, Value
from labconsole.runs.record import Record
from labconsole.sheets.numerals import Skip
from labconsole.stats import ccei
from labconsole.text import count

POINTS = ("return_a", "return_b", "points_a", "points_b")
INTERCEPTS = ("x", "y", "maxx", "maxy")
_OFF_LINE = 0.005


def bundle(values: list[float], intercepts: bool, total: float) -> tuple[Value, Value]:
    """(points, returns)."""
    held, rates = (values[:2], values[2:]) if intercepts else (values[2:], values[:2])
    if min(rates) < 1e-9 or min(held) < 0 or max(values) > 1e15:
        raise Skip("a negative quantity, or a return that is not a positive number")
    if intercepts:
        return [held[0] / rates[0] * total, held[1] / rates[1] * total], [rate / total for rate in rates]
    return held, rates


def ccei_paths(records: list[Record]) -> list[tuple[Record, list[float]]]:
    """After each round. Subjects of one length are scored together, for speed."""
    found: list[tuple[Record, list[float]]] = []
    for length in {len(record.moves) for record in records}:
        alike = [record for record in records if len(record.moves) == length]
        returns = np.array([[move.given for move in record.moves] for record in alike])
        points = np.array([[move.value for move in record.moves] for record in alike])
        found += zip(alike, ccei.ccei_paths(*ccei.from_points(returns, points)).tolist(), strict=True)
    return found


def score_bundles(records: list[Record], seat: str, space: Allocation) -> list[str]:
    """Returns its warnings."""
    for record, path in ccei_paths(records):
        record.scores = {seat: {ccei.NAME: path[-1]}}
    warnings = []
    if off_line := sum(abs(sum(move.value) / space.total - 1) > _OFF_LINE for r in records for move in r.moves):
        warnings.append(f"Warning: kept {count(off_line, 'bundle')} off the budget line")
    lengths = {len(record.moves) for record in records}
    if len(lengths) > 1:
        warnings.append(
            f"Warning: CCEI falls as rounds are added, and subjects have from {min(lengths)} to {max(lengths)}"
        )
    return warnings
