"""The teacher's screen. It is made for the projector, so it shows no PIN and nobody's partner."""

from collections.abc import Awaitable
from pathlib import Path

from rich.text import Text
from textual.app import ComposeResult
from textual.containers import Horizontal
from textual.widgets import Static

from labconsole.classroom.modes import MODES, Mode
from labconsole.classroom.progress import about_the_model, progress_panel
from labconsole.classroom.reveal import results_panels
from labconsole.classroom.room import Room
from labconsole.classroom.server import Door
from labconsole.classroom.student import Student
from labconsole.design.choice import Choice
from labconsole.errors import UserError
from labconsole.models.pool import Pool
from labconsole.results.scoreboard import is_masked
from labconsole.text import count, literal
from labconsole.tui.app import Console
from labconsole.tui.exporting import export_run
from labconsole.tui.page import Page, key
from labconsole.tui.screens.run_page import RunPage
from labconsole.tui.screens.setup import SetupScreen
from labconsole.tui.spending import may_cost, size_and_cost
from labconsole.tui.widgets.bars import KeyBar, TopBar
from labconsole.tui.widgets.lines import Lines
from labconsole.tui.widgets.panels import Panels
from labconsole.views.spending import spent

_NAME_WIDTH = 14


class ClassScreen(Page):
    ABOUT = (
        "Students join with the line and the code at the top. Start an activity, close it when enough have "
        "answered, and reveal the results on every screen. The class is saved as it goes, as a run like any other."
    )
    DEFAULT_CSS = """
    ClassScreen #join { height: auto; border: round $accent; text-align: center; border-title-style: bold; }
    ClassScreen #roster { width: 2fr; }
    ClassScreen Panels { width: 3fr; height: 1fr; }
    ClassScreen.-enlarged #roster { display: none; }
    """
    BINDINGS = [
        key("a", "activity", "activity", "Pick a game and start an activity"),
        key("c", "close_round", "close round", "Stop waiting for those who have not answered"),
        key("r", "reveal", "reveal", "End the activity and show its results on every screen"),
        key("w", "watch", "show my run", "Play a match or run a pilot, with everyone watching"),
        key("x", "remove", "remove", "Remove a student"),
        key("u", "unlock", "unlock seat", "Let a student who has lost their PIN back in"),
        key("l", "lock", "lock", "Close the class to newcomers, or open it again"),
        key("b", "baseline", "baseline", "Make the class's choices the human baseline for this game"),
        key("e", "export", "export", "Export the class, without nicknames"),
        key("tab", "next_panels", "panels", "Show the next tab of results", show=False),
        key("d", "details", "details", "Show or hide the technical figures and terms in the results", show=False),
        key("plus", "enlarge", "enlarge", "Give one panel of results the whole screen", False, "+"),
    ]

    def __init__(self, door: Door) -> None:
        super().__init__()
        self._door, self._room = door, door.room
        self._drawn: object = None

    def compose(self) -> ComposeResult:
        yield TopBar()
        yield Static(id="join")
        with Horizontal():
            yield Lines("roster", "pane")
            yield Panels()
        yield Static(classes="status")
        yield KeyBar()

    def on_mount(self) -> None:
        join = self.query_one("#join", Static)
        join.border_title, join.border_subtitle = "Join from any terminal", self._door.key.get_fingerprint()
        join.update(
            Text.assemble(
                (literal(self._door.command), "bold"),
                "     password: ",
                (f" {literal(self._door.code)} ", "bold reverse"),
            )
        )
        self.set_interval(0.25, self._draw)
        self.call_after_refresh(self._draw)

    def _state(self, student: Student) -> tuple[str, str]:
        activity = self._room.activity
        if student.terminal is None:
            return "○", "dim"
        if activity is None or student.match is None or student.match.abandoned:
            return "·", ""
        return ("…", "bold") if student.deciding or activity.may_guess(student) else ("✓", "green")

    def _draw(self) -> None:
        room, activity = self._room, self._room.activity
        students = [
            (student.nickname, *self._state(student)) for student in room.students.values() if not student.removed
        ]
        state = (
            students,
            room.run.version,
            activity and activity.unfinished,
            notice := about_the_model(room),
            room.locked,
            activity and (activity.closed, activity.revealed),
            self.size,
        )
        if not self.is_current or state == self._drawn:
            return
        self._drawn = state
        roster, panels = self.query_one("#roster", Lines), self.query_one(Panels)
        across, names = max(1, roster.text_width // _NAME_WIDTH), []
        for nickname, mark, style in students:
            names.append(Text(f"{mark} {nickname}", style))
            names[-1].truncate(_NAME_WIDTH - 1, overflow="ellipsis", pad=True)
        roster.show([Text(" ").join(names[at : at + across]) for at in range(0, len(names), across)])
        present = count(len(room.present), "student")
        roster.border_title = f"{present} · locked" if room.locked else present
        roster.border_subtitle = "✓ in  … owed  ○ away"
        revealed = activity and activity.revealed and results_panels(activity)
        panels.set_panels(revealed or [("Now", progress_panel(room, sum(mark == "…" for _, mark, _ in students)))])
        model = room.lesson.model
        simulated = "" if model.kind == "model" else " (simulated)"
        spending = [] if activity and activity.hides_the_model else spent(room.run)
        self.query_one(TopBar).show(f"Class · {model.label}{simulated}", *spending, f"run {room.run.id}", "saved")
        if not notice and room.settings.host in ("127.0.0.1", "localhost", "::1"):
            notice = f"Only this machine can join. For a real class, {room.settings.to_open_up}."
        self.query_one(".status", Static).update(Text(literal(notice), "bold"))
        self.update_keys()

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool | None:
        activity = self._room.activity
        if action in ("close_round", "reveal"):
            return activity is not None and not activity.revealed
        return action != "baseline" or (activity is not None and activity.revealed)

    def action_activity(self) -> None:
        async def choose() -> None:
            room = self._room
            games = [Choice(name, game.summary) for name, game in room.lesson.catalog.games.items()]
            if not await self.may_cut_short("Start another activity?"):
                return
            game = await self.pick("Game", games, room.activity.game if room.activity else room.settings.game)
            modes = room.lesson.modes(game) if game else []
            mode = await self.pick("How", [Choice(mode, MODES[mode]) for mode in modes]) if len(modes) > 1 else "alone"
            chosen = next((each for each in modes if each == mode), None)
            if game and chosen and await self._may_spend(game, chosen):
                await room.start(game, chosen)

        self.flow(choose())

    async def _may_spend(self, game: str, mode: Mode) -> bool:
        students = max(1, len(self._room.present))
        plan = self._room.lesson.the_models_part(game, mode, students)
        if plan is None or not any(map(may_cost, plan.endpoints.values())):
            return True
        who = "The model's own plays take" if mode == "alone" else f"For {count(students, 'student')}, it takes"
        return await self.confirm("This costs money", "start", f"{who} {await size_and_cost(plan)}.")

    async def action_close_round(self) -> None:
        if self._room.activity:
            await self._room.activity.close_round()

    async def may_cut_short(self, question: str) -> bool:
        activity = self._room.activity
        unfinished = activity.unfinished if activity and not activity.revealed else 0
        return not unfinished or await self.confirm(
            question, f"it ends now for {count(unfinished, 'student')} not yet done"
        )

    def action_reveal(self) -> None:
        async def reveal() -> None:
            activity = self._room.activity
            if activity and (not activity.timed or await self.may_cut_short("Reveal already?")):
                await activity.close(students_only=True)
                activity.revealed = True

        self.flow(reveal())

    def action_watch(self) -> None:
        self.app.push_screen(SetupScreen())

    def _student(self, title: str) -> Awaitable[str | None]:
        return self.pick(
            title,
            [Choice(s.nickname, "" if s.terminal else "away") for s in self._room.students.values() if not s.removed],
        )

    def action_remove(self) -> None:
        async def remove() -> None:
            if student := self._room.known(await self._student("Remove") or ""):
                self._room.remove(student)

        self.flow(remove())

    def action_unlock(self) -> None:
        async def unlock() -> None:
            if student := self._room.known(await self._student("Unlock the seat of") or ""):
                student.pin = ""
                self.notify(f"The next person to join as {student.nickname} gets that seat.", markup=False)

        self.flow(unlock())

    def action_lock(self) -> None:
        self._room.locked = not self._room.locked

    def action_baseline(self) -> None:
        from labconsole.exchange.tables.registering import register_humans

        def register(who: str) -> None:
            assert self._room.activity
            game, run = self._room.activity.game, self._room.run
            people = register_humans(run, game, who or "students in a class", f"run {run.id}")[1]
            compared = f"{game} is now compared with {count(people, 'person', 'people')}."
            self.notify(f"{compared} Undo: labconsole humans unregister {game}")

        self.flow(
            self.ask(
                "Make this class the human baseline", "Who are they, in a few words?", "students in a class", register
            )
        )

    def action_export(self) -> None:
        self.flow(export_run(self, self._room.run, False))

    def action_details(self) -> None:
        self.query_one(Panels).toggle_details()

    def action_enlarge(self) -> None:
        self.query_one(Panels).show_singly(self.toggle_class("-enlarged").has_class("-enlarged"))

    def action_next_panels(self) -> None:
        self.query_one(Panels).turn_to(self.query_one(Panels).page + 1)


class Instructor(Console):
    CSS_PATH = Path(__file__).parents[1] / "tui" / "styles" / "app.tcss"

    def __init__(self, door: Door, pool: Pool) -> None:
        room = door.room
        super().__init__(room.run.database.path, room.settings.changes, room.settings.server)
        self._door, self.pool = door, pool
        room.lesson.tell = lambda problem: None  # The status line shows the room's notice.

    def get_default_screen(self) -> Page:
        return ClassScreen(self._door)

    async def begin(self) -> None:
        self.run_worker(self._connect(self._door.room))
        self.set_interval(0.25, self._broadcast)

    async def action_quit(self) -> None:
        async def leave(page: Page) -> None:
            if await page.confirm("End the class?", f"{count(len(present), 'student')} will be disconnected"):
                self.exit()

        present = self._door.room.present
        if present and isinstance(self.screen, Page):
            self.screen.flow(leave(self.screen))
        else:
            self.exit()

    async def _connect(self, room: Room) -> None:
        try:
            await room.lesson.connect(room.lesson.report)
        except UserError as error:
            room.lesson.report(str(error))

    def _broadcast(self) -> None:
        shown = [
            screen.following
            for screen in self.screen_stack
            if isinstance(screen, RunPage) and not is_masked(screen.run)
        ]
        # Never a class's own run, whose transcripts name students and their partners.
        self._door.room.watched = shown[-1] if shown and shown[-1].run.plan.origin != "class" else None

    async def on_unmount(self) -> None:
        self._door.room.watched = None
        await self._door.close()
        await self._door.room.end_activity()
