"""The language of a game's wording, which decides how replies are read."""

import re

from labconsole.errors import UserError

ENGLISH = "en"
_CODE = re.compile(r"[a-z]{2,3}(-[a-z0-9]{2,8})*")  # de, pt-br, zh-hans
# Not "in", "is", "of" or "to", which other languages have too.
_COMMON_IN_ENGLISH = re.compile(
    r"\b(?:the|you|your|and|or|with|how|that|this|each|which|what|between|would|should|many|much"
    r"|give|keep|split|offer|choose|choice|play|players?|round|amount|answer|please)\b",
    re.I,
)
_ENOUGH_LETTERS = 25


def language_code(word: str) -> str:
    code = ENGLISH if word in ("english", "eng") else word
    if not _CODE.fullmatch(code):
        raise UserError(f"`language` cannot be '{word}'. Give a code such as en, de, es or zh.")
    return code


def looks_foreign(text: str) -> bool:
    """It is long enough to tell, and has none of the words that English instructions can hardly avoid."""
    return sum(map(str.isalpha, text)) >= _ENOUGH_LETTERS and not _COMMON_IN_ENGLISH.search(text)
