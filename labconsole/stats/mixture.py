"""The strategy frequency estimator of Dal Bó and Fréchette (2011).

Each subject follows one strategy, and every move slips from it with one shared probability.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from labconsole.stats.sample import Floats

REPLICATES = 400
_LEAST_SLIP = _LEAST_SHARE = 1e-12
_MOST_STEPS = 2000
_NEGLIGIBLE = 5e-4
"""A share that is shown as 0.0%."""


@dataclass
class Mixture:
    shares: dict[str, float]
    """Strategies that are tied share their joint estimate equally."""
    slip: float
    subjects: int
    moves: int
    tied: list[list[str]] = field(default_factory=list)
    """Each group fits every subject equally well, so only its total is estimated."""
    intervals: dict[str, tuple[float, float]] = field(default_factory=dict)
    """95%, for each share. A tied strategy's runs from 0 to the most that its group can have."""
    joint_intervals: list[tuple[float, float]] = field(default_factory=list)
    """For the total of each tied group."""
    slip_interval: tuple[float, float] | None = None


def estimate(names: Sequence[str], slips: Floats, moves: Floats, replicates: int = REPLICATES) -> Mixture:
    """`slips[i, k]` of subject i's `moves[i]` depart from strategy k. Intervals resample the subjects."""
    rows, counts = np.unique(np.column_stack([slips, moves]), axis=0, return_counts=True)
    slips, moves, n = rows[:, :-1], rows[:, -1], int(counts.sum())
    differs = (slips[:, :, None] != slips[:, None, :]).reshape(len(rows), -1).astype(float)

    def alike(weights: Floats) -> Floats:
        """For each sample, which strategies it cannot tell apart."""
        return (weights @ differs == 0).reshape(len(weights), len(names), len(names)).astype(float)

    whole = counts[None].astype(float)
    # The likelihood can have several peaks in the slip, so the search starts from each part of its range.
    starts = np.array([0.01, 0.1, 0.3, 0.45])
    even = np.full((len(starts), len(names)), 1 / len(names))
    found, found_slips, likelihoods = _fit(_Likelihood(slips, moves, whole.repeat(len(starts), 0)), even, starts, 1e-8)
    shares, slip, same = found[likelihoods.argmax()], found_slips[likelihoods.argmax()], alike(whole)[0]
    groups = [row for row in np.unique(same, axis=0)[::-1] if row.sum() > 1 and row @ shares > _NEGLIGIBLE]
    mixture = Mixture(
        dict(zip(names, np.where(shares < 1e-7, 0, shares).tolist(), strict=True)),
        float(slip) if slip > _LEAST_SLIP * 2 else 0.0,
        n,
        int(counts @ moves),
        [[name for name, member in zip(names, group, strict=True) if member] for group in groups],
    )
    total = sum(mixture.shares.values())
    mixture.shares = {name: share / total for name, share in mixture.shares.items()}
    if n < 2 or not replicates:
        return mixture

    weights = np.random.default_rng(0).multinomial(n, counts / n, replicates).astype(float)
    near = np.tile(0.9 * shares + 0.1 / len(names), (replicates, 1))
    drawn, drawn_slips, _ = _fit(_Likelihood(slips, moves, weights), near, np.full(replicates, max(slip, 0.001)), 0.01)
    ties = alike(weights)
    least, most = drawn * (ties.sum(2) == 1), np.einsum("bjk,bk->bj", ties, drawn)
    for index, name in enumerate(names):
        low, high = _range(least[:, index])[0], _range(most[:, index])[1]
        mixture.intervals[name] = (min(low, mixture.shares[name]), max(high, mixture.shares[name]))
    mixture.joint_intervals = [_range(drawn @ group) for group in groups]
    mixture.slip_interval = _range(drawn_slips)
    return mixture


def _range(values: Floats) -> tuple[float, float]:
    low, high = np.quantile(values, [0.025, 0.975]).round(4).tolist()
    return low, high


class _Likelihood:
    """Of many samples at once, each of which gives the subjects other weights."""

    def __init__(self, slips: Floats, moves: Floats, weights: Floats) -> None:
        fewest = slips.min(1)
        # A subject's posterior depends only on its slips beyond the fewest, and far fewer patterns of those occur.
        self.extra, which = np.unique(slips - fewest[:, None], axis=0, return_inverse=True)
        self.weights = np.zeros((len(weights), len(self.extra)))
        np.add.at(self.weights.T, which.ravel(), weights.T)
        self.certain, self.moves, self.subjects = weights @ fewest, weights @ moves, weights.sum(1)

    def step(self, samples: NDArray[np.intp], shares: Floats, slip: Floats) -> tuple[Floats, Floats, Floats]:
        """The log-likelihood; and from expectation–maximisation, the factor for each share and the next slip."""
        odds, weights = np.log(slip / (1 - slip)), self.weights[samples]
        relative = np.exp(np.maximum(odds[:, None, None] * self.extra, -300))
        total = (relative @ shares[:, :, None])[:, :, 0]
        scaled = (weights / total)[:, None, :]
        factors = (scaled @ relative)[:, 0] / self.subjects[samples, None]
        relative *= self.extra
        slipped = self.certain[samples] + ((scaled @ relative)[:, 0] * shares).sum(1)
        likelihood = (weights * np.log(total)).sum(1) + self.certain[samples] * odds
        likelihood += self.moves[samples] * np.log1p(-slip)
        return likelihood, factors, np.clip(slipped / self.moves[samples], _LEAST_SLIP, 0.5)


def _fit(model: _Likelihood, shares: Floats, slip: Floats, tolerance: float) -> tuple[Floats, Floats, Floats]:
    """(the shares, the slip, the log-likelihood) of each sample.

    Plain steps crawl where the likelihood is flat, so they lengthen for as long as that pays (Salakhutdinov and
    Roweis, 2003). A sample is done when no change of shares can add more than `tolerance`, and the slip has settled.
    """
    active, length = np.arange(len(shares)), np.ones(len(shares))
    shares, slip = shares.copy(), slip.copy()
    likelihood, factors, next_slip = model.step(active, shares, slip)
    for _ in range(_MOST_STEPS):
        gain = model.subjects[active] * (factors[active].max(1) - 1)
        active = active[(gain > tolerance) | (np.abs(next_slip[active] - slip[active]) > tolerance / 100)]
        if not len(active):
            break
        logs = np.log(shares[active]) + length[active, None] * np.log(np.maximum(factors[active], 1e-300))
        tried = np.maximum(np.exp(logs - logs.max(1, keepdims=True)), _LEAST_SHARE)
        tried /= tried.sum(1, keepdims=True)
        found = model.step(active, tried, next_slip[active])
        better = (found[0] >= likelihood[active]) | (length[active] == 1)
        length[active] = np.where(better, np.minimum(length[active] * 2, 1e6), np.maximum(length[active] / 4, 1))
        kept = active[better]
        shares[kept], slip[kept] = tried[better], next_slip[kept]
        likelihood[kept], factors[kept], next_slip[kept] = (each[better] for each in found)
    return shares, slip, likelihood
