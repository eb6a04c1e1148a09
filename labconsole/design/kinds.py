"""Telling a game for several seats from a task for one, before anything is planned."""

import msgspec

from labconsole import paths
from labconsole.design.catalog import Catalog
from labconsole.design.plugins import outside_code, rules_named
from labconsole.errors import UserError


def has_a_partner(catalog: Catalog, name: str) -> bool:
    game = catalog.games[name]
    if "players" in game.parameters:
        return game.parameters["players"] != 1
    said = bool(game.partner) or "role" in game.parameters
    if said or catalog.origins[name].is_relative_to(paths.bundled("presets")):
        return said  # A bundled preset always says, so the first frame loads no rules.
    try:
        rules = rules_named(game.rules)
        with outside_code():
            return len(rules.seats(msgspec.convert(game.parameters, rules.parameters, strict=False))) > 1
    except (UserError, msgspec.ValidationError):  # Planning names the mistake.
        return True
