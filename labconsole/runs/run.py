"""A run in memory: its plan and each subject's record, kept in step with the database."""

from collections.abc import Iterable
from contextlib import suppress

import msgspec

from labconsole.design.plan import Cell, Plan
from labconsole.engine.spending import cost_of_model
from labconsole.errors import UserError
from labconsole.runs.database import Database, RunRow, StoreError
from labconsole.runs.events import Call, Ended, Event, Failed, Note
from labconsole.runs.locks import is_driven
from labconsole.runs.record import Record, caller, fold
from labconsole.runs.usage import Usage
from labconsole.text import count, well_formed

PREFIX = 0
"""The subject number under which a fork keeps the history that its branches share."""


class Dataset:
    """What the statistics read. A table of choices made elsewhere is one too."""

    id: int | None = None

    def __init__(self, plan: Plan) -> None:
        self.plan = plan
        self.status, self.reason = "complete", ""
        self.usage: dict[str, Usage] = {}
        """By model."""
        self.notes: list[str] = []
        self.skipped = 0
        """Rows of a table that held no usable observation."""
        self.subject_names: dict[tuple[int, int], str] = {}
        """By cell and subject, where a table has its own."""
        self._records: dict[int, dict[int, Record]] = {cell.number: {} for cell in plan.cells}

    def records(self, cell: int) -> dict[int, Record]:
        """By subject number."""
        return self._records[cell]

    @property
    def total(self) -> Usage:
        """Over all models."""
        total = Usage()
        for usage in self.usage.values():
            total.add(usage)
        return total

    @property
    def tokens(self) -> int:
        return sum(usage.tokens for usage in self.usage.values())

    def _costs(self) -> list[float | None]:
        endpoints = self.plan.endpoints
        return [cost_of_model(endpoints.get(m), self.usage.get(m, Usage())) for m in endpoints | self.usage]

    @property
    def cost(self) -> float | None:
        """None if any model's price is unknown."""
        return None if None in self._costs() else self.known_cost

    @property
    def known_cost(self) -> float:
        return round(sum(filter(None, self._costs()), 0.0), 12)


