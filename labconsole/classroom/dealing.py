"""Who sits with whom in an activity, and what the model plays beside them."""

import math
import random
from dataclasses import dataclass, field
from itertools import cycle

from msgspec import structs

from labconsole.classroom.planning import Planner, treatments_in
from labconsole.classroom.student import Student
from labconsole.design.lessons import Assignment
from labconsole.design.plan import Cell, Plan
from labconsole.design.schema import Settings as Conditions
from labconsole.errors import UserError
from labconsole.text import count

SURELY_MIXED = 4
"""From this many students a blind match has both kinds of partner in each role."""
_MODEL_PLAYS, _OF_A_LONG_GAME = 10, 3
_MODELS_GROUP = 5
"""Beside a class that plays as one group. A copy for each student would cost too much."""
chance = random.SystemRandom()
"""Not the run's seed, which the teacher's screen shows."""


@dataclass
class Section:
    """One cell to be, with the students of each of its matches by seat. The model's own matches have none."""

    plan: Plan
    changes: Conditions
    matches: list[dict[str, Student]] = field(default_factory=list)

    @property
    def cell(self) -> Cell:
        return self.plan.cells[0]

    def seat(self, students: list[Student]) -> None:
        seats = [self.cell.seat, *(seat for seat in self.cell.subject_seats if seat != self.cell.seat)]
        self.matches.append(dict(zip(seats, students, strict=False)))


def deal(planner: Planner, assignment: Assignment, students: list[Student]) -> list[Section]:
    """The students' sections come first."""
    waiting, game, mode = chance.sample(students, len(students)), assignment.game, assignment.mode
    treatments = treatments_in(assignment)
    if mode == "blind":
        return _blind(planner, game, treatments[0], waiting)
    if mode == "together":
        treatments = _sized(treatments, len(students))
    partner = {"alone": "", "model": "model"}.get(mode or "", "classmate")
    varied = [key for key in treatments[0] if any(each[key] != treatments[0][key] for each in treatments)]
    if mode == "together":
        varied = [key for key in varied if key != "players"]
    sections = []
    for conditions in treatments:
        plan = planner.for_students(game, conditions, partner)
        changes = {key: plan.cells[0].settings.get(key, conditions[key]) for key in varied}
        sections.append(Section(plan, changes))
    _fill(sections, waiting)
    pairs = list(zip(treatments, sections, strict=True)) if mode != "model" and assignment.model_beside else []
    beside = [_models_own(planner, assignment, conditions, dict(section.changes)) for conditions, section in pairs]
    for section in sections if partner else ():
        section.changes["partner"] = section.cell.conditions["partner"]
    return [*sections, *beside]


def _sized(treatments: list[Conditions], students: int) -> list[Conditions]:
    """One group for each treatment, of sizes as equal as can be."""
    if students < 2 * len(treatments):
        needed = count(2 * len(treatments), "student")
        raise UserError(f"This needs {needed} or more, and {students} {'has' if students == 1 else 'have'} joined.")
    sizes = (len(range(index, students, len(treatments))) for index in range(len(treatments)))
    return [each | {"players": size, "partner": "same"} for each, size in zip(treatments, sizes, strict=True)]


def _fill(sections: list[Section], waiting: list[Student]) -> None:
    """A group at a time, so that only the last can be short."""
    for section in cycle(sections):
        if not waiting:
            return
        size = len(section.cell.subject_seats)
        section.seat(waiting[:size])
        waiting = waiting[size:]


def _models_own(planner: Planner, assignment: Assignment, conditions: Conditions, changes: Conditions) -> Section:
    if assignment.mode == "together":
        conditions = conditions | {"players": min(conditions["players"], _MODELS_GROUP)}
    if assignment.mode != "alone":
        conditions = conditions | {"partner": "same"}
    section = Section(planner.for_the_model(assignment.game, conditions), changes)
    plays = planner.settings.changes.n or (_MODEL_PLAYS if section.cell.expected_decisions < 10 else _OF_A_LONG_GAME)
    seats = 1 if assignment.mode == "alone" else len(section.cell.players)
    section.matches = [{} for _ in range(math.ceil(plays / seats))]
    return section


def _blind(planner: Planner, game: str, conditions: Conditions, students: list[Student]) -> list[Section]:
    # Rounded at random, so that either partner is as likely in a class of any size.
    paired = 2 * min(len(students) // 2, int(len(students) / 4 + chance.random()))
    if len(students) >= SURELY_MIXED:  # The model takes both roles, or its silences would show who has it.
        paired = min(paired, (len(students) - 2) // 2 * 2)
    classmates = Section(planner.for_students(game, conditions, "classmate"), {"partner": "classmate"})
    _fill([classmates], students[:paired])
    # Against the model too a student may have either role, or the role would give it away.
    roles = [{"seat": seat} for seat in classmates.cell.players] if "seat" in classmates.cell.conditions else [{}]
    plans = [(planner.for_students(game, conditions | role, "model"), role) for role in roles]
    with_the_model = [Section(plan, {"partner": plan.cells[0].conditions["partner"]} | role) for plan, role in plans]
    # The roles are dealt evenly, since the projector shows whose move it is.
    _fill(chance.sample(with_the_model, len(with_the_model)), students[paired:])
    return [classmates, *with_the_model]


def the_models_part(sections: list[Section]) -> Plan | None:
    """What they will ask of the model, to be priced."""
    asking = [each for each in sections if each.matches and each.plan.seated_models(each.cell)]
    cells = [structs.replace(each.cell, number=at, target=len(each.matches)) for at, each in enumerate(asking, 1)]
    return structs.replace(asking[0].plan, cells=cells) if cells else None
