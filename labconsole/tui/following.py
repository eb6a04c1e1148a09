"""Which subject the run screen follows, and what may be shown of it."""

import time

from labconsole.design.cautions import cautions
from labconsole.design.plan import Cell
from labconsole.engine.interventions import person_seat
from labconsole.engine.match import Match
from labconsole.errors import UserError
from labconsole.games.declaration import is_numbered
from labconsole.results.cell import CellResult
from labconsole.runs.record import Record
from labconsole.tui.arriving import arriving
from labconsole.tui.session import Session
from labconsole.views.scene import Scene
from labconsole.views.transcript import Entry, entries

_LINGER = 1.5
"""Seconds that a finished subject stays on screen before the next is followed."""


class Following:
    def __init__(self, session: Session) -> None:
        self.session, self.run = session, session.run
        cells = self.run.plan.cells
        first = next((cell for cell in cells if cell.has_person), cells[-1] if self.run.plan.fork else cells[0])
        unfinished = [k for k, record in self.run.records(first.number).items() if record.status == "running"]
        latest = max(self.run.subjects(first.number), default=1) if first.your_seat else 1
        self.place = (first.number, min(unfinished, default=latest))
        self.cautions = cautions(self.run.plan)
        self.automatic = True
        self.cramped = False
        self.overlay = ""
        self.include_intervened = False
        self._seen_playing = time.monotonic()

    @property
    def cell(self) -> Cell:
        return self.run.plan.cell(self.place[0])

    @property
    def record(self) -> Record | None:
        return self.run.record(*self.place)

    @property
    def match(self) -> Match | None:
        return self.session.match(*self.place)

    def require_match(self) -> Match:
        if self.match is None:
            raise UserError("This subject is not playing now. Press l to follow one that is, or f to fork it.")
        return self.match

    @property
    def your_seat(self) -> str:
        planned = next((seat for seat, player in self.cell.players.items() if player.kind == "person"), "")
        if self.match and (taken := person_seat(self.match)):
            return taken
        return "" if self.run.plan.origin == "class" else planned

    def keep_up(self, within_the_cell: bool = False) -> None:
        """Moves on to a subject that is playing, unless the user has chosen one."""
        record, runner = self.record, self.session.runner
        if self.match or (not runner and record and record.status == "running"):
            self._seen_playing = time.monotonic()
        elif self.automatic and (record is None or time.monotonic() - self._seen_playing > _LINGER):
            if runner:
                playing = [
                    place for place, match in runner.matches.items() if match.cell.has_person >= self.cell.has_person
                ]
            elif self.session.watching:
                playing = [
                    (cell.number, subject)
                    for cell in self.run.plan.cells
                    for subject, saved in self.run.records(cell.number).items()
                    if saved.status == "running"
                ]
            else:
                playing = []
            playing = [place for place in playing if place[0] == self.place[0] or not within_the_cell]
            if playing:
                self.place = min(playing, key=lambda place: (place[0] != self.place[0], -place[1]))
                self._seen_playing = time.monotonic()

    def go_to(self, cell: int, subject: int) -> None:
        self.place, self.automatic = (cell, subject), False

    def step(self, step: int) -> None:
        places = [(cell.number, subject) for cell in self.run.plan.cells for subject in self.run.subjects(cell.number)]
        if places:
            self.go_to(*places[(places.index(self.place) + step) % len(places) if self.place in places else 0])

    @property
    def conceals(self) -> bool:
        """A person who still has to move sees no sealed reply."""
        if self.match:
            return person_seat(self.match) is not None
        return (
            self.record is not None
            and self.record.status == "running"
            and (self.cell.has_person or self.record.intervened)
        )

    @property
    def has_private_prompts(self) -> bool:
        """The viewer is playing, and a fork or a review would show them another seat's private affairs."""
        return self.conceals and self._private

    @property
    def _private(self) -> bool:
        return len(self.cell.players) > 1 and not self.cell.declared.has("nothing-private")

    def fingerprint(self) -> object:
        """Changes whenever the settled transcript does."""
        return self.place, self.conceals, self.cramped, len(self.match.events) if self.match else self.record

    def entries(self) -> list[Entry]:
        cell, you = self.cell, self.your_seat
        found = entries(cell, self.run.events(*self.place), self.conceals)
        if cell.judged or not you:
            return found
        if self._private or cell.declared.has("unlike-seats") or cell.horizon.matches > 1:
            # Another seat's prompt may hold its private value, or payoffs that are not yours. It shows at the end.
            over = self.record is not None and self.record.status != "running"
            return [entry for entry in found if over or entry.voice != "prompt" or entry.seat == you]
        # With a person playing, the subject's prompts are enough, apart from the rules of a role of one's own.
        rules = [e for e in found if e.speaker.startswith("Experimenter") and e.seat == you and not is_numbered(you)]
        kept = [e for e in found if e.voice != "prompt" or e.seat == cell.seat or (rules and e is rules[0])]
        settled = max((index for index, entry in enumerate(kept) if entry.voice == "settled"), default=None)
        if self.cramped and self.match and self.match.simultaneous and settled is not None:
            # The next prompt would push the reply that has just been unsealed off a small screen.
            return kept[:settled] + [entry for entry in kept[settled:] if entry.voice != "prompt"]
        return kept

    @property
    def choosing(self) -> bool:
        """The viewer is the subject and has not finished, so what others chose could anchor them."""
        return self.cell.kind == "person" and self.match is not None

    def arriving(self) -> list[Entry]:
        return arriving(self.cell, self.match, person_seat(self.match)) if self.match else []

    def scene(self) -> Scene:
        plan, cell = self.run.plan, self.cell

        def result(of: Cell) -> CellResult:
            return CellResult(self.run, of, self.include_intervened, live=True)

        beside = [
            c
            for c in plan.cells
            if c is not cell and c.game == cell.game and (plan.fork or "person" in (c.kind, cell.kind))
        ]
        return Scene(result(cell), self.record, self.overlay, [result(c) for c in beside], you=self.your_seat)
