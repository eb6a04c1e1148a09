"""The rules that come with the package, and the players and cues that they bring."""

import importlib
import pkgutil
from functools import cache

from labconsole.errors import UserError
from labconsole.games import rules as rules_package
from labconsole.games.definition import Condition, Cues, Rules
from labconsole.games.spaces import Value
from labconsole.games.strategies import ANYWHERE, for_decision
from labconsole.games.turn import Benchmarks, Strategy, Turn


def bundled_names() -> list[str]:
    return _names_in(tuple(rules_package.__path__))


@cache
def _names_in(folders: tuple[str, ...]) -> list[str]:
    return [module.name.replace("_", "-") for module in pkgutil.iter_modules(folders)]


@cache
def bundled_rules(name: str) -> Rules:
    return importlib.import_module(f"{rules_package.__name__}.{name.replace('-', '_')}").RULES


@cache
def _players() -> dict[str, Benchmarks]:
    return {decision: own for name in bundled_names() for decision, own in bundled_rules(name).players.items()}


def benchmarks(turn: Turn) -> Benchmarks:
    """They go by the decision's name, so any game that asks to `contribute` has the conditional cooperator."""
    found = _players().get(turn.question.name)
    return found if found and found.fits(turn) else Benchmarks()


def strategies_for(turn: Turn) -> dict[str, Strategy]:
    own = {strategy.name: strategy for strategy in benchmarks(turn).strategies}
    return own | {strategy.name: own.get(strategy.name, strategy) for strategy in ANYWHERE}


def play_strategy(spec: str, turn: Turn) -> Value:
    name, _, argument = spec.partition(":")
    fitting = strategies_for(turn)
    if name not in fitting:
        raise UserError(f"{name} has no rule for this seat's `{turn.question.name}`. These have: {', '.join(fitting)}.")
    strategy = fitting[name]
    if bool(argument) != bool(strategy.argument):
        raise UserError(f"Write it as {name}{':' if strategy.argument else ''}{strategy.argument}.")
    return strategy.choose(turn, for_decision(argument, turn.question.name))


@cache
def all_strategies() -> dict[str, Strategy]:
    found = [strategy for players in _players().values() for strategy in players.strategies]
    return {strategy.name: strategy for strategy in (*found, *ANYWHERE)}


@cache
def path_parameters() -> set[str]:
    """Those that only say where a file is."""
    downloads = (bundled_rules(name).download for name in bundled_names())
    return {download.path_parameter for download in downloads if download}


@cache
def all_cues() -> dict[str, Cues]:
    """By decision."""
    return {decision: own for name in bundled_names() for decision, own in bundled_rules(name).cues.items()}


def own_conditions() -> dict[str, Condition]:
    return {key: own for name in bundled_names() for key, own in bundled_rules(name).conditions.items()}
