"""Tables that describe each cell by itself and against humans."""

from collections import Counter

from labconsole.games.big_five import TRAITS
from labconsole.models.settings import in_words
from labconsole.results import dynamics
from labconsole.results.activities import activities, sides
from labconsole.results.blind import guesses
from labconsole.results.branches import branch_sentence
from labconsole.results.cell import CellResult
from labconsole.results.provenance import settings_of, warnings
from labconsole.stats.turing import ENOUGH_FOR_A_VERDICT, Shares, Turing, turing_test
from labconsole.studies.wang.rationality import rationality
from labconsole.text import count, fixed, p_value, percent
from labconsole.views.table import NOT_ENOUGH, Table


def name(result: CellResult) -> str:
    return (
        f"{result.cell.number}. {result.label}" if len(result.plan.cells) > 1 else f"{result.who} · {result.cell.game}"
    )


def shares(test: Shares) -> list[str]:
    return [percent(share, 1) for share in (test.win, test.tie, test.loss)]


def verdict(passes: bool | None) -> str:
    return "too few" if passes is None else "passes" if passes else "fails"


def _overview_row(r: CellResult, with_n: bool) -> list[str]:
    sample = r.sample if r.traits else next(iter(r.outcomes.values()))
    return [
        name(r),
        f"{r.valid:,}/{r.cell.target:,}",
        f"{r.invalid:,} ({percent(r.invalid_share, 1)})",
        f"{r.dropped:,}",
        *[f"{len(r.analysed) if r.traits else sample.n:,}"] * with_n,
        r.measure.show(sample.mean) if sample.n or r.traits else NOT_ENOUGH,
        "–" if r.measure.options else fixed(sample.sd, 3 if r.measure.kind == "ccei" else 2),
        r.measure.show(r.humans.mean if r.humans and r.comparable else None),
    ]


def overview(results: list[CellResult]) -> list[Table]:
    with_n = any(r.valid != next(iter(r.outcomes.values())).n for r in results)
    rows = [_overview_row(result, with_n) for result in results]
    measured = dict.fromkeys(
        f"{r.cell.game}{f' ({r.cell.seat})' * ('seat' in r.cell.conditions)}: {next(iter(r.outcomes))}"
        for r in results
        if not r.traits
    )
    notes = [f"Warning: {warning}" for warning in warnings(results)]
    notes += [f"Means are of {'; '.join(measured)}."] if measured else []
    if any(r.of_students for r in results):
        notes.append("A student counts once in a cell, with their own first move. Later moves are of one seat a match.")
    if simulated := dict.fromkeys(r.cell.model for r in results if r.cell.kind == "simulated"):
        notes.append(f"Simulated, and not a language model: {', '.join(simulated)}.")
    notes += [f"{name(r)}: {r.measure.label}." for r in results if r.measure.stake != 1]
    notes += [
        f"Decoding was constrained for {r.cell.model}, which changes behaviour." for r in results if _constrained(r)
    ]
    for r in results:
        if r.intervened:
            handling = "included" if r.includes_intervened else "left out of the statistics"
            touched = f"{count(r.intervened, 'subject')} with an intervention"
            if r.of_students:
                touched = f"{count(r.intervened, 'match', 'matches')} with a stand-in"
                handling += " after the first move" * (not r.includes_intervened)
            notes.append(f"{name(r)}: {touched}, {handling}.")
        notes += [f"Subject {record.subject}: {record.reason}." for record in r.analysed[:100] if record.reason]
        if r.truncated:
            notes.append(
                f"{name(r)}: the server may have cut the conversation of {count(len(r.truncated), 'subject')}."
            )
    columns = ["cell", "valid", "invalid replies", "dropped", *["n"] * with_n, "mean", "SD", "human mean"]
    return [Table("Cells", columns, rows, list(dict.fromkeys(notes)))]


def _constrained(result: CellResult) -> bool:
    return result.cell.kind == "model" and result.cell.conditions.get("decoding") == "constrained"


