"""The weight b on one's own payoff (Mei et al., equations 1 to 3)."""

from dataclasses import dataclass

import numpy as np

from labconsole.stats.sample import Floats, Sample
from labconsole.stats.utility import Curves, utility

GRID = np.linspace(0, 1, 101)
EXPONENTS = (1.0, 0.5)


def error_curve(choices: Sample, game: Curves, r: float) -> Floats:
    """The mean squared shortfall from the best response, at each of GRID."""
    chosen = utility(GRID[:, None], r, *game.payoffs(choices.values))
    best = utility(GRID[:, None], r, *game.payoffs(game.actions)).max(axis=1, keepdims=True)
    return (1 - chosen / best) ** 2 @ choices.shares


def least_error_b(curve: Floats) -> float:
    """Where the curve is lowest; the middle of the stretch where it is flat there."""
    lowest = np.flatnonzero(curve <= curve.min() + 1e-15)
    return round(float(GRID[lowest[len(lowest) // 2]]), 2)


@dataclass(frozen=True)
class Logit:
    b: float
    standard_error: float | None
    on_boundary: bool


def logit_b(choices: Sample, game: Curves, r: float) -> Logit:
    """Maximum likelihood on [0, 1]; the standard error is from the observed information."""
    from scipy import optimize, special

    chosen, feasible = game.payoffs(choices.values), game.payoffs(game.actions)

    def losses(b: float | Floats) -> Floats:
        return special.logsumexp(utility(b, r, *feasible), axis=-1) - utility(b, r, *chosen) @ choices.shares

    def loss(b: float) -> float:
        return float(losses(b))

    # The likelihood need not be concave for r = 1/2, so bracket the optimum on a grid first.
    start = float(GRID[np.argmin(losses(GRID[:, None]))])
    bounds = (max(0.0, start - 0.01), min(1.0, start + 0.01))
    found = optimize.minimize_scalar(loss, bounds=bounds, method="bounded", options={"xatol": 1e-10}).x
    b = float(min((*bounds, found), key=loss))
    on_boundary = min(b, 1 - b) < 1e-6
    if on_boundary:
        b = float(round(b))

    shares = special.softmax(utility(b, r, *feasible))
    slope, bend = _derivatives(b, r, *feasible)
    curvature = shares @ (slope - shares @ slope) ** 2 + shares @ bend
    information = choices.n * (curvature - _derivatives(b, r, *chosen)[1] @ choices.shares)
    return Logit(b, float(information**-0.5) if information > 1e-9 else None, on_boundary)


def _derivatives(b: float, r: float, own: Floats, partner: Floats) -> tuple[Floats, Floats]:
    """The first and second derivative of utility in b, for r of 1 or 1/2."""
    gap = own**r - partner**r
    if r == 1:
        return gap, np.zeros_like(gap)
    return 2 * (partner**r + b * gap) * gap, 2 * gap**2
