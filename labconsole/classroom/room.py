"""The class: its students, its activities and what is on show. It knows neither SSH nor HTTP."""

import asyncio
import secrets
import time
from typing import Protocol

from msgspec import structs

from labconsole.classroom.activity import Activity
from labconsole.classroom.class_run import ClassRun
from labconsole.classroom.dealing import Section, chance, deal
from labconsole.classroom.reveal import Reveal
from labconsole.classroom.saved import SavedRoom
from labconsole.classroom.student import Screen, Student, new_pin
from labconsole.classroom.voting import Poll
from labconsole.design.downloads import supply_downloads
from labconsole.design.lessons import Assignment, is_timed
from labconsole.errors import UserError
from labconsole.results.activities import number_of
from labconsole.results.attendance import places_in, standings
from labconsole.runs.activities import SavedActivity, saved_activities
from labconsole.runs.roster import Enrolment, keep_enrolment, roster
from labconsole.views.scene import Scene
from labconsole.views.transcript import Entry

_TICK = 0.1
_BETWEEN_REPAINTS = 0.002


class Broadcast(Protocol):
    """What students' screens need of the teacher's own run."""

    @property
    def title(self) -> str: ...

    @property
    def state(self) -> object: ...

    def entries(self) -> list[Entry]: ...

    def scene(self) -> Scene: ...


