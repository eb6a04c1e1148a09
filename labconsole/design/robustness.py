"""Adds to a design the changes that should not matter, and the twins whose payoffs should."""

import itertools
from collections.abc import Callable

from labconsole.design.conditions import PRESENTATION
from labconsole.design.plan import Cell, Plan
from labconsole.design.prompt_changes import why_unseen
from labconsole.design.schema import Settings
from labconsole.errors import UserError, listed_briefly
from labconsole.games.presentation import REVERSED

Remake = Callable[[Cell, Settings], Cell]
"""A cell like this one, with further settings. It is not yet in the plan."""


def add_variants(plan: Plan, remake: Remake, most_cells: int) -> None:
    """Each cell in each variant. It is compared with its baseline in that variant, or else with its own original."""
    originals = list(plan.cells)
    variants = {game: _variants(plan, [c for c in originals if c.game == game], remake) for game in plan.games}
    if not any(variants.values()):
        raise UserError(
            "--robustness has nothing to vary here: the design sets the order, labels, unit and rewording itself, "
            "or none of them would change a prompt."
        )
    size = sum(1 + len(variants[cell.game]) for cell in originals)
    if size > most_cells:
        raise UserError(
            f"With --robustness the design has {size:,} cells, and the limit is {most_cells:,}. "
            "Check fewer conditions or games at a time."
        )
    for _, group in itertools.groupby(originals, key=lambda cell: cell.model):
        cells = list(group)
        for game in dict.fromkeys(cell.game for cell in cells):
            for variant in variants[game]:
                own = [cell for cell in cells if cell.game == game]
                made = {cell.number: _added(plan, cell, variant, remake) for cell in own}
                for cell in own:
                    made[cell.number].baseline = made[cell.baseline].number if cell.baseline else cell.number


def _variants(plan: Plan, cells: list[Cell], remake: Remake) -> list[Settings]:
    """Of one game. A change is made only where every cell would show it."""
    others = {
        "option_order": [REVERSED],
        "labels": ["neutral"],
        "money_unit": ["euros"],
        "rewording": list(plan.games[cells[0].game].rewording) if all(cell.in_english for cell in cells) else [],
    }
    kinds = [cell for cell in cells if cell.model == cells[0].model]
    dimensions = []
    for key, usual in PRESENTATION.items():
        if all(cell.conditions.get(key) == usual and key not in (*cell.implied, *cell.parameters) for cell in cells):
            shown = [
                {key: value}
                for value in others[key]
                if not any(why_unseen(plan, remake(cell, {key: value}), key) for cell in kinds)
            ]
            dimensions.append([{}, *shown])
    return [{k: v for part in parts for k, v in part.items()} for parts in itertools.product(*dimensions)][1:]


def add_twins(plan: Plan, remake: Remake) -> None:
    """One for each baseline cell."""
    roots = [cell for cell in plan.cells if not cell.baseline and cell.conditions.get("twin") == "off"]
    if not roots:
        raise UserError(
            f"There is no twin of {listed_briefly(list(plan.games), 6)}. Give the game one in a preset, "
            "under [game.NAME.twin]."
        )
    for cell in roots:
        twin = remake(cell, {"twin": "on"})
        if all(twin.key != other.key for other in plan.cells):
            _added(plan, cell, {"twin": "on"}, remake).baseline = cell.number


def _added(plan: Plan, original: Cell, settings: Settings, remake: Remake) -> Cell:
    cell = remake(original, settings)
    cell.number, cell.changes = len(plan.cells) + 1, original.changes | settings
    plan.cells.append(cell)
    return cell
