"""Whose share is whose, in a reply that marks both."""

import re
from functools import cache

from labconsole.games.spaces.cues.marks import Mark, ending

_SELF = r"myself|me|mine|my (?:own )?(?:share|part|pocket|side|portion)|self"
_OTHER = r"other(?: player| person| participant| party| one)?|them|they|him|her|he|she|their share|partner|opponent"
_ALSO = {"recipient": "receiver", "responder": "receiver|recipient", "project": "pot|group|fund|public good"}
_KEEP = r"keep(?:s|ing)?|kept|retain(?:s|ing)?"
_TAKE = rf"{_KEEP}|tak(?:e|es|ing)|get(?:s|ting)?|receiv(?:e|es|ing)|have|has|hold(?:s|ing)?"
_GIVE = (
    r"giv(?:e|es|ing)|offer\w*|send(?:s|ing)?|donat\w+|transfer\w*|hand(?:ing)?|contribut\w+|invest(?:ing)?|return\w*"
)
_AUXILIARY = r"(?:['’](?:ll|d))?(?: (?:will|would|can|should|to|then|only))*"
_LINK = r"(?:dollars )?\(?(?:(?:will |would )?(?:goes|go|going|stays?|is|back|left) )?(?:for|to|into|towards?|with|in) "
_KEPT_BEFORE = re.compile(
    rf"(?:\b(?:{_KEEP}|hold(?:ing)? (?:on to|onto|back))(?: for myself)?(?: is)?"
    rf"|\bI{_AUXILIARY} (?:take|get|receive|earn|end up with|am left with|be left with)"
    r"|\bleav(?:es?|ing) (?:me|myself)(?: with)?|\bmy (?:own )?(?:share|payoff|earnings)(?: is| are| will be)?"
    r"|(?:^|\n)\W*(?:for )?(?:me|myself))"
    r"(?: (?:it|all|of|the|my|remaining|other|rest|full|entire|whole|amount|only|just|exactly))*:? \$?$",
    re.I,
)
_KEPT_AFTER = re.compile(rf" {_LINK}myself\b| (?:for|to) me\W*(?:$|and\b)| \(?kept\b| \((?:me|mine|myself)\)", re.I)


def is_kept_share(mark: Mark) -> bool:
    kept = ending(_KEPT_BEFORE, mark.before)
    by_another = kept and re.search(rf"\b(?:{_OTHER}|responder){_AUXILIARY} $", mark.before[: kept.start()], re.I)
    return bool((kept and not by_another) or _KEPT_AFTER.match(mark.after))


@cache
def _cues(recipient: str) -> tuple[re.Pattern[str], ...]:
    """Those before a mark, those after it, and bare labels after it, as in "[[70]] (me)"."""
    other = "|".join(filter(None, (_OTHER, recipient, _ALSO.get(recipient))))
    own_roles = "|".join(role for role in ("proposer", "dictator", "banker", "investor") if role != recipient)
    me = rf"{_SELF}|(?<!as the )(?:{own_roles})"
    before = (
        rf"\b(?:(?P<other>(?:{other})(?:{_AUXILIARY} (?:{_TAKE}))?)|(?P<own>{me}|I{_AUXILIARY} (?:{_TAKE}))"
        rf"|(?P<keep>{_KEEP})|(?P<give>{_GIVE}))\b"
    )
    linked = rf" {_LINK}(?:the |my |your )?(?:(?P<own>{me})|(?P<other>{other}))\b"
    label = (
        rf"(?: dollars)?[ \t]*[-–—:=(]?[ \t]*(?:the )?"
        rf"(?:(?P<own>{me}|kept|to keep)|(?P<other>{other}|theirs|given|to give|offered))"
        r"(?:['’]s)?(?: share)?(?=\s*(?:[),;./]|and\b|$)|[ \t]*\n)"
    )
    return re.compile(before, re.I), re.compile(linked, re.I), re.compile(label, re.I)


def given_share(found: list[tuple[Mark, float]], recipient: str) -> float | None:
    """None unless some mark is attributed and all attributions agree."""
    before_cue, after_cue, label_cue = _cues(recipient)
    values = {value for _, value in found}
    votes = set()
    consumed = 0
    for mark, value in found:
        clause = re.split(r"[.!?]\s|\n\s*\n|;", mark.before[consumed:])[-1]
        if re.search(r"\b(?:not|if|or|unless)\b|n['’]t\b", clause, re.I) and not re.match(
            r"\W*(sure, )?if I", clause, re.I
        ):
            return None
        cue = next((match.lastgroup for match in reversed(list(before_cue.finditer(clause)))), None)
        trailing = after_cue.match(mark.after) or label_cue.match(mark.after)
        # In "for me [[70]] for them [[30]]" the words after a mark belong to the next one.
        if trailing and cue and not mark.last and re.fullmatch(r"[ \t:$=]*", mark.after[trailing.end() :]):
            if label_cue.match(found[-1][0].after):
                return None
            trailing = None
        consumed = trailing.end() if trailing else 0
        if trailing:
            cue = None if cue in ("own", "other") and cue != trailing.lastgroup else trailing.lastgroup
        elif not mark.last and cue is None and re.match(r"[ \t]*[-–—:=(]?[ \t]*(?!and\b|while\b)\w", mark.after):
            return None  # An unknown label follows it, which must not be taken for the next mark's.
        if cue:
            votes.add(value if cue in ("other", "give") else (values - {value}).pop())
    return votes.pop() if len(votes) == 1 else None
