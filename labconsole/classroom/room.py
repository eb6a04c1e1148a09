"""The class: its students, its current activity and the run that it is saved as."""

import asyncio
import time
from collections.abc import Callable
from typing import TYPE_CHECKING

from msgspec import structs

from labconsole import seeds
from labconsole.classroom.activity import Activity, Mode
from labconsole.classroom.settings import Settings
from labconsole.classroom.student import Student, Terminal
from labconsole.design.catalog import Catalog
from labconsole.design.cautions import cautions
from labconsole.design.entry import first_cell
from labconsole.design.expand import make_plan
from labconsole.design.plan import Cell, Plan, Player
from labconsole.design.questionnaire import supply_statements
from labconsole.engine.control import Control
from labconsole.engine.seating import Seating
from labconsole.errors import UserError
from labconsole.models.pool import Pool
from labconsole.runs.database import Database
from labconsole.runs.run import Run

if TYPE_CHECKING:
    from labconsole.tui.following import Following

STUDENTS = Player("person", "students")
_CLASS_CONCURRENCY = 32
_TICK = 0.1
_BETWEEN_REPAINTS = 0.004


class Room:
    def __init__(
        self, settings: Settings, catalog: Catalog, database: Database, pool: Pool, tell: Callable[[str], None]
    ) -> None:
        self.settings, self.catalog, self.tell = settings, catalog, tell
        own = self._plan(settings.game, subject="model")
        for endpoint in own.endpoints.values():
            endpoint.require_ready()
        supply_statements(own, tell)
        self.model = own.cells[0].players[own.cells[0].seat]
        usual = min((endpoint.concurrency or _CLASS_CONCURRENCY for endpoint in own.endpoints.values()), default=1)
        plan = structs.replace(
            own, title="Class", origin="class", cells=[], concurrency=settings.changes.concurrency or usual
        )
        self.run = Run.create(database, plan)
        self.control = Control(self.run)
        self.seating = Seating(self.run, pool, self.control)
        self.students: dict[str, Student] = {}
        self.activity: Activity | None = None
        self.watched: Following | None = None
        """The teacher's own run, while it is shown to everyone."""
        self.locked = False
        self.notice = ""
        self._model_failure = ""
        self._activities = 0
        for caution in cautions(own):
            self.run.note(caution)
        self.report(" ".join(self.run.notes))

    async def connect(self, notify: Callable[[str], None]) -> None:
        for label, endpoint in self.run.plan.endpoints.items():
            await self.seating.connect(label, endpoint, notify)

    def report(self, problem: str) -> None:
        """For the teacher. A student never sees why something failed."""
        if problem != self.notice:
            self.notice = problem
            if problem:
                self.tell(problem)

    def model_failed(self, problem: str) -> None:
        self._model_failure = problem
        self.report(problem)

    def model_answered(self) -> None:
        if cap := self.control.cap_reached():
            self.report(cap)
        elif self.notice and self.notice == self._model_failure:
            self.report("The model is answering again.")

    def save(self) -> None:
        try:
            self.run.database.flush()
        except UserError as error:
            self.report(str(error))

    def _plan(self, game: str, subject: str = "", partner: str = "", seat: str = "") -> Plan:
        changes = self.settings.changes
        own = changes.conditions if game == self.settings.game else {}
        scope, design, _ = first_cell(
            self.catalog, game, structs.replace(changes, conditions={"greeting": "off"} | own)
        )
        design.seed = changes.seed if changes.seed is not None else seeds.fresh_seed()
        design.conditions |= {"seat": seat} if seat else {}
        plan = make_plan(scope, design, self.settings.server)
        if subject == "model":
            return plan
        # The model's cell with the students put in, so that both are asked in the same words.
        cell = plan.cells[0]
        model, seats = cell.players[cell.seat], cell.rules.seats(cell.staked)
        others = dict.fromkeys(seats, model if partner == "model" else STUDENTS) if partner else cell.players
        named = {"partner": model.label if partner == "model" else partner} if partner else {}
        plan.cells[0] = structs.replace(
            cell, players=others | {cell.seat: STUDENTS}, conditions=cell.conditions | named
        )
        return plan

    def modes(self, game: str) -> list[Mode]:
        cell = self._plan(game, subject="model").cells[0]
        if len(cell.players) == 1:
            return ["alone"]
        # Blind only where the model can hold either seat, or the seats are alike.
        alike = cell.seat.startswith("player") and not cell.parameters.get("partner_payoffs")
        blind = len(cell.players) == 2 and (alike or "seat" in cell.conditions)
        return ["model", "classmate", "blind", "alone"] if blind else ["classmate", "model", "alone"]

    def add_cell(self, game: str, mode: Mode, subject: str = "", partner: str = "", seat: str = "") -> Cell:
        made, plan = self._plan(game, subject, partner, seat), self.run.plan
        supply_statements(made, self.tell)
        changes = {"activity": f"{self._activities} {mode}"} | {
            key: made.cells[0].conditions[key] for key, given in (("partner", partner), ("seat", seat)) if given
        }
        number = len(plan.cells) + 1
        plan.cells.append(
            structs.replace(made.cells[0], number=number, target=0, key=f"class {number}", changes=changes)
        )
        plan.games |= made.games
        plan.personas |= made.personas
        self.run.save_plan()
        return plan.cells[-1]

    async def start(self, game: str, mode: Mode) -> Activity:
        await self.connect(self.report)
        if mode not in self.modes(game):
            raise UserError(f"{game} cannot be played that way. It can be: {', '.join(self.modes(game))}.")
        if mode in ("classmate", "blind") and not self.present:
            raise UserError("Nobody has joined yet, so there is nobody to pair.")
        cap = self.control.cap_reached()
        if cap and mode in ("model", "blind"):
            raise UserError(cap)
        supply_statements(self._plan(game), self.tell)
        await self.end_activity()
        self._activities, self.notice = self._activities + 1, cap
        self.activity = Activity(self, game, mode)
        self.activity.begin(self.present)
        return self.activity

    async def end_activity(self) -> None:
        if self.activity:
            await self.activity.close()
        self.activity = None
        for student in self.students.values():
            student.match = None

    @property
    def present(self) -> list[Student]:
        return [student for student in self.students.values() if student.terminal]

    def known(self, nickname: str) -> Student | None:
        return self.students.get(nickname.casefold())

    def enrol(self, nickname: str) -> Student:
        if nickname == "YOURNAME":
            raise UserError("Join again with a nickname of your own in place of YOURNAME.")
        if self.locked:
            raise UserError("The teacher has closed the class to newcomers.")
        # Seats that were left count too, up to a point, so that rejoining under new names cannot go on for ever.
        if len(self.present) >= self.settings.max_students or len(self.students) >= 5 * self.settings.max_students:
            raise UserError("The class is full.")
        student = self.students[nickname.casefold()] = Student(len(self.students) + 1, nickname)
        if self.settings.headless:
            self.tell(f"{nickname} joined; that makes {len(self.students)}.")
        return student

    def sit(self, student: Student, terminal: Terminal) -> None:
        if student.terminal:
            student.terminal.dismiss("Your seat was opened from another terminal.")
        student.terminal = terminal
        if student.match is None:
            self.play_again(student)

    def may_play(self, student: Student) -> bool:
        """After a first match, only if their share of the model covers a whole one."""
        needed = student.match.cell.rounds if student.match and student.requests else 1
        return student.requests + needed <= self.settings.max_requests

    def broadcast_to(self, student: Student) -> "Following | None":
        """The teacher's run waits for a student whose timer is running."""
        timed = student.match and student.match.activity.timed and not student.match.over
        return None if timed else self.watched

    def play_again(self, student: Student) -> None:
        if self.activity and self.may_play(student):
            self.activity.admit(student)
            try:
                self.run.save_plan()
            except UserError as error:
                self.report(str(error))

    def leave(self, student: Student, terminal: Terminal) -> None:
        if student.terminal is terminal:
            student.terminal, student.left_at = None, time.monotonic()

    def remove(self, student: Student) -> None:
        student.removed = True
        if terminal := student.terminal:
            self.leave(student, terminal)
            terminal.dismiss("The teacher has removed you from the class.")

    async def keep_screens_current(self) -> None:
        """One loop for all, paced so that a repaint for everyone never holds up a key."""
        while True:
            for student in self.present:
                if student.terminal and student.terminal.redraw():
                    await asyncio.sleep(_BETWEEN_REPAINTS)
            await asyncio.sleep(_TICK)
