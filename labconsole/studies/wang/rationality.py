"""What goes with CCEI: GARP violations, the random benchmark and the response to returns."""

from dataclasses import dataclass

import numpy as np

from labconsole.results.cell import CellResult
from labconsole.runs.record import Record
from labconsole.stats import ccei
from labconsole.stats.sample import Sample
from labconsole.stats.turing import Turing, turing_test

_LONGEST_BENCHMARK = 200


@dataclass(frozen=True)
class Rationality:
    violations: dict[int, int]
    """By subject."""
    responsiveness: float | None
    random_mean: float | None
    random_turing: Turing | None
    worst_subject: int
    worst_cycle: list[int]


def arrays(record: Record) -> tuple[list[list[float]], list[list[float]]]:
    return [move.given for move in record.moves], [move.value for move in record.moves]


def worst_rounds(record: Record) -> list[int]:
    cycle = ccei.worst_cycle(*ccei.from_points(*arrays(record))) if len(record.moves) > 1 else []
    return [record.moves[index - 1].round for index in cycle]


def rationality(result: CellResult) -> Rationality | None:
    records = [record for record in result.analysed if record.moves and record.status == "complete"]
    if not records:
        return None
    violations: dict[int, int] = {}
    returns, points = [], []
    for length in {len(record.moves) for record in records}:
        alike = [record for record in records if len(record.moves) == length]
        rates, held = (np.array(side) for side in zip(*map(arrays, alike), strict=True))
        counts = ccei.garp_violations(*ccei.from_points(rates, held))
        violations.update(zip((record.subject for record in alike), counts, strict=True))
        returns.append(rates.reshape(-1, 2))
        points.append(held.reshape(-1, 2))
    rounds = result.cell.rounds
    random = Sample.of(ccei.random_choosers(rounds)[:, -1]) if rounds <= _LONGEST_BENCHMARK else Sample.of(())
    worst = min(records, key=lambda record: (record.ccei[-1], -violations[record.subject]))
    return Rationality(
        violations,
        ccei.responsiveness(np.concatenate(returns), np.concatenate(points)),
        random.mean,
        turing_test(random, result.humans, result.measure.scale) if result.humans else None,
        worst.subject,
        worst_rounds(worst),
    )
