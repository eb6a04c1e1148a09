"""The strategy frequency estimator of Dal Bó and Fréchette (2011).

Each subject follows one strategy, and every move slips from it with one shared probability.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from labconsole.stats.sample import Floats

REPLICATES = 400
_LEAST_SLIP = 1e-12
_MOST_STEPS = 5000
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
    found, found_slips, likelihoods = _fit(slips, moves, whole.repeat(len(starts), 0), even, starts, 1e-10)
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
    drawn, drawn_slips, _ = _fit(slips, moves, weights, near, np.full(replicates, max(slip, 0.001)), 2e-5)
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


def _fit(
    slips: Floats, moves: Floats, weights: Floats, shares: Floats, slip: Floats, tolerance: float
) -> tuple[Floats, Floats, Floats]:
    """Expectation–maximisation for many samples at once: (the shares, the slip, the log-likelihood) of each."""
    fewest = slips.min(1)
    extra = slips - fewest[:, None]
    # A subject's posterior depends only on its extra slips, and far fewer patterns of those occur.
    patterns, which = np.unique(extra, axis=0, return_inverse=True)
    pooled = np.zeros((len(weights), len(patterns)))
    np.add.at(pooled.T, which.ravel(), weights.T)
    certain, all_moves, subjects = weights @ fewest, weights @ moves, weights.sum(1)
    shares, slip, likelihood = shares.copy(), slip.copy(), np.zeros(len(weights))
    active = np.arange(len(weights))
    for _ in range(_MOST_STEPS):
        odds = np.log(slip[active] / (1 - slip[active]))
        relative = np.exp(np.maximum(odds[:, None, None] * patterns, -500))
        total = np.maximum(np.einsum("buk,bk->bu", relative, shares[active]), 1e-300)
        scaled = (pooled[active] / total)[:, None, :]
        members = (scaled @ relative)[:, 0] * shares[active]
        extras = ((scaled @ (relative * patterns))[:, 0] * shares[active]).sum(1)
        likelihood[active] = (pooled[active] * np.log(total)).sum(1) + certain[active] * odds
        likelihood[active] += all_moves[active] * np.log1p(-slip[active])
        new_shares = members / subjects[active, None]
        new_slip = np.clip((certain[active] + extras) / all_moves[active], _LEAST_SLIP, 0.5)
        moved = np.maximum(np.abs(new_shares - shares[active]).max(1), np.abs(new_slip - slip[active]))
        shares[active], slip[active] = new_shares, new_slip
        active = active[moved > tolerance]
        if not len(active):
            break
    return shares, slip, likelihood
