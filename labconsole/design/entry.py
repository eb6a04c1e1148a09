"""From a name and some changes to a plan: the one way in for the command line, the console and the class."""

import os

from msgspec import structs

from labconsole.design.catalog import Catalog
from labconsole.design.cells import defaults, seats_of
from labconsole.design.default_model import default_model, keyed_models
from labconsole.design.expand import make_plan
from labconsole.design.overrides import as_list, overlay
from labconsole.design.plan import Plan
from labconsole.design.schema import Design, located
from labconsole.design.servers import Server
from labconsole.errors import UserError, nearest
from labconsole.paths import bundled
from labconsole.players.person import ME


def plan_for(catalog: Catalog, what: str, changes: Design, server: Server | None = None) -> Plan:
    scope, design, file = catalog.open(what)
    games = [game for block in design.block or [design] for game in block.games or design.games]
    for game in changes.games:
        if game not in games:
            raise UserError(f"{what} has no game '{game}'. {nearest(game, games)}")
    try:
        return make_plan(scope, overlay(design, changes), server)
    except UserError as error:
        # The file is blamed only if it fails in the same way without the changes.
        if file and not file.startswith(str(bundled("presets"))) and file not in str(error):
            with located(file):
                _raise_same(error, scope, overlay(design, Design(models=changes.models)), server)
        raise


def require_chosen_model(catalog: Catalog, what: str, changes: Design) -> None:
    """A key in the environment is no instruction to spend it."""
    preset = catalog.open(what)[1]
    chosen = changes.models or preset.models or (preset.block and all(block.models for block in preset.block))
    if not chosen and not os.getenv("LABCONSOLE_MODEL") and (keyed := keyed_models(catalog)):
        raise UserError(
            f"Choose a model: --model {keyed[0]} (its key is set), or --model local. LABCONSOLE_MODEL sets a default."
        )


def first_cell(catalog: Catalog, what: str, changes: Design) -> tuple[Catalog, Design, bool]:
    """A design cut down to one model, one game and one value of each condition; and whether it has a partner."""
    scope, design, _ = catalog.open(what)
    merged = overlay(design, changes)
    game = (merged.games or merged.block[0].games)[0]
    conditions = {key: as_list(value)[0] for key, value in merged.conditions.items() if value != []}
    conditions = {name: next(iter(levels)) for name, levels in merged.factor.items()} | conditions
    models = merged.models[:1] or [default_model(scope)]
    one = structs.replace(
        merged, games=[game], models=models, n=changes.n or 1, conditions=conditions, vary={}, block=[], tournament=None
    )
    one.robustness = one.twin = None
    return scope, one, "partner" in defaults(scope.game(game), seats_of(scope, game, conditions))


def plan_for_play(catalog: Catalog, what: str, changes: Design, server: Server | None = None) -> Plan:
    """You as the model's partner. Where a game has no partner, you and the model each take it."""
    scope, design, partnered = first_cell(catalog, what, changes)
    if not partnered:
        return plan_for_subject(catalog, what, changes, server)
    if design.models != [ME] and "partner" not in changes.conditions:
        design.conditions["partner"] = ME
    return make_plan(scope, with_reasons(scope, design), server)


def with_reasons(scope: Catalog, design: Design) -> Design:
    """In play the model says why it moved, unless the user, the preset or the game has said otherwise."""
    games = [scope.game(name) for name in design.games]
    if not games or any("explain" in game.conditions or "explain" not in defaults(game, ("",)) for game in games):
        return design
    return structs.replace(design, conditions={"explain": "on"} | design.conditions)


def plan_for_subject(catalog: Catalog, what: str, changes: Design, server: Server | None = None) -> Plan:
    """You and the model each take the game, in cells of your own, against the same partner."""
    scope, design, _ = first_cell(catalog, what, changes)
    design.models = list(dict.fromkeys([ME, *design.models]))
    if design.conditions.get("partner") == ME:
        del design.conditions["partner"]
    plan = make_plan(scope, with_reasons(scope, design), server)
    plan.cells[0].target = 1
    return plan


def _raise_same(error: UserError, scope: Catalog, design: Design, server: Server | None) -> None:
    try:
        make_plan(scope, design, server)
    except UserError as own:
        if str(own) == str(error):
            raise
