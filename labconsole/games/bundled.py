"""The rules that come with the package. Naming them loads none, so that a list of games is quick."""

import importlib
import pkgutil
from functools import cache
from typing import TYPE_CHECKING

from labconsole.games import rules as rules_package

if TYPE_CHECKING:
    from labconsole.games.definition import Rules


def bundled_names() -> list[str]:
    return _names_in(tuple(rules_package.__path__))


@cache
def _names_in(folders: tuple[str, ...]) -> list[str]:
    return [module.name.replace("_", "-") for module in pkgutil.iter_modules(folders)]


@cache
def bundled_rules(name: str) -> "Rules":
    return importlib.import_module(f"{rules_package.__name__}.{name.replace('-', '_')}").RULES


@cache
def path_parameters() -> set[str]:
    """Those that only say where a file is."""
    downloads = (bundled_rules(name).download for name in bundled_names())
    return {download.path_parameter for download in downloads if download}
