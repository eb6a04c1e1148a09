"""Free text: a greeting, a written strategy or a message."""

import random

from labconsole.errors import UserError
from labconsole.games.spaces.base import BaseSpace, Move, Value, sentences
from labconsole.games.spaces.parsing.marks import Asked
from labconsole.text import literal


class Prose(BaseSpace, frozen=True):
    sentences: int = 2
    """The most that constrained decoding allows."""
    limit: int = 0
    """For a message to other seats, its most characters. A person may leave one empty."""

    def say(self, value: Value) -> str:
        return str(value)

    def draw(self, rng: random.Random) -> Value:
        return ""

    def typical(self, rng: random.Random) -> Value:
        return "…" if self.limit else ""

    def columns(self, move: Move) -> dict[str, Value]:
        return {"value": None, "given": move.given}

    def facts(self) -> dict[str, Value]:
        return {"most_characters": self.limit}

    def parse(self, text: str, asked: Asked) -> tuple[Value, bool]:
        """A long message is cut, since asking again would select against talkative models."""
        if not self.limit:
            return text, False
        # On one line, so that no part of it can pass for the experimenter's next paragraph.
        flat = literal(" ".join(text.split()))
        return (flat if len(flat) <= self.limit else flat[: self.limit - 1] + "…"), False

    def grammar_root(self) -> str:
        return sentences(self.sentences)

    def expectation(self) -> str:
        return f"up to {self.limit} characters, or nothing" if self.limit else "your own words"

    def parse_typed(self, typed: str) -> Value:
        return typed

    def read_typed(self, typed: str) -> Value:
        if not self.limit:
            return super().read_typed(typed)
        if len(typed.strip()) > self.limit:
            raise UserError(f"A message has at most {self.limit} characters.")
        return self.parse(typed, Asked())[0]
