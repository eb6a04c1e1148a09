"""Strategies for a matrix game. The first option cooperates, and the last defects."""

from collections.abc import Callable
from dataclasses import replace

from labconsole.errors import UserError
from labconsole.games import dilemma
from labconsole.games.matrix_game import SEATS, Matrix, options_of, other_seat, table_of
from labconsole.games.people import HumanData, Humans
from labconsole.games.spaces import Options, Value
from labconsole.games.strategies import drawn, unconditional
from labconsole.games.turn import Benchmarks, Strategy, Turn

EXPERIENCED = "experienced"
"""The people's strategies in their late matches."""


def _values(turn: Turn) -> list[str]:
    assert isinstance(turn.question.space, Options)
    return turn.question.space.values


def _card(turn: Turn, cooperate: bool) -> str:
    return _values(turn)[0 if cooperate else -1]


def _same_options(turn: Turn) -> bool:
    p = turn.table.p
    return not isinstance(p, Matrix) or options_of(p, SEATS[1]) == p.options


def _two_by_two(turn: Turn) -> bool:
    return _same_options(turn) and len(_values(turn)) == 2


def _history(turn: Turn) -> list[tuple[bool, bool]]:
    push = _card(turn, True)
    return [(own == push, other == push) for own, other in zip(turn.own(), turn.others(), strict=False)]


def tit_for_tat(turn: Turn, _: str) -> Value:
    """Rapoport, in Axelrod (1980)."""
    seen = turn.others()
    return seen[-1] if seen else _card(turn, True)


def grim(turn: Turn, _: str) -> Value:
    """Friedman (1971)."""
    return _card(turn, set(turn.others()) <= {_card(turn, True)})


def win_stay_lose_shift(turn: Turn, _: str) -> Value:
    """Nowak and Sigmund (1993)."""
    return _card(turn, not turn.own() or turn.own()[-1] == turn.others()[-1])


def t2(turn: Turn, _: str) -> Value:
    """Dal Bó and Fréchette (2011)."""
    return _card(turn, dilemma.prescribed("t2", _history(turn))[-1])


def alternate(turn: Turn, _: str) -> Value:
    return _values(turn)[(turn.question.own_round - 1) % len(_values(turn))]


def best_response(turn: Turn, _: str) -> Value:
    p, seat = turn.table.p, turn.question.seat
    seen = [move.value for move in turn.earlier() if move.seat != seat]
    if not seen:
        return _values(turn)[_against_chance(turn, 1)]
    column = [name.lower() for name in options_of(p, other_seat(seat))].index(seen[-1])
    payoffs = [row[column] for row in table_of(p, seat)]
    return _values(turn)[payoffs.index(max(payoffs))]


def _reciprocal(name: str, summary: str, choose: Callable[[Turn, str], Value]) -> Strategy:
    return Strategy(name, summary, choose, opens_like="always-cooperate", then="copies", fits=_two_by_two)


_TIT_FOR_TAT = _reciprocal("tit-for-tat", "cooperates, then copies the other's last move", tit_for_tat)
_GRIM = _reciprocal("grim", "cooperates until the other has once defected", grim)
_STRATEGIES = [
    *unconditional(lambda turn: _card(turn, True), lambda turn: _card(turn, False)),
    replace(_TIT_FOR_TAT, fits=_same_options),
    # With more than two options, it does not copy in round 2. Where both fit, the later one is used.
    replace(_GRIM, then="", fits=_same_options),
    _GRIM,
    _reciprocal("win-stay-lose-shift", "keeps its move after the other cooperates", win_stay_lose_shift),
    _reciprocal("t2", "answers a defection with two, then cooperates again", t2),
    Strategy("alternate", "takes its options in turn", alternate, opens_like="always-cooperate"),
    Strategy(
        "best-response",
        "makes the best reply to the others' last round",
        best_response,
        fits=lambda turn: isinstance(turn.table.p, Matrix),
    ),
]


def _human(turn: Turn, humans: Humans) -> Value:
    people = turn.table.nearest_people()
    if people and EXPERIENCED in people.mixtures and _two_by_two(turn):
        return _by_strategy(turn, people)
    return _by_transition(turn, humans("prisoners-dilemma"))


def _by_strategy(turn: Turn, people: HumanData) -> Value:
    """Each partner has one strategy, drawn by the estimated shares, and slips as the people did."""
    mixture = people.mixtures[EXPERIENCED]
    (strategy,) = turn.lasting_rng().choices(list(mixture.shares), list(mixture.shares.values()))
    slips = turn.rng().random() < mixture.slip
    return _card(turn, dilemma.prescribed(strategy, _history(turn))[-1] != slips)


def _by_transition(turn: Turn, people: HumanData) -> Value:
    """After round 1, from the people who had the same two moves behind them."""
    p = turn.table.p
    unscaled = (
        [[each / turn.table.stake for each in row] for row in table_of(p, SEATS[0])] if isinstance(p, Matrix) else None
    )
    if unscaled != people.parameters["payoffs"] or p.partner_payoffs or not _same_options(turn):
        raise UserError("There are no human choices to draw from for this game and these payoffs.")
    history = _history(turn)
    sample = people.sample("after {:d} {:d}".format(*history[-1])) if history else None
    return _card(turn, bool(drawn(sample or people.first, turn.rng())))


def _against_chance(turn: Turn, weight: float) -> int:
    """The best option's place, against a partner who is as likely to play any."""
    if not isinstance(turn.table.p, Matrix):
        raise UserError("This game has no table of payoffs to maximise. Use sim:random.")
    own, other = (table_of(turn.table.p, seat) for seat in (turn.question.seat, other_seat(turn.question.seat)))
    return max(
        range(len(own)), key=lambda i: sum(weight * own[i][j] + (1 - weight) * other[j][i] for j in range(len(other)))
    )


def _best(turn: Turn, weight: float, noise: float, humans: Humans) -> Value:
    values, rng = _values(turn), turn.rng()
    best = values[_against_chance(turn, weight)]
    return rng.choice([value for value in values if value != best]) if rng.random() < noise else best


PLAYERS = Benchmarks(_STRATEGIES, _human, _best, fits=lambda turn: isinstance(turn.question.space, Options))
