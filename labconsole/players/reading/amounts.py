"""Reads a sum of money, a count or a rating."""

import math
import re

from labconsole.games.spaces import Amount
from labconsole.players.reading import stance
from labconsole.players.reading.marks import CONFLICT, NO_ANSWER, Mark, Unreadable, bare, ending, marks, plain
from labconsole.players.reading.shares import given_share, is_kept_share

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


def parse_amount(content: str, space: Amount) -> float | None:
    """The number that is all of `content`, or None if it holds no digit."""
    content = content.strip("\"'“”‘’ ").rstrip(".")
    labels = [label.lower() for label in space.labels]
    if content.lower() in labels:
        return space.low + labels.index(content.lower())
    match = _VALUE.fullmatch(content)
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
    return given_share(found, space) if both else None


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
