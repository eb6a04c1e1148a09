"""The slides that any game has, from what it declares: the class beside the model and the published people."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from statistics import fmean

from labconsole.games.declaration import same_role
from labconsole.games.spaces import Amount, Options
from labconsole.results import dynamics
from labconsole.results import measure as measures
from labconsole.results.activities import Treatment
from labconsole.results.blind import guesses
from labconsole.results.cell import CellResult
from labconsole.results.measure import Measure
from labconsole.results.subjects import Subject
from labconsole.stats.compare import ALPHA
from labconsole.stats.sample import Sample
from labconsole.text import capitalised, count, listed, one_line, p_value, percent
from labconsole.views import sentences
from labconsole.views.axes import Axis, around
from labconsole.views.bar_charts import Bar, Marks, Series
from labconsole.views.cell_panels import axis_of
from labconsole.views.class_tables import left_out
from labconsole.views.ink import BENCHMARK, YOU, ink_of
from labconsole.views.line_charts import Curve, Stroke
from labconsole.views.sentences import shown, spelled_out
from labconsole.views.slides.slide import Bars, Curves, Histograms, Slide

CLASS, PEOPLE = "class", "people"
_LONGEST_TAB = 18
_SETTING = re.compile(r"`(.*?)`")
_PLURALS = {"round": "rounds", "match": "matches"}
_STROKES: dict[str, Stroke] = {CLASS: "thick", PEOPLE: "thin"}


def model_name(treatment: Treatment) -> str:
    return "model" if treatment.model is None or treatment.model.kind == "model" else "simulated"


def sides(treatment: Treatment) -> list[tuple[str, list[Subject]]]:
    return [(CLASS, treatment.students), (model_name(treatment), treatment.models)]


def about_the_model(treatment: Treatment) -> str:
    own, who = treatment.models_own, capitalised(spelled_out(model_name(treatment)))
    if treatment.model is None:
        return ""
    said = [] if treatment.model.kind == "model" else [f"{who} is not a language model."]
    seats = len(own.cell.players) if own and treatment.mode != "alone" else 0
    if seats:
        said.append(f"{who} played copies of itself{f', in groups of {seats}' if seats > 2 else ''}.")
    return " ".join(said)


def _note(treatment: Treatment, result: CellResult, drawn: list[str]) -> str:
    """Who the series that are drawn are."""
    said, tables = [], result.reference.tables
    if PEOPLE in drawn and tables:
        rounds = f", who played {tables.rounds} rounds" if tables.rounds not in (0, result.cell.horizon.rounds) else ""
        if result.cell.declared.has("live") and result.cell.horizon.repeats:
            rounds = ", who played one round"
        said.append(f"People: {tables.n:,} {tables.who}{rounds}.")
        if result.cell.conditions.get("chat") and not tables.parameters.get("chat"):
            said.append("They could not talk.")
    if model_name(treatment) in drawn:
        said.append(about_the_model(treatment))
    if result.cell.stake != 1:
        said.append(f"Amounts are divided by the stake, {result.cell.stake:g}.")
    return " ".join(filter(None, said))


def _details(result: CellResult) -> list[str]:
    reference = result.reference
    source = f"Source: {reference.tables.source}." if reference.tables else ""
    return [
        _SETTING.sub(lambda name: name[1].replace("_", " "), each)
        for each in (*reference.caveats, reference.missing, source)
        if each
    ]


@dataclass
class Decided:
    """One of the game's decisions."""

    whole: Measure
    """Over every round."""
    result: CellResult
    """The cell whose people it can be compared with."""
    has_people: bool

    @property
    def first(self) -> Measure:
        main = self.has_people and self.whole is self.result.outcomes.main
        found = measures.over_rounds(self.whole, self.whole.what, "first", self.result.outcomes.horizon, main)
        assert found
        return found

    @property
    def word(self) -> str:
        """For a tab."""
        assert self.whole.decision
        words = self.whole.options[0] if self.whole.options else self.whole.what
        return capitalised(words if len(words) <= _LONGEST_TAB else self.whole.decision.name)


def decisions(treatment: Treatment) -> list[Decided]:
    """Those that are an amount or an option, in any role."""
    first, found = treatment.first, []
    for decision in [] if first.cell.declared.has("survey") else first.cell.declared.decisions:
        if isinstance(decision.space, Amount | Options):
            homes = [r for r in treatment.results if r.of_students and decision.name in r.outcomes.decisions]
            if homes:
                found.append(Decided(homes[0].outcomes.decisions[decision.name], homes[0], True))
            else:
                found.append(Decided(measures.of_decision(decision, first.cell.stake, False), first, False))
    return found


@dataclass
class _Spread:
    name: str
    mean: float
    sample: Sample | None
    when: str = ""


def _spreads(treatment: Treatment, measure: Measure, result: CellResult, has_people: bool) -> list[_Spread]:
    named = zip((CLASS, model_name(treatment)), treatment.sides(measure), strict=True)
    found = [_Spread(name, sample.mean, sample) for name, sample in named if sample.mean is not None]
    if found and has_people and (mean := result.human_mean(measure)) is not None:
        found.append(_Spread(PEOPLE, mean, result.humans_for(measure), result.humans_when(measure)))
    return found


