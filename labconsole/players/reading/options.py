"""Reads one of a few named options."""

import re

from labconsole.games.spaces import Options
from labconsole.players.reading import stance
from labconsole.players.reading.marks import CONFLICT, NO_ANSWER, Mark, Unreadable, bare, marks


def _option(content: str, space: Options) -> str | None:
    word = " ".join(content.strip("\"'“”‘’.! ").lower().split())
    word = (
        word if word in space.values else re.sub(r"^(the|option|answer:|i) |['’\"”]? card$|(?<=pt|ct)(ed|s)$", "", word)
    )
    return word if word in space.values else None


def read_option(text: str, space: Options) -> tuple[str, bool]:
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
