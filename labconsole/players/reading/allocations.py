"""Reads points allocated in JSON, as loosely as models write it."""

import re
from functools import cache

from labconsole.games.spaces import Allocation, Several
from labconsole.players.reading.marks import CONFLICT, NO_ANSWER, Unreadable, plain

_OBJECT = re.compile(r"\{([^{}]{0,20000})\}")
_QUOTED = r"\"[^\"]*\"|'[^'\n]{0,60}'"
_PAIR = re.compile(rf"(?:^|[,\n])[ \t]*({_QUOTED}|\w[\w ]{{0,40}})[ \t]*:\s{{0,40}}({_QUOTED}|[^,\n]*)(,\d)?")
_POINTS = re.compile(r"\[{0,2}(-?(?:\d{1,15}(?:\.\d*)?|\.\d+))\]{0,2}(?: ?points?)?", re.I | re.A)
_PLACEHOLDER = re.compile(r"[a-z]|<[^>]*>|\.\.\.|…|_+|\[+[a-z ]+\]+|points|number", re.I)
_SYNONYMS = {"self": "self|myself|yourself|me", "other": "other|others|otherperson|otherplayer"}


@cache
def _key(name: str) -> re.Pattern[str]:
    squeezed = re.sub(r"[\W_]", "", name.lower())
    core = _SYNONYMS.get(squeezed, re.escape(squeezed))
    return re.compile(rf"(?:points(?:for|to|in)?)?(?:asset|account)?(?:{core})(?:points)?")


def _objects(text: str, space: Allocation) -> list[tuple[list[float], str]]:
    """Each allocation, with the round that it claims to be for."""
    found = []
    for body in _OBJECT.findall(plain(text).replace("“", '"').replace("”", '"')):
        pairs = [
            (re.sub(r"[\W_]", "", key.lower()), value.split("//")[0].strip().strip("\"' ") + comma)
            for key, value, comma in _PAIR.findall(body)
        ]
        stated = [{value for key, value in pairs if _key(name).fullmatch(key)} for name in space.keys]
        if not any(stated) or all(_PLACEHOLDER.fullmatch(value) for values in stated for value in values):
            continue
        if not all(stated):
            raise Unreadable(f"incomplete (needs {' and '.join(space.keys)})")
        if any(len(values) > 1 for values in stated):
            raise Unreadable(CONFLICT)
        numbers = [_POINTS.fullmatch(values.pop()) for values in stated]
        if not all(numbers):
            raise Unreadable("not a number")
        found.append(([float(n[1]) + 0.0 for n in numbers if n], dict(pairs).get("round", "")))
    if not found:
        raise Unreadable(NO_ANSWER)
    return found


def read_allocation(text: str, space: Allocation) -> list[float]:
    first, *others = (points for points, _ in _objects(text, space))
    if any(points != first for points in others):
        raise Unreadable(CONFLICT)
    return first


def read_several(text: str, space: Several) -> list[list[float]]:
    found = _objects(text, space.each)
    numbers = [number for _, number in found] if any(number for _, number in found) else _labels(text, len(found))
    expected = [str(number) for number in range(1, len(found) + 1)]
    if sorted(numbers) != sorted(expected):
        raise Unreadable("rounds missing or repeated")
    by_round = dict(zip(numbers, found, strict=True))
    return [by_round[number][0] for number in expected]


def _labels(text: str, count: int) -> list[str]:
    """Round numbers written before the objects; without a full set, their order."""
    labels = re.findall(r"round[ _]?(\d{1,4})\W{0,8}\{", text, re.I)
    return labels if len(labels) == count else [str(number) for number in range(1, count + 1)]
