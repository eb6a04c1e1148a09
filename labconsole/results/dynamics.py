"""How play in a repeated game changes with the round and with what went before."""

from collections import defaultdict
from dataclasses import dataclass

from labconsole.games.spaces import Options
from labconsole.humans.baselines import FIRST
from labconsole.results.cell import CellResult
from labconsole.results.measure import Measure
from labconsole.results.subjects import Subject
from labconsole.stats.sample import Sample

Situation = tuple[int, str, str]
"""Its place in the order, its label, and the table of the humans who were in it."""


@dataclass(frozen=True)
class Point:
    label: str
    mean: float | None
    n: int
    human_mean: float | None = None
    human_n: int | None = None
    round: int | None = None


def is_repeated(result: CellResult) -> bool:
    return (result.outcomes.horizon.repeats or result.cell.horizon.repeats) and bool(result.outcomes.by_round)


def by_round(result: CellResult, measure: Measure | None = None) -> list[Point]:
    """Of the main decision, unless another is given."""
    if not is_repeated(result):
        return []
    measure = measure or result.outcomes.by_round[0]
    values: dict[int, list[float]] = defaultdict(list)
    for subject in result.subjects:
        for number, value in subject.by_round(measure).items():
            values[number].append(value)
    points = []
    for number, own in sorted(values.items()):
        humans = _humans_in(result, number) if measure is result.outcomes.main else (None, None)
        points.append(Point(f"round {number}", Sample.of(own).mean, len(own), *humans, number))
    return points


def _humans_in(result: CellResult, number: int) -> tuple[float | None, int | None]:
    tables = result.reference.tables
    if tables and f"round {number}" in tables.means:
        return tables.means[f"round {number}"], None
    humans = result.human_table(FIRST if number == 1 else f"round {number}")
    return (humans.mean, humans.n) if humans else (None, None)


def by_history(result: CellResult) -> list[Point]:
    """Each group of decisions, beside the humans who had the same history."""
    if not is_repeated(result):
        return []
    measure, notes = result.outcomes.by_round[0], result.cell.declared.notes
    assert measure.decision
    both_make_it = len(measure.decision.seats) != 1 and measure.decision.name not in measure.decision.after
    alike = len(result.cell.players) == 2 and both_make_it
    after_partner = alike and len(measure.options) == 2
    if not after_partner and not notes:
        return []
    groups: dict[Situation, list[float]] = defaultdict(list)
    for subject in result.subjects:
        for number, value in subject.by_round(measure).items():
            if number >= max(2, result.fork_round):
                found = _after_notes(subject, notes, number)
                if after_partner:
                    found += _after_partner(subject, measure, number)
                for situation in found:
                    groups[situation].append(value)
    points = []
    for (_, label, table), values in sorted(groups.items()):
        humans = result.human_table(table)
        points.append(Point(label, Sample.of(values).mean, len(values), *((humans.mean, humans.n) if humans else ())))
    return points


def _after_partner(subject: Subject, measure: Measure, number: int) -> list[Situation]:
    assert measure.decision and isinstance(measure.decision.space, Options)
    before = (m for m in subject.record.moves if m.round == number - 1 and m.name == measure.decision.name)
    met, own = next((m.value for m in before if m.seat != subject.seat), None), subject.by_round(measure)
    if met is None or number - 1 not in own:
        return []
    names = measure.options[::-1]
    theirs, mine = int(measure.code(met)), int(own[number - 1])
    groups = [(0, f"after their {names[theirs]}", "")]
    if number == 2:
        groups.append((1, f"round 2, after their {names[theirs]}", f"after {theirs}"))
        groups.append((2, f"round 2, after own {names[mine]} and their {names[theirs]}", f"after {mine} {theirs}"))
    return groups


def _after_notes(subject: Subject, notes: dict[str, str], number: int) -> list[Situation]:
    history = [paid.note for paid in subject.record.paid if paid.round < number and paid.note in notes] if notes else []
    if len(history) != number - 1:
        return []
    groups = [(0, f"after {notes[history[-1]]}", f"after {history[-1]}")]
    if number <= 3:
        groups.append((number, f"round {number}, after {', '.join(history)}", f"history {'-'.join(history)}"))
    return groups