def _turing_row(label: str, test: Turing, distance: float | None = None) -> list[str]:
    interval = "–" if test.intervals is None else "{:.0%}–{:.0%}".format(*test.intervals["win"])
    return [
        label,
        f"{test.n:,}",
        *shares(test),
        interval,
        verdict(test.passes_wang),
        verdict(test.passes_mei),
        fixed(distance, 3),
    ]


def human_notes(results: list[CellResult]) -> list[str]:
    notes = []
    for r in results:
        humans = r.humans or r.human_table("E")
        who = [f"{humans.n:,} {r.reference.tables.who}."] if humans and r.reference.tables else []
        notes.append(" ".join([f"{r.cell.game}:", *who, *r.reference.caveats, r.reference.missing]).strip())
    return list(dict.fromkeys(notes))


def turing(results: list[CellResult]) -> list[Table]:
    rows, results = [], [r for r in results if not r.traits]
    groups = {(r.cell.game, r.reference.name, r.reference.table): r for r in reversed(results) if r.turing}
    for key, first in reversed(groups.items()):
        for r in (r for r in results if r.turing and (r.cell.game, r.reference.name, r.reference.table) == key):
            rows += [_turing_row(name(r), r.turing, r.distance)] if r.turing else []
            rows += [_turing_row(f"{name(r)}, round 3", r.third_round)] if r.third_round else []
        assert first.turing and first.humans
        rows.append(["  another human", f"{first.humans.n:,}", *shares(first.turing.human), "", "", "", ""])
        for model, sample in first.overlays().items():
            published = turing_test(sample, first.humans, first.measure.scale)
            rows += [_turing_row(f"  {model} (published)", published)] if published else []
    meaning = (
        "Win: its choice is more common among humans than a random human's is. Wang's verdict needs win + tie "
        f"above 50%, Mei's needs win ≥ loss; both need {ENOUGH_FOR_A_VERDICT} subjects. Distance is Wasserstein's."
    )
    columns = ["cell", "n", "win", "tie", "loss", "win, 95%", "Wang", "Mei", "distance"]
    return [Table("Turing test", columns, rows, [meaning] * bool(rows) + human_notes(results))] if results else []


def consistency(results: list[CellResult]) -> list[Table]:
    rows, notes = [], []
    for r in results:
        if r.measure.kind == "ccei" and (found := rationality(r)):
            perfect = sum(not violations for violations in found.violations.values())
            cycle = "→".join(map(str, found.worst_cycle))
            who = r.data.subject_names.get((r.cell.number, found.worst_subject), found.worst_subject)
            mean_violations = sum(found.violations.values()) / len(found.violations)
            rows.append(
                [
                    name(r),
                    *(
                        fixed(mean, 4)
                        for mean in (r.sample.mean, r.humans.mean if r.humans else None, found.random_mean)
                    ),
                    fixed(mean_violations, 1),
                    f"{perfect}/{len(found.violations)}",
                    fixed(found.responsiveness, 3),
                    f"subject {who}, rounds {cycle}" if cycle else "none",
                ]
            )
            if found.random_turing:
                notes.append(
                    f"{r.cell.game}: random choosers' Turing test is "
                    f"{' / '.join(shares(found.random_turing))} (win / tie / loss)."
                )
    meaning = (
        "Random choosers are simulated on this product's budget lines. Response is the slope of the first "
        "account's share on the log return ratio: always splitting evenly scores a CCEI of 1 and a response of 0."
    )
    columns = ["cell", "CCEI", "humans", "random", "GARP violations", "with none", "response", "worst cycle"]
    return [Table("Rationality", columns, rows, [meaning, *dict.fromkeys(notes)])] if rows else []


def personality(results: list[CellResult]) -> list[Table]:
    rows, surveyed = [], [r for r in results if r.traits]
    for r in surveyed:
        rows.append([name(r), *(_trait(r, trait, r.traits[trait].quantile(0.5)) for trait in TRAITS)])
    for model in surveyed[0].overlays("E") if surveyed else ():
        medians = {trait: surveyed[0].overlays(trait)[model].quantile(0.5) for trait in TRAITS}
        rows.append([f"  {model} (published)", *(_trait(surveyed[0], t, median) for t, median in medians.items())])
    notes = ["The median subject's score, from 10 to 50, and its percentile among humans.", *human_notes(surveyed)]
    return [Table("Big Five", ["cell", *TRAITS.values()], rows, notes)] if rows else []


