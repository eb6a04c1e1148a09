"""Whose share an amount is, where the mover keeps what is not given. The cues are English, and § is the amount."""

import re
from functools import cache

from labconsole.games.spaces.parsing.marks import SLOT, Mention, cue
from labconsole.games.spaces.parsing.standing import OTHERS

ONLY_KEPT = "marks only the amount kept"
_ROLES = ("proposer", "dictator", "banker", "investor")
_PHRASE_END = cue(r"[,;/|]|\b(?:and|while|but|so)\b")


@cache
def _cues(recipient: str) -> tuple[re.Pattern[str], re.Pattern[str]]:
    """For the words after an amount, and for those before it."""
    other = rf"(?:{OTHERS}|them|him|her|theirs?|recipient|receiver|group|{re.escape(recipient)})"
    own = "|".join(["myself|yourself|me|mine", *(role for role in _ROLES if role != recipient)])
    # "§ for myself", "§ (other player)", "§ kept"
    link = r"(?: dollars)?[ (:=–—-]*(?:(?:goes |stays |back )?(?:for|to|with) )?(?:the )?"
    after = rf"{link}(?:(?P<kept>{own}|kept|keep)|(?P<given>{other}|given?))\b"
    # "they keep §", "I give §", "Other player: §"; "I keep the remaining §", "leaving me with §", "My share: §"
    before = (
        rf"\b(?:(?P<given>{other}(?: (?!I\b)[\w']+){{0,4}}|(?:giv|offer|send|return|contribut)\w*|invest(?:ment)?)"
        rf"|(?P<kept>(?<!to )(?:{own})|to myself|keep\w*|kept|retain\w*|hold\w*(?: on to| onto| back)|my (?:own )?share"
        r"|(?:I|you)(?:'ll|'d|'m| am| will| would)? (?:tak\w+|get\w*|receive|end up|(?:be )?left)))"
        r"(?: (?:it|all|of|the|my|remaining|other|full|entire|whole|only|just|with|is|will|would|be))*[ :=|]*$"
    )
    return cue(after), cue(before)


def whose(mention: Mention, recipient: str) -> str | None:
    """`kept`, `given`, or None where the words do not say."""
    label_after, label_before = _cues(recipient)
    before, after = _PHRASE_END.split(mention.before.rstrip("|( "))[-1], _PHRASE_END.split(mention.after)[0]
    # In "for me § for them §" each label comes first, and in "§ mine § theirs" it follows.
    labels_lead = SLOT in after and not re.search(r"\w", after.rpartition(SLOT)[2])
    found = (not labels_lead and label_after.match(after)) or label_before.search(before.rpartition(SLOT)[2].rstrip())
    return found.lastgroup if found else None


def given_of_two(found: list[Mention], recipient: str, total: float) -> float | None:
    """Where the marks are two shares of the total, or one of them, and all that the words say of them agrees."""
    first, *others = {mention.value for mention in found if mention.marked}
    if not isinstance(first, float) or (rest := round(total - first, 6)) == first or others not in ([], [rest]):
        return None
    shares = [mention for mention in found if mention.value in (first, rest) and (mention.marked or not others)]
    votes = set()
    for mention in shares:
        if share := whose(mention, recipient):
            votes.add(mention.value if share == "given" else round(total - mention.value, 6))
    return votes.pop() if len(votes) == 1 and any(mention.value == rest for mention in shares) else None


def is_only_kept(value: object, found: list[Mention], recipient: str, total: float) -> bool:
    """The words keep this amount or give the rest, and nowhere give it."""
    if not isinstance(value, float) or (rest := round(total - value, 6)) == value:
        return False
    said = {(mention.value, whose(mention, recipient)) for mention in found if mention.value in (value, rest)}
    return (value, "given") not in said and bool(said & {(value, "kept"), (rest, "given")})
