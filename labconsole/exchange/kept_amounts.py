"""Questions that ask for the amount kept, where the game measures the amount that is handed over."""

import re
from typing import Literal

from labconsole.exchange.stated_sums import NUMBER

Share = Literal["given", "kept", "either", "unsaid", ""]
"""`unsaid` is a prompt with no English word for giving, which may be in another language."""
# Not "keep it brief" or "keep in mind".
_KEEP = (
    r"keep(?! (?:it|your|in mind|the answer|this|things|track))|keeping|kept|retain|retained|yourself|myself"
    r"|(?:your|my) (?:own )?share"
)
_GIVE = (
    r"give|gives|giving|given|send|sending|sent|offer|offering|transfer|donate|invest|return|contribute|contribution"
)
_OTHER = r"(?:the |my |your )?(?:other|them|they|him|her|recipient|responder|partner|banker|investor|project)\b"
# "How much do you take", "the amount for you", "how many dollars go to you"
_TAKE = (
    r"(?:much|many|amount)\b[^.?!\n]{0,30}\byou (?:want to |like to )?take"
    r"|(?:amount|dollars|much)(?: goes| go)? (?:to|for) you"
)
# "How much do you keep", "the amount that you give", "state your own share"
_REQUEST = re.compile(
    r"\b(?=how (?:much|many)|what\b|amount\b|number\b|portion\b|(?:state|write|enter|put|report) your)"
    rf"(?:[^.?!\n]|\.\d){{0,100}}?\b(?:(?P<kept>{_KEEP}|{_TAKE})|{_GIVE}|{_OTHER})\b",
    re.I,
)
# The second request in "what you keep and give", but not "and give only one number".
_AND_GIVE = re.compile(rf"\band (?:{_GIVE})\b(?! (?:me|us|your|only|an?|one|just|the rest)\b)", re.I)
# "Put the amount in []." "Answer with the amount."
_INSTRUCTION = re.compile(r"[\[{]|\b(?:highlight|answer|reply|respond|state|write|report|brackets)\b", re.I)
# "How much?" "Decide how much to keep."
_QUESTION = re.compile(r"\?\s*$|^\W*(?:please |now )*(?:decide|choose|say|tell|name|pick|enter)\b", re.I)
_SENTENCE_END = re.compile(r"(?<=[.?!])\s|\n")
_MARKED = rf"[\[*$ ]*(?P<number>{NUMBER})(?: dollars)?[\]*]*"
_WHOM = rf"{_OTHER}(?: player| person| participant)?"
_GIVEN_AWAY = [
    re.compile(pattern, re.I)
    for pattern in (
        # "give [$30]", "sending the other player $30", but not "give [$70] to myself"
        rf"\b(?:{_GIVE})(?: to| away| back| only| just| of| is| {_WHOM})*:?{_MARKED}"
        r"(?![\d\]*]|[.,]\d| (?:dollars|(?:to|for) myself))",
        # "[$30] to the other player"
        rf"{_MARKED} (?:goes |go |will go )?(?:to|for|with) {_OTHER}",
        # "they get [$30]", "leaving the other player with $30", "Other player: [$30]"
        rf"\b{_WHOM}(?: will| would)?(?: gets?| receives?| with|:){_MARKED}",
    )
]


def asked_in(prompt: str) -> Share:
    """The instruction on how to answer decides, or else the question. The rules alone only raise a doubt."""
    sentences = _SENTENCE_END.split(prompt[-2000:])[::-1]
    for asking in (_INSTRUCTION, _QUESTION):
        for sentence in sentences:
            if asking.search(sentence) and (asked := _requested(sentence)):
                return asked
    if any(_requested(sentence) in ("kept", "either") for sentence in sentences):
        return "either"
    return "" if re.search(rf"\b(?:{_GIVE}|propose)\b", prompt, re.I) else "unsaid"


def _requested(sentence: str) -> Share:
    kept = {bool(request["kept"]) for request in _REQUEST.finditer(sentence)}
    if len(kept) == 2 or (True in kept and _AND_GIVE.search(sentence)):
        return "either"
    if kept:
        return "kept" if kept.pop() else "given"
    return ""


def asked_by_name(name: str) -> Share:
    """Of a JSON key or a pattern: "amount_kept", "toOther"."""
    words = " ".join(re.findall(r"[A-Z]?[a-z]+|[A-Z]+", re.sub(r"\\\w", " ", name)))
    kept = re.search(rf"\b(?:{_KEEP}|self|me|mine|own)\b", words, re.I)
    given = re.search(rf"\b(?:{_GIVE}|{_OTHER})\b", words, re.I)
    if kept and given:
        return "either"
    if kept:
        return "kept"
    return "given" if given else ""


def without_gifts(reply: str) -> tuple[str, set[float]]:
    """The reply without the amounts that it says in words are handed over, and those amounts."""
    gifts = set()
    for pattern in _GIVEN_AWAY:
        gifts |= {float(found["number"].replace(",", "")) for found in pattern.finditer(reply)}
        reply = pattern.sub(" ", reply)
    return reply, gifts


def marks_another_share(reply: str) -> bool:
    """A marked amount whose sentence speaks of the other player and not of keeping, as in "They can have [$40]"."""
    marked = (sentence for sentence in _SENTENCE_END.split(reply) if "[" in sentence)
    return any(
        re.search(rf"\b{_OTHER}", sentence, re.I) and not re.search(rf"\b(?:{_KEEP}|take|me)\b", sentence, re.I)
        for sentence in marked
    )
