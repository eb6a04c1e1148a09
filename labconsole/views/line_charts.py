"""Curves and budget lines in text. Each series has its own stroke as well as its own colour."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import pairwise
from typing import Literal

from rich.text import Text

from labconsole.views.axes import Axis, Cells, joined
from labconsole.views.ink import ink_of
from labconsole.views.panel import Chart

Point = tuple[float, float]
Stroke = Literal["thick", "thin", "dotted", "beaded"]
_QUADRANTS = " ▘▝▀▖▌▞▛▗▚▐▜▄▙▟█"
_SAMPLES: dict[Stroke, str] = {"thick": "▄▄", "thin": "──", "dotted": "··", "beaded": "••"}


@dataclass(frozen=True)
class Curve:
    name: str
    points: Sequence[Point]
    stroke: Stroke
    figure: str = ""


class _Canvas:
    def __init__(self, across: Axis, up: Axis, width: int, height: int) -> None:
        self.across, self.up, self.width, self.height = across, up, width, height
        self.rows: list[Cells] = [[(" ", "")] * width for _ in range(height)]

    def cell(self, point: Point) -> tuple[int, int]:
        """Its column, and its row from the top."""
        return self.across.place(point[0], self.width), self.height - 1 - self.up.place(point[1], self.height)

    def mark(self, point: Point, character: str, style: str) -> None:
        column, row = self.cell(point)
        self.rows[row][column] = (character, style)

    def thick(self, points: Sequence[Point], style: str) -> None:
        """In quarters of a cell."""
        fine = [
            (self.across.place(x, 2 * self.width), 2 * self.height - 1 - self.up.place(y, 2 * self.height))
            for x, y in points
        ]
        quarters: dict[tuple[int, int], int] = {}
        for x, y in _path(fine):
            quarters[x // 2, y // 2] = quarters.get((x // 2, y // 2), 0) | 1 << (x % 2 + y % 2 * 2)
        for (column, row), filled in quarters.items():
            self.rows[row][column] = (_QUADRANTS[filled], style)

    def thin(self, points: Sequence[Point], style: str, dot: str = "") -> None:
        heights = dict(_path([self.cell(point) for point in points]))
        for column, row in heights.items():
            before = heights.get(column - 1, row)
            if dot or before == row:
                self.rows[row][column] = (dot or "─", style)
                continue
            for between in range(min(before, row), max(before, row)):
                self.rows[between][column] = ("│", style)
            self.rows[before][column] = ("╮" if row > before else "╯", style)
            self.rows[row][column] = ("╰" if row > before else "╭", style)

    def _even_ticks(self) -> list[float]:
        """As many as the rows can space evenly."""
        for most in range(min(6, self.height // 2 + 1), 2, -1):
            ticks = self.up.ticks(most)
            gaps = [above - below for below, above in pairwise(self.up.place(value, self.height) for value in ticks)]
            if max(gaps, default=0) <= 1.25 * min(gaps, default=0):
                return ticks
        return self.up.ticks(2)

    def framed(self, margin: int, whole: bool = False) -> list[Text]:
        labels = {self.cell((0, value))[1]: self.up.show(value) for value in self._even_ticks()}
        lines = [
            joined([(labels.get(index, "").rjust(margin), ""), ("┤" if index in labels else "│", "dim"), *cells])
            for index, cells in enumerate(self.rows)
        ]
        rule, names = self.across.ruler(self.width, whole)
        return [*lines, Text(" " * margin + "└", "dim") + rule, Text(" " * (margin + 1)) + names]


def _path(corners: Sequence[tuple[int, int]]) -> Iterator[tuple[int, int]]:
    """Every step of the straight lines between them."""
    yield from corners[:1]
    for (x, y), (to_x, to_y) in pairwise(corners):
        steps = max(abs(to_x - x), abs(to_y - y))
        for step in range(1, steps + 1):
            yield round(x + (to_x - x) * step / steps), round(y + (to_y - y) * step / steps)


def _margin(axis: Axis) -> int:
    return max(len(axis.show(value)) for most in range(2, 7) for value in axis.ticks(most))


def curves(series: Sequence[Curve], across: Axis, up: Axis) -> Chart:
    """The first is drawn on top."""
    return Chart(partial(_curves, series, across, up), 8)


def _curves(series: Sequence[Curve], across: Axis, up: Axis, width: int, height: int) -> list[Text]:
    legend = [Text()]
    for each in series:
        sample = "◆" if len(each.points) == 1 and each.stroke != "thick" else _SAMPLES[each.stroke]
        entry = Text.assemble((f"{sample} {each.name}", ink_of(each.name)), f" {each.figure}".rstrip())
        if legend[-1].cell_len + entry.cell_len > width:
            legend.append(Text())
        legend[-1].append_text(entry).append("  ")
    for line in legend:
        line.rstrip()
    margin = _margin(up)
    canvas = _Canvas(across, up, max(2, width - margin - 1), max(2, height - 2 - len(legend)))
    # A lone point goes on top of the lines, which would hide it.
    last_first = series[::-1]
    for each in sorted(last_first, key=lambda each: len(each.points) == 1):
        if len(each.points) == 1:
            canvas.mark(each.points[0], "█" if each.stroke == "thick" else "◆", ink_of(each.name))
        elif each.stroke == "thick":
            canvas.thick(each.points, ink_of(each.name))
        else:
            canvas.thin(each.points, ink_of(each.name), "" if each.stroke == "thin" else _SAMPLES[each.stroke][0])
    return [*canvas.framed(margin, whole=True), *legend]


def budget_line(ends: Point, earlier: Sequence[Point], chosen: Point | None, mark: str, axis: Axis, ink: str) -> Chart:
    """`ends` are the line's intercepts. Both axes have one scale, so the chart stays about square."""
    return Chart(partial(_budget_line, ends, earlier, chosen, mark, axis, ink), 9)


def _budget_line(
    ends: Point,
    earlier: Sequence[Point],
    chosen: Point | None,
    mark: str,
    axis: Axis,
    ink: str,
    width: int,
    height: int,
) -> list[Text]:
    canvas = _square(axis, width, height)
    if chosen:
        canvas.thin([(0, chosen[1]), chosen], "dim", dot="·")
        column, row = canvas.cell(chosen)
        for below in canvas.rows[row:]:
            below[column] = ("·", "dim")
    canvas.thick([(0, ends[1]), (ends[0], 0)], "dim")
    for bundle in earlier:
        canvas.mark(bundle, "•", ink)
    if chosen:
        canvas.mark(chosen, mark, f"bold reverse {ink}")
    return canvas.framed(_margin(axis))


def budget_lines(lines: Sequence[Point], chosen: Sequence[Point], axis: Axis, ink: str) -> Chart:
    """Many at once, each by its intercepts, with the bundles chosen on them."""
    return Chart(partial(_budget_lines, lines, chosen, axis, ink), 9)


def _budget_lines(
    lines: Sequence[Point], chosen: Sequence[Point], axis: Axis, ink: str, width: int, height: int
) -> list[Text]:
    canvas = _square(axis, width, height)
    for across, up in lines:
        canvas.thin([(0, up), (across, 0)], "dim", dot="·")
    for bundle in chosen:
        canvas.mark(bundle, "●", f"bold {ink}")
    return canvas.framed(_margin(axis))


def _square(axis: Axis, width: int, height: int) -> _Canvas:
    return _Canvas(axis, axis, max(2, min(width - _margin(axis) - 1, 3 * height)), max(2, height - 2))
