"""Subjects' records under a plan: a stored run, or a table of choices made elsewhere."""

from labconsole.design.plan import Plan
from labconsole.runs.events import Event
from labconsole.runs.record import Record
from labconsole.runs.usage import Usage, cost_of_model


class Dataset:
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

    def events(self, cell: int, subject: int) -> list[Event]:
        return []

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
