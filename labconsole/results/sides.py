"""How one seat of one match played, and what people did in its place."""

from dataclasses import dataclass

from msgspec import structs

from labconsole.design.plan import Cell, Plan
from labconsole.games.declaration import same_role
from labconsole.humans.baselines import Baseline, baseline
from labconsole.results.measure import FIRST_DECISION, MEAN, Measure
from labconsole.results.outcomes import Outcomes
from labconsole.results.reference import reference_of
from labconsole.results.subjects import Subject
from labconsole.runs.record import Record
from labconsole.stats.sample import Sample


@dataclass(frozen=True)
class Crowd:
    mean: float
    when: str
    """Which of their play that covers."""
    who: str
    sample: Sample | None = None
    caveats: tuple[str, ...] = ()


@dataclass(frozen=True)
class Side:
    seat: str
    measure: Measure
    """Of the seat's main decision."""
    by_round: dict[int, float]
    tables: Baseline | None
    crowd: Crowd | None


def side_of(plan: Plan, cell: Cell, record: Record, seat: str) -> Side | None:
    outcomes = Outcomes(structs.replace(cell, seat=seat), [record], has_payoffs=False, from_a_table=False)
    first, whole = outcomes.named(FIRST_DECISION), outcomes.named(MEAN)
    if not outcomes.by_round or first is None or whole is None:
        return None
    tables = _people(plan, cell, seat, first)
    crowd = _crowd(cell, tables, first, whole) if tables else None
    return Side(seat, first, Subject(record, seat).by_round(first), tables, crowd)


def _people(plan: Plan, cell: Cell, seat: str, first: Measure) -> Baseline | None:
    if seat == cell.seat or (same_role(seat, cell.seat) and not cell.declared.has("unlike-seats")):
        return reference_of(plan, structs.replace(cell, seat=_with_people(plan, cell)), first).tables
    assert first.decision
    name = (plan.games[cell.game].humans or {}).get(seat)
    tables = baseline(name, cell.settings) if name and not first.decision.after else None
    return tables if tables and not tables.differs_from(cell.settings) else None


def _with_people(plan: Plan, cell: Cell) -> str:
    """The seat that the game names its human data under, where seats share a role."""
    return next((seat for seat in plan.games[cell.game].humans or {} if same_role(seat, cell.seat)), cell.seat)


def _crowd(cell: Cell, tables: Baseline, first: Measure, whole: Measure) -> Crowd | None:
    caveats = tuple(tables.caveats)
    if cell.horizon.repeats and (sample := tables.sample(whole.humans)) and sample.mean is not None:
        return Crowd(sample.mean, whole.when, f"{sample.n:,} {tables.who}", sample, caveats)
    if "round 1" in tables.means:
        return Crowd(tables.means["round 1"], "round 1", tables.who)
    sample = tables.sample(first.humans)
    if sample is None or sample.mean is None:
        return None
    when = "a game of one round" if cell.declared.has("live") else first.when
    return Crowd(sample.mean, when, f"{sample.n:,} {tables.who}", sample, caveats)
