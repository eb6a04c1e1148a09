"""What the figures draw, against numbers worked out from the CSV export."""

from collections import Counter, defaultdict
from statistics import fmean

import pytest

from labconsole.report import figures
from labconsole.results.cell import cell_results
from labconsole.runs.run import Run
from labconsole.stats.sample import Sample
from labconsole.studies.mei import response_figures, responses, strips
from labconsole.studies.wang import figures as wang
from labconsole.views import plots
from labconsole.views.series import apart, by_opening, overlays
from support.shell import settings

MODELS = ["mock", "other-model"]
BOTH = ["--model", "other-model"]


@pytest.fixture
def played(cli, server, database):
    def run(*arguments):
        cli("run", *arguments, *server.flags, "--seed", 1, "--set", "greeting=off")
        return cell_results(Run(database, "last"))

    return run


def by_subject(rows, model):
    """Each subject's rows and its partner's, in the order of the rounds."""
    found = defaultdict(list)
    for row in rows:
        if row["model"] == model:
            found[row["cell"], row["subject"]].append(row)
    return list(found.values())


def legend(axes):
    return [text.get_text() for text in axes.get_legend().get_texts()]


def line(axes, label):
    (found,) = (each for each in axes.lines if each.get_label().startswith(label))
    return found


def titled(source, results):
    return {plot.title: plot for plot in source(results)}


def test_all_eight_bomb_sequences_are_pooled(cli, played):
    results = played("mei2024", "--game", "bomb-risk", "-n", 2, *BOTH)
    subjects = by_subject(cli.rows(), "mock")
    expected = defaultdict(list)
    for rounds in subjects:
        luck = ["bomb" if float(row["payoff"]) == 0 < float(row["value"]) else "safe" for row in rounds]
        for index, row in enumerate(rounds):
            expected[tuple(luck[:index])].append(float(row["value"]))
    (overlay,) = overlays(by_opening(results))
    found = responses.by_luck(next(each for each in overlay.series if each.label == "mock"))
    assert len(expected) == 7
    assert {key: list(own.expanded()) for key, own in found.items()} == {k: sorted(v) for k, v in expected.items()}
    rows = dict(response_figures.luck_rows(overlay))
    assert [each.sample.n for each in rows["round 1"]] == [31_317, 16, 16]
    assert rows["round 2, after\na bomb"][0].sample.n == 4_012

    (histogram,) = titled(plots.beside_humans, results)["Distributions"].figure.axes
    assert {"mock (n = 16)", "other-model (n = 16)"} < set(legend(histogram))
    bins = Counter(min(9, int(value // 10)) for value in expected[()])
    assert list(line(histogram, "mock").get_ydata()) == [bins[each] / 16 for each in sorted(bins)]

    (plot,) = plots.by_round(results)
    means = [fmean(float(rounds[index]["value"]) for rounds in subjects) for index in range(3)]
    assert list(line(plot.figure.axes[0], "mock").get_ydata()) == pytest.approx(means)
    assert line(plot.figure.axes[0], "humans").get_ydata()[0] == results[0].humans.mean
    assert "8 cells that differ in “outcomes” are pooled" in plot.caption


def test_transitions_follow_the_partners_first_move(cli, played):
    results = played("prisoners-dilemma", "-n", 12, "--partner", "random", *settings(rounds=2))
    expected = Counter(
        (partners["value"], first["value"], second["value"])
        for first, partners, second, _ in by_subject(cli.rows(), "mock")
    )
    found, _ = response_figures.openings(results)
    paths = [("push", "push"), ("push", "pull"), ("pull", "push"), ("pull", "pull")]
    assert [opening.counts[0][1] for opening in found] == [
        [expected[met, *path] for path in paths] for met in ("push", "pull")
    ]
    # The counts that Mei et al. released.
    assert responses.human_transitions(results[0], True) == [12_035, 3_173, 4_963, 8_440]
    assert responses.human_transitions(results[0], False) == [3_821, 7_686, 3_635, 10_584]


def test_the_two_round_arms_of_a_large_design_are_drawn(played):
    results = played("mei2024", "--game", "prisoners-dilemma", "--game", "trust-investor", "-n", 1)
    found, note = response_figures.openings(results)
    assert [(each.overlay.title, each.partner_cooperated) for each in found] == [
        ("prisoners-dilemma\nrounds=2", True),
        ("prisoners-dilemma\nrounds=2", False),
        ("prisoners-dilemma\nrounds=5", False),
    ]
    assert "Baseline cells only" in note


def test_each_treatment_stands_beside_its_baseline(cli, played, write):
    design = 'games = ["ultimatum-responder"]\n[vary]\nexplain = "on"\nprior_role = "on"\npersona = "teacher"\n'
    results = played(write("design.toml", design + 'money_unit = "euros"'), "-n", 3, *BOTH)
    values = defaultdict(list)
    for row in cli.rows():
        if row["decision"] == "threshold":
            values[int(row["cell"])].append(float(row["value"]))
    cell_of = {(r.cell.variant, r.who): sorted(values[r.cell.number]) for r in results}
    (found,) = responses.treated(apart(results), ["explain", "witness"])
    ((humans, *rows),) = response_figures.treatment_rows(found)
    assert humans[0] == "humans"
    assert [(label, {each.label: list(each.sample.expanded()) for each in own}) for label, own in rows] == [
        (label, {model: cell_of[variant, model] for model in MODELS})
        for label, variant in (("baseline", "baseline"), ("asked to explain", "explain=on"))
    ]
    drawn = titled(response_figures.treatments, results)
    assert list(drawn) == ["Framing", "Personas", "Learning"]
    assert all(
        "n = 3" in each.caption and "Robustness variants are left out" in each.caption for each in drawn.values()
    )

    curves = titled(wang.plots, results)["Cumulative distributions"].figure.axes
    assert len(curves) == 4
    own = cell_of["baseline", "mock"]
    assert line(curves[0], "mock").get_xydata()[1:-1].tolist() == [
        [value, sum(other <= value for other in own) / 3] for value in sorted(set(own))
    ]


def test_a_few_cells_share_a_panel_and_differ_in_more_than_colour(played):
    results = played("dictator", "-n", 2, *BOTH, *settings(persona="none,teacher"))
    (overlay,) = overlays(apart(results))
    assert {each.label for each in overlay.series} == {
        f"{model}, {variant}" for model in MODELS for variant in ("baseline", "persona=teacher")
    }
    assert len({(each.look.marker, each.look.point["fillstyle"]) for each in overlay.series}) == 4


def test_a_run_has_only_the_figures_that_its_data_allows(cli, database):
    cli("run", "bomb-risk", "--model", "sim:random", "-n", 3, *settings(rounds=1))
    drawn = figures.draw(cell_results(Run(database, "last")))
    assert [each.title for each in drawn] == ["Distributions", "Turing test", "Cumulative distributions"]
    assert all(b"sim:random (simulated)" in each.image and b"this cell" not in each.image for each in drawn)


def test_a_value_counts_towards_the_nearest_bar_of_a_strip():
    heights = strips.heights(Sample.of([0, 49, 50, 52, 52, 53, 100]), 0, 100)
    assert {place * 5: height for place, height in enumerate(heights) if height} == {
        0: 0.25,
        50: 1,
        55: 0.25,
        100: 0.25,
    }
