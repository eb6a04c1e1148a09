"""Every saved run, with forks under the run that they came from."""

import time
from collections import defaultdict
from collections.abc import Iterator

from rich.text import Text
from textual.app import ComposeResult
from textual.widgets import OptionList, Static

from labconsole.runs.database import Database, RunRow
from labconsole.runs.run import status_of
from labconsole.text import one_line
from labconsole.tui.page import BACK, Page, key
from labconsole.tui.widgets.bars import KeyBar, TopBar

_STATES = {"complete": "✓", "running": "●", "stopped": "■", "interrupted": "■"}


def as_tree(rows: list[RunRow]) -> Iterator[tuple[str, RunRow]]:
    """The newest first, each followed by its forks."""
    children: dict[int | None, list[RunRow]] = defaultdict(list)
    for row in rows:
        children[row.parent].append(row)
    pending = [("", "", row) for row in children[None]]
    while pending:
        branch, indent, row = pending.pop()
        yield branch, row
        for index, child in enumerate(reversed(children[row.id])):
            pending.append((indent + ("├ " if index else "└ "), indent + ("│ " if index else "  "), child))


class HistoryScreen(Page):
    ABOUT = (
        "Every run in the database. Forks hang from their parents. "
        "A run that another process is driving can be watched."
    )
    DEFAULT_CSS = "HistoryScreen OptionList { text-wrap: nowrap; text-overflow: ellipsis; }"
    BINDINGS = [key("enter", "open", "open", "Open the run with its transcript and panels"), BACK]

    def __init__(self, database: Database) -> None:
        super().__init__()
        self._database = database
        self._rows: list[tuple[str, RunRow, str]] = []

    def compose(self) -> ComposeResult:
        yield TopBar("History")
        yield OptionList(classes="pane")
        yield Static(classes="status")
        yield KeyBar()

    def on_mount(self) -> None:
        self.query_one(OptionList).border_title = Text(one_line(str(self._database.path)))
        self.query_one(OptionList).border_subtitle = "enter opens"
        self.set_interval(2, self._load)

    def on_screen_resume(self) -> None:
        self._load()

    def _load(self) -> None:
        rows = (
            [(branch, row, status_of(self._database, row)) for branch, row in as_tree(self._database.runs())]
            if self.is_current
            else self._rows
        )
        listing = self.query_one(OptionList)
        if rows != self._rows:
            chosen = self._chosen()
            self._rows = rows
            listing.set_options([self._line(*entry) for entry in rows])
            listing.highlighted = next(
                (index for index, entry in enumerate(rows) if chosen and entry[1].id == chosen.id), 0
            )
        if not rows:
            self.query_one(".status", Static).update("No runs yet. Press Esc to start one.")

    def _line(self, branch: str, row: RunRow, status: str) -> Text:
        started = time.strftime("%b %d %H:%M", time.localtime(row.created))
        state = f"{_STATES.get(status, '?')} {status:<11} {f'{row.valid:,}/{row.target:,}':>9}"
        title = one_line(row.title.partition(", ")[2] if row.parent else row.title)
        return Text.assemble(f"{started}  {state}  {branch}", (f"{row.id} {title}", "bold"), f"  {one_line(row.about)}")

    def _chosen(self) -> RunRow | None:
        index = self.query_one(OptionList).highlighted
        return None if index is None else self._rows[index][1]

    def on_option_list_option_highlighted(self) -> None:
        if row := self._chosen():
            self.query_one(".status", Static).update(Text(one_line(f"{row.title} · {row.about}. {row.reason}", 300)))

    async def on_option_list_option_selected(self, event: OptionList.OptionSelected) -> None:  # type: ignore[override]
        await self.app.run_action("open", self)

    def action_open(self) -> None:
        if row := self._chosen():
            self.console.open_run(row.id)
