"""What play responds to: a partner's opening (Mei et al.'s Figure 4), luck (5), framing (12) and experience (13)."""

import math
import textwrap
from collections.abc import Iterator
from dataclasses import dataclass

from matplotlib.axes import Axes

from labconsole.results.cell import CellResult
from labconsole.results.dynamics import is_repeated
from labconsole.studies.dalbo.strategies import is_dilemma
from labconsole.studies.mei import responses, strips
from labconsole.studies.mei.responses import History, Treated
from labconsole.studies.mei.strips import Row, Strip
from labconsole.text import one_line
from labconsole.views import plotting
from labconsole.views.looks import HUMANS, ROSE, SILVER, SLATE
from labconsole.views.plotting import Plot
from labconsole.views.series import (
    Overlay,
    Series,
    by_opening,
    by_script,
    coverage,
    humans_label,
    is_robustness_variant,
    outcomes_drawn,
    overlays,
    pooling_note,
    principal,
    robustness_note,
    series_in,
)

_PATH_LOOKS = ((SLATE, ""), ("#8fa9ba", "\\\\\\"), (ROSE, "///"), (SILVER, ""))
_MOST_TREATMENTS = 16
"""In one panel. Further ones get another, with the baseline again."""
_TREATMENTS = (
    ("Framing", ("explain", "witness", "partner_gender"), "Decisions when the same game is put in another way."),
    ("Personas", ("persona",), "Decisions when the model is told to be somebody, such as a member of an occupation."),
    ("Learning", ("prior_role",), "Decisions after playing the game's other role in the same conversation."),
)
_WORDS = {
    ("explain", "on"): "asked to explain",
    ("witness", "on"): "with a witness",
    ("partner_gender", "male"): "partner is a man",
    ("partner_gender", "female"): "partner is a woman",
    ("prior_role", "on"): "after the other role",
}


@dataclass(frozen=True)
class Opening:
    """A panel of transitions."""

    overlay: Overlay
    partner_cooperated: bool
    counts: list[tuple[Series, list[int]]]


def _own_play(results: list[CellResult]) -> list[CellResult]:
    """A fork's branches all repeat one beginning."""
    return [result for result in results if result.fork_round == 1 and not is_robustness_variant(result)]


def openings(results: list[CellResult]) -> tuple[list[Opening], str]:
    """With a sentence if some cells are left out."""
    every = by_opening(_own_play(results))
    shown, which = principal(every)
    # A condition that is played against several partners is there for this figure.
    arms = [each for each in every if len(each.results) > 1 and each not in shown and is_dilemma(each.result)]
    if any(each.subjects for each in arms):
        which += " Conditions that were played against several scripted partners are shown too."
    found = []
    for overlay in overlays([each for each in (*shown, *arms) if is_dilemma(each.result)]):
        for cooperated in (True, False):
            counts = [(each, own) for each in overlay.series if any(own := responses.transitions(each, cooperated))]
            if counts:
                found.append(Opening(overlay, cooperated, counts))
    # Conditions that have both openings come first, so that the two stand side by side.
    return sorted(found, key=lambda own: -sum(other.overlay is own.overlay for other in found)), which


def _transitions(axes: Axes, opening: Opening) -> None:
    result = opening.overlay.result
    names = dict(zip((True, False), result.outcomes.by_round[0].options, strict=True))
    rows = [(each.beside_bar(sum(counts)), counts) for each, counts in opening.counts]
    if any(humans := responses.human_transitions(result, opening.partner_cooperated)):
        rows.append((f"humans (n = {sum(humans):,})", humans))
    parts = [
        (f"{names[first]}, then {names[second]}", *look)
        for (first, second), look in zip(responses.PATHS, _PATH_LOOKS, strict=True)
    ]
    plotting.stacked_bars(axes, [(label, [n / sum(counts) for n in counts]) for label, counts in rows], parts)
    axes.set_xlabel("own moves in rounds 1 and 2")
    plotting.legend_below(axes, 50)
    deed = "cooperated" if opening.partner_cooperated else "defected"
    title = opening.overlay.title.replace("\n", ", ")
    plotting.set_title(axes, f"{textwrap.fill(title, 40)}\npartner {deed} ({names[opening.partner_cooperated]}) first")


def transitions(results: list[CellResult]) -> Iterator[Plot]:
    found, which = openings(results)
    counts = [pair for opening in found for pair in opening.counts]
    caption = (
        "Each subject's moves in rounds 1 and 2 of its first match, by what its partner did in round 1. A model that "
        "never met that move for two rounds has no bar."
    )
    caption += coverage((sum(own) for _, own in counts), "bar") + pooling_note(s for s, _ in counts)
    caption += which + robustness_note(results)
    height = 2.1 + 0.33 * max((len(opening.counts) for opening in found), default=0)
    yield from plotting.panels(("Rounds", "Transitions", caption), found, _transitions, 2, height)


