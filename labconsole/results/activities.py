"""A class's cells, put back together into the activities that they came from."""

from collections import defaultdict

from labconsole.results.cell import CellResult
from labconsole.results.students import opening_moves, students_first
from labconsole.stats.sample import Sample


def activities(results: list[CellResult]) -> dict[str, list[CellResult]]:
    found = defaultdict(list)
    for result in results:
        if result.plan.origin == "class":
            found[result.cell.changes["activity"]].append(result)
    return found


def sides(results: list[CellResult]) -> tuple[Sample, Sample]:
    """The students' first moves and the model's, in the first cell's role."""
    first = results[0]
    if not results[-1].of_students:  # The model took the game by itself.
        return first.sample, results[-1].sample
    moves = [move for result in results for move in opening_moves(result.cell, result.records, first.cell.seat)]
    model = {player.label for r in results for player in r.cell.players.values() if player.kind != "person"}
    models = (value for player, value in moves if player in model)
    return Sample.of(map(first.measure.code, students_first(moves))), Sample.of(map(first.measure.code, models))
