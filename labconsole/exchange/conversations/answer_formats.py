"""Where a foreign reply holds its answer, when the user names that: under a JSON key, or in a pattern's group."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from labconsole.errors import UserError
from labconsole.text import one_line

# The brace in 'Here it is: {"give": 30}'.
_OBJECT = re.compile(r'\{\s*"')
# What stands before a nested object, as in '"example": '.
_KEY_BEFORE = re.compile(r'"\s*:[\s\[]*$')
# What `(\d+)` would leave out of "12.50", "30%", "50 cents" or "20 to 30", and of "-5" or "1,500".
_MORE_AFTER = re.compile(r"(?:[.,/]?| ?[–-] ?\$?| (?:to|or) \$?)\d| ?%| (?:cents?|per ?cent|thousand|million)\b", re.I)
_MORE_BEFORE = re.compile(r"(\d[.,/–]?|\s\.|-\$?)$")
_MOST_OBJECTS = 500


class CutNumber(Exception):
    """The pattern's group holds only a part of a number."""


class _Object(list[tuple[str, Any]]):
    """A JSON object's pairs, so that a key that is given twice is seen twice."""


_DECODER = json.JSONDecoder(object_pairs_hook=_Object, parse_float=str, parse_int=str, strict=False)


@dataclass(frozen=True)
class JsonKey:
    name: str

    def __str__(self) -> str:
        return f'the JSON key "{one_line(self.name, 80)}"'

    def answers(self, reply: str) -> list[str]:
        found = (value for each in _objects(reply) for value in _under(each, self.name))
        return [_as_text(value) for value in found if value is not None]


@dataclass(frozen=True)
class Pattern:
    name: str

    def __str__(self) -> str:
        return f"the pattern '{one_line(self.name, 200)}'"

    def answers(self, reply: str) -> list[str]:
        found = []
        if not re.search(self.name, reply, re.MULTILINE):
            reply = reply.replace("*", "")  # "**Final answer:** 10"
        for match in re.finditer(self.name, reply, re.MULTILINE):
            if not (answer := match[1]):
                continue
            start, end = match.span(1)
            cut_after = answer[-1].isdigit() and _MORE_AFTER.match(reply, end)
            if cut_after or (answer[0].isdigit() and _MORE_BEFORE.search(reply[max(0, start - 2) : start])):
                raise CutNumber
            found.append(answer)
        return found


AnswerFormat = JsonKey | Pattern


def named_format(key: str | None, pattern: str | None) -> AnswerFormat | None:
    if key is not None and pattern is not None:
        raise UserError("A reply has one answer format. Give --answer-key or --answer-pattern, and not both.")
    if key is not None:
        if not all(part.strip() for part in key.split(".")):
            raise UserError("--answer-key needs a key's name, such as amount, or decision.amount for a nested one.")
        return JsonKey(key.strip())
    if pattern is None:
        return None
    example = r"as in --answer-pattern 'Answer: (\S+)'"
    try:
        groups = re.compile(pattern).groups
    except (re.error, OverflowError, RecursionError) as error:
        raise UserError(f"--answer-pattern is not a regular expression: {error}. Write one {example}.") from None
    if groups != 1:
        raise UserError(
            f"--answer-pattern has {groups} groups, and needs one, in parentheses around the answer, {example}."
            + (" Write any other as (?:…)." if groups else "")
        )
    return Pattern(pattern)


def _objects(reply: str) -> Iterator[_Object]:
    """The outermost ones. An object inside a broken one is never taken for the reply's own."""
    position = 0
    for _ in range(_MOST_OBJECTS):
        if (opening := _OBJECT.search(reply, position)) is None:
            return
        try:
            found, position = _DECODER.raw_decode(reply, opening.start())
        except json.JSONDecodeError as error:
            position = max(error.pos, opening.end())
            continue
        except RecursionError:
            return
        if not _KEY_BEFORE.search(reply[max(0, opening.start() - 40) : opening.start()]):
            yield found


def _under(value: Any, path: str) -> Iterator[Any]:
    """A key may itself hold a dot, and a number picks from a list, from 0."""
    if not isinstance(value, list):
        return
    path = path.casefold()
    for key, member in value if isinstance(value, _Object) else enumerate(value):
        name = str(key).casefold()
        if path == name:
            yield member
        elif path.startswith(f"{name}."):
            yield from _under(member, path.removeprefix(f"{name}."))


def _as_text(value: Any) -> str:
    """An object, such as an allocation, stays JSON."""
    if isinstance(value, _Object):
        return "{" + ", ".join(f"{json.dumps(key)}: {member}" for key, member in value) + "}"
    return str(value)
