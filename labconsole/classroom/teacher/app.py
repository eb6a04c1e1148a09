"""The console, with the class as its first screen."""

from pathlib import Path

from textual.binding import Binding

from labconsole.classroom.doors import Doors
from labconsole.classroom.teacher.broadcast import Broadcaster
from labconsole.classroom.teacher.screen import ClassScreen
from labconsole.design.choice import Choice
from labconsole.errors import UserError
from labconsole.models.pool import Pool
from labconsole.results.scoreboard import is_masked
from labconsole.text import count
from labconsole.tui.app import Console
from labconsole.tui.dialogs import Picker
from labconsole.tui.page import Page
from labconsole.tui.screens.run_page import RunPage


class Teacher(Console):
    CSS_PATH = Path(__file__).parents[2] / "tui" / "styles" / "app.tcss"
    BINDINGS = [
        *Console.BINDINGS,
        Binding("greater_than_sign", "app.play_the_vote", "play the vote", show=False, key_display=">", id="vote"),
    ]

    def __init__(self, doors: Doors, pool: Pool) -> None:
        room = self._room = doors.room
        super().__init__(room.run.database.path, room.settings.changes, room.settings.server)
        self._doors, self.pool = doors, pool
        self._broadcaster = Broadcaster(room)
        self._leaving: Picker | None = None
        room.shared.tell = lambda problem: None  # The status line shows the room's notice.

    def get_default_screen(self) -> Page:
        return ClassScreen(self._doors)

    async def begin(self) -> None:
        self.run_worker(self._connect())
        self.set_interval(0.2, self._broadcast)
        if any(row.id == self._room.vote_run and row.status != "complete" for row in self.database.runs()):
            self.open_run(self._room.vote_run)

    def goes_on_after(self, run_id: int) -> bool:
        return run_id == self._room.vote_run

    async def _connect(self) -> None:
        try:
            await self._room.shared.connect()
        except UserError as error:
            self._room.shared.report(str(error))

    def _broadcast(self) -> None:
        shown = [page for page in self.screen_stack if isinstance(page, RunPage) and not is_masked(page.run)]
        # Never a class's own run, whose transcripts name students and their partners.
        self._broadcaster.follow(shown[-1] if shown and shown[-1].run.plan.origin != "class" else None)

    def action_play_the_vote(self) -> None:
        self.clear_notifications()
        try:
            self._broadcaster.play_the_vote()
        except UserError as error:  # Briefly, since it covers the count.
            self.notify(str(error), severity="warning", timeout=2.5)

    async def action_quit(self) -> None:
        self._end_if_sure(0)

    def action_help_quit(self) -> None:
        self._end_if_sure(130)

    def _end_if_sure(self, return_code: int) -> None:
        """From any screen or dialog. Students whose phones are locked count too."""

        def end(chosen: list[str] | None) -> None:
            if chosen == ["yes"]:
                self._doors.cut_off = False
                self.exit(return_code=return_code)

        if not self._room.students:
            end(["yes"])
        elif self._leaving not in self.screen_stack:
            present = count(len(self._room.present), "student")
            choices = [Choice("yes", f"{present} will be disconnected"), Choice("no")]
            about = "To leave only this screen, choose no and press Esc." if len(self.screen_stack) > 1 else ""
            self._leaving = Picker("End the class?", choices, "no" if about else "yes", about)
            self.push_screen(self._leaving, end)

    async def on_unmount(self) -> None:
        self._room.watched = self._room.poll = None
        await self._doors.close()
