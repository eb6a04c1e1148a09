"""The ultimatum game played live: an offer, then its acceptance or rejection, round after round."""

from labconsole.games.script import Money, Parameters, Question, Rounds, Rules, Script, Settle, Table, Tell
from labconsole.games.spaces import Narration, Options

SEATS = ("proposer", "responder")
RESPONSES = Options(("Accept", "Reject"))


class Ultimatum(Parameters):
    endowment: Money
    rounds: Rounds


def payoffs(endowment: float, offer: float, accepted: bool) -> dict[str, float]:
    return {"proposer": (endowment - offer) * accepted, "responder": offer * accepted}


def offer_question(table: Table, seat: str, number: int) -> Question:
    return Question(seat, number, "offer", table.dollars(seat, table.p.endowment, "responder"), role="proposer")


def script(table: Table) -> Script:
    if table.conditions.get("architecture") == "single":
        return (yield from _narrated(table))
    for number in range(1, table.p.rounds + 1):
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
    (story,) = yield [Question("proposer", 1, "narrate", Narration(table.p.rounds, table.p.endowment))]
    for number, (offer, response) in enumerate(story["rounds"], 1):
        yield Settle(number, payoffs(table.p.endowment, offer, response == "accept"))
    return None


RULES = Rules(script, Ultimatum, lambda p: SEATS, ("endowment",), frozenset({"amount", "pair", "live", "study"}))