def _figure(measure: Measure, spread: _Spread) -> str:
    size = f" (n = {spread.sample.n:,})" if spread.sample and spread.name != PEOPLE else ""
    return f"{shown(measure, spread.mean)}{size}"


def _averages(measure: Measure, spreads: list[_Spread]) -> str:
    """As in "the class $30.00, the model $50.00 and people $25.86"."""
    said = (f"{spelled_out(s.name)} {shown(measure, s.mean)}{f' (in {s.when})' if s.when else ''}" for s in spreads)
    return listed(said)


def _mean_bars(measure: Measure, spreads: list[_Spread]) -> list[Bar]:
    """Over the outcome's whole range, so that the bars of two treatments can be compared."""
    span = measure.high - measure.low
    return [Bar(s.name, (s.mean - measure.low) / span, _figure(measure, s), ink_of(s.name)) for s in spreads]


def distribution(
    treatment: Treatment, tab: str, measure: Measure, result: CellResult, has_people: bool = True, marks: Marks = ()
) -> Slide | None:
    spreads = _spreads(treatment, measure, result, has_people)
    if not spreads:
        return None
    what = f"Chose {measure.options[0]}" if measure.options else f"Average {measure.plain or measure.what}"
    when = f"{' in' if measure.first_round == measure.last_round else ','} {measure.when}" if measure.when else ""
    slide = Slide(tab, capitalised(measure.spoken), f"{what}{when}: {_averages(measure, spreads)}.")
    if len(measure.options) > 2:
        slide.shape = _each_option(treatment, measure)
    elif measure.yes_or_no:
        slide.shape = Bars([("", _mean_bars(measure, spreads))])
    else:
        space = measure.decision.space if measure.decision else None
        series = [Series(s.name, s.sample, f"mean {_figure(measure, s)}") for s in spreads if s.sample]
        slide.shape = Histograms(series, axis_of(measure), isinstance(space, Amount) and space.whole, marks)
    slide.note, slide.details = _note(treatment, result, [each.name for each in spreads]), _details(result)
    return slide


def _each_option(treatment: Treatment, measure: Measure) -> Bars:
    assert measure.decision
    groups: dict[str, list[Bar]] = {label: [] for label in measure.options}
    for name, subjects in sides(treatment):
        moves = (move for subject in subjects for move in subject.moves(measure.decision.name))
        chosen = [move.value for move in moves if move.round == measure.first_round]
        for label in measure.options if chosen else ():
            share = chosen.count(label.lower()) / len(chosen)
            groups[label].append(Bar(name, share, percent(share), ink_of(name)))
    return Bars([(one_line(label, 30), bars) for label, bars in groups.items()])


def first_round(treatment: Treatment, decided: Decided, marks: Marks = ()) -> Slide | None:
    return distribution(treatment, decided.word, decided.first, decided.result, decided.has_people, marks)


def by_round(treatment: Treatment, decided: Decided) -> Slide | None:
    """Each round; or, with several matches, the first of each."""
    measure, result, horizon = decided.whole, decided.result, decided.result.outcomes.horizon
    points: dict[str, dict[tuple[int, int], float]] = {}
    counts: dict[str, list[int]] = {}
    for name, subjects in sides(treatment):
        values = dynamics.values_by_round(subjects, measure).items()
        drawn = {place: own for place, own in values if not horizon.by_match or place[1] == 1}
        points[name] = {place: fmean(own) for place, own in drawn.items()}
        counts[name] = [len(own) for own in drawn.values()]
    places = sorted({place for own in points.values() for place in own})
    if len(places) < 2:
        return None
    if decided.has_people:
        means = {place: dynamics.humans_in(result, measure, *place)[0] for place in places}
        points[PEOPLE] = {place: mean for place, mean in means.items() if mean is not None}
    unit, index = ("match", 0) if horizon.by_match else ("round", 1)
    series = [
        Curve(name, [(place[index], mean) for place, mean in own.items()], _STROKES.get(name, "beaded"))
        for name, own in points.items()
        if own
    ]
    series = [Curve(each.name, each.points, each.stroke, _course(measure, each, unit, len(places))) for each in series]
    what = f"Share choosing {measure.options[0]}" if measure.options else f"Average {measure.what}"
    lead = f"{what}: {spelled_out(series[0].name)} {_from_and_to(measure, series[0], unit, counts[series[0].name])}."
    shape = Curves(series, Axis(places[0][index], places[-1][index], "{:g}".format), axis_of(measure))
    title = f"{what} by round" if unit == "round" else f"{what} in the first round of each match"
    note = _note(treatment, result, [each.name for each in series])
    return Slide(f"{decided.word} by {unit}", title, lead, shape, [], note, _details(result))


