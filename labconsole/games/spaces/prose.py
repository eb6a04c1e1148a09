"""Free text: a greeting, a written strategy or a message."""

import random

from labconsole.games.spaces.base import BaseSpace, Move, Value, sentences


class Prose(BaseSpace, frozen=True):
    sentences: int = 2
    """The most that constrained decoding allows."""

    def say(self, value: Value) -> str:
        return str(value)

    def draw(self, rng: random.Random) -> Value:
        return ""

    def columns(self, move: Move) -> dict[str, Value]:
        return {"value": None, "given": move.given}

    def parse(self, text: str) -> tuple[Value, bool]:
        return text, False

    def grammar_root(self) -> str:
        return sentences(self.sentences)

    def expectation(self) -> str:
        return "your own words"

    def parse_typed(self, typed: str) -> Value:
        return typed
