"""Constrained decoding: a space as a llama.cpp grammar or a JSON schema."""

import json
from functools import lru_cache
from typing import Any

from labconsole.games.spaces import Allocation, Amount, Narration, Options, Prose, Several, Space

_SENTENCE = r'sentence ::= [A-Z] ([^\[\]{}<.!?\n] | "." [0-9]){3,200} [.!?]'
_OPEN_ENDED = 1e11


@lru_cache(maxsize=256)
def constraint(kind: str, space: Space, explained: bool) -> dict[str, Any]:
    """The fields to add to a request."""
    if kind == "grammar":
        lead = f'{_prose(2)} " " ' if explained else ""
        return {"grammar": f"root ::= {lead}{_rule(space)}\nvalue ::= {_value(space)}\n{_SENTENCE}"}
    fields = _fields(space)
    return json_reply({"explanation": {"type": "string"}} | fields if explained else fields) if fields else {}


def json_reply(fields: dict[str, Any]) -> dict[str, Any]:
    schema = {"name": "answer", "strict": True, "schema": _object(fields)}
    return {"response_format": {"type": "json_schema", "json_schema": schema}}


def _prose(sentences: int) -> str:
    return f'sentence (" " sentence){{0,{sentences - 1}}}'


def _rule(space: Space) -> str:
    match space:
        case Prose():
            return _prose(space.sentences)
        case Several():
            return f'value ("\\n" value){{{space.count - 1}}}'
        case Narration():
            response = '("[[Accept]]" | "[[Reject]]")'
            rounds = (f'"\\nRound {n}: offer " value ", response " {response}' for n in range(1, space.rounds + 1))
            return f'"Proposer strategy: " {_prose(4)} "\\nResponder strategy: " {_prose(4)} {" ".join(rounds)}'
        case _:
            return "value"


def _value(space: Space) -> str:
    match space:
        case Several():
            return _value(space.each)
        case Narration():
            return _value(Amount(space.pie))
        case Amount() if space.high > _OPEN_ENDED:
            return '"[[$" [0-9]{1,9} ("." [0-9]{1,2})? "]]"'
        case Amount() | Allocation():
            return " | ".join(json.dumps(space.say(value), ensure_ascii=False) for value in space.grid())
        case Options():
            return " | ".join(json.dumps(space.say(value), ensure_ascii=False) for value in space.values)
        case _:
            return "sentence"


def _object(fields: dict[str, Any]) -> dict[str, Any]:
    return {"type": "object", "properties": fields, "required": list(fields), "additionalProperties": False}


def _array(items: dict[str, Any], count: int) -> dict[str, Any]:
    return {"type": "array", "items": items, "minItems": count, "maxItems": count}


def _fields(space: Space) -> dict[str, Any]:
    match space:
        case Amount(listed=True):
            return {"answer": {"type": "number", "enum": space.grid()}}
        case Amount():
            kind = "integer" if space.whole else "number"
            return {"answer": {"type": kind, "minimum": space.low, "maximum": space.high}}
        case Options():
            return {"answer": {"type": "string", "enum": list(space.labels)}}
        case Allocation():
            points = _fields(Amount(space.total, unit="points", listed=space.listed))["answer"]
            return dict.fromkeys(space.keys, points)
        case Several():
            return {"rounds": _array(_object(_fields(space.each)), space.count)}
        case Narration():
            response = {"type": "string", "enum": ["Accept", "Reject"]}
            played = _object({"offer": _fields(Amount(space.pie))["answer"], "response": response})
            prose = {"type": "string"}
            return {"proposer": prose, "responder": prose, "rounds": _array(played, space.rounds)}
        case Prose():
            return {}