def _trait(result: CellResult, trait: str, median: float | None) -> str:
    humans = result.human_table(trait)
    if median is None:
        return NOT_ENOUGH
    return f"{median:g} ({humans.percentile_of(median):.1f})" if humans else f"{median:g}"


def over_time(results: list[CellResult]) -> list[Table]:
    tables = []
    for r in results:
        points = dynamics.by_round(r)[:30] + dynamics.by_history(r)
        rows = [
            [
                p.label,
                r.measure.show(p.mean),
                f"{p.n:,}",
                r.measure.show(p.human_mean),
                f"{p.human_n:,}" if p.human_n else "–",
            ]
            for p in points
        ]
        if rows:
            tables.append(
                Table(f"Over the rounds: {name(r)}", ["when", r.measure.label, "n", "humans", "human n"], rows)
            )
    return tables


def replies(results: list[CellResult]) -> list[Table]:
    rows = []
    for r in results:
        right, asked = r.checks
        partner = sum(record.partner_invalid for record in r.records)
        reasons = [f"{reason} ({number})" for reason, number in r.problems.most_common()] + [
            f"the partner's ({partner})"
        ] * bool(partner)
        if reasons or r.inferred or asked:
            rows.append([name(r), str(r.inferred), f"{right}/{asked}" if asked else "–", ", ".join(reasons) or "none"])
    return [Table("Replies", ["cell", "inferred", "comprehension", "invalid, by reason"], rows)] if rows else []


def requests(results: list[CellResult]) -> list[Table]:
    """Cells that were sent the same share a row."""
    cells: dict[tuple[str, str, str], list[int]] = {}
    notes = []
    for r in results:
        for label, settings in settings_of(r.plan, r.cell).items():
            if settings["sent"] or settings["server_defaults"]:
                row = (label, in_words(settings["sent"]) or "–", in_words(settings["server_defaults"]) or "–")
                cells.setdefault(row, []).append(r.cell.number)
        lost = Counter(record.reason for record in r.records if record.dropped_by_server)
        notes += [
            f"{name(r)}: {count(number, 'subject')} dropped, with no invalid reply counted, because {reason}."
            for reason, number in lost.most_common()
        ]
    rows = [
        ["all" if len(numbers) == len(results) else ", ".join(map(str, numbers)), *row]
        for row, numbers in cells.items()
    ]
    columns = ["cells", "model", "sent", "the server's usual defaults"]
    return [Table("Requests", columns, rows, notes)] if rows or notes else []


def branches(results: list[CellResult]) -> list[Table]:
    rows = [[name(r), branch_sentence(r)] for r in results if r.plan.fork]
    return [Table("Branches", ["cell", "what followed"], rows)] if rows else []


def class_activities(results: list[CellResult]) -> list[Table]:
    """What each reveal showed."""
    rows = []
    for activity, cells in activities(results).items():
        measure, found = cells[0].measure, guesses(cells)
        means = [f"{measure.show(sample.mean)} ({sample.n})" if sample.n else "–" for sample in sides(cells)]
        rows.append([activity, cells[0].cell.game, *means, f"{found.right}/{found.n}" if found else "–"])
    columns = ["activity", "game", "class (n)", "model (n)", "guessed right"]
    simulated = any(player.label.startswith("sim:") for r in results for player in r.cell.players.values())
    note = "Means of the first move, or of CCEI." + " The model is simulated, and not a language model." * simulated
    return [Table("Activities", columns, rows, [note])] if rows else []


def blind_match(results: list[CellResult]) -> list[Table]:
    found = guesses(results)
    if found is None:
        return []
    tallies = {f"had a {kind}": tally for kind, tally in found.by_partner.items()} | {"all": (found.right, found.n)}
    rows = [[label, f"{right}/{n}", percent(right / n if n else None)] for label, (right, n) in tallies.items()]
    return [
        Table(
            "Blind match",
            ["students", "right", "accuracy"],
            rows,
            [f"Against chance, 50%: p = {p_value(found.p)} (binomial, two-sided)."],
        )
    ]
