"""Subjects' records under a plan: a stored run, or a table of choices made elsewhere."""

import copy
import math
from dataclasses import dataclass
from typing import Self

from labconsole.design.plan import Cell, Plan
from labconsole.errors import UserError
from labconsole.runs.events import Event
from labconsole.runs.record import Record
from labconsole.runs.usage import Usage, cost_of_model


@dataclass(frozen=True)
class Margin:
    """The largest difference from the humans that still counts as being like them."""

    size: float
    of_the_range: bool = False

    @classmethod
    def typed(cls, typed: str | float) -> "Margin":
        word = str(typed).strip().removeprefix("$")
        try:
            size = float(word.removesuffix("%"))
        except ValueError:
            size = math.nan
        if not 0 < size < (100 if word.endswith("%") else math.inf):
            raise UserError(
                f"The margin cannot be '{typed}'. Give a number in the outcome's units, or 10% of its range."
            )
        return cls(size / 100, True) if word.endswith("%") else cls(size)


@dataclass(frozen=True)
class Analysis:
    """Choices that a reader makes, which change nothing that is stored."""

    passed_only: bool = False
    """Leaves out the subjects who got a comprehension question wrong."""
    margin: Margin | None = None

    @classmethod
    def chosen(cls, passed_only: bool, margin: str | float | None) -> "Analysis":
        return cls(passed_only, None if margin is None else Margin.typed(margin))


class Dataset:
    id: int | None = None
    began = 0.0
    """When it was played, where that is known."""
    analysis = Analysis()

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

    def analysed(self, analysis: Analysis) -> Self:
        """Another view of the same records."""
        records = (record for cell in self.plan.cells for record in self.records(cell.number).values())
        if analysis.passed_only and not any(record.checks for record in records):
            raise UserError("No subject here was asked comprehension questions. Run it with --set comprehension=on.")
        view = copy.copy(self)
        view.analysis = analysis
        return view

    def for_cell(self, cell: Cell) -> "Dataset":
        return self

    def is_baseline(self, cell: Cell) -> bool:
        return not cell.baseline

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
