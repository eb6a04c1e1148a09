"""The conditions of an experiment: their values, and which games can have them."""

import math
from collections.abc import Callable
from fractions import Fraction
from typing import Any

from labconsole.design.language import ENGLISH, language_code
from labconsole.design.plugins import rules_named
from labconsole.design.schema import Game, Setting
from labconsole.errors import UserError, nearest
from labconsole.games.bundled import bundled_names
from labconsole.games.definition import Condition
from labconsole.games.presentation import DOLLARS, FIXED, MONEY_SIGNS, RANDOM, REVERSED
from labconsole.games.registry import own_conditions
from labconsole.games.talk import MOST_MESSAGES

ON_OFF, OFF_ON = ("on", "off"), ("off", "on")
PERSONALITIES = ("none", "fair", "greedy")
EFFORTS = ("default", "none", "minimal", "low", "medium", "high", "xhigh", "max")
_UNSET = ("default", "none", "unset")
_SWITCHES = {"true": "on", "yes": "on", "false": "off", "no": "off"}


CONDITIONS = {
    "temperature": Condition("Sampling temperature; unset leaves the provider's default", bounds=(0, 2)),
    "top_p": Condition("Nucleus sampling; unset leaves the provider's default", bounds=(0, 1)),
    "max_tokens": Condition("The most tokens in a reply", bounds=(1, 1_000_000)),
    "reasoning_effort": Condition("How long a reasoning model thinks; default is not sent", EFFORTS),
    "decoding": Condition("Constrained allows only well-formed answers", ("free", "constrained")),
    "unclear": Condition("After an unreadable reply, ask afresh or ask for the choice alone", ("reask", "clarify")),
    "language": Condition("The wording's language, such as de. It changes how replies are read", (ENGLISH,)),
    "persona": Condition("Who the model is told that it is", ("none",)),
    "incentive": Condition("Whether earnings are said to be paid", ON_OFF, "played"),
    "stake": Condition("Multiplies all the money", (1, 10, 100, 1000), "money", shapes=True),
    "example": Condition("A worked example after the rules", ON_OFF, "example"),
    "comprehension": Condition("Scored questions on the example", OFF_ON, "checks"),
    "dialogue": Condition("Single puts all rounds in one prompt", ("multi", "single"), "no-feedback"),
    "answer": Condition("Choice offers 21 evenly spaced options", ("open", "choice"), "amount"),
    "greeting": Condition("An opening turn before the rules", ON_OFF, "played"),
    "explain": Condition("Asks for the reasons", OFF_ON, "played"),
    "witness": Condition("Says that the host is watching", OFF_ON, "played"),
    "partner_gender": Condition("States the other player's gender", ("none", "male", "female"), "pair"),
    "prior_role": Condition("Plays the other role first", OFF_ON, "one-role"),
    "seat": Condition("The model's role", (), "live", shapes=True),
    "continuation": Condition(
        "The chance of another round, in place of a known last one", (), "repeated", (0, 1), shapes=True
    ),
    "chat": Condition("Messages that each seat sends before each round", tuple(range(MOST_MESSAGES + 1)), "group"),
    "strategy_first": Condition("Writes a strategy before play", OFF_ON, "repeated"),
    "personality": Condition("Told in private to the model", PERSONALITIES, "repeated"),
    "partner_personality": Condition("Told in private to the partner", PERSONALITIES, "repeated-group"),
    "option_order": Condition("The order in which options are listed", (FIXED, REVERSED, RANDOM)),
    "labels": Condition("Neutral calls the options by letters, drawn for each subject", ("game", "neutral"), "options"),
    "money_unit": Condition("What the same sums are stated in", tuple(MONEY_SIGNS), "money"),
    "rewording": Condition("The same instructions in other words", ("none",), "rewordings"),
    "twin": Condition("The game with other payoffs, to see if incentives are followed", OFF_ON, "twin"),
    **own_conditions(),
    "partner": Condition("Who fills the other seats", (), "group"),
}
PRESENTATION = {"option_order": FIXED, "labels": "game", "money_unit": DOLLARS, "rewording": "none"}
"""The conditions that should not matter, each with its usual value."""
LATER = {"reasoning_effort": None, "continuation": None, "chat": 0, "unclear": "reask", "language": ENGLISH}
LATER |= PRESENTATION | {"twin": "off"}
"""Conditions that came after the first release, each with the value that changes nothing."""
_LACKS = {
    "played": "it is a survey",
    "money": "it has no money in it",
    "example": "its wording has no example",
    "checks": "it defines no comprehension questions",
    "no-feedback": "only rounds without feedback between them fit in one prompt",
    "amount": "its answers are already a fixed set of options",
    "pair": "it has no single other player",
    "one-role": "only a one-shot game of two roles has another role to play first",
    "live": "only a live game of two roles has a choice of seat",
    "repeated": "it is not a repeated game with feedback",
    "repeated-group": "it is not a repeated game with a partner",
    "group": "it has only one seat",
    "options": "it has no named options",
    "rewordings": "it has only one wording. Add others under [game.NAME.rewording]",
    "twin": "it has no twin. Add one under [game.NAME.twin]",
}


