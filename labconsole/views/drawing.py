"""Charts in text. Each series has its own character, so that no meaning rests on colour."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import groupby

from rich.text import Text


@dataclass(frozen=True)
class Ink:
    style: str
    full: str
    rising: str
    """Partly filled cells, from the lowest."""


SUBJECT = Ink("cyan", "█", "▁▂▃▄▅▆▇")
HUMAN = Ink("yellow", "⣿", "⣀⣤⣶")
OTHER = Ink("magenta", "▒", "")
_BRAILLE = ((1, 8), (2, 16), (4, 32), (64, 128))


def legend(*series: tuple[Ink, str]) -> Text:
    return Text("  ").join(Text.assemble((ink.full, ink.style), f" {label}") for ink, label in series)


def bar(share: float, width: int, ink: Ink) -> Text:
    """Anything above zero shows."""
    return Text(ink.full * max(round(share * width), share > 0), ink.style)


def _line(pieces: Iterable[tuple[str, str]]) -> Text:
    """From (text, style) pairs. Neighbours of one style are joined, since every span is painted apart."""
    runs = groupby(pieces, key=lambda piece: piece[1] if piece[0].strip() else "")
    return Text.assemble(*(("".join(text for text, _ in run), style) for style, run in runs))


def columns(
    series: Sequence[tuple[Ink, Sequence[float]]], width: int, height: int, ends: tuple[str, str, str]
) -> list[Text]:
    """Grouped columns of shares, with the top of the scale at the left and three labels below."""
    bins, top = len(series[0][1]), max(max(shares) for _, shares in series) or 1
    slot = max(len(series), (width - 4) // bins)
    thickness = max(1, (slot - 1) // len(series))
    gap = slot - thickness * len(series)
    lines = []
    for row in reversed(range(height)):
        pieces = [(f"{top:.0%}".rjust(4) if row == height - 1 else "    ", "dim")]
        for index in range(bins):
            pieces.append((" " * gap, ""))
            for ink, shares in series:
                pieces.append((_cell(ink, shares[index] / top * height - row, row == 0) * thickness, ink.style))
        lines.append(_line(pieces))
    span = slot * bins
    # The middle label starts under the bars that hold its value, unless it would run into the last.
    middle = min(slot * (bins // 2) + gap, span - len(ends[1]) - len(ends[2]) - 1)
    axis = (ends[0].ljust(middle) + ends[1]).ljust(span - len(ends[2])) + ends[2]
    return [*lines, Text("    " + "▔" * span, "dim"), Text("    " + axis, "dim")]


def _cell(ink: Ink, fill: float, floor: bool) -> str:
    levels = " " + ink.rising + ink.full
    step = round(min(1, max(0, fill)) * (len(levels) - 1))
    return levels[max(step, floor and fill > 0)]


def lines_chart(
    series: Sequence[tuple[str, str, Sequence[float]]], rounds: int, low: float, width: int, height: int
) -> list[Text]:
    """(character, style, value by round) from `low` to 1. Later series are drawn on top."""
    span = max(1, width - 5)
    grid = [[(" ", "")] * span for _ in range(height)]
    for mark, style, values in series:
        for column in range(span):
            index = column * rounds // span
            if index < len(values):
                level = round((max(values[index], low) - low) / (1 - low) * (height - 1))
                grid[height - 1 - level][column] = (mark, style)
    labels = {0: "1.00", height - 1: f"{low:.2f}"}
    drawn = [_line([(f"{labels.get(row, ''):>4}│", "dim"), *cells]) for row, cells in enumerate(grid)]
    return [*drawn, Text("     round 1" + str(rounds).rjust(span - 7), "dim")]


@lru_cache(maxsize=2048)
def _dots_along(across: float, up: float, top: float, width: int, height: int) -> frozenset[tuple[int, int]]:
    return frozenset(
        (
            min(int(across * step / 100 / top * width), width - 1),
            min(int(up * (1 - step / 100) / top * height), height - 1),
        )
        for step in range(101)
    )


def budget_chart(
    lines: Sequence[Sequence[float]], bundles: Sequence[Sequence[float]], top: float, width: int, height: int
) -> list[Text]:
    """Budget lines, by their intercepts, as dots; bundles on top, the latest as a diamond."""
    dots = [[0] * width for _ in range(height)]
    for across, up in lines:
        for x, y in _dots_along(across, up, top, width * 2, height * 4):
            dots[height - 1 - y // 4][x // 2] |= _BRAILLE[3 - y % 4][x % 2]
    grid = [[(chr(0x2800 + cell) if cell else " ", "dim") for cell in row] for row in dots]
    for index, (across, up) in enumerate(bundles, 1):
        row, column = height - 1 - min(int(up / top * height), height - 1), min(int(across / top * width), width - 1)
        grid[row][column] = ("◆", f"bold {SUBJECT.style}") if index == len(bundles) else ("•", SUBJECT.style)
    return [*(_line([("│", "dim"), *row]) for row in grid), Text("└" + "─" * width, "dim")]


def interval_bar(low: float, point: float, high: float, reach: float, width: int) -> str:
    def place(value: float) -> int:
        return round((value / reach + 1) / 2 * (width - 1))

    cells = ["━" if place(low) <= index <= place(high) else "·" for index in range(width)]
    cells[width // 2] = "┿" if cells[width // 2] == "━" else "│"
    cells[place(point)] = "●"
    return "".join(cells)


def range_bar(quantiles: Sequence[float], point: float | None, low: float, high: float, width: int) -> Text:
    """The humans' 5th, 25th, 75th and 95th percentiles, with one score marked."""

    def place(value: float) -> int:
        return min(width - 1, max(0, round((value - low) / (high - low) * (width - 1))))

    cells = [("·", "dim")] * width
    if quantiles:
        for mark, start, end in (("─", 0, 3), (HUMAN.full, 1, 2)):
            for index in range(place(quantiles[start]), place(quantiles[end]) + 1):
                cells[index] = (mark, HUMAN.style)
    if point is not None:
        cells[place(point)] = (SUBJECT.full, SUBJECT.style)
    return Text.assemble(*cells)
