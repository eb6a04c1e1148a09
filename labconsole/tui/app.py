"""The console: what its screens share, and how runs start and stop."""

import asyncio
from collections.abc import Iterable
from contextlib import suppress
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from textual import actions
from textual.app import App, SystemCommand
from textual.binding import Binding
from textual.css.query import NoMatches
from textual.screen import Screen

from labconsole import paths
from labconsole.design.catalog import Catalog
from labconsole.design.cautions import cautions
from labconsole.design.plan import Plan
from labconsole.design.roster import Server
from labconsole.design.schema import Design
from labconsole.errors import UserError
from labconsole.models.pool import Pool
from labconsole.terminal import Ending
from labconsole.text import literal
from labconsole.tui.dialogs import Help
from labconsole.tui.page import Page
from labconsole.tui.screens.setup import SetupScreen
from labconsole.tui.themes import DARK, LIGHT

if TYPE_CHECKING:
    from labconsole.runs.database import Database
    from labconsole.runs.run import Run
    from labconsole.tui.session import Session


class Console(App[None]):
    TITLE = "labconsole"
    CSS_PATH = Path(__file__).with_name("styles") / "app.tcss"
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
        plan: Plan | None = None,
        run_id: int | None = None,
    ) -> None:
        super().__init__()
        self.database_path, self.changes, self.server = database, changes or Design(), server or Server()
        self._first_plan, self._first_run = plan, run_id
        self.catalog = Catalog()
        self.pool = Pool()
        self.ending = Ending()
        self.sessions: dict[int, Session] = {}
        self.farewells: list[str] = []
        """For the shell, once the screen is gone."""
        self.animation_level = "none"
        self.register_theme(DARK)
        self.register_theme(LIGHT)
        saved = ""
        with suppress(OSError, ValueError):
            saved = (paths.config_folder() / "theme").read_text(encoding="utf-8").strip()
        self.theme = self._saved_theme = saved if saved in self.available_themes else DARK.name

    @cached_property
    def database(self) -> "Database":
        from labconsole.runs.database import Database

        return Database(self.database_path)

    def get_default_screen(self) -> Screen[Any]:
        return SetupScreen()

    async def on_mount(self) -> None:
        self.ending.then(self.exit)
        try:
            await self.begin()
        except UserError as error:
            self.complain(error)

    async def begin(self) -> None:
        if self._first_plan:
            await self.start(self._first_plan)
        elif self._first_run:
            self.open_run(self._first_run)

    async def start(self, plan: Plan, stepping: bool = False) -> None:
        from labconsole.design.questionnaire import supply_statements
        from labconsole.runs.run import Run

        for endpoint in plan.endpoints.values():
            endpoint.require_ready()
        await asyncio.to_thread(supply_statements, plan, self.notify)
        self.drive(Run.create(self.database, plan), stepping)

    def drive(self, run: "Run", stepping: bool = False) -> None:
        self.session(run).start(stepping)
        for caution in cautions(run.plan):
            self.warn(caution)
        self.open_run(run.id)

    def session(self, run: "Run") -> "Session":
        from labconsole.tui.session import Session

        # Finished runs are let go, since a large one holds much memory.
        self.sessions = {number: session for number, session in self.sessions.items() if session.runner}
        return self.sessions.setdefault(run.id, Session(run, self.pool, self._run_failed))

    def open_run(self, run_id: int) -> None:
        from labconsole.runs.run import Run
        from labconsole.tui.screens.run import RunScreen

        live = self.sessions.get(run_id)
        session = live if live and live.runner else self.session(Run(self.database, run_id))
        if not session.run.plan.cells:
            raise UserError(f"Nothing has been played in run {run_id}.")
        self.push_screen(RunScreen(session))

    def _run_failed(self, error: BaseException) -> None:
        if isinstance(error, UserError):
            self.complain(error)
        elif isinstance(error, Exception):
            self._handle_exception(error)

    def complain(self, error: UserError) -> None:
        self.notify(str(error), severity="error", timeout=12)

    def warn(self, warning: str) -> None:
        self.notify(warning, severity="warning", timeout=15)

    def notify(self, message: str, **options: Any) -> None:
        options["markup"] = False
        super().notify(literal(message), **options)

    async def run_action(self, *arguments: Any, **options: Any) -> bool:
        try:
            return await super().run_action(*arguments, **options)
        except UserError as error:
            self.complain(error)
            return True

    def _handle_exception(self, error: Exception) -> None:
        # Textual mounts nothing once it is told to exit, yet still tells a half-built screen that it is mounted.
        if not (self._exit and isinstance(error, NoMatches)):
            super()._handle_exception(error)

    def _fatal_error(self) -> None:
        """Textual's own report prints local variables, and a key could be one."""
        from rich.traceback import Traceback

        self._exit_renderables.append(Traceback(show_locals=False))
        self._close_messages_no_wait()

    async def on_unmount(self) -> None:
        for session in [session for session in self.sessions.values() if session.runner]:
            await session.stop()
            self.farewells.append(f"Run {session.run.id} is saved. Continue it with: labconsole open {session.run.id}")
        await self.pool.close()
        if "database" in self.__dict__:
            self.database.close()
        if self.theme != self._saved_theme:
            with suppress(OSError):
                paths.config_folder().mkdir(parents=True, exist_ok=True)
                (paths.config_folder() / "theme").write_text(self.theme, encoding="utf-8")

    def _described(self, screen: Screen[Any]) -> list[Binding]:
        own = [binding for owner in (screen, self) for binding in owner.BINDINGS]
        return [binding for binding in own if isinstance(binding, Binding) and binding.tooltip]

    def action_help(self) -> None:
        if isinstance(self.screen, Page):
            keys = [(b.key_display or b.key.split(",")[0], b.tooltip) for b in self._described(self.screen)]
            self.push_screen(Help(self.screen.ABOUT, [*keys, ("ctrl+p", "Find any command by name")]))

    def get_system_commands(self, screen: Screen[Any]) -> Iterable[SystemCommand]:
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
