"""A table of results that the shell, the console and the HTML report each draw in their own way."""

import re
from dataclasses import dataclass, field

from rich import box
from rich.cells import cell_len
from rich.console import Group, JustifyMethod, RenderableType
from rich.table import Table as RichTable
from rich.text import Text

from labconsole.text import literal

NOT_ENOUGH, NOT_TESTED = "not enough data", "not tested"
_LEAST_FIRST, _LEAST_TEXT, _LONGEST_WORD = 4, 20, 32
_NUMERIC = re.compile(r"[-+–<≤$\d](?:[\d\s.,%$/()<+–-]|to)*")


@dataclass
class Table:
    title: str
    columns: list[str]
    rows: list[list[str]]
    notes: list[str] = field(default_factory=list)
    headings: dict[int, str] = field(default_factory=dict)
    """A line across the table, before the row of that index."""
    only_in_text: bool = False
    """The HTML report has a figure in its place."""

    def numeric(self, column: int) -> bool:
        cells = [row[column] for row in self.rows if row[column] not in ("", NOT_ENOUGH, NOT_TESTED)]
        return column > 0 and all(_NUMERIC.fullmatch(cell) for cell in cells)


def drawn(table: Table, width: int) -> RenderableType:
    """Columns that do not fit go into a second table, so that no number is ever cut short."""
    parts: list[RenderableType] = [Text(literal(table.title), style="bold")]
    starts = sorted({0, *table.headings})
    for columns in _column_groups(table, width):
        widths = dict(zip(columns, _widths(table, columns, width), strict=True))
        numeric = {column for column in columns if table.numeric(column)}
        if table.headings:
            parts.append(_grid(table, widths, numeric, [], header=True))
        for start, end in zip(starts, [*starts[1:], len(table.rows)], strict=True):
            if start in table.headings:
                parts.append(Text(literal(table.headings[start]), style="italic"))
            parts.append(_grid(table, widths, numeric, table.rows[start:end], header=not table.headings))
    notes = (Text(literal(note), style="dim") for note in table.notes)
    return Group(*parts, *notes, Text(""))


def _grid(table: Table, widths: dict[int, int], numeric: set[int], rows: list[list[str]], header: bool) -> RichTable:
    grid = RichTable(
        box=box.SIMPLE_HEAD,
        show_edge=False,
        pad_edge=False,
        padding=(0, 1, 0, 0),
        header_style="dim",
        show_header=header,
    )
    for index, room in widths.items():
        justify: JustifyMethod = "right" if index in numeric else "left"
        grid.add_column(Text(table.columns[index]), justify=justify, width=room, overflow="fold")
    for row in rows:
        grid.add_row(*(Text(literal(row[index])) for index in widths))
    return grid


def _least_width(table: Table, column: int) -> int:
    """Numbers never wrap, and text wraps between its words."""
    cells = [row[column] for row in table.rows]
    least = max(map(cell_len, cells))
    if not table.numeric(column) and least > _LEAST_TEXT:
        # A cell's number stays with the word after it, as in `2. partner=grim`.
        words = (word for cell in cells for word in re.findall(r"(?:^\d+\. )?\S+", cell))
        least = max(_LEAST_TEXT, min(max(map(cell_len, words), default=0), _LONGEST_WORD))
    return max(least, 1 if column else _LEAST_FIRST, *map(len, table.columns[column].split()))


def _widths(table: Table, columns: list[int], width: int) -> list[int]:
    """Each column's least, and then what is left to the rows, and after them to the headings."""
    widths = [_least_width(table, column) for column in columns]
    spare = width - sum(widths) - 2 * (len(columns) - 1)
    for lines in (table.rows, [table.columns]):
        wanted = [max(cell_len(line[column]) for line in lines) for column in columns]
        while spare > 0 and (short := [index for index, own in enumerate(widths) if own < wanted[index]]):
            widths[min(short, key=widths.__getitem__)] += 1
            spare -= 1
    widths[0] = max(_LEAST_FIRST, widths[0] + min(spare, 0))
    return widths


def _column_groups(table: Table, width: int) -> list[list[int]]:
    if not table.rows:
        return []
    widths = [_least_width(table, column) + 2 for column in range(len(table.columns))]
    groups = [[0]]
    for column in range(1, len(widths)):
        if sum(widths[index] for index in groups[-1]) + widths[column] > width + 2 and len(groups[-1]) > 1:
            groups.append([0])
        groups[-1].append(column)
    return groups
