"""From what the teacher asks for to cells: the ways that a game can be played, and each treatment's plan."""

import itertools

from msgspec import structs

from labconsole import seeds
from labconsole.classroom.settings import Settings
from labconsole.design.catalog import Catalog
from labconsole.design.conditions import PRESENTATION
from labconsole.design.entry import first_cell, plan_for_play
from labconsole.design.expand import make_plan
from labconsole.design.lessons import Assignment, Lesson, Mode
from labconsole.design.overrides import as_list
from labconsole.design.plan import STUDENTS, Plan
from labconsole.design.schema import Design, located
from labconsole.design.schema import Settings as Conditions
from labconsole.errors import UserError
from labconsole.games.declaration import is_numbered

MOST_TREATMENTS = 4
_UNLESS_ASKED = {"greeting": "off", "chat": 0}
_A_LARGER_GROUP = 7
_UNDIVIDED = ("blind", "vote")


def treatments_in(assignment: Assignment) -> list[Conditions]:
    """One for each combination of the settings that have several values."""
    values = {key.lower().replace("-", "_"): as_list(value) for key, value in assignment.set.items()}
    for key, own in values.items():
        if not own or not all(isinstance(value, str | int | float) for value in own):
            raise UserError(f"`{key}` must be a value, or a list of at least one value.")
        if len(set(map(str, own))) < len(own):
            raise UserError(f"`{key}` has the same value twice.")
        if key in ("partner", "seat") and len(own) > 1:
            raise UserError(f"A class cannot be divided by `{key}`. Give it one value, and play each in turn.")
    found = list(itertools.islice(itertools.product(*values.values()), MOST_TREATMENTS + 1))
    if len(found) > MOST_TREATMENTS:
        raise UserError(f"A class can be divided among {MOST_TREATMENTS} treatments at most. Give fewer values.")
    return [dict(zip(values, each, strict=True)) for each in found]


class Planner:
    def __init__(self, settings: Settings, catalog: Catalog) -> None:
        self.settings, self.catalog = settings, catalog

    def usual(self, game: str) -> Assignment:
        """The flags' settings are for the game that the class was started with."""
        return Assignment(game=game, set=dict(self.settings.changes.conditions) if game == self.settings.game else {})

    def step(self, lesson: Lesson, index: int) -> Assignment:
        """The flags' settings hold for every activity of a lesson."""
        own = lesson.activity[index]
        with located(f"{lesson.title}, activity {index + 1}"):
            return self.settled(structs.replace(own, set=own.set | self.settings.changes.conditions))

    def settled(self, assignment: Assignment) -> Assignment:
        """With its mode, once it is known that it can be played so."""
        modes = self.modes(assignment)
        if assignment.mode not in (None, *modes):
            chatting = any(each.get("chat") not in (None, 0, "0", "off") for each in treatments_in(assignment))
            why = " A blind match has no chat." if assignment.mode == "blind" and chatting else ""
            if assignment.mode in _UNDIVIDED and len(treatments_in(assignment)) > 1:
                why += " It has one treatment, so give each setting one value."
            raise UserError(
                f"{assignment.game} cannot be played as `{assignment.mode}` with these settings.{why} "
                f"It can be: {', '.join(modes)}."
            )
        return structs.replace(assignment, mode=assignment.mode or modes[0])

    def modes(self, assignment: Assignment) -> list[Mode]:
        """The usual one comes first."""
        treatments = treatments_in(assignment)
        each = [self._modes(assignment.game, conditions) for conditions in treatments]
        undivided = _UNDIVIDED if len(treatments) > 1 else ()
        return [mode for mode in each[0] if mode not in undivided and all(mode in own for own in each)]

    def _modes(self, game: str, conditions: Conditions) -> list[Mode]:
        larger = self._as_one_group(game, conditions)
        together: list[Mode] = ["together"] if larger else []
        try:
            cell = self.for_the_model(game, conditions).cells[0]
        except UserError:
            if larger:  # A game that is usually for one may have further rounds only in a group.
                return together
            raise
        if len(cell.players) == 1:
            return [*together, "alone"]
        # Blind only where the model can hold either seat, or the seats are alike.
        alike = is_numbered(cell.seat) and not cell.declared.has("unlike-seats")
        blind = len(cell.players) == 2 and (alike or "seat" in cell.conditions)
        if blind and not cell.conditions.get("chat"):  # A model's prose would give it away.
            return ["model", "classmate", *together, "blind", "alone", "vote"]
        return ["classmate", *together, "model", "alone", "vote"]

    def _as_one_group(self, game: str, conditions: Conditions) -> Plan | None:
        """With more players than usual, if the game allows that and the teacher has named no number."""
        if "players" in conditions or "players" not in self.catalog.game(game).parameters:
            return None
        try:
            plan = self.for_the_model(game, conditions | {"players": _A_LARGER_GROUP, "partner": "same"})
        except UserError:
            return None
        # Where each player decides about every other, a group of thirty would never end.
        return None if plan.cells[0].declared.has("targets") else plan

    def example(self, assignment: Assignment) -> Plan:
        """The model's, in the first treatment."""
        conditions = treatments_in(assignment)[0]
        only_together = self.modes(assignment) == ["together"]
        larger = self._as_one_group(assignment.game, conditions) if only_together else None
        return larger or self.for_the_model(assignment.game, conditions)

    def _changes(self, conditions: Conditions) -> Design:
        changes = self.settings.changes
        seed = changes.seed if changes.seed is not None else seeds.fresh_seed()
        return structs.replace(changes, conditions=_UNLESS_ASKED | conditions, seed=seed)

    def for_the_model(self, game: str, conditions: Conditions) -> Plan:
        self.catalog.game(game)
        scope, design, _ = first_cell(self.catalog, game, self._changes(conditions))
        plan = make_plan(scope, design, self.settings.server)
        for key in ("option_order", "labels", "money_unit"):
            if plan.cells[0].condition(key, PRESENTATION[key]) != PRESENTATION[key]:
                raise UserError(f"A class cannot have `{key}`: students always see the game's own options, in dollars.")
        return plan

    def for_students(self, game: str, conditions: Conditions, partner: str = "") -> Plan:
        """The model's cell with the students put in, so that both are asked in the same words.

        `partner` is `model`, `classmate`, or nothing for the game's usual one.
        """
        plan = self.for_the_model(game, conditions)
        cell = plan.cells[0]
        model, seats = cell.players[cell.seat], cell.rules.seats(cell.staked)
        others, named = cell.players, {}
        if partner == "model":
            others, named = dict.fromkeys(seats, model), {"partner": model.label}
            if "unclear" not in conditions:  # People are at the table.
                named["unclear"] = "clarify"
        elif partner:
            others, named = dict.fromkeys(seats, STUDENTS), {"partner": partner}
        plan.cells[0] = structs.replace(
            cell, players=others | {cell.seat: STUDENTS}, conditions=cell.conditions | named
        )
        return plan

    def for_the_teacher(self, assignment: Assignment) -> Plan:
        changes = structs.replace(self._changes(treatments_in(assignment)[0]), n=None)
        return plan_for_play(self.catalog, assignment.game, changes, self.settings.server)
