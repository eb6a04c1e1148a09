"""One plan for the runs whose exports share a file. No two cells are ever pooled."""

from collections import defaultdict
from pathlib import Path
from typing import TypeVar

from msgspec import structs

from labconsole.design.plan import Cell, Plan
from labconsole.errors import UserError
from labconsole.exchange.conversations.own_lines import Export
from labconsole.results.reach import differing

T = TypeVar("T")


def joined(path: Path, exports: list[Export], plans: list[Plan]) -> tuple[Plan, list[dict[int, Cell]]]:
    """With each export's cells by their former numbers. They are numbered from 1 again."""
    whole = structs.replace(plans[0], cells=[])
    by_number = [{cell.number: cell for cell in plan.cells} for plan in plans]
    for export, plan in zip(exports[1:], plans[1:], strict=True):
        _take_in(whole, plan, f"{path}, {export.where}: another run begins here")
    for cells in by_number:
        for cell in cells.values():
            whole.cells.append(cell)
            cell.number = len(whole.cells)
        for cell in cells.values():
            baseline = cells.get(cell.baseline or 0)
            cell.baseline = baseline.number if baseline else None
    if len(plans) > 1:
        _tell_apart(by_number)
    return whole, by_number


def _take_in(whole: Plan, plan: Plan, where: str) -> None:
    ours, theirs = whole.imported, plan.imported
    assert ours and theirs
    if plan.origin != whole.origin or plan.fork or plan.origin == "class" or plan.mystery or whole.mystery:
        raise UserError(f"{where}, and only experiments, or only imports, can be joined. Import each by itself.")
    for name, game in plan.games.items():
        # A filtered file may lack a game's wording, which is then taken from neither run.
        if (known := whole.games.get(name)) and not (known.wording and game.wording):
            whole.games[name] = structs.replace(known, wording={}, checks=None)
            plan.games[name] = structs.replace(game, wording={}, checks=None)
    whole.games = _together(whole.games, plan.games, where)
    whole.personas = _together(whole.personas, plan.personas, where)
    whole.design = structs.replace(whole.design, sized_for="", tournament=None)
    whole.imported = structs.replace(
        ours,
        models=_together(ours.models, theirs.models, where),
        understood=list(dict.fromkeys(ours.understood + theirs.understood)),
        answer_key=ours.answer_key or theirs.answer_key,
        answer_pattern=ours.answer_pattern or theirs.answer_pattern,
        amount_kept=ours.amount_kept or theirs.amount_kept,
        seeded=ours.seeded and theirs.seeded and whole.seed == plan.seed,
    )


def _together(ours: dict[str, T], theirs: dict[str, T], where: str) -> dict[str, T]:
    for name, definition in theirs.items():
        if ours.get(name, definition) != definition:
            raise UserError(f"{where}, in which '{name}' is defined in another way. Import each by itself.")
    return ours | theirs


def _tell_apart(by_run: list[dict[int, Cell]]) -> None:
    """A condition that each run held fixed may differ between them. Where none does, a cell is named by its export."""
    families: dict[str, list[Cell]] = defaultdict(list)
    for cell in (cell for cells in by_run for cell in cells.values()):
        families[cell.game].append(cell)
    for family in families.values():
        varied = dict.fromkeys(key for cell in family for key in differing(family[0], cell))
        for cell in family:
            cell.changes = cell.changes | {key: cell.settings[key] for key in varied if key in cell.settings}
    alike = defaultdict(list)
    for place, cells in enumerate(by_run, 1):
        for cell in cells.values():
            alike[cell.model, cell.game, cell.variant].append((place, cell))
    for twins in (twins for twins in alike.values() if len(twins) > 1):
        for place, cell in twins:
            cell.changes["export"] = place
