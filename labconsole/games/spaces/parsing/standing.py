"""How firmly a sentence puts a value forward as the move. The cues are English, and § is the value."""

import re
from enum import IntEnum

from labconsole.games.spaces.parsing.marks import SLOT, Asked, Mention, cue


class Standing(IntEnum):
    ASIDE = 0  # They played §. If they defect, I will switch to §.
    MENTIONED = 1  # § pays 300.
    SUGGESTED = 2  # § is the safer choice.
    STATED = 3  # I play §.


OTHERS = r"they|s?he|others?|opponent|partner"
_PAST = r"(?:\w+(?<!ne)ed|chose|gave|sent|went|took|thought|put|was|were)"
_BOUND = r"(?:at least|(?:less|lower|more) than|below|under)"
_EVENT = rf"(?:(?:\w+ ){{0,2}}(?:{OTHERS})|the(?! goal| \w+ ha[sd])|not|that|it|we could)\b(?!'s)"
_LATER = r"later|future|afterwards?|after that|subsequent|eventually|(?:remaining|following) rounds?"
_GOVERNS = r"(?:(?!\b(?:so|but|now|therefore)\b)[^;])*$"
_CLAUSE_END = cue(r"[,;(—–] ?(?!$)| - |\b(?:but|so|because|since|while|which|and(?= (?:I|the|they|my)\b))\b")

# Each of these ends the words before a value that is not the move.
_ASIDE = cue(
    # Denied: "I will not play §", "safer than §"; but not "crazy not to play §" or "I won't go below §"
    r"(?:(?<!why )\bnot(?! to\b)|(?:choose|prefer|decided?|better) not|n't|\b(?:never|cannot|avoid|no longer|instead of"
    rf"|rather than|(?:mistake|refuse|tempt\w+) to))(?: (?!{_BOUND}|I\b)[\w']+){{0,4}} $",
    r"\b(?:(?<!less )(?<!lower )(?<!more )than|compared to|(?<!hand )over|from|against|mutual)(?: \w+ing)? $",
    r"\bI\S*(?: \w+)? reject $",
    # Past: "last round I gave §", "my previous move was §", "the investor sent me §"
    rf"(?:^|since |in (?:the )?)(?:(?:last|previous|first) (?:\w+ )?(?:rounds?|time)|round \d+)\W+I {_PAST} (?:\w+ )?$",
    rf"\b(?:last|previous|earlier) \w+(?: was| of|:) $|\b(?:you|we|us|the \w+)(?: both| has| have)? {_PAST} (?:\w+ )?$",
    # A consequence: "a payoff of §", "it is tripled to §"
    r"\b(?:earn\w*|payoffs?|profit|gains?|yield\w*|pays|total|pot|average|mean|target|expect\w*(?: \w+)?|tripl\w+"
    r"|becomes?|grows?|keeps? (?:no )?more than)(?: (?:of|is|are|be|will|would|to|me|about|around|then|[=≈]))*:? $",
    # A quotation: "half of the §", "~~§~~", "for example §", "reply with §"
    r"(?:\b(?:half|third|part|some|none|out)|%) of (?:my )?$|~~$|\b(?:e\.g\.|such as|example|instance)\W+(?:\w+ing )?$",
    r"(?<!my )(?<!I )(?<!I'll )\b(?:answer|reply|respond) (?:with|like(?: this)?|in the format):? $",
)
# "§ is too risky", "§ last round", "§ boxes closed", "§ if they do", "§ in later rounds"
_ASIDE_AFTER = cue(
    r"(?: \w+)? (?:is|would be|seems|feels) (?:an? )?(?:not|too|risky|tempting|mistake|bad|unfair|unwise)",
    r"(?: card| boxes)? (?:last (?:round|time)|in the previous round|closed|unopened)\b|, for (?:example|instance)",
    rf"(?: \w+)?,? (?:(?:only if|if|once) {_EVENT}|(?:in (?:the )?)?(?:{_LATER})\b)",
)
# "If I play §", but not "if I must choose I give §"; "if they defect, §", "otherwise §", "later I may play §"
_SUPPOSED = cue(r"(?:\b(?:if|whether|suppose|when)|^\W*(?:should|were|had)) \S+ (?:(?!I\b|my\b|then\b)\S+ )*$")
_CONTINGENT = cue(
    rf"(?<!even )\b(?:if|once|when|should|were|as (?:long|soon) as) {_EVENT}{_GOVERNS}",
    rf"\b(?:otherwise|for (?:example|instance)|(?:would|I'd) only|{_LATER})\b{_GOVERNS}",
)
# "I think they will play §", "the others contribute §"; but not "they get §", which tells of one's own move.
_THEIRS = cue(
    rf"\b(?:{OTHERS}|their|them to|both|people|(?:every|some)(?:one|body)|(?:expect|hope) the)\b"
    r"(?!.*\bI\b|(?: \w+)?(?<!s)(?<!ed) and )"
)
_ACTING = cue(rf"{_THEIRS.pattern}.*(?<!by )\b(?:contribut|giv|offer|sen[dt]|return|invest|put|choos)")
# "If I were selfish, I would play §", "theory says §", "although § is safer"
_TENTATIVE = cue(
    rf"(?:(?<!even )\bif|standpoint|perspective)\b{_GOVERNS}",
    r"(?:\b(?:normally|usually|theory|initial\w*|at first|although|even though)|^\W*(?:while|against))\b[^,;]*$",
)
# "I play §", "my offer is §"; but not "I could play §", "I get §" or "I wanted §"
_OWN = cue(r"\b(?:I|let's)\b|\bmy (?!opp|part)(?:\w+ |.*(?:\b(?:is|be|remains)|:) (?:\w+ ){0,3})$")
_UNCOMMITTED = cue(
    r"\b(?:could|might|may|can|consider\w*|hop\w+|I risk|know|get|receive|have (?:a|the)|been|instinct)\b(?!.*\bI\b)",
    rf"\bI(?:'ve| have)? {_PAST} (?!to|on)(?!.*\bI\b)",
)
# "§ is risky" is about the value, and "§ is the safer choice" is for it.
_AS_SUBJECT = cue(r"(?: \w+)? (?:is|was|[wc]ould|will|might|can|has|seems|feels|gets|gives|pays|earns|yields|risks)\b")
_PRAISE = cue(r"\b(?:best|better|safe[rs]t?|optimal|right|good|wins|makes sense|is (?:what|the \w+) I|choice|pick)\b")
# "Verdict: §", "My card for this round is §"; "Offer: §", but not "Option 1: §"
_VERDICT = cue(
    r"(?:^[^\w•-]*(?:\w+ ){0,2}|(?<!- )\b(?:my|final) (?:\w+ ){0,2})(?:answer|choice|decision|move|pick|verdict|card)"
    r"(?: played| (?:for|in|this) [\w ]{1,24})?(?: is| will be| would be)?\W*$"
)
_LABEL = cue(r"^(?![•-] |\W*(?:option|scenario|case|level|step)\b)[^§]*: $")
_CONCLUDING = cue(
    r"(?:^\W*|[,;] )(?:so(?! far)|thus|hence|overall|on balance|ultimately|in (?:the end|practice))\b",
    r"\b(?:therefore|conclusion)\b",
)
# "in round 3", "the next round", "now"
_DATE = cue(r"\bround (\d+|one|two|three|four|five)\b|\b(\w+(?:st|nd|rd|th)|next|final|this) (?:round|time)|\b(now)\b")
_NUMBERED = {1: "one first", 2: "two second", 3: "three third", 4: "four fourth", 5: "five fifth"}


