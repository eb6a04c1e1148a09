"""Every preset at hand: the bundled ones, then those in the config folder."""

import copy
import math
from functools import cache
from pathlib import Path
from typing import Any

import msgspec

from labconsole import paths
from labconsole.design.inheritance import as_extended, is_another_game, rewordings, twin
from labconsole.design.overrides import overlay
from labconsole.design.plugins import games_folder, installed_presets, rules_named, rules_names
from labconsole.design.schema import Design, Game, Persona, Preset, located, read_preset
from labconsole.errors import UserError, nearest
from labconsole.games.bundled import bundled_names


def user_presets() -> Path:
    return paths.config_folder() / "presets"


def _toml_files(folder: Path, pattern: str) -> list[Path]:
    return sorted(p for p in folder.glob(pattern) if p.suffix.lower() == ".toml" and p.name[0] not in ".~")


@cache
def _usual_for(rules: str) -> Design:
    path = paths.bundled("presets") / "rules" / f"{rules}.toml"
    return read_preset(path, bundled=True).design if path.is_file() else Design()


def _from_template(blank: Game, game: Game, games: dict[str, Game]) -> Game:
    """What a new game on bundled rules starts from: their usual wording, or that of the game that they name."""
    usual = _usual_for(game.rules)
    if template := games.get(usual.extends):
        partner = game.partner or rules_named(game.rules).template_partner(game.parameters)
        shared = {"wording": template.wording, "checks": template.checks, "rewording": template.rewording}
        return msgspec.structs.replace(blank, rules=game.rules, partner=partner, **shared)
    return msgspec.structs.replace(blank, wording=blank.wording | usual.wording)


def _is_a_question(key: str, game: Game, parent: Game) -> bool:
    return key in parent.wording or (bool(game.rules) and key.startswith("ask_"))


