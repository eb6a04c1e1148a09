"""Makes a researcher's own table, or a class, the human baseline for a game."""

from pathlib import Path

from labconsole.errors import UserError
from labconsole.humans.baselines import FIRST, Baseline, register
from labconsole.results.cell import CellResult, cell_results
from labconsole.results.students import opening_moves, students_first
from labconsole.runs.run import Dataset
from labconsole.stats.sample import Sample

_NOT_PART_OF_THE_GAME = ("rounds", "outcomes", "role", "keys", "options", "scale", "items", "statements")


def register_humans(data: Dataset, game: str, who: str, source: str, treatment: str = "") -> tuple[Path, int]:
    """(the file written, the number of people)."""
    own = [
        r
        for r in cell_results(data)
        if r.cell.game == game and r.cell.kind in ("person", "recorded") and (r.analysed or r.sample.n)
    ]
    if not own:
        raise UserError(
            f"{source} has no finished choices by people in {game}. A model's or a simulation's are no baseline."
        )
    if "live" in own[0].cell.rules.traits:
        raise UserError(f"{game} is compared with one-shot games. Register data for its one-shot roles.")
    chosen = [r for r in own if r.cell.conditions.get("treatment") == treatment] if treatment else own
    by_investment = {r.cell.parameters["investment"]: r for r in chosen} if game == "trust-banker" else {}
    if len(by_investment) == len(chosen) > 1:
        chosen = [by_investment.get(50, chosen[0])]
    treatments = list(dict.fromkeys(str(r.cell.conditions.get("treatment")) for r in own))
    if not chosen or len({repr((r.cell.parameters, r.cell.conditions.get("treatment"))) for r in chosen}) > 1:
        raise UserError(f"{source} has several treatments. Choose one with --treatment: {', '.join(treatments)}.")
    tables = _class_tables(chosen) if chosen[0].of_students else _tables(chosen)
    if len(by_investment) > 1:
        tables |= {f"invested {amount:g}": result.sample.table() for amount, result in by_investment.items()}
    parameters = {key: value for key, value in chosen[0].cell.parameters.items() if key not in _NOT_PART_OF_THE_GAME}
    if game == "trust-investor":
        del parameters["investment"]
    path = register(game, Baseline(who, source, "the user's own data", parameters, tables))
    return path, sum(number for _, number in next(iter(tables.values())))


def _class_tables(results: list[CellResult]) -> dict[str, list[tuple[float, int]]]:
    """Each student counts once, in however many activities they played the game."""
    seen: set[str] = set()
    for result in results:
        result.analysed = [record for record in result.analysed if record.players[result.cell.seat] not in seen]
        seen |= {record.players[result.cell.seat] for record in result.analysed}
    tables = _tables(results)
    if FIRST in tables:
        moves = [move for result in results for move in opening_moves(result.cell, result.records)]
        tables[FIRST] = Sample.of(map(results[0].measure.code, students_first(moves))).table()
    return tables


def _tables(results: list[CellResult]) -> dict[str, list[tuple[float, int]]]:
    def pooled(samples: list[Sample]) -> list[tuple[float, int]]:
        return Sample.of(value for sample in samples for value in sample.expanded()).table()

    first, rounds = results[0], results[0].cell.rounds
    if first.traits:
        return {trait: pooled([result.traits[trait] for result in results]) for trait in first.traits}
    if first.measure.kind == "ccei":
        paths = [record.ccei for result in results for record in result.analysed]
        return {
            f"round {t}": Sample.of(path[t - 1] for path in paths if len(path) >= t).table()
            for t in range(1, rounds + 1)
        }
    return {
        FIRST if t == 1 else f"round {t}": pooled([result.in_round(t) for result in results])
        for t in range(1, rounds + 1)
    }
