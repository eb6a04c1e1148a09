"""Finds a game's rules: in the package, by entry point, or in the games folder of the user's config folder."""

import importlib.util
import sys
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from types import ModuleType
from typing import TYPE_CHECKING

from labconsole import paths
from labconsole.errors import UserError
from labconsole.games.bundled import bundled_names, bundled_rules

if TYPE_CHECKING:
    from importlib.metadata import EntryPoint

    from labconsole.games.definition import Rules

ENTRY_POINTS = "labconsole.games"
_outside_files: set[str] = set()


class RulesGone(UserError):
    """A run with these rules can still be read."""


def games_folder() -> Path:
    return paths.config_folder() / "games"


def _own_files(folder: Path) -> dict[str, Path]:
    files = (file for file in sorted(folder.glob("*.py")) if file.name[0] not in "._~")
    return {file.stem.replace("_", "-"): file for file in files}


@cache
def _installed(search_path: tuple[str, ...]) -> dict[str, "EntryPoint"]:
    from importlib.metadata import entry_points

    return {point.name.replace("_", "-"): point for point in entry_points(group=ENTRY_POINTS)}


def rules_names() -> list[str]:
    return [*bundled_names(), *_own_files(games_folder()), *_installed(tuple(sys.path))]


def installed_presets() -> list[Path]:
    """An installed game's preset lies beside its module, with the same name."""
    found = []
    for point in _installed(tuple(sys.path)).values():
        try:
            spec = importlib.util.find_spec(point.module)
        except Exception:  # A broken package is named when its rules are asked for.
            continue
        if spec and spec.origin and (preset := Path(spec.origin).with_suffix(".toml")).is_file():
            found.append(preset)
    return list(dict.fromkeys(found))


def rules_named(name: str) -> "Rules":
    """A name is only ever looked up, so a preset cannot point at code."""
    if name in bundled_names():
        return bundled_rules(name)
    return _outside_rules(name, games_folder())


@cache
def _outside_rules(name: str, folder: Path) -> "Rules":
    if file := _own_files(folder).get(name):
        return _rules_in(_executed(file), file)
    if point := _installed(tuple(sys.path)).get(name):
        try:
            loaded = point.load()
        except Exception as error:
            raise UserError(f"The rules '{name}' ({point.value}) fail to load: {_cause(error)}") from None
        _outside_files.add(sys.modules[point.module].__file__ or "")
        return _rules_in(loaded, point.value)
    raise RulesGone(f"The rules '{name}' are not installed. Put their file in {folder}, or install them.")


def _executed(file: Path) -> ModuleType:
    spec = importlib.util.spec_from_file_location(f"labconsole_game_{file.stem}", file)
    assert spec and spec.loader
    module = sys.modules[spec.name] = importlib.util.module_from_spec(spec)
    _outside_files.add(str(file))
    try:
        with outside_code():
            spec.loader.exec_module(module)
    except (SyntaxError, ValueError, OSError) as error:
        line = f", line {error.lineno}" if isinstance(error, SyntaxError) and error.lineno else ""
        raise UserError(f"{file}{line}: {_cause(error)}") from None
    return module


def _rules_in(loaded: object, where: object) -> "Rules":
    from labconsole.games.definition import Rules

    rules = getattr(loaded, "RULES", loaded)
    if not isinstance(rules, Rules):
        raise UserError(f"{where} defines no rules. End it with RULES = Rules(script, parameters, seats).")
    return rules


def _cause(error: Exception) -> str:
    said = error.msg if isinstance(error, SyntaxError) else str(error)
    return f"{type(error).__name__}: {said.rstrip('.')}."


@contextmanager
def outside_code() -> Iterator[None]:
    """A fault in a user's rules file is reported with its file and line."""
    try:
        yield
    except UserError:
        raise
    except Exception as error:
        frames = [frame for frame in traceback.extract_tb(error.__traceback__) if frame.filename in _outside_files]
        if not frames:
            raise
        raise UserError(f"{frames[-1].filename}, line {frames[-1].lineno}: {_cause(error)}") from None
