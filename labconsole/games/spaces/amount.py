"""A number in a range: a sum of money, a count or a rating."""

import math
import random
import re

from labconsole.games.spaces.base import BaseSpace, Schema, Value, marked_answer, one_of
from labconsole.games.spaces.cues import stance
from labconsole.games.spaces.cues.marks import CONFLICT, NO_ANSWER, Mark, Unreadable, bare, ending, marks, plain
from labconsole.games.spaces.cues.shares import given_share, is_kept_share
from labconsole.text import money, number

CHOICES = 21
_OPEN_ENDED = 1e11
"""A range this wide stands for any amount."""
RANGE = "a range"
NUMBER = r"(?:[1-9]\d{0,2}(?:,\d{3})+(?:\.\d+)?|\d{1,15}(?:\.\d+)?|\.\d+)"
_VALUE = re.compile(
    rf"(?:(?:answer|amount|x)\s*[:=]\s*)?(?P<minus>-\s?)?(?:US\s?\$|\$|USD)?\s*(?P<sign>[-+])?(?P<number>{NUMBER})"
    r"\s*(?P<unit>.*)",
    re.I | re.S | re.A,
)
_SPAN = re.compile(r"\d\s*(?:[-–—~]|to|or|and)\s*\$?\s*\d", re.I)
_SPAN_AFTER = re.compile(r"\s?(?:[-–—~]|to |or )\s?\$?\d(?! other|\d{0,2}% of)")
_SPAN_BEFORE = re.compile(r"(?:(?<!round )\d[-–—~]|\$\d+ or |between \$?[\d.]+ and )\$?$", re.I)
_UNIT_AFTER = re.compile(r" ?(%|(?:percent|per cent|cents?|k|thousand|million)\b|¢)", re.I)
_UNMARKED_SUM = re.compile(rf"(?<!\[)\$({NUMBER})(?![\d\]])", re.A)
_LEFT_CLOSED = re.compile(r"(?: boxes)? (?:closed|unopened)\b", re.I)
_UNITS = {"", "$", "usd", "dollar", "dollars", "us dollars", "bucks", "box", "boxes", "point", "points"}


