"""What a foreign conversation's prompts say of its game, and where that may not be the game that the user named."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from math import isclose
from typing import Any

from labconsole.design.plan import Cell
from labconsole.exchange.conversations.decision_turns import cues_of, role
from labconsole.exchange.conversations.stated_sums import DOLLARS, NUMBER, Sum, held_sums, sums
from labconsole.games.asked_share import Share, asked_in
from labconsole.games.definition import Cues
from labconsole.games.registry import all_cues
from labconsole.games.spaces import Amount
from labconsole.games.table import Question
from labconsole.text import listed, money, number, one_line

_TIMES = {"doubled": 2, "tripled": 3, "quadrupled": 4}
_MOST_SUMS_NAMED = 4
# The payoffs in "Both Push: 3 each. Both Pull: 1 each.", and not "round 2" or "5 rounds".
_BARE_FIGURE = re.compile(rf"(?<!round )(?<![\d.,]){NUMBER}(?!\d| (?:total )?(?:rounds?|players?|times))", re.I)


@dataclass(frozen=True)
class Described:
    stranger: bool = False
    """Its question is plainly of another game or role."""
    other_sum: Sum | None = None
    """The one that it states in place of the game's own."""
    unsure_of_sum: bool = False
    """It states no sum, or several."""
    unit: str = DOLLARS
    asked: Share = ""
    doubts: tuple[str, ...] = ()
    """Each continues "the prompts"."""


def described_game(cell: Cell, question: Question, system: str, before: tuple[str, ...], prompt: str) -> Described:
    """`prompt` asks for the first decision, and `before` are the user's messages that precede it."""
    if not prompt and not system:
        return Described(doubts=("are not in the file",))
    cues, markers = cues_of(question), _markers(question)
    # An earlier question in another role states that role's sums.
    said = "\n".join([*(text for text in before if role(text) in ("", cues.role)), prompt])
    rules = f"{system}\n{said}"
    # A system prompt without a sum is a persona, whose work may well be to reject things or to defuse bombs.
    ruling = system if sums(system) else ""
    stranger = any(re.search(marker, prompt, re.I | re.S) for marker in markers) or role(prompt) not in ("", cues.role)
    doubts = []
    if stranger or any(re.search(marker, ruling, re.I | re.S) for marker in markers):
        doubts.append("seem to be of another game or role")
    elif cues.unlike and (found := re.search(cues.unlike, f"{ruling}\n{said}", re.I)):
        doubts.append(f'say "{one_line(found[0], 40)}", which is no rule of {cell.game}')
    elif not re.search(cues.mention, "\n".join([rules, *before]), re.I):
        doubts.append(f"never say {' or '.join(cues.mention.split('|'))}, as the rules of {cell.game} do")
    other_sum, unsure, unit = None, False, DOLLARS
    usual = getattr(cell.staked, cues.amount) if cues.amount in cell.parameters else None
    if isinstance(usual, int | float):
        other_sum, doubt = _compared_sum(Sum(usual, DOLLARS), rules, cues)
        unit = other_sum.unit if other_sum else DOLLARS
        unsure = bool(doubt) and other_sum is None
        doubts += doubt
    elif usual is not None:
        doubts += _compared_table(set(_flat(usual)), rules, cues.amount)
    elif isinstance(question.space, Amount) and not cues.figures:
        doubts += _compared_range(question.space, rules)
    doubts += _compared_figures(cell, rules, cues)
    hands_over = isinstance(question.space, Amount) and question.space.recipient
    asked = asked_in(prompt) if hands_over else ""
    if hands_over and asked not in ("given", "kept"):  # The system prompt may hold the question.
        asked = asked_in(rules)
    return Described(stranger, other_sum, unsure, unit, asked, tuple(doubts))


def _markers(question: Question) -> list[str]:
    return [other.marker for name, other in all_cues().items() if other.marker and name != question.name]


def _compared_sum(usual: Sum, rules: str, cues: Cues) -> tuple[Sum | None, list[str]]:
    every = sums(rules)
    if cues.leads_amount:
        stated = sums(rules, cues.leads_amount)[-1:] or [each for each in [usual] if each in every]
    else:  # Where none is said to be held, the largest is the one that is divided.
        stated = held_sums(rules) or sorted(every)[-1:]
    if not stated:
        return None, [f"state no {cues.amount} in dollars, such as the usual {usual}"]
    if stated == [usual]:
        return None, []
    if usual not in stated:
        return stated[0], [f"state {stated[0]} as the {cues.amount}, and not {usual}"]
    others = [str(each) for each in stated if each != usual]
    return None, [f"state {listed(others[:_MOST_SUMS_NAMED])} beside the {cues.amount} of {usual}"]


def _flat(table: Any) -> Iterator[float]:
    for each in table:
        yield from _flat(each) if isinstance(each, list | tuple) else [each]


def _compared_table(usual: set[float], rules: str, name: str) -> list[str]:
    """Prompts that give no payoffs at all say nothing against the game's own."""
    stated = sums(rules)
    if not stated and len(set(_BARE_FIGURE.findall(rules))) < 3:
        return []
    missing = sorted(usual - {0} - {each.amount for each in stated if each.unit == DOLLARS})
    return [f"state other {name}, without {listed(map(money, missing[:_MOST_SUMS_NAMED]))}"] if missing else []


def _compared_range(space: Amount, rules: str) -> list[str]:
    """For a game with no cues of its own."""
    units = {each.unit for each in sums(rules)}
    if space.money and units and DOLLARS not in units:
        return [f"state sums in {listed(sorted(units))}, and not in dollars"]
    stated = {_figure(found) for found in _BARE_FIGURE.findall(rules)}
    return [f"never state the highest choice, {space.show(space.high)}"] if stated and space.high not in stated else []


def _compared_figures(cell: Cell, rules: str, cues: Cues) -> Iterator[str]:
    for key, pattern in cues.figures.items():
        stated = [_figure(found.lower()) for found in re.findall(pattern, rules, re.I)]
        usual = cell.parameters.get(key)
        if stated and usual is not None and not any(isclose(each, usual) for each in stated):
            yield f"state {key}={number(max(stated))}, and not {number(usual)}"


def _figure(text: str) -> float:
    """Of "1,000", "50%" or "tripled"."""
    digits = re.search(NUMBER, text)
    value = float(digits[0].replace(",", "")) if digits else _TIMES.get(text, 0)
    return value / 100 if text.endswith("%") else value
