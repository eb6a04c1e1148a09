"""Every statistic of a run, a section to a tab; and the same view of a design that has not run yet."""

import asyncio
from functools import partial

from rich.text import Text
from textual.app import ComposeResult

from labconsole.design.plan import Plan
from labconsole.report.leads import lead
from labconsole.report.sections import applying, headline, section
from labconsole.results.cell import CellResult, cell_results
from labconsole.results.estimates import before_any_run
from labconsole.runs.run import Run
from labconsole.studies.wang.tables import tactics_table
from labconsole.tui.exporting import export_run
from labconsole.tui.outcomes import choose_outcome
from labconsole.tui.page import BACK, Page, key
from labconsole.tui.widgets.bars import KeyBar, TopBar
from labconsole.tui.widgets.tables import Tables
from labconsole.tui.widgets.tabs import TabStrip
from labconsole.views.layout import wrapped
from labconsole.views.overview import overview_lines, rows_of
from labconsole.views.plan_tables import cells_table, estimate_table
from labconsole.views.table import Table

_ROOM_FOR_A_CHART = 32
SCROLLING = [
    key("down", "scroll(2)", "scroll", "Scroll; also PgUp and PgDn", display="↑↓"),
    *(key(name, f"scroll({lines})", "", "", False) for name, lines in (("up", -2), ("pageup", -14), ("pagedown", 14))),
]


class Scrolling(Page):
    def action_scroll(self, lines: int) -> None:
        self.query_one(Tables).scroll_by(lines)


class ResultsScreen(Scrolling):
    ABOUT = "Each section says what it found, and then gives its tables. docs/methods.md has every formula."
    AUTO_FOCUS = ""
    BINDINGS = [
        key("right,tab", "turn(1)", "section", "The next section; ← the one before", display="←→"),
        key("left", "turn(-1)", "", "", False),
        *SCROLLING,
        key("o", "outcome", "outcome", "Choose the outcome that cells are compared on, such as a round or the payoff"),
        key("e", "export", "export", "Export the data or the report"),
        key("i", "intervened", "include intervened", "Include subjects that you intervened in, or leave them out"),
        BACK,
    ]

    def __init__(self, run: Run, include_intervened: bool = False) -> None:
        super().__init__()
        self._run, self._include = run, include_intervened
        self._outcomes: list[str] = []

    def compose(self) -> ComposeResult:
        self.tabs = TabStrip(applying(cell_results(self._run)), self._turn_to)
        yield TopBar(headline(self._run))
        yield self.tabs
        yield Tables()
        yield KeyBar()

    def on_mount(self) -> None:
        self._turn_to(0)

    def _turn_to(self, tab: int) -> None:
        self.tabs.show(tab)
        self.flow(self._fill())

    async def _fill(self) -> None:
        tab, pane, view = self.tabs.active, self.query_one(Tables), (self._include, self._outcomes)
        title, results = self.tabs.labels[tab], cell_results(self._run, *view)
        pane.set_tables([Table("Working it out…", [], [])])
        # In a thread, since the first test of difference has to load SciPy.
        tables, said = await asyncio.to_thread(lambda: (section(title, results), lead(title, results)))
        if self.tabs.active != tab or view != (self._include, self._outcomes):
            return
        if not tables:
            said = ["There is nothing here for this run: it has too little data, or no game that this applies to."]
        pane.set_tables(tables, partial(self._above, said, results if title == "Summary" else []))
        pane.go_to(0)

    def _above(self, said: list[str], results: list[CellResult], width: int, height: int) -> list[Text]:
        """The findings, and their chart where the screen has room for it."""
        lines = [line for sentence in said for line in wrapped(sentence, width, "bold")]
        rows = rows_of(self._run, self._outcomes) if results and height >= _ROOM_FOR_A_CHART else []
        if 0 < len(rows) <= height // 2:
            placed = [(index, row, results[row.cell.number - 1]) for index, row in enumerate(rows)]
            lines += [Text(), *overview_lines(placed, -1, width, spaced=False, with_intervals=True)]
        return [*lines, Text()] if lines else []

    def action_turn(self, step: int) -> None:
        self._turn_to(self.tabs.active + step)

    def action_intervened(self) -> None:
        self._include = not self._include
        self.notify(f"Subjects with an intervention are now {'included' if self._include else 'left out'}.")
        self.flow(self._fill())

    def action_outcome(self) -> None:
        self.flow(self._choose_outcome())

    async def _choose_outcome(self) -> None:
        outcome = await choose_outcome(self, self._run, "".join(self._outcomes))
        if outcome is not None:
            self._outcomes = [outcome] if outcome else []
            self.query_one(TopBar).show(headline(self._run), f"outcome {outcome}" if outcome else "")
            await self._fill()

    def action_export(self) -> None:
        self.flow(export_run(self, self._run, self._include, self._outcomes))


class DesignScreen(Scrolling):
    ABOUT = "What the setup would run. Nothing has been called."
    BINDINGS = [*SCROLLING, BACK]

    def __init__(self, plan: Plan) -> None:
        super().__init__()
        self._plan = plan

    def compose(self) -> ComposeResult:
        yield TopBar(f"Design: {self._plan.title}")
        yield Tables()
        yield KeyBar()

    def on_mount(self) -> None:
        plan = self._plan
        self.query_one(Tables).set_tables(
            [tactics_table(plan), estimate_table(plan, before_any_run(plan)), cells_table(plan)]
        )
