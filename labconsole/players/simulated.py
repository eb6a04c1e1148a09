"""Players drawn from the human data, and utility maximisers. Neither is a language model."""

import random
from functools import cache

from labconsole.errors import UserError
from labconsole.games import payoff_models as payoffs
from labconsole.games.rules.matrix import tables
from labconsole.games.spaces import Allocation, Amount, Options, Several, Value
from labconsole.games.turn import Turn
from labconsole.humans.baselines import FIRST, bundled_baseline
from labconsole.stats.sample import Sample
from labconsole.studies.mei.own_weight import utility

_WEIGHTS = {"sim:selfish": 1.0, "sim:balanced": 0.5}
# The game whose humans answered each question, and the most that they could choose.
_ANSWERED_IN = {
    "give": ("dictator", 100),
    "offer": ("ultimatum-proposer", 100),
    "threshold": ("ultimatum-responder", 100),
    "respond": ("ultimatum-responder", 100),
    "invest": ("trust-investor", 100),
    "return": ("trust-banker", 150),
    "contribute": ("public-goods", 20),
    "open": ("bomb-risk", 100),
}


def _humans(game: str, table: str = FIRST) -> Sample:
    found = bundled_baseline(game)
    sample = found and found.sample(table)
    assert sample
    return sample


def _drawn(sample: Sample, rng: random.Random) -> float:
    return rng.choices(sample.values.tolist(), sample.counts.tolist())[0]


def _at_share(space: Amount, share: float) -> float:
    value = min(round(space.high * share, 0 if space.whole else 2), space.high)
    return min(space.grid(), key=lambda option: abs(option - value)) if space.listed else value


def play_humans(turn: Turn) -> Value:
    """Amounts are drawn as shares of the range, so the draws fit any endowment."""
    question, table = turn.question, turn.table
    if isinstance(question.space, Options) and question.name == "card":
        dilemma = bundled_baseline("prisoners-dilemma")
        unscaled = [[payoff / table.stake for payoff in row] for row in table.p.payoffs]
        if dilemma and not table.p.partner_payoffs and unscaled == dilemma.parameters["payoffs"]:
            push, pull = question.space.values
            history = f"after {turn.own()[-1] == push:d} {turn.others()[-1] == push:d}" if turn.moves else FIRST
            return push if _drawn(_humans("prisoners-dilemma", history), turn.rng()) else pull
    if question.name not in _ANSWERED_IN:
        raise UserError("There are no human choices to draw from for this game and these payoffs.")
    game, most = _ANSWERED_IN[question.name]
    if isinstance(question.space, Amount):
        return _at_share(question.space, _drawn(_humans(game), turn.rng()) / most)
    # One responder keeps one threshold for the whole match.
    rng = table.rng(question.seat, "threshold")
    return "accept" if question.given * most >= _drawn(_humans(game), rng) * table.p.endowment else "reject"


def play_simulated(name: str, noise: float, turn: Turn) -> Value:
    """`noise` is a standard deviation, as a share of the range."""
    question, rng = turn.question, turn.rng()
    space = question.space
    if name == "sim:random":
        return space.draw(rng)
    weight = _WEIGHTS[name]

    def trembling(share: float) -> float:
        return min(1.0, max(0.0, rng.gauss(share, noise)))

    def allocated(each: Allocation, returns: list[float]) -> list[float]:
        best = float(returns[0] >= returns[1]) if turn.table.p.domain == "risk" else 1.0
        share = trembling(best if weight == 1 else returns[0] / sum(returns))
        first = _at_share(Amount(each.total, unit="points", listed=each.listed), share)
        return [first, round(each.total - first, 2)]

    if isinstance(space, Allocation):
        return allocated(space, question.given)
    if isinstance(space, Several):
        return [allocated(space.each, returns) for returns in question.given]
    if isinstance(space, Options):
        best = _best_card(turn, weight) if question.name == "card" else 0
        return space.values[1 - best if rng.random() < noise else best]
    if isinstance(space, Amount) and question.name in _ANSWERED_IN:
        return _at_share(space, trembling(_best_share(_ANSWERED_IN[question.name][0], weight)))
    raise UserError(f"{name} needs payoffs to maximise, and this question has none. Use sim:random.")


@cache
def _best_share(game: str, weight: float) -> float:
    """The best response to human partners, at the published parameters."""
    if game == "bomb-risk":
        return 0.5
    curves = payoffs.curves(game, {name: _humans(name) for name in payoffs.NEEDS[game]})
    return float(curves.actions[utility(weight, 0.5, *curves.payoffs(curves.actions)).argmax()] / curves.actions[-1])


def _best_card(turn: Turn, weight: float) -> int:
    """Against a partner who is as likely to play either."""
    own, other = tables(turn.table.p, turn.question.seat)
    return max((0, 1), key=lambda i: sum(weight * own[i][j] + (1 - weight) * other[j][i] for j in (0, 1)))
