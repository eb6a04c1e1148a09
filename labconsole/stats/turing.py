"""The Turing test of Mei et al., computed exactly instead of by 10,000 draws."""

from dataclasses import dataclass

import numpy as np

from labconsole.stats.sample import Floats, Sample

BINS = 10
ENOUGH_FOR_A_VERDICT = 10
_RESAMPLES = 2000


@dataclass(frozen=True)
class Scale:
    """The feasible range of a measure. Options are coded 0 and 1 and have two bins."""

    low: float
    high: float
    bins: int = BINS

    def histogram(self, sample: Sample) -> Floats:
        # The nudge keeps a value that is on an edge, such as 0.3 of 1, out of the bin below.
        position = (sample.values - self.low) / (self.high - self.low) * self.bins + 1e-9
        index = np.clip(np.floor(position).astype(int), 0, self.bins - 1)
        return np.bincount(index, sample.counts, self.bins).astype(float)


@dataclass(frozen=True)
class Shares:
    win: float
    tie: float
    loss: float


@dataclass(frozen=True)
class Turing(Shares):
    n: int
    human: Shares
    """A human against another human."""
    intervals: dict[str, tuple[float, float]] | None
    """95% bootstrap intervals over the tested subjects."""
    passes_wang: bool | None
    passes_mei: bool | None


def turing_test(tested: Sample, humans: Sample, scale: Scale) -> Turing | None:
    if not tested.n or not humans.n:
        return None
    counts = scale.histogram(humans)
    human = counts / humans.n
    own = scale.histogram(tested) / tested.n
    # For each bin, the chance that a human's bin is less, equally or more typical.
    rank = np.sign(counts[:, None] - counts)
    odds = np.stack([(rank == sign) @ human for sign in (1, 0, -1)], axis=1)
    win, tie, loss = (own @ odds).tolist()
    enough = tested.n >= ENOUGH_FOR_A_VERDICT
    return Turing(
        win,
        tie,
        loss,
        n=tested.n,
        human=Shares(*(human @ odds).tolist()),
        intervals=_bootstrap(own, tested.n, odds) if enough else None,
        passes_wang=win + tie > 0.5 + 1e-12 if enough else None,
        passes_mei=win >= loss - 1e-12 if enough else None,
    )


def _bootstrap(shares: Floats, n: int, odds: Floats) -> dict[str, tuple[float, float]]:
    draws = np.random.default_rng(0).multinomial(n, shares, _RESAMPLES) / n @ odds
    low, high = np.quantile(draws, [0.025, 0.975], axis=0).tolist()
    return {name: (low[i], high[i]) for i, name in enumerate(("win", "tie", "loss"))}


def wasserstein(first: Sample, second: Sample) -> float | None:
    """The area between the two cumulative distributions, in the measure's own units."""
    if not first.n or not second.n:
        return None
    # Not SciPy's: side panels need this, and importing scipy.stats would freeze them for a second.
    points = np.union1d(first.values, second.values)
    below = [
        np.concatenate([[0], np.cumsum(s.shares)])[np.searchsorted(s.values, points[:-1], "right")]
        for s in (first, second)
    ]
    return float(np.abs(below[0] - below[1]) @ np.diff(points))
