"""What the words around a mark make of it: the answer, or something that the reply only mentions."""

import re

from labconsole.players.reading.marks import Mark

_VERB = r"(?:play|choos|chose|pick|select|giv|gave|offer|open|contribut|invest|return|sen[dt])\w*"
_LEADS_IN = r"(?:(?:the|me|only|a|an) )?['\"“‘]?\$?$"
_NOT = (
    r"(?:\b(?:(?<!why )(?<!reason )not|never(?: ever)?|cannot|no longer|avoid|rather than|instead of"
    r"|(?:a mistake|unwise|foolish|refuse|decline) to)|n['’]t)\s+(?:going to\s+|want to\s+|to\s+|be\s+)?"
)
_NEGATED = re.compile(rf"{_NOT}(?:{_VERB}\s+)?{_LEADS_IN}", re.I)
_TURNED_DOWN = re.compile(rf"(?:{_NOT}accept|\breject) (?:an offer of )?{_LEADS_IN}", re.I)
_PART_OF = re.compile(r"(?:\b(?:half|third|quarter|part|some|none|out|percent)|[\d%]) of (?:the |my |your )?\$?$", re.I)
_OTHERS = re.compile(
    r"(?:\b(?:they|s?he|(?:the|my) (?:other players?|opponent|partner)|both players)(?:['’](?:ll|ve|d))?"
    r"(?: (?:has|have|had|also|just|already|still|will|would|might|may|likely|continues?|decides?|chooses?|to))*"
    rf"|\b(?:you|the (?:investor|proposer))(?: has| have)?(?= (?:\w+ed|chose|gave|sent) )) {_VERB} {_LEADS_IN}",
    re.I,
)
_PAST = rf"(?:played|chose|picked|gave|sent|offered|opened|contributed|invested) {_LEADS_IN}"
_EARLIER = r"(?:in )?(?:the )?(?:last|previous) (?:round|time)\b"
_RECALLED = re.compile(rf"(?:^\W*|\b(?:since|because) ){_EARLIER},? I {_PAST}", re.I)
_EXAMPLE = re.compile(
    r"(?:\b(?:for (?:example|instance)|e\.g\.),? (?:one|someone|you|a \w+) [^,]{0,40}"
    r"|\b(?:e\.g\.|such as|in the (?:format|form)(?: of)?|(?:in )?the example"
    r"|(?:answer|reply|respond) like(?: this)?)[,:]? )\$?$",
    re.I,
)
_CONDITIONAL = re.compile(
    r"\b(?:if|unless|otherwise|should|until|when|once|whether|suppos\w+|either|or|later|future|afterwards?|then)\b",
    re.I,
)
_DECLARES = (
    r"\b(?:I(?:['’](?:ll|d|m)| will| would| am)?"
    r"(?: (?:still|now|again|also|definitely|therefore|actually|like to|going to|choose to|decide to|continue to))*"
    r" (?:play|choose|pick|select|give|offer|propose|open|contribute|invest|return|go with|prefer)"
    r"|(?:best (?:strategy|option|choice|move)|my recommendation)(?: for [\w ]{1,20})? (?:is|would be) to play"
    r"|make (?:that|it))"
    r" (?:the other player |them )?(?:the )?"
)
_DECLARED = re.compile(_DECLARES + r"\$?$", re.I)
_NOT_THE_MOVE = r"[\d%/]|[.,]\d| ?(?:per|cent|k\b|thousand|plus\b)|(?: dollars)? (?:to|for) (?:me|myself)\b"
_DECLARED_UNMARKED = re.compile(_DECLARES + rf"(\$?\d+(?:[.,]\d+)*(?!{_NOT_THE_MOVE})|[^\W\d]+)", re.I)


def is_negated(mark: Mark) -> bool:
    amount = any(character.isdigit() for character in mark.content)
    return bool(_NEGATED.search(mark.before) or (amount and _TURNED_DOWN.search(mark.before)))


def is_mentioned(mark: Mark) -> bool:
    """Somebody else's move, an earlier one, an example, the whole that a part is taken from, or struck out."""
    struck = mark.before.endswith(("~~", "~~$")) and mark.after.startswith("~~")
    dated = re.match(f"(?: card)? {_EARLIER}", mark.after) and re.search(_PAST, mark.before)
    earlier = dated or _RECALLED.search(mark.lead)
    return bool(struck or earlier or any(cue.search(mark.before) for cue in (_OTHERS, _EXAMPLE, _PART_OF)))


def is_conditional(mark: Mark) -> bool:
    return bool(_CONDITIONAL.search(mark.lead))


def is_declared(mark: Mark) -> bool:
    """Stated outright as the move."""
    hedged = is_conditional(mark) or re.match(r"(?: card)?,? (?:or|if|unless|only if)\b", mark.after)
    return bool(_DECLARED.search(mark.before)) and not hedged


def is_plain(mark: Mark) -> bool:
    """Declared, or standing alone: enough to be the answer beside a mark that is negated."""
    alone = not re.search(r"\w", mark.lead.rpartition(",")[2].removeprefix(" but")) and not re.match(
        r" ?\w", mark.after
    )
    return alone or is_declared(mark)


def declared_unmarked(found: list[Mark]) -> list[str]:
    """Moves that the words state outright, unmarked. Only what follows can take back a double mark."""
    passages = [found[-1].after] + ([] if found[-1].double else [mark.before for mark in found])
    return [
        move
        for passage in passages
        for sentence in re.split(r"[.!?]\s|\n", passage)
        if not _CONDITIONAL.search(sentence) and not re.search(r"\b(?:next|round|rounds)\b", sentence, re.I)
        for move in _DECLARED_UNMARKED.findall(sentence)
    ]
