"""Tables that set cells, games and models against one another."""

from labconsole.results import comparisons
from labconsole.results.cell import CellResult
from labconsole.results.comparisons import Comparison
from labconsole.studies.mei import own_weight as weights
from labconsole.studies.mei import profiles
from labconsole.text import fixed, p_value, percent
from labconsole.views.cell_tables import name, shares
from labconsole.views.drawing import interval_bar
from labconsole.views.table import NOT_ENOUGH, Table

_P_NOTE = (
    "p from Welch's t-test, then Holm-adjusted over this table, "
    "then the rank-sum test and the tie-corrected Mann–Whitney."
)


def comparison_label(comparison: Comparison, with_other: bool = False) -> str:
    label = name(comparison.result) + (f", {comparison.outcome}" if comparison.result.traits else "")
    return f"{label} − {comparison.other.cell.model}" if with_other and comparison.other else label


def _tests(title: str, found: list[Comparison], with_other: bool = False) -> list[Table]:
    rows = []
    for comparison in found:
        test, label = comparison.test, comparison_label(comparison, with_other)
        digits = 2 if comparison.result.measure.kind in ("amount", "traits") else 3
        if test is None:
            rows.append([label, NOT_ENOUGH, *["–"] * 5])
            continue
        interval = f"{fixed(test.low, digits)}, {fixed(test.high, digits)}"
        p_values = (test.p_welch, comparison.p_holm, test.p_ranksum, test.p_mannwhitney)
        rows.append([label, fixed(test.difference, digits), interval, *map(p_value, p_values)])
    columns = ["cell", "difference", "95% interval", "Welch", "Holm", "rank-sum", "M–W"]
    return [Table(title, columns, rows, [_P_NOTE])] if rows else []


def _interval_plots(found: list[Comparison]) -> list[Table]:
    tables = []
    for game in dict.fromkeys(c.result.cell.game for c in found if c.test):
        tested = [(c, c.test) for c in found if c.test and c.result.cell.game == game]
        reach = max(max(abs(test.low), abs(test.high)) for _, test in tested) or 1
        rows = [
            [comparison_label(c), interval_bar(t.low, t.difference, t.high, reach, 19), fixed(t.difference, 3)]
            for c, t in tested
        ]
        note = (
            f"● is the difference in {tested[0][0].result.measure.name}, "
            f"━ its 95% interval, │ zero; the scale is ±{reach:.3g}."
        )
        tables.append(Table(f"Differences from baseline: {game}", ["cell", "interval", "difference"], rows, [note]))
    return tables


def differences(results: list[CellResult]) -> list[Table]:
    found = comparisons.against_baseline(results)
    lambdas = comparisons.sensitivity(found)
    rows = [[f"{s.by}: {s.group}", percent(s.share, 1), f"{s.significant}/{s.comparisons}"] for s in lambdas]
    pairs = [
        [f"{a.group} v. {b.group}", fixed(t.z), p_value(t.p)] for a, b, t in comparisons.sensitivity_tests(lambdas)
    ]
    meaning = "The share of comparisons with the baseline in which Welch's p is below 0.05."
    return [
        *_interval_plots(found),
        *_tests("Tests against the baseline", found),
        *[Table("Sensitivity λ", ["group", "λ", "comparisons"], rows, [meaning])] * bool(rows),
        *[Table("Proportion tests of λ", ["groups", "z", "p"], pairs)] * bool(pairs),
        *_tests("Tests between models", comparisons.between_models(results), with_other=True),
        *_tests("Tests against humans", comparisons.against_humans(results)),
    ]


def _logit(fit: weights.Logit) -> str:
    return f"{fit.b:.3f} ({fixed(fit.standard_error, 3)}){' †' * fit.on_boundary}"


def across_games(results: list[CellResult]) -> list[Table]:
    found = profiles.profiles(results)
    averages, paid, fits = [], [], []
    for profile in found:
        if len(profile.entries) > 1 and (mean := profile.mean_turing):
            averages += [
                [profile.who, str(len(profile.entries)), *shares(mean[0])],
                ["  another human", "", *shares(mean[1])],
            ]
        for entry in profile.entries:
            own = (f"{profile.who} · {entry.result.cell.game}", entry.preferences)
            for label, prefs in (own, ("  humans", entry.human_preferences)):
                if prefs:
                    paid.append(
                        [label, *map(fixed, (prefs.payoffs.own, prefs.payoffs.partner, prefs.payoffs.combined))]
                    )
                    least = (fixed(weights.best_weight(curve)) for curve in prefs.errors.values())
                    fits.append([label, *map(_logit, prefs.logit.values()), *least])
        curves = [curve for r in weights.EXPONENTS if (curve := profile.mean_errors(r)) is not None]
        if len(profile.entries) > 1 and curves:
            fits.append([f"{profile.who}, mean over games", "–", "–", *(fixed(weights.best_weight(c)) for c in curves)])
    games = {entry.result.reference.name for profile in found for entry in profile.entries}
    caveats = {
        "trust-investor": (
            "The investor meets the bankers' return rate at $50, "
            "unless you have registered returns at other investments."
        ),
        "public-goods": (
            "Public goods payoffs are net of the endowment, with the others giving $9.04; its humans are from round 3."
        ),
    }
    relevant = [note for game, note in caveats.items() if game in games]
    pooled = "From baseline cells, pooling those that differ only after the first move."
    weight_note = (
        "b is the weight on one's own payoff. The logit estimate has its standard error; † is on the boundary."
    )
    tables = [
        Table("Turing test, averaged over games", ["model", "games", "win", "tie", "loss"], averages, [pooled]),
        Table(
            "Expected payoffs against a random human",
            ["player", "own", "partner", "combined"],
            paid,
            relevant,
        ),
        Table(
            "Weight b",
            ["player", "logit, r = 1", "logit, r = ½", "least error, r = 1", "least error, r = ½"],
            fits,
            [weight_note, *relevant],
        ),
    ]
    return [table for table in tables if table.rows]
