"""A game's parameters: those of its rules, and any that its preset adds."""

import re
from collections.abc import Iterator
from difflib import get_close_matches
from fractions import Fraction
from functools import cache
from typing import Any

import msgspec

from labconsole.design import templates
from labconsole.design.conditions import CONDITIONS
from labconsole.design.plugins import rules_named
from labconsole.design.schema import Design, Game, Settings, converted
from labconsole.errors import UserError, nearest
from labconsole.games.definition import Rules
from labconsole.games.formulas import RESERVED
from labconsole.games.table import IN_DOLLARS, Parameters

_TAKEN = {*CONDITIONS, *RESERVED, *Design.__struct_fields__, "round", "rounds", "role", "match", "earned", "money"}
_TAKEN -= {"factor"}


def own_names(rules: Rules, given: Settings) -> tuple[str, ...]:
    return tuple(name for name in given if name not in rules.parameters.__struct_fields__)


@cache
def _with_own(base: type[Parameters], names: tuple[str, ...]) -> type[Parameters]:
    if not names:
        return base
    return msgspec.defstruct(base.__name__, [(name, Any) for name in names], bases=(base,), kw_only=True)  # type: ignore[return-value]


def typed(rules: Rules, given: Settings, key: str = "") -> Any:
    names = tuple(name for name in own_names(rules, given) if _is_a_name(name))
    return converted(given, _with_own(rules.parameters, names), key)


def _is_a_name(name: str) -> bool:
    return bool(re.fullmatch(r"[A-Za-z][A-Za-z0-9_]{0,40}", name))


def money_names(rules: Rules, parameters: Any) -> tuple[str, ...]:
    """Those that the stake multiplies."""
    own = (name for name in getattr(parameters, IN_DOLLARS, ()) if hasattr(parameters, name))
    return (*(rules.money_in(parameters) if rules.money_in else rules.money), *own)


def _texts(value: object) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, list | dict):
        for part in value.values() if isinstance(value, dict) else value:
            yield from _texts(part)


def in_formulas(rules: Rules, given: Settings) -> set[str]:
    """Every word in the rules' own parameters."""
    texts = (text for name in rules.parameters.__struct_fields__ for text in _texts(given.get(name)))
    return {word for text in texts for word in re.findall(r"\w+", text)}


def check_own(game: Game, sources: list[str], key: str) -> None:
    """A parameter that nothing uses is a slip of the finger, and varying it would mislabel a cell."""
    rules, given = rules_named(game.rules), game.parameters
    own = [name for name in own_names(rules, given) if name != IN_DOLLARS]
    used = templates.variables(sources) | in_formulas(rules, given)
    for name in own:
        if not _is_a_name(name) or name not in used:
            hint = nearest(name, rules.parameters.__struct_fields__)
            raise UserError(
                f"unknown key `{key}.{name}`. {hint} A parameter of your own is named in letters, "
                "digits and _, and a formula or a template must use it."
            )
        if name.lower() in _TAKEN or [each.lower() for each in _usual(game)].count(name.lower()) > 1:
            close = get_close_matches(name, rules.parameters.__struct_fields__, 1, 0.8)
            remedy = f"Did you mean '{close[0]}'?" if close else "Choose another for your parameter."
            raise UserError(f"`{key}.{name}`: that name has another meaning here. {remedy}")
        if not _is_plain(given[name]):
            raise UserError(f"`{key}.{name}` must be a number of at most a billion, text, true or false.")
    in_dollars = given.get(IN_DOLLARS, [])
    defined = given.get("define")
    numbers = [*(name for name in own if _is_number(given[name])), *(defined if isinstance(defined, dict) else ())]
    if not isinstance(in_dollars, list) or not all(name in numbers for name in in_dollars):
        raise UserError(f'`{key}.{IN_DOLLARS}` must list numbers of your own, as in {IN_DOLLARS} = ["prize"].')


def _is_number(value: object) -> bool:
    return isinstance(value, int | float) and not isinstance(value, bool) and abs(value) <= 1e9


def _is_plain(value: object) -> bool:
    return isinstance(value, str | bool) or _is_number(value)


def _usual(game: Game) -> Settings:
    fields = msgspec.structs.fields(rules_named(game.rules).parameters)
    return {field.name: field.default for field in fields} | game.parameters


def settable(game: Game) -> list[str]:
    """The parameters that can be set like conditions."""
    fixed = rules_named(game.rules).identity
    return [name for name, value in _usual(game).items() if name not in fixed and isinstance(value, str | int | float)]


def changes_to(game: Game, settings: Settings) -> Settings:
    """The settings that are parameters, each as the kind of value that the game has for it."""
    usual, given = _usual(game), {key.lower(): value for key, value in settings.items()}
    return {key: _like(usual[key], key, given[key.lower()]) for key in settable(game) if key.lower() in given}


def _like(usual: object, key: str, value: Any) -> Any:
    if not isinstance(value, str) or isinstance(usual, str):
        return value
    word = value.strip().lower().removeprefix("$")
    try:
        return float(Fraction(word)) if "/" in word else msgspec.json.decode(word, type=int | float | bool)
    except (msgspec.DecodeError, ValueError, ArithmeticError):
        raise UserError(f"`{key}` cannot be '{value}'. Give a number.") from None
