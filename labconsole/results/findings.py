"""What a design's differences come to. Each is averaged over the pairs of cells that differ in it alone."""

import itertools
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from statistics import fmean
from typing import Any, Literal

from labconsole.design.conditions import PRESENTATION
from labconsole.design.plan import Cell, described
from labconsole.results.cell import CellResult
from labconsole.results.comparisons import Comparison, between, possible_gap, test_of, with_humans
from labconsole.results.measure import Measure
from labconsole.stats.compare import ALPHA, Difference, holm
from labconsole.stats.pooled import Estimate, clustered, pooled
from labconsole.stats.sample import Sample

Kind = Literal["treatment", "model", "presentation", "twin", "humans"]
Settings = dict[str, Any]
MODEL, ORIGINAL = "model", "original"
_VARIANTS = {"option_order": "{} order", "labels": "{} labels", "money_unit": "{}", "rewording": "{} wording"}


@dataclass(frozen=True)
class Contrast:
    kind: Kind
    model: str
    game: str
    key: str
    """The setting that differs; empty where several do."""
    own: str
    other: str
    """What each side has, as in `persona=economist`."""


@dataclass
class Finding:
    contrast: Contrast
    comparisons: list[Comparison]
    """One for each pair of cells."""
    estimate: Estimate
    variants: dict[str, Estimate] = field(default_factory=dict)
    """The same difference under each presentation, where there are several."""
    p_holm: float = 1.0

    @property
    def result(self) -> CellResult:
        return self.comparisons[0].result

    @property
    def measure(self) -> Measure:
        return self.comparisons[0].measure

    @property
    def found(self) -> bool:
        """Beyond chance, however many differences were looked at."""
        return self.p_holm < ALPHA and not self.estimate.low <= 0 <= self.estimate.high

    def agrees(self, variant: Estimate) -> bool:
        return variant.difference * self.estimate.difference > 0

    def holds_in(self, variant: Estimate) -> bool:
        return self.agrees(variant) and variant.p < ALPHA

    @property
    def holds(self) -> int:
        return sum(map(self.holds_in, self.variants.values()))

    @property
    def averaged_over(self) -> list[str]:
        """The design's own settings in which the pairs differ from one another."""
        pairs = [(c.result.cell.changes, c.other.cell.changes if c.other else {}) for c in self.comparisons]
        keys = dict.fromkeys(key for own, other in pairs for key in own | other if key not in PRESENTATION)
        return [key for key in keys if len({repr((own.get(key), other.get(key))) for own, other in pairs}) > 1]

    @property
    def follows_incentives(self) -> bool:
        """Of a twin: it moved the way that its payoffs call for."""
        twin = self.result.plan.games[self.contrast.game].twin
        return self.found and twin is not None and (self.estimate.difference > 0) == (twin.expect == "higher")


def findings(results: list[CellResult]) -> list[Finding]:
    """Between cells, adjusted as one family; and then beside people, as another."""
    grouped: dict[tuple[Contrast, str, str], list[Comparison]] = defaultdict(list)
    for contrast, own, other in _pairs(results):
        twin = own.plan.games[own.cell.game].twin if contrast.kind == "twin" else None
        for comparison in _of_a_twin(own, other, twin.outcome) if twin else between(own, other):
            if comparison.test:
                grouped[contrast, comparison.measure.name, comparison.label].append(comparison)
    found = [_finding(contrast, comparisons) for (contrast, _, _), comparisons in grouped.items()]
    return _adjusted(found) + _adjusted(list(_beside_people(results)))


def _of_a_twin(own: CellResult, other: CellResult, outcome: str) -> list[Comparison]:
    """Its expectation is of one outcome, whichever the user has chosen."""
    return between(own.comparing([outcome] if outcome else []), other)[:1]


def _adjusted(found: list[Finding]) -> list[Finding]:
    for finding, p in zip(found, holm([finding.estimate.p for finding in found]), strict=True):
        finding.p_holm = p
    return found