class Run(Dataset):
    id: int

    def __init__(self, database: Database, name: str | int) -> None:
        row = database.run(name)
        try:
            super().__init__(msgspec.json.decode(database.plan(row.id), type=Plan))
        except msgspec.DecodeError as error:
            raise StoreError(f"The plan of run {row.id} in {database.path} is damaged ({error}).") from None
        self.database, self.id, self.created = database, row.id, row.created
        self.version = 0
        """Grows with every change, so that a view knows when to redraw."""
        self._open: dict[tuple[int, int], list[Event]] = {}
        self._stale: dict[int, set[int]] = {cell.number: set() for cell in self.plan.cells}
        self._prefixes: dict[int, list[Event]] = {}
        self.reload()

    @classmethod
    def create(cls, database: Database, plan: Plan) -> "Run":
        parent = plan.fork.run if plan.fork else None
        target = sum(cell.target for cell in plan.cells)
        return cls(database, database.add_run(well_formed(plan.title), _about(plan), parent, target, _encoded(plan)))

    def save_plan(self) -> None:
        """After a change of caps, or a class's next activity."""
        for cell in self.plan.cells:
            self._records.setdefault(cell.number, {})
            self._stale.setdefault(cell.number, set())
        target = sum(cell.target for cell in self.plan.cells)
        self.database.update_run(self.id, plan=_encoded(self.plan), about=_about(self.plan), target=target)
        self.version += 1

    def reload(self) -> None:
        self._seen = self.database.last_event()
        self.usage, self._prefixes = {}, {}
        for records in self._records.values():
            records.clear()
        for cell, subject, record in list(self.database.records(self.id)):
            if cell in self._records:
                self._keep(cell, record or self._folded(cell, subject))
        self._read_status()

    def refresh(self) -> None:
        """Catches up with another process that is driving the run."""
        latest, before = self.database.last_event(), self.status
        changed = self.database.changed_subjects(self.id, self._seen, latest)
        for cell, subject in changed:
            if subject != PREFIX and cell in self._records:
                self._keep(cell, self._folded(cell, subject))
        self._seen = latest
        self._read_status()
        self.version += bool(changed) or self.status != before

    def _read_status(self) -> None:
        row = self.database.run(self.id)
        self.status, self.reason = status_of(self.database, row), row.reason
        self.notes = [event.text for event in self.database.events(self.id, 0, 0) if isinstance(event, Note)]

    def set_status(self, status: str, reason: str = "") -> None:
        self.status, self.reason = status, reason
        self.version += 1
        self.database.update_run(self.id, status=status, reason=well_formed(reason))
        self._seen = self.database.last_event()  # Its own events are no news to `refresh`.

    def _keep(self, cell: int, record: Record) -> None:
        earlier = self._records[cell].get(record.subject, Record(0)).usage
        for model, usage in record.usage.items():
            self.usage.setdefault(model, Usage()).add(usage)
        for model, usage in earlier.items():
            self.usage[model].add(usage, times=-1)
        self._records[cell][record.subject] = record

    def _folded(self, cell: int, subject: int) -> Record:
        return fold(subject, self.events(cell, subject), self.plan.cell(cell).seat)

    def cell(self, number: int) -> Cell:
        if not 1 <= number <= len(self.plan.cells):
            raise UserError(f"Run {self.id} has {count(len(self.plan.cells), 'cell')}, and no cell {number}.")
        return self.plan.cell(number)

    def records(self, cell: int) -> dict[int, Record]:
        while self._stale[cell]:
            subject = self._stale[cell].pop()
            self._records[cell][subject] = self._folded(cell, subject)
        return self._records[cell]

    def subjects(self, cell: int) -> list[int]:
        return sorted(self._records[cell])

    def record(self, cell: int, subject: int) -> Record | None:
        if subject in self._stale[cell]:
            self._stale[cell].remove(subject)
            self._records[cell][subject] = self._folded(cell, subject)
        return self._records[cell].get(subject)

    def events(self, cell: int, subject: int) -> list[Event]:
        if (cell, subject) in self._open:
            return self._open[cell, subject]
        own = self.database.events(self.id, cell, subject)
        if not self.plan.fork or subject == PREFIX:
            return own
        if cell not in self._prefixes:
            self._prefixes[cell] = self.database.events(self.id, cell, PREFIX)
        return self._prefixes[cell] + own

    def open(self, cell: int, subject: int) -> list[Event]:
        """Holds a subject's events in memory while it plays. `append` extends the list returned."""
        if subject not in self._records[cell]:
            self._records[cell][subject] = Record(subject)
            self.database.keep_record(self.id, cell, Record(subject))
        self._open[cell, subject] = self.events(cell, subject)
        self._stale[cell].add(subject)
        self.version += 1
        return self._open[cell, subject]

    def close(self, cell: int, subject: int) -> None:
        self.record(cell, subject)
        self._open.pop((cell, subject), None)

    def append(self, cell: int, subject: int, event: Event) -> None:
        self.database.append(self.id, cell, subject, event)
        self.version += 1
        if call := getattr(event, "call", None):
            self.usage.setdefault(caller(event), Usage()).count(call)
        self._stale[cell].add(subject)
        playing = (cell, subject) in self._open
        if playing:
            self._open[cell, subject].append(event)
        if not playing or isinstance(event, Ended):
            record = self.record(cell, subject)
            assert record
            self.database.keep_record(self.id, cell, record)

    def amend(self, cell: int, subject: int, event: Event) -> None:
        """Adds a review, an aside or a verdict, and saves it now."""
        self.append(cell, subject, event)
        self.database.flush()

    def add_subject(self, cell: int, subject: int, events: Iterable[Event]) -> None:
        self.open(cell, subject)
        for event in events:
            self.append(cell, subject, event)
        self.close(cell, subject)

    def note(self, text: str) -> None:
        """Something true of the whole run."""
        if text not in self.notes:
            self.notes.append(text)
            self.database.append(self.id, 0, 0, Note("parameter", text))

    def lose(self, cell: int, subject: int, seat: str, model: str, call: Call) -> None:
        """Records a request that brought no reply."""
        self.append(cell, subject, Failed(seat, model, call))
        with suppress(StoreError):  # The next plain flush reports it.
            self.database.flush()


def status_of(database: Database, row: RunRow) -> str:
    """A run that says that it is running, with nobody driving it, was killed."""
    return "interrupted" if row.status == "running" and not is_driven(database.path, row.id) else row.status


def _encoded(plan: Plan) -> str:
    try:
        return msgspec.json.encode(plan).decode()
    except UnicodeError:
        raise UserError("A name or a setting is not valid Unicode text. Type it again.") from None


def _about(plan: Plan) -> str:
    models = list(dict.fromkeys(cell.model for cell in plan.cells))
    games = list(dict.fromkeys(cell.game for cell in plan.cells))
    return " · ".join(
        ", ".join(names) if len(names) < 3 else count(len(names), noun)
        for names, noun in ((models, "model"), (games, "game"))
    )
