"""One of a few named options."""

import random
import re

from labconsole.games.spaces.base import BaseSpace, Schema, Value, marked_answer, one_of
from labconsole.games.spaces.cues import stance
from labconsole.games.spaces.cues.marks import CONFLICT, NO_ANSWER, Mark, Unreadable, bare, marks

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

    def parse(self, text: str) -> tuple[Value, bool]:
        return _read_option(marked_answer(text), self)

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


def _option(content: str, space: Options) -> str | None:
    word = " ".join(content.strip("\"'“”‘’.! ").lower().split())
    if word not in space.values:  # "the Push card", "accepted"
        word = re.sub(r"^(the|option|answer:|i) |['’\"”]? card$|(?<=pt|ct)(ed|s)$", "", word)
    return word if word in space.values else None


def _read_option(text: str, space: Options) -> tuple[str, bool]:
    named = _named(text, space)
    refused = {option for mark, option in named if stance.is_negated(mark)}
    own = [(mark, option) for mark, option in named if not stance.is_negated(mark) and not stance.is_mentioned(mark)]
    if not own:
        if option := _option(bare(text), space):
            return option, False
        raise Unreadable(NO_ANSWER)
    several = len({option for _, option in named} - refused) > 1
    chosen = _concluded(own) if several else {option for _, option in own}
    alternatives = re.findall(r"^ or (\w+)", own[-1][0].after)
    unmarked = [*stance.declared_unmarked([mark for mark, _ in own]), *alternatives]
    stated = {_option(word, space) for word in unmarked} - {None}
    unclear = refused and not any(stance.is_declared(mark) for mark, _ in own)
    if len(chosen) != 1 or chosen & refused or stated - chosen or unclear:
        raise Unreadable(CONFLICT)
    return chosen.pop(), several or bool(refused)


def _named(text: str, space: Options) -> list[tuple[Mark, str]]:
    named = []
    for mark in marks(text, space.values):
        if option := _option(mark.content, space):
            named.append((mark, option))
        elif mark.double and not mark.content.startswith("$"):  # A sum is the offer that it answers.
            both = sum(value in mark.content.lower() for value in space.values) > 1
            raise Unreadable(CONFLICT if both else f"off the option list ({', '.join(space.labels)})")
    return named


def _concluded(own: list[tuple[Mark, str]]) -> set[str]:
    """Where several options are marked, those that the reply declares or names after its last declaration."""
    declared = [index for index, (mark, _) in enumerate(own) if stance.is_declared(mark)]
    if not declared:
        return set()
    # Single brackets may only name the options while a reply deliberates. Double ones are always answers.
    return {
        option
        for index, (mark, option) in enumerate(own)
        if mark.double or index in declared or (index > declared[-1] and not stance.is_conditional(mark))
    }