def _frozen(cell: Cell, *without: str) -> tuple[object, ...]:
    settings = {MODEL: cell.model} | cell.changes
    return cell.game, cell.seat, frozenset((k, repr(v)) for k, v in settings.items() if k not in without)


def _pairs(results: list[CellResult]) -> Iterator[tuple[Contrast, CellResult, CellResult]]:
    results = [result for result in results if not result.plan.design.tournament]
    by_number = {result.cell.number: result for result in results}
    exact = {(_family(result), _frozen(result.cell)): result for result in reversed(results)}
    firsts: dict[tuple[object, ...], CellResult] = {}
    for result in results:
        cell, alone = result.cell, True
        for key in cell.changes if result.plan.origin != "class" else ():
            rest = (_family(result), _frozen(cell, key))
            other = exact.get(rest) or firsts.setdefault((key, *rest), result)
            if other is not result and key != MODEL and (key == "twin" or not cell.is_twin):
                alone &= key in PRESENTATION
                yield _contrast(result, other, key), result, other
        # One that differs from its baseline in several settings at once is compared with that.
        baseline = by_number.get(cell.baseline or 0) if alone and not cell.is_twin else None
        if baseline and baseline.who == result.who and _own_changes(baseline.cell) != _own_changes(cell):
            yield _contrast(result, baseline, ""), result, baseline
        yield from _by_drawn_order(result)
    yield from _between_models(results)


def _family(result: CellResult) -> int:
    """A fork's branches are compared only with one another."""
    return result.cell.run if result.plan.fork else 0


def _contrast(result: CellResult, other: CellResult, key: str) -> Contrast:
    cell, theirs = result.cell, other.cell
    if not key:
        own, usual = (described(_own_changes(each)) or "the baseline" for each in (cell, theirs))
        return Contrast("treatment", result.who, cell.game, "", own, usual)
    kind: Kind = "treatment"
    if key in PRESENTATION and key not in cell.parameters:
        kind = "presentation"
    elif key == "twin" and cell.is_twin:
        kind = "twin"
    had = theirs.parameters | theirs.conditions | theirs.changes
    usual = described({key: had[key]}) if key in had else "the baseline"
    return Contrast(kind, result.who, cell.game, key, described({key: cell.changes[key]}), usual)


def _own_changes(cell: Cell) -> Settings:
    return {key: value for key, value in cell.changes.items() if key not in PRESENTATION}


def _by_drawn_order(result: CellResult) -> Iterator[tuple[Contrast, CellResult, CellResult]]:
    """With option_order=random, a cell holds both sides of the comparison."""
    first = next(iter(result.cell.declared.options), "").lower()
    usual = [record for record in result.records if record.listed_first == first]
    others = [record for record in result.records if record.listed_first not in ("", first)]
    if first and usual and others:
        own, theirs = "another option listed first", f"{result.cell.declared.options[0]} listed first"
        contrast = Contrast("presentation", result.who, result.cell.game, "option_order", own, theirs)
        yield contrast, result.of_only(others), result.of_only(usual)


def _between_models(results: list[CellResult]) -> Iterator[tuple[Contrast, CellResult, CellResult]]:
    """Each of a model's cells meets the other model's: those that were told the same, if there are any."""
    alike: dict[tuple[object, ...], list[CellResult]] = defaultdict(list)
    order = list(dict.fromkeys(result.cell.model for result in results))
    for result in sorted(results, key=lambda result: order.index(result.cell.model)):
        if not result.cell.is_twin:
            alike[_family(result), _frozen(result.cell, MODEL, "run")].append(result)
    pairs: dict[Contrast, list[tuple[CellResult, CellResult]]] = defaultdict(list)
    for group in alike.values():
        for other, own in itertools.combinations(group, 2):
            if own.cell.model != other.cell.model:
                pairs[Contrast("model", "", own.cell.game, MODEL, own.who, other.who)].append((own, other))
    for contrast, every in pairs.items():
        for own, other in [pair for pair in every if told_the_same(*pair)] or every:
            yield contrast, own, other


