"""The games that a plan stores, with the experiment's own wording laid over theirs."""

from msgspec import structs

from labconsole.design import templates
from labconsole.design.catalog import Catalog
from labconsole.design.plan import Cell, Plan
from labconsole.design.schema import Design, Game, located
from labconsole.errors import UserError, nearest


def _own_templates(design: Design) -> list[tuple[str, str, str]]:
    """Where each stands in the preset, its key and its text."""
    found = [(f"wording.{key}", key, source) for key, source in design.wording.items()]
    for factor, levels in design.factor.items():
        for name, level in levels.items():
            found += [(f"factor.{factor}.{name}.wording.{key}", key, source) for key, source in level.wording.items()]
    return found


def worded(catalog: Catalog, design: Design, cells: list[Cell]) -> dict[str, Game]:
    games = {cell.game: catalog.game(cell.game) for cell in cells}
    known = {key for game in catalog.games.values() for key in game.wording}
    used = [key for game in games.values() for key in game.wording]
    for where, key, source in _own_templates(design):
        if key not in known or (key not in used and len(games) == 1):
            raise UserError(f"unknown key `{where}`. {nearest(key, used)}")
        with located(f"`{where}`"):
            templates.vet(source)
    return {name: _overlaid(catalog, name, design) for name in games}


def _overlaid(catalog: Catalog, name: str, design: Design) -> Game:
    game = catalog.game(name)
    wording = game.wording | {key: source for key, source in design.wording.items() if key in game.wording}
    # Wording that picks its own columns is not told the others, in any cell.
    columns = {*design.people[0], "person"} - {"persona"} if design.people else set()
    picks_columns = columns & templates.variables(_users(catalog, name, design))
    if picks_columns and wording.get("person") == catalog.usual_wording["person"]:
        wording["person"] = ""
    rewording = {
        style: {key: source for key, source in own.items() if key not in design.wording}
        for style, own in game.rewording.items()
    }
    return structs.replace(game, wording=wording, rewording=rewording)


def _users(catalog: Catalog, game: str, design: Design) -> list[str]:
    """The templates of a game that are not the bundled ones."""
    wording = catalog.game(game).wording
    every = [*wording.items(), *((key, source) for _, key, source in _own_templates(design) if key in wording)]
    return [source for key, source in every if not catalog.is_bundled(game, key, source)]


def reworded(catalog: Catalog, design: Design, games: dict[str, Game]) -> list[str]:
    return [name for name in games if _users(catalog, name, design)]


def as_used(plan: Plan) -> dict[str, Game]:
    """Without the rewordings and twins that no cell has, which every export would otherwise carry."""
    games = {}
    for name in dict.fromkeys(cell.game for cell in plan.cells):
        game, cells = plan.games[name], [cell for cell in plan.cells if cell.game == name]
        rewordings = {cell.conditions.get("rewording") for cell in cells}
        games[name] = structs.replace(
            game,
            rewording={key: own for key, own in game.rewording.items() if key in rewordings},
            twin=game.twin if any(cell.is_twin for cell in cells) else None,
        )
    return games
