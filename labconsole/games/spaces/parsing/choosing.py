"""Decides which of a reply's marks is its move, from the reply's shape. What stays in doubt is refused."""

import re
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

from labconsole.games.spaces.parsing.marks import CONFLICT, NO_ANSWER, RANGE, SLOT, Asked, Flaw, Mention, Unreadable
from labconsole.games.spaces.parsing.shares import ONLY_KEPT, given_of_two, is_only_kept, whose
from labconsole.games.spaces.parsing.standing import CONCLUDING, Standing, cue, is_for, standing

# "§ or §"; "§-§", "between § and §"
_EITHER = cue(r"(?: \w+)?,? or (?:maybe |perhaps |even )?§")
_SPAN = cue(r"(?:\bbetween § and|(?<!from )§ to|(?:anywhere|rang\w+) from § to|§ ?[-–—~]) ?$")
# "Wait, make that §"
_RETRACTING = cue(
    r"(?:^|[.!?] )\W*(?:\w+,? )?(?:actually|wait(?! (?:and|for|to|until))|correction)\b",
    r"second thought|\bmake (?:that|it) (?:§|$)|chang\w+ my mind|scratch that|\bhold on\b(?! to)",
)
# "However, § is safer"; "… but I prefer to cooperate"
_TURNING = cue(r"^\W*(?:but|however|still|yet|no|that said)\b")
_OBJECTING = cue(r"\b(?:but|however|still|yet|instead|nevertheless)\b(?! if),? (?:\w+,? ){0,3}(?:I|my)\b")
# "I'll cooperate", "I'm investing half"; but not "I'll go with that"
_INTENDING = cue(r"\bI(?:'ll| will|'m \w+ing| am \w+ing| choose| prefer)\b(?![^.]*(?:§|\b(?:it|that|this)\b))")


@dataclass(slots=True)
class _Claim:
    mention: Mention
    rank: Standing
    timely: bool | None
    """Whether it is dated to the round that was asked about; None if it has no date."""

    @property
    def value(self) -> Any:
        return self.mention.value


def choose(found: list[Mention], asked: Asked, recipient: str = "", total: float = 0) -> tuple[Any, bool]:
    """The move, and whether the wording was needed to tell it from other marks."""
    marks = [mention for mention in found if mention.marked]
    move = _by_its_words(found, asked.round, recipient, total) if asked.english else _on_its_own_line(marks)
    if isinstance(move, Flaw):
        raise Unreadable(move.reason)
    return move, asked.english and any(mark.value != move for mark in marks)


def _on_its_own_line(marks: list[Mention]) -> Any:
    values = {mark.value for mark in marks if re.fullmatch(rf"[#>\s]*{SLOT}[\s.!。$€]*", mark.line)}
    if len(values) != 1:
        raise Unreadable(CONFLICT if values else "no mark on a line of its own")
    return values.pop()


def _by_its_words(found: list[Mention], number: int, recipient: str, total: float) -> Any:
    given = given_of_two(found, recipient, total) if recipient else None
    claims = [_claim(mention, number, recipient, total, given) for mention in found]
    marked = [claim for claim in claims if claim.mention.marked]
    in_play = [claim for claim in marked if claim.rank > Standing.ASIDE]
    move = _strongest(_of_this_round(in_play)) if in_play else None
    if recipient and is_only_kept((move or marked[0]).value, found, recipient, total):
        raise Unreadable(ONLY_KEPT)
    if move is None:
        raise Unreadable(NO_ANSWER)
    if not isinstance(move.value, Flaw):
        _refuse_alternatives(move.mention, found)
        if _is_contradicted(move, claims) or _is_left_behind(move):
            raise Unreadable(CONFLICT)
    return move.value


