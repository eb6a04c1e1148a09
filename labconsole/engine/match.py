"""Plays one subject through a game's script. Stored answers are replayed, so this also resumes and forks."""

import asyncio
from collections.abc import Awaitable, Callable, Coroutine, Iterator
from contextlib import contextmanager, suppress
from functools import partial

from labconsole import seeds
from labconsole.design.briefing import Briefing, waves_of
from labconsole.design.plan import Cell
from labconsole.design.rehearsal import MODEL_ONLY
from labconsole.engine.control import Control, Halted
from labconsole.engine.ledger import Ledger
from labconsole.engine.seating import Seated
from labconsole.engine.truncation import suspected_truncation
from labconsole.errors import UserError
from labconsole.games.spaces import Move, Value
from labconsole.games.stepping import Wave, Waves
from labconsole.games.table import Question, Settle, Tell
from labconsole.games.talk import MESSAGE
from labconsole.games.turn import Turn
from labconsole.models.faults import CellStopped, PromptFailed, RunStopped
from labconsole.models.stream import Reply
from labconsole.players.automata import Automaton
from labconsole.players.model import Errand, ModelPlayer
from labconsole.players.person import Person
from labconsole.runs import events as ev
from labconsole.runs.conversation import conversation
from labconsole.runs.run import Run

STOPS = (Halted, RunStopped, CellStopped)
_UNSAVED_LIMIT = 400


class WoundDown(Exception):
    """The match was left unfinished on request."""


