"""Expected payoffs over a player's actions, and a utility that weighs its own against its partner's."""

from collections.abc import Callable
from dataclasses import dataclass

from labconsole.stats.sample import Floats, Sample


@dataclass(frozen=True)
class Curves:
    actions: Floats
    """The choice set of the logit model and of the best response."""
    payoffs: Callable[[Floats], tuple[Floats, Floats]]
    """Own and partner's expected payoff for any actions."""
    partners: int = 1


@dataclass(frozen=True)
class Payoffs:
    own: float
    partner: float
    combined: float


def expected_payoffs(choices: Sample, game: Curves) -> Payoffs | None:
    if not choices.n:
        return None
    own, partner = (float(payoff @ choices.shares) for payoff in game.payoffs(choices.values))
    return Payoffs(own, partner, own + game.partners * partner)


def utility(b: float | Floats, r: float, own: Floats, partner: Floats) -> Floats:
    return (b * own**r + (1 - b) * partner**r) ** (1 / r)
