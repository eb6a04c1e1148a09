"""Two one-sided tests of whether a difference lies within a margin."""

import math
from dataclasses import dataclass
from statistics import NormalDist

from labconsole.stats.compare import ALPHA, hits_in, is_yes_or_no, newcombe, welch_error
from labconsole.stats.sample import Sample


@dataclass(frozen=True)
class Equivalence:
    margin: float
    difference: float
    low: float
    high: float
    """A 90% interval, which lies inside the margin exactly when both tests reject at 5%."""
    p: float
    """The larger of the two."""
    equivalent: bool


def equivalence(sample: Sample, reference: Sample, margin: float, yes_or_no: bool = False) -> Equivalence | None:
    """None with under two observations in either."""
    if sample.sd is None or reference.sd is None or sample.mean is None or reference.mean is None:
        return None
    gap = sample.mean - reference.mean
    if yes_or_no and is_yes_or_no(sample, reference):
        low, high, p = _of_shares(sample, reference, margin)
    elif not (sample.sd or reference.sd):
        low, high, p = gap, gap, float(abs(gap) >= margin)
    else:
        from scipy import special

        error, freedom = welch_error(sample, reference)
        reach = float(special.stdtrit(freedom, 1 - ALPHA)) * error
        low, high, p = gap - reach, gap + reach, float(special.stdtr(freedom, (abs(gap) - margin) / error))
    return Equivalence(margin, gap, low, high, p, p < ALPHA)


def _of_shares(sample: Sample, reference: Sample, margin: float) -> tuple[float, float, float]:
    """p is the level at which Newcombe's interval just reaches the margin. It holds even for 10 of 10."""
    from scipy import optimize

    own, other = ((hits_in(side), side.n) for side in (sample, reference))
    outside = abs((sample.mean or 0) - (reference.mean or 0)) >= margin

    def room(z: float) -> float:
        low, high = newcombe(own, other, z)
        return max(low, -high) - margin if outside else margin - max(high, -low)

    most = 37.0  # Beyond it, the normal tail is no float.
    z = most if room(most) > 0 else optimize.brentq(room, 0, most)
    tail = math.erfc(z / math.sqrt(2)) / 2
    return *newcombe(own, other, NormalDist().inv_cdf(1 - ALPHA)), 1 - tail if outside else tail
