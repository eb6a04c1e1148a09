"""How each side of a match played, beside real people."""

from dataclasses import dataclass, field
from statistics import fmean

from labconsole.games.declaration import same_role
from labconsole.results.measure import Measure
from labconsole.results.sides import Side, side_of
from labconsole.runs.record import Record
from labconsole.stats.sample import Sample
from labconsole.text import capitalised, count, percent
from labconsole.views.bar_charts import Bar, bars
from labconsole.views.cell_panels import distributions
from labconsole.views.ink import PEOPLE, ink_of
from labconsole.views.panel import Panel
from labconsole.views.scene import Scene, short_name
from labconsole.views.sentences import shown

UNSEEN = "not yet seen"


@dataclass
class Played:
    """One decision or score: a bar for each side that has it, and one for the people."""

    what: str
    rows: list[Bar]
    people: str = ""
    """Who they are."""
    finding: str = ""
    """What they did, in a sentence."""
    sides: list[Side] = field(default_factory=list)


def _bar(name: str, measure: Measure, value: float | None, figure: str) -> Bar:
    share = None if value is None else (value - measure.low) / (measure.high - measure.low or 1)
    return Bar(name, share, figure, ink_of(name))


def _own_bar(name: str, side: Side) -> Bar:
    values, measure = list(side.by_round.values()), side.measure
    if not values:
        return _bar(name, measure, None, UNSEEN)
    mean = fmean(values)
    if measure.options:
        return _bar(name, measure, mean, f"{round(sum(values))} of {count(len(values), 'round')}")
    over = f", mean of {len(values)} rounds" if len(values) > 1 else ""
    return _bar(name, measure, mean, shown(measure, mean) + over)


def _decision(named: list[tuple[str, Side]]) -> Played:
    measure, crowd = named[0][1].measure, named[0][1].crowd
    what = f"Chose {measure.options[0]}" if measure.options else capitalised(measure.what + measure.rescaling)
    played = Played(what, [_own_bar(name, side) for name, side in named], sides=[side for _, side in named])
    if crowd:
        figure, when = shown(measure, crowd.mean), f", {crowd.when}" if crowd.when else ""
        played.rows.append(_bar("people", measure, crowd.mean, figure + when))
        played.people = " ".join([f"{crowd.who}.", *crowd.caveats])
        played.finding = f"{what}{when}: people averaged {figure}."
        if measure.options:
            played.finding = (
                f"{figure} of people chose {measure.options[0]}{f' in {crowd.when}' if crowd.when else ''}."
            )
    return played


def _scores(scene: Scene) -> list[Played]:
    """A task's own headline outcomes, for the person and for the model that took it beside them."""
    result, found = scene.result, []
    for measure in result.outcomes.headline:
        values = [(short_name(each), each.sample_of(measure).mean) for each in (result, *scene.peers)]
        rows = [
            _bar(name, measure, value, UNSEEN if value is None else shown(measure, value)) for name, value in values
        ]
        if (mean := result.human_mean(measure)) is not None:
            rows.append(_bar("people", measure, mean, f"{shown(measure, mean)} on average"))
        found.append(Played(capitalised(measure.spoken), rows, result.who_the_humans_are if mean is not None else ""))
    return found


def how_played(scene: Scene) -> list[Played]:
    """Your decision first."""
    result, cell = scene.result, scene.result.cell
    if len(cell.players) == 1 and result.outcomes.headline:
        return _scores(scene)
    record = scene.record or Record(0)
    seats = filter(None, (scene.you, cell.opponent_seat))
    found = [(scene.name_of(seat), side_of(result.plan, cell, record, seat)) for seat in seats]
    for peer in scene.peers if cell.seat == scene.you else ():
        latest = next((each for each in reversed(peer.records) if each.status != "dropped"), Record(0))
        found.append((short_name(peer), side_of(result.plan, peer.cell, latest, peer.cell.seat)))
    named = [(name, side) for name, side in found if side]
    groups: list[list[tuple[str, Side]]] = []
    for name, side in named:
        alike = (group for group in groups if _same_decision(group[0][1], side))
        if group := next(alike, None):
            group.append((name, side))
        else:
            groups.append([(name, side)])
    return [_decision(group) for group in groups]


def _same_decision(first: Side, second: Side) -> bool:
    return first.measure.decision == second.measure.decision and same_role(first.seat, second.seat)


def people_panel(scene: Scene, played: Played) -> Panel | None:
    if not played.finding or not played.sides:
        return None
    side, note = played.sides[0], f"People: {played.people}"
    if after := _after_your_move(scene, played):
        return after
    chart = bars([(played.what, played.rows)])
    if side.crowd and side.crowd.sample and not side.measure.options:
        own = [
            (row.label, Sample.of(each.by_round.values())) for row, each in zip(played.rows, played.sides, strict=False)
        ]
        chart = distributions(side.measure, [*own, ("people", side.crowd.sample)])
    return Panel("What people do here", played.finding, chart, [], note)


def _after_your_move(scene: Scene, played: Played) -> Panel | None:
    """Where both sides have the same two options: what people did next, after a partner made your last move."""
    yours, theirs = played.sides[0], played.sides[-1]
    options, last = yours.measure.options, max(yours.by_round, default=0)
    if len(options) != 2 or theirs.seat == yours.seat or not last or yours.tables is None:
        return None
    code = int(yours.by_round[last])
    people = yours.tables.sample(f"after {code}")
    if people is None or people.mean is None or scene.result.cell.horizon.matches > 1:
        return None
    after = f"After a partner's {options[1 - code]}"
    usual = int(people.mean >= 0.5)
    option, share = options[1 - usual], people.mean if usual else 1 - people.mean
    seen = [value == usual for number, value in theirs.by_round.items() if yours.by_round.get(number - 1) == code]
    name, figure = scene.name_of(theirs.seat), f"{sum(seen)} of {len(seen)}" if seen else UNSEEN
    rows = [
        Bar("people", share, percent(share), PEOPLE),
        Bar(name, fmean(seen) if seen else None, figure, ink_of(name)),
    ]
    note = f"People in round 2: {people.n:,} {yours.tables.who}."
    return Panel(
        "What people do here",
        f"{after}, {percent(share)} of people chose {option}.",
        bars([(f"Then chose {option}", rows)]),
        [],
        note,
    )
