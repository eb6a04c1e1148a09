"""How long an activity waits, and for whom."""

import asyncio
import time
from collections import defaultdict

from labconsole.classroom.class_run import ClassRun
from labconsole.classroom.dealing import chance
from labconsole.classroom.match import ClassMatch
from labconsole.design.lessons import Mode, is_timed
from labconsole.games.script import Question
from labconsole.players.automata import Automaton

BLIND_PAUSE = (0.4, 1.4)
_WATCH_SECONDS = 0.2
_FOR_THE_IDLE, _FOR_A_FAILING_MODEL = 1 / 12, 1 / 4
"""The shares of the timer that they get, once everybody else has moved."""


class Pace:
    def __init__(self, shared: ClassRun, mode: Mode, matches: list[ClassMatch]) -> None:
        self._shared, self._mode, self._matches = shared, mode, matches
        self.held = False
        """After a restart no timer runs until somebody has moved, since everyone must first come back."""
        self.in_lockstep = mode == "blind"
        self._released: dict[int, asyncio.Event] = defaultdict(asyncio.Event)
        self._awaited: set[int] = set()

    @property
    def playing(self) -> list[ClassMatch]:
        return [match for match in self._matches if match.students and not match.over]

    def deadline(self) -> float | None:
        return time.monotonic() + self._shared.settings.timer if is_timed(self._mode) and not self.held else None

    async def in_step(self, match: ClassMatch) -> None:
        """In a blind match the whole room moves together, so that no partner's speed shows."""
        if self.in_lockstep:
            self._awaited.add(match.step)
            self.release()
            await self._released[match.step].wait()

    def release(self) -> None:
        """Of the steps that every match has done."""
        done = min((match.steps_done for match in self.playing), default=0)
        for step in [step for step in self._awaited if step < done]:
            self._awaited.remove(step)
            asyncio.get_running_loop().call_later(chance.uniform(*BLIND_PAUSE), self._released[step].set)

    def leave_lockstep(self) -> None:
        self.in_lockstep = False
        for released in self._released.values():
            released.set()

    async def watch(self) -> None:
        while True:
            await asyncio.sleep(_WATCH_SECONDS)
            for circle in [self.playing] if self._mode == "blind" else ([match] for match in self.playing):
                self._replace_the_overdue(circle)

    def _replace_the_overdue(self, circle: list[ClassMatch]) -> None:
        """`circle` is the matches that wait for each other."""
        owed = [(match, question) for match in circle for question in awaited(match)]
        somebody_waits = any(not student.idle for match in circle for student in match.students.values())
        only_laggards = somebody_waits and all(self._patience(*each) < 1 for each in owed)
        now, timer = time.monotonic(), self._shared.settings.timer
        for match, question in owed:
            student = match.students.get(question.seat)
            if student and student.removed:
                match.replace(question, "the student was removed")
            elif match.deadline and now >= match.deadline:
                self._give_up(match, question, "time ran out")
            elif only_laggards and now >= match.asked_at + timer * self._patience(match, question):
                self._give_up(match, question, "the student is away" if student else "the model is failing")

    def _patience(self, match: ClassMatch, question: Question) -> float:
        """As a share of the timer."""
        if student := match.students.get(question.seat):
            return _FOR_THE_IDLE if student.idle else 1
        reply = match.live.get(question.seat)
        return _FOR_A_FAILING_MODEL if reply and reply.cause else 1

    def _give_up(self, match: ClassMatch, question: Question, cause: str) -> None:
        if student := match.students.get(question.seat):
            student.idle = student.idle or question.purpose == "decision"
        elif match.is_the_models(question.seat):
            self._shared.model_failed("The model did not answer in time, so a stand-in finishes that match.")
        match.replace(question, cause)


def awaited(match: ClassMatch) -> list[Question]:
    """The moves and messages that are owed by a seat which does not answer at once."""
    owed = (question for question in match.owed() if question.purpose in ("decision", "message"))
    slow = (question for question in owed if not isinstance(match.players[question.seat], Automaton))
    return [question for question in slow if question.space.only_value() is None]
