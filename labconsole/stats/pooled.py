"""One difference from several pairs of cells, or from the same people in two."""

import math
from collections import defaultdict
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass, replace
from statistics import fmean
from typing import Any

from labconsole.stats.compare import ALPHA, Range, hits_in, is_yes_or_no, welch_error, wilson, within
from labconsole.stats.sample import Sample

STRATIFIED, CMH = "Welch's t-test on the mean of the pairs", "the Cochran–Mantel–Haenszel test"
PAIRED, MCNEMAR = "the paired t-test", "McNemar's exact test"
CLUSTERED = "a t-test that counts each subject or persona once"
Pair = tuple[Sample, Sample]


@dataclass(frozen=True)
class Estimate:
    difference: float
    low: float
    high: float
    p: float
    method: str


def pooled(pairs: Sequence[Pair], yes_or_no: bool, possible: Range) -> Estimate:
    """The mean of the pairs' differences, each with the same weight. Every sample has two observations or more."""
    gap = math.fsum((own.mean or 0) - (other.mean or 0) for own, other in pairs) / len(pairs)
    gap = round(gap, 12)
    if yes_or_no and all(is_yes_or_no(*pair) for pair in pairs):
        return Estimate(gap, *_newcombe(pairs, gap), _mantel_haenszel(pairs), CMH)
    samples = [sample for pair in pairs for sample in pair]
    if not any(sample.sd for sample in samples):
        return Estimate(gap, gap, gap, 0.0 if gap else 1.0, STRATIFIED)
    of_the_sum, freedom = welch_error(*samples)
    return _student(gap, of_the_sum / len(pairs), freedom, possible, STRATIFIED)


def _reach(hits: int, n: int) -> tuple[float, float]:
    """How far Wilson's interval goes below the share, and above."""
    low, high = wilson(hits, n)
    return hits / n - low, high - hits / n


def _newcombe(pairs: Sequence[Pair], gap: float) -> Range:
    """His interval for two shares, extended to a mean of such differences (Zou and Donner, 2008)."""
    down, up = [], []
    for own, other in pairs:
        (own_down, own_up), (other_down, other_up) = (_reach(hits_in(side), side.n) for side in (own, other))
        down += [own_down, other_up]
        up += [own_up, other_down]
    return gap - math.hypot(*down) / len(pairs), gap + math.hypot(*up) / len(pairs)


def _mantel_haenszel(pairs: Sequence[Pair]) -> float:
    """With the continuity correction, since cells are often small."""
    excess = variance = 0.0
    for own, other in pairs:
        n, hits = own.n + other.n, hits_in(own) + hits_in(other)
        excess += hits_in(own) - own.n * hits / n
        variance += own.n * other.n * hits * (n - hits) / (n * n * (n - 1))
    return math.erfc(max(abs(excess) - 0.5, 0) / math.sqrt(2 * variance)) if variance else 1.0


def clustered(cells: Sequence[tuple[float, Mapping[Any, float]]], possible: Range) -> Estimate:
    """A weighted sum of cells' means. Each cell has two values or more, by person, and a person may be in several.

    Where every cell has the same people, this is the paired t-test on each person's mean difference.
    """
    parts, shares = [], defaultdict[Hashable, float](float)
    for weight, values in cells:
        mean, n = fmean(values.values()), len(values)
        parts.append(weight * mean)
        for person, value in values.items():
            shares[person] += weight * (value - mean) / math.sqrt(n * (n - 1))
    gap, error = round(math.fsum(parts), 12), round(math.hypot(*shares.values()), 12)
    if not error:
        return Estimate(gap, gap, gap, 0.0 if gap else 1.0, CLUSTERED)
    return _student(gap, error, min(len(values) for _, values in cells) - 1, possible, CLUSTERED)


def _student(gap: float, error: float, freedom: float, possible: Range, method: str) -> Estimate:
    from scipy import special

    margin = float(special.stdtrit(freedom, 1 - ALPHA / 2)) * error
    return Estimate(gap, *within(gap, margin, possible), float(2 * special.stdtr(freedom, -abs(gap) / error)), method)


def paired(own: Sequence[float], other: Sequence[float], yes_or_no: bool, possible: Range) -> Estimate | None:
    """The two lists are of the same people, in the same order. None with under two."""
    if len(own) < 2:
        return None
    if yes_or_no and {*own, *other} <= {0, 1}:
        return _mcnemar(own, other)
    return replace(clustered([(1, dict(enumerate(own))), (-1, dict(enumerate(other)))], possible), method=PAIRED)


def _mcnemar(own: Sequence[float], other: Sequence[float]) -> Estimate:
    """With Newcombe's (1998) tenth interval for paired shares."""
    from scipy import stats

    n, answers = len(own), list(zip(own, other, strict=True))
    both, only_own, only_other, neither = (answers.count(pair) for pair in ((1, 1), (1, 0), (0, 1), (0, 0)))
    margins = (both + only_own) * (only_other + neither) * (both + only_other) * (only_own + neither)
    agreement = float(both * neither - only_own * only_other)
    if agreement > 0:
        agreement = max(agreement - n / 2, 0)
    phi = agreement / math.sqrt(margins) if margins else 0
    (own_down, own_up), (other_down, other_up) = _reach(both + only_own, n), _reach(both + only_other, n)
    down = math.sqrt(max(0, own_down**2 - 2 * phi * own_down * other_up + other_up**2))
    up = math.sqrt(max(0, own_up**2 - 2 * phi * own_up * other_down + other_down**2))
    changed, gap = only_own + only_other, (only_own - only_other) / n
    p = float(stats.binomtest(only_own, changed).pvalue) if changed else 1.0
    return Estimate(gap, gap - down, gap + up, p, MCNEMAR)
