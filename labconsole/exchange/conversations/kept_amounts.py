"""Replies that state the amount kept, and may name the amount given beside it."""

import re

from labconsole.exchange.conversations.stated_sums import NUMBER
from labconsole.games.asked_share import GIVE, KEEP, OTHER, SENTENCE_END

_MARKED = rf"[\[*$ ]*(?P<number>{NUMBER})(?: dollars)?[\]*]*"
_WHOM = rf"{OTHER}(?: player| person| participant)?"
_GIVEN_AWAY = [
    re.compile(pattern, re.I)
    for pattern in (
        # "give [$30]", "sending the other player $30", but not "give [$70] to myself"
        rf"\b(?:{GIVE})(?: to| away| back| only| just| of| is| {_WHOM})*:?{_MARKED}"
        r"(?![\d\]*]|[.,]\d| (?:dollars|(?:to|for) myself))",
        # "[$30] to the other player"
        rf"{_MARKED} (?:goes |go |will go )?(?:to|for|with) {OTHER}",
        # "they get [$30]", "leaving the other player with $30", "Other player: [$30]"
        rf"\b{_WHOM}(?: will| would)?(?: gets?| receives?| with|:){_MARKED}",
    )
]


def without_gifts(reply: str) -> tuple[str, set[float]]:
    """The reply without the amounts that it says in words are handed over, and those amounts."""
    gifts = set()
    for pattern in _GIVEN_AWAY:
        gifts |= {float(found["number"].replace(",", "")) for found in pattern.finditer(reply)}
        reply = pattern.sub(" ", reply)
    return reply, gifts


def marks_another_share(reply: str) -> bool:
    """A marked amount whose sentence speaks of the other player and not of keeping, as in "They can have [$40]"."""
    marked = (sentence for sentence in SENTENCE_END.split(reply) if "[" in sentence)
    return any(
        re.search(rf"\b{OTHER}", sentence, re.I) and not re.search(rf"\b(?:{KEEP}|take|me)\b", sentence, re.I)
        for sentence in marked
    )
