"""A match in a class. Nobody's absence or failure can hold up another student."""

import asyncio
import time
from collections.abc import Awaitable, Callable, Mapping
from typing import Protocol

from labconsole.classroom.lesson import Lesson
from labconsole.classroom.modes import Mode, is_timed
from labconsole.design.plan import Cell
from labconsole.engine.match import Match
from labconsole.engine.seating import Seated
from labconsole.errors import UserError
from labconsole.games.script import Question
from labconsole.players.automata import HUMANS, Automaton
from labconsole.players.model import ModelPlayer
from labconsole.players.person import Person
from labconsole.runs import events as ev
from labconsole.runs.events import STAND_IN
from labconsole.text import count

_WATCH_SECONDS = 0.25


class Occupant(Protocol):
    """What a match needs of a student."""

    nickname: str
    requests: int

    @property
    def label(self) -> str: ...

    @property
    def gone(self) -> bool: ...


class ClassMatch(Match):
    def __init__(
        self,
        lesson: Lesson,
        mode: Mode,
        cell: Cell,
        subject: int,
        students: Mapping[str, Occupant],
        in_step: Callable[["ClassMatch"], Awaitable[None]],
    ) -> None:
        """`in_step` is awaited after each step, and may hold this match back for the others."""
        players: dict[str, Seated] = {seat: lesson.seating.player(cell, seat) for seat in cell.players}
        super().__init__(lesson.run, cell, subject, players, lesson.control)
        self.lesson, self.mode, self.students, self._in_step = lesson, mode, students, in_step
        self.deadline: float | None = None
        self.stood_in: set[str] = set()
        self.moves_for_the_model = 0
        """Those that a stand-in made."""
        self.over = self.abandoned = self._late = False
        for seat, student in students.items():
            person = players[seat] = Person()
            person.label = student.label
            self.emit(ev.Note("nickname", student.nickname, seat))

    async def _gather(self) -> str:
        timed = is_timed(self.mode) and self.questions[0].purpose in ("decision", "message")
        self.deadline = time.monotonic() + self.lesson.settings.timer if timed else None
        reason = await super()._gather()
        await self._in_step(self)
        return reason

    def close_question(self) -> None:
        self.deadline = time.monotonic() if self.deadline else None

    def _exhausted(self, seat: str) -> bool:
        return not self.students and super()._exhausted(seat)

    async def _obtain(self, question: Question) -> None:
        if not self.students:
            return await super()._obtain(question)
        if cause := self._unavailable(question):
            return self._stand_in(question, cause)
        if isinstance(self.players[question.seat], ModelPlayer):
            for student in self.students.values():
                student.requests += 1
        asking = asyncio.create_task(super()._obtain(question))
        try:
            while not asking.done() and not (cause := self._overdue(question.seat)):
                await asyncio.wait([asking], timeout=_WATCH_SECONDS if self.deadline else None)
            if asking.done():
                return asking.result()
            if isinstance(self.players[question.seat], ModelPlayer):
                self._late = True
                self.lesson.model_failed("The model did not answer in time, so a stand-in finishes that match.")
            return self._stand_in(question, cause)
        except UserError as error:
            self.lesson.model_failed(str(error))
            return self._stand_in(question, "the model could not be reached")
        finally:
            if asking.cancel():  # It records what its request had used.
                await asyncio.wait([asking])

    async def _ask_model(self, player: ModelPlayer, question: Question) -> None:
        await super()._ask_model(player, question)
        self.lesson.model_answered()

    def _unavailable(self, question: Question) -> str:
        player = self.players[question.seat]
        if not isinstance(player, ModelPlayer):
            return "" if question.seat in self.students else "the seat is empty"
        if self._late:  # Or the whole room would sit out the timer in every round.
            return "the model was too slow earlier"
        if super()._exhausted(question.seat):
            return "the model gave no readable reply"
        spent = any(student.requests >= self.lesson.settings.max_requests for student in self.students.values())
        return "the student's share of model requests is used up" if spent else ""

    def _overdue(self, seat: str) -> str:
        student = self.students.get(seat)
        if self.deadline is None:
            return ""
        if student and student.gone:
            return "the student is not connected"
        return "time ran out" if time.monotonic() >= self.deadline else ""

    def _stand_in(self, question: Question, cause: str) -> None:
        """Draws from the human data where there is any. The subject is marked, and left out of the statistics."""
        if question.purpose == "message":  # Silence is no move, so it marks nobody.
            self.emit(self._answer(question, STAND_IN, "simulated", "", ""))
            return
        self.stood_in.add(question.seat)
        if isinstance(self.players[question.seat], ModelPlayer):
            self.moves_for_the_model += 1
        self.emit(ev.Intervention("stand-in", question.seat, self.step, question.round, cause))
        try:
            value = Automaton(HUMANS).choose(self.turn(question))
        except UserError:
            value = Automaton("random").choose(self.turn(question))
        self.emit(self._answer(question, STAND_IN, "simulated", value, question.space.say(value)))

    def about_stand_ins(self, seat: str) -> str:
        """What a student is told. In a blind match that is nothing about the partner."""
        empty = [s for s, player in self.players.items() if isinstance(player, Person) and s not in self.students]
        facts = {
            "A stand-in made some of your own moves.": seat in self.stood_in,
            f"No classmate was left for {count(len(empty), 'seat')}, so a stand-in plays there.": empty,
            "A stand-in made some of your partner's moves.": self.mode != "blind" and self.stood_in - {seat, *empty},
        }
        return " ".join(fact for fact, holds in facts.items() if holds)

    def partner_of(self, seat: str) -> str:
        """`model`, `classmate`, or `stand-in` if one made any of the partner's moves."""
        others = [other for other in self.players if other != seat]
        if self.stood_in & set(others):
            return "stand-in"
        return "classmate" if others[0] in self.students else "model"
