"""The next subject, played for one request, to learn whether a failing model still answers anyone."""

from functools import partial

from labconsole.design.plan import Cell
from labconsole.engine.match import Match
from labconsole.engine.seating import Seated
from labconsole.games.script import Question
from labconsole.models.faults import CellStopped, Fault
from labconsole.players.model import Errand, ModelPlayer
from labconsole.runs import events as ev


class _Answered(Exception):
    pass


class Scout(Match):
    """It is stored only once it has a reply. The runner then takes it up like any unfinished subject."""

    def __init__(self, sender: Match, label: str, cell: Cell, subject: int, players: dict[str, Seated]) -> None:
        self._sender, self._label = sender, label
        self._held: list[ev.Event] | None = []
        super().__init__(sender.run, cell, subject, players, sender.control)

    async def is_answered(self) -> bool:
        try:
            await self.play()
        except _Answered:
            return True
        except (Fault, CellStopped):
            pass
        finally:
            self.run.close(self.cell.number, self.subject)
        return False

    def _opened(self) -> list[ev.Event]:
        return list(self.run.events(self.cell.number, self.subject))

    def emit(self, event: ev.Event) -> None:
        if self._held is not None and isinstance(event, ev.Answer) and event.call:
            self.events = self.run.open(self.cell.number, self.subject)
            for earlier in self._held:
                self.run.append(self.cell.number, self.subject, earlier)
            self._held = None
        if self._held is None:
            super().emit(event)
        else:
            self.ledger.note(event)
            self.events.append(event)
            self._held.append(event)

    def _must_hold(self) -> bool:
        return False

    def _errand(self, player: ModelPlayer, question: Question) -> Errand:
        errand, sender = super()._errand(player, question), self._sender
        errand.lost = partial(self.run.lose, sender.cell.number, sender.subject, question.seat, player.label)
        errand.once = True
        return errand

    async def _ask_model(self, player: ModelPlayer, question: Question) -> None:
        await super()._ask_model(player, question)
        if player.label == self._label:
            raise _Answered
