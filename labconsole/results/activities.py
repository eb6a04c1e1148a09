"""A class's cells, put back together into the activities that they came from."""

from collections import defaultdict

from labconsole.games.declaration import same_role
from labconsole.results.cell import CellResult
from labconsole.results.subjects import in_seats, once_each, values_of
from labconsole.stats.sample import Sample


def activities(results: list[CellResult]) -> dict[str, list[CellResult]]:
    found = defaultdict(list)
    for result in results:
        if result.plan.origin == "class":
            found[result.cell.changes["activity"]].append(result)
    # An imported file may hold the model's cell without the students'.
    return {activity: cells for activity, cells in found.items() if cells[0].of_students}


def sides(results: list[CellResult]) -> tuple[Sample, Sample]:
    """The students' first moves and the model's, in the first cell's role."""
    first = results[0]
    if not results[-1].of_students:  # The model took the game by itself.
        return first.sample, results[-1].sample
    played = []
    for result in results:
        seats = [seat for seat in result.cell.players if same_role(seat, first.cell.seat)]
        played += in_seats(first.cell, result.records, seats)
    model = {player.label for r in results for player in r.cell.players.values() if player.kind != "person"}
    models = [subject for subject in played if subject.player in model]
    return Sample.of(values_of(once_each(played), first.measure)), Sample.of(values_of(models, first.measure))
