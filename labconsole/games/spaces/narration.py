"""Both players' strategies and every round of an ultimatum game, told by one narrator."""

import json
import random
import re

from labconsole.games.spaces.amount import Amount
from labconsole.games.spaces.base import BaseSpace, Move, Schema, Value, json_array, json_object, sentences
from labconsole.games.spaces.parsing.marks import CONFLICT, NO_ANSWER, Asked, Unreadable, plain
from labconsole.games.spaces.parsing.numbers import NUMBER
from labconsole.games.spaces.parsing.shares import ONLY_KEPT, kept_among
from labconsole.text import money

_MOST_SEQUENCES = 10
_ROLES = {"proposer": "proposer", "responder": "(?:responder|receiver)"}
# "2. Greedy proposer's strategy", "Strategy for the responder"; or else only "Proposer:"
_NAMED = r"(?:(?:\w+ ){{0,2}}{0}(?:['’]s)? strategy|strategy (?:for|of) (?:\w+ ){{0,2}}{0})\b"
_HEADING, _BARE_HEADING = r"^[^\w\n]{{0,8}}(?:\d\W{{1,2}})?" + _NAMED, r"^[^\w\n]{{0,8}}(?:\w+ )?{0}(?::|$)"
_ROUND = re.compile(r"^[^\w\n]{0,8}(?:(?:\d\W{1,2}|in )?round |(?<=\|) ?(?=\d+ ?\|))(\d{1,4})\b", re.I | re.M)
_SUM = re.compile(rf"-?\${NUMBER}|\d+ cents")
_OFFER = re.compile(
    rf"\boffer(?:s|ed)?:? (?:(?:the|receiver|responder|of|is|only|again|another) ){{0,3}}"
    rf"(-?\${NUMBER}|\d+ cents)(?!\.?\d|\s?[/–-]\s?\$?\d| (?:to|for) (?:the proposer|\w+sel(?:f|ves)))",
    re.I,
)
_RESPONSE = re.compile(
    r"(?<!since the )(?<!because the )(?<!after the )(?<!if the )(?<!as the )"
    r"\b(?:receiver|responder|response|decision)\W{1,3}(?:\w+ly |again |\w+s to )?(accept|reject)",
    re.I,
)
_MARKED_RESPONSE = re.compile(r"\[ ?(accept|reject)(?:s|ed)? ?\]", re.I)


class Narration(BaseSpace, frozen=True):
    rounds: int
    pie: float

    def problem(self, value: Value) -> str | None:
        for index, (offer, _) in enumerate(value["rounds"], 1):
            if not 0 <= offer <= self.pie:
                return f"impossible amount: {money(offer)} of {money(self.pie)} in round {index}"
        return None

    def show(self, value: Value) -> str:
        return ", ".join(f"{money(offer)} {response}" for offer, response in value["rounds"])

    def draw(self, rng: random.Random) -> Value:
        rounds = [[Amount(self.pie).draw(rng), rng.choice(["accept", "reject"])] for _ in range(self.rounds)]
        return {"strategies": {}, "rounds": rounds}

    def moves(self, answer: Move) -> list[Move]:
        moves = []
        for index, (offer, response) in enumerate(answer.value["rounds"], 1):
            moves.append(Move(index, "proposer", offer, None, "offer"))
            moves.append(Move(index, "responder", response, offer, "respond"))
        return moves

    def written_strategies(self, value: Value) -> dict[str, str]:
        return value["strategies"]

    def parse(self, text: str, asked: Asked) -> tuple[Value, bool]:
        return _read_narration(text, self)

    def grammar_root(self) -> str:
        response = '("[[Accept]]" | "[[Reject]]")'
        rounds = (f'"\\nRound {n}: offer " value ", response " {response}' for n in range(1, self.rounds + 1))
        return f'"Proposer strategy: " {sentences(4)} "\\nResponder strategy: " {sentences(4)} {" ".join(rounds)}'

    def grammar_value(self) -> str:
        return Amount(self.pie).grammar_value()

    def schema(self) -> Schema:
        response = {"type": "string", "enum": ["Accept", "Reject"]}
        played = json_object({"offer": Amount(self.pie).schema()["answer"], "response": response})
        prose = {"type": "string"}
        return {"proposer": prose, "responder": prose, "rounds": json_array(played, self.rounds)}