class Room:
    def __init__(self, shared: ClassRun, saved: SavedRoom) -> None:
        self.shared, self.saved = shared, saved
        self.settings, self.run, self.planner = shared.settings, shared.run, shared.planner
        self.students = {each.nickname.casefold(): Student(each) for each in roster(self.run)}
        self.history = saved_activities(self.run)
        self.activity: Activity | None = None
        self.showing: Reveal | None = None
        self.standings: list[tuple[int, str, float]] | None = None
        """While the leaderboard is on show."""
        self.watched: Broadcast | None = None
        """The teacher's own run, while it is shown to everyone."""
        self.poll: Poll | None = None

    def save(self) -> None:
        self.saved.keep(self.run)
        self.shared.save()

    async def restore(self) -> None:
        """Goes on with the last activity of a class that is reopened."""
        by_nickname = {student.nickname: student for student in self.students.values()}
        for cell in self.run.plan.cells:
            for place in places_in(cell, self.run.records(cell.number).values()):
                by_nickname[place.nickname].requests += sum(each.requests for each in place.record.usage.values())
        if self.history and not self.vote_run:
            await self.shared.connect()
            self.activity = Activity(self.shared, self.history[-1])
            self.activity.restore(by_nickname)
        self.show_the_latest()

    @property
    def vote_run(self) -> int:
        """The run of the teacher's match, if the latest activity is a vote."""
        return self.history[-1].match_run if self.history else 0

    def _next_number(self) -> int:
        """A crash can leave cells whose activity was not saved."""
        return max([0, *map(number_of, self.run.plan.cells), *(each.number for each in self.history)]) + 1

    def deal(self, assignment: Assignment) -> list[Section]:
        """It changes nothing, and raises whatever would keep the activity from starting."""
        assert assignment.mode
        if cap := self.shared.control.cap_reached():
            if assignment.mode in ("model", "blind"):
                raise UserError(cap)
            assignment = structs.replace(assignment, model_beside=False)
        timed = is_timed(assignment.mode or "alone")
        students = [student for student in self.students.values() if student.expected] if timed else self.present
        if timed and not students:
            raise UserError("Nobody has joined yet, so there is nobody to pair.")
        return deal(self.planner, assignment, students)

    async def start(self, assignment: Assignment) -> Activity:
        await self.shared.connect()
        assignment = self.planner.settled(assignment)
        sections = self.deal(assignment)
        for section in sections:
            supply_downloads(section.plan, self.shared.tell)
        await self.end_activity()
        self.shared.notice = self.shared.control.cap_reached()
        self.history.append(SavedActivity(self._next_number(), assignment))
        activity = self.activity = Activity(self.shared, self.history[-1])
        activity.begin(sections)
        for student in self.present:  # Some may have come while the last one was ending.
            if student.match is None:
                self.play_again(student)
        self.show_the_latest()
        return activity

    async def end_activity(self) -> None:
        if self.activity:
            await self.activity.close()
        self.activity = self.showing = self.standings = None
        for student in self.students.values():
            student.match = None

    async def hold_vote(self, assignment: Assignment, match_run: int) -> None:
        await self.end_activity()
        self.history.append(SavedActivity(self._next_number(), assignment, closed=True, match_run=match_run))
        self.show(self.history[-1:])

    def watch(self, broadcast: Broadcast | None) -> None:
        self.watched = broadcast
        if broadcast is None and self.showing and self.showing.is_a_vote:
            self.show(self.showing.activities)

    async def reveal(self) -> None:
        if activity := self.activity:
            await activity.close(students_only=True)
            self.show([activity.saved])

    def show(self, activities: list[SavedActivity]) -> None:
        """They have ended."""
        for activity in activities:
            activity.revealed = True
            activity.keep(self.run)
        self.shared.save()
        self.showing, self.standings = Reveal(self.run, activities), None

    def show_the_latest(self) -> None:
        """With no teacher to reveal them, each student sees the results so far on finishing."""
        at_their_own_pace = self.settings.headless and self.activity and not self.activity.timed
        shown = self.history and (self.history[-1].revealed or at_their_own_pace)
        self.showing, self.standings = Reveal(self.run, self.history[-1:]) if shown else None, None

    def toggle_standings(self) -> None:
        """Only of what has been revealed, since earnings would give moves away."""
        revealed = {activity.number for activity in self.history if activity.revealed}
        ranked = standings(self.run, revealed, {s.nickname for s in self.students.values() if s.removed})
        self.standings = ranked if self.standings is None else None

    def drawn_to_pay(self, activity: int) -> list[Student]:
        return [student for student in self.students.values() if activity in student.enrolment.drawn]

    def draw_to_pay(self) -> Student:
        """Among those who made a move in the activity on show, and have not been drawn for it."""
        assert self.showing
        number, places = self.showing.number, self.showing.places
        players = [s for s in self.students.values() if s.nickname in places and places[s.nickname].took_part]
        eligible = [student for student in players if not student.removed and number not in student.enrolment.drawn]
        if not eligible:
            raise UserError("There is nobody left to draw: only a student who made a move here can be paid.")
        student = chance.choice(eligible)
        student.enrolment.drawn.append(number)
        self._keep(student)
        return student

    @property
    def present(self) -> list[Student]:
        return [student for student in self.students.values() if student.screen]

    def known(self, nickname: str) -> Student | None:
        return self.students.get(nickname.casefold())

    def _keep(self, student: Student) -> None:
        keep_enrolment(self.run, student.enrolment)
        self.shared.save()

    def enrol(self, nickname: str) -> Student:
        if nickname == "YOURNAME":
            raise UserError("Join again with a nickname of your own in place of YOURNAME.")
        if self.saved.locked:
            raise UserError("The teacher has closed the class to newcomers.")
        # Seats that were left count too, up to a point, so that rejoining under new names cannot go on for ever.
        most = self.settings.max_students
        if len(self.present) >= most or len(self.students) >= 5 * most:
            raise UserError("The class is full.")
        student = Student(Enrolment(len(self.students) + 1, nickname, time.time(), new_pin()))
        self.students[nickname.casefold()] = student
        keep_enrolment(self.run, student.enrolment)
        if self.settings.headless:
            self.shared.tell(f"{nickname} joined; that makes {len(self.students)}.")
        return student

    def sit(self, student: Student, screen: Screen, proven_anew: bool = True) -> None:
        """A seat that is proven anew is shut to the browser that held it, which could otherwise take it back."""
        if proven_anew:
            student.enrolment.pin = student.enrolment.pin or new_pin()
            student.enrolment.token = secrets.token_urlsafe(24)
            self._keep(student)
        earlier, student.screen, student.idle = student.screen, screen, False
        if earlier:
            earlier.dismiss("Your seat was opened somewhere else.")
        if student.match is None:
            self.play_again(student)

    def may_play(self, student: Student) -> bool:
        """After a first match, only if their share of the model covers a whole one."""
        needed = student.match.cell.expected_decisions if student.match and student.requests else 1
        return student.requests + needed <= self.settings.max_requests

    def play_again(self, student: Student) -> None:
        if self.activity and self.may_play(student):
            self.activity.admit(student)

    def leave(self, student: Student, screen: Screen, on_purpose: bool = False) -> None:
        if student.screen is screen:
            student.screen, student.left_at = None, time.monotonic()
            student.idle |= on_purpose

    def remove(self, student: Student) -> None:
        student.enrolment.removed = True
        self._keep(student)
        if screen := student.screen:
            self.leave(student, screen, on_purpose=True)
            screen.dismiss("The teacher has removed you from the class.")

    def let_back_in(self, student: Student) -> None:
        """One who was removed needs their PIN as before. For anyone else, the next to use the nickname has the seat."""
        if student.removed:
            student.enrolment.removed = False
        else:
            student.enrolment.pin = ""
        self._keep(student)

    async def keep_screens_current(self) -> None:
        """One loop for all, paced so that a repaint for everyone never holds up a key."""
        while True:
            if self.showing:
                self.showing.keep_up()
            for student in self.present:
                if student.screen and student.screen.redraw():
                    await asyncio.sleep(_BETWEEN_REPAINTS)
            await asyncio.sleep(_TICK)
