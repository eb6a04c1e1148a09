"""Each model across the behavioural games, as Mei et al. summarise it: Turing test, payoffs and weight b."""

from dataclasses import dataclass, field
from statistics import fmean

import numpy as np

from labconsole.games import payoff_models as payoffs
from labconsole.humans.baselines import Baseline, baseline, bundled_baseline
from labconsole.results.cell import CellResult
from labconsole.results.students import opening_moves, students_first
from labconsole.stats.sample import Floats, Sample
from labconsole.stats.turing import Shares, Turing, turing_test
from labconsole.studies.mei import own_weight as weights

_UNSEEN_AT_FIRST = ("partner", "outcomes")
"""Conditions that cannot affect a first move, so that cells differing only in them are pooled."""


@dataclass(frozen=True)
class Preferences:
    payoffs: payoffs.Payoffs
    logit: dict[float, weights.Logit]
    errors: dict[float, Floats]
    """Both by the exponent r."""


@dataclass
class Entry:
    result: CellResult
    sample: Sample
    turing: Turing | None
    preferences: Preferences | None = None
    human_preferences: Preferences | None = None


@dataclass
class Profile:
    who: str
    entries: list[Entry] = field(default_factory=list)

    @property
    def mean_turing(self) -> tuple[Shares, Shares] | None:
        """(the model's, the humans' own), with every game weighted equally."""
        tests = [entry.turing for entry in self.entries if entry.turing]
        if not tests:
            return None
        own, human = (
            Shares(*(fmean(getattr(test, share) for test in side) for share in ("win", "tie", "loss")))
            for side in (tests, [test.human for test in tests])
        )
        return own, human

    def mean_errors(self, r: float, humans: bool = False) -> Floats | None:
        chosen = [entry.human_preferences if humans else entry.preferences for entry in self.entries]
        curves = [preferences.errors[r] for preferences in chosen if preferences]
        return np.mean(curves, axis=0) if curves else None


def _partners(name: str) -> Baseline:
    """A user's own table stands in for the partner only if it is of the same game."""
    own, bundled = baseline(name), bundled_baseline(name)
    assert own and bundled
    return own if own.sample() and bundled.differs_from(own.parameters) is None else bundled


def curves_for(game: str) -> payoffs.Curves:
    samples = {name: sample for name in payoffs.NEEDS[game] if (sample := _partners(name).sample())}
    bankers = baseline("trust-banker") if game == "trust-investor" else None
    returned = {
        float(name.split()[1]): Sample.from_table(table).mean or 0.0
        for name, table in (bankers.tables if bankers else {}).items()
        if name.startswith("invested ")
    }
    return payoffs.curves(game, samples, returned)


def preferences(game: str, choices: Sample) -> Preferences | None:
    curves = curves_for(game)
    expected = payoffs.expected_payoffs(choices, curves)
    if expected is None:
        return None
    logit = {r: weights.logit_weight(choices, curves, r) for r in weights.EXPONENTS}
    return Preferences(expected, logit, {r: weights.error_curve(choices, curves, r) for r in weights.EXPONENTS})


def cell_preferences(result: CellResult, choices: Sample | None = None) -> Preferences | None:
    known = result.comparable and result.as_published and result.reference.name in payoffs.NEEDS
    return preferences(result.reference.name, result.sample if choices is None else choices) if known else None


def _over_the_class(result: CellResult, results: list[CellResult]) -> Sample:
    """A game's activities are pooled under its first cell, and each student counts once."""
    alike = [
        r for r in results if (r.who, r.cell.game, r.cell.seat) == (result.who, result.cell.game, result.cell.seat)
    ]
    if result is not alike[0]:
        return Sample.of(())
    if not result.of_students:
        return Sample.of(value for other in alike for value in other.sample.expanded())
    moves = (move for other in alike for move in opening_moves(other.cell, other.records))
    return Sample.of(map(result.measure.code, students_first(moves)))


def _pooled(result: CellResult, results: list[CellResult]) -> Sample:
    def setting(other: CellResult) -> object:
        conditions = {k: v for k, v in other.cell.conditions.items() if k not in _UNSEEN_AT_FIRST}
        return other.cell.model, other.cell.game, conditions

    if result.plan.origin == "class":
        return _over_the_class(result, results)
    own = setting(result)
    alike = [other for other in results if setting(other) == own] if result.plan.origin == "experiment" else [result]
    return Sample.of(value for other in alike for value in other.sample.expanded())


def profiles(results: list[CellResult]) -> list[Profile]:
    """From each model's baseline cells."""
    found: dict[str, Profile] = {}
    for result in results:
        humans = result.humans
        if (
            result.cell.baseline
            or result.measure.kind not in ("amount", "option")
            or not humans
            or not result.comparable
        ):
            continue
        sample = _pooled(result, results)
        if sample.n:
            test = turing_test(sample, humans, result.measure.scale)
            entry = Entry(result, sample, test, cell_preferences(result, sample), cell_preferences(result, humans))
            found.setdefault(result.who, Profile(result.who)).entries.append(entry)
    return list(found.values())
