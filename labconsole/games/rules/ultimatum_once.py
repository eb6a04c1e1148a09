"""One ultimatum by the strategy method: an offer meets the lowest offer that would be accepted."""

from dataclasses import replace
from typing import Literal

from labconsole.games.definition import Cues
from labconsole.games.people import Humans
from labconsole.games.rules.ultimatum import (
    SEATS,
    THRESHOLD,
    Terms,
    fallbacks,
    offer_decision,
    offer_question,
    payoffs,
    preview,
    refuse_unselfish,
    why_no_humans,
)
from labconsole.games.script import Decision, Declaration, Question, Rules, Script, Settle, Table
from labconsole.games.spaces import Value
from labconsole.games.strategies import amount_players, fixed, trembling
from labconsole.games.turn import Turn

_RESPONDERS = amount_players("ultimatum-responder", 100, [replace(THRESHOLD, choose=fixed)])


class UltimatumOnce(Terms, kw_only=True):
    role: Literal["proposer", "responder"]


def _question(table: Table, seat: str, role: str) -> Question:
    if role == "proposer":
        return offer_question(table, seat, 1)
    return Question(seat, 1, "threshold", table.dollars(seat, table.p.endowment), role=role)


def script(table: Table) -> Script:
    if table.on("prior_role"):
        other_role = SEATS[1 - SEATS.index(table.p.role)]
        yield [replace(_question(table, table.p.role, other_role), round=0, purpose="prior")]
    values = yield [_question(table, seat, seat) for seat in table.seats]
    if len(values) == 2:
        offer, threshold = values
        yield Settle(1, payoffs(table.p, offer, offer >= threshold))
    return None


def declare(table: Table) -> Declaration:
    space = table.dollars("responder", table.p.endowment)
    return Declaration(
        [offer_decision(table), Decision("threshold", "lowest acceptable offer", space, ("responder",))],
        pays="each round" if len(table.seats) > 1 else "nothing",
        no_humans=why_no_humans(table.p),
    )


def _best_threshold(turn: Turn, weight: float, noise: float, humans: Humans) -> Value:
    """Any offer that beats its own fallback."""
    shares = fallbacks(turn.table.p)
    if not shares:
        assert _RESPONDERS.best
        return _RESPONDERS.best(turn, weight, noise, humans)
    refuse_unselfish(weight)
    return turn.amount.at_share(trembling(turn.rng(), shares.get("responder", 0), noise))


RULES = Rules(
    script,
    UltimatumOnce,
    lambda p: SEATS,
    money=("endowment",),
    traits=frozenset({"amount", "pair", "one-role", "nothing-private"}),
    declare=declare,
    preview=preview,
    players={"threshold": replace(_RESPONDERS, best=_best_threshold)},
    cues={
        "offer": Cues(verb="offer|propose", role="proposer", mention="accept|reject", amount="endowment"),
        "threshold": Cues(verb="accept", role="responder", mention="accept|reject", amount="endowment"),
    },
    identity=("role",),
    incidental=lambda p: ("role",),
)
