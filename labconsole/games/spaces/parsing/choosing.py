"""Decides which of a reply's marks is its move, from the reply's shape. What stays in doubt is refused."""

import re
from itertools import pairwise
from typing import Any, NamedTuple

from labconsole.games.spaces.parsing import shares
from labconsole.games.spaces.parsing.marks import CONFLICT, NO_ANSWER, RANGE, Asked, Flaw, Mention, Unreadable, cue
from labconsole.games.spaces.parsing.standing import Standing, emphasis, is_for, standing

# "§ or §"; "§-§", "between § and §"
_EITHER = cue(r"(?: \w+)?,? or (?:maybe |perhaps |even )?§")
_SPAN = cue(r"(?:\bbetween § and|(?<!from )§ to|(?:anywhere|rang\w+) from § to|§ ?[-–—~]) ?$")
# "Actually, no.", "Make it §."
_RETRACTING = cue(
    r"[.!?] \W*(?:\w+,? )?(?:actually|wait(?! (?:and|for|to|until))|hold on|correction)\b",
    r"second thought|\bmake (?:that|it) §|chang\w+ my mind|scratch that",
)
# "However, § is safer"; "… but I prefer to cooperate"; "I'll cooperate", but not "I'll go with that"
_TURNING = cue(r"\W*(?:but|however|still|yet|no|that said)\b")
_OBJECTING = cue(r"\b(?:but|however|still|yet|instead|nevertheless)\b(?! if),? (?:\w+,? ){0,3}(?:I|my)\b")
_INTENDING = cue(r"\bI(?:'ll| will| won't|'m \w+ing| choose| prefer)\b(?![^.]*(?:§|\b(?:it|that)\.))")


class _Claim(NamedTuple):
    value: Any
    mention: Mention
    standing: Standing
    emphasis: int
    timely: bool | None


def choose(found: list[Mention], asked: Asked, recipient: str = "", total: float = 0) -> tuple[Any, bool]:
    """The move, and whether the wording was needed to tell it from other marks."""
    marks = [mention for mention in found if mention.marked]
    move = _by_its_words(found, asked, recipient, total) if asked.english else _on_its_own_line(marks)
    if isinstance(move, Flaw):
        raise Unreadable(move.reason)
    return move, asked.english and any(mark.value != move for mark in marks)


def _on_its_own_line(marks: list[Mention]) -> Any:
    values = {mark.value for mark in marks if re.fullmatch(r"[#>\s]*§[\s.!。$€]*", mark.line)}
    return values.pop() if len(values) == 1 else Flaw(CONFLICT if values else "no mark on a line of its own")


def _by_its_words(found: list[Mention], asked: Asked, recipient: str, total: float) -> Any:
    given = shares.given_of_two(found, recipient, total) if recipient else None
    claims: list[_Claim] = []
    for mention in found:
        share = shares.whose(mention, recipient) if recipient else None
        kept = share == "kept" if given is None or not mention.marked else mention.value != given
        rank = Standing.ASIDE if kept and mention.value != total / 2 else standing(mention, share == "given")
        timely = is_for(mention, asked, any(claim.standing == Standing.STATED for claim in claims))
        if (timely and rank == Standing.SUGGESTED) or (mention.value == given and rank > Standing.ASIDE):
            rank = Standing.STATED  # "Round 2: §", and "§ for them, the rest for me"
        claims.append(_Claim(mention.value, mention, rank, emphasis(mention), timely))
    marked = [claim for claim in claims if claim.mention.marked]
    move = _strongest([claim for claim in marked if claim.standing > Standing.ASIDE])
    if recipient and shares.is_only_kept((move or marked[0]).value, found, recipient, total):
        return Flaw(shares.ONLY_KEPT)
    if move is None:
        return Flaw(NO_ANSWER if len({claim.value for claim in marked}) == 1 else CONFLICT)
    return move.value if isinstance(move.value, Flaw) else _doubt(move, claims, total) or move.value


def _strongest(claims: list[_Claim]) -> _Claim | None:
    """The last of the firmest marks, if it has more emphasis than any of them that differs."""
    present = [claim for claim in claims if claim.timely is not False]
    # Beside a move for this round, one for another is a plan or a memory. But a model may miscount.
    if any(claim.standing + claim.emphasis >= Standing.STATED for claim in present):
        claims = present if not claims[-1].emphasis or any(c.timely or c.emphasis for c in present) else claims
    top = max((claim.standing for claim in claims), default=None)
    firmest = [claim for claim in claims if claim.standing == top]
    if not firmest or any(c.value != firmest[-1].value and c.emphasis >= firmest[-1].emphasis for c in firmest):
        return None
    return firmest[-1]


def _doubt(move: _Claim, claims: list[_Claim], total: float) -> Flaw | None:
    """The reply may offer an alternative, put another value forward, take the move back, or leave it behind."""
    for first, second in pairwise(claims):
        if first.value != second.value and (move is first or move is second):
            if _SPAN.search(second.mention.before) and total:
                return Flaw(RANGE)
            if _EITHER.match(first.mention.after):
                return Flaw(CONFLICT)
    place = next(index for index, claim in enumerate(claims) if claim is move)
    rest, stated = move.mention.rest, move.standing == Standing.STATED
    doubts = [_RETRACTING.search(rest), not stated and _OBJECTING.search(rest)]
    doubts.append(move.standing == Standing.MENTIONED and _INTENDING.search(rest))
    for index, other in enumerate(claims):
        if other.value != move.value:
            unmarked_total = not other.mention.marked and other.value == total
            doubts.append(not unmarked_total and _contradicts(other, move, is_later=index > place))
    return Flaw(CONFLICT) if any(doubts) else None


def _contradicts(other: _Claim, move: _Claim, is_later: bool) -> bool:
    marked, stated = other.mention.marked, move.standing == Standing.STATED
    if marked and move.standing == Standing.MENTIONED:
        return True
    if other.timely is False:
        return False
    if move.timely is False and not move.emphasis and other.standing >= Standing.SUGGESTED:
        return True
    if not is_later:
        weaker = not move.emphasis or (bool(other.timely) and move.timely is False)
        return weaker and not marked and other.standing == Standing.STATED
    if stated:
        turns = bool(_TURNING.match(other.mention.before) or other.emphasis or (other.timely and not move.timely))
        return turns and other.standing >= (Standing.SUGGESTED if marked else Standing.STATED)
    return other.standing >= (Standing.MENTIONED if marked and not move.emphasis else Standing.STATED)
