"""From a pilot to the plan of a full run."""

import math
from collections import defaultdict
from dataclasses import dataclass

import msgspec
from msgspec import structs

from labconsole import seeds
from labconsole.design.catalog import Catalog
from labconsole.design.expand import MOST_DECISIONS
from labconsole.design.families import with_retirement
from labconsole.design.plan import Plan
from labconsole.errors import UserError
from labconsole.results.cell import cell_results
from labconsole.results.estimates import Estimate, from_pilot
from labconsole.results.measure import measure_of
from labconsole.runs.run import Run
from labconsole.stats.compare import sample_size
from labconsole.stats.sample import Sample

_PRICE = ("price_in", "price_out", "price_date")


@dataclass(frozen=True)
class Aim:
    """Give one of `effect`, `d` and `n`. With none, d is 0.5."""

    effect: float | None = None
    d: float | None = None
    n: int | None = None
    alpha: float = 0.05
    power: float = 0.8


@dataclass(frozen=True)
class Proposal:
    plan: Plan
    n: int
    sd: float | None
    reasoning: str
    estimate: Estimate


def _spread(pilot: Run) -> tuple[float | None, list[str]]:
    """The pilot's measures, and the SD of its most variable model and game, so that no comparison is underpowered."""
    results = cell_results(pilot)
    groups: dict[tuple[str, str, str], list[Sample]] = defaultdict(list)
    for result in results:
        for outcome, sample in result.outcomes.items():
            if sample.sd is not None:
                groups[result.cell.model, result.cell.game, outcome].append(sample)
    pooled = (
        sum((s.n - 1) * (s.sd or 0) ** 2 for s in group) / sum(s.n - 1 for s in group) for group in groups.values()
    )
    return max(map(math.sqrt, pooled), default=None), list(dict.fromkeys(result.measure.name for result in results))


def _size(aim: Aim, sd: float | None, measures: list[str]) -> tuple[int, str]:
    if sum(given is not None for given in (aim.effect, aim.d, aim.n)) > 1:
        raise UserError("Give only one of an effect, Cohen's d and a sample size.")
    if not 1e-6 <= aim.alpha < 0.5 or not 0.5 <= aim.power < 0.99999:
        raise UserError("α must be between 0 and 0.5, and power between 0.5 and 1, as in 0.05 and 0.8.")
    if aim.n is not None:
        return aim.n, ""
    if not sd and aim.d is None:
        cause = "too few subjects to have a spread" if sd is None else "no spread: every subject gave the same answer"
        raise UserError(f"The pilot has {cause}, so it cannot size a study. Run a larger one, or give Cohen's d or n.")
    if aim.effect is not None and len(measures) > 1:
        raise UserError(f"The pilot measures {', '.join(measures)}, in different units. Give the effect as Cohen's d.")
    d = aim.effect / sd if aim.effect is not None and sd else 0.5 if aim.d is None else aim.d
    if not 1e-4 <= d < math.inf:
        raise UserError("The effect must be a number well above zero.")
    effect = f"d = {d:.3g}"
    if len(measures) == 1 and sd:
        effect = f"a difference of {d * sd:.3g} in {measures[0]} ({effect}, pilot SD {sd:.3g})"
    n = sample_size(d, aim.alpha, aim.power)
    return n, f"{n:,} per cell detects {effect} with {aim.power:.0%} power at α = {aim.alpha:g}, two-sided"


def propose_full_run(pilot: Run, aim: Aim, catalog: Catalog) -> Proposal:
    if pilot.plan.origin != "experiment" or any(cell.has_person for cell in pilot.plan.cells):
        raise UserError(f"Run {pilot.id} is not a pilot. Plan from an experiment in which no person plays.")
    sd, measures = _spread(pilot)
    scale = measure_of(pilot.plan, pilot.plan.cells[0]).scale
    if aim.effect and len(measures) == 1 and aim.effect > scale.high - scale.low:
        raise UserError(
            f"The {measures[0]} runs from {scale.low:g} to {scale.high:g}, so it cannot differ by {aim.effect:g}."
            + " Write ten percentage points as 0.1." * (scale.high == 1)
        )
    n, reasoning = _size(aim, sd, measures)
    plan = msgspec.json.decode(msgspec.json.encode(pilot.plan), type=Plan)
    if n * sum(cell.rounds for cell in plan.cells) > MOST_DECISIONS:
        raise UserError(
            f"That needs {n:,} subjects a cell, past the limit of {MOST_DECISIONS:,} decisions. Aim at a larger effect."
        )
    for cell in plan.cells:
        cell.target = n
    for block in plan.design.block:
        block.n = n
    for label, endpoint in plan.endpoints.items():
        endpoint = plan.endpoints[label] = with_retirement(catalog, endpoint)
        edited = catalog.models.get(label, {})
        if edited.get("provider", endpoint.provider) == endpoint.provider:
            plan.endpoints[label] = structs.replace(endpoint, **{key: edited[key] for key in _PRICE if key in edited})
    # A new seed, so that the full run repeats none of the pilot's requests.
    plan.seed = plan.design.seed = (pilot.plan.seed + 1 + seeds.fresh_seed()) % 2**62
    plan.title = plan.design.title = f"{plan.title}, planned from run {pilot.id}"
    plan.design.sized_for, plan.design.max_cost, plan.design.max_total_tokens = reasoning, None, None
    if not sd and reasoning:
        reasoning += ". The pilot has no spread, so this rests on d alone"
    return Proposal(plan, n, sd, reasoning or f"{n:,} per cell, as you chose", from_pilot(pilot, plan))
