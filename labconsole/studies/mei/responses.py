"""The numbers behind Mei et al.'s figures of what play responds to: a partner, luck, a framing or another role."""

from collections import Counter, defaultdict
from collections.abc import Collection
from dataclasses import dataclass

from labconsole.design.plan import spelled
from labconsole.results.cell import CellResult
from labconsole.results.reach import differing
from labconsole.stats.sample import Sample
from labconsole.studies.dalbo.strategies import matches_in
from labconsole.views.series import Series

PATHS = ((True, True), (True, False), (False, True), (False, False))
"""Whether a player cooperates in round 1, and in round 2."""
LAST_ROUND = 3
"""The humans' histories end there, and each further round would double the rows."""
History = tuple[str, ...]


def transitions(series: Series, partner_cooperated: bool) -> list[int]:
    """The subjects on each of the `PATHS` in their first match, among those whose partner opened that way."""
    counts: Counter[tuple[bool, bool]] = Counter()
    for subject in series.subjects:
        matches = matches_in(series.result, subject.record, subject.seat)
        if matches and len(matches[0]) > 1:
            (first, met), (second, _) = matches[0][:2]
            if met == partner_cooperated:
                counts[first, second] += 1
    return [counts[path] for path in PATHS]


def human_transitions(result: CellResult, partner_cooperated: bool) -> list[int]:
    counts = []
    for first, second in PATHS:
        humans = result.human_table(f"after {first:d} {partner_cooperated:d}")
        counts.append(dict(humans.table()).get(float(second), 0) if humans else 0)
    return counts


def by_luck(series: Series) -> dict[History, Sample]:
    """Decisions by what the earlier rounds really brought, since a script gives way to certainty."""
    measure, notes = series.result.outcomes.by_round[0], series.result.cell.declared.notes
    values: dict[History, list[float]] = defaultdict(list)
    for subject in series.subjects:
        luck = {paid.round: paid.note for paid in subject.record.paid}
        for number, value in subject.by_round(measure).items():
            if number <= LAST_ROUND:
                history = tuple(luck.get(earlier, "") for earlier in range(1, number))
                if all(note in notes for note in history):
                    values[history].append(value)
    return {history: Sample.of(own) for history, own in values.items()}


def humans_by_luck(result: CellResult, history: History) -> Sample | None:
    return result.human_table(f"history {'-'.join(history)}") if history else result.humans


@dataclass
class Treated:
    """One game's baseline and its treatments, each with a series for every model."""

    baselines: list[Series]
    treatments: dict[tuple[str, str], list[Series]]
    """By the setting that is changed, and its value."""


def treated(series: list[Series], settings: Collection[str]) -> list[Treated]:
    """The series that differ from their baseline in one of these settings, and in nothing else."""
    holding = {result.cell.number: each for each in series for result in each.results}
    found: dict[tuple[str, str, str], Treated] = {}
    for each in series:
        cell = each.result.cell
        baseline = holding.get(cell.baseline or 0)
        if baseline is None or cell.baseline is None or not (each.sample.n and baseline.sample.n):
            continue
        keys = differing(cell, each.result.plan.cell(cell.baseline))
        if len(keys) == 1 and keys[0] in settings:
            own = found.setdefault((cell.game, cell.seat, baseline.variant), Treated([], {}))
            if baseline not in own.baselines:
                own.baselines.append(baseline)
            value = spelled(keys[0], (cell.changes | cell.settings).get(keys[0]))
            own.treatments.setdefault((keys[0], value), []).append(each)
    return list(found.values())
