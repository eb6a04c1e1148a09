"""The players and cues that the bundled rules bring."""

from functools import cache

from labconsole.errors import UserError
from labconsole.games.bundled import bundled_names, bundled_rules
from labconsole.games.definition import Condition, Cues
from labconsole.games.spaces import Value
from labconsole.games.strategies import ANYWHERE, for_decision, names
from labconsole.games.turn import Benchmarks, Strategy, Turn


@cache
def _lent() -> dict[str, Benchmarks]:
    """By decision."""
    players = (pair for name in bundled_names() for pair in bundled_rules(name).players.items())
    return {decision: own for decision, own in players if own.lent}


def benchmarks(turn: Turn) -> Benchmarks:
    """The game's own, or else by the decision's name: any game's `contribute` has the conditional cooperator."""
    rules, name = turn.table.rules_name, turn.question.name
    own = bundled_rules(rules).players if rules in bundled_names() else {}
    found = own.get(name) or _lent().get(name)
    return found if found and found.fits(turn) else Benchmarks()


def preview(turn: Turn, value: Value) -> str:
    """In the game's own words, or else as far as the space can tell."""
    rules = turn.table.rules_name
    own = bundled_rules(rules).preview(turn, value) if rules in bundled_names() else ""
    return own or turn.question.space.preview(value, turn.question.given)


def strategies_for(turn: Turn) -> dict[str, Strategy]:
    own = {strategy.name: strategy for strategy in benchmarks(turn).strategies if strategy.fits(turn)}
    return own | {strategy.name: own.get(strategy.name, strategy) for strategy in ANYWHERE}


def play_strategy(spec: str, turn: Turn) -> Value:
    name, _, argument = spec.partition(":")
    players = benchmarks(turn)
    named = (each for each in (*players.strategies[::-1], *ANYWHERE) if each.name == name and each.fits(turn))
    strategy = next(named, None)
    if players.idle is not None and (strategy is None or (argument and not names(argument, turn.question.name))):
        return players.idle
    if strategy is None:
        fitting = ", ".join(strategies_for(turn))
        raise UserError(f"{name} has no rule for this seat's `{turn.question.name}`. These have: {fitting}.")
    if bool(argument) != bool(strategy.argument):
        raise UserError(f"Write it as {name}{':' if strategy.argument else ''}{strategy.argument}.")
    return strategy.choose(turn, for_decision(argument, turn.question.name))


@cache
def all_strategies() -> dict[str, Strategy]:
    """A name that several games use is described as the games that lend it do."""
    every = [players for name in bundled_names() for players in bundled_rules(name).players.values()]
    found = [strategy for players in sorted(every, key=lambda own: not own.lent) for strategy in players.strategies]
    lent = {strategy.name: strategy for players in _lent().values() for strategy in players.strategies}
    return {strategy.name: strategy for strategy in found} | lent | {strategy.name: strategy for strategy in ANYWHERE}


@cache
def all_cues() -> dict[str, Cues]:
    """By decision."""
    return {decision: own for name in bundled_names() for decision, own in bundled_rules(name).cues.items()}


def own_conditions() -> dict[str, Condition]:
    return {key: own for name in bundled_names() for key, own in bundled_rules(name).conditions.items()}
