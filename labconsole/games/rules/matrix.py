"""Repeated 2×2 games with simultaneous moves. The first option is the cooperative one."""

import re
from collections.abc import Callable
from typing import Annotated, Any

from msgspec import Meta

from labconsole.errors import UserError
from labconsole.games.definition import Cues, Told
from labconsole.games.script import (
    Decision,
    Declaration,
    Horizon,
    Parameters,
    Question,
    Rounds,
    Rules,
    Script,
    Settle,
    Table,
    Tell,
)
from labconsole.games.spaces import Options, Value
from labconsole.games.strategies import drawn, unconditional
from labconsole.games.turn import Benchmarks, Humans, Strategy, Turn
from labconsole.text import money

SEATS = ("player-1", "player-2")
Payoff = Annotated[float, Meta(ge=-1e9, le=1e9)]
Payoffs = tuple[tuple[Payoff, Payoff], tuple[Payoff, Payoff]]


class Matrix(Parameters):
    options: tuple[str, str]
    payoffs: Payoffs
    """A player's own payoff: the row is its option, the column the other player's."""
    rounds: Rounds
    partner_payoffs: Payoffs | None = None
    """The second player's own table, where the game is not symmetric."""

    def __post_init__(self) -> None:
        plain = all(re.fullmatch(r"\w[\w -]{0,28}\w|\w", option) for option in self.options)
        if not plain or self.options[0].lower() == self.options[1].lower():
            raise ValueError("`options` must be two different names made of letters and digits")


def tables(p: Matrix, seat: str) -> tuple[Payoffs, Payoffs]:
    """The seat's own table and the other's."""
    both = (p.payoffs, p.partner_payoffs or p.payoffs)
    return both if seat == SEATS[0] else (both[1], both[0])


def cases(p: Matrix, seat: str) -> list[dict[str, Any]]:
    mine, theirs = tables(p, seat)
    return [
        {"own": p.options[i], "other": p.options[j], "earned": mine[i][j], "other_earned": theirs[j][i]}
        for i in (0, 1)
        for j in (0, 1)
    ]


def script(table: Table) -> Script:
    p = table.p
    space = Options(p.options)
    for number in table.rounds():
        cards = yield [Question(seat, number, "card", space) for seat in SEATS]
        first, second = map(space.values.index, cards)
        seen = {SEATS[0]: cases(p, SEATS[0])[2 * first + second]}
        seen[SEATS[1]] = cases(p, SEATS[1])[2 * second + first]
        mine, theirs = tables(p, SEATS[0])
        yield Settle(number, {SEATS[0]: mine[first][second], SEATS[1]: theirs[second][first]})
        for seat in SEATS:
            yield Tell(seat, {"round": number, **seen[seat]})
    return None


def _hints(p: Matrix, seat: str) -> list[str]:
    paid = [f"{money(case['earned'])} v. {case['other']}" for case in cases(p, seat)]
    return [", ".join(paid[:2]), ", ".join(paid[2:])]


def declare(table: Table) -> Declaration:
    p = table.p
    card = Decision("card", "choice", Options(p.options), hints={seat: _hints(p, seat) for seat in SEATS})
    return Declaration([card], horizon=Horizon(p.rounds), traits=("unlike-seats",) if p.partner_payoffs else ())


def _has_two_options(turn: Turn) -> bool:
    return isinstance(turn.question.space, Options) and len(turn.question.space.labels) == 2


def _card(turn: Turn, cooperate: bool) -> str:
    assert isinstance(turn.question.space, Options)
    return turn.question.space.values[0 if cooperate else 1]


def tit_for_tat(turn: Turn, _: str) -> Value:
    """Rapoport, in Axelrod (1980)."""
    return turn.others()[-1] if turn.others() else _card(turn, True)


def grim(turn: Turn, _: str) -> Value:
    """Friedman (1971)."""
    return _card(turn, _card(turn, False) not in turn.others())


def win_stay_lose_shift(turn: Turn, _: str) -> Value:
    """Nowak and Sigmund (1993)."""
    return _card(turn, not turn.own() or turn.own()[-1] == turn.others()[-1])


def _reciprocal(name: str, summary: str, choose: Callable[[Turn, str], Value]) -> Strategy:
    return Strategy(name, summary, choose, opens_like="always-cooperate", then="copies")


STRATEGIES = [
    *unconditional(lambda turn: _card(turn, True), lambda turn: _card(turn, False)),
    _reciprocal("tit-for-tat", "cooperates, then copies the other's last move", tit_for_tat),
    _reciprocal("grim", "cooperates until the other has once defected", grim),
    _reciprocal("win-stay-lose-shift", "keeps its move after the other cooperates", win_stay_lose_shift),
]


def _human(turn: Turn, humans: Humans) -> Value:
    """After round 1, from the people who had the same two moves behind them."""
    p, dilemma = turn.table.p, humans("prisoners-dilemma")
    unscaled = [[payoff / turn.table.stake for payoff in row] for row in p.payoffs] if isinstance(p, Matrix) else None
    if unscaled != dilemma.parameters["payoffs"] or p.partner_payoffs:
        raise UserError("There are no human choices to draw from for this game and these payoffs.")
    push = _card(turn, True)
    sample = dilemma.sample(f"after {turn.own()[-1] == push:d} {turn.others()[-1] == push:d}") if turn.moves else None
    return _card(turn, bool(drawn(sample or dilemma.first, turn.rng())))


def _best(turn: Turn, weight: float, noise: float, humans: Humans) -> Value:
    """Against a partner who is as likely to play either."""
    if not isinstance(turn.table.p, Matrix):
        raise UserError("This game has no table of payoffs to maximise. Use sim:random.")
    own, other = tables(turn.table.p, turn.question.seat)
    best = max((0, 1), key=lambda i: sum(weight * own[i][j] + (1 - weight) * other[j][i] for j in (0, 1)))
    slips = turn.rng().random() < noise
    return _card(turn, (best == 0) != slips)


def _told(table: Table, number: int, own: Value, prompt: str) -> Told:
    """As in "The other player also played [Pull]"."""
    names = "|".join(map(re.escape, table.p.options))
    found = re.search(rf"(?:other player|opponent|partner|they) (?:also )?(?:played|chose)\W+({names})\b", prompt, re.I)
    if not found:
        return Told()
    theirs = found[1].lower()
    for case in cases(table.p, SEATS[0]):
        if (case["own"].lower(), case["other"].lower()) == (own, theirs):
            return Told(theirs, Settle(number, {SEATS[0]: case["earned"], SEATS[1]: case["other_earned"]}))
    return Told(theirs)


RULES = Rules(
    script,
    Matrix,
    lambda p: SEATS,
    money=("payoffs", "partner_payoffs"),
    traits=frozenset({"pair", "nothing-private"}),
    facts=lambda p, seat: {"outcomes": cases(p, seat)},
    declare=declare,
    players={"card": Benchmarks(STRATEGIES, _human, _best, fits=_has_two_options)},
    cues={"card": Cues(verb="which card|choose", marker=r"\bpush\b.{0,200}\bpull\b", told=_told)},
    incidental=lambda p: ("options",),
    template_game="prisoners-dilemma",
    template_partner="tit-for-tat",
)
