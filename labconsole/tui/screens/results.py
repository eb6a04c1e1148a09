"""Every statistic of a run, a section to a tab; and the same view of a design that has not run yet."""

import asyncio

from textual.app import ComposeResult
from textual.widgets import Tab, Tabs

from labconsole.design.plan import Plan
from labconsole.report.sections import applying, headline, section
from labconsole.results.cell import cell_results
from labconsole.results.estimates import before_any_run
from labconsole.runs.run import Run
from labconsole.studies.wang.tables import tactics_table
from labconsole.tui.exporting import export_run
from labconsole.tui.outcomes import choose_outcome
from labconsole.tui.page import BACK, Page, key
from labconsole.tui.widgets.bars import KeyBar, TopBar
from labconsole.tui.widgets.tables import Tables
from labconsole.views.plan_tables import cells_table, estimate_table
from labconsole.views.table import Table

SCROLLING = [
    key("down", "scroll(2)", "scroll", "Scroll; also PgUp and PgDn", display="↑↓"),
    *(key(name, f"scroll({lines})", "", "", False) for name, lines in (("up", -2), ("pageup", -14), ("pagedown", 14))),
]


class Scrolling(Page):
    def action_scroll(self, lines: int) -> None:
        self.query_one(Tables).scroll_by(lines)


class ResultsScreen(Scrolling):
    ABOUT = "The same tables as `labconsole report`. docs/methods.md gives each formula."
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
        tabs = Tabs(*(Tab(title, id=title) for title in applying(cell_results(self._run))))
        tabs.can_focus = False
        yield TopBar(headline(self._run))
        yield tabs
        yield Tables()
        yield KeyBar()

    def on_tabs_tab_activated(self) -> None:
        self.flow(self._fill())

    async def _fill(self) -> None:
        tabs, pane = self.query_one(Tabs), self.query_one(Tables)
        title, view = tabs.active, (self._include, self._outcomes)
        pane.set_tables([Table("Working it out…", [], [])])
        # In a thread, since the first test of difference has to load SciPy.
        tables = await asyncio.to_thread(section, title, cell_results(self._run, *view))
        if tabs.active == title and view == (self._include, self._outcomes):
            pane.set_tables(
                tables
                or [
                    Table(
                        "Nothing here for this run",
                        [],
                        [],
                        ["It has not enough data, or no game that this applies to."],
                    )
                ]
            )
            pane.go_to(0)

    def action_turn(self, step: int) -> None:
        tabs = self.query_one(Tabs)
        if step > 0:
            tabs.action_next_tab()
        else:
            tabs.action_previous_tab()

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