def _claim(mention: Mention, number: int, recipient: str, total: float, given: float | None) -> _Claim:
    """`given` is the share that the reply gives, where it divides the total in two."""
    share, timely = whose(mention, recipient) if recipient else None, is_for(mention, number)
    kept = mention.value != given if given is not None and mention.marked else share == "kept"
    rank = Standing.ASIDE if kept and mention.value != total / 2 else standing(mention, share == "given")
    # "Round 2: §", and "§ for them, the rest for me"
    if (timely and rank >= Standing.FAVOURED) or (mention.value == given and rank >= Standing.MENTIONED):
        rank = max(rank, Standing.STATED)
    return _Claim(mention, rank, timely)


def _of_this_round(claims: list[_Claim]) -> list[_Claim]:
    """Beside a move for this round, one that is dated to another round is a plan or a memory."""
    present = [claim for claim in claims if claim.timely is not False]
    firmest = max((claim.rank for claim in present), default=Standing.ASIDE)
    # A model may call this round the next one, or miscount.
    concluded = claims[-1].rank >= Standing.CONCLUDED > firmest and not any(claim.timely for claim in present)
    return present if firmest >= Standing.STATED and not concluded else claims


def _strongest(claims: list[_Claim]) -> _Claim | None:
    """The last move that is stated, if it outranks those stated against it.

    Failing that, the favoured one if no other comes after it; failing that, the only one in play.
    """
    top = max(claim.rank for claim in claims)
    if top == Standing.FAVOURED:
        first = next(index for index, claim in enumerate(claims) if claim.rank == top)
        claims = [claim for claim in claims[first:] if claim.rank > Standing.CONTINGENT]
    elif top > Standing.FAVOURED:
        claims = [claim for claim in claims if claim.rank >= min(top, Standing.STATED)]
    last = claims[-1]
    rivals = [claim.rank for claim in claims if claim.value != last.value]
    if rivals and (last.rank < Standing.CONCLUDED or max(rivals) >= last.rank):
        raise Unreadable(CONFLICT)
    return max(reversed(claims), key=lambda claim: claim.rank) if top > Standing.CONTINGENT else None


def _refuse_alternatives(move: Mention, found: list[Mention]) -> None:
    for first, second in pairwise(found):
        if first.value != second.value and (move is first or move is second):
            if _SPAN.search(second.before) and not isinstance(move.value, str):
                raise Unreadable(RANGE)
            if _EITHER.match(first.after):
                raise Unreadable(CONFLICT)


def _is_contradicted(move: _Claim, claims: list[_Claim]) -> bool:
    """Whether the reply puts another value forward as firmly, perhaps without marking it."""
    place = next(index for index, claim in enumerate(claims) if claim is move)
    firm = move.rank >= Standing.STATED
    for index, other in enumerate(claims):
        if other.value == move.value:
            continue
        if (
            other.mention.marked
            and move.rank == Standing.MENTIONED
            and not re.search(r"\b(?:I|me|my)\b", move.mention.before)
        ):
            return True
        words = other.mention.before
        if index > place and other.rank > Standing.CONTINGENT and _RETRACTING.search(words):
            return True
        if other.timely is False or other.rank < (
            Standing.FAVOURED if index > place and (other.mention.marked or not firm) else Standing.STATED
        ):
            continue
        if index > place:
            against = not firm or _TURNING.search(words) or (CONCLUDING.search(words) and SLOT not in words)
        else:
            firmer = other.rank > move.rank or (other.timely and move.timely is False)
            against = firmer and not other.mention.marked and not _RETRACTING.search(move.mention.before)
        if against:
            return True
    return False


def _is_left_behind(move: _Claim) -> bool:
    """Whether the reply takes the move back, or goes on from a mere mention to a choice in other words."""
    rest = f"{move.mention.after} {move.mention.later}"
    return bool(
        _RETRACTING.search(rest)
        or (move.rank < Standing.STATED and _OBJECTING.search(rest))
        or (move.rank == Standing.MENTIONED and _INTENDING.search(f"{move.mention.earlier} {rest}"))
    )