def told_the_same(one: CellResult, other: CellResult) -> bool:
    return one.cell.run == other.cell.run or one.plan.told(one.cell) == other.plan.told(other.cell)


def variant_of(cell: Cell) -> str:
    """As in "reversed order, euros"."""
    return (
        ", ".join(words.format(cell.changes[key]) for key, words in _VARIANTS.items() if key in cell.changes)
        or ORIGINAL
    )


def _finding(contrast: Contrast, comparisons: list[Comparison]) -> Finding:
    by_variant: dict[str, list[Comparison]] = defaultdict(list)
    for comparison in comparisons:
        by_variant[variant_of(comparison.result.cell)].append(comparison)
    finding = Finding(contrast, comparisons, _estimate(comparisons))
    if len(by_variant) > 1 and contrast.kind != "presentation":
        finding.variants = {variant: _estimate(own) for variant, own in by_variant.items()}
    return finding


def _plain(test: Difference | None) -> Estimate:
    assert test
    return Estimate(test.difference, test.low, test.high, test.p, test.method)


def _estimate(comparisons: list[Comparison]) -> Estimate:
    measure = comparisons[0].measure
    if len(comparisons) == 1:
        return _plain(comparisons[0].test)
    if comparisons[0].other is None:
        return _with_the_same_humans(comparisons)
    sides = [(c.result, c.measure, c.other, c.other_measure or c.measure) for c in comparisons if c.other]
    cells = [cell for own, _, other, _ in sides for cell in (own, other)]
    if len(set(cells)) == len(cells) and not any(own.by_person(ours) for own, ours, _, _ in sides):
        pairs = [(own.units_of(ours), other.units_of(theirs)) for own, ours, other, theirs in sides]
        return pooled(pairs, measure.yes_or_no, possible_gap(measure))
    weight = 1 / len(sides)
    terms = [(weight, _by_unit(own, ours)) for own, ours, _, _ in sides]
    terms += [(-weight, _by_unit(other, theirs)) for _, _, other, theirs in sides]
    return clustered(terms, possible_gap(measure))


def _by_unit(result: CellResult, measure: Measure) -> dict[str, float]:
    """A persona has the same key in every cell, and any other subject in every pair that its cell is in."""
    own = enumerate(result.units_of(measure).expanded().tolist())
    return result.by_person(measure) or {f"subject {place} of {id(result)}": value for place, value in own}


def _with_the_same_humans(comparisons: list[Comparison]) -> Estimate:
    """The variants' subjects together. The humans are one sample, and count once."""
    first, people = comparisons[0], [c.result.by_person(c.measure) for c in comparisons]
    if all(people):
        rows = dict.fromkeys(person for own in people for person in own)
        together = Sample.of(fmean(own[person] for own in people if person in own) for person in rows)
    else:
        together = Sample.of(value for c in comparisons for value in c.result.units_of(c.measure).expanded())
    humans = first.result.humans_for(first.measure)
    assert humans
    return _plain(test_of(first.measure, together, humans))


def _beside_people(results: list[CellResult]) -> Iterator[Finding]:
    """Each baseline cell, in every presentation of it."""
    shown_otherwise: dict[tuple[object, ...], list[CellResult]] = defaultdict(list)
    for result in results:
        shown_otherwise[result.cell.run, _frozen(result.cell, *PRESENTATION)].append(result)
    for group in shown_otherwise.values():
        root = group[0]
        measure = next(iter(root.compared), None)
        if measure is None or root.profile or not root.data.is_baseline(root.cell) or root.plan.design.tournament:
            continue
        if comparisons := [c for result in group if (c := with_humans(result, measure)) and c.test]:
            own = described(_own_changes(root.cell))
            yield _finding(Contrast("humans", root.who, root.cell.game, "", own, "people"), comparisons)