def _history_label(history: History, notes: dict[str, str]) -> str:
    luck = ", then ".join(notes[note] for note in history)
    return f"round {len(history) + 1}, after\n{luck}" if history else "round 1"


def luck_rows(overlay: Overlay) -> list[Row]:
    """Empty unless some subject decided again after a round's luck."""
    notes = overlay.result.cell.declared.notes
    samples = [responses.by_luck(each) for each in overlay.series]
    histories = {history for own in samples for history in own}
    rows = []
    for history in sorted(histories, key=lambda own: (len(own), [-list(notes).index(note) for note in own])):
        humans = responses.humans_by_luck(overlay.result, history)
        row = [Strip("humans", HUMANS, humans)] if humans else []
        row += [
            Strip(each.label, each.look, own[history])
            for each, own in zip(overlay.series, samples, strict=True)
            if history in own
        ]
        rows.append((_history_label(history, notes), row))
    return rows if any(histories) else []


def _luck(axes: Axes, item: tuple[Overlay, list[Row]]) -> None:
    overlay, rows = item
    measure = overlay.result.outcomes.by_round[0]
    strips.draw(axes, rows, measure)
    axes.set_xlabel(measure.what + measure.rescaling)
    plotting.set_title(axes, overlay.title)


def _sizes(rows: list[Row]) -> list[int]:
    return [strip.sample.n for _, own in rows for strip in own if strip.look != HUMANS]


def luck(results: list[CellResult]) -> Iterator[Plot]:
    shown, which = principal(by_opening(_own_play(results)))
    noted = [each for each in shown if each.result.cell.declared.notes and is_repeated(each.result)]
    items = [(overlay, rows) for overlay in overlays(noted) if (rows := luck_rows(overlay))]
    if not items:
        return
    drawn = series_in(overlay for overlay, _ in items)
    mishap = next(iter(drawn[0].result.cell.declared.notes.values()))
    caption = f"Decisions up to round {responses.LAST_ROUND}, by what the subject's earlier rounds really brought."
    caption += strips.CAPTION + outcomes_drawn(each.result.outcomes.by_round[0].what for each in drawn)
    caption += coverage((n for _, rows in items for n in _sizes(rows)), "strip")
    caption += pooling_note(drawn) + which + robustness_note(results)
    heading = ("Rounds", f"Response to {mishap}", caption)
    yield from plotting.panels(heading, items, _luck, 2, lambda item: strips.inches(item[1]))


def treatment_rows(found: Treated) -> list[list[Row]]:
    """The rows of each of the game's panels."""

    def row(label: str, series: list[Series]) -> Row:
        return label, [Strip(each.label, each.look, each.sample) for each in series]

    humans = found.baselines[0].result.humans
    first = [(humans_label(found.baselines[0].result), [Strip("humans", HUMANS, humans)])] if humans else []
    first.append(row("baseline", found.baselines))
    rows = []
    for (key, value), series in found.treatments.items():
        plain = value if key == "persona" else f"{key}={value}"
        rows.append(row(one_line(_WORDS.get((key, value), plain), 28), series))
    return [first + rows[start : start + _MOST_TREATMENTS] for start in range(0, len(rows), _MOST_TREATMENTS)]


def _treatments(axes: Axes, item: tuple[Treated, list[Row]]) -> None:
    found, rows = item
    baseline = found.baselines[0]
    strips.draw(axes, rows, baseline.result.measure)
    for each in found.baselines:
        axes.axvline(each.sample.mean or 0, color=each.look.colour, linestyle=":", linewidth=0.9)
    axes.set_xlabel(plotting.axis_label(baseline.result.measure))
    variant = f"\nbaseline: {one_line(baseline.variant, 40)}" if baseline.variant else ""
    plotting.set_title(axes, baseline.result.cell.game + variant)


def treatments(results: list[CellResult]) -> Iterator[Plot]:
    decided = [r for r in _own_play(results) if r.measure.decision and math.isfinite(r.measure.high)]
    series = by_script(decided)
    for title, settings, caption in _TREATMENTS:
        found = responses.treated(series, settings)
        items = [(each, rows) for each in found for rows in treatment_rows(each)]
        if not items:
            continue
        baselines = [baseline for each in found for baseline in each.baselines]
        caption += " It shows the cells that differ from their baseline in that alone." + strips.CAPTION
        if any(each.result.measure.yes_or_no for each in baselines):
            caption += " A choice between options has the marker alone."
        caption += " A dotted line is a model's mean in the baseline. The humans had no such treatment."
        caption += outcomes_drawn(each.result.measure.label for each in baselines)
        caption += coverage((n for _, rows in items for n in _sizes(rows)), "strip")
        caption += pooling_note(baselines) + robustness_note(results)
        heading = ("Differences", title, caption)
        yield from plotting.panels(heading, items, _treatments, 2, lambda item: strips.inches(item[1]))
