"""One activity, from its seating to its end."""

import asyncio
from collections.abc import Mapping

from labconsole.classroom.class_run import ClassRun
from labconsole.classroom.dealing import SURELY_MIXED, Section
from labconsole.classroom.match import ClassMatch
from labconsole.classroom.pace import Pace, awaited
from labconsole.classroom.student import Student
from labconsole.design.lessons import is_timed
from labconsole.design.plan import STUDENTS, Cell
from labconsole.errors import UserError
from labconsole.results.activities import number_of
from labconsole.results.attendance import places_in
from labconsole.runs import events as ev
from labconsole.runs.activities import SavedActivity

_SETTLING_SECONDS = 0.05


class Activity:
    def __init__(self, shared: ClassRun, saved: SavedActivity) -> None:
        assert saved.assignment.mode
        self.shared, self.saved, self.run = shared, saved, shared.run
        self.number, self.game, self.mode = saved.number, saved.assignment.game, saved.assignment.mode
        self.matches: list[ClassMatch] = []
        self.students: set[Student] = set()
        self.pace = Pace(shared, self.mode, self.matches)
        self._tasks: dict[ClassMatch, asyncio.Task[None]] = {}
        self._watching = asyncio.create_task(self.pace.watch()) if self.timed and not saved.closed else None

    @property
    def timed(self) -> bool:
        return is_timed(self.mode)

    @property
    def closed(self) -> bool:
        return self.saved.closed

    @property
    def revealed(self) -> bool:
        return self.saved.revealed

    @property
    def cells(self) -> list[Cell]:
        return [cell for cell in self.run.plan.cells if number_of(cell) == self.number]

    @property
    def hides_the_model(self) -> bool:
        """Any sign of the model at work would tell so few students who their partner is."""
        return self.mode == "blind" and len(self.students) < SURELY_MIXED and not self.revealed

    @property
    def playing(self) -> list[ClassMatch]:
        return self.pace.playing

    def begin(self, sections: list[Section]) -> None:
        name = {"activity": f"{self.number} {self.mode}"}
        cells = [self.shared.add_cell(section.plan, name | section.changes) for section in sections]
        self.shared.save(plan_too=True)  # No event may be stored before its cell.
        for cell, section in zip(cells, sections, strict=True):
            for students in section.matches:
                self._seat(cell, cell.target + 1, students)
        self.saved.keep(self.run)
        self.shared.save(plan_too=True)

    def restore(self, by_nickname: Mapping[str, Student]) -> None:
        """Each match is played again from its events, as far as they go."""
        self.pace.held = True
        places = []
        for cell in self.cells:
            for subject, record in sorted(self.run.records(cell.number).items()):
                places.append((cell, subject, {p.seat: by_nickname[p.nickname] for p in places_in(cell, [record])}))
        for cell, subject, students in places:
            self._seat(cell, subject, students)

    def admit(self, student: Student) -> None:
        """A latecomer can start wherever no classmate is needed. They keep their treatment, or join the smallest."""
        if self.timed or self.closed:
            return
        theirs = (cell for cell in self.cells if cell.players[cell.seat] == STUDENTS)
        cell = student.match.cell if student.match else min(theirs, key=lambda cell: cell.target)
        self._seat(cell, cell.target + 1, {cell.seat: student})
        self.shared.save(plan_too=True)

    def _seat(self, cell: Cell, subject: int, students: dict[str, Student]) -> None:
        cell.target = max(cell.target, subject)
        match = ClassMatch(self.shared, self.mode, self.pace, cell, subject, students)
        for seat, student in students.items():
            student.take_seat(match, seat)
            self.students.add(student)
        self.matches.append(match)
        if match.over:
            self.run.close(cell.number, subject)
        elif self.closed and students:
            self._end(match, self._cut_short(match))
        else:
            self._tasks[match] = asyncio.create_task(self._play(match))

    async def _play(self, match: ClassMatch) -> None:
        try:
            ending = await match.play()
        except UserError as error:
            ending = self._cut_short(match, str(error))
            self.shared.model_failed(str(error))
        self._end(match, ending)

    def _cut_short(self, match: ClassMatch, reason: str = "the activity was closed first") -> ev.Ended:
        return ev.Ended("dropped", match.cell.expected_decisions * len(match.players), reason)

    def _end(self, match: ClassMatch, ending: ev.Ended) -> None:
        match.emit(ending)
        self.run.close(match.cell.number, match.subject)
        self.pace.release()
        self.shared.save()

    def is_unfinished(self, student: Student) -> bool:
        """They are still playing, or have yet to guess."""
        return student.match is not None and (not student.match.over or self.may_guess(student))

    @property
    def unfinished(self) -> int:
        return sum(student.expected and self.is_unfinished(student) for student in self.students)

    def move(self, student: Student, typed: str) -> None:
        assert student.match
        student.match.make_move(student.seat, typed)
        self.pace.held = False

    def may_guess(self, student: Student) -> bool:
        finished = student.match is not None and student.match.over
        return self.mode == "blind" and finished and not student.guess and not self.closed

    def guess(self, student: Student, guess: str) -> None:
        assert student.match
        student.match.emit(ev.Note("guess", f"{guess} {student.match.partner_of(student.seat)}", student.seat))
        self.shared.save()

    def close_round(self, matches: list[ClassMatch] | None = None) -> None:
        """Stand-ins make the moves that are still owed."""
        self.pace.held = False
        for match in self.playing if matches is None else matches:
            for question in awaited(match):
                if (student := self._student_in(match, question.seat)) and student.screen is None:
                    student.idle = True
                match.replace(question, "the teacher closed the round")

    def _student_in(self, match: ClassMatch, seat: str) -> Student | None:
        student = match.students.get(seat)
        return student if isinstance(student, Student) else None

    async def close(self, students_only: bool = False) -> None:
        """A round that some have played is completed by stand-ins first, or their moves would count for nothing."""
        self.saved.closed = True
        self.saved.keep(self.run)
        if self.timed and self.playing:
            self.pace.leave_lockstep()
            self.close_round([match for match in self.playing if _is_half_played(match)])
            await asyncio.sleep(_SETTLING_SECONDS)
        ending = [match for match in self.matches if match.students or not students_only]
        await self.suspend(ending)
        for match in ending:
            if not match.over:
                self._end(match, self._cut_short(match))
        self.shared.save()

    async def suspend(self, matches: list[ClassMatch] | None = None) -> None:
        """Stops playing them, and records no ending, so that they can go on when the class is reopened."""
        stopping = self.matches if matches is None else matches
        tasks = [task for task in (self._watching, *(self._tasks.pop(m, None) for m in stopping)) if task]
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)


def _is_half_played(match: ClassMatch) -> bool:
    answers = (match.ledger.answers.get((seat, match.step)) for seat in match.students)
    return any(answer and answer.source == "person" and answer.purpose == "decision" for answer in answers)
