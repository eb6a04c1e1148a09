"""Tests of difference. SciPy is imported on use, since it takes a second."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import NormalDist

from labconsole.stats.sample import Sample

ALPHA = 0.05


@dataclass(frozen=True)
class Difference:
    difference: float
    low: float
    high: float
    p_welch: float
    p_ranksum: float
    p_mannwhitney: float


def difference(sample: Sample, reference: Sample) -> Difference | None:
    """`sample` minus `reference`, with Welch's 95% interval. None with under two observations in either."""
    if sample.sd is None or reference.sd is None or sample.mean is None or reference.mean is None:
        return None
    from scipy import stats

    gap = sample.mean - reference.mean
    first, second = sample.expanded(), reference.expanded()
    p_ranksum = float(stats.ranksums(first, second).pvalue)
    spreads = (sample.sd**2 / sample.n, reference.sd**2 / reference.n)
    constant = not sum(spreads)
    p_mannwhitney = 1.0 if constant and not gap else float(stats.mannwhitneyu(first, second).pvalue)
    if constant:
        return Difference(gap, gap, gap, 0.0 if gap else 1.0, p_ranksum, p_mannwhitney)
    error = math.sqrt(sum(spreads))
    weights = [spread / sum(spreads) for spread in spreads]
    freedom = 1 / (weights[0] ** 2 / (sample.n - 1) + weights[1] ** 2 / (reference.n - 1))
    margin = float(stats.t.ppf(1 - ALPHA / 2, freedom)) * error
    p_welch = float(2 * stats.t.sf(abs(gap) / error, freedom))
    return Difference(gap, gap - margin, gap + margin, p_welch, p_ranksum, p_mannwhitney)


def holm(p_values: Sequence[float]) -> list[float]:
    """Holm's step-down adjustment for multiple comparisons."""
    adjusted = [0.0] * len(p_values)
    highest = 0.0
    for rank, index in enumerate(sorted(range(len(p_values)), key=p_values.__getitem__)):
        highest = max(highest, min(1.0, (len(p_values) - rank) * p_values[index]))
        adjusted[index] = highest
    return adjusted


@dataclass(frozen=True)
class Proportions:
    z: float
    chi_square: float
    p: float


def compare_proportions(hits: int, n: int, other_hits: int, other_n: int) -> Proportions | None:
    """The pooled z-test; its square is the 2×2 χ² without continuity correction."""
    if not n or not other_n:
        return None
    pooled = (hits + other_hits) / (n + other_n)
    if pooled in (0, 1):
        return Proportions(0.0, 0.0, 1.0)
    z = (hits / n - other_hits / other_n) / math.sqrt(pooled * (1 - pooled) * (1 / n + 1 / other_n))
    return Proportions(z, z * z, math.erfc(abs(z) / math.sqrt(2)))


def against_chance(hits: int, n: int) -> float | None:
    """The exact two-sided binomial p-value against one half."""
    if not n:
        return None
    return min(1.0, 2 * sum(math.comb(n, k) for k in range(min(hits, n - hits) + 1)) / 2**n)


def sample_size(effect_size: float, alpha: float = ALPHA, power: float = 0.8) -> int:
    """Subjects per cell for a two-sided two-sample t-test to detect Cohen's d."""
    from scipy import stats

    def reached(n: int) -> bool:
        freedom, shift = 2 * n - 2, effect_size * math.sqrt(n / 2)
        critical = stats.t.ppf(1 - alpha / 2, freedom)
        # The far tail is taken by symmetry; nct.cdf returns NaN out there.
        return stats.nct.sf(critical, freedom, shift) + stats.nct.sf(critical, freedom, -shift) >= power

    normal = NormalDist().inv_cdf
    n = max(2, int(2 * ((normal(1 - alpha / 2) + normal(power)) / effect_size) ** 2))
    if n > 1_000_000:
        return n
    while n > 2 and reached(n - 1):
        n -= 1
    while effect_size < 50 and not reached(n):
        n += 1
    return n
