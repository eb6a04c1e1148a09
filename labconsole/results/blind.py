"""How well a class told a model from a classmate."""

from dataclasses import dataclass

from labconsole.results.cell import CellResult
from labconsole.stats.compare import against_chance


@dataclass(frozen=True)
class Guesses:
    right: int
    n: int
    p: float | None
    """Two-sided, against one half."""
    by_partner: dict[str, tuple[int, int]]
    """(right, n) for those who had a `model` and those who had a `classmate`."""


def guesses(results: list[CellResult]) -> Guesses | None:
    """A guess is stored as `GUESS TRUTH`."""
    records = (record for result in results if result.plan.origin == "class" for record in result.records)
    made = [note.text.split() for record in records for note in record.notes if note.topic == "guess"]
    tally = {kind: [guess == truth for guess, truth in made if truth == kind] for kind in ("model", "classmate")}
    right, n = sum(map(sum, tally.values())), sum(map(len, tally.values()))
    return Guesses(right, n, against_chance(right, n), {k: (sum(v), len(v)) for k, v in tally.items()}) if n else None