def _from_and_to(measure: Measure, curve: Curve, unit: str, counts: list[int]) -> str:
    """Where matches differ in length, the last point may rest on very few."""
    first, last = (f"{shown(measure, mean)} in {unit} {place:g}" for place, mean in (curve.points[0], curve.points[-1]))
    if counts[0] != counts[-1]:
        first += f" (n = {counts[0]})"
    last += f" (n = {counts[-1]})"
    return f"went from {first} to {last}" if len(curve.points) > 1 else f"had {last}"


def _course(measure: Measure, curve: Curve, unit: str, places: int) -> str:
    """For the legend. A curve that misses some rounds says which it has."""
    ends = " → ".join(shown(measure, mean) for _, mean in dict.fromkeys([curve.points[0], curve.points[-1]]))
    known = [f"{place:g}" for place, _ in curve.points]
    if len(known) == places:
        return ends
    which = f"{known[0]} to {known[-1]}" if len(known) > 2 else listed(known)
    return f"{ends} ({unit if len(known) == 1 else _PLURALS[unit]} {which})"


def headline(treatment: Treatment) -> Slide | None:
    """The game's own measure, where it has one."""
    first, own = treatment.first, treatment.first.outcomes.headline
    if len(own) != 1:
        return None
    slide = distribution(treatment, capitalised((own[0].plain or own[0].what).split(" (")[0]), own[0], first)
    meaning = next(outcome.meaning for outcome in first.cell.declared.outcomes if outcome.name == own[0].name)
    if slide and own[0].humans.startswith("round"):
        slide.note += f" Every figure is after {own[0].humans}."
    if slide and meaning:
        slide.lines.append(meaning)
    return slide


def outcomes(treatment: Treatment) -> Slide | None:
    """The means of whatever else the game declares."""
    first = treatment.first
    declared = [each for each in first.outcomes.own.values() if [each] != first.outcomes.headline]
    found = [(each, _spreads(treatment, each, first, True)) for each in declared]
    found = [(measure, spreads) for measure, spreads in found if spreads]
    if not found:
        return None
    groups = [(capitalised(measure.spoken), _mean_bars(measure, spreads)) for measure, spreads in found]
    lead = f"Average {found[0][0].spoken}: {_averages(*found[0])}."
    note = _note(treatment, first, [each.name for _, spreads in found for each in spreads])
    title = first.cell.declared.profile or "Outcomes"
    return Slide(title, title, lead, Bars(groups), [], note, _details(first))


def earnings(treatment: Treatment, among: Sequence[Treatment]) -> Slide | None:
    """Only where everyone has one role, and the class's groups are the size of the model's.

    The treatments of one game `among` which it is shown have one axis.
    """
    first, payoff = treatment.first, treatment.first.outcomes.payoff
    one_role = all(same_role(seat, first.cell.seat) for seat in first.cell.players)
    if payoff is None or not one_role or len(first.cell.players) == 1 or treatment.mode == "together":
        return None
    alike = [(each, each.first.outcomes.payoff) for each in among if each.first.cell.game == first.cell.game]
    values = [value for each, own in alike if own for sample in each.sides(own) for value in sample.values.tolist()]
    seen = around(values, (0 if min(values, default=0) >= 0 else -math.inf, math.inf), str)
    return distribution(treatment, "Earnings", replace(payoff, low=seen.low, high=seen.high), first)


def guessing(treatment: Treatment) -> Slide | None:
    found = guesses(treatment.results)
    if found is None:
        return None
    if not found.n:
        return Slide("Guesses", "No guess counts", "There is no guess to score.", None, left_out(found))
    model = spelled_out(model_name(treatment))
    rows = [
        Bar(CLASS, found.right / found.n, percent(found.right / found.n), YOU),
        Bar("chance", 0.5, "50%", BENCHMARK),
    ]
    beyond = found.p is not None and found.p < ALPHA
    verdict = "Tossing a coin would seldom give that." if beyond else "Tossing a coin could give that too."
    lead = (
        f"The class told {model} from a classmate in {found.right} of {count(found.n, 'guess', 'guesses')}. {verdict}"
    )
    had = {"model": model, "classmate": "a classmate"}
    lines = [f"Those who had {had[kind]}: {right} of {n} right." for kind, (right, n) in found.by_partner.items() if n]
    details = [f"Against chance: p = {p_value(found.p)} (binomial, two-sided)."]
    title = f"{found.right} of {found.n} guessed right"
    return Slide("Guesses", title, lead, Bars([("", rows)]), [*lines, *left_out(found)], "", details)


def turing(treatment: Treatment) -> Slide | None:
    own, name = treatment.models_own, model_name(treatment)
    test = own.turing if own and treatment.mode == "alone" else None
    if own is None or test is None or test.n < 2:
        return None
    shares = {name: sentences.taken_for_human(test), "a person": sentences.taken_for_human(test.human)}
    rows = [Bar(who, share, percent(share), ink_of(who if who == name else PEOPLE)) for who, share in shares.items()]
    title = f"Would {spelled_out(name)} pass for a person? (n = {test.n})"
    lead, details = sentences.turing(test, spelled_out(name)), [f"The test is of {own.measure.label}."]
    return Slide("Turing test", title, lead, Bars([("Taken for the human", rows)]), [], sentences.JUDGE, details)
