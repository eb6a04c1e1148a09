"""The class: its students and its current activity."""

import asyncio
import time
from typing import Protocol

from labconsole.classroom.activity import Activity
from labconsole.classroom.lesson import Lesson
from labconsole.classroom.modes import Mode, is_timed
from labconsole.classroom.student import Student, Terminal
from labconsole.design.plan import Cell
from labconsole.errors import UserError
from labconsole.views.scene import Scene
from labconsole.views.transcript import Entry

_TICK = 0.1
_BETWEEN_REPAINTS = 0.004


class Broadcast(Protocol):
    """What students' screens need of the teacher's own run."""

    @property
    def cell(self) -> Cell: ...

    def entries(self) -> list[Entry]: ...

    def arriving(self) -> list[Entry]: ...

    def scene(self) -> Scene: ...


class Room:
    def __init__(self, lesson: Lesson) -> None:
        self.lesson, self.settings, self.run = lesson, lesson.settings, lesson.run
        self.students: dict[str, Student] = {}
        self.activity: Activity | None = None
        self.watched: Broadcast | None = None
        """The teacher's own run, while it is shown to everyone."""
        self.locked = False

    async def start(self, game: str, mode: Mode) -> Activity:
        lesson = self.lesson
        await lesson.connect(lesson.report)
        if mode not in lesson.modes(game):
            raise UserError(f"{game} cannot be played that way. It can be: {', '.join(lesson.modes(game))}.")
        if mode in ("classmate", "blind") and not self.present:
            raise UserError("Nobody has joined yet, so there is nobody to pair.")
        cap = lesson.prepare_activity(game, mode)
        await self.end_activity()
        lesson.next_activity(cap)
        self.activity = Activity(lesson, game, mode)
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
            self.lesson.tell(f"{nickname} joined; that makes {len(self.students)}.")
        return student

    def sit(self, student: Student, terminal: Terminal) -> None:
        if student.terminal:
            student.terminal.dismiss("Your seat was opened from another terminal.")
        student.terminal = terminal
        if student.match is None:
            self.play_again(student)

    def may_play(self, student: Student) -> bool:
        """After a first match, only if their share of the model covers a whole one."""
        needed = student.match.cell.expected_decisions if student.match and student.requests else 1
        return student.requests + needed <= self.settings.max_requests

    def broadcast_to(self, student: Student) -> Broadcast | None:
        """The teacher's run waits for a student whose timer is running."""
        timed = student.match and is_timed(student.match.mode) and not student.match.over
        return None if timed else self.watched

    def play_again(self, student: Student) -> None:
        if self.activity and self.may_play(student):
            self.activity.admit(student)
            try:
                self.run.save_plan()
            except UserError as error:
                self.lesson.report(str(error))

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
