"""Another match like a finished one. It is planned from what the run stored, so presets need not be at hand."""

from msgspec import structs

from labconsole import seeds
from labconsole.design.catalog import Catalog
from labconsole.design.entry import plan_for_subject
from labconsole.design.expand import make_plan
from labconsole.design.mystery import drawn_anew
from labconsole.design.plan import Cell, Plan
from labconsole.design.schema import Design
from labconsole.design.servers import Server
from labconsole.design.stored import stored_scope
from labconsole.games.declaration import is_numbered
from labconsole.players.person import ME


def rematch(plan: Plan) -> Plan:
    again = structs.replace(plan, seed=seeds.fresh_seed())
    return drawn_anew(again) if plan.mystery else again


def has_two_roles(cell: Cell) -> bool:
    return len(cell.players) == 2 and (not is_numbered(cell.seat) or cell.declared.has("unlike-seats"))


def swapped(plan: Plan, cell: Cell, catalog: Catalog) -> Plan:
    """You take your opponent's seat, and it takes yours."""
    scope, design = _as_stored(plan, cell, catalog)
    opponent = cell.players[cell.opponent_seat].label
    other_role = (name for name in scope.games if _is_other_role(scope, name, cell))
    if "seat" in cell.conditions and cell.seat != cell.your_seat:
        design.conditions["seat"] = cell.your_seat
    elif cell.seat != cell.your_seat and (game := next(other_role, None)):
        design.games, design.title = [game], scope.games[game].title
    elif cell.seat == cell.your_seat:
        design.models, design.conditions["partner"] = [opponent], ME
    else:
        design.models, design.conditions["partner"] = [ME], opponent
    return make_plan(scope, design)


def against(plan: Plan, cell: Cell, opponent: str, catalog: Catalog, server: Server) -> Plan:
    scope, design = _as_stored(plan, cell, catalog)
    design.conditions.pop("decoding", None)
    if len(plan.cells) > 1:
        again = plan_for_subject(scope, cell.game, structs.replace(design, models=[opponent]), server)
    elif cell.seat == cell.your_seat:
        design.conditions["partner"] = opponent
        again = make_plan(scope, design, server)
    else:
        again = make_plan(scope, structs.replace(design, models=[opponent]), server)
    if download := cell.rules.download:
        for new in again.cells:
            new.parameters[download.parameter] = cell.parameters[download.parameter]
    return again


def _is_other_role(scope: Catalog, name: str, cell: Cell) -> bool:
    game, own = scope.games[name], scope.games[cell.game]
    return game.rules == own.rules and game.parameters == own.parameters | {"role": cell.your_seat}


def _as_stored(plan: Plan, cell: Cell, catalog: Catalog) -> tuple[Catalog, Design]:
    scope = stored_scope(plan, catalog)
    conditions = {key: value for key, value in cell.conditions.items() if value is not None}
    if "continuation" in cell.conditions:
        conditions.setdefault("continuation", "none")
    design = structs.replace(plan.design, block=[], seed=None, n=1, title=plan.title, conditions=conditions)
    design.games, design.models = [cell.game], [ME if cell.seat == cell.your_seat else cell.model]
    return scope, design
