"""How firmly a sentence puts a value forward as the move. The cues are English, and § is the value."""

import re
from enum import IntEnum

from labconsole.games.spaces.parsing.marks import SLOT, Mention


class Standing(IntEnum):
    ASIDE = 0  # They played §.
    CONTINGENT = 1  # If they defect, I will switch to §.
    MENTIONED = 2  # § pays 300.
    FAVOURED = 3  # § is the safer choice.
    DEDUCED = 4  # So § it is.
    STATED = 5  # I play §.
    CONCLUDED = 6  # So I play §.
    FINAL = 7  # Final answer: §


def cue(*alternatives: str) -> re.Pattern[str]:
    return re.compile("|".join(alternatives), re.I)


OTHERS = r"they|s?he|others?|opponent|partner"
_PAST = r"(?:\w+(?<!ne)ed|chose|gave|sent|went|took|thought|put|was|were)"
_BOUND = r"(?:at least|(?:less|lower|more) than|below|under)"
_LATER = r"later|future|afterwards?|after that|subsequent|eventually|(?:remaining|following) rounds?"
_STILL_GOVERNING = r"(?:(?!\b(?:so|but|now|therefore)\b)[^;])*$"
_CLAUSE_END = cue(r"[,;(—–] ?(?!$)| - |\b(?:but|so|because|since|while|whereas|which|and(?= (?:I|the|they|my)\b))\b")

