"""The console: its first screen, its help and its theme."""

import gc
from collections.abc import Iterable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from textual import actions
from textual.app import SystemCommand
from textual.binding import Binding
from textual.dom import DOMNode
from textual.reactive import Reactive
from textual.screen import Screen
from textual.theme import Theme

from labconsole.design.schema import Design
from labconsole.design.servers import Server
from labconsole.errors import UserError
from labconsole.terminal import Ending
from labconsole.tui.host import Host
from labconsole.tui.page import Page
from labconsole.tui.screens.home import HomeScreen
from labconsole.tui.themes import DARK, DARK_INKS, LIGHT, LIGHT_INKS, save_theme, saved_theme

if TYPE_CHECKING:
    from labconsole.design.plan import Plan


class Console(Host):
    TITLE = "labconsole"
    CSS_PATH = Path(__file__).with_name("styles") / "app.tcss"
    # As defaults, since each that is set later has every stylesheet parsed again before the first frame.
    theme = Reactive[str](saved_theme, init=False)
    ansi_theme_dark, ansi_theme_light = Reactive(DARK_INKS, init=False), Reactive(LIGHT_INKS, init=False)
    BINDINGS = [
        Binding("question_mark", "app.help", "help", key_display="?", tooltip="Show this help", id="help"),
        Binding(
            "q",
            "app.quit",
            "quit",
            tooltip="Quit. Everything is saved, and an unfinished match or experiment can be continued",
            id="quit",
        ),
        Binding("ctrl+t", "app.switch_theme", "theme", show=False, tooltip="Switch between light and dark", id="theme"),
    ]

    def __init__(
        self,
        database: Path,
        changes: Design | None = None,
        server: Server | None = None,
        plan: "Plan | None" = None,
        run_id: int | None = None,
    ) -> None:
        super().__init__(database, changes or Design(), server or Server())
        self._first_plan, self._first_run = plan, run_id
        self.ending = Ending()
        self.problem: UserError | None = None
        """Why the class that was asked for could not be opened."""
        self.animation_level = "none"
        self._first_theme = self.theme

    @property
    def available_themes(self) -> dict[str, Theme]:
        return {DARK.name: DARK, LIGHT.name: LIGHT} | super().available_themes

    def get_default_screen(self) -> Page:
        return HomeScreen()

    async def on_mount(self) -> None:
        self.ending.then(self.exit)
        if self.problem:
            self.complain(self.problem)
        try:
            await self.begin()
        except UserError as error:
            self.complain(error)

    def on_ready(self) -> None:
        # Each painted line leaves a reference cycle. Collected in small batches, they never hold up a key.
        gc.set_threshold(5_000, 4, 100)

    async def begin(self) -> None:
        if self._first_plan:
            await self.start(self._first_plan)
        elif self._first_run:
            self.open_run(self._first_run)
        elif self.changes != Design(models=self.changes.models[:1], seed=self.changes.seed):
            from labconsole.tui.screens.setup import SetupScreen

            self.push_screen(SetupScreen())  # Flags have begun a design, and the form is where it shows.

    def open_run(self, run_id: int) -> None:
        from labconsole.runs.run import Run
        from labconsole.tui.screens.play import PlayScreen, can_seat
        from labconsole.tui.screens.run import RunScreen

        live = self.sessions.get(run_id)
        session = live if live and live.runner else self.session(Run(self.database, run_id))
        if not session.run.plan.cells:
            raise UserError(f"Nothing has been played in run {run_id}.")
        self.push_screen(PlayScreen(session) if can_seat(session.run) else RunScreen(session))

    def open_history(self) -> None:
        from labconsole.tui.screens.history import HistoryScreen

        earlier = next((screen for screen in self.screen_stack if isinstance(screen, HistoryScreen)), None)
        if earlier:  # Or Esc would retrace every visit.
            earlier.pop_until_active()
        else:
            self.push_screen(HistoryScreen())

    async def on_unmount(self) -> None:
        if self.theme != self._first_theme:
            save_theme(self.theme)

    def _described(self, screen: DOMNode) -> list[Binding]:
        own = [binding for owner in (screen, self) for binding in owner.BINDINGS]
        return [binding for binding in own if isinstance(binding, Binding) and binding.tooltip]

    def action_help(self) -> None:
        from labconsole.tui.dialogs import Help

        if isinstance(self.screen, Page):
            keys = [(b.key_display or b.key.split(",")[0], b.tooltip) for b in self._described(self.screen)]
            self.push_screen(Help(self.screen.ABOUT, [*keys, ("ctrl+p", "Find any command by name")]))

    def get_system_commands(self, screen: Screen[object]) -> Iterable[SystemCommand]:
        for binding in self._described(screen):
            if screen.check_action(*actions.parse(binding.action)[1:]):
                title = f"{binding.description.capitalize()} ({binding.key_display or binding.key.split(',')[0]})"
                yield SystemCommand(title, binding.tooltip, partial(self.run_action, binding.action, screen))
        yield from (
            command for command in super().get_system_commands(screen) if command.title in ("Theme", "Screenshot")
        )

    def action_help_quit(self) -> None:
        """Ctrl+C, where nothing is selected to copy. Everything is saved, so it can simply quit."""
        self.exit(return_code=130)

    def action_switch_theme(self) -> None:
        self.theme = LIGHT.name if self.current_theme.dark else DARK.name
