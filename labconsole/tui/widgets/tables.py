"""Tables of results, in a scrolling pane."""

from collections.abc import Callable
from dataclasses import replace

from rich.console import Console
from rich.text import Text

from labconsole.tui.remedies import on_screen
from labconsole.tui.widgets.lines import Lines
from labconsole.views.table import Table, drawn

Above = Callable[[int, int], list[Text]]
"""What stands before the tables, for a width and a height."""


def table_lines(tables: list[Table], width: int) -> list[Text]:
    console = Console(width=width, legacy_windows=False)
    rendered = (line for table in tables for line in console.render_lines(drawn(table, width), pad=False))
    return [Text.assemble(*((segment.text, segment.style or "") for segment in line)) for line in rendered]


class Tables(Lines):
    def __init__(self) -> None:
        super().__init__(classes="pane")
        self._tables: list[Table] = []
        self._above: Above = lambda width, height: []

    def set_tables(self, tables: list[Table], above: Above = lambda width, height: []) -> None:
        self._tables, self._above = tables, above
        worded = [replace(table, notes=list(map(on_screen, table.notes))) for table in tables]
        self.show(above(self.text_width, self.size.height) + table_lines(worded, self.text_width))

    def on_resize(self) -> None:
        self.set_tables(self._tables, self._above)
