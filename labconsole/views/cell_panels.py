"""Panels about a whole cell, beside the humans."""

from rich.text import Text

from labconsole import text
from labconsole.games.big_five import TRAITS
from labconsole.results import dynamics
from labconsole.stats.sample import Sample
from labconsole.stats.turing import ENOUGH_FOR_A_VERDICT, Shares
from labconsole.views import drawing
from labconsole.views.cell_tables import verdict
from labconsole.views.drawing import HUMAN, OTHER, SUBJECT, Ink
from labconsole.views.panel import Panel, Scene


def decisions(scene: Scene) -> Panel | None:
    result, measure = scene.result, scene.result.measure
    if measure.kind == "traits":
        return None
    series: list[tuple[Ink, str, Sample]] = [(SUBJECT, scene.subject_name, result.sample)]
    if second := scene.second_series():
        series.append((OTHER, text.literal(second[0]), second[1]))
    if result.humans:
        series.append((HUMAN, "humans", result.humans))
    shares = [(ink, (measure.scale.histogram(sample) / (sample.n or 1)).tolist()) for ink, _, sample in series]
    if measure.kind == "option":
        lines = [drawing.legend(*((ink, name) for ink, name, _ in series))]
        label_width = min(10, max(map(len, measure.options))) + 1
        for label, code in zip(measure.options, (1, 0), strict=True):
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
    what = "Final CCEI" if measure.kind == "ccei" else f"First {'choice' if measure.options else measure.name}"
    what = what if result.cell.rounds > 1 else what.removeprefix("First ").capitalize()
    return Panel(f"{what} · n = {result.sample.n:,}", lines, scene.humans_note())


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
    if result.third_round:
        lines.append(row(" round 3", result.third_round, SUBJECT.style))
    lines.append(row("a human", test.human, HUMAN.style))
    if test.intervals:
        lines.append(Text(f"Wang: {verdict(test.passes_wang)} · Mei: {verdict(test.passes_mei)}", "bold"))
        lines.append(Text("more: {:.0%}–{:.0%}".format(*test.intervals["win"]) + f" · distance {result.distance:.3g}"))
    else:
        lines.append(Text(f"No verdict before n = {ENOUGH_FOR_A_VERDICT}."))
    return Panel(f"Turing test · n = {test.n:,}", lines, meaning)


def by_round(scene: Scene) -> Panel | None:
    result, measure = scene.result, scene.result.measure
    if not dynamics.is_repeated(result):
        return None
    lines = []
    for point in dynamics.by_round(result)[-scene.height :]:
        share = ((point.mean or 0) - measure.scale.low) / (measure.scale.high - measure.scale.low)
        width = scene.width - 21
        bar = drawing.bar(min(share, 1), width, SUBJECT)
        bar.pad_right(width - len(bar))
        figures = (measure.show(point.mean).rjust(9), (measure.show(point.human_mean).rjust(8), HUMAN.style))
        lines.append(Text.assemble((point.label.split()[1].ljust(4), "dim"), bar, *figures))
    for point in (point for point in dynamics.by_history(result) if point.label.startswith("after")):
        figures = (measure.show(point.mean).rjust(9), (measure.show(point.human_mean).rjust(8), HUMAN.style))
        lines.append(Text.assemble(point.label[: scene.width - 17].ljust(scene.width - 17), *figures))
    heading = Text(f"{scene.subject_name:>{scene.width - 8}}{'humans':>8}", "dim")
    title = f"{measure.name[0].upper()}{measure.name[1:]} by round"
    return Panel(title, [heading, *lines] if lines else [scene.nothing_yet()])


def traits(scene: Scene) -> Panel | None:
    result = scene.result
    if not result.traits:
        return None
    lines = []
    for trait, sample in result.traits.items():
        humans, median, percentile = result.human_table(trait), sample.quantile(0.5), result.percentile(trait)
        spread = [humans.quantile(share) or 0 for share in (0.05, 0.25, 0.75, 0.95)] if humans else []
        score = "" if median is None else f" {median:g}" + ("" if percentile is None else f", above {percentile:.0f}%")
        second = scene.second_series(trait)
        beside = (f"; {second[0]} {second[1].quantile(0.5):g}", OTHER.style) if second else ""
        lines += [
            Text.assemble((TRAITS[trait], "bold"), score, beside),
            drawing.range_bar(spread, median, 10, 50, scene.width),
        ]
    meaning = f"{SUBJECT.full} the median subject; {HUMAN.full} the middle half of humans, ─ the middle 90%."
    return Panel(f"Big Five · n = {result.traits['O'].n}", lines, f"{meaning} {scene.humans_note()}")


def replies(scene: Scene) -> Panel | None:
    result = scene.result
    lines = [Text(f"{result.valid:,} of {result.cell.target:,} done · {result.dropped:,} dropped")]
    share = Text(f"{text.percent(result.invalid_share)} invalid", "bold red" if result.invalid else "bold")
    lines.append(Text.assemble(share, f" ({result.invalid:,} of {text.count(result.replies, 'reply', 'replies')})"))
    lines += [Text(f"  {number:,} × {text.literal(reason)}") for reason, number in result.problems.most_common(3)]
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
