"""One of a few named options."""

import random
import re
from collections.abc import Sequence
from functools import cache, partial
from typing import Self

from msgspec import structs

from labconsole.games.presentation import FIXED, InOrder, Presentation
from labconsole.games.spaces.base import BaseSpace, Move, Schema, Value, marked_answer, one_of
from labconsole.games.spaces.parsing.choosing import choose
from labconsole.games.spaces.parsing.marks import CONFLICT, NO_ANSWER, Asked, Content, Unreadable, bare, mentions

_MOST_KEYS = 9


class Options(BaseSpace, frozen=True):
    labels: tuple[str, ...]
    letters: tuple[str, ...] = ()
    """What one subject is shown in place of each label."""
    order: tuple[int, ...] = ()
    """The labels' places in the order that one subject is shown them, where that is drawn or reversed."""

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

    def presented(self, shown: Presentation) -> Self:
        letters = tuple(map(shown.name, self.labels)) if shown.letters else ()
        order = () if shown.order == FIXED else tuple(shown.places(len(self.labels)))
        return structs.replace(self, letters=letters, order=order)

    def _as_listed(self, names: Sequence[str]) -> Sequence[str]:
        return InOrder(names, self.order) if self.order else names

    @property
    def listed_first(self) -> Value:
        return next(iter(self._as_listed(self.values)))

    def say(self, value: Value) -> str:
        return f"[[{(self.letters or self.labels)[self.values.index(value)]}]]"

    def columns(self, move: Move) -> dict[str, Value]:
        own = super().columns(move)
        if self.order or self.letters:
            own["options_shown"] = ", ".join(self._as_listed(self.letters or self.labels))
        if move.value in self.values:
            own["option_position"] = list(self._as_listed(self.values)).index(move.value) + 1
        return own

    def facts(self) -> dict[str, Value]:
        keyed = [f"{letter} for {label}" for letter, label in zip(self.letters, self.labels, strict=False)]
        shown = {"choices": self.letters or self.labels, "option_names": self.labels, "keyed_options": keyed}
        return {name: self._as_listed(items) if items else items for name, items in shown.items()}

    def parse(self, text: str, asked: Asked) -> tuple[Value, bool]:
        if self.letters:
            shown = Options(self.letters)
            letter, inferred = shown.parse(text, asked)
            return self.values[shown.values.index(letter)], inferred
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
        return {"answer": {"type": "string", "enum": list(self._as_listed(self.letters or self.labels))}}

    def keys(self) -> dict[str, tuple[str, str]]:
        if len(self.labels) > _MOST_KEYS:
            return {}
        shown = [f"{letter} ({label})" for letter, label in zip(self.letters, self.labels, strict=False)]
        return {str(key): pair for key, pair in enumerate(zip(shown or self.labels, self.labels, strict=True), 1)}

    def expectation(self) -> str:
        return " or ".join(self.labels)

    def parse_typed(self, typed: str) -> Value:
        """A name, or else a place in the list."""
        if typed.lower() in self.values:
            return typed.lower()
        if typed.upper() in self.letters:
            return self.values[self.letters.index(typed.upper())]
        return {str(place): value for place, value in enumerate(self.values, 1)}.get(typed)


@cache
def _naming(labels: tuple[str, ...]) -> re.Pattern[str]:
    """Finds an option's name in a sentence. One such as A must be in its own case, or "a" would be it."""
    names = [re.escape(label) if len(label) < 3 else f"(?i:{re.escape(label)})" for label in labels]
    return re.compile(rf"(?<!\w)(?:{'|'.join(sorted(names, key=len, reverse=True))})(?!\w)")
