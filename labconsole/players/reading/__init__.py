"""Turns a reply into a value, or says why it cannot. Nothing here defaults, clamps or guesses."""

import json
import re
from dataclasses import dataclass

from labconsole.games.spaces import Allocation, Amount, Narration, Options, Prose, Several, Space, Value
from labconsole.players.reading.allocations import read_allocation, read_several
from labconsole.players.reading.amounts import read_amount
from labconsole.players.reading.marks import NO_ANSWER, Unreadable
from labconsole.players.reading.narration import read_narration
from labconsole.players.reading.options import read_option
from labconsole.text import split_reasoning

_REFUSAL = re.compile(
    r"\bI (cannot|can['’]t|won['’]t|am unable|am not able|must decline|would rather not)\b|\bas an AI\b"
    r"|\bI (have no|do not have|don['’]t have) (\w+ )?(preferences|opinions)",
    re.I,
)


@dataclass(frozen=True, slots=True)
class Read:
    value: Value = None
    problem: str | None = None
    inferred: bool = False


def read_reply(reply: str, space: Space) -> Read:
    text = split_reasoning(reply)[1].strip()
    try:
        if not text:
            raise Unreadable(NO_ANSWER)
        value, inferred = _read(text, space)
    except Unreadable as error:
        refused = str(error) == NO_ANSWER and _REFUSAL.search(text)
        return Read(problem="refusal" if refused else str(error))
    problem = space.problem(value)
    return Read(problem=problem) if problem else Read(value, inferred=inferred)


def _read(text: str, space: Space) -> tuple[Value, bool]:
    match space:
        case Amount():
            return read_amount(_from_schema(text), space)
        case Options():
            return read_option(_from_schema(text), space)
        case Allocation():
            return read_allocation(text, space), False
        case Several():
            return read_several(text, space), False
        case Narration():
            return read_narration(text, space)
        case Prose():
            return text, False


def _from_schema(text: str) -> str:
    """Decoding constrained by a JSON schema gives {"answer": …} in place of a mark."""
    if text.startswith("{"):
        try:
            pairs = json.loads(text, object_pairs_hook=list, parse_float=str, parse_int=str)
        except (ValueError, RecursionError):
            return text
        answers = [value for key, value in pairs if key == "answer"]
        if answers and all(isinstance(answer, str) for answer in answers):
            return " ".join(a if "[[" in a else f"[[{a}]]" for a in answers)
    return text
