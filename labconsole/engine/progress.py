"""How far a cell has got, and whether it wants another subject."""

from collections import deque
from dataclasses import dataclass, field

from labconsole.design.plan import Cell

HOPELESS_DROPS = 6
DROPS_PER_VALID = 10
"""A cell stops once it has dropped HOPELESS_DROPS subjects, plus this many for each valid one."""


@dataclass
class Progress:
    cell: Cell
    valid: int
    last_subject: int
    unfinished: deque[int]
    running: int = 0
    dropped: list[int] = field(default_factory=list)
    """The subjects dropped since the run was started or resumed."""
    stopped: str = ""

    @property
    def hopeless(self) -> bool:
        return len(self.dropped) >= HOPELESS_DROPS + DROPS_PER_VALID * self.valid

    @property
    def wants_subject(self) -> bool:
        # Never more than could be needed, so the same subjects run at any concurrency.
        short = self.valid + self.running < self.cell.target
        return short and not self.stopped and not self.hopeless

    @property
    def priority(self) -> tuple[bool, float, int]:
        return not self.cell.has_person, (self.valid + self.running) / self.cell.target, self.cell.number

    def new_subject(self) -> int:
        self.last_subject += 1
        return self.last_subject
