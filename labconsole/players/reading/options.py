"""Reads one of a few named options."""

import re

from labconsole.games.spaces import Options
from labconsole.players.reading.marks import CONFLICT, NO_ANSWER, Unreadable, bare, marks


def _option(content: str, space: Options) -> str | None:
    word = " ".join(content.strip("\"'“”‘’.! ").lower().split())
    word = word if word in space.values else re.sub(r"^(the|option|answer:) |['’\"”]? card$", "", word)
    return word if word in space.values else None


def read_option(text: str, space: Options) -> tuple[str, bool]:
    found = marks(text)
    chosen: set[str] = set()
    refused: set[str] = set()
    for mark in found:
        option = _option(mark.content, space)
        if option:
            (refused if mark.negated else chosen).add(option)
        elif mark.double:
            both = sum(value in mark.content.lower() for value in space.values) > 1
            raise Unreadable(CONFLICT if both else f"off the option list ({', '.join(space.labels)})")
    if len(chosen) > 1 or chosen & refused:
        raise Unreadable(CONFLICT)
    if chosen:
        return chosen.pop(), bool(refused)
    if option := _option(bare(text), space):
        return option, False
    raise Unreadable(NO_ANSWER)
