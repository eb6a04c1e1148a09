"""The first screen: play, run an experiment, teach, or look back. It plans nothing until it has been drawn."""

import asyncio
import importlib

from rich.text import Text
from textual.app import ComposeResult
from textual.containers import Container
from textual.widgets import Static

from labconsole.games import DEFAULT_GAME
from labconsole.runs.unfinished import unfinished_matches
from labconsole.text import literal
from labconsole.tui.page import MOVING, Page, key
from labconsole.tui.screens.home_lists import (
    CONTINUE,
    HISTORY,
    LESSON,
    MYSTERY,
    PLAY,
    RUN,
    TABS,
    TEACH,
    about_a_lesson,
    items,
    row,
)
from labconsole.tui.widgets.bars import KeyBar, TopBar
from labconsole.tui.widgets.menu import Menu
from labconsole.tui.widgets.tabs import TabStrip

_BANNER = """\
╻  ┏━┓┏┓ ┏━╸┏━┓┏┓╻┏━┓┏━┓╻  ┏━╸
┃  ┣━┫┣┻┓┃  ┃ ┃┃┗┫┗━┓┃ ┃┃  ┣╸    Play economic games with language models, run experiments on them,
┗━╸╹ ╹┗━┛┗━╸┗━┛╹ ╹┗━┛┗━┛┗━╸┗━╸   and see how their choices compare with those of real people."""
_AT_REST = 0.05
"""Seconds that the cursor rests on a row before it is planned."""


