"""One activity: who plays whom, and when it is over."""

import asyncio
import random
from itertools import cycle

from labconsole.classroom.lesson import Lesson
from labconsole.classroom.match import ClassMatch
from labconsole.classroom.modes import Mode, is_timed
from labconsole.classroom.student import Student
from labconsole.design.plan import Cell
from labconsole.errors import UserError
from labconsole.runs import events as ev

SURELY_MIXED = 4
"""From this many students a blind match has both kinds of partner in each role."""
_BLIND_PAUSE = (0.4, 1.4)
_chance = random.SystemRandom()
"""Not the run's seed, which the teacher's screen shows."""


class Activity:
    def __init__(self, lesson: Lesson, game: str, mode: Mode) -> None:
        self.lesson, self.game, self.mode = lesson, game, mode
        self.cells: list[Cell] = []
        self.matches: list[ClassMatch] = []
        self.closed = self.revealed = False
        self._students: set[Student] = set()
        self._tasks: dict[ClassMatch, asyncio.Task[None]] = {}
        self._arrived: set[ClassMatch] = set()
        self._released = asyncio.Event()

    @property
    def timed(self) -> bool:
        return is_timed(self.mode)

    @property
    def hides_the_model(self) -> bool:
        """Any sign of the model at work would tell so few students who their partner is."""
        seated = sum(len(match.students) for match in self.matches)
        return self.mode == "blind" and seated < SURELY_MIXED and not self.revealed

    @property
    def playing(self) -> list[ClassMatch]:
        return [match for match in self.matches if match.students and not match.over]

    def begin(self, students: list[Student]) -> None:
        students = _chance.sample(students, len(students))
        if self.mode == "classmate":
            self._seat_groups(students)
        elif self.mode == "blind":
            self._seat_blind(students)
        else:
            self._add_cell(partner="model" if self.mode == "model" else "")
            for student in students:
                self.admit(student)
        if self.mode == "alone":
            cell = self._add_cell(subject="model")
            for _ in range(self.lesson.model_subjects(cell)):
                self._play(cell, {})
        self.lesson.run.save_plan()

    def admit(self, student: Student) -> None:
        """A latecomer can start wherever no classmate is needed."""
        if not self.timed and not self.closed:
            self._play(self.cells[0], {self.cells[0].seat: student})

    def _add_cell(self, **who: str) -> Cell:
        self.cells.append(self.lesson.add_cell(self.game, self.mode, **who))
        return self.cells[-1]

    def _seat_groups(self, students: list[Student]) -> None:
        cell = self._add_cell(partner="classmate")
        for start in range(0, len(students), len(cell.players)):
            seats = sorted(cell.players, key=lambda seat: seat != cell.seat)
            self._play(cell, dict(zip(seats, students[start:], strict=False)))

    def _seat_blind(self, students: list[Student]) -> None:
        # Rounded at random, so that either partner is as likely in a class of any size.
        paired = 2 * min(len(students) // 2, int(len(students) / 4 + _chance.random()))
        if len(students) >= SURELY_MIXED:  # The model takes both roles, or its silences would show who has it.
            paired = min(paired, (len(students) - 2) // 2 * 2)
        self._seat_groups(students[:paired])
        template = self.cells[0]
        # Against the model too a student may have either role, or the role would give it away.
        seats = list(template.players) if "seat" in template.conditions else [""]
        cells = [self._add_cell(partner="model", seat=seat) for seat in seats]
        # The roles are dealt evenly, since the projector shows whose move it is.
        for student, cell in zip(students[paired:], cycle(_chance.sample(cells, len(cells))), strict=False):
            self._play(cell, {cell.seat: student})

    def _play(self, cell: Cell, students: dict[str, Student]) -> None:
        cell.target += 1
        match = ClassMatch(self.lesson, self.mode, cell, cell.target, students, self._in_step)
        for seat, student in students.items():
            student.take_seat(match, seat)
            self._students.add(student)
        self.matches.append(match)
        self._tasks[match] = asyncio.create_task(self._finish(match))

    async def _finish(self, match: ClassMatch) -> None:
        ending = ev.Ended(
            "dropped", match.cell.expected_decisions * len(match.players), "the activity was closed first"
        )
        try:
            ending = await match.play()
        except UserError as error:
            ending.reason = str(error)
            self.lesson.model_failed(str(error))
        finally:
            match.over, match.abandoned = True, ending.status == "dropped"
            match.emit(ending)
            match.run.close(match.cell.number, match.subject)
            self._release_if_all_arrived()
            self.lesson.save()

    async def _in_step(self, match: ClassMatch) -> None:
        """In a blind match the whole room moves together, so that no partner's speed shows."""
        if self.mode == "blind":
            released = self._released
            self._arrived.add(match)
            self._release_if_all_arrived()
            await released.wait()

    def _release_if_all_arrived(self) -> None:
        if self._arrived and self._arrived >= set(self.playing):
            asyncio.get_running_loop().call_later(_chance.uniform(*_BLIND_PAUSE), self._released.set)
            self._arrived, self._released = set(), asyncio.Event()

    @property
    def unfinished(self) -> int:
        """Students who are still playing, or who have yet to guess."""
        waiting = (student for student in self._students if student.terminal and student.match in self._tasks)
        return sum(bool(student.match and not student.match.over) or self.may_guess(student) for student in waiting)

    def may_guess(self, student: Student) -> bool:
        mine = student.match is not None and student.match in self._tasks and student.match.over
        return self.mode == "blind" and mine and not student.guess and not self.revealed

    def guess(self, student: Student, guess: str) -> None:
        match = student.match
        if match and self.may_guess(student):
            student.guess = guess
            match.run.append(
                match.cell.number,
                match.subject,
                ev.Note("guess", f"{guess} {match.partner_of(student.seat)}", student.seat),
            )
            self.lesson.save()

    async def close_round(self) -> None:
        """Stand-ins make the moves that are still owed; with nobody waiting on them, the activity ends."""
        if self.timed:
            for match in self.playing:
                match.close_question()
        else:
            await self.close(students_only=True)

    async def close(self, students_only: bool = False) -> None:
        self.closed = True
        await asyncio.sleep(0)  # A task cancelled before its first step would record no ending.
        tasks = [task for match, task in self._tasks.items() if match.students or not students_only]
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)