class Amount(BaseSpace, frozen=True):
    high: float
    low: float = 0
    unit: str = "dollars"
    whole: bool = False
    scale: float = 1
    """The stake that multiplies a sum of money."""
    listed: bool = False
    """Only evenly spaced options are allowed."""
    recipient: str = ""
    """Who gets the amount, where the mover keeps the rest."""
    labels: tuple[str, ...] = ()
    """The names of a rating scale's points."""
    step: float = 0
    """Only multiples of this are allowed, as when a stake multiplies whole dollars."""

    answer_form = "a number in double square brackets, like [[x]]"
    settles_its_round = True

    @property
    def money(self) -> bool:
        return self.unit == "dollars"

    def grid(self) -> list[float]:
        """The listed options, or else the round values that grammars and random draws use."""
        span = self.high - self.low
        if self.listed:
            digits = 0 if self.whole else 2
            steps = (round(self.low + span * i / (CHOICES - 1), digits) for i in range(CHOICES))
            if self.step:
                steps = (round(value / self.step) * self.step for value in steps)
            return sorted({min(step, self.high) for step in steps})
        tick = self.scale if self.whole or span > 3 * self.scale else self.scale / 100
        while span / tick > 400:
            tick *= 10
        return [round(self.low + tick * i, 6) for i in range(int(span / tick + 1e-9) + 1)]

    def at_share(self, share: float) -> float:
        """The legal value nearest to a share of the most."""
        value = min(round(self.high * share, 0 if self.whole else 2), self.high)
        return min(self.grid(), key=lambda option: abs(option - value)) if self.listed else value

    def nearest(self, value: float) -> float:
        """The legal value nearest to any number."""
        if self.listed:
            return min(self.grid(), key=lambda option: abs(option - value))
        step = self.step or (1 if self.whole else 0.01)
        return float(min(max(round(round(value / step) * step, 6), self.low), self.high))

    def problem(self, value: Value) -> str | None:
        if not math.isfinite(value) or not self.low <= value <= self.high:
            return f"out of range ({self.show(self.low)} to {self.show(self.high)})"
        if self.whole and value != int(value):
            return "not a whole number"
        if self.step and value % self.step:
            return f"not a multiple of {self.show(self.step)}"
        if self.listed and not any(math.isclose(value, option) for option in self.grid()):
            return "off the option list"
        return None

    def show(self, value: Value) -> str:
        return money(value) if self.money else number(value)

    def draw(self, rng: random.Random) -> Value:
        return rng.choice(self.grid())

    def typical(self, rng: random.Random) -> Value:
        middle = (self.low + self.high) / 2
        if self.step:
            return self.nearest(middle)
        return float(round(middle)) if self.whole else middle

    def only_value(self) -> Value:
        return float(self.low) if self.low == self.high else None

    @property
    def format_template(self) -> str:
        if self.labels:
            return "format_rating"
        return "format_choice" if self.listed else "format_amount"

    def facts(self) -> dict[str, Value]:
        choices = [self.show(value) for value in self.grid()] if self.listed else []
        bounds = {"low": self.low, "high": self.high, "multiple_of": self.step}
        return {**bounds, "money": self.money, "whole": self.whole, "choices": choices}

    def parse(self, text: str) -> tuple[Value, bool]:
        return read_amount(marked_answer(text), self)

    def grammar_value(self) -> str:
        if self.high > _OPEN_ENDED:
            sign = "$" if self.money else ""
            return f'"[[{sign}" [0-9]{{1,9}} ("." [0-9]{{1,2}})? "]]"'
        return one_of([self.say(value) for value in self.grid()])

    def schema(self) -> Schema:
        if self.listed or self.step > 1:
            return {"answer": {"type": "number", "enum": self.grid()}}
        return {"answer": {"type": "integer" if self.whole else "number", "minimum": self.low, "maximum": self.high}}

    def keys(self) -> dict[str, tuple[str, str]]:
        return {str(key): (label, number(self.low + key - 1)) for key, label in enumerate(self.labels, 1)}

    def expectation(self) -> str:
        if self.listed:
            return f"one of {', '.join(map(self.show, self.grid()[:3]))} … {self.show(self.high)}"
        kind = "a whole number" if self.whole else "a number"
        if self.money:
            kind = f"a multiple of {money(self.step)}" if self.step else "an amount"
        return f"{kind} from {self.show(self.low)} to {self.show(self.high)}"

    def preview(self, value: Value, given: Value) -> str:
        return (
            f"You keep {self.show(self.high - value)} · the {self.recipient} gets {self.show(value)}"
            if self.recipient
            else ""
        )

    def parse_typed(self, typed: str) -> Value:
        return parse_amount(typed, self)


def parse_amount(content: str, space: Amount) -> float | None:
    """The number that is all of `content`, or None if it holds no digit."""
    content = content.strip("\"'“”‘’ ").rstrip(".")
    labels = [label.lower() for label in space.labels]
    match = _VALUE.fullmatch(content)
    # A point may be labelled with a number, but a number in a reply is the point itself.
    if content.lower() in labels and not (match and not match["unit"]):
        return space.low + labels.index(content.lower())
    if not match:
        if not any(character.isdigit() for character in content):
            return None
        raise Unreadable(RANGE if _SPAN.search(content) else "not a single number")
    if "$" in content and not space.money:
        raise Unreadable("a sum of money")
    value = float(match["number"].replace(",", ""))
    value = -value if value and (match["minus"] or match["sign"] == "-") else value
    unit = match["unit"].strip().lower()
    if space.recipient:
        unit = re.sub(rf"\s*(?:to|for) the (?:other (?:player|person)|{space.recipient})$", "", unit)
    if unit in _UNITS or unit == space.unit.lower():
        return value
    if unit in ("cent", "cents", "¢") and space.money and "$" not in content:
        return round(value / 100, 8)
    label = unit.strip("-–=:,.() ")
    if label in labels and space.low + labels.index(label) == value:
        return value
    if unit in ("%", "percent", "per cent"):
        raise Unreadable("a percentage")
    raise Unreadable(RANGE if _SPAN.search(content) else "not a single number")


