"""What the words around a mark make of it: the answer, or something that the reply only mentions."""

import re

from labconsole.players.reading.marks import Mark

_VERB = r"(?:play|choos|chose|pick|select|giv|gave|offer|open|contribut|invest|return|sen[dt])\w*"
_LEADS_IN = r"(?:(?:the|me|only|a|an) )?['\"“‘]?\$?$"
_NEGATED = re.compile(
    r"(?:\b(?:not|never(?: ever)?|cannot|avoid|rather than|instead of|(?:a mistake|unwise|foolish) to)|n['’]t)\s+"
    rf"(?:going to\s+|to\s+)?(?:{_VERB}\s+)?{_LEADS_IN}",
    re.I,
)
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
    r"|\b(?:e\.g\.|such as|in the (?:format|form)(?: of)?|(?:in )?the example)[,:]? )\$?$",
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
    return bool(_NEGATED.search(mark.before))


def is_mentioned(mark: Mark) -> bool:
    """Somebody else's move, an earlier one, an example, or struck out."""
    struck = mark.before.endswith(("~~", "~~$")) and mark.after.startswith("~~")
    dated = re.match(f"(?: card)? {_EARLIER}", mark.after) and re.search(_PAST, mark.before)
    earlier = dated or _RECALLED.search(mark.lead)
    return bool(struck or earlier or _OTHERS.search(mark.before) or _EXAMPLE.search(mark.before))


def is_conditional(mark: Mark) -> bool:
    return bool(_CONDITIONAL.search(mark.lead))


def is_declared(mark: Mark) -> bool:
    """Stated outright as the move."""
    hedged = is_conditional(mark) or re.match(r"(?: card)?,? (?:or|if|unless|only if)\b", mark.after)
    return bool(_DECLARED.search(mark.before)) and not hedged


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