def standing(mention: Mention, given: bool = False) -> Standing:
    """`given` says that the words give this amount to the other player."""
    before, after = re.sub(r", (then|however|therefore),", r" \1", mention.before), mention.after
    clause = _CLAUSE_END.split(before)[-1]
    quoted = before.count('"') % 2 and not before.endswith('"')
    if quoted or _ASIDE.search(re.sub(r"(?:\b(?:the|an?) )?['\"“‘(]?$", "", before[-80:])) or _ASIDE_AFTER.match(after):
        return Standing.ASIDE
    threshold = re.search(rf"{_BOUND} $|\baccept\b.* if\b", before) or after.startswith((" or more", " or higher"))
    theirs = (_ACTING if given else _THEIRS).search(clause)
    if not threshold and (theirs or _SUPPOSED.search(clause) or _CONTINGENT.search(before)):
        return Standing.ASIDE
    a_case = re.match(r"[-•|+]|\d[.)]", mention.line) and (mention.line.count(SLOT) > 1 or "card: " in before)
    a_heading = not before and mention.rest.startswith((". - ", ". • "))
    wish = re.search(r"would|'d\b|want", clause) and re.match(r"[^.;]{0,40}, but (?!if)", after)
    if a_case or a_heading or wish or after.endswith("?") or _TENTATIVE.search(before):
        return Standing.MENTIONED
    committed = not _AS_SUBJECT.match(after) and not _UNCOMMITTED.search(clause)
    if _is_a_verdict(mention) or (committed and _OWN.search(clause)):
        return Standing.STATED
    set_off = given or emphasis(mention) or re.search(r"^\W*$|\bme (?:\w+ )?(?:to|for|at) $", before)
    if (committed and set_off and SLOT not in after[:8]) or _PRAISE.search(clause + _CLAUSE_END.split(after)[0]):
        return Standing.SUGGESTED
    return Standing.MENTIONED


def _is_a_verdict(mention: Mention) -> bool:
    alone = not re.search(rf"[\w{SLOT}]", mention.before + mention.after.removeprefix(" it is"))
    return alone or bool(_VERDICT.search(mention.before))


def emphasis(mention: Mention) -> int:
    """2 for "Final answer: §"; 1 for a conclusion, a label or a value on its own; otherwise 0."""
    before = mention.before
    if _is_a_verdict(mention):
        return 2 if re.search(r"\bfinal(?! round)", before, re.I) else 1
    labelled = _LABEL.search(before) and SLOT not in mention.after and len(mention.after.split()) < 5
    return int(bool(labelled or (SLOT not in before and _CONCLUDING.search(before))))


def is_for(mention: Mention, asked: Asked, has_moved: bool) -> bool | None:
    """Whether its words date it to the round that was asked about; None where they give no date.

    Until a reply has stated a move, "the next round" is that one.
    """
    following = " ".join(_CLAUSE_END.split(mention.after)[0].split()[:6])
    dates = _DATE.findall(following)[:1] or _DATE.findall(re.split(r"\b(?:but|so|and|then)\b", mention.before)[-1])[-1:]
    date = "".join(dates[0]).lower() if dates else ""
    if not date or (date == "next" and not has_moved) or (date in ("final", "last") and asked.is_last_round):
        return None
    return date in f"this now {asked.round} {_NUMBERED.get(asked.round)}".split()
