"""Afriat's critical cost efficiency index, exactly.

With r[i, j] the cost of bundle j at round i's prices over what round i spent, CCEI is the smallest,
over all cycles, of the cycle's largest r, capped at 1.
"""

import numpy as np
from numpy.typing import ArrayLike

from labconsole.stats.sample import Floats

NAME = "ccei"
"""Of the outcome, in any game that divides points between accounts with different returns."""
_TOLERANCE = 1e-12
_BLOCK_CELLS = 80_000
"""Subjects are processed in blocks of about this many ratios, which fit a processor's cache."""
_MOST_TIES = 20


def from_points(returns: ArrayLike, points: ArrayLike) -> tuple[Floats, Floats]:
    """(prices, bundles) in dollars."""
    rates = np.asarray(returns, dtype=float)
    return 1 / rates, np.asarray(points, dtype=float) * rates


def _ratios(prices: Floats, bundles: Floats) -> Floats:
    """r[i, j, subject] from arrays of shape (subject, round, good); no round is compared with itself."""
    p, x = np.ascontiguousarray(prices.T), np.ascontiguousarray(bundles.T)
    ratios = sum(p[good][:, None] * x[good][None] for good in range(len(p)))
    assert isinstance(ratios, np.ndarray)
    diagonal = np.arange(len(ratios))
    spent = ratios[diagonal, diagonal]
    ratios /= np.where(spent > 0, spent, 1)[:, None]
    if not spent.all():
        # An empty bundle is revealed preferred to nothing.
        ratios[np.broadcast_to(spent[:, None] == 0, ratios.shape)] = np.inf
    ratios[diagonal, diagonal] = np.inf
    return ratios


def ccei_paths(prices: ArrayLike, bundles: ArrayLike) -> Floats:
    """Each subject's CCEI after each round, shape (subject, round), from (subject, round, good)."""
    p, x = np.asarray(prices, dtype=float), np.asarray(bundles, dtype=float)
    subjects, rounds = p.shape[:2]
    paths = np.empty((subjects, rounds))
    block = max(1, _BLOCK_CELLS // rounds**2)
    for start in range(0, subjects, block):
        r = _ratios(p[start : start + block], x[start : start + block])
        # A minimax closure that drops each round once it has served as a way-point. That leaves
        # r[k, k] as the best cycle whose latest round is k, so one pass gives every prefix.
        for k in range(rounds - 1):
            rest = r[k + 1 :, k + 1 :]
            np.minimum(rest, np.maximum(r[k + 1 :, k, None], r[None, k, k + 1 :]), out=rest)
        paths[start : start + block] = np.minimum.accumulate(np.diagonal(r), axis=1)
    paths[paths > 1 - _TOLERANCE] = 1
    return paths


def ccei_path(prices: ArrayLike, bundles: ArrayLike) -> list[float]:
    """One subject's CCEI after each round."""
    return ccei_paths(np.asarray(prices)[None], np.asarray(bundles)[None])[0].tolist()


def garp_violations(prices: ArrayLike, bundles: ArrayLike) -> list[int]:
    """Per subject, the ordered pairs (i, j) with i revealed preferred to j and j strictly directly to i."""
    p, x = np.asarray(prices, dtype=float), np.asarray(bundles, dtype=float)
    violations: list[int] = []
    block = max(1, 8 * _BLOCK_CELLS // p.shape[1] ** 2)
    for start in range(0, len(p), block):
        r = _ratios(p[start : start + block], x[start : start + block])
        revealed = r <= 1 + _TOLERANCE
        for k in range(len(r)):
            revealed |= revealed[:, k, None] & revealed[None, k]
        violations += (revealed & (r < 1 - _TOLERANCE).transpose(1, 0, 2)).sum(axis=(0, 1)).tolist()
    return violations


def worst_cycle(prices: ArrayLike, bundles: ArrayLike) -> list[int]:
    """The rounds (from 1) of a short cycle that sets the CCEI; empty where GARP holds."""
    r = _ratios(np.asarray(prices, dtype=float)[None], np.asarray(bundles, dtype=float)[None])[:, :, 0]
    index = ccei_path(prices, bundles)[-1]
    edges = r <= index + _TOLERANCE
    closing = edges & (r >= index - _TOLERANCE) if index < 1 else r < 1 - _TOLERANCE
    reaches = edges.copy()
    for k in range(len(r)):
        reaches |= reaches[:, k, None] & reaches[k]
    cycles = (_route(edges, end, start) for start, end in np.argwhere(closing & reaches.T)[:_MOST_TIES].tolist())
    best = min(filter(None, cycles), key=len, default=[])
    first = best.index(min(best)) if best else 0
    return [number + 1 for number in best[first:] + best[:first]]


def _route(edges: np.ndarray, start: int, end: int) -> list[int]:
    routes = {start: [start]}
    queue = [start]
    for here in queue:
        for there in np.flatnonzero(edges[here]).tolist():
            if there not in routes:
                routes[there] = [*routes[here], there]
                queue.append(there)
    return routes.get(end, [])


def responsiveness(returns: ArrayLike, points: ArrayLike) -> float | None:
    """The slope of the first account's share of points on the log of its relative return."""
    rates, held = np.asarray(returns, dtype=float).reshape(-1, 2), np.asarray(points, dtype=float).reshape(-1, 2)
    spent = held.sum(axis=1) > 0
    ratio = np.log(rates[spent, 0] / rates[spent, 1])
    if len(ratio) < 2 or np.ptp(ratio) < _TOLERANCE:
        return None
    share = held[spent, 0] / held[spent].sum(axis=1)
    centred = ratio - ratio.mean()
    return float(centred @ (share - share.mean()) / (centred @ centred))
