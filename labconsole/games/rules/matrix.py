"""Repeated games of two seats with simultaneous moves. The first option is the cooperative one."""

import re
from functools import partial
from statistics import fmean
from typing import Any

from labconsole.errors import UserError
from labconsole.games.declaration import MOST_ROUNDS
from labconsole.games.definition import Cues, Told
from labconsole.games.matrix_game import SEATS, Matrix, case, cases, is_dilemma, matches_of, options_of, other_seat
from labconsole.games.matrix_players import PLAYERS
from labconsole.games.presentation import InOrder, Presentation
from labconsole.games.script import (
    Decision,
    Declaration,
    Horizon,
    Options,
    Outcome,
    Play,
    Question,
    Rules,
    Script,
    Settle,
    Table,
    Tell,
)
from labconsole.games.spaces import Value
from labconsole.text import money

_MOST_HINTED = 3


def _decision_name(p: Matrix, seat: str) -> str:
    return "card" if options_of(p, seat) == p.options else "partner_card"


def _question(table: Table, seat: str, number: int, match: int, own_round: int) -> Question:
    p = table.p
    question = Question(seat, number, _decision_name(p, seat), Options(options_of(p, seat)), template="ask_card")
    if matches_of(p) > 1:
        question.match, question.match_round = match, own_round
        # A new partner remembers nothing.
        question.fresh = seat != table.subject_seat and match > 1 and own_round == 1
    return question


def script(table: Table) -> Script:
    p, number = table.p, 0
    values = [Options(options_of(p, seat)).values for seat in SEATS]
    for match in range(1, matches_of(p) + 1):
        rounds = list(table.rounds(match))
        if match > 1:
            yield Tell(table.subject_seat, {"match": match}, "new_match")
        for own_round in rounds:
            number += 1
            if number > MOST_ROUNDS:
                return f"it ended in match {match}, at the cap of {MOST_ROUNDS:,} rounds"
            questions = [_question(table, seat, number, match, own_round) for seat in SEATS]
            cards = yield questions
            first, second = (own.index(card) for own, card in zip(values, cards, strict=True))
            seen = {SEATS[0]: case(p, SEATS[0], first, second), SEATS[1]: case(p, SEATS[1], second, first)}
            yield Settle(number, {seat: seen[seat]["earned"] for seat in SEATS})
            for seat in SEATS:
                if seat == table.subject_seat or own_round < rounds[-1]:
                    yield Tell(seat, {"round": own_round, **seen[seat]})
    return None


def _presented(p: Matrix, seat: str, shown: Presentation) -> dict[str, Any]:
    own, theirs = (options_of(p, each) for each in (seat, other_seat(seat)))
    named = [each | {"own": shown.name(each["own"]), "other": shown.name(each["other"])} for each in cases(p, seat)]
    places = [row * len(theirs) + column for row in shown.places(len(own)) for column in shown.places(len(theirs))]
    return {
        "options": shown.named(own),
        "other_options": shown.named(theirs),
        "partner_options": shown.named(options_of(p, SEATS[1])),
        "outcomes": InOrder(named, places),
    }


def _hints(p: Matrix, seat: str) -> list[str]:
    paid = [f"{money(each['earned'])} if they {each['other']}" for each in cases(p, seat)]
    columns = len(paid) // len(options_of(p, seat))
    if columns > _MOST_HINTED:
        return []
    return [" · ".join(paid[start : start + columns]) for start in range(0, len(paid), columns)]


def _decisions(p: Matrix) -> list[Decision]:
    hints = {seat: _hints(p, seat) for seat in SEATS}
    if _decision_name(p, SEATS[1]) == "card":
        return [Decision("card", "choice", Options(p.options), hints=hints)]
    return [
        Decision(_decision_name(p, seat), "choice", Options(options_of(p, seat)), (seat,), hints=hints)
        for seat in SEATS
    ]


def _share_of(option: str, play: Play) -> float | None:
    return fmean(value == option for value in play.values("card")) if play.own("card") else None


def _alike(play: Play) -> float | None:
    pairs = list(zip(play.own("card"), play.others("card"), strict=False))
    return fmean(own.value == other.value for own, other in pairs) if pairs else None


def _openings(play: Play, match: int | None = None) -> float | None:
    opened = [move.value for move in play.own("card") if move.own_round == 1 and match in (None, move.match)]
    return fmean(value == play.p.options[0].lower() for value in opened) if opened else None


def _outcomes(p: Matrix) -> list[Outcome]:
    found, matches, first = [], matches_of(p), p.options[0]
    if len(p.options) > 2:
        for option in p.options[1:]:
            name, label = f"share_{option.lower().replace(' ', '_')}", f"share of {option}, over all rounds"
            found.append(Outcome(name, label, "share", 0, 1, partial(_share_of, option.lower())))
    if p.partner_payoffs and _decision_name(p, SEATS[1]) == "card":
        found.append(Outcome("alike", "share of rounds in which both chose alike", "share", 0, 1, _alike))
    if matches > 1:
        last = Outcome("last_opening", f"share of {first}, round 1 of match {matches}", "share", 0, 1, yes_or_no=True)
        last.score, last.humans = partial(_openings, match=matches), f"match {matches} round 1"
        found += [Outcome("openings", f"share of matches opened with {first}", "share", 0, 1, _openings), last]
    return found


def declare(table: Table) -> Declaration:
    p, matches = table.p, matches_of(table.p)
    holds = {
        "unlike-seats": p.partner_payoffs or _decision_name(p, SEATS[1]) != "card",
        "dilemma": is_dilemma(p),
        "treatments": isinstance(p.matches, int),
    }
    horizon = Horizon(matches=matches, each=p.rounds) if matches > 1 else Horizon(p.rounds)
    return Declaration(_decisions(p), _outcomes(p), horizon, traits=tuple(trait for trait in holds if holds[trait]))


def _check(table: Table, thorough: bool) -> None:
    if table.horizon.matches > 1 and table.horizon.expected > MOST_ROUNDS / (2 if table.horizon.continuation else 1):
        raise UserError(
            f"{table.horizon.matches} matches would take about {table.horizon.expected:,.0f} rounds, too near the "
            f"cap of {MOST_ROUNDS:,} for a subject. Play fewer matches, or shorter ones."
        )


def _told(table: Table, number: int, own: Value, prompt: str) -> Told:
    """As in "The other player also played [Pull]"."""
    names = "|".join(map(re.escape, options_of(table.p, SEATS[1])))
    found = re.search(rf"(?:other player|opponent|partner|they) (?:also )?(?:played|chose)\W+({names})\b", prompt, re.I)
    if not found:
        return Told()
    theirs = found[1].lower()
    for each in cases(table.p, SEATS[0]):
        if (each["own"].lower(), each["other"].lower()) == (own, theirs):
            return Told(theirs, Settle(number, {SEATS[0]: each["earned"], SEATS[1]: each["other_earned"]}))
    return Told(theirs)


RULES = Rules(
    script,
    Matrix,
    lambda p: SEATS,
    money=("payoffs", "partner_payoffs"),
    traits=frozenset({"pair", "nothing-private", "options"}),
    facts=lambda p, seat: {"matches": matches_of(p) if seat == SEATS[0] else 1},
    presented=_presented,
    declare=declare,
    players={"card": PLAYERS, "partner_card": PLAYERS},
    cues={"card": Cues(verb="which card|choose", marker=r"\bpush\b.{0,200}\bpull\b", amount="payoffs", told=_told)},
    incidental=lambda p: ("options", "matches"),
    check=_check,
    template_partner=lambda parameters: "random" if "partner_options" in parameters else "tit-for-tat",
)
