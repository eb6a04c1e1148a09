"""The sums of money that English prompts state, and their units."""

import re
from typing import NamedTuple

from labconsole.text import money, number

DOLLARS = "dollars"
_SIGNS = {"€": "euros", "£": "pounds", "¥": "yen", "₹": "rupees", "₩": "won", "₽": "roubles"}
_WORDS = {"usd": DOLLARS, "buck": DOLLARS, "eur": "euros", "gbp": "pounds", "jpy": "yen", "inr": "rupees"}
_PLURAL = "dollar|buck|euro|pound|rupee|franc|peso|rouble|ruble|cent|token|point|coin|credit|chip|unit"
_CODES = "usd|eur|gbp|jpy|inr|cny|rmb|chf|cad|aud|ecu"
# "100", "1,000", "2.50"
NUMBER = r"(?:\d{1,3}(?:,\d{3})+(?!\d)|\d{1,15})(?:\.\d{1,9})?"
# "$100", "€ 2.50", "CHF 20", "HK$50", "100 euros", "20€", "10 tokens", "$1 million"
_SUM = re.compile(
    rf"(?:(?P<before>(?:\b[A-Z]{{1,2}})?\$|[{''.join(_SIGNS)}]|\b(?:{_CODES})) ?|(?<![\d.,]))"
    rf"(?P<number>{NUMBER})(?: ?(?P<size>k|thousand|million|billion)\b)?"
    rf"(?: ?(?P<after>(?:US )?(?:{_PLURAL})s?\b|(?:{_CODES}|yen|yuan)\b|[${''.join(_SIGNS)}元円](?! ?\d)|美元))?",
    re.I,
)
_SIZES = {"": 1, "k": 1e3, "thousand": 1e3, "million": 1e6, "billion": 1e9}
# The words before the sum in "You have $100", "divide this $100" and "How much of the $20".
_HELD = (
    r"(?:\b(?:have|has|given|hands? you|endowed with|endowment (?:of|is)|divide|split|share|allocate|distribute)"
    r"(?: an?| this| the)?(?: (?:total|sum|budget|pot|endowment) of)?|\bof (?:the|this|your))"
)
# "For example, if you have $10, you might give [$4]."
_EXAMPLE = re.compile(r"\b(?:for (?:example|instance)|example \w*:|such as|e\.g\.).*?(?:[.?!)](?=\s|$)|$)", re.I | re.M)


class Sum(NamedTuple):
    amount: float
    unit: str

    def __str__(self) -> str:
        return money(self.amount) if self.unit == DOLLARS else f"{number(self.amount)} {self.unit}"


def _sum(found: re.Match[str]) -> Sum | None:
    word = (found["after"] or found["before"] or "").lower().removeprefix("us ")
    if not word:
        return None
    if word in ("$", "us$", "美元"):
        unit = DOLLARS
    elif re.fullmatch(f"(?:{_PLURAL})s?", word):
        unit = _WORDS.get(word.removesuffix("s"), f"{word.removesuffix('s')}s")
    else:
        unit = _SIGNS.get(word) or _WORDS.get(word) or (word if word in ("yen", "yuan") else word.upper())
    digits = found["number"].replace(",", "")
    if unit == "euros" and re.fullmatch(r"[1-9]\d{0,2}\.000", digits):  # "1.000 €"
        digits = digits.replace(".", "")
    return Sum(float(digits) * _SIZES[(found["size"] or "").lower()], unit)


def sums(text: str, after: str = "") -> list[Sum]:
    """In order, and without those of an example. `after` keeps those that follow these words."""
    text = _EXAMPLE.sub(" ", text)
    if after:
        matches = [_SUM.match(text, lead.end()) for lead in re.finditer(rf"(?:{after})[\s*]+", text, re.I)]
    else:
        matches = list(_SUM.finditer(text))
    return [each for found in matches if found and (each := _sum(found))]


def held_sums(text: str) -> list[Sum]:
    """Those that somebody is said to hold or divide, each once."""
    return list(dict.fromkeys(each for each in sums(text, _HELD) if each.amount))


def in_dollars(reply: str, unit: str) -> str:
    """Writes the sums of the prompts' own unit as the reader knows them: "[€30]" becomes "[$30]"."""

    def rewritten(found: re.Match[str]) -> str:
        stated = _sum(found)
        return f"${number(stated.amount)}" if stated and stated.unit == unit else found[0]

    return _SUM.sub(rewritten, reply)
