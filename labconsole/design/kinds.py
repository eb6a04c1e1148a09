"""Telling a game for several seats from a task for one, before anything is planned."""

from labconsole.design.parameters import typed
from labconsole.design.plugins import outside_code, rules_named
from labconsole.design.schema import Game
from labconsole.errors import UserError


def has_a_partner(game: Game) -> bool:
    if game.partner and "players" not in game.parameters:
        return True
    try:
        rules = rules_named(game.rules)
        with outside_code():
            return len(rules.seats(typed(rules, game.parameters))) > 1
    except UserError:  # Planning names the mistake.
        return True
