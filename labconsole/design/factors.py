"""Levels that change a game's wording, parameters or conditions: a user's own factors, a rewording and a twin."""

from dataclasses import dataclass, field

from msgspec import structs

from labconsole.design import conditions as cond
from labconsole.design.parameters import settable
from labconsole.design.schema import Block, Design, Game, Level, Settings
from labconsole.errors import UserError, nearest

_TAKEN = ("model", "game", "run", "round", "rounds", "role", "match", "subject", "person", "value")
_ADDED = "extra_rule"
"""A twin's follows any that the design has."""


@dataclass
class Levelled:
    """A game and its settings, once a cell's levels are applied."""

    game: Game
    settings: Settings
    wording: dict[str, str] = field(default_factory=dict)
    """What takes the place of the game's and the experiment's."""
    levels: dict[str, str] = field(default_factory=dict)
    """By factor."""
    implied: dict[str, str] = field(default_factory=dict)
    """For each setting that levels decide, their factor."""


def crossed(block: Block, design: Design) -> Settings:
    """The block's conditions, with every level of each factor that it does not name."""
    conditions = dict(block.conditions)
    for name, levels in design.factor.items():
        if name not in conditions:
            conditions[name] = next(iter(levels)) if name in block.vary else list(levels)
        for key in _set_by(list(levels.values())):
            if key in block.vary or isinstance(block.conditions.get(key), list):
                raise UserError(f"The factor `{name}` sets `{key}`, so the design cannot vary that as well.")
    return conditions


def _set_by(levels: list[Level]) -> list[str]:
    return list(dict.fromkeys(key for level in levels for key in (*level.parameters, *level.conditions)))


def _changed_by(levels: list[Level]) -> list[str]:
    return [*_set_by(levels), *(f"wording.{key}" for level in levels for key in level.wording)]


def levelled(name: str, game: Game, settings: Settings, design: Design) -> Levelled:
    found = Levelled(game, dict(settings))
    owners: dict[str, str] = {}
    for factor, levels in design.factor.items():
        if factor in (*cond.CONDITIONS, *_TAKEN, *game.parameters, *settable(game)):
            raise UserError(f"`factor.{factor}`: that name has another meaning here. Choose another for your factor.")
        found.levels[factor] = _level_named(factor, found.settings.pop(factor, next(iter(levels))), levels)
        _claim(owners, _changed_by(list(levels.values())), f"the factor `{factor}`")
        _apply(found, levels[found.levels[factor]])
        found.implied |= dict.fromkeys(_set_by(list(levels.values())), factor)
    every = game.conditions | found.settings
    if game.twin and cond.checked("twin", every.get("twin", "off"), cond.OFF_ON) == "on":
        own = [*settings, *(f"wording.{key}" for key in design.wording)]
        replaced = [key for key in _changed_by([game.twin]) if key != f"wording.{_ADDED}"]
        _claim(dict.fromkeys(own, "the design") | owners, replaced, f"the twin of {name}")
        earlier = (game.wording | design.wording | found.wording).get(_ADDED)
        _apply(found, game.twin)
        if earlier and _ADDED in game.twin.wording:
            found.wording[_ADDED] = f"{earlier}\n\n{game.twin.wording[_ADDED]}"
        found.implied |= dict.fromkeys(_set_by([game.twin]), "twin")
    # A template that the design replaces is its treatment, which a rewording would undo.
    rewording = game.rewording.get(str(every.get("rewording")).strip().lower(), {})
    kept = {
        key: text for key, text in rewording.items() if key not in design.wording and f"wording.{key}" not in owners
    }
    found.wording = kept | found.wording
    return found


def _level_named(factor: str, typed: object, levels: dict[str, Level]) -> str:
    word = str(typed).strip()
    for level in sorted(levels, key=lambda level: level != word):
        if level.lower() == word.lower():
            return level
    raise UserError(f"The factor `{factor}` has no level '{typed}'. {nearest(word, levels)}")


def _claim(owners: dict[str, str], keys: list[str], owner: str) -> None:
    for key in keys:
        if owners.setdefault(key, owner) != owner:
            raise UserError(
                f"Both {owners[key]} and {owner} set `{key}`, so one would undo the other. Leave it to one of them."
            )


def _apply(found: Levelled, level: Level) -> None:
    plain = settable(found.game)
    found.settings |= {key: value for key, value in level.parameters.items() if key in plain} | level.conditions
    others = {key: value for key, value in level.parameters.items() if key not in plain}
    found.game = structs.replace(found.game, parameters=found.game.parameters | others)
    found.wording |= {key: text for key, text in level.wording.items() if key in found.game.wording}


def schedules(found: Levelled, design: Design, named: set[str]) -> dict[str, list[str]]:
    """A level reaches a subject through what it sets, and at once only if it rewords what comes before any move."""
    own = {factor: design.factor[factor][level].wording for factor, level in found.levels.items()}
    return {
        factor: [wording.get("feedback", "")]
        for factor, wording in own.items()
        if factor not in named and set(wording) <= {"feedback"}
    }
