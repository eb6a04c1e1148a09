"""Tests of difference. SciPy is imported on use, since it takes a second."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from statistics import NormalDist

from labconsole.stats.sample import Sample

ALPHA = 0.05
WELCH, FISHER = "Welch's t-test", "Fisher's exact test"
Range = tuple[float, float]
_Z = NormalDist().inv_cdf(1 - ALPHA / 2)
_ANYTHING = (-math.inf, math.inf)


@dataclass(frozen=True)
class Difference:
    difference: float
    low: float
    high: float
    p_welch: float
    p_ranksum: float
    p_mannwhitney: float
    p: float
    method: str
    """The test that suits the outcome, and gave `p` and the interval."""


def is_yes_or_no(*samples: Sample) -> bool:
    return all(set(sample.values.tolist()) <= {0, 1} for sample in samples)


def hits_in(sample: Sample) -> int:
    return int(sample.values @ sample.counts)


def wilson(hits: int, n: int, z: float = _Z) -> Range:
    share = hits / n
    middle, margin = share + z * z / (2 * n), z * math.sqrt(share * (1 - share) / n + z * z / (4 * n * n))
    low, high = ((middle + side * margin) / (1 + z * z / n) for side in (-1, 1))
    return (0.0 if hits == 0 else low), (1.0 if hits == n else high)


def interval(sample: Sample, yes_or_no: bool = False, possible: Range = _ANYTHING) -> Range | None:
    """95%, for a mean: Wilson's for a yes or no, and otherwise Student's, cut to what is possible."""
    if yes_or_no and sample.n and is_yes_or_no(sample):
        return wilson(hits_in(sample), sample.n)
    if sample.sd is None or sample.mean is None:
        return None
    from scipy import special

    margin = float(special.stdtrit(sample.n - 1, 1 - ALPHA / 2)) * sample.sd / math.sqrt(sample.n)
    return within(sample.mean, margin, possible)


def within(middle: float, margin: float, possible: Range) -> Range:
    return max(middle - margin, min(possible[0], middle)), min(middle + margin, max(possible[1], middle))


def difference(
    sample: Sample, reference: Sample, yes_or_no: bool = False, possible: Range = _ANYTHING
) -> Difference | None:
    """`sample` minus `reference`, with a 95% interval. None with under two observations in either."""
    found = _welch(sample, reference, possible)
    if found is None or not (yes_or_no and is_yes_or_no(sample, reference)):
        return found
    from scipy import stats

    counts = [(hits_in(side), side.n) for side in (sample, reference)]
    p = float(stats.fisher_exact([[hits, n - hits] for hits, n in counts]).pvalue)
    low, high = newcombe(counts[0], counts[1])
    return replace(found, low=low, high=high, p=min(p, 1.0), method=FISHER)


def newcombe(first: tuple[int, int], second: tuple[int, int], z: float = _Z) -> Range:
    """His hybrid score interval for the difference of two shares, each given as (hits, n)."""
    own, other = (hits / n for hits, n in (first, second))
    (own_low, own_high), (other_low, other_high) = (wilson(hits, n, z) for hits, n in (first, second))
    low = own - other - math.hypot(own - own_low, other_high - other)
    high = own - other + math.hypot(own_high - own, other - other_low)
    return max(low, -1.0), min(high, 1.0)


def welch_error(*samples: Sample) -> tuple[float, float]:
    """The standard error of any sum or difference of the means, and its degrees of freedom. One sample must vary."""
    spreads = [(sample.sd or 0) ** 2 / sample.n for sample in samples]
    total = sum(spreads)
    freedom = 1 / sum((spread / total) ** 2 / (sample.n - 1) for spread, sample in zip(spreads, samples, strict=True))
    return math.sqrt(total), freedom


def _welch(sample: Sample, reference: Sample, possible: Range) -> Difference | None:
    if sample.sd is None or reference.sd is None or sample.mean is None or reference.mean is None:
        return None
    from scipy import stats

    gap = sample.mean - reference.mean
    first, second = sample.expanded(), reference.expanded()
    p_ranksum = float(stats.ranksums(first, second).pvalue)
    constant = not (sample.sd**2 / sample.n + reference.sd**2 / reference.n)
    p_mannwhitney = 1.0 if constant and not gap else float(stats.mannwhitneyu(first, second).pvalue)
    if constant:
        p_welch = 0.0 if gap else 1.0
        return Difference(gap, gap, gap, p_welch, p_ranksum, p_mannwhitney, p_welch, WELCH)
    error, freedom = welch_error(sample, reference)
    margin = float(stats.t.ppf(1 - ALPHA / 2, freedom)) * error
    p_welch = float(2 * stats.t.sf(abs(gap) / error, freedom))
    return Difference(gap, *within(gap, margin, possible), p_welch, p_ranksum, p_mannwhitney, p_welch, WELCH)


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
