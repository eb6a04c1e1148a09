"""Panels about a whole cell, beside the humans."""

import math
from collections import Counter

from rich.text import Text

from labconsole import text
from labconsole.results import dynamics
from labconsole.results.measure import NOTHING
from labconsole.stats.sample import Sample
from labconsole.stats.turing import ENOUGH_FOR_A_VERDICT, Shares
from labconsole.views import drawing
from labconsole.views.cell_tables import verdict
from labconsole.views.drawing import HUMAN, OTHER, SUBJECT, Ink
from labconsole.views.panel import Panel, Scene


def decisions(scene: Scene) -> Panel | None:
    result, measure = scene.result, scene.result.measure
    if result.profile or measure is NOTHING or math.isinf(measure.high):
        return None
    own = scene.sample or result.sample
    series: list[tuple[Ink, str, Sample]] = [(SUBJECT, scene.subject_name, own)]
    if second := scene.second_series(measure):
        series.append((OTHER, text.literal(second[0]), second[1]))
    if result.humans:
        series.append((HUMAN, "humans", result.humans))
    shares = [(ink, (measure.scale.histogram(sample) / (sample.n or 1)).tolist()) for ink, _, sample in series]
    if len(measure.options) > 2:
        lines = _each_option(scene)
    elif measure.yes_or_no:
        labels = measure.options or ("yes", "no")
        lines = [drawing.legend(*((ink, name) for ink, name, _ in series))]
        label_width = min(10, max(map(len, labels))) + 1
        for label, code in zip(labels, (1, 0), strict=True):
            for index, ((ink, share), (_, _, sample)) in enumerate(zip(shares, series, strict=True)):
                figure = f" {share[code]:.0%}" if sample.n else "–"
                bar = drawing.bar(share[code], scene.width - label_width - 5, ink)
                figure += f" ({ink.full})" if sample.n and not share[code] else ""
                lines.append(Text.assemble((label[:10] if not index else "").ljust(label_width), bar, figure))
    else:
        low, high = measure.scale.low, measure.scale.high
        show = text.money if measure.money else text.number
        lines = drawing.columns(shares, scene.width, scene.height, (show(low), show((low + high) / 2), show(high)))
        means = [(ink, f"{name} {measure.show(sample.mean)}") for ink, name, sample in series]
        together = drawing.legend(*means)
        lines += [together] if len(together) <= scene.width else [drawing.legend(mean) for mean in means]
    note = " ".join([*([] if scene.playing else _theory(scene)), scene.humans_note()])
    return Panel(f"{_title(scene)} · n = {own.n:,}", lines, note)


def _theory(scene: Scene) -> list[str]:
    found = []
    for measure, predicted in scene.result.theory:
        shown = (measure.decision, measure.what) == (scene.result.measure.decision, scene.result.measure.what)
        expected = f"{measure.show(predicted.value)} under {predicted.label}."
        mean = measure.show(scene.result.sample_of(measure).mean)
        found.append(f"Theory: {expected}" if shown else f"{measure.what.capitalize()}: {mean} here, {expected}")
    return found


def _title(scene: Scene) -> str:
    result, measure = scene.result, scene.result.measure
    what = "choice" if measure.options else measure.what
    over_time = measure.decision or measure.kind == "index"
    if over_time and result.outcomes.horizon.repeats and not result.cell.declared.has("survey"):
        return f"{'First' if measure.decision else 'Final'} {what}"
    return what[0].upper() + what[1:]


def _each_option(scene: Scene) -> list[Text]:
    measure = scene.result.measure
    assert measure.decision
    made = (move for subject in scene.result.subjects for move in subject.moves(measure.decision.name))
    counts = Counter(move.value for move in made if move.round == measure.first_round)
    lines = []
    for label in measure.options:
        share = counts[label.lower()] / (counts.total() or 1)
        bar = drawing.bar(share, scene.width - 16, SUBJECT)
        lines.append(Text.assemble(text.one_line(label, 10).ljust(11), bar, f" {share:.0%}"))
    return lines


def turing(scene: Scene) -> Panel | None:
    result = scene.result
    if not result.comparable:
        return None
    test = result.turing
    meaning = "How often its choice is more, equally or less common among humans than a random human's."
    if test is None:
        return Panel("Turing test", [scene.nothing_yet()], meaning)

    def row(name: str, shares: Shares, style: str) -> Text:
        return Text.assemble((name[:9].ljust(9), style), *(f"{s:7.1%}" for s in (shares.win, shares.tie, shares.loss)))

    lines = [Text(f"{'':9}{'more':>7}{'tie':>7}{'less':>7}", "dim"), row(scene.subject_name, test, SUBJECT.style)]
    if result.later_round and result.later_turing:
        lines.append(row(f" {result.later_round.when}", result.later_turing, SUBJECT.style))
    lines.append(row("a human", test.human, HUMAN.style))
    if test.intervals:
        lines.append(Text(f"Wang: {verdict(test.passes_wang)} · Mei: {verdict(test.passes_mei)}", "bold"))
        lines.append(Text("more: {:.0%}–{:.0%}".format(*test.intervals["win"]) + f" · distance {result.distance:.3g}"))
    else:
        lines.append(Text(f"No verdict before n = {ENOUGH_FOR_A_VERDICT}."))
    return Panel(f"Turing test · n = {test.n:,}", lines, meaning)


