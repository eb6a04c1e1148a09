"""The sensitivity λ (section 3.2.2): the share of comparisons with the baseline that have p < 0.05.

The paper computes it for one kind of variation at a time, overall and for each game.
"""

import itertools
from collections import defaultdict
from dataclasses import asdict, dataclass

from labconsole.results.comparisons import Comparison
from labconsole.results.reach import differing, reaching
from labconsole.stats.compare import ALPHA, Proportions, compare_proportions

PERSONA = "persona"
_USUAL = object()
_ORDER = ("overall", "game", "model", "condition")


@dataclass(frozen=True)
class Sensitivity:
    by: str
    group: str
    significant: int
    comparisons: int
    kind: str
    """The one kind of variation that it covers."""

    @property
    def share(self) -> float:
        return self.significant / self.comparisons

    @property
    def kind_label(self) -> str:
        return "all personas" if self.kind == PERSONA else self.kind

    @property
    def label(self) -> str:
        return f"{self.kind_label}: {self.group}" if self.by in ("game", "model") else self.kind_label


def _kinds(comparison: Comparison) -> list[str]:
    """The kind of change. A persona is also of its own group's kind."""
    assert comparison.other
    changes, before = comparison.result.cell.changes, comparison.other.cell.changes
    keys = [key for key in changes | before if changes.get(key, _USUAL) != before.get(key, _USUAL)]
    cells = comparison.result.cell, comparison.other.cell
    too_late = set(differing(*cells)) - set(reaching(*cells, comparison.measure))
    keys = [key for key in keys if key not in too_late]
    persona = comparison.result.plan.personas.get(changes.get(PERSONA, ""))
    if keys == [PERSONA] and persona and persona.group:
        return [PERSONA, f"{persona.group} {PERSONA}"]
    return [" + ".join(keys) or "treatment"]


def counted(comparisons: list[Comparison]) -> list[Comparison]:
    """One for each cell: the first that is tested. Each outcome of a profile is a domain of its own."""
    found: dict[tuple[int, str], Comparison] = {}
    for comparison in comparisons:
        if not comparison.untested:
            domain = comparison.measure.name if comparison.result.profile else ""
            found.setdefault((comparison.result.cell.number, domain), comparison)
    return [comparison for comparison in found.values() if comparison.test]


def sensitivity(comparisons: list[Comparison]) -> list[Sensitivity]:
    groups: dict[tuple[str, str, str], list[bool]] = defaultdict(list)
    widest = set()
    for comparison in counted(comparisons):
        assert comparison.test
        cell, kinds = comparison.result.cell, _kinds(comparison)
        widest.add(kinds[0])
        for kind in kinds:
            for by, group in (("condition", kind), ("game", cell.game), ("model", cell.model)):
                groups[by, group, kind].append(comparison.test.p < ALPHA)
    if len(widest) == 1:  # Only then is there a λ of the whole run.
        kind = widest.pop()
        groups["overall", "all", kind] = groups["condition", kind, kind]
    keys = sorted(groups, key=lambda key: _ORDER.index(key[0]))
    return [
        Sensitivity(by, name, sum(groups[by, name, kind]), len(groups[by, name, kind]), kind) for by, name, kind in keys
    ]


def _comparable(a: Sensitivity, b: Sensitivity) -> bool:
    """Two kinds that share no comparison, or two games or models under one kind."""
    if a.by != b.by:
        return False
    if a.by == "condition":
        return not (PERSONA in (a.kind, b.kind) and all(_is_of_personas(each.kind) for each in (a, b)))
    return a.kind == b.kind


def _is_of_personas(kind: str) -> bool:
    return kind.split()[-1] == PERSONA and "+" not in kind


def sensitivity_tests(shares: list[Sensitivity]) -> list[tuple[Sensitivity, Sensitivity, Proportions]]:
    pairs = (pair for pair in itertools.combinations(shares, 2) if _comparable(*pair))
    tests = ((a, b, compare_proportions(a.significant, a.comparisons, b.significant, b.comparisons)) for a, b in pairs)
    return [(a, b, test) for a, b, test in tests if test]


def summary_fields(comparisons: list[Comparison]) -> dict[str, object]:
    shares = sensitivity(comparisons)
    tests = sensitivity_tests(shares)
    return {
        "sensitivity": [asdict(share) | {"lambda": share.share} for share in shares],
        "sensitivity_tests": [
            {"groups": [a.group, b.group], "kinds": [a.kind, b.kind], **asdict(t)} for a, b, t in tests
        ],
    }
