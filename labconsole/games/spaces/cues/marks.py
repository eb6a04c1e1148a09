"""Finds what a reply marks with [[ ]] or [ ]."""

import re
from collections.abc import Collection
from dataclasses import dataclass

NO_ANSWER = "no answer"
CONFLICT = "conflicting answers"

_DOUBLE = re.compile(r"\[ ?\[([^\[\]]{0,300})\] ?\]")
_SINGLE = re.compile(r"\[([^\[\]]{0,300})\](?!\(http)")
_DECORATION = re.compile(r"\\(?:text|textbf|mathbf|boxed)\{([^{}]{0,80})\}|[*`\\]|__")
_PLACEHOLDER = re.compile(
    r"[$<]*(?:[xyn]{1,3}|\.\.\.|…|_*|(?:your |my |the )?(?:amount|number|choice|option|answer|value|card|rating))>?",
    re.I,
)
_SENTENCE_END = re.compile(r"(?<!e\.g)[.!?]\s|\n")
_CONTEXT = 120
_LONGEST_CUE = 72
_MOST_MARKS = 200
"""More is a model that is stuck repeating itself, and weighing each one's words would stall the run."""


class Unreadable(Exception):
    """The message is the reason."""


@dataclass(slots=True)
class Mark:
    content: str
    before: str
    """The words since the previous mark."""
    after: str
    """The words up to the next mark."""
    lead: str
    """Its sentence so far, with any marks in it."""
    last: bool
    double: bool


def plain(text: str) -> str:
    """Without Markdown's and LaTeX's decoration."""
    return (
        _DECORATION.sub(lambda match: (match.group(1) or "").replace("\\", ""), text)
        .replace("\u00a0", " ")
        .replace("−", "-")
    )


def marks(text: str, options: Collection[str] = ()) -> list[Mark]:
    """The double marks; else the single ones. An option is no placeholder, even if it is called X."""

    def echoed(content: str) -> bool:
        return bool(_PLACEHOLDER.fullmatch(content)) and content.lower() not in options

    text = plain(text)
    for pattern in (_DOUBLE, _SINGLE):
        found = [match for match in pattern.finditer(text) if not echoed(match.group(1).strip())]
        if len(found) > _MOST_MARKS:
            raise Unreadable(f"too many marks (over {_MOST_MARKS})")
        if found:
            starts = [*(match.start() for match in found[1:]), len(text)]
            ends = [0, *(match.end() for match in found)]
            return [
                Mark(
                    match.group(1).strip(),
                    text[max(ends[index], match.start() - _CONTEXT) : match.start()],
                    text[match.end() : min(starts[index], match.end() + _CONTEXT)],
                    _SENTENCE_END.split(text[max(0, match.start() - 3 * _CONTEXT) : match.start()])[-1],
                    last=match is found[-1],
                    double=pattern is _DOUBLE,
                )
                for index, match in enumerate(found)
            ]
    return []


def ending(cue: re.Pattern[str], words: str) -> re.Match[str] | None:
    """Searches only the last few words, which is several times quicker for a cue that must end them."""
    return cue.search(words, max(0, len(words) - _LONGEST_CUE))


def bare(text: str) -> str:
    """A reply that may be nothing but the value."""
    return plain(text).strip().rstrip(".!").strip("\"'“”‘’ ") if len(text) < 80 else ""