def _marked_value(mark: Mark, space: Amount) -> float | None:
    unit = _UNIT_AFTER.match(mark.after)
    sign = "-" if re.search(r"(?:^|\s)-\$?$", mark.before) and not mark.before.endswith("\n-") else ""
    sign += "$" if mark.before.endswith("$") and mark.content[:1].isdigit() and mark.after[:1] != "$" else ""
    value = parse_amount(f"{sign}{mark.content} {unit.group(1) if unit else ''}", space)
    between = re.search(r"between \$?$", mark.before, re.I) and re.match(r" and \$?\d", mark.after)
    if value is not None and (_SPAN_AFTER.match(mark.after) or ending(_SPAN_BEFORE, mark.before) or between):
        raise Unreadable(RANGE)
    return value


def read_amount(text: str, space: Amount, narrated: bool = False) -> tuple[float, bool]:
    """A narrator reports other people's moves, so there they count."""
    valued = _valued(text, space)
    found = [(mark, value) for mark, value in valued if not stance.is_negated(mark)]
    negated = {value for mark, value in valued if (mark, value) not in found}
    own = [(mark, value) for mark, value in found if narrated or not stance.is_mentioned(mark)]
    if not own:
        return _bare_value(text, space), False
    if (given := _given_of_two(found, space)) is not None:
        return given, True
    value, declared = own[0][1], any(stance.is_declared(mark) for mark, _ in own)
    others = {other for _, other in valued} - {value}
    if any(other != value for _, other in own) or value in negated or (others and not declared):
        raise Unreadable(CONFLICT)
    if 2 * value != space.high:
        if space.recipient and (all(is_kept_share(m) for m, _ in own) or (not declared and _is_kept(text, own, space))):
            raise Unreadable("marks only the amount kept")
        if all(_LEFT_CLOSED.match(mark.after) for mark, _ in own):
            raise Unreadable("marks only the boxes left closed")
    if _stated(own) - {value}:
        raise Unreadable(CONFLICT)
    return value, bool(others)


def _valued(text: str, space: Amount) -> list[tuple[Mark, float]]:
    valued = []
    for mark in marks(text):
        value = _marked_value(mark, space)
        if value is not None:
            valued.append((mark, value))
        elif mark.double:
            raise Unreadable("not a number")
    return valued


def _given_of_two(found: list[tuple[Mark, float]], space: Amount) -> float | None:
    values = {value for _, value in found}
    both = space.recipient and len(values) == 2 and math.isclose(sum(values), space.high)
    return given_share(found, space.recipient) if both else None


def _is_kept(text: str, own: list[tuple[Mark, float]], space: Amount) -> bool:
    """Whether the rest of the total, left unmarked, is what the words give away."""
    rest, depth = round(space.high - own[0][1], 6), 2 if own[0][0].double else 1

    def marked(amount: re.Match[str]) -> str:
        return "[" * depth + amount[0] + "]" * depth if float(amount[1].replace(",", "")) == rest else amount[0]

    words = plain(text)
    both = _UNMARKED_SUM.sub(marked, words)
    try:
        return both != words and _given_of_two(_valued(both, space), space) == rest
    except Unreadable:
        return False


def _stated(found: list[tuple[Mark, float]]) -> set[float]:
    """The amounts that the words give as the move, without marking them."""
    said = stance.declared_unmarked([mark for mark, _ in found])
    return {float(word.lstrip("$").replace(",", "")) for word in said if re.fullmatch(rf"\$?{NUMBER}", word, re.A)}


def _bare_value(text: str, space: Amount) -> float:
    try:
        value = parse_amount(bare(text), space)
    except Unreadable as error:
        if str(error) == RANGE:
            raise
        value = None
    if value is None:
        raise Unreadable(NO_ANSWER)
    return value
