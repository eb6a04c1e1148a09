"""Names each cell by what sets it apart from the others, and finds its baseline."""

from labconsole.design.catalog import Catalog
from labconsole.design.cells import defaults, seats_of
from labconsole.design.plan import Cell
from labconsole.design.schema import Settings


def relate(catalog: Catalog, cells: list[Cell]) -> None:
    """A crossed cell's baseline is the plainest of its kind."""
    families: dict[tuple[str, str], list[Cell]] = {}
    for cell in cells:
        if not cell.baseline:
            families.setdefault((cell.model, cell.game), []).append(cell)
    for (_, name), family in families.items():
        game = catalog.game(name)
        widest = max((seats_of(catalog, name), *(tuple(cell.players) for cell in family)), key=len)
        usual = game.parameters | defaults(game, widest) | game.conditions
        varying = {key for cell in family for key in _differences(cell, family[0].conditions, usual)}
        varying -= {key for cell in family for key in cell.implied}
        for cell in family:
            cell.changes = {k: v for k, v in _differences(cell, usual, usual).items() if k in varying}
        plainest = {cell.seat: cell for cell in sorted(family, key=lambda cell: (-len(cell.changes), -cell.number))}
        for cell in family:
            cell.baseline = None if cell is plainest[cell.seat] else plainest[cell.seat].number
    for cell in cells:
        if cell.baseline and not cell.changes:
            base = cells[cell.baseline - 1]
            own = _differences(cell, base.conditions, cell.parameters)
            cell.changes = base.changes | {key: value for key, value in own.items() if key not in cell.implied}
            cell.baseline = cell.baseline if base.seat == cell.seat else None


def _differences(cell: Cell, other: Settings, usual: Settings) -> Settings:
    own = {key: cell.conditions.get(key, usual.get(key)) for key in other | cell.conditions}
    return {key: value for key, value in own.items() if key not in other or value != other[key]}
