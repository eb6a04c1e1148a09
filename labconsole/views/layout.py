"""Wraps text into plain lines that any widget can show."""

import textwrap
from functools import lru_cache

from rich.cells import cell_len
from rich.console import Console
from rich.text import Text

from labconsole.text import literal

_MEASURER = Console(width=200, color_system=None)


@lru_cache(maxsize=4096)
def _paragraph(text: str, width: int) -> tuple[str, ...]:
    if cell_len(text) <= width:
        return (text,)
    if cell_len(text) == len(text):
        return tuple(textwrap.wrap(text, width, break_on_hyphens=False)) or ("",)
    return tuple(line.plain.rstrip() for line in Text(text).wrap(_MEASURER, width))


def wrapped(text: str, width: int, style: str = "") -> list[Text]:
    """Anyone's text, literally."""
    return [
        Text(line, style) for paragraph in literal(text).split("\n") for line in _paragraph(paragraph, max(width, 4))
    ]


def folded(lines: list[Text], width: int) -> list[Text]:
    """A line that is indented stays so."""
    found = []
    for line in lines:
        indent = min(len(line.plain) - len(line.plain.lstrip(" ")), width // 2)
        if line.cell_len <= width:
            found.append(line)
        else:
            found += [line[:indent] + part for part in line[indent:].wrap(_MEASURER, max(width - indent, 4))]
    return found