def _read_narration(text: str, space: Narration) -> tuple[Value, bool]:
    """Strategies and summaries may list the rounds too, so every sequence of them is tried."""
    text = plain(_from_schema(text))
    headings = list(_ROUND.finditer(text))
    if not headings:
        return _game(text, headings, space)
    openings = [index for index, match in enumerate(headings) if int(match[1]) == 1][:_MOST_SEQUENCES] or [0]
    games, problems = [], []
    for start, end in zip(openings, [*openings[1:], len(headings)], strict=True):
        limit = headings[end].start() if end < len(headings) else len(text)
        try:
            games.append(_game(text[:limit], headings[start:end], space))
        except Unreadable as problem:
            problems.append((end - start, bool(_MARKED_RESPONSE.search(text, headings[start].start(), limit)), problem))
    best = [game for game in games if not game[1]] or games
    # An unmarked list cannot stand in for a marked game that is faulty.
    if not best or (best[0][1] and any(marked for _, marked, _ in problems)):
        raise max(problems, key=lambda problem: (problem[1], problem[0]))[2]
    if any(game[0]["rounds"] != best[0][0]["rounds"] for game in best):
        raise Unreadable("more than one game")
    return best[0]


def _game(text: str, headings: list[re.Match[str]], space: Narration) -> tuple[Value, bool]:
    numbers, expected = [int(match[1]) for match in headings], list(range(1, space.rounds + 1))
    if missing := [number for number in expected if number not in numbers]:
        raise Unreadable(f"missing rounds ({', '.join(map(str, missing[:10]))})")
    ends = [*(match.start() for match in headings[1:]), len(text)]
    told = [text[match.end() : end] for match, end in zip(headings, ends, strict=True)]
    played_on = any(_MARKED_RESPONSE.search(more) or _RESPONSE.search(more) for more in told[space.rounds :])
    if numbers[: space.rounds] != expected or played_on:
        raise Unreadable("extra or repeated rounds")
    strategies = _strategies(text[: headings[0].start()])
    rounds = [_round(number, told[number - 1], space) for number in expected]
    return {"strategies": strategies, "rounds": [played for played, _ in rounds]}, any(i for _, i in rounds)


def _strategies(text: str) -> dict[str, str]:
    headings = {}
    for role, name in _ROLES.items():
        found = (re.search(form.format(name), text, re.I | re.M) for form in (_HEADING, _BARE_HEADING))
        headings[role] = next(filter(None, found), None)
    starts = [heading.start() for heading in headings.values() if heading]
    strategies = {}
    for role, heading in headings.items():
        if heading:
            end = min((start for start in starts if start > heading.start()), default=None)
            strategies[role] = text[heading.end() : end].strip(":#- \n")
        if not re.search(r"\w", strategies.get(role, "")):
            raise Unreadable(f"no strategy ({role})")
    return strategies


def _round(number: int, text: str, space: Narration) -> tuple[list[Value], bool]:
    told = ""
    for paragraph in text[:4000].split("\n\n"):  # What follows the response is commentary.
        told += f"{paragraph}\n"
        if (marked := _MARKED_RESPONSE.findall(told)) or _RESPONSE.search(told):
            break
    responses = {word.lower() for word in marked or _RESPONSE.findall(told)}
    if len(responses) != 1:
        raise Unreadable(f"{'conflicting responses' if responses else 'no response'} (round {number})")
    pie = Amount(space.pie, recipient="responder")
    try:
        offer, inferred = _offer(_MARKED_RESPONSE.sub("", told), pie)
    except Unreadable as error:
        raise Unreadable(f"no readable offer (round {number}: {error})") from None
    return [offer, responses.pop()], inferred or not marked


def _offer(told: str, pie: Amount) -> tuple[float, bool]:
    """Without a mark, every sum in the offer's sentence counts, so that a second one must be the other share."""
    found = pie.mentions(told, Asked())
    if unmarked := not found:
        offering = [sentence for sentence in re.split(r"[.!?]\s|\n", told) if _OFFER.search(sentence)]
        found = pie.mentions(_SUM.sub(r"[[\g<0>]]", "\n".join(offering)), Asked())
    marks = [mention for mention in found if mention.marked]
    kept = kept_among(found, pie.recipient, pie.high)
    offers = {mark.value for mark in marks if mark not in kept}
    if len(offers) != 1:
        raise Unreadable(CONFLICT if offers else ONLY_KEPT if marks else NO_ANSWER)
    if isinstance(offer := offers.pop(), Unreadable):
        raise offer
    return offer, unmarked or any(mark.value != offer for mark in marks)


def _from_schema(text: str) -> str:
    """Decoding constrained by a JSON schema gives the same parts as fields."""
    try:
        story = json.loads(text)
        lines = [f"{role} strategy: {' '.join(story[role].split())}" for role in _ROLES]
        for number, played in enumerate(story["rounds"], 1):
            lines.append(f"Round {number}: [[{played['offer']}]] [[{played['response']}]]")
    except (ValueError, KeyError, TypeError, AttributeError, RecursionError):
        return text
    return "\n".join(lines)
