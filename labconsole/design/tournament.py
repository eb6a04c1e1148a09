"""A design in which each player meets every other."""

from msgspec import structs

from labconsole.design.schema import Block
from labconsole.errors import UserError


def pairings(block: Block) -> list[Block]:
    """Each pair meets twice, so that each is once the subject, and once in the other seat."""
    entrants = list(dict.fromkeys(model.strip() for model in block.models))
    if "partner" in block.conditions | block.vary:
        raise UserError("In a tournament the players are each other's partners. List them all as models.")
    if len(entrants) < 2:
        raise UserError("A tournament needs two players or more, as in --model local --model tit-for-tat.")
    blocks = []
    for entrant in entrants:
        others = [other for other in entrants if other != entrant]
        blocks.append(structs.replace(block, models=[entrant], conditions=block.conditions | {"partner": others}))
    return blocks
