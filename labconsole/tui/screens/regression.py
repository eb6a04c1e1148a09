"""A regression on a run's decisions."""

import asyncio
from functools import partial

from textual.app import ComposeResult

from labconsole.design.conditions import PRESENTATION
from labconsole.design.plan import Cell
from labconsole.errors import UserError
from labconsole.exchange.rows import columns, persona_columns
from labconsole.report.regression import Regression, parse_where, regress
from labconsole.runs.database import Database
from labconsole.runs.run import Run
from labconsole.stats.regression import parse_formula
from labconsole.text import listed
from labconsole.tui.page import BACK, key
from labconsole.tui.screens.scrolling import SCROLLING, Scrolling
from labconsole.tui.widgets.bars import KeyBar, TopBar
from labconsole.tui.widgets.tables import Tables
from labconsole.views.table import Table


def _from_the_baseline(name: str, cells: list[Cell]) -> str:
    """Otherwise the first level in the alphabet is the reference."""
    levels = [cell.settings.get(name) for cell in cells]
    is_text = all(isinstance(level, str) and '"' not in level for level in levels)
    return f'C({name}, Treatment("{levels[0]}"))' if is_text and levels[0] != min(map(str, levels)) else name


class RegressionScreen(Scrolling):
    ABOUT = (
        "Least squares on the decisions that the statistics use. A formula names columns of the export: + adds one, "
        "* adds two with their interaction, and C(round) takes a number as categories."
    )
    BINDINGS = [
        key("f,enter", "formula", "formula", "Change the formula"),
        key("w", "where", "rows", "Keep only some rows, such as round=1"),
        *SCROLLING,
        BACK,
    ]

    def __init__(self, run: Run) -> None:
        super().__init__()
        self._run, self._where = run, ""
        cells = run.plan.cells
        varied = [key for key in dict.fromkeys(key for cell in cells for key in cell.changes) if key in columns(run)]
        varied += [name for name in ("model", "game") if len({getattr(cell, name) for cell in cells}) > 1]
        varied += ["round"] if any(cell.horizon.repeats for cell in cells) else []
        terms = [_from_the_baseline(name, cells) for name in varied if name not in PRESENTATION]
        self._formula = f"value ~ {' + '.join(terms) or 1}"
        self._useful = [*varied, *persona_columns(run).values()]

    def compose(self) -> ComposeResult:
        yield TopBar(f"Regression on run {self._run.id}")
        yield Tables()
        yield KeyBar()

    def on_mount(self) -> None:
        self.query_one(Tables).set_tables([Table("Press f to give a formula.", [], [])])
        self.call_after_refresh(self.action_formula)

    def action_formula(self) -> None:
        self.flow(self._ask_formula())

    def action_where(self) -> None:
        self.flow(self._ask_where())

    async def _ask_formula(self) -> None:
        some = f", such as {listed(self._useful[:12])}" if self._useful else ""
        check = partial(parse_formula, columns=columns(self._run))
        if typed := await self.ask("Formula", f"Any columns of the export{some}.", self._formula, check):
            self._formula = typed
            await self._fit()

    async def _ask_where(self) -> None:
        about = "NAME=VALUE, with spaces between several, as in round=1 model=a,b. Empty keeps every row."
        typed = await self.ask("Rows to keep", about, self._where, lambda typed: parse_where(typed.split()))
        if typed is not None:
            self._where = typed
            await self._fit()

    async def _fit(self) -> None:
        pane = self.query_one(Tables)
        pane.set_tables([Table("Working it out…", [], [])])
        self.query_one(TopBar).show(f"Regression on run {self._run.id}", self._where)
        self._run.database.flush()
        try:
            pane.set_tables([(await asyncio.to_thread(self._regress)).table()])
        except UserError as error:
            pane.set_tables([Table(self._formula, [], [], [f"✗ {error}"])])

    def _regress(self) -> Regression:
        """In a thread, with a connection of its own."""
        with Database(self._run.database.path, create=False) as own:
            run = Run(own, self._run.id).analysed(self._run.analysis)
            return regress(run, self._formula, parse_where(self._where.split()))
