"""A match in a class. Nobody's absence or failure can hold up another student."""

import time
from collections import defaultdict
from collections.abc import Awaitable, Mapping
from functools import cached_property
from typing import Protocol

from labconsole.classroom.class_run import ClassRun
from labconsole.design.lessons import Mode
from labconsole.design.plan import Cell
from labconsole.engine.match import Match
from labconsole.engine.seating import Seated
from labconsole.errors import UserError
from labconsole.games.script import Question
from labconsole.games.turn import Turn
from labconsole.players.automata import HUMANS, Automaton
from labconsole.players.model import ModelPlayer
from labconsole.players.person import Person, typed_move
from labconsole.results.attendance import Place
from labconsole.results.cell import CellResult
from labconsole.runs import events as ev
from labconsole.runs.events import STAND_IN
from labconsole.runs.record import Paid


class Occupant(Protocol):
    """What a match needs of a student."""

    requests: int
    idle: bool

    @property
    def nickname(self) -> str: ...

    @property
    def label(self) -> str: ...

    @property
    def removed(self) -> bool: ...


class Timekeeper(Protocol):
    def deadline(self) -> float | None: ...

    def in_step(self, match: "ClassMatch") -> Awaitable[None]: ...


class ClassMatch(Match):
    def __init__(
        self, shared: ClassRun, mode: Mode, pace: Timekeeper, cell: Cell, subject: int, students: Mapping[str, Occupant]
    ) -> None:
        """A subject that has events already goes on from them."""
        players: dict[str, Seated] = {seat: shared.seating.player(cell, seat) for seat in cell.players}
        super().__init__(shared.run, cell, subject, players, shared.control)
        self.shared, self.mode, self.students, self._pace = shared, mode, students, pace
        self.deadline: float | None = None
        self.asked_at = time.monotonic()
        self.steps_done = 0
        self.over = self.abandoned = False
        self.last_prompts: dict[str, ev.Prompt] = {}
        self.stood_in: dict[str, list[ev.Answer]] = defaultdict(list)
        """By seat, the decisions that a stand-in made."""
        self.guesses: dict[str, str] = {}
        self.paid: list[Paid] = []
        for event in self.events:
            self._note(event)
        self._reached = max((prompt.step for prompt in self.last_prompts.values()), default=-1)
        is_new = not self.events
        for seat, student in students.items():
            person = players[seat] = Person()
            person.label = student.label
            if is_new:
                self.emit(ev.Note("nickname", student.nickname, seat))

    def emit(self, event: ev.Event) -> None:
        super().emit(event)
        self._note(event)

    def _note(self, event: ev.Event) -> None:
        match event:
            case ev.Prompt():
                self.last_prompts[event.seat] = event
            case ev.Answer(purpose="decision") if event.player == STAND_IN:
                self.stood_in[event.seat].append(event)
            case ev.Note(topic="guess"):
                self.guesses[event.seat] = event.text.split()[0]
            case ev.Settled():
                self.paid.append(Paid(event.round, event.payoffs, event.note))
            case ev.Ended():
                self.over, self.abandoned = True, event.status == "dropped"

    @cached_property
    def described(self) -> CellResult:
        """The cell's outcomes, with nobody's results."""
        return CellResult(self.run, self.cell, records=[])

    def place_of(self, seat: str) -> Place:
        record = self.run.record(self.cell.number, self.subject)
        assert record
        return Place(self.cell, record, seat, self.students[seat].nickname)

    def turn_of(self, seat: str) -> Turn | None:
        person = self.players[seat]
        return person.turn if isinstance(person, Person) and (seat, self.step) not in self.ledger.answers else None

    def make_move(self, seat: str, typed: str) -> None:
        """It is saved before this returns, so a move that a student has seen accepted outlasts a crash."""
        turn = self.turn_of(seat)
        assert turn
        question, value = turn.question, typed_move(turn.question.space, typed)
        self.emit(self._answer(question, self.students[seat].label, "person", value, question.space.say(value)))
        self.shared.save()
        self.interrupt(seat)

    async def _gather(self) -> str:
        waited_for = self.questions[0].purpose in ("decision", "message")
        self.asked_at, self.deadline = time.monotonic(), self._pace.deadline() if waited_for else None
        reason = await super()._gather()
        self.steps_done = self.step + 1
        if self.step >= self._reached:  # The room has long since passed the steps that are only replayed.
            await self._pace.in_step(self)
        return reason

    def _prompt(self, question: Question) -> None:
        """Feedback says "you" of a round's moves, so a student is not sent that of a round that they missed."""
        if missed := {answer.round for answer in self.stood_in.get(question.seat, ())}:
            briefing, last = self.briefings[question.seat], self.last_prompts.get(question.seat)
            if question.seat in self.students and last:
                briefing.feedback = [
                    told
                    for told in briefing.feedback
                    if "message" in told.facts or told.facts.get("round", last.round) not in missed
                ]
        super()._prompt(question)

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
        try:
            return await super()._obtain(question)
        except UserError as error:
            self.shared.model_failed(str(error))
            return self._stand_in(question, "the model could not be reached")

    async def _ask_model(self, player: ModelPlayer, question: Question) -> None:
        await super()._ask_model(player, question)
        self.shared.model_answered()

    def _unavailable(self, question: Question) -> str:
        if not self.is_the_models(question.seat):
            return "" if question.seat in self.students else "the seat is empty"
        if self.mode == "blind" and self.stood_in.get(question.seat):  # Or the room would wait in every round.
            return "the model failed earlier"
        if super()._exhausted(question.seat):
            return "the model gave no readable reply"
        spent = any(student.requests >= self.shared.settings.max_requests for student in self.students.values())
        return "the student's share of model requests is used up" if spent else ""

    def is_the_models(self, seat: str) -> bool:
        return isinstance(self.players[seat], ModelPlayer)

    def replace(self, question: Question, cause: str) -> None:
        """Stops waiting for the seat."""
        self.interrupt(question.seat)
        self._stand_in(question, cause)

    def _stand_in(self, question: Question, cause: str) -> None:
        """Draws from the human data where there is any. The subject is marked, and left out of the statistics."""
        if question.purpose == "message":  # Silence is no move, so it marks nobody.
            self.emit(self._answer(question, STAND_IN, "simulated", "", ""))
            return
        self.emit(ev.Intervention("stand-in", question.seat, self.step, question.round, cause))
        try:
            value = Automaton(HUMANS).choose(self.turn(question))
        except UserError:
            value = Automaton("random").choose(self.turn(question))
        self.emit(self._answer(question, STAND_IN, "simulated", value, question.space.say(value)))

    @property
    def moves_for_the_model(self) -> int:
        """Those that a stand-in made."""
        return sum(len(made) for seat, made in self.stood_in.items() if self.is_the_models(seat))

    def partner_of(self, seat: str) -> str:
        """`model`, `classmate`, or `stand-in` if one made any of the partner's moves."""
        (other,) = (other for other in self.players if other != seat)
        if self.stood_in.get(other):
            return STAND_IN
        return "classmate" if other in self.students else "model"
