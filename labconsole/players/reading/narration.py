"""Reads two strategies and every round from one narrator's account of an ultimatum game."""

import json
import re

from labconsole.games.spaces import Amount, Narration, Value
from labconsole.players.reading.amounts import NUMBER, read_amount
from labconsole.players.reading.marks import NO_ANSWER, Unreadable, plain

_MOST_SEQUENCES = 10
_ROLES = {"proposer": "proposer", "responder": "(?:responder|receiver)"}
_HEADING = (
    r"^[^\w\n]{{0,8}}(?:\d\W{{1,2}})?(?:(?:\w+ ){{0,2}}{0}(?:['’]s)? strategy|strategy (?:for|of) (?:\w+ ){{0,2}}{0})\b"
)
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


def read_narration(text: str, space: Narration) -> tuple[Value, bool]:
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
    starts = {}
    for role, name in _ROLES.items():
        heading = re.search(_HEADING.format(name), text, re.I | re.M) or re.search(
            rf"^[^\w\n]{{0,8}}(?:\w+ )?{name}(?::|$)", text, re.I | re.M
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
            offer, inferred = _unmarked_offer(told, pie), True
    except Unreadable as error:
        raise Unreadable(f"no readable offer (round {number}: {error})") from None
    return [offer, responses.pop()], inferred or not marked


def _unmarked_offer(told: str, pie: Amount) -> float:
    """Every sum in the offer's sentence is marked, so that a second one must be the other share."""
    sentences = [sentence for sentence in re.split(r"[.!?]\s|\n", told) if _OFFER.search(sentence)]
    return read_amount("\n".join(_SUM.sub(r"[[\g<0>]]", sentence) for sentence in sentences), pie, narrated=True)[0]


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
