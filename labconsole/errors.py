"""The one error that reaches users, and help for mistyped names."""

from collections.abc import Iterable, Sequence
from difflib import get_close_matches


class UserError(Exception):
    """Something the user can put right. The message names the cause and the remedy."""


def nearest(typed: object, valid: Iterable[str]) -> str:
    """A sentence that points to the closest valid name, or lists them."""
    names = list(dict.fromkeys(valid))
    by_lower = {name.lower(): name for name in names}
    word = str(typed).lower()[:80]
    close = get_close_matches(word, by_lower, n=1) or [name for name in by_lower if word and word in name]
    if close:
        return f"Did you mean '{by_lower[close[0]]}'?"
    return f"Choose from: {listed_briefly(names, 30)}."


def listed_briefly(items: Sequence[object], most: int) -> str:
    """Says how many it leaves out."""
    shown = ", ".join(map(str, items[:most]))
    return shown if len(items) <= most else f"{shown} and {len(items) - most:,} more"