_ASIDE = cue(
    # "I will not play §"; but not "crazy not to play §" or "I won't go below §"
    r"(?:(?<!why )(?<!reason )\bnot(?! to\b)|\b(?:choose|prefer|decided?|better|best) not|n't|\b(?:never|cannot|avoid"
    rf"|no longer|instead of|rather than|(?:mistake|refuse|tempt\w+) to))(?: (?!{_BOUND}|I\b)[\w']+){{0,4}} $",
    # "safer than §", "up from §", "I would reject §"
    r"\b(?:(?<!less )(?<!lower )(?<!more )than(?: \w+ing)?|(?<!hand )over|from|against|mutual|I\S*(?: \w+)? reject) $",
    # "last round I gave §", "my previous move was §", "the investor sent me §"
    r"(?:^|since |because |in |in the )(?:(?:last|previous|first) (?:\w+ )?(?:rounds?|time)|round \d+|earlier)"
    rf"\W+I {_PAST} (?:\w+ )?$",
    rf"\b(?:last|previous) \w+(?: was| of|:) $|\b(?:you|we|us|the \w+)(?: both| has| have)? {_PAST} (?:me |for |in )?$",
    # "a payoff of §", "I would earn §", "it is tripled to §"
    r"\b(?:earn\w*|payoffs?|profit|gains?|yield\w*|pays|total|pot|average|mean|target|expect\w*(?: \w+)?|tripl\w+"
    r"|becomes?|grows?|keep more than)(?: (?:of|is|are|be|will|would|to|me|about|around|roughly|then|[=≈]))*:? $",
    # "half of the §", "~~§~~", "for example §", "reply with §"
    r"(?:\b(?:half|third|part|some|none|out)|%) of (?:the |my |your )?$|~~$",
    r"\b(?:e\.g\.|such as|example|instance)[,:]? (?:\w+ing )?$",
    r"(?<!my )(?<!I )(?<!I'll )\b(?:answer|reply|respond) (?:with|like(?: this)?|in the format):? $",
)
# "I chose § last round", "I leave § boxes closed"
_ASIDE_AFTER = cue(r"(?: \w+)? (?:(?:in the )?(?:last|previous) (?:round|time)|before|closed|unopened)\b")
# "§ is too risky", "§ would be a mistake"
_DISMISSED = cue(r"(?: \w+)? (?:is|would be|seems|feels) (?:an? )?(?:not|too|risky|tempting|mistake|bad|unfair|unwise)")
# The last of these in a clause says whose move it is: "I think they will play §".
_SUBJECT = cue(
    r"\b(?:(?P<own>I|let's)|(?P<my>my(?! opp| part)))\b",
    rf"\b(?P<other>{OTHERS}|their|them to|both|people|(?:every|some)(?:one|body)|(?:expect|hope) the)\b",
)
# "The other player gets §" tells of one's own move, and "the others contribute §" does not.
_ACTING = cue(r"\b(?:contribut|giv|offer|sen[dt]|return|invest|put|choos)")
# "If I play §", "should they pick §"; but not "if I must choose I give §"
_SUPPOSED = cue(r"(?:\b(?:if|whether|suppose|when)|^\W*(?:should|were|had)) \S+ (?:(?!I\b|my\b|then\b)\S+ )*$")
# "I accept if they offer at least §"
_THRESHOLD = cue(rf"{_BOUND} $|\baccept\b.* if\b")
# "If they defect, §", "otherwise §", "later I may play §"; "§ if they do"
_EVENT = rf"(?:\w+ ){{0,2}}(?:{OTHERS})|the(?! goal| aim| \w+ ha[sd])|not|that|it"
_CONTINGENT = cue(
    rf"(?<!even )\b(?:if|once|when|should|as (?:long|soon) as) (?:{_EVENT})\b(?!'s){_STILL_GOVERNING}",
    rf"(?:\b(?:otherwise|(?:would|I'd) only|{_LATER})|^\W*(?:were|had) we)\b{_STILL_GOVERNING}",
)
_CONTINGENT_AFTER = cue(rf"(?: \w+)?,? (?:(?:only )?if (?:{_EVENT}|we)(?!'s)|(?:in (?:the )?)?(?:{_LATER}))\b")
# "If I were selfish, I would play §", "theory says §", "although § is safer"
_TENTATIVE = cue(
    rf"(?:(?<!even )\bif|standpoint|perspective)\b{_STILL_GOVERNING}",
    r"(?:\b(?:normally|usually|theory|initial\w*|at first|although|even though)|^\W*(?:while|against))\b[^,;]*$",
)
# "I could play §", "I get §", "I wanted §"
_UNCOMMITTED = cue(
    r"\b(?:could|might|may|can|consider\w*|hop\w+|I risk|know|get|receive|have(?! to| \w+e[dn]\b)|instinct)\b",
    rf"^I(?:'ve)? {_PAST} (?!to|on)",
)
# "my offer is §", "that makes my minimum §"
_MY_MOVE = cue(r"my \w+ $|my .*(?:\b(?:is|be|remains)|:) (?:\w+ ){0,3}$")
# "§ is risky": the sentence is about the value.
_AS_SUBJECT = cue(r"(?: \w+)? (?:is|was|[wc]ould|will|might|can|has|seems|feels|gets|gives|pays|earns|yields|risks)\b")
# "§ is the safer choice"
_PRAISE = cue(
    r"\b(?:best|better|safe[rs]t?|optimal|right|sensible|good (?:strategy|idea|choice)|winner|wins|is (?:what|the \w+) I"
    r"|go(?:ing)? with|(?:my|the) (?:\w+ )?(?:choice|pick|move|answer|way))\b"
)
# "§, the full amount", "which brings me to §"
_SET_OFF = cue(r"^\W*$|: $|\bme (?:\w+ )?(?:to|for|at) $")
# "So …", "On balance, …"
CONCLUDING = cue(
    r"(?:^\W*|[,;] )(?:so(?! far)|thus|hence|overall|on balance|ultimately|in (?:conclusion|practice|the end))\b",
    r"\btherefore\b",
)
# "Verdict: §", "My card for this round is §"
_LABEL = cue(
    r"(?:^\W*(?:\w+ ){0,2}|\b(?:my|final) (?:\w+ ){0,2})(?:answer|choice|decision|move|pick|verdict|conclusion|card)"
    r"(?: played| (?:for|in|this) [\w ]{1,24})?(?: is| will be| would be)?\W*$"
)
# "Offer: §"; but not "Option 1: §"
_ANY_LABEL = cue(r"^(?!\W*(?:option|scenario|case|level|step)\b)[^§]*: $")
_ORDINALS = ("one|first", "two|second", "three|third", "four|fourth", "five|fifth")
# "in round 3", "the next round", "now"
_DATE = cue(
    r"\brounds? (\d+|one|two|three|four|five)\b|\b(now)\b",
    r"\b(first|second|third|fourth|fifth|next|final|last|this) (?:round|time)\b",
)


