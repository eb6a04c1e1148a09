"""Cells and plans for choices that were made elsewhere."""

from msgspec import structs

from labconsole.design.catalog import Catalog
from labconsole.design.cells import make_cell
from labconsole.design.plan import Cell, Plan, Player
from labconsole.design.roster import Roster
from labconsole.design.schema import Settings
from labconsole.errors import UserError
from labconsole.games.declaration import Decision
from labconsole.results.measure import is_numeric


def foreign_cell(catalog: Catalog, game: str, player: Player, settings: Settings, number: int = 1) -> Cell:
    if any(isinstance(value, list) for value in settings.values()):
        raise UserError("Give one value for each --set here: it describes how the data was collected.")
    cell = make_cell(catalog, Roster(catalog), "sim:random", game, settings, 0)
    players = {seat: player if seat == cell.seat else Player("recorded", "recorded") for seat in cell.players}
    conditions = {key: value for key, value in cell.conditions.items() if key != "partner"}
    declared = structs.replace(cell.declared, schedules={})
    return structs.replace(cell, number=number, players=players, conditions=conditions, declared=declared)


def foreign_plan(catalog: Catalog, title: str, cells: list[Cell], imported: bool) -> Plan:
    games = {cell.game: catalog.game(cell.game) for cell in cells}
    personas = {
        name: catalog.personas[name] for cell in cells if (name := cell.conditions["persona"]) in catalog.personas
    }
    return Plan(
        title=title, origin="import" if imported else "table", seed=0, cells=cells, games=games, personas=personas
    )


def main_decision(cell: Cell) -> Decision:
    """The one that a file's choices are of."""
    for decision in cell.declared.of(cell.seat):
        if is_numeric(decision):
            return decision
    raise UserError(f"{cell.game} has no decision that is a number or an option, so it has no choices to read.")
