"""Reads two strategies and every round from one narrator's account of an ultimatum game."""

import json
import re

from labconsole.games.spaces import Amount, Narration, Value
from labconsole.players.reading.amounts import NUMBER, read_amount
from labconsole.players.reading.marks import NO_ANSWER, Unreadable, plain

_ROLES = {"proposer": "proposer", "responder": "(?:responder|receiver)"}
_HEADING = (
    r"^[^\w\n]{{0,8}}(?:\d\W{{1,2}})?(?:(?:\w+ ){{0,2}}{0}(?:['’]s)? strategy|strategy (?:for|of) (?:\w+ ){{0,2}}{0})\b"
)
_ROUND = re.compile(r"^[^\w\n]{0,8}round (\d{1,4})\b", re.I | re.M)
_OFFER = re.compile(
    rf"\boffer(?:s|ed)?:? (?:(?:the|receiver|responder|of|is|only|again|another) ){{0,3}}"
    rf"(-?\${NUMBER}|\d+ cents)(?!\.?\d|\s?[/–-]\s?\$?\d| (?:to|for) (?:the proposer|\w+sel(?:f|ves)))",
    re.I,
)
_RESPONSE = re.compile(r"\b(?:receiver|responder|response|decision)\W{1,3}(?:\w+ly |again )?(accept|reject)", re.I)
_MARKED_RESPONSE = re.compile(r"\[ ?(accept|reject)(?:s|ed)? ?\]", re.I)


def read_narration(text: str, space: Narration) -> tuple[Value, bool]:
    text = plain(_from_schema(text))
    headings = list(_ROUND.finditer(text))
    # A strategy may have headings for rounds too; the game is the last sequence of them.
    opening = max((index for index, match in enumerate(headings) if int(match[1]) == 1), default=len(headings))
    headings = headings[opening:]
    numbers = [int(match[1]) for match in headings]
    missing = [number for number in range(1, space.rounds + 1) if number not in numbers]
    if missing:
        raise Unreadable(f"missing rounds ({', '.join(map(str, missing[:10]))})")
    if numbers != list(range(1, space.rounds + 1)):
        raise Unreadable("extra or repeated rounds")
    strategies = _strategies(text[: headings[0].start()])
    ends = [*(match.start() for match in headings[1:]), len(text)]
    rounds = [_round(n, text[m.end() : end], space) for n, m, end in zip(numbers, headings, ends, strict=True)]
    return {"strategies": strategies, "rounds": [played for played, _ in rounds]}, any(i for _, i in rounds)


def _strategies(text: str) -> dict[str, str]:
    starts = {}
    for role, name in _ROLES.items():
        heading = re.search(_HEADING.format(name), text, re.I | re.M) or re.search(
            rf"^[^\w\n]{{0,8}}(?:\w+ )?{name}:", text, re.I | re.M
        )
        if not heading:
            raise Unreadable(f"no strategy ({role})")
        starts[role] = heading
    strategies = {}
    for role, heading in starts.items():
        end = min((other.start() for other in starts.values() if other.start() > heading.start()), default=None)
        strategies[role] = text[heading.end() : end].strip(":#- \n")
        if not re.search(r"\w", strategies[role]):
            raise Unreadable(f"no strategy ({role})")
    return strategies


def _round(number: int, text: str, space: Narration) -> tuple[list[Value], bool]:
    told = ""
    for paragraph in text[:4000].split("\n\n"):  # What follows the response is commentary.
        told += f"{paragraph}\n"
        if marked := _MARKED_RESPONSE.findall(told):
            break
        if _RESPONSE.search(told):
            break
    responses = {word.lower() for word in marked or _RESPONSE.findall(told)}
    if len(responses) != 1:
        raise Unreadable(f"{'conflicting responses' if responses else 'no response'} (round {number})")
    pie = Amount(space.pie, recipient="responder")
    told = re.sub(r"\[+ ?(accept|reject)\w* ?\]+", "", told, flags=re.I)
    try:
        try:
            offer, inferred = read_amount(told, pie, narrated=True)
        except Unreadable as error:
            if str(error) != NO_ANSWER:
                raise
            offer, inferred = read_amount(" ".join(f"[[{said}]]" for said in _OFFER.findall(told)), pie)[0], True
    except Unreadable as error:
        raise Unreadable(f"no readable offer (round {number}: {error})") from None
    return [offer, responses.pop()], inferred or not marked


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
