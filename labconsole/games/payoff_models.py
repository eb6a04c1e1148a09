"""Expected payoffs against a partner drawn from the human data (Mei et al., Table 1)."""

from collections.abc import Mapping
from functools import cache

import numpy as np

from labconsole.games.people import Humans
from labconsole.stats.sample import Floats, Sample
from labconsole.stats.utility import Curves, utility

PUBLISHED_FIRST_CONTRIBUTION = 9.04
"""Round 1 of the public goods game, of which only the mean is public."""


NEEDS = {
    "dictator": (),
    "ultimatum-proposer": ("ultimatum-responder",),
    "ultimatum-responder": ("ultimatum-proposer",),
    "trust-investor": ("trust-banker",),
    "trust-banker": (),
    "public-goods": (),
    "prisoners-dilemma": ("prisoners-dilemma",),
}
"""The games with a partner, and the human samples that stand in for that partner."""


def curves(game: str, humans: Mapping[str, Sample], returned: Mapping[float, float] | None = None) -> Curves:
    """For a game in NEEDS, at the parameters that the humans played.

    `returned` is the bankers' mean return by investment; without it, their rate at $50 holds throughout.
    """
    dollars = np.arange(101.0)
    if game == "dictator":
        return Curves(dollars, lambda given: (100 - given, given))
    if game == "trust-banker":
        return Curves(np.arange(151.0), lambda returned: (150 - returned, 50 + returned))
    if game == "public-goods":
        return Curves(np.arange(21.0), _public_goods, partners=3)
    partner = humans[NEEDS[game][0]]
    if game == "ultimatum-proposer":
        return Curves(dollars, lambda offers: _proposer(offers, partner))
    if game == "ultimatum-responder":
        return Curves(dollars, lambda thresholds: _responder(thresholds, partner))
    mean = partner.mean or 0.0
    if game == "trust-investor":
        return Curves(dollars, lambda invested: _investor(invested, returned or {50: mean}))
    return Curves(np.array([0.0, 1.0]), lambda push: (_dilemma(push, mean), _dilemma(mean, push)))


def _proposer(offers: Floats, thresholds: Sample) -> tuple[Floats, Floats]:
    accepted = (offers[:, None] >= thresholds.values) @ thresholds.shares
    return (100 - offers) * accepted, offers * accepted


def _responder(thresholds: Floats, offers: Sample) -> tuple[Floats, Floats]:
    accepted = (offers.values >= thresholds[:, None]) * offers.shares
    return accepted @ offers.values, accepted @ (100 - offers.values)


def _investor(invested: Floats, returned: Mapping[float, float]) -> tuple[Floats, Floats]:
    levels = sorted(returned)
    back = invested * np.interp(invested, levels, [returned[level] / level for level in levels])
    return 100 - invested + back, 3 * invested - back


def _public_goods(given: Floats) -> tuple[Floats, Floats]:
    """Net of the endowment, as in the paper."""
    share = (given + 3 * PUBLISHED_FIRST_CONTRIBUTION) / 2
    return share - given, share - PUBLISHED_FIRST_CONTRIBUTION


def _dilemma(push: Floats | float, other: Floats | float) -> Floats:
    return np.asarray(400 * push * other + (1 - push) * (700 * other + 300 * (1 - other)))


@cache
def best_response(game: str, weight: float, humans: Humans) -> float:
    """To human partners, at the published parameters, as a share of the range."""
    model = curves(game, {name: humans(name).first for name in NEEDS[game]})
    return float(model.actions[utility(weight, 0.5, *model.payoffs(model.actions)).argmax()] / model.actions[-1])
