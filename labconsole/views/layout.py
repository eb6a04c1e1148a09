"""Wraps text and packs panels into columns, as plain lines that any widget can show."""

import textwrap
from functools import lru_cache
from typing import TYPE_CHECKING

from rich.cells import cell_len
from rich.console import Console
from rich.text import Text

from labconsole.text import literal

if TYPE_CHECKING:
    from labconsole.views.panel import Panel

_MEASURER = Console(width=200, color_system=None)
FRAME = 4
"""Columns that a panel's border and padding take."""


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
    return [
        part for line in lines for part in ([line] if line.cell_len <= width else line.wrap(_MEASURER, max(width, 4)))
    ]


def boxed(panel: "Panel", width: int) -> list[Text]:
    inner = width - FRAME
    title = panel.title[: width - 6]
    lines = [Text.assemble(("╭─ ", "dim"), (title, "bold"), (" " + "─" * (width - 5 - cell_len(title)) + "╮", "dim"))]
    for line in folded(panel.lines, inner) + (wrapped(panel.note, inner, "dim") if panel.note else []):
        line = line.copy()
        line.truncate(inner, pad=True)
        lines.append(Text.assemble(("│ ", "dim"), line, (" │", "dim")))
    return [*lines, Text("╰" + "─" * (width - 2) + "╯", "dim")]


def pages(
    panels: list[tuple[str, "Panel"]], width: int, height: int, across: int
) -> list[tuple[list[str], list[Text]]]:
    """Each page's panel names and lines. Columns take panels in turn, so that each keeps its place."""
    packed: list[tuple[list[str], list[list[Text]]]] = []
    for name, panel in panels:
        box = boxed(panel, width)
        turn = len(packed[-1][0]) % across if packed else 0
        columns = packed[-1][1][turn:] + packed[-1][1][:turn] if packed else []
        room = [column for column in columns if not column or len(column) + len(box) <= height]
        if not room:
            packed.append(([], [[] for _ in range(across)]))
        (room or packed[-1][1])[0].extend(box)
        packed[-1][0].append(name)
    blank = Text(" " * width)
    return [
        (
            names,
            [
                Text.assemble(*(c[row] if row < len(c) else blank for c in columns))
                for row in range(max(map(len, columns)))
            ],
        )
        for names, columns in packed
    ]