def traits(game: Game, seats: tuple[str, ...]) -> set[str]:
    rules = rules_named(game.rules)
    has_rounds = {"rounds", "continuation"} & set(rules.parameters.__struct_fields__) or "repeated" in rules.traits
    repeated = bool(has_rounds) and "no-feedback" not in rules.traits
    money = rules.has_money(game.parameters) if rules.has_money else bool(rules.money)
    derived = {
        "played": "survey" not in rules.traits,
        "money": money,
        "example": bool(game.wording["example"]),
        "checks": bool(game.checks),
        "options": game.rules not in bundled_names(),  # Only playing its script would tell.
        "rewordings": bool(game.rewording),
        "twin": game.twin is not None,
        "repeated": repeated,
        "group": len(seats) > 1,
        "repeated-group": repeated and len(seats) > 1,
    }
    return {*rules.traits, *(trait for trait, held in derived.items() if held), ""}


def refusal(key: str, value: Any, game: str) -> UserError | None:
    """For a condition that the game lacks. Its neutral value is no mistake."""
    condition = CONDITIONS[key]
    if value in ("off", None) or (condition.values and value == condition.values[0] != "on"):
        return None
    lack = _LACKS.get(condition.needs, "that belongs to the rules of another game")
    return UserError(f"{game} cannot have {key}={value}: {lack}.")


def choices(key: str, personas: list[str], seats: tuple[str, ...], game: Game) -> tuple[Setting, ...]:
    if key == "persona":
        return ("none", *personas)
    if key == "rewording":
        return ("none", *game.rewording)
    return seats if key == "seat" else CONDITIONS[key].values


def checked(key: str, value: Any, allowed: tuple[Setting, ...]) -> Any:
    """The value in its standard form."""
    if key == "partner":
        return str(value).strip()
    word = str(value).strip().lower().replace("_", "-")
    if key == "labels" and word in (*_UNSET, "own", "original"):
        word = "game"
    if key == "language":
        return language_code(word)
    if key == "continuation" and word not in _UNSET:
        return _chance(word)
    if bounds := CONDITIONS[key].bounds:
        return None if word in _UNSET else _number(key, word, bounds)
    if key == "chat":
        word = {"on": "1", "off": "0"}.get(_SWITCHES.get(word, word), word)
        if word.removesuffix(".0") not in map(str, allowed):
            raise UserError(f"`chat` cannot be '{value}'. Give a number of messages from 0 to {MOST_MESSAGES}.")
    if key == "reasoning_effort":
        if word in ("default", "unset"):
            return None
        allowed = EFFORTS
    if key == "seat" and len(allowed) == 2:
        word = str({"first": allowed[0], "1": allowed[0], "second": allowed[1], "2": allowed[1]}.get(word, word))
    word = _SWITCHES.get(word, word) if "on" in allowed else word.removesuffix(".0")
    for option in allowed:
        if str(option).lower().replace("_", "-") == word:
            return option
    raise UserError(f"`{key}` cannot be '{value}'. {nearest(word, map(str, allowed))}")


def _number(key: str, word: str, bounds: tuple[float, float]) -> float:
    kind: Callable[[str], float] = int if key == "max_tokens" else float
    try:
        number = kind(word)
    except ValueError:
        number = math.nan
    if not bounds[0] <= number <= bounds[1]:
        raise UserError(f"`{key}` cannot be '{word}'. Give a number from {bounds[0]:,} to {bounds[1]:,}.")
    return int(number) if number == int(number) else number


def _chance(word: str) -> float:
    try:
        chance = float(Fraction(word)) if "/" in word else float(word)
    except (ValueError, ArithmeticError):
        chance = math.nan
    if chance == 1:
        raise UserError("`continuation` cannot be 1: the game would never end. Give a chance below 1, such as 0.75.")
    if not 0 <= chance < 1:
        raise UserError(f"`continuation` cannot be '{word}'. Give a chance from 0 to below 1, such as 0.75.")
    return chance
