"""One of a few named options."""

import random
import re
from functools import cache, partial

from labconsole.games.spaces.base import BaseSpace, Schema, Value, marked_answer, one_of
from labconsole.games.spaces.parsing.choosing import choose
from labconsole.games.spaces.parsing.marks import CONFLICT, NO_ANSWER, Asked, Content, Unreadable, bare, mentions

_MOST_KEYS = 9


class Options(BaseSpace, frozen=True):
    labels: tuple[str, ...]

    answer_form = "the option's name in double square brackets, like [[x]]"
    settles_its_round = True

    @property
    def values(self) -> list[str]:
        return [label.lower() for label in self.labels]

    def problem(self, value: Value) -> str | None:
        return None if value in self.values else f"off the option list ({', '.join(self.labels)})"

    def show(self, value: Value) -> str:
        return self.labels[self.values.index(value)]

    def draw(self, rng: random.Random) -> Value:
        return rng.choice(self.values)

    def facts(self) -> dict[str, Value]:
        return {"choices": self.labels}

    def parse(self, text: str, asked: Asked) -> tuple[Value, bool]:
        if found := mentions(marked_answer(text), asked, partial(self._in_mark, asked), _naming(self.labels)):
            return choose(found, asked)
        if option := self._alone(bare(text)):
            return option, False
        raise Unreadable(NO_ANSWER)

    def _in_mark(self, asked: Asked, content: str, double: bool) -> Content | None:
        if option := self._alone(content):
            return "", option, ""
        if not double or content.startswith("$"):  # A sum is the offer that it answers.
            return None
        named = list(_naming(self.labels).finditer(content))
        if len(named) == 1 and asked.english:  # "[[I play Push]]"
            return content[: named[0].start()], self._alone(named[0][0]), content[named[0].end() :]
        raise Unreadable(CONFLICT if len(named) > 1 else f"off the option list ({', '.join(self.labels)})")

    def _alone(self, content: str) -> str | None:
        word = " ".join(content.strip("\"'“”‘’.! ").lower().split())
        if word not in self.values:  # "the Push card", "accepted"
            word = re.sub(r"^(the|option|answer:|i) |['’\"”]? card$|(?<=pt|ct)(ed|s)$", "", word)
        return word if word in self.values else None

    def grammar_value(self) -> str:
        return one_of([self.say(value) for value in self.values])

    def schema(self) -> Schema:
        return {"answer": {"type": "string", "enum": list(self.labels)}}

    def keys(self) -> dict[str, tuple[str, str]]:
        if len(self.labels) > _MOST_KEYS:
            return {}
        return {str(key): (label, label) for key, label in enumerate(self.labels, 1)}

    def expectation(self) -> str:
        return " or ".join(self.labels)

    def parse_typed(self, typed: str) -> Value:
        """A name, or else a place in the list."""
        if typed.lower() in self.values:
            return typed.lower()
        return {str(place): value for place, value in enumerate(self.values, 1)}.get(typed)


@cache
def _naming(labels: tuple[str, ...]) -> re.Pattern[str]:
    """Finds an option's name in a sentence. One such as A must be in its own case, or "a" would be it."""
    names = [re.escape(label) if len(label) < 3 else f"(?i:{re.escape(label)})" for label in labels]
    return re.compile(rf"(?<!\w)(?:{'|'.join(sorted(names, key=len, reverse=True))})(?!\w)")
