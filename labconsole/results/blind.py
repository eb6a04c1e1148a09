"""How well a class told a model from a classmate."""

from dataclasses import dataclass

from labconsole.results.attendance import places_in
from labconsole.results.cell import CellResult
from labconsole.runs.events import STAND_IN
from labconsole.stats.compare import against_chance


@dataclass(frozen=True)
class Guesses:
    right: int
    n: int
    """The guesses that count."""
    p: float | None
    """Two-sided, against one half."""
    by_partner: dict[str, tuple[int, int]]
    """(right, n) for those who had a `model` and those who had a `classmate`."""
    about_stand_ins: int
    """Guesses that do not count, since a stand-in made some of the partner's moves."""
    not_made: int
    """Students in a blind match who gave no guess."""


def guesses(results: list[CellResult]) -> Guesses | None:
    """A guess is stored as `GUESS TRUTH`. None where there was no blind match."""
    blind = [r for r in results if r.plan.origin == "class" and r.cell.changes["activity"].endswith("blind")]
    records = (record for result in results if result.plan.origin == "class" for record in result.records)
    made = [note.text.split() for record in records for note in record.notes if note.topic == "guess"]
    if not blind and not made:
        return None
    tally = {kind: [guess == truth for guess, truth in made if truth == kind] for kind in ("model", "classmate")}
    right, n = sum(map(sum, tally.values())), sum(map(len, tally.values()))
    return Guesses(
        right,
        n,
        against_chance(right, n) if n else None,
        {kind: (sum(own), len(own)) for kind, own in tally.items()},
        sum(truth == STAND_IN for _, truth in made),
        sum(place.guess is None for result in blind for place in places_in(result.cell, result.records)),
    )
