"""The rubric's verdicts on one match, each with its rule and its evidence."""

from rich.text import Text
from textual.app import ComposeResult
from textual.containers import Horizontal
from textual.widgets import OptionList

from labconsole.engine.helpers import helper_endpoint, helper_model
from labconsole.runs.events import Override
from labconsole.runs.run import Run
from labconsole.studies.sreedhar.judging import judge_run
from labconsole.studies.sreedhar.panels import MARKS
from labconsole.studies.sreedhar.verdicts import verdicts
from labconsole.tui.choosers import choose_models
from labconsole.tui.page import BACK, Page, key
from labconsole.tui.spending import may_ask
from labconsole.tui.widgets.bars import KeyBar, TopBar
from labconsole.tui.widgets.transcript import Transcript
from labconsole.views.transcript import Entry


class VerdictsScreen(Page):
    ABOUT = (
        "Play is judged by code. A model reads each written strategy into fields, which code then judges; those "
        "verdicts are model-labelled (*). You can override any verdict (⚑), and the tables follow."
    )
    DEFAULT_CSS = "VerdictsScreen OptionList { max-width: 36; }"
    BINDINGS = [
        key("y", "override(True)", "passes", "Override: it passes"),
        key("n", "override(False)", "fails", "Override: it fails"),
        key("u", "override(None)", "undo", "Take the override back"),
        key("j", "judge", "judge again", "Have another model read every strategy of the run"),
        BACK,
    ]

    def __init__(self, run: Run, cell: int, subject: int) -> None:
        super().__init__()
        self._run, self._place = run, (cell, subject)

    def compose(self) -> ComposeResult:
        yield TopBar()
        with Horizontal():
            yield OptionList(classes="pane")
            yield Transcript().add_class("pane")
        yield KeyBar()

    def on_mount(self) -> None:
        self._load()

    def _load(self, progress: str = "") -> None:
        record = self._run.record(*self._place)
        assert record
        self._record, self._verdicts = record, verdicts(self._run.plan.cell(self._place[0]), record)
        self.query_one(TopBar).show(f"Verdicts: cell {self._place[0]}, subject {self._place[1]}", progress)
        listing = self.query_one(OptionList)
        cursor = listing.highlighted or 0
        marks = {"mo": " *", "ov": " ⚑"}
        listing.set_options(  # With no colour, which the cursor's own would hide.
            Text(f"{MARKS[v.passed][0]} {name}{marks.get(v.basis[:2], '')}") for name, v in self._verdicts.items()
        )
        listing.highlighted, listing.border_subtitle = cursor, "* model-labelled ⚑ overridden"

    @property
    def _name_chosen(self) -> str:
        return list(self._verdicts)[self.query_one(OptionList).highlighted or 0]

    def on_option_list_option_highlighted(self) -> None:
        verdict, seat = self._verdicts[self._name_chosen], self._name_chosen.split(":")[0]
        outcome = {True: "Passes", False: "Fails", None: "Open"}[verdict.passed]
        basis = "The moves were checked by rule." if verdict.basis == "code" else f"It is {verdict.basis}."
        shown = [
            Entry("subject", outcome, basis),
            Entry("prompt", "Expected", verdict.rule),
            Entry("prompt", "Seen", verdict.evidence),
        ]
        if verdict.basis != "code" and seat in self._record.strategies:
            shown.append(Entry("prompt", "The written strategy", self._record.strategies[seat]))
        pane = self.query_one(Transcript)
        pane.following = False
        pane.set_entries(shown)

    def action_override(self, passed: bool | None) -> None:
        self._run.amend(*self._place, Override(self._name_chosen, passed))
        self._load()

    def action_judge(self) -> None:
        self.flow(self._judge())

    async def _judge(self) -> None:
        console = self.console
        chosen = await choose_models(self, "Judge every strategy with", own=list(self._run.plan.endpoints))
        records = (
            record for cell in self._run.plan.cells if cell.judged for record in self._run.records(cell.number).values()
        )
        texts = [strategy for record in records for strategy in record.strategies.values()]
        if chosen and await may_ask(
            self, helper_endpoint(self._run, chosen[0], console.catalog, console.server)[1], texts
        ):
            helper = await helper_model(self._run, chosen[0], console.catalog, console.pool, self._load, console.server)
            self._load("judging…")
            try:
                self.notify(await judge_run(self._run, *helper))
            finally:
                self._load()
