"""A class's beauty contest: the target, who won, and the spikes at each step of reasoning."""

from collections.abc import Callable
from statistics import fmean

from labconsole.design.plan import Cell
from labconsole.games.number_game import Payoffs, Scope
from labconsole.games.spaces import Move
from labconsole.results.activities import Treatment
from labconsole.results.attendance import places_in
from labconsole.results.subjects import Subject, is_student, values_of
from labconsole.text import count, listed, number
from labconsole.views.bar_charts import Bar
from labconsole.views.ink import YOU
from labconsole.views.slides import general
from labconsole.views.slides.slide import Bars, Slide

_STEPS = 3
_NEAR = 0.025
"""Of the range. A pick this close to a step counts as at it."""
_MOST_NAMED, _MOST_LINES = 3, 8
Pick = tuple[Move, str]
"""With who made it, in words."""


def is_beauty_contest(cell: Cell) -> bool:
    defined = cell.parameters.get("define", {})
    return cell.rules_name == "formula" and {"average", "target", "winners"} <= set(defined) and "p" in cell.parameters


def _groups(treatment: Treatment, named: bool) -> list[dict[int, list[Pick]]]:
    """Each group's picks by round. Students who played alone are taken as one."""
    cell = treatment.first.cell
    groups: list[dict[int, list[Pick]]] = []
    for record in {id(subject.record): subject.record for subject in treatment.students}.values():
        names = {place.seat: place.nickname for place in places_in(cell, [record])} if named else {}
        if not groups or len(cell.players) > 1:
            groups.append({})
        for move in record.moves:
            who = "a student" if is_student(Subject(record, move.seat)) else "a computer player"
            if move.round in {paid.round for paid in record.paid}:
                pick = (move, "a stand-in" if move.stand_in else names.get(move.seat, who))
                groups[-1].setdefault(move.round, []).append(pick)
    return [group for group in groups if group]


def _scope(cell: Cell) -> Callable[[list[Pick]], Scope]:
    """By the game's own formulas, among these picks alone."""
    game = Payoffs(cell.table((0, 0)))
    game.crowd = []
    return lambda picks: game.scope(tuple(move.value / game.scale for move, _ in picks), 0)


def _shown(value: float) -> str:
    return number(round(value, 2))


def _result(picks: list[Pick], scope: Scope) -> str:
    won = [(move, who) for (move, who), pick in zip(picks, scope["everyone"], strict=True) if pick in scope["winners"]]
    names = [who for _, who in won]
    distinct = len(set(names)) == len(names) <= _MOST_NAMED
    winners = listed(names) if distinct else count(len(names), "player")
    with_picks = listed(map(_shown, sorted(set(scope["winners"]))))
    stood_in = sum(move.stand_in for move, _ in picks)
    of = f", counting {count(stood_in, 'pick')} by a stand-in," if stood_in else ""
    said = f"the average{of} was {_shown(scope['average'])}, so the target was {_shown(scope['target'])}"
    return f"{said}. Closest: {winners}, with {with_picks}."


def _steps(treatment: Treatment, decided: general.Decided) -> list[tuple[float, str, int]]:
    """Where each step of reasoning leads, its name, and how many students picked about that."""
    measure, p = decided.first, treatment.first.cell.parameters["p"]
    picks, near = values_of(treatment.students, measure), _NEAR * (measure.high - measure.low)
    steps = {fmean((measure.low, measure.high)) * p**step: step for step in range(_STEPS + 1)}
    legal = {place: step for place, step in steps.items() if measure.low <= place <= measure.high}
    nearest = [min(legal, key=lambda place: abs(place - pick)) for pick in picks]
    at = [place for place, pick in zip(nearest, picks, strict=True) if abs(place - pick) <= near]
    return [(place, count(step, "step"), at.count(place)) for place, step in legal.items()]


def contest(treatment: Treatment, named: bool) -> list[Slide]:
    cell = treatment.first.cell
    groups = _groups(treatment, named) if is_beauty_contest(cell) else []
    if not groups:
        return []
    (decided,), scope = general.decisions(treatment), _scope(cell)
    steps = _steps(treatment, decided)
    target = scope(groups[0][1])["target"]
    marks = [(target, f"target {_shown(target)}")] if len(groups) == 1 else []
    marks += [(place, f"{place:.0f}") for place, _, _ in steps]
    picks = general.first_round(treatment, decided, marks)
    if picks is None:
        return []
    spikes = ", ".join(f"{students} near {place:.0f} ({name})" for place, name, students in steps)
    elsewhere = len(values_of(treatment.students, decided.first)) - sum(students for _, _, students in steps)
    picks.lines = [f"Steps of reasoning: {spikes}; {elsewhere} elsewhere."]
    picks.details.append(f"Near is within {_shown(_NEAR * (decided.first.high - decided.first.low))}.")
    if len(groups) == 1:
        scope_of = "Had the class been one group," if len(cell.players) == 1 else "In round 1"
        picks.lead = f"{scope_of} {_result(groups[0][1], scope(groups[0][1]))}"
    rounds = [
        f"{f'Group {index}, round' if len(groups) > 1 else 'Round'} {played}: {_result(own, scope(own))}"
        for index, group in enumerate(groups, 1)
        for played, own in group.items()
        if len(groups) * len(group) <= _MOST_LINES or len(groups) == 1 or played == max(group)
    ]
    winners = Slide("Winners", "Targets and winners", "The pick closest to the target wins.", None, rounds)
    if len(groups) == 1 and len(rounds) <= _MOST_LINES:
        targets = {played: scope(own)["target"] for played, own in groups[0].items()}
        bars = [Bar(f"round {at}", each / decided.first.high, _shown(each), YOU) for at, each in targets.items()]
        winners.shape = Bars([("The target", bars)])
    return [picks, winners] if len(rounds) > 1 else [picks]
