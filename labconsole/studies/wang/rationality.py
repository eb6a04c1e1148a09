"""What goes with CCEI: GARP violations, the random benchmark and the response to returns."""

from dataclasses import asdict, dataclass
from functools import cache

import numpy as np

from labconsole import seeds
from labconsole.games.rules.budget import draw_returns
from labconsole.results.cell import CellResult
from labconsole.runs.record import Record
from labconsole.stats import ccei
from labconsole.stats.sample import Floats, Sample
from labconsole.stats.turing import Turing, turing_test

_LONGEST_BENCHMARK = 200
RANDOM_CHOOSERS = 2000


@dataclass(frozen=True)
class Rationality:
    violations: dict[int, int]
    """By subject."""
    responsiveness: float | None
    random_mean: float | None
    random_turing: Turing | None
    worst_subject: int
    worst_cycle: list[int]


def scores_ccei(result: CellResult) -> bool:
    return result.measure.name == ccei.NAME


@cache
def random_choosers(rounds: int) -> Floats:
    """CCEI paths of simulated subjects who choose uniformly on the product's budget lines (Bronars)."""
    choosers = RANDOM_CHOOSERS if rounds <= 50 else RANDOM_CHOOSERS // 10
    rng = seeds.generator("random choosers")
    lines = np.array([draw_returns(rng) for _ in range(5000)])
    draws = np.random.default_rng(0).random((rounds, choosers, 2)).transpose(1, 0, 2)
    share = draws[..., 1]
    returns = lines[(draws[..., 0] * len(lines)).astype(int)]
    return ccei.ccei_paths(*ccei.from_points(returns, np.stack([share, 1 - share], axis=2)))


def ccei_path(record: Record) -> list[float]:
    return ccei.ccei_path(*ccei.from_points(*arrays(record))) if record.moves else []


def arrays(record: Record) -> tuple[list[list[float]], list[list[float]]]:
    return [move.given for move in record.moves], [move.value for move in record.moves]


def worst_rounds(record: Record) -> list[int]:
    cycle = ccei.worst_cycle(*ccei.from_points(*arrays(record))) if len(record.moves) > 1 else []
    return [record.moves[index - 1].round for index in cycle]


def _scores(result: CellResult) -> dict[int, float]:
    found = ((subject.record.subject, subject.value(result.measure)) for subject in result.subjects)
    return {number: score for number, score in found if score is not None}


def rationality(result: CellResult) -> Rationality | None:
    scores = _scores(result) if scores_ccei(result) else {}
    records = [record for record in result.analysed if record.subject in scores and record.moves]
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
    rounds = result.cell.horizon.rounds or 1
    random = Sample.of(random_choosers(rounds)[:, -1]) if rounds <= _LONGEST_BENCHMARK else Sample.of(())
    worst = min(records, key=lambda record: (scores[record.subject], -violations[record.subject]))
    return Rationality(
        violations,
        ccei.responsiveness(np.concatenate(returns), np.concatenate(points)),
        random.mean,
        turing_test(random, result.humans, result.measure.scale) if result.humans else None,
        worst.subject,
        worst_rounds(worst),
    )


def cell_fields(result: CellResult) -> dict[str, object]:
    def name(subject: int) -> str:
        return result.data.subject_names.get((result.cell.number, subject), str(subject))

    if not scores_ccei(result):
        return {}
    fields: dict[str, object] = {
        "ccei": {name(subject): score for subject, score in _scores(result).items()},
        "garp_violations": {},
        **dict.fromkeys(("worst_cycle", "responsiveness", "random_choosers")),
    }
    if found := rationality(result):
        turing = asdict(found.random_turing) if found.random_turing else None
        fields["garp_violations"] = {name(subject): count for subject, count in found.violations.items()}
        fields["responsiveness"] = found.responsiveness
        fields["random_choosers"] = {"mean": found.random_mean, "turing": turing}
        if found.worst_cycle:
            fields["worst_cycle"] = {"subject": name(found.worst_subject), "rounds": found.worst_cycle}
    return fields
