"""The ultimatum game played live: an offer, then its acceptance or rejection, round after round."""

from dataclasses import replace

from labconsole.games.definition import Condition, Settings
from labconsole.games.people import Humans
from labconsole.games.script import (
    Decision,
    Declaration,
    Horizon,
    Money,
    Parameters,
    Question,
    Rounds,
    Rules,
    Script,
    Settle,
    Table,
    Tell,
)
from labconsole.games.spaces import Amount, Narration, Options, Value
from labconsole.games.strategies import amount_players, drawn, fixed
from labconsole.games.turn import Benchmarks, Strategy, Turn
from labconsole.text import money

SEATS = ("proposer", "responder")
RESPONSES = Options(("Accept", "Reject"))


class Ultimatum(Parameters):
    endowment: Money
    rounds: Rounds


def payoffs(endowment: float, offer: float, accepted: bool) -> dict[str, float]:
    if not accepted:
        return {"proposer": 0.0, "responder": 0.0}
    return {"proposer": endowment - offer, "responder": offer}


def offer_question(table: Table, seat: str, number: int) -> Question:
    return Question(seat, number, "offer", table.dollars(seat, table.p.endowment, "responder"), role="proposer")


def script(table: Table) -> Script:
    if table.conditions.get("architecture") == "single":
        return (yield from _narrated(table))
    for number in table.rounds():
        (offer,) = yield [offer_question(table, "proposer", number)]
        (response,) = yield [Question("responder", number, "respond", RESPONSES, {"offer": offer}, offer)]
        accepted = response == "accept"
        earned = payoffs(table.p.endowment, offer, accepted)
        yield Settle(number, earned)
        for seat, other in (SEATS, SEATS[::-1]):
            facts = {"offer": offer, "accepted": accepted, "earned": earned[seat], "other_earned": earned[other]}
            yield Tell(seat, {"round": number, **facts})
    return None


def _narrated(table: Table) -> Script:
    space = Narration(table.p.rounds, table.p.endowment)
    (story,) = yield [Question("proposer", 1, "offer", space, template="ask_narrate")]
    for number, (offer, response) in enumerate(story["rounds"], 1):
        yield Settle(number, payoffs(table.p.endowment, offer, response == "accept"))
    return None


def preview(turn: Turn, value: Value) -> str:
    asked, pie = turn.question, turn.table.p.endowment
    if asked.name == "offer":
        return f"If accepted, you get {money(pie - value)} and they get {money(value)}. If not, both get $0."
    if asked.name == "threshold":
        return f"You take any offer from {money(value)} up. Below that, both get $0."
    earned = payoffs(pie, asked.given, value == "accept")
    return f"you get {money(earned['responder'])}, they get {money(earned['proposer'])}"


def offer_decision(table: Table) -> Decision:
    return Decision("offer", "offer", table.dollars("proposer", table.p.endowment), ("proposer",))


def declare(table: Table) -> Declaration:
    respond = Decision("respond", "response", RESPONSES, ("responder",), after=("offer",))
    return Declaration([offer_decision(table), respond], horizon=Horizon(table.p.rounds))


def _lowest_accepted(turn: Turn, least: str) -> float:
    pie = Amount(turn.table.p.endowment, scale=turn.table.stake)
    return fixed(replace(turn, question=replace(turn.question, space=pie)), least)


def _faces_an_offer(turn: Turn) -> bool:
    return turn.question.space == RESPONSES and turn.question.given is not None and hasattr(turn.table.p, "endowment")


def _above_threshold(turn: Turn, least: str) -> Value:
    return "accept" if turn.question.given >= _lowest_accepted(turn, least) else "reject"


def _human_response(turn: Turn, humans: Humans) -> Value:
    """One responder keeps one threshold for the whole match."""
    percent = drawn(humans("ultimatum-responder").first, turn.table.rng(turn.question.seat, "threshold"))
    return "accept" if turn.question.given * 100 >= percent * turn.table.p.endowment else "reject"


def _best_response(turn: Turn, weight: float, noise: float, humans: Humans) -> Value:
    return "reject" if turn.rng().random() < noise else "accept"


THRESHOLD = Strategy("threshold", "accepts offers from this amount up", _above_threshold, "30%")

# Sreedhar and Chilton's two ways to simulate the pair.
_ARCHITECTURE = Condition("The strategy study: one narrator or two agents", ("none", "multi", "single"), "study")
_STAGING = {"multi": ("judged", "agents"), "single": ("judged", "narrated", "one-reply")}
_WITH_AN_ARCHITECTURE = {
    "greeting": "off",
    "example": "off",
    "strategy_first": "on",
    "personality": "fair",
    "partner_personality": "fair",
    "partner": "same",
}


def _contradiction(conditions: Settings) -> str:
    architecture = conditions["architecture"]
    if conditions["answer"] == "choice" and architecture == "single":
        return "With architecture=single the answer is not an amount, so it cannot have answer=choice"
    if architecture == "single" and (conditions["partner"] != "same" or conditions["seat"] != SEATS[0]):
        return "With architecture=single one model narrates both seats. Use architecture=multi"
    if architecture != "none" and (conditions["chat"] or conditions["continuation"] is not None):
        return "the strategy study has a known last round and no talk. Leave out `architecture`"
    personalities = (conditions["personality"], conditions["partner_personality"])
    if architecture != "none" and ("none" in personalities or conditions["strategy_first"] == "off"):
        return "the strategy study needs both personalities and strategy_first=on"
    return ""


RULES = Rules(
    script,
    Ultimatum,
    lambda p: SEATS,
    money=("endowment",),
    traits=frozenset({"amount", "pair", "live", "study", "nothing-private", "options"}),
    declare=declare,
    preview=preview,
    players={
        "offer": amount_players("ultimatum-proposer", 100),
        "respond": Benchmarks([THRESHOLD], _human_response, _best_response, _faces_an_offer),
    },
    conditions={"architecture": _ARCHITECTURE},
    other_names={"receiver": "responder"},
    staging=lambda conditions: _STAGING.get(conditions.get("architecture", ""), ()),
    implied=lambda given: _WITH_AN_ARCHITECTURE if given.get("architecture") in _STAGING else {},
    contradiction=_contradiction,
)
