"""Each model across the behavioural games, as Mei et al. summarise it: Turing test, payoffs and weight b."""

from dataclasses import asdict, dataclass, field
from statistics import fmean

import numpy as np

from labconsole.design.plan import described
from labconsole.games import payoff_models
from labconsole.humans.baselines import Baseline, baseline, bundled_baseline
from labconsole.results.cell import CellResult
from labconsole.results.reach import differing, unreached
from labconsole.results.subjects import once_each, values_of
from labconsole.stats.sample import Floats, Sample
from labconsole.stats.turing import Shares, Turing, turing_test
from labconsole.stats.utility import Curves, Payoffs, expected_payoffs
from labconsole.studies.mei import own_weight


@dataclass(frozen=True)
class Preferences:
    payoffs: Payoffs
    logit: dict[float, own_weight.Logit]
    errors: dict[float, Floats]
    """Both by the exponent r."""


@dataclass
class Entry:
    result: CellResult
    sample: Sample
    turing: Turing | None
    pooled: list[CellResult]
    """The cells that the sample is from."""
    preferences: Preferences | None = None
    human_preferences: Preferences | None = None

    @property
    def variant(self) -> str:
        """What sets it apart from a baseline, where the design has none; otherwise nothing."""
        cell = self.result.cell
        unseen = {key for other in self.pooled for key in differing(cell, other.cell)}
        return described({key: value for key, value in cell.changes.items() if key not in (*unseen, "activity")})


@dataclass
class Profile:
    who: str
    entries: list[Entry] = field(default_factory=list)

    @property
    def label(self) -> str:
        variants = dict.fromkeys(entry.variant for entry in self.entries if entry.variant)
        return f"{self.who} · {'; '.join(variants)}" if variants else self.who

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


def curves_for(game: str) -> Curves:
    samples = {name: sample for name in payoff_models.NEEDS[game] if (sample := _partners(name).sample())}
    bankers = baseline("trust-banker") if game == "trust-investor" else None
    returned = {
        float(name.split()[1]): Sample.from_table(table).mean or 0.0
        for name, table in (bankers.tables if bankers else {}).items()
        if name.startswith("invested ")
    }
    return payoff_models.curves(game, samples, returned)


def preferences(game: str, choices: Sample) -> Preferences | None:
    curves = curves_for(game)
    expected = expected_payoffs(choices, curves)
    if expected is None:
        return None
    logit = {r: own_weight.logit_b(choices, curves, r) for r in own_weight.EXPONENTS}
    return Preferences(expected, logit, {r: own_weight.error_curve(choices, curves, r) for r in own_weight.EXPONENTS})


def cell_preferences(result: CellResult, choices: Sample | None = None) -> Preferences | None:
    known = result.comparable and result.as_published and result.reference.name in payoff_models.NEEDS
    return preferences(result.reference.name, choices or result.sample) if known else None


def _alike(result: CellResult, results: list[CellResult]) -> list[CellResult]:
    """The cells whose first decision is made under the same conditions."""
    cell, origin = result.cell, result.plan.origin
    same = [r for r in results if (r.who, r.cell.game, r.cell.seat) == (result.who, cell.game, cell.seat)]
    if origin == "class":  # A game's activities are pooled under its first cell.
        return same if result is same[0] else []
    if origin != "experiment":
        return [result]
    return [other for other in same if other is result or unreached(cell, other.cell, result.measure)]


def profiles(results: list[CellResult]) -> list[Profile]:
    """From each model's baseline cells."""
    found: dict[str, Profile] = {}
    for result in results:
        humans = result.humans
        if result.cell.baseline or result.measure.decision is None or not humans or not result.comparable:
            continue
        pooled = _alike(result, results)
        subjects = [subject for other in pooled for subject in other.subjects if subject.in_role]
        sample = Sample.of(values_of(once_each(subjects) if result.of_students else subjects, result.measure))
        if sample.n:
            test = turing_test(sample, humans, result.measure.scale)
            entry = Entry(
                result, sample, test, pooled, cell_preferences(result, sample), cell_preferences(result, humans)
            )
            found.setdefault(result.who, Profile(result.who)).entries.append(entry)
    return list(found.values())


def cell_fields(result: CellResult) -> dict[str, object]:
    found = cell_preferences(result)
    if found is None:
        return {"preferences": None}
    fits = [
        {"r": r, **asdict(found.logit[r]), "least_error_b": own_weight.least_error_b(found.errors[r])}
        for r in found.logit
    ]
    return {"preferences": {"payoffs": asdict(found.payoffs), "weight": fits}}


def summary_fields(results: list[CellResult]) -> dict[str, object]:
    return {"models": [_profile(profile) for profile in profiles(results)]}


def _profile(profile: Profile) -> dict[str, object]:
    mean = profile.mean_turing
    errors = {r: profile.mean_errors(r) for r in own_weight.EXPONENTS}
    return {
        "model": profile.who,
        "label": profile.label,
        "games": [entry.result.cell.game for entry in profile.entries],
        "cells": [result.cell.number for entry in profile.entries for result in entry.pooled],
        "turing": mean and asdict(mean[0]) | {"human": asdict(mean[1])},
        "weight": [{"r": r, "least_error_b": own_weight.least_error_b(e)} for r, e in errors.items() if e is not None],
    }
