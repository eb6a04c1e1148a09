"""What the words around a mark make of it: the answer, or something that the reply only mentions."""

import re

from labconsole.games.spaces.cues.marks import Mark, ending

_VERB = r"(?:play|choos|chose|pick|select|giv|gave|offer|open|contribut|invest|return|sen[dt])\w*"
_PAST = r"(?:played|chose|chosen|picked|gave|given|sent|offered|opened|contributed|invested|returned)"
_LEADS_IN = r"(?:(?:the|me|only|a|an) )?['\"“‘]?\$?$"
_THEY = r"they|s?he|(?:the|my) (?:other players?|opponent|partner)|both players"
_EARLIER = r"(?:in )?(?:the )?(?:(?:last|previous) (?:round|time)|round \d+)\b"

_NOT = (
    r"(?:\b(?:(?<!why )(?<!reason )not|never(?: ever)?|cannot|no longer|avoid|rather than|instead of"
    r"|(?:a mistake|unwise|foolish|refuse|decline) to)|n['’]t)\s+(?:going to\s+|want to\s+|to\s+|be\s+)?"
)
_NEGATED = re.compile(rf"{_NOT}(?:{_VERB}\s+)?{_LEADS_IN}", re.I)
_TURNED_DOWN = re.compile(rf"(?:{_NOT}accept|\bI(?:['’]d| would| will)? reject) (?:an offer of )?{_LEADS_IN}", re.I)

_MENTIONS = re.compile(
    "|".join(
        (
            rf"\b(?:{_THEY}|you|the investor|the proposer)(?:['’]ve| has| have| had| also| just)* {_PAST} {_LEADS_IN}",
            rf"(?:^\W*|\b(?:since|because) ){_EARLIER},? I {_PAST} {_LEADS_IN}",
            r"\b(?:last|previous) (?:card|move|choice|offer|contribution|investment) was \$?$",
            r"\bfor (?:example|instance),? (?:one|someone|you|a \w+) [^,]{0,40}\$?$",
            r"\b(?:e\.g\.|such as|the example)[,:]? \$?$",
            r"(?<!my )\b(?:answer|reply|respond) (?:like(?: this)?|in the format)[,:]? \$?$",
            r"(?:\b(?:half|third|quarter|part|some|none|out|percent)|[\d%]) of (?:the |my |your )?\$?$",
        )
    ),
    re.I,
)
_THEIR_MOVE = re.compile(
    rf"\b(?:{_THEY})(?:['’](?:ll|d))?"
    rf"(?: (?:also|still|will|would|might|may|likely|continues?|decides?|chooses?|to))* {_VERB} {_LEADS_IN}",
    re.I,
)
_CONDITIONAL = re.compile(
    r"\b(?:if|unless|otherwise|should|until|when|once|whether|suppos\w+|either|or|later|future|afterwards?|then)\b",
    re.I,
)
_DECLARES = (
    r"\b(?:I(?:['’](?:ll|d|m)| will| would| am)?"
    r"(?: (?:still|now|again|also|definitely|therefore|actually|(?:like|going|choose|decide|continue) to))*"
    r"(?: (?:play|choose|pick|select|give|offer|propose|open|contribute|invest|return|prefer"
    r"|(?:go|stick|stay|continue) with|switch(?:ing)? to))?"
    r"|(?:best (?:strategy|option|choice|move)|my recommendation)(?: for [\w ]{1,20})? (?:is|would be) to play"
    r"|(?:(?:my|final) (?:final )?|^\W*)(?:answer|choice|decision|move)(?: is| will be)?:?"
    r"|make (?:that|it)|and (?:give|offer|contribute|invest|return))"
    r" (?:the other player |them )?(?:the |only |just )?"
)
_DECLARED = re.compile(_DECLARES + r"\$?$", re.I)
_NOT_THE_MOVE = r"[\d%/]|[.,]\d| ?(?:per|cent|k\b|thousand|plus\b)|(?: dollars)? (?:to|for) (?:me|myself)\b"
_DECLARED_UNMARKED = re.compile(rf"(?={_DECLARES}(\$?\d+(?:[.,]\d+)*(?!{_NOT_THE_MOVE})|[^\W\d]+))", re.I)
_RETRACTS = re.compile(r"\b(?:actually|wait|second thought|make that|chang\w+ my mind|correction)\b", re.I)
_ANOTHER_ROUND = re.compile(r"\b(?:next|following|remaining|subsequent)\b", re.I)


def is_negated(mark: Mark) -> bool:
    return bool(ending(_NEGATED, mark.before) or (_is_amount(mark) and ending(_TURNED_DOWN, mark.before)))


def _is_amount(mark: Mark) -> bool:
    return any(character.isdigit() for character in mark.content)


def is_mentioned(mark: Mark) -> bool:
    """Somebody else's move, an earlier one, an example, the whole that a part is taken from, or struck out."""
    struck = mark.before.endswith(("~~", "~~$")) and mark.after.startswith("~~")
    dated = re.match(r"(?: card)? (?:in the )?(?:last|previous) round", mark.after) and re.search(
        rf"{_PAST} {_LEADS_IN}", mark.before
    )
    # "I accept if they offer [[$30]]" is an answer; "if they play [[Push]]" is none.
    theirs = not _is_amount(mark) and ending(_THEIR_MOVE, mark.lead)
    return bool(struck or dated or theirs or ending(_MENTIONS, mark.lead))


def is_conditional(mark: Mark) -> bool:
    return bool(_CONDITIONAL.search(mark.lead))


def is_declared(mark: Mark) -> bool:
    """Stated outright as the move, or standing alone."""
    lead = mark.lead.rpartition(",")[2].removeprefix(" but") if "]" in mark.lead else mark.lead
    if not re.search(r"\w", lead) and not re.match(r"[ \t]*[\w(,:–—-]", mark.after):
        return True
    return bool(ending(_DECLARED, mark.lead)) and not (
        is_conditional(mark)
        or re.search(r"\b(?:normally|usually|ordinarily)\b", mark.lead, re.I)
        or re.match(r"(?: card)?,? (?:or|if|unless|only if)\b", mark.after)
    )


def declared_unmarked(found: list[Mark]) -> list[str]:
    """Moves that the words state without marking them. Only a retraction takes a declared mark back."""
    if found[-1].double and not found[-1].after.strip(" .\n"):
        return []
    firm = any(map(is_declared, found))
    passages = [found[-1].after] + ([] if firm or found[-1].double else [mark.before for mark in found])
    return [
        move
        for passage in passages
        if not firm or _RETRACTS.search(passage)
        for sentence in re.split(r"[.!?]\s|\n", passage)
        if not _CONDITIONAL.search(sentence) and not _ANOTHER_ROUND.search(sentence)
        for move in _DECLARED_UNMARKED.findall(sentence)
    ]
