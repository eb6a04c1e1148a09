"""Findings in plain words. Each says which outcome, rounds and subjects it covers."""

import math

from labconsole.results.cell import CellResult
from labconsole.results.comparisons import Comparison
from labconsole.results.measure import Measure
from labconsole.stats.compare import ALPHA
from labconsole.stats.sample import Sample
from labconsole.stats.turing import ENOUGH_FOR_A_VERDICT, Shares, Turing
from labconsole.text import capitalised, count, fixed, money, percent

_SPELLED_OUT = {
    "model": "the model",
    "class": "the class",
    "simulated": "the simulated player",
    "opponent": "your opponent",
}


def spelled_out(name: str) -> str:
    """A series' name, as a sentence has it."""
    return _SPELLED_OUT.get(name, name)


def shown(measure: Measure, value: float | None) -> str:
    return percent(value) if measure.kind == "share" else measure.show(value)


def tick(measure: Measure, value: float) -> str:
    """As short as it can be."""
    if measure.kind == "share":
        return f"{round(value * 100, 1):g}%"
    return money(round(value, 3)) if measure.money else f"{round(value, 3) + 0:,.3f}".rstrip("0").rstrip(".")


def _at_most(share: float) -> str:
    """Rounded down, so that "more than 100%" is never said of 99.7%."""
    return f"{math.floor(share * 100 + 1e-9)}%"


def standing(value: float, people: Sample, more: str = "more", less: str = "less") -> str:
    """As in "more than 62% of 13,232 people, and the same as 30%"."""
    below = int(people.counts[people.values < value - 1e-9].sum()) / people.n
    above = int(people.counts[people.values > value + 1e-9].sum()) / people.n
    word, share = (more, below) if below >= above else (less, above)
    said = f"{word} than {_at_most(share)} of {people.n:,} people"
    return f"{said}, and the same as {1 - below - above:.0%}" if 1 - below - above >= 0.05 else said


def average(result: CellResult, measure: Measure, sample: Sample, who: str) -> str:
    assert sample.mean is not None
    people, their_mean = result.humans_for(measure), result.human_mean(measure)
    theirs_in = f" in {result.humans_when(measure)}" if result.humans_when(measure) else ""
    if measure.options:
        when = f"In {measure.when}, " if measure.when else ""
        first, hits = measure.options[0], round(sample.mean * sample.n)
        chose = f"{first} in {hits:,} of {sample.n:,} plays"
        if sample.n == 1 and (hits or len(measure.options) == 2):
            chose = measure.options[0 if hits else 1]
        theirs = "" if their_mean is None else f" {percent(their_mean)} of people chose {first}."
        return capitalised(f"{when}{who} chose {chose}.{theirs}")
    what, value = capitalised(measure.spoken + measure.rescaling), shown(measure, sample.mean)
    if sample.n == 1 and people:
        return f"{what}: {value} for {who}, {standing(sample.mean, people)}{theirs_in}."
    own = f"{value} for {who}" if sample.n == 1 else f"{who} averaged {value} over {sample.n:,} plays"
    return (
        f"{what}: {own}."
        if their_mean is None
        else f"{what}: {own}, and people {shown(measure, their_mean)}{theirs_in}."
    )


def beside(measure: Measure, sample: Sample, who: str) -> str:
    """Of a second series, after the sentence that named the outcome."""
    if measure.options:
        hits = round((sample.mean or 0) * sample.n)
        return capitalised(f"{who} chose {measure.options[0]} in {hits:,} of {count(sample.n, 'play')}.")
    if sample.n == 1:
        return f"It was {shown(measure, sample.mean)} for {who}."
    return capitalised(f"{who} averaged {shown(measure, sample.mean)} over {sample.n:,} plays.")


def taken_for_human(test: Shares) -> float:
    """How often a judge who picks the more usual of two choices picks this one. A tie is a toss of a coin."""
    return test.win + test.tie / 2


def turing(test: Turing, who: str) -> str:
    fooled = f"a judge takes {who} for the human {percent(taken_for_human(test))} of the time."
    if test.passes_wang is None:
        return f"{capitalised(fooled)} A verdict needs {ENOUGH_FOR_A_VERDICT} plays, and there are {test.n}."
    verdict = {
        2: "It passes for a person",
        1: "It is on the edge of passing for a person",
        0: "It does not pass for a person",
    }
    return f"{verdict[bool(test.passes_wang) + bool(test.passes_mei)]}: {fooled}"


JUDGE = "The judge sees its choice and a real person's, and picks the one that is more usual among people."


def _gap(measure: Measure, size: float) -> str:
    return fixed(abs(size) * 100, 1) if measure.kind == "share" else measure.show(abs(size))


def _way(size: float) -> str:
    return "lower" if size < 0 else "higher"


def difference(comparison: Comparison, own: str, other: str) -> str:
    """Empty where it was not tested."""
    test, measure = comparison.test, comparison.measure
    if test is None:
        return ""
    what = capitalised((measure.plain or comparison.label) + measure.rescaling)
    unit = " percentage points" if measure.kind == "share" else ""
    gap = f"{_gap(measure, test.difference)}{unit} {_way(test.difference)} for {own} than for {other}"
    if not test.difference:
        gap = f"the same for {own} as for {other}"
    if test.low == test.high:
        return f"{what}: {gap}, with no variation in either."
    if test.low > 0 or test.high < 0:
        ends = " to ".join(_gap(measure, end) for end in sorted((test.low, test.high), key=abs))
    else:
        ends = f"{_gap(measure, test.low)} lower to {_gap(measure, test.high)} higher"
    doubt = ""
    if test.difference and (test.p >= ALPHA or test.low <= 0 <= test.high):
        doubt = " That could be chance."
    elif test.difference and (comparison.p_holm or 0) >= ALPHA:
        doubt = " Among this many comparisons, that could be chance."
    return f"{what}: {gap} (95% interval {ends}).{doubt}"


def left_unsaid(number: int, noun: str) -> list[str]:
    return [f"The tables have {count(number, f'more {noun}')}."] if number > 0 else []
