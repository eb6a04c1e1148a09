"""Constrained decoding: a space as a llama.cpp grammar or a JSON schema."""

from functools import lru_cache

from labconsole.games.presentation import DOLLARS, from_dollars
from labconsole.games.spaces import Space
from labconsole.games.spaces.base import SENTENCE, Schema, json_object, sentences


@lru_cache(maxsize=256)
def constraint(kind: str, space: Space, explained: bool, own_line: bool = False, unit: str = DOLLARS) -> Schema:
    """The fields to add to a request."""
    if kind == "grammar":
        gap = "\\n" if own_line else " "
        lead = f'{sentences(2)} "{gap}" ' if explained else ""
        rules = f"root ::= {lead}{space.grammar_root()}\nvalue ::= {space.grammar_value()}\n{SENTENCE}"
        return {"grammar": from_dollars(rules, unit)}
    fields = space.schema()
    if not fields:
        return {}
    if explained:
        fields = {"explanation": {"type": "string"}} | fields
    return json_reply(fields)


def json_reply(fields: Schema) -> Schema:
    schema = {"name": "answer", "strict": True, "schema": json_object(fields)}
    return {"response_format": {"type": "json_schema", "json_schema": schema}}
