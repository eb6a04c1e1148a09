"""Makes a researcher's own table, or a class, the human baseline for a game."""

import shlex
from pathlib import Path

from labconsole.design.conditions import CONDITIONS
from labconsole.design.parameters import typed
from labconsole.errors import UserError
from labconsole.exchange.tables.bundles import ccei_paths
from labconsole.humans.baselines import Baseline, register, round_table
from labconsole.results.activities import name_of
from labconsole.results.cell import CellResult, cell_results
from labconsole.results.dynamics import values_by_round
from labconsole.results.measure import FIRST_DECISION
from labconsole.results.subjects import Subject, once_each, values_of
from labconsole.runs.dataset import Dataset
from labconsole.stats import ccei
from labconsole.stats.sample import Sample

Tables = dict[str, list[tuple[float, int]]]


def register_humans(data: Dataset, game: str, who: str, source: str, treatment: str = "") -> tuple[Path, int]:
    """(the file written, the number of people)."""
    own = [
        r
        for r in cell_results(data)
        if r.cell.game == game and r.cell.kind in ("person", "recorded") and r.sample_of(r.measure).n
    ]
    if not own:
        raise UserError(
            f"{source} has no finished choices by people in {game}. A model's or a simulation's are no baseline."
        )
    if own[0].cell.declared.has("live"):
        raise UserError(f"{game} is compared with one-shot games. Register data for its one-shot roles.")
    chosen = [r for r in own if _is_called(r, treatment)] if treatment else own
    rules = own[0].cell.rules
    plain = typed(rules, own[0].cell.parameters | _one_round(own[0]))
    split = rules.split(plain)
    by_amount = {r.cell.parameters[split.parameter]: r for r in chosen} if split else {}
    if split and len(by_amount) == len(chosen) > 1:
        chosen = [by_amount.get(split.usual, chosen[0])]
    models = dict.fromkeys(r.cell.model for r in chosen if r.cell.kind == "recorded")
    if data.plan.origin == "table" and len(models) > 1:
        raise UserError(f"{source} has several models: {', '.join(models)}. Keep the people with --where model=NAME.")
    treatments = list(dict.fromkeys(map(_treatment, own)))
    if (
        not chosen
        or len({repr((r.cell.parameters, r.cell.conditions.get("treatment"), _shaping(r))) for r in chosen}) > 1
    ):
        raise UserError(
            f"{source} has several treatments. Choose one with --treatment: {', '.join(map(shlex.quote, treatments))}."
        )
    subjects = [subject for result in chosen for subject in result.subjects if subject.in_role]
    # A student counts once, in however many activities they played the game.
    tables = _tables(chosen[0], once_each(subjects) if chosen[0].of_students else subjects)
    if split and len(by_amount) > 1:
        tables |= {f"{split.table} {amount:g}": result.sample.table() for amount, result in by_amount.items()}
    incidental = ("rounds", *rules.incidental(plain))
    parameters = {key: value for key, value in chosen[0].cell.parameters.items() if key not in incidental}
    parameters |= _shaping(chosen[0])
    path = register(game, Baseline(who, source, "the user's own data", parameters, tables, began=data.began))
    return path, sum(number for _, number in next(iter(tables.values())))


def _shaping(result: CellResult) -> dict[str, object]:
    """The conditions that make it another game for those who play it."""
    conditions = result.cell.conditions
    treated = (key for key, each in CONDITIONS.items() if each.shapes and key not in ("stake", "seat"))
    return {key: conditions[key] for key in (*treated, "chat") if conditions.get(key)}


def _treatment(result: CellResult) -> str:
    return name_of(result.cell) if result.of_students else str(result.cell.conditions.get("treatment"))


def _is_called(result: CellResult, treatment: str) -> bool:
    """`control` will do for `condition=control`."""
    name = _treatment(result)
    return treatment in (name, name.partition("=")[2])


def _one_round(result: CellResult) -> dict[str, int]:
    """A table may be longer than a game can be."""
    return {"rounds": 1} if "rounds" in result.cell.parameters else {}


def _tables(result: CellResult, subjects: list[Subject]) -> Tables:
    outcomes = result.outcomes
    if result.measure.name == ccei.NAME:
        scored = [subject.record for subject in subjects if subject.value(result.measure) is not None]
        paths = [path for _, path in ccei_paths(scored)]
        rounds = range(1, (result.cell.horizon.rounds or 1) + 1)
        return {f"round {t}": Sample.of(path[t - 1] for path in paths if len(path) >= t).table() for t in rounds}
    own = (*outcomes.headline, *outcomes.own.values())
    tables = {measure.humans: Sample.of(values_of(subjects, measure)).table() for measure in own}
    played = values_by_round(subjects, outcomes.main).items() if outcomes.main else ()
    by_round = {round_table(number, match): Sample.of(values).table() for (match, number), values in played}
    if first := outcomes.named(FIRST_DECISION):
        by_round[first.humans] = Sample.of(values_of(subjects, first)).table()
    # The first table is the one that is counted.
    tables = tables | by_round if outcomes.headline else by_round | tables
    return {name: table for name, table in tables.items() if name and table}
