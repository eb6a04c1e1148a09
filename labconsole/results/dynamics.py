"""How play in a repeated game changes with the round and with what went before."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass

from labconsole.games.spaces import Value
from labconsole.humans.baselines import round_table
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
    match: int | None = None
    """Where there are several. `round` is then the one within it."""


def is_repeated(result: CellResult) -> bool:
    return (result.outcomes.horizon.repeats or result.cell.horizon.repeats) and bool(result.outcomes.by_round)


def by_round(result: CellResult, measure: Measure | None = None) -> list[Point]:
    """Of the main decision, unless another is given."""
    if not is_repeated(result):
        return []
    measure = measure or result.outcomes.by_round[0]
    by_match, points = result.outcomes.horizon.by_match, []
    for (match, number), own in values_by_round(result.subjects, measure).items():
        label = f"match {match}, round {number}" if by_match else f"round {number}"
        humans = humans_in(result, measure, match, number)
        points.append(Point(label, Sample.of(own).mean, len(own), *humans, number, match if by_match else None))
    return points


def values_by_round(subjects: Iterable[Subject], measure: Measure) -> dict[tuple[int, int], list[float]]:
    """By match and the round within it, in order."""
    values = defaultdict(list)
    for subject in subjects:
        places = {move.round: (move.match, move.own_round) for move in subject.record.moves}
        for number, value in subject.by_round(measure).items():
            values[places[number]].append(value)
    return dict(sorted(values.items()))


def trend(result: CellResult, measure: Measure | None = None) -> list[Point]:
    """What a chart shows: each round, or the first of each match."""
    return [point for point in by_round(result, measure) if point.match is None or point.round == 1]


def humans_in(result: CellResult, measure: Measure, match: int, number: int) -> tuple[float | None, int | None]:
    assert measure.decision
    tables, main = result.reference.tables, measure is result.outcomes.main
    if tables and main and match == 1 and f"round {number}" in tables.means:
        return tables.means[f"round {number}"], tables.people or None
    humans = result.human_table(round_table(number, match) if main else f"{measure.decision.name} round {number}")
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
        met = _partners_before(subject, measure) if after_partner else {}
        for number, value in subject.by_round(measure).items():
            if number >= max(2, result.fork_round):
                found = _after_notes(subject, notes, number)
                if number in met:
                    found += _after_partner(subject, measure, number, met[number])
                for situation in found:
                    groups[situation].append(value)
    points = []
    for (_, label, table), values in sorted(groups.items()):
        humans = result.human_table(table)
        points.append(Point(label, Sample.of(values).mean, len(values), *((humans.mean, humans.n) if humans else ())))
    return points


def _partners_before(subject: Subject, measure: Measure) -> dict[int, Value]:
    """For each round, the same partner's move in the one before."""
    assert measure.decision
    made = [move for move in subject.record.moves if move.name == measure.decision.name]
    openings = {move.round for move in made if move.own_round == 1}
    return {m.round + 1: m.value for m in made if m.seat != subject.seat and m.round + 1 not in openings}


def _after_partner(subject: Subject, measure: Measure, number: int, met: Value) -> list[Situation]:
    own = subject.by_round(measure)
    if number - 1 not in own:
        return []
    names = measure.options[::-1]
    theirs, mine = int(measure.code(met)), int(own[number - 1])
    groups = [(0, f"after their {names[theirs]}", "")]
    if number == 2 and all(move.match == 1 for move in subject.record.moves):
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
