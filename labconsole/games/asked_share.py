"""Whether an English question asks for the amount kept, where the game measures the amount that is handed over."""

import re
from typing import Literal

Share = Literal["given", "kept", "either", "unsaid", ""]
"""`unsaid` is a prompt with no English word for giving, which may be in another language."""
# Not "keep it brief" or "keep in mind".
KEEP = (
    r"keep(?! (?:it|your|in mind|the answer|this|things|track))|keeping|kept|retain|retained|yourself|myself"
    r"|(?:your|my) (?:own )?share"
)
GIVE = r"give|gives|giving|given|send|sending|sent|offer|offering|transfer|donate|invest|return|contribute|contribution"
OTHER = r"(?:the |my |your )?(?:other|them|they|him|her|recipient|responder|partner|banker|investor|project)\b"
# "How much do you take", "the amount for you", "how many dollars go to you"
_TAKE = (
    r"(?:much|many|amount)\b[^.?!\n]{0,30}\byou (?:want to |like to )?take"
    r"|(?:amount|dollars|much)(?: goes| go)? (?:to|for) you"
)
# "How much do you keep", "the amount that you give", "state your own share"
_REQUEST = re.compile(
    r"\b(?=how (?:much|many)|what\b|amount\b|number\b|portion\b|(?:state|write|enter|put|report) your)"
    rf"(?:[^.?!\n]|\.\d){{0,100}}?\b(?:(?P<kept>{KEEP}|{_TAKE})|{GIVE}|{OTHER})\b",
    re.I,
)
# The second request in "what you keep and give", but not "and give only one number".
_AND_GIVE = re.compile(rf"\band (?:{GIVE})\b(?! (?:me|us|your|only|an?|one|just|the rest)\b)", re.I)
# "Put the amount in []." "Answer with the amount."
_INSTRUCTION = re.compile(r"[\[{]|\b(?:highlight|answer|reply|respond|state|write|report|brackets)\b", re.I)
# "How much?" "Decide how much to keep."
_QUESTION = re.compile(r"\?\s*$|^\W*(?:please |now )*(?:decide|choose|say|tell|name|pick|enter)\b", re.I)
SENTENCE_END = re.compile(r"(?<=[.?!])\s|\n")


def asked_in(prompt: str) -> Share:
    """The instruction on how to answer decides, or else the question. The rules alone only raise a doubt."""
    sentences = SENTENCE_END.split(prompt[-2000:])[::-1]
    for asking in (_INSTRUCTION, _QUESTION):
        for sentence in sentences:
            if asking.search(sentence) and (asked := _requested(sentence)):
                return asked
    if any(_requested(sentence) in ("kept", "either") for sentence in sentences):
        return "either"
    return "" if re.search(rf"\b(?:{GIVE}|propose)\b", prompt, re.I) else "unsaid"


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
    kept = re.search(rf"\b(?:{KEEP}|self|me|mine|own)\b", words, re.I)
    given = re.search(rf"\b(?:{GIVE}|{OTHER})\b", words, re.I)
    if kept and given:
        return "either"
    if kept:
        return "kept"
    return "given" if given else ""
