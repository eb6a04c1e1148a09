"""Cells against their baseline, against humans and against other models."""

import itertools
import math
from collections import defaultdict
from dataclasses import dataclass, replace

from labconsole.results.cell import CellResult
from labconsole.results.measure import MEAN, Measure
from labconsole.results.reach import unreached
from labconsole.stats.compare import Difference, Range, difference, holm
from labconsole.stats.equivalence import Equivalence, equivalence
from labconsole.stats.pooled import paired
from labconsole.stats.sample import Sample


@dataclass
class Comparison:
    result: CellResult
    other: CellResult | None
    """None for the humans."""
    measure: Measure
    label: str
    """The outcome and its rounds."""
    test: Difference | None = None
    """None where there is not enough data, or it is `untested`."""
    untested: str = ""
    """Why the difference between the cells cannot have affected it."""
    p_holm: float | None = None
    """The test's p, adjusted within the list that this belongs to."""
    other_measure: Measure | None = None

    @property
    def equivalence(self) -> Equivalence | None:
        """With the humans, at the margin that the reader has set."""
        margin, measure = self.result.data.analysis.margin, self.measure
        humans = self.result.humans_for(measure) if margin and self.other is None else None
        if margin is None or humans is None:
            return None
        span = measure.high - measure.low
        size = margin.size * span if margin.of_the_range else margin.size
        if not size < span:  # Such as $10, for a share.
            return None
        return equivalence(self.result.units_of(measure), humans, size, measure.yes_or_no)


def _adjusted(comparisons: list[Comparison]) -> list[Comparison]:
    tested = [(comparison, comparison.test.p) for comparison in comparisons if comparison.test]
    for (comparison, _), p in zip(tested, holm([p for _, p in tested]), strict=True):
        comparison.p_holm = p
    return comparisons


def possible_gap(measure: Measure) -> Range:
    widest = measure.high - measure.low if measure.kind == "share" else math.inf
    return -widest, widest


def test_of(measure: Measure, sample: Sample, reference: Sample) -> Difference | None:
    return difference(sample, reference, measure.yes_or_no, possible_gap(measure))


def _test_between(result: CellResult, own: Measure, other: CellResult, theirs: Measure) -> Difference | None:
    """Paired, where the two cells hold exactly the same personas."""
    test = test_of(own, result.units_of(own), other.units_of(theirs))
    people, others = result.by_person(own), other.by_person(theirs)
    if test is None or not people or people.keys() != others.keys():
        return test
    found = paired(list(people.values()), [others[person] for person in people], own.yes_or_no, possible_gap(own))
    return replace(test, low=found.low, high=found.high, p=found.p, method=found.method) if found else test


def _counterparts(result: CellResult, other: CellResult, name: str) -> tuple[Measure, Measure] | None:
    """Games of different lengths have their means compared over the rounds that both play."""
    own, theirs = result.outcomes.named(name), other.outcomes.named(name)
    if own is None or theirs is None or own.what != theirs.what:
        return None
    fixed = result.outcomes.horizon.rounds and other.outcomes.horizon.rounds
    if name == MEAN and own.decision and fixed and own.last_round != theirs.last_round:
        shared = min(own.last_round, theirs.last_round)
        if shared == own.first_round and not result.chosen:
            return None
        return _counterparts(result, other, f"mean:{own.first_round}-{shared}")
    return own, theirs


def _label(own: Measure, theirs: Measure) -> str:
    if (own.first_round, own.last_round) == (theirs.first_round, theirs.last_round):
        return own.label
    return f"{own.what}, {own.when or 'one round'} v. {theirs.when or 'one round'}"


def between(result: CellResult, other: CellResult) -> list[Comparison]:
    found = []
    for measure in result.compared:
        if pair := _counterparts(result, other, measure.name):
            own, theirs = pair
            comparison = Comparison(result, other, own, _label(own, theirs), other_measure=theirs)
            comparison.untested = unreached(result.cell, other.cell, own, result.plan.fork)
            if not comparison.untested:
                if (other, own.name) not in result.tests:
                    result.tests[other, own.name] = _test_between(result, own, other, theirs)
                comparison.test = result.tests[other, own.name]
            found.append(comparison)
    return found


def against_baseline(results: list[CellResult]) -> list[Comparison]:
    return _adjusted([c for r in results if r.cell.baseline for c in between(r, results[r.cell.baseline - 1])])


def with_one(result: CellResult, other: CellResult, outcome: str) -> Comparison | None:
    """A single comparison, which is adjusted for no other."""
    return next(iter(between(result.comparing([outcome]), other)), None)


def with_humans(result: CellResult, measure: Measure) -> Comparison | None:
    humans = result.humans_for(measure)
    if not humans:
        return None
    if (None, measure.name) not in result.tests:
        result.tests[None, measure.name] = test_of(measure, result.units_of(measure), humans)
    return Comparison(result, None, measure, measure.label, result.tests[None, measure.name])


def against_humans(results: list[CellResult]) -> list[Comparison]:
    return _adjusted([c for result in results for measure in result.compared if (c := with_humans(result, measure))])


def between_models(results: list[CellResult]) -> list[Comparison]:
    alike: dict[tuple[str, str], list[CellResult]] = defaultdict(list)
    for result in results:
        alike[result.cell.game, result.cell.variant].append(result)
    pairs = (pair for group in alike.values() for pair in itertools.combinations(group, 2))
    return _adjusted(
        [c for first, second in pairs if first.cell.model != second.cell.model for c in between(second, first)]
    )
