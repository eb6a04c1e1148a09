"""The JSON values of a file that is one document or JSON Lines, each with its place."""

import json
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any, Protocol, TypeVar

from labconsole import files
from labconsole.errors import UserError
from labconsole.exchange.packages import conversations_in, is_package

LARGEST_FILE = 250_000_000
T = TypeVar("T")
Item = tuple[str, Any]
"""Where a value stands, as in `line 3`, and the value."""


class Track(Protocol):
    """Shows progress while the items are gone through."""

    def __call__(self, items: Iterable[T], total: int, doing: str) -> Iterable[T]: ...


def read_items(path: Path, track: Track) -> Iterator[Item]:
    """A file that is one document gives one item, with no place."""
    with suppress(OSError):  # Reading it names the cause.
        if (size := path.stat().st_size) > LARGEST_FILE:
            raise UserError(
                f"{path} has {size / 1e6:,.0f} MB, and the limit is {LARGEST_FILE / 1e6:,.0f} MB. "
                "Split it by lines, and import each part."
            )
    text = files.decode(conversations_in(path, LARGEST_FILE), str(path)) if is_package(path) else files.read_text(path)
    try:
        whole = json.loads(text)
    except (ValueError, RecursionError) as error:
        return _lines(path, text, error, track)
    return iter([("", whole)])


def _lines(path: Path, text: str, as_a_whole: Exception, track: Track) -> Iterator[Item]:
    first = True
    for number, line in enumerate(track(_split(text), text.rstrip("\n").count("\n") + 1, "Reading"), 1):
        line = line.strip().lstrip("\ufeff")  # Joined files keep their byte-order marks.
        if not line:
            continue
        try:
            yield f"line {number}", json.loads(line)
        except (ValueError, RecursionError) as error:
            # Where the first line is no value, the file is one document, and its damage lies further on.
            cause = as_a_whole if first else error
            place = getattr(as_a_whole, "lineno", number) if first else number
            raise UserError(
                f"{path}, line {place}: not valid JSON ({getattr(cause, 'msg', 'too long or too deep')}). "
                "The file should be one JSON document, or have one conversation on each line."
            ) from None
        first = False


def _split(text: str) -> Iterator[str]:
    """Unlike `str.split`, it holds no second copy of the file."""
    start = 0
    while start < len(text):
        end = text.find("\n", start) + 1 or len(text)
        yield text[start:end]
        start = end