class Catalog:
    def __init__(self) -> None:
        self.games: dict[str, Game] = {}
        self.personas: dict[str, Persona] = {}
        self.providers: dict[str, dict[str, Any]] = {}
        self.models: dict[str, dict[str, Any]] = {}
        self.families: dict[str, dict[str, Any]] = {}
        self.experiments: dict[str, Preset] = {}
        self.origins: dict[str, Path] = {}
        """The file that last defined each game."""
        self.problems: dict[Path, str] = {}
        """Files of the user's that could not be loaded. One bad file does not block the others."""
        self.untrusted: set[str] = set()
        """Models and providers from a file outside the config folder, which may be a stranger's."""
        bundled = paths.bundled("presets")
        self.usual_wording = read_preset(bundled / "wording.toml", bundled=True).design.wording
        self._bundled_keys: set[str] | None = None
        for path in (file for pattern in ("*", "games/*", "experiments/*") for file in _toml_files(bundled, pattern)):
            self._add(read_preset(path, bundled=True))
        self._bundled_keys = {key for game in self.games.values() for key in game.wording}
        self._bundled = dict(self.games), [preset.design for preset in self.experiments.values()]
        self.games = dict(sorted(self.games.items(), key=lambda item: item[1].order or math.inf))
        folders = ((games_folder(), "*"), (paths.config_folder(), "*"), (user_presets(), "**/*"))
        self._add_own([*installed_presets(), *(file for place in folders for file in _toml_files(*place))])
        self.trusted = [*self.providers.values(), *self.models.values()]

    def _add_own(self, own: list[Path]) -> None:
        # Twice, since a file may extend a game from a file that sorts after it.
        for _ in range(2):
            for path in own:
                try:
                    self._add(read_preset(path))
                    self.problems.pop(path, None)
                except UserError as error:
                    self.problems[path] = str(error)
            own = list(self.problems)

    def _add(self, preset: Preset) -> None:
        # An experiment's changes to existing definitions hold for that experiment alone.
        self._define(preset, only_new=preset.is_experiment)
        if preset.is_experiment:
            self.experiments[preset.path.stem] = preset

    def _define(self, preset: Preset, only_new: bool = False) -> None:
        games = dict(self.games)
        for name, game in preset.games.items():
            if not (only_new and name in games):
                with located(preset.path), located(f"`game.{name}`"):
                    games[name] = self._inherited(name, game, games)
                self.origins[name] = preset.path
        self.games = games
        self.personas = preset.personas | self.personas if only_new else self.personas | preset.personas
        tables = ((self.providers, preset.providers), (self.models, preset.models), (self.families, preset.families))
        for known, added in tables:
            for name, fields in added.items():
                if not (only_new and name in known):
                    known[name] = known.get(name, {}) | fields

    def _inherited(self, name: str, game: Game, games: dict[str, Game]) -> Game:
        if game.extends and game.extends not in games:
            raise UserError(f"`extends`: there is no game '{game.extends}'. {nearest(game.extends, games)}")
        blank = Game(title=name, wording=self.usual_wording)
        parent = games.get(game.extends or name, blank)
        if parent.added and game.rules and not game.extends:
            parent = blank
        parent = as_extended(parent, game.wording, [*game.parameters, *game.conditions])
        rules = game.rules or parent.rules
        if rules not in bundled_names() and rules not in rules_names():
            raise UserError(f"`rules`: '{game.rules}' names no rules. {nearest(game.rules, rules_names())}")
        if not parent.rules and rules in bundled_names():
            parent = _from_template(parent, game, games)
        elif parent.added and is_another_game(game, parent):
            parent = msgspec.structs.replace(parent, humans=None, theory=None)
        for key in (key for own in game.rewording.values() for key in own):
            if key not in parent.wording | game.wording:
                raise UserError(f"`rewording` has the unknown template `{key}`. {nearest(key, parent.wording)}")
        for key in game.wording:
            if self._bundled_keys and key not in self._bundled_keys and not _is_a_question(key, game, parent):
                raise UserError(f"unknown key `wording.{key}`. {nearest(key, parent.wording)}")
        own = {field: getattr(game, field) for field in game.__struct_fields__}
        same_rules = game.rules in ("", parent.rules)
        merged = {
            "extends": "",
            "order": game.order,
            "shows": game.shows or ("" if game.extends or game.summary else parent.shows),
            "title": game.title or (name if game.extends else parent.title),
            "parameters": (parent.parameters if same_rules else {}) | game.parameters,
            "conditions": parent.conditions | game.conditions,
            "wording": parent.wording | game.wording,
            "rewording": rewordings(game, parent),
            "twin": twin(game, parent),
        }
        return msgspec.structs.replace(parent, **{k: v for k, v in own.items() if v not in ("", None)} | merged)

    def is_bundled(self, game: str, key: str, template: str) -> bool:
        """Whether the game has that template as it comes, or in a bundled experiment."""
        games, designs = self._bundled
        usual = games[game].wording if game in games else self.usual_wording
        return any(wording.get(key) == template for wording in (usual, *(design.wording for design in designs)))

    def game(self, name: str) -> Game:
        if name not in self.games:
            raise UserError(f"There is no game '{name}'. {nearest(name, self.games)}")
        return self.games[name]

    def open(self, what: str) -> tuple["Catalog", Design, str]:
        """(the catalog with the preset's own definitions, its design, its file) for a name or a path."""
        scope = copy.copy(self)
        scope.providers, scope.models, scope.families = dict(self.providers), dict(self.models), dict(self.families)
        scope.origins, scope.untrusted = dict(self.origins), set(self.untrusted)
        design, path = scope._open(what, Path(), ())
        if design.wording:
            settings = [key for part in (design, *design.block) for key in (*part.conditions, *part.vary)]
            scope.games = {name: as_extended(game, design.wording, settings) for name, game in scope.games.items()}
        return scope, design, str(path or "")

    def _open(self, what: str, folder: Path, seen: tuple[Path, ...]) -> tuple[Design, Path | None]:
        known = self.experiments.get(what)
        if what in self.games and (known is None or known.path.resolve() in seen):
            return Design(title=self.games[what].title, games=[what]), None
        preset = known or self._from_file(what, folder)
        if preset.path.resolve() in seen:
            raise UserError(f"'{what}' extends itself. Break the circle.")
        base = Design()
        if preset.design.extends:
            with located(preset.path), located("`extends`"):
                base = self._open(preset.design.extends, preset.path.parent, (*seen, preset.path.resolve()))[0]
        self._define(preset)
        if not known:
            self.untrusted |= {*preset.providers, *preset.models}
        design = overlay(base, preset.design)
        design.title = preset.design.title or preset.path.stem
        if not design.games and not design.block:
            design.games = list(preset.games)
        if not design.games and not design.block:
            raise UserError(f'{preset.path}: no game is named. Add a line like games = ["dictator"].')
        return design, preset.path

    def _from_file(self, what: str, folder: Path) -> Preset:
        for path, problem in self.problems.items():
            if path.stem == what:
                raise UserError(problem)
        if what.lower().endswith(".toml") and "\0" not in what:
            return read_preset(folder / Path(what).expanduser())
        raise UserError(f"There is no game or preset '{what}'. {nearest(what, [*self.games, *self.experiments])}")
