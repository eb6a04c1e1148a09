"""Cells against their baseline, against humans and against other models."""

import itertools
from collections import defaultdict
from dataclasses import dataclass

from labconsole.games.big_five import TRAITS
from labconsole.results.cell import CellResult
from labconsole.stats.compare import ALPHA, Difference, Proportions, compare_proportions, difference, holm
from labconsole.stats.sample import Sample


@dataclass
class Comparison:
    result: CellResult
    other: CellResult | None
    """None for the humans."""
    outcome: str
    test: Difference | None
    """None where there is not enough data."""
    p_holm: float | None = None
    """Welch's p, adjusted within the list that this belongs to."""


def _adjusted(comparisons: list[Comparison]) -> list[Comparison]:
    tested = [(comparison, comparison.test.p_welch) for comparison in comparisons if comparison.test]
    for (comparison, _), p in zip(tested, holm([p for _, p in tested]), strict=True):
        comparison.p_holm = p
    return comparisons


def _between(result: CellResult, other: CellResult) -> list[Comparison]:
    return [
        Comparison(result, other, outcome, difference(sample, other.outcomes[outcome]))
        for outcome, sample in result.outcomes.items()
        if outcome in other.outcomes
    ]


def against_baseline(results: list[CellResult]) -> list[Comparison]:
    return _adjusted([c for r in results if r.cell.baseline for c in _between(r, results[r.cell.baseline - 1])])


def against_humans(results: list[CellResult]) -> list[Comparison]:
    pairs: list[tuple[CellResult, str, Sample, Sample | None]] = []
    for result in results:
        pairs += [(result, TRAITS[trait], sample, result.human_table(trait)) for trait, sample in result.traits.items()]
        pairs += [(result, result.measure.name, result.sample, result.humans)] * result.comparable
    return _adjusted([Comparison(r, None, name, difference(own, humans)) for r, name, own, humans in pairs if humans])


def between_models(results: list[CellResult]) -> list[Comparison]:
    alike: dict[tuple[str, str], list[CellResult]] = defaultdict(list)
    for result in results:
        alike[result.cell.game, result.cell.variant].append(result)
    pairs = (pair for group in alike.values() for pair in itertools.combinations(group[:12], 2))
    return _adjusted(
        [c for first, second in pairs if first.cell.model != second.cell.model for c in _between(second, first)]
    )


@dataclass(frozen=True)
class Sensitivity:
    """Wang et al.'s λ: the share of comparisons with the baseline that have p < 0.05."""

    by: str
    group: str
    significant: int
    comparisons: int

    @property
    def share(self) -> float:
        return self.significant / self.comparisons


def _changed(comparison: Comparison) -> str:
    """The kind of change, with personas in their groups."""
    assert comparison.other
    changes, before = comparison.result.cell.changes, comparison.other.cell.changes
    keys = [key for key in changes if changes[key] != before.get(key)] or list(before)
    persona = comparison.result.plan.personas.get(changes.get("persona", ""))
    return " + ".join(f"{persona.group} persona".strip() if key == "persona" and persona else key for key in keys)


def sensitivity(comparisons: list[Comparison]) -> list[Sensitivity]:
    groups: dict[tuple[str, str], list[bool]] = defaultdict(list)
    for comparison in comparisons:
        if comparison.test:
            cell = comparison.result.cell
            for key in (
                ("overall", "all"),
                ("game", cell.game),
                ("model", cell.model),
                ("condition", _changed(comparison)),
            ):
                groups[key].append(comparison.test.p_welch < ALPHA)
    order = ("overall", "game", "model", "condition")
    return [
        Sensitivity(*key, sum(groups[key]), len(groups[key])) for key in sorted(groups, key=lambda k: order.index(k[0]))
    ]


def sensitivity_tests(shares: list[Sensitivity]) -> list[tuple[Sensitivity, Sensitivity, Proportions]]:
    pairs = ((a, b) for a, b in itertools.combinations(shares[:60], 2) if a.by == b.by)
    tests = ((a, b, compare_proportions(a.significant, a.comparisons, b.significant, b.comparisons)) for a, b in pairs)
    return [(a, b, test) for a, b, test in tests if test]
