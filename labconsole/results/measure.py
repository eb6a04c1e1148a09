"""An outcome as one cell measures it: which numbers, from which rounds, in which units."""

import math
import re
from dataclasses import dataclass, replace
from typing import Literal

from labconsole import text
from labconsole.games.declaration import Decision, Horizon, Kind, Outcome
from labconsole.games.spaces import Allocation, Amount, Options, Value
from labconsole.humans.baselines import FIRST, round_table
from labconsole.stats.turing import Scale

FIRST_DECISION, MEAN, LAST, PAYOFF = "first", "mean", "last", "payoff"
# first, mean, last, round:3, mean:2-5, mean:2-, and each after a decision's name, as in punish:last
_SELECTOR = re.compile(r"(?:(.+?):)??(first|last|mean|round:(\d{1,4})|mean:(\d{1,4})[-–](\d{0,4}))")


@dataclass(frozen=True)
class Measure:
    name: str
    """What `--outcome` calls it."""
    what: str
    kind: Kind
    low: float
    high: float
    source: Literal["rounds", "last round", "payoff", "score"]
    when: str = ""
    first_round: int = 1
    last_round: float = math.inf
    decision: Decision | None = None
    yes_or_no: bool = False
    money: bool = False
    stake: float = 1
    """What a sum of money is divided by before it is compared."""
    humans: str = ""
    """The table of human data that holds it."""
    plain: str = ""

    @property
    def options(self) -> tuple[str, ...]:
        """Where each subject has one of them."""
        space = self.decision.space if self.decision and self.yes_or_no else None
        return space.labels if isinstance(space, Options) else ()

    @property
    def scale(self) -> Scale:
        return Scale(0, 1, 2) if self.yes_or_no else Scale(self.low, self.high)

    @property
    def digits(self) -> int:
        if self.source == "score":
            small = self.high - self.low <= 2 or (self.kind == "index" and self.low == 0)
            return 3 if small and not self.money else 2
        return 3 if self.kind == "share" else 2

    @property
    def rescaling(self) -> str:
        return f", rescaled by 1/{self.stake:g}" if self.stake != 1 else ""

    @property
    def label(self) -> str:
        return f"{self.what}, {self.when}" if self.when else self.what

    @property
    def spoken(self) -> str:
        """The label, in a sentence."""
        return self.plain or self.label

    def code(self, value: Value) -> float:
        """A decision or a score as a number. The first option is 1."""
        space = self.decision.space if self.decision else None
        if isinstance(space, Options):
            return float(value == space.labels[0].lower())
        if isinstance(space, Allocation):
            return value[0]
        return value if self.stake == 1 else round(value / self.stake, 9)

    def show(self, value: float | None) -> str:
        if self.kind == "share":
            return text.percent(value, 1)
        if value is not None and self.money:
            return f"{'-' if round(value, 2) < 0 else ''}${abs(value):,.2f}"
        return text.fixed(value, self.digits)


NOTHING = Measure(FIRST_DECISION, "no numeric decision", "amount", 0, 1, "score")


def is_numeric(decision: Decision) -> bool:
    return isinstance(decision.space, Amount | Options | Allocation)


def of_outcome(outcome: Outcome, stake: float) -> Measure:
    stake = stake if outcome.money else 1
    return Measure(
        outcome.name,
        outcome.label,
        outcome.kind,
        outcome.low / stake,
        outcome.high / stake,
        "score",
        yes_or_no=outcome.yes_or_no,
        money=outcome.money,
        stake=stake,
        humans=outcome.humans or outcome.name,
        plain=outcome.plain,
    )


def of_payoff(horizon: Horizon, each_round: bool, stake: float) -> Measure:
    when = f"total of {_rounds(1, horizon.rounds)}" if each_round and horizon.repeats else ""
    last = horizon.rounds or math.inf
    return Measure(PAYOFF, "payoff", "amount", -math.inf, math.inf, "payoff", when, 1, last, money=True, stake=stake)


def of_decision(decision: Decision, stake: float, in_parts: bool) -> Measure:
    """Over every round. `in_parts` says that a seat makes several in one round."""
    space = decision.space
    measure = Measure(MEAN, decision.label, "amount", 0, 1, "rounds", decision=decision)
    if isinstance(space, Options):
        of = "" if decision.label in ("answer", "choice", "response") else f" as {decision.label}"
        measure = replace(measure, what=f"share of {space.labels[0]}{of}", kind="share", yes_or_no=not in_parts)
    elif isinstance(space, Allocation):
        measure = replace(measure, high=space.total)
    elif isinstance(space, Amount):
        stake = stake if space.money else 1
        high = round(space.high / stake, 9)
        measure = replace(measure, low=space.low / stake, high=high, money=space.money, stake=stake)
        if in_parts:
            measure = replace(measure, what=f"{decision.label} (mean within a round)")
    return measure


def parse_selector(name: str) -> tuple[str, str] | None:
    """(the decision's name or nothing, which rounds)."""
    match = _SELECTOR.fullmatch(name)
    return (match[1] or "", match[2]) if match else None


def over_rounds(whole: Measure, name: str, which: str, horizon: Horizon, main: bool) -> Measure | None:
    """The decision in the rounds that `which` names; None where the game has no such rounds."""
    match = _SELECTOR.fullmatch(which)
    assert match and whole.decision
    start, end = whole.decision.first_round, whole.decision.last_round or horizon.rounds
    if which == LAST and end is None:
        return replace(whole, name=name, source="last round", when="each subject's last round")
    first: int = start
    last: int | None = end
    if which == FIRST_DECISION:
        last = start
    elif which == LAST:
        first = end or start
    elif match[3]:
        first = last = int(match[3])
    elif match[4]:
        first, last = int(match[4]), int(match[5]) if match[5] else end
    if not start <= first <= (math.inf if last is None else last) <= (end or math.inf):
        return None
    measure = replace(whole, name=name, first_round=first, last_round=last or math.inf)
    if first != last:
        measure = replace(measure, yes_or_no=False, when=f"mean of {_rounds(first, last)}")
    elif horizon.repeats:
        measure = replace(measure, when=f"round {first}")
    if isinstance(whole.decision.space, Allocation):
        return measure  # People faced other budget lines. Their tables of a round hold the CCEI up to it.
    if horizon.by_match:
        return _through_matches(measure, horizon, main, whole_span=(first, last) == (start, end))
    return replace(measure, humans=_human_table(whole.decision, first, last, main))


def _human_table(decision: Decision, first: int, last: int | None, main: bool) -> str:
    if last is None:
        return ""
    if main and first == last == decision.first_round:
        return FIRST
    rounds = f"round {first}" if first == last else f"mean {first}-{last}"
    return rounds if main else f"{decision.name} {rounds}"


def _through_matches(measure: Measure, horizon: Horizon, main: bool, whole_span: bool) -> Measure:
    """Only the opening round is the same round of the same match for everyone, and so has humans."""
    if measure.last_round != 1:
        return measure if whole_span else replace(measure, when=f"{measure.when}, counted through all matches")
    if not horizon.first_match:
        return replace(measure, when="round 1 of each subject's first match here")
    humans = round_table(1, horizon.first_match) if main else ""
    return replace(measure, when=f"round 1 of match {horizon.first_match}", humans=humans)


def _rounds(first: int, last: int | None) -> str:
    if last is not None:
        return f"rounds {first} to {last}"
    return "the rounds played" if first <= 1 else f"the rounds played from {first} on"