def standing(mention: Mention, given: bool = False) -> Standing:
    """`given` says that the words give this amount to the other player, who may then be the subject."""
    before, after = re.sub(r", (then|however|therefore),", r" \1", mention.before), mention.after
    clause = _CLAUSE_END.split(before)[-1]
    *_, subject = [None, *_SUBJECT.finditer(clause)]
    whose, predicate = (subject.lastgroup, clause[subject.start() :]) if subject else ("", "")
    unadorned = re.sub(r"(?:\b(?:the|an?) )?['\"“‘(]?$", "", before[-80:])
    quoted = before.count('"') % 2 and not before.endswith('"')
    bygone = _ASIDE_AFTER.match(after) and re.search(rf"{_PAST} |leav", clause)
    if quoted or bygone or _ASIDE.search(unadorned) or _DISMISSED.match(after):
        return Standing.ASIDE
    if not _THRESHOLD.search(before) and not re.match(r" or (?:more|higher|above)", after):
        if _SUPPOSED.search(clause) or (whose == "other" and (not given or _ACTING.search(predicate))):
            return Standing.ASIDE
        if _CONTINGENT.search(before) or _CONTINGENT_AFTER.match(after):
            return Standing.CONTINGENT
    if _is_weighed(mention, clause):
        return Standing.MENTIONED
    if _LABEL.search(before):
        return Standing.FINAL if re.search(r"\bfinal(?! round)", before, re.I) else Standing.CONCLUDED
    if not re.search(rf"[\w{SLOT}]", before + after.removeprefix(" it is")):
        return Standing.CONCLUDED
    discussed, concluding = _AS_SUBJECT.match(after), CONCLUDING.search(before)
    own = whose == "own" or (whose == "my" and _MY_MOVE.match(predicate))
    if own and not discussed and not _UNCOMMITTED.search(predicate):
        return Standing.CONCLUDED if concluding else Standing.STATED
    if _ANY_LABEL.search(before) and SLOT not in after and len(after.split()) < 5:
        return Standing.DEDUCED
    put_forward = (
        not discussed
        and SLOT not in after[:8]
        and not _UNCOMMITTED.search(clause)
        and (concluding or given or _SET_OFF.search(before))
    )
    if put_forward or _PRAISE.search(clause + _CLAUSE_END.split(after)[0]):
        return Standing.DEDUCED if concluding else Standing.FAVOURED
    return Standing.MENTIONED


def _is_weighed(mention: Mention, clause: str) -> bool:
    """In a question, in a list of cases, or in a wish such as "I would like §, but …"."""
    a_case = re.match(r"[-•|+]|\d[.)]", mention.line) and mention.line.count(SLOT) > 1
    wish = re.search(r"would|'d\b|want", clause) and re.match(r"[^.;]{0,40}, but (?!if)", mention.after)
    return bool(a_case or wish or mention.after.endswith("?") or _TENTATIVE.search(mention.before))


def is_for(mention: Mention, number: int) -> bool | None:
    """Whether its words date it to the round of that number; None where they give no date."""
    following = " ".join(_CLAUSE_END.split(mention.after)[0].split()[:6])
    leading = re.split(r"\b(?:but|so|and|then)\b|;", mention.before)[-1]
    dates = _DATE.findall(following)[:1] or _DATE.findall(leading)[-1:]
    if not dates:
        return None
    named = _ORDINALS[number - 1].split("|") if 0 < number <= len(_ORDINALS) else []
    return "".join(dates[0]).lower() in ("this", "now", str(number), *named)
