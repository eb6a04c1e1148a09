"""Packs panels into columns and pages. Their charts take the room that is left."""

from dataclasses import dataclass

from rich.cells import cell_len
from rich.style import Style
from rich.text import Text

from labconsole.text import one_line
from labconsole.views.layout import folded, wrapped
from labconsole.views.panel import Named, Panel

_FRAME = 4
"""Columns that a panel's border and padding take."""
NARROWEST, _WIDEST = 37, 120
_MOST_ACROSS = 3
_COMFORT = 4
"""Rows above its least that a chart should have before panels are put one under another."""


class Box:
    def __init__(self, name: str, panel: Panel, width: int, detailed: bool = False) -> None:
        self.name, self.panel, self.width, self.detailed = name, panel, width, detailed
        inner = width - _FRAME
        self.above = wrapped(panel.lead, inner, "bold") if panel.lead else []
        self.below = folded(panel.lines, inner) + (wrapped(panel.note, inner, "dim") if panel.note else [])
        if detailed and panel.details:
            self.below += [Text("┄" * inner, "dim"), *wrapped("\n".join(panel.details), inner)]
        self.rows = panel.chart.least if panel.chart else 0
        """For the chart."""
        self.padding = 0

    @property
    def height(self) -> int:
        return len(self.above) + self.rows + len(self.below) + self.padding + 2

    @property
    def can_grow(self) -> bool:
        return self.panel.chart is not None and self.rows < self.panel.chart.most

    def lines(self) -> list[Text]:
        inner, chart = self.width - _FRAME, self.panel.chart
        roomy = self.padding > 0 or (chart is not None and self.rows >= chart.least + _COMFORT)
        gap = int(roomy and bool(self.above and chart))
        rows = self.rows if self.padding else self.rows - gap
        body = [*self.above, *[Text()] * gap, *(chart.draw(inner, rows)[:rows] if chart else []), *self.below]
        body += [Text()] * (self.height - 2 - len(body))
        title = one_line(self.panel.title, self.width - 6)
        heading = (title, Style(bold=True, meta={"panel": self.name}))
        lines = [Text.assemble(("╭─ ", "dim"), heading, (f" {'─' * (self.width - 5 - cell_len(title))}╮", "dim"))]
        for line in body:
            line = line.copy()
            line.truncate(inner, pad=True)
            lines.append(Text.assemble(("│ ", "dim"), line, (" │", "dim")))
        return [*lines, Text("╰" + "─" * (self.width - 2) + "╯", "dim")]


@dataclass
class Page:
    columns: list[list[Box]]
    height: int

    @property
    def names(self) -> list[str]:
        """Row by row."""
        deepest = max(map(len, self.columns))
        return [column[row].name for row in range(deepest) for column in self.columns if row < len(column)]

    def lines(self) -> list[Text]:
        for column in self.columns:
            _share_out(column, self.height)
        drawn = [[line for box in column for line in box.lines()] for column in self.columns]
        blanks = [Text(" " * column[0].width) for column in self.columns]
        return [
            Text.assemble(
                *(lines[row] if row < len(lines) else blank for lines, blank in zip(drawn, blanks, strict=True))
            )
            for row in range(max(map(len, drawn)))
        ]


def _share_out(column: list[Box], height: int) -> None:
    for _ in range(height - sum(box.height for box in column)):
        if growing := [box for box in column if box.can_grow]:
            min(growing, key=lambda box: box.rows).rows += 1
        else:
            min(column, key=lambda box: box.padding).padding += 1


def _packed(panels: Named, width: int, height: int, across: int, detailed: bool, comfort: int) -> list[list[Named]]:
    """Each page's columns. A panel goes in the shortest column, and the order of the pages is the panels' own."""
    pages: list[list[Named]] = []
    used: list[int] = []
    for name, panel in panels:
        box = Box(name, panel, width // across, detailed)
        needed = box.height + (min(comfort, panel.chart.most - panel.chart.least) if panel.chart else 0)
        if not pages or (min(used) and min(used) + needed > height):
            pages.append([[] for _ in range(across)])
            used = [0] * across
        shortest = used.index(min(used))
        pages[-1][shortest].append((name, panel))
        used[shortest] += needed
    return pages


def arrange(panels: Named, width: int, height: int, detailed: bool = False, singly: bool = False) -> list[Page]:
    """In the fewest columns that hold them all with ease; failing that, on several pages, with a row for the tabs."""
    most = max(1, min(_MOST_ACROSS, width // NARROWEST, len(panels)))
    tries = [(across, _COMFORT) for across in range(min(most, -(-width // _WIDEST)), most + 1)] + [(most, 0)]
    packings = (_packed(panels, width, height, across, detailed, comfort) for across, comfort in tries)
    packed = [[[each]] for each in panels] if singly else next((pages for pages in packings if len(pages) == 1), None)
    packed = packed or _packed(panels, width, height - 1, most, detailed, 0)
    pages = []
    for columns in packed:
        filled = [column for column in columns if column]
        widths = [width // len(filled) + (index < width % len(filled)) for index in range(len(filled))]
        boxes = [[Box(*each, own, detailed) for each in column] for column, own in zip(filled, widths, strict=True)]
        pages.append(Page(boxes, height - (len(packed) > 1)))
    return pages


def boxed(panel: Panel, width: int, rows: int = 0) -> list[Text]:
    """One panel, with up to `rows` for its chart."""
    box = Box("", panel, width)
    if panel.chart:
        box.rows = len(panel.chart.draw(width - _FRAME, max(panel.chart.least, min(rows, panel.chart.most))))
    return box.lines()
