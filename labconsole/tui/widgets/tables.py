"""Tables of results, in a scrolling pane."""

from rich.console import Console
from rich.text import Text

from labconsole.tui.widgets.lines import Lines
from labconsole.views.table import Table, drawn


def table_lines(tables: list[Table], width: int) -> list[Text]:
    console = Console(width=width, legacy_windows=False)
    rendered = (line for table in tables for line in console.render_lines(drawn(table, width), pad=False))
    return [Text.assemble(*((segment.text, segment.style or "") for segment in line)) for line in rendered]


class Tables(Lines):
    def __init__(self) -> None:
        super().__init__(classes="pane")
        self._tables: list[Table] = []

    def set_tables(self, tables: list[Table]) -> None:
        self._tables = tables
        self.show(table_lines(tables, self.text_width))

    def on_resize(self) -> None:
        self.set_tables(self._tables)