class Match:
    def __init__(self, run: Run, cell: Cell, subject: int, players: dict[str, Seated], control: Control) -> None:
        self.run, self.cell, self.subject, self.players, self.control = run, cell, subject, players, control
        self.events = self._opened()
        self.ledger = Ledger(self.events)
        self.table = cell.table(run.plan.world(subject))
        self.briefings = {seat: Briefing(run.plan, cell, seat) for seat in cell.players}
        self.moves: list[Move] = []
        self.step = -1
        self._wave: Wave | None = None
        self.live: dict[str, Reply] = {}
        """Replies now arriving, by seat."""
        self.held = False
        """Waiting for `advance`."""
        self.scout: Callable[[str], Awaitable[None]] | None = None
        """Tries other subjects' questions on the model with this label."""
        self.stopping: Callable[[UserError], None] = lambda cause: None
        """Hears at once of what stops more than this match, which may still wait for another seat's reply."""
        self.outbox: list[tuple[str, str]] = []
        """A player's talk, with the seat that it is for, until a move that they have seen is complete."""
        self._winding_down = False
        self._permitted = -1
        self._abandoned: list[asyncio.Task[None]] = []
        self._tasks: dict[str, asyncio.Task[None]] = {}
        self._wake = asyncio.Event()

    def _opened(self) -> list[ev.Event]:
        return self.run.open(self.cell.number, self.subject)

    @property
    def questions(self) -> list[Question]:
        """Those of the current step, one for each seat at most."""
        return self._wave.questions if self._wave else []

    @property
    def round(self) -> int:
        return self.questions[0].round if self.questions else 0

    @property
    def simultaneous(self) -> bool:
        return self._wave is not None and self._wave.simultaneous

    @property
    def _place(self) -> int:
        return self._wave.place if self._wave else 0

    def is_locked(self, seat: str) -> bool:
        """The seat has made every move that it has in this step of the script."""
        asked = any(question.seat == seat for question in self.questions)
        if self._wave is None or seat in self._wave.later:
            return False
        return not asked or (seat, self.step) in self.ledger.answers

    def emit(self, event: ev.Event) -> None:
        self.ledger.note(event)
        self.run.append(self.cell.number, self.subject, event)

    def advance(self) -> None:
        """Lets a held match make its next move."""
        self._permitted = self.step
        self._wake.set()

    def interrupt(self, seat: str) -> None:
        """Abandons whatever the seat is doing, so that its question is put afresh."""
        if task := self._tasks.pop(seat, None):
            task.cancel()
            self._abandoned.append(task)
        self.live.pop(seat, None)
        self._wake.set()

    def talk(self, seat: str, said: str) -> None:
        self.outbox.append((seat, said))
        self._wake.set()

    def _pass_talk_on(self) -> None:
        """A sealed move is asked for again. One that the player may have seen stands, and the talk waits."""
        seat, you = self.outbox[0][0], self.cell.your_seat
        moving = seat not in self.ledger.spoken_to and (seat in self._tasks or (seat, self.step) in self.ledger.answers)
        if moving and (self.is_locked(you) or not self.simultaneous):
            return
        deciding = any(question.seat == seat for question in self.questions)
        for _, said in self.outbox:
            heard = self.briefings[seat].hearing(said, deciding)
            self.emit(ev.Intervention("talk", seat, self.step, self.round, heard, you, designed=True, said=said))
        self.outbox.clear()
        self.run.database.flush()
        self.interrupt(seat)

    def wind_down(self) -> None:
        """Ends the match, resumably, once the replies that are being paid for have arrived."""
        self._winding_down = True
        for reply in self.live.values():
            reply.last_try = True
        self._wake.set()

    async def play(self) -> ev.Ended:
        """Returns the ending, for the caller to record."""
        waves = waves_of(self.run.plan, self.cell, self.table, self.moves)
        values: list[Value] | None = None
        settled = 0
        while True:
            try:
                step = waves.send(values)
            except StopIteration as end:
                self._wave = None
                return ev.Ended("complete", len(self.moves), end.value or "")
            values = None
            if isinstance(step, Settle):
                settled += 1
                if settled > self.ledger.settled:
                    payoffs = {seat: round(amount, 6) for seat, amount in step.payoffs.items()}
                    self.emit(ev.Settled(step.round, payoffs, step.note))
            elif isinstance(step, Tell):
                if step.seat in self.briefings:
                    self.briefings[step.seat].feedback.append(step)
            else:
                self.step, self._wave = self.step + 1, step
                try:
                    gave_up, by_server = await self._gather(), False
                except PromptFailed as failure:
                    gave_up, by_server = str(failure), True
                if gave_up:
                    self._wave = None
                    return ev.Ended("dropped", _decisions_in_all(waves, step, self.moves), gave_up, by_server)
                answers = [self.ledger.answers.get((question.seat, self.step)) for question in step.questions]
                values = [answer.value if answer else None for answer in answers]

    async def _gather(self) -> str:
        """Gets this step's answers. Returns the reason if a model gave none that could be read."""
        for question in self.questions:
            if (question.seat, self.step) in self.ledger.prompted:
                self.briefings[question.seat].sent(question)
        try:
            while (waiting := [q for q in self.questions if self._owes(q)]) or self._owed_talk():
                await self._attend(waiting)
        finally:
            self.held = False
            for seat in list(self._tasks):
                self.interrupt(seat)
            if self._abandoned:  # Each records what its request had used.
                await asyncio.wait(self._abandoned)
                self._abandoned.clear()
        return self._given_up()

    def _owed_talk(self) -> list[str]:
        if not self.ledger.spoken_to or self.step < self.ledger.last_step:
            return []
        return [seat for seat in self.ledger.spoken_to if isinstance(self.players[seat], ModelPlayer)]

    def _given_up(self) -> str:
        for question in self.questions:
            if self._exhausted(question.seat):
                problems = self.ledger.failures[question.seat, self.step]
                whose = "" if question.seat == self.cell.seat else f" from the {question.seat}"
                return f"{len(problems)} invalid replies in a row{whose} (last: {problems[-1]})"
        return ""

    def _exhausted(self, seat: str) -> bool:
        failures = self.ledger.failures.get((seat, self.step))
        return bool(failures) and len(failures or ()) >= self.run.plan.attempts(self.cell)

    def _owes(self, question: Question) -> bool:
        if (question.seat, self.step) in self.ledger.answers or self.step < self.ledger.last_step:
            return False
        if isinstance(self.players[question.seat], ModelPlayer):
            return not self._exhausted(question.seat)
        if question.purpose == "message" and isinstance(self.players[question.seat], Automaton):
            return False
        return question.purpose not in MODEL_ONLY and not self._given_up()

    async def _attend(self, waiting: list[Question]) -> None:
        """Moves the step on, or waits until something changes."""
        self._wake.clear()
        slow = [q for q in waiting if not isinstance(self.players[q.seat], Automaton) and not _forced(q)]
        if self._winding_down and (slow or self.held or self._owed_talk()):
            if not await self._keep_arriving():
                raise WoundDown
            await self._take_finished()
            return
        for question in waiting:
            if question in slow or (question.seat == self.cell.seat and not _forced(question)):
                self._prompt(question)
        if self.outbox:
            self._pass_talk_on()
        for seat in self._owed_talk():
            self._begin(seat, partial(self._answer_talk, seat))
        self.held = self._must_hold()
        if not self.held and not slow and not self._owed_talk():
            # Instant players go last, so that their seat can be taken over until the round closes.
            if self.control.paused and not self.control.halted:
                await self.control.until_unpaused()
                return
            for question in waiting:
                self._answer_at_once(question)
            if self.run.database.unsaved > _UNSAVED_LIMIT:
                self.run.database.flush()
            if not self.simultaneous:
                await asyncio.sleep(0)
            return
        for question in slow:
            if not self.held:
                self._begin(question.seat, partial(self._obtain, question))
        self.run.version += 1
        self.run.database.flush_soon()
        await self._wake.wait()
        await self._take_finished()

    def _begin(self, seat: str, work: Callable[[], Coroutine[None, None, None]]) -> None:
        """A seat does one thing at a time."""
        if seat not in self._tasks:
            self._tasks[seat] = asyncio.create_task(work())
            self._tasks[seat].add_done_callback(self._task_done)

    def _task_done(self, task: asyncio.Task[None]) -> None:
        self._wake.set()
        if not task.cancelled():
            task.exception()  # Seen, so that asyncio does not log it if the match has ended.

    async def _take_finished(self) -> None:
        for seat in [seat for seat, task in self._tasks.items() if task.done()]:
            task = self._tasks.pop(seat)
            if isinstance(cause := task.exception(), STOPS):
                self.stopping(cause)
                self.wind_down()
                await self._keep_arriving()
            task.result()

    async def _keep_arriving(self) -> bool:
        """Waits for the requests that the server is working on, and says whether there were any."""
        arriving = [task for seat, task in self._tasks.items() if seat in self.live and not self.live[seat].waiting]
        await asyncio.gather(*arriving, return_exceptions=True)
        return bool(arriving)

    def _must_hold(self) -> bool:
        if self._permitted == self.step or self._tasks or self.questions[0].purpose != "decision":
            return False
        about_to_begin = not self.moves and any(a.purpose == "strategy" for a in self.ledger.answers.values())
        return self.control.stepping or (self.control.offer_strategy_edit and about_to_begin)

    def _prompt(self, question: Question) -> None:
        if (question.seat, self.step) not in self.ledger.prompted:
            typed = self.cell.players[question.seat].kind != "model" and isinstance(self.players[question.seat], Person)
            system, text = self.briefings[question.seat].message(question, typed)
            self.emit(ev.Prompt(question.seat, self.step, question.round, text, system, self._place))

    def turn(self, question: Question) -> Turn:
        position = (self.run.plan.seed, self.cell.key, self.subject, question.seat, self.step)
        leads = self._wave is None or question.seat in self._wave.leading
        return Turn(question, self.table, self.moves, position, leads)

    def _answer(self, question: Question, player: str, source: ev.Source, value: Value, text: str) -> ev.Answer:
        return ev.Answer(
            *(question.seat, self.step, question.round, player, source, question.space, text, value),
            attempt=self.ledger.attempts[question.seat, self.step] + 1,
            purpose=question.purpose,
            given=question.given,
            sealed=self.simultaneous,
            name=question.name,
            part=question.part,
            wave=self._place,
            match=question.match,
            match_round=question.match_round,
            target=question.target,
        )

    def _answer_at_once(self, question: Question) -> None:
        player = self.players[question.seat]
        if isinstance(player, Automaton) and not _forced(question):
            value = player.choose(self.turn(question))
            self.emit(self._answer(question, player.label, "simulated", value, question.space.say(value)))
        else:
            value = question.space.only_value()
            self.emit(self._answer(question, "only legal move", "rule", value, question.space.say(value)))

    async def _obtain(self, question: Question) -> None:
        player = self.players[question.seat]
        if isinstance(player, ModelPlayer):
            await self._ask_model(player, question)
        elif isinstance(player, Person):
            value = await player.decide(self.turn(question))
            self.emit(self._answer(question, player.label, "person", value, question.space.say(value)))
            self.run.database.flush()

    def _errand(self, player: ModelPlayer, question: Question) -> Errand:
        seat, cell = question.seat, self.cell.number
        return Errand(
            seeds.request_seed(*self.turn(question).position, self.ledger.attempts[seat, self.step] + 1),
            kind=(player.label, cell, seat, question.purpose, question.name, question.round, question.part),
            lost=partial(self.run.lose, cell, self.subject, seat, player.label),
            scout=self.scout and partial(self.scout, player.label),
        )

    @contextmanager
    def _arriving(self, seat: str) -> Iterator[Reply]:
        reply = self.live[seat] = Reply()
        try:
            yield reply
        finally:
            if self.live.get(seat) is reply:
                del self.live[seat]

    async def _answer_talk(self, seat: str) -> None:
        player, briefing = self.players[seat], self.briefings[seat]
        assert isinstance(player, ModelPlayer)
        messages = conversation(self.events, seat)
        if not any(isinstance(event, ev.Prompt) and event.seat == seat for event in self.events) and briefing.system():
            messages.insert(0, {"role": "system", "content": briefing.system()})
        seed = seeds.request_seed(self.run.plan.seed, self.cell.key, self.subject, "talk", len(self.events))
        lost = partial(self.run.lose, self.cell.number, self.subject, seat, player.label)
        with self._arriving(seat) as reply:
            _, call = await player.answer(messages, MESSAGE, False, Errand(seed, (player.label, "talk"), lost), reply)
        again = next((briefing.asking_again(question) for question in self.questions if question.seat == seat), "")
        self.emit(ev.Chat(seat, self.step, self.round, player.label, reply.text, again, reply.reasoning, call))
        self.run.database.flush()

    def _draw_instead(self, automaton: Automaton, question: Question, decoy: ev.Decoy, unreadable: bool) -> None:
        """An unreadable reply is asked for again, as it would be if it counted."""
        self.emit(decoy)
        if not unreadable or self.ledger.attempts[question.seat, self.step] >= self.run.plan.attempts(self.cell):
            value = automaton.choose(self.turn(question))
            answer = self._answer(question, automaton.label, "simulated", value, question.space.say(value))
            answer.attempt = 1
            self.emit(answer)
        self.run.database.flush()

    async def _ask_model(self, player: ModelPlayer, question: Question) -> None:
        seat = question.seat
        messages = conversation(self.events, seat)
        with self._arriving(seat) as reply:
            explained = self.briefings[seat].explains(question)
            read, call = await player.answer(messages, question.space, explained, self._errand(player, question), reply)
        if player.decoy_for:
            decoy = ev.Decoy(seat, self.step, player.label, reply.text, call)
            self._draw_instead(player.decoy_for, question, decoy, read.problem is not None)
            return
        answer = self._answer(question, player.label, "model", read.value, reply.text)
        answer.problem, answer.inferred, answer.reasoning, answer.call = (
            read.problem,
            read.inferred,
            reply.reasoning,
            call,
        )
        suspicion = "" if self.ledger.flagged else suspected_truncation(self.events, answer, messages)
        self.emit(answer)
        if suspicion:
            self.emit(ev.Note("truncation", suspicion, seat))
        self.run.database.flush()


def _forced(question: Question) -> bool:
    return question.space.only_value() is not None


def _decisions_in_all(waves: Waves, step: Wave | Tell | Settle, moves: list[Move]) -> int:
    """Runs an abandoned script out with arbitrary moves, to count the decisions of a whole match."""
    made, rng = len(moves), seeds.generator("left")
    with suppress(StopIteration):
        while True:
            step = waves.send([q.space.draw(rng) for q in step.questions] if isinstance(step, Wave) else None)
    total = len(moves)
    del moves[made:]
    return total
