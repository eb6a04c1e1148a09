"""The cells of a run, with a cursor, under a sentence on what they show so far."""

import asyncio
import importlib
from collections.abc import Callable
from itertools import islice

from rich.text import Text
from textual import events

from labconsole.design.plan import Cell
from labconsole.report import leads
from labconsole.results.cell import CellResult
from labconsole.results.comparisons import with_one
from labconsole.runs.run import Run
from labconsole.text import one_line
from labconsole.tui.widgets.lines import Lines
from labconsole.views.layout import wrapped
from labconsole.views.overview import GROUP_ROWS, Row, overview_lines, rows_of

_LEAD_ROWS = 3
_MOST_TRIED = 8
_SHARED = 28
"""From this height on, half is left for the panels."""


class Overview(Lines):
    ALLOW_SELECT = False

    def __init__(self, run: Run, chosen: Callable[[], object]) -> None:
        super().__init__("overview", "pane")
        self._run, self._chosen = run, chosen
        self.rows: list[Row] = []
        self.outcome = ""
        self.cursor = self._first = 0
        self.has_statistics = False

    async def load_statistics(self) -> None:
        """SciPy takes a second, which the screen should not wait for."""
        await asyncio.to_thread(importlib.import_module, "scipy.stats")
        self.has_statistics = True

    @property
    def cell(self) -> Cell:
        return self.rows[self.cursor].cell

    def compare_on(self, outcome: str) -> None:
        self.outcome, self.cursor = outcome, 0
        self.rows = rows_of(self._run, [outcome] if outcome else [])

    def point_at(self, cell: int) -> None:
        if self.cell.number != cell:
            self.cursor = next((index for index, row in enumerate(self.rows) if row.cell.number == cell), 0)

    def scroll_by(self, lines: int) -> None:
        self.cursor = max(0, min(self.cursor + lines, len(self.rows) - 1))

    def _fitting(self, first: int, height: int, rows_each: int = 1) -> range:
        last, heading = first, ""
        while last < len(self.rows):
            height -= rows_each + (GROUP_ROWS if self.rows[last].heading != heading else 0)
            if height < 0 and last > first:
                break
            last, heading = last + 1, self.rows[last].heading
        return range(first, last)

    def present(self, width: int, height: int, include_intervened: bool) -> None:
        """Only the rows in view are worked out, however large the design."""
        room = height - _LEAD_ROWS - 1
        self._first = min(self._first, self.cursor)
        while self.cursor not in self._fitting(self._first, room):
            self._first += 1
        results: dict[int, CellResult] = {}

        def result(cell: Cell) -> CellResult:
            if cell.number not in results:
                results[cell.number] = CellResult(self._run, cell, include_intervened, live=True)
            return results[cell.number]

        while True:  # Cells that have people of their own take more rows than were allowed for.
            seen = self._fitting(self._first, room)
            rows = [(index, self.rows[index], result(self.rows[index].cell)) for index in seen]
            spaced = len(self._fitting(0, room if height < _SHARED else room // 2, 2)) == len(self.rows)
            table = overview_lines(rows, self.cursor, width, spaced, self.has_statistics)
            if len(table) <= height - _LEAD_ROWS or len(seen) == 1:
                break
            room -= 1
            self._first += self.cursor not in self._fitting(self._first, room)
        lead = wrapped(self._lead(seen, result), width, "bold")
        more = len(self.rows) > len(seen)
        self.border_subtitle = f"rows {seen.start + 1} to {seen.stop} of {len(self.rows):,}" if more else ""
        self.border_title = Text(one_line(f"Overview · at cell {self.cell.number}: {self._run.plan.label(self.cell)}"))
        self.show([*lead, *[Text()] * max(len(lead) + len(table) < height, _LEAD_ROWS - len(lead)), *table])

    def _reference(self, row: Row) -> Cell | None:
        """Its baseline, or else the first model in the same game and conditions."""
        plan, cell = self._run.plan, row.cell
        if cell.baseline:
            return plan.cell(cell.baseline)
        first = next(each for each in plan.cells if (each.game, each.changes) == (cell.game, cell.changes))
        return first if first.model != cell.model else None

    def _lead(self, seen: range, result: Callable[[Cell], CellResult]) -> str:
        so_far = "" if self._run.status == "complete" else "So far · "
        for row in islice((self.rows[index] for index in range(self.cursor, seen.stop)), _MOST_TRIED):
            other = self._reference(row) if self.has_statistics and row.cell.game == self.cell.game else None
            comparison = with_one(result(row.cell), result(other), row.outcome) if other else None
            if comparison and comparison.test:
                return so_far + leads.difference(comparison)
        alone = leads.average(result(self.cell), self.rows[self.cursor].outcome)
        return so_far + alone if alone else "No choices yet. Each cell's estimate appears here as its replies come in."

    def on_click(self, event: events.Click) -> None:
        if "row" in event.style.meta:
            again, self.cursor = self.cursor == event.style.meta["row"], event.style.meta["row"]
            if again:
                self._chosen()