class HomeScreen(Page):
    AUTO_FOCUS = ""
    ABOUT = (
        "← and → choose between playing, running an experiment, teaching and the history. ↑ and ↓ choose a row, and "
        "Enter starts it. The box says what that will take."
    )
    BINDINGS = [
        key("enter,s", "choose", "start", "Start what the cursor is on"),
        key("m", "model", "model", "Choose the model, or add a server"),
        key("f", "form", "full setup", "Open the full form, with every condition"),
        key("k", "key", "key", "Type the model's API key"),
        key("h", "history", "history", "Open a saved run"),
        key("right,tab", "turn(1)", "section", "The next section; ← the one before", False, "←→"),
        key("left,shift+tab", "turn(-1)", "", "", False),
        *MOVING,
        key("g", "form('edit(\"game\")')", "game", "Find a game or an experiment by name", False),
        key("p", "form('edit(\"partner\")')", "partner", "Choose who the model plays against", False),
        key("n", "form('edit(\"subjects\")')", "subjects", "Set the number of subjects in each cell", False),
        key("y", "form('yourself')", "take it yourself", "Be the subject yourself, beside the model", False),
        key("d", "form('design')", "design", "See every cell and the likely cost", False),
        key("w", "form('save')", "save preset", "Save this setup as a preset", False),
        key("S", "form('start(True)')", "start in step mode", "Start, stopping before each move", False),
    ]

    def compose(self) -> ComposeResult:
        self.tabs, self.menu = TabStrip(TABS, self._turn_to), Menu(self._moved, self.action_choose)
        self.summary, self.next_step, self.more = Static(id="summary"), Static(id="next"), Static(id="more")
        self.about = Container(self.summary, self.next_step, self.more, id="about")
        self._described: object = None
        self._unfinished: dict[str, tuple[str, str]] = {}
        self.on_resize()
        yield TopBar()
        yield Static(_BANNER, id="banner")
        yield self.tabs
        yield Container(self.menu, self.about, id="choices")
        yield KeyBar()

    def on_resize(self) -> None:
        """Textual's breakpoints are set only after a first layout, and would cost a second."""
        self.set_class(self.app.size.width >= 128, "-wide")
        self.set_class(self.app.size.height >= 38, "-tall")

    def on_mount(self) -> None:
        for problem in self.console.catalog.problems.values():
            self.console.warn(f"A preset was not loaded. {problem}")

    def on_screen_resume(self) -> None:
        before, cursor = set(self._unfinished), self.menu.value
        self._fill(cursor)
        if cursor and set(self._unfinished) - before:
            self._fill()

    def _fill(self, cursor: str | None = None) -> None:
        console, tab = self.console, self.tabs.active
        found = unfinished_matches(console.database_path) if tab == PLAY else []
        self._unfinished = {f"{CONTINUE}{run}": (title, about) for run, title, about in found}
        unfinished = [row(value, title, f"Continue: {about}") for value, (title, about) in self._unfinished.items()]
        last = {PLAY: next(iter(self._unfinished), console.memory.played), RUN: console.memory.studied}
        self._described = None
        self.menu.set_items(items(console.catalog, tab, unfinished), cursor or last.get(tab, ""))
        self.query_one(TopBar).show(
            "Games and experiments with language models", f"model: {literal(', '.join(console.models))}"
        )

    def _moved(self) -> None:
        what, catalog = self.menu.value, self.console.catalog
        if self._described == (self.tabs.active, what) or not what:
            return
        self._described = (self.tabs.active, what)
        title, summary = "Mystery opponent", "Play the model or moves drawn from real people, and guess which it was."
        if what in self._unfinished:
            title, summary = self._unfinished[what][0], "You left this match unfinished. Every move so far is saved."
        elif what.startswith(LESSON):
            title, summary = about_a_lesson(catalog, what.removeprefix(LESSON))
        elif what in catalog.games:
            title, summary = catalog.games[what].title, catalog.games[what].summary
        elif what in catalog.experiments:
            design = catalog.experiments[what].design
            title, summary = design.title or what, design.description
        self.about.border_title = Text(literal(title))
        self.summary.update(Text(literal(summary)))
        self.next_step.update("Enter continues it." if what in self._unfinished else "")
        self.more.update("")
        self.call_after_refresh(self.run_worker, self._describe, group="detail", exclusive=True)

    async def _describe(self) -> None:
        await asyncio.sleep(_AT_REST)
        if self.menu.value in self._unfinished or not self.is_active:
            return
        from labconsole.tui.screens.home_detail import details_of

        async for detail in details_of(self.console, self.tabs.active, self.menu.value):
            self.next_step.update(detail.next_step)
            self.more.update(Text(literal(detail.more)))
        await asyncio.to_thread(importlib.import_module, "labconsole.tui.screens.play")  # So that Enter need not wait.

    def _turn_to(self, tab: int) -> None:
        if tab % len(TABS) == HISTORY:
            from labconsole.tui.screens.history import HistoryScreen

            self.app.push_screen(HistoryScreen(self._turn_to))
        else:
            self.tabs.show(tab)
            self._fill()

    def action_turn(self, step: int) -> None:
        self._turn_to(self.tabs.active + step)

    def action_move(self, steps: int) -> None:
        self.menu.move(steps)

    def action_choose(self) -> None:
        self.flow(self._choose())

    async def _choose(self) -> None:
        from labconsole.tui.screens import home_detail

        what, tab = self.menu.value, self.tabs.active
        if not self.is_active:
            return
        if what in self._unfinished:
            self._continue(int(what.removeprefix(CONTINUE)))
        elif tab == RUN:
            self.action_form()
        elif tab == TEACH:
            await home_detail.teach(self, what)
        else:
            await home_detail.play(self, what)

    def _continue(self, run: int) -> None:
        self.console.open_run(run)
        self.app.screen.call_after_refresh(self.app.run_action, "do('carry_on')", self.app.screen)

    def action_form(self, then: str = "") -> None:
        from labconsole.tui.screens.setup import SetupScreen

        what = self.menu.value
        what = DEFAULT_GAME if what == MYSTERY or what in self._unfinished or what.startswith(LESSON) else what
        form = SetupScreen(what, playing=self.tabs.active == PLAY)
        self.app.push_screen(form)
        if then:
            form.call_later(self.app.run_action, then, form)

    def action_model(self) -> None:
        from labconsole.tui.choosers import choose_subjects

        async def choose() -> None:
            await choose_subjects(self, self.console.models[0], several=self.tabs.active == RUN)
            self._fill(self.menu.value)

        self.flow(choose())

    def action_key(self) -> None:
        from labconsole.tui.choosers import key_for_the_models

        self.flow(key_for_the_models(self, self.console.models))
