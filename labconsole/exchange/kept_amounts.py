"""Questions that ask for the amount kept, where the game measures the amount that is handed over."""

import re
from typing import Literal

from labconsole.exchange.stated_sums import NUMBER

Asked = Literal["given", "kept", "both", ""]
_KEEP = r"keep|keeping|kept|retain|retained|take|yourself|myself|(?:your|my) (?:own )?share"
_GIVE = r"give|gives|giving|given|send|sending|sent|offer|offering|transfer|donate|invest|return|contribute|pass"
_OTHER = r"(?:the |my |your )?(?:other|them|they|him|her|recipient|responder|partner|banker|investor|project)\b"
# "How much do you keep", "the amount that you give", "state your own share"
_REQUEST = re.compile(
    r"\b(?:how (?:much|many)|what|amount|number|portion|(?:state|write|enter|put|report)(?= your))\b"
    rf"(?:[^.?!\n]|\.\d){{0,100}}?\b(?:(?P<kept>{_KEEP})|{_GIVE}|{_OTHER})\b",
    re.I,
)
# The second request in "the amount that you keep and the amount that you give" or "what you keep and give".
_AND_GIVE = re.compile(rf"\band (?:{_GIVE}) (?!(?:me|us|your|only|an?|one|just)\b)", re.I)
# "Put the amount in []." "Answer with the amount."
_INSTRUCTION = re.compile(r"[\[{]|\b(?:highlight|answer|reply|respond|state|write|report|brackets)\b", re.I)
_SENTENCE_END = re.compile(r"(?<=[.?!])\s|\n")
_MARKED = rf"[\[*$ ]*(?P<number>{NUMBER})(?: dollars)?[\]*]*"
_GIVEN_AWAY = [
    re.compile(pattern, re.I)
    for pattern in (
        # "give [$30]", "sending the other player $30"
        rf"\b(?:{_GIVE})\b(?:(?!\b(?:{_KEEP})\b)[^.,;:?!\n\d\[$]){{0,40}}:?{_MARKED}(?![\d\]]|\.\d| (?:to|for) myself)",
        # "[$30] to the other player"
        rf"{_MARKED} (?:goes |go |will go )?(?:to|for) {_OTHER}",
        # "they get [$30]", "leaving the other player with $30", "Other player: [$30]"
        rf"\b{_OTHER}(?: player| person)?(?: will| would)?(?: gets?| receives?| with|:){_MARKED}",
    )
]


def asked_in(prompt: str) -> Asked:
    """The instruction on how to answer decides, or else the question, or else any other sentence."""
    sentences = _SENTENCE_END.split(prompt[-2000:])
    instructions = [each for each in sentences if _INSTRUCTION.search(each)]
    questions = [each for each in sentences if each.rstrip().endswith("?")]
    for candidates in (instructions, questions, sentences):
        for sentence in reversed(candidates):
            kept = {bool(request["kept"]) for request in _REQUEST.finditer(sentence)}
            if len(kept) == 2 or (True in kept and _AND_GIVE.search(sentence) and "rest" not in sentence):
                return "both"
            if kept:
                return "kept" if kept.pop() else "given"
    return ""


def asked_by_name(name: str) -> Asked:
    """Of a JSON key or a pattern: "amount_kept", "toOther"."""
    words = " ".join(re.findall(r"[A-Z]?[a-z]+|[A-Z]+", re.sub(r"\\\w", " ", name)))
    kept = re.search(rf"\b(?:{_KEEP}|self|me|mine|own)\b", words, re.I)
    given = re.search(rf"\b(?:{_GIVE}|{_OTHER})\b", words, re.I)
    if kept and given:
        return "both"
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