def by_round(scene: Scene) -> Panel | None:
    result = scene.result
    if not dynamics.is_repeated(result):
        return None
    measure, points, lines = result.outcomes.by_round[0], dynamics.trend(result), []
    for point in points[-scene.height :]:
        share = ((point.mean or 0) - measure.low) / (measure.high - measure.low or 1)
        width = scene.width - 21
        bar = drawing.bar(min(share, 1), width, SUBJECT)
        bar.pad_right(width - len(bar))
        figures = (measure.show(point.mean).rjust(9), (measure.show(point.human_mean).rjust(8), HUMAN.style))
        lines.append(Text.assemble((str(point.match or point.round).ljust(4), "dim"), bar, *figures))
    for point in (point for point in dynamics.by_history(result) if point.label.startswith("after")):
        figures = (measure.show(point.mean).rjust(9), (measure.show(point.human_mean).rjust(8), HUMAN.style))
        lines.append(Text.assemble(point.label[: scene.width - 17].ljust(scene.width - 17), *figures))
    heading = Text(f"{scene.subject_name:>{scene.width - 8}}{'humans':>8}", "dim")
    by_match = result.outcomes.horizon.by_match
    title = f"{measure.what[0].upper()}{measure.what[1:]}{', round 1, by match' if by_match else ' by round'}"
    every = f"{len(points)} {'matches' if by_match else 'rounds'}"
    note = f"The last {scene.height} of {every}. The results have all." if len(points) > scene.height else ""
    return Panel(title, [heading, *lines] if lines else [scene.nothing_yet()], note)


def profile(scene: Scene) -> Panel | None:
    result = scene.result
    if not result.profile:
        return None
    lines = []
    for measure in result.profile:
        humans, median = result.human_table(measure.humans), result.sample_of(measure).quantile(0.5)
        spread = [humans.quantile(share) or 0 for share in (0.05, 0.25, 0.75, 0.95)] if humans else []
        heading = Text.assemble((measure.what, "bold"))
        if median is not None:
            heading.append(f" {median:g}")
        if (percentile := result.percentile(measure)) is not None:
            heading.append(f", above {percentile:.0f}%")
        if second := scene.second_series(measure):
            heading.append(f"; {second[0]} {second[1].quantile(0.5):g}", OTHER.style)
        lines += [heading, drawing.range_bar(spread, median, measure.low, measure.high, scene.width)]
    meaning = f"{SUBJECT.full} the median subject; {HUMAN.full} the middle half of humans, ─ the middle 90%."
    title = f"{result.cell.declared.profile or 'Scores'} · n = {result.sample_of(result.profile[-1]).n}"
    return Panel(title, lines, f"{meaning} {scene.humans_note()}")


def replies(scene: Scene) -> Panel | None:
    result = scene.result
    lines = [Text(f"{result.valid:,} of {result.cell.target:,} done · {result.dropped:,} dropped")]
    share = Text(f"{text.percent(result.invalid_share)} invalid", "bold red" if result.invalid else "bold")
    lines.append(Text.assemble(share, f" ({result.invalid:,} of {text.count(result.replies, 'reply', 'replies')})"))
    lines += [Text(f"  {number:,} × {text.literal(reason)}") for reason, number in result.problems.most_common(3)]
    if len(result.problems) > 3:
        lines.append(Text(f"  and {text.count(len(result.problems) - 3, 'other reason')}"))
    right, asked = result.checks
    facts = {
        text.count(result.failed_requests, "failed request"): result.failed_requests,
        f"{result.dropped_by_server:,} dropped as the server failed": result.dropped_by_server,
        f"{result.inferred:,} inferred from the wording": result.inferred,
        f"Comprehension: {right} of {asked} right": asked,
        f"{len(result.truncated)} with suspected truncation": result.truncated,
    }
    lines += [Text(fact) for fact, relevant in facts.items() if relevant]
    if touched := sum(record.intervened for record in result.records):
        lines.append(
            Text(f"{touched} intervened in: {'included' if result.includes_intervened else 'left out'} (i)", "magenta")
        )
    notes = {
        "Simulated: not a language model.": result.cell.kind == "simulated",
        "Constrained decoding allows only well-formed answers.": result.cell.kind == "model"
        and result.cell.conditions.get("decoding") == "constrained",
    }
    return Panel("Replies", lines, " ".join(note for note, relevant in notes.items() if relevant))
