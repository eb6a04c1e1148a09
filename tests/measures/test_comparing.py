"""Which outcomes are compared, by which test, and what each number is called."""

import json
import re
from collections import defaultdict

import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx
from scipy import stats

from labconsole import api
from labconsole.design.catalog import Catalog
from labconsole.report.leads import lead
from labconsole.results.cell import cell_results
from labconsole.runs.run import Run
from labconsole.stats.compare import wilson
from support.model_server import obedient
from support.shell import settings

SIMULATED = ("--model", "sim:random", "--seed", 1)


def reciprocating(request):
    """Opens by its seed, and then copies its partner."""
    seen = re.search(r"other player chose (\w+)", request.prompt)
    return f"[[{seen[1]}]]" if seen else obedient(request)


@pytest.fixture
def reciprocity(cli, server):
    server.respond = reciprocating
    conditions = settings(partner="always-cooperate,always-defect", greeting="off")
    return cli("run", "prisoners-dilemma", *server.flags, "-n", 10, "--seed", 1, "--json", *conditions).json


def test_a_partner_is_tested_on_the_rounds_that_it_can_reach(cli, reciprocity):
    first, mean = reciprocity["comparisons"]["baseline"]
    assert (first["name"], first["test"], first["p_holm"]) == ("first", None, None)
    assert "before partner can matter" in first["untested"]
    openings = [cell["mean"] for cell in reciprocity["cells"]]
    assert mean["label"] == "share of Push, mean of rounds 1 to 5"
    assert mean["test"]["difference"] == approx((openings[1] - openings[0] - 4) / 5)
    assert mean["p_holm"] == mean["test"]["p"] == mean["test"]["p_welch"] < 1e-6
    assert [(s["significant"], s["comparisons"]) for s in reciprocity["sensitivity"]] == [(1, 1)] * 4
    report = cli("report", "last").out
    assert "Means are of prisoners-dilemma: share of Push, round 1." in report
    assert "Not tested: share of Push, round 1" in report


def test_outcomes_are_over_subjects_and_include_payoffs(cli, reciprocity):
    saint, cheat = (cell["outcomes"] for cell in reciprocity["cells"])
    assert list(saint) == ["first", "mean", "last", "payoff"]
    assert (saint["last"]["mean"], cheat["last"]["mean"], cheat["last"]["n"], cheat["last"]["sd"]) == (1, 0, 10, 0)
    assert cheat["last"]["interval"] == approx([0, 0.2775328])
    assert cheat["payoff"]["mean"] == approx(1500 - 300 * cheat["first"]["mean"])
    paid = [float(row["payoff"]) for row in cli.rows() if (row["cell"], row["role"]) == ("2", "subject")]
    assert sum(paid) / 10 == approx(cheat["payoff"]["mean"])


@pytest.mark.parametrize(
    ("outcome", "label", "method"),
    [
        ("mean:2-5", "share of Push, mean of rounds 2 to 5", "Welch's t-test"),
        ("round:3", "share of Push, round 3", "Fisher's exact test"),
        ("last", "share of Push, round 5", "Fisher's exact test"),
    ],
)
def test_choosing_the_outcome(cli, reciprocity, home, outcome, label, method):
    summary = cli("report", "last", "--json", "--outcome", outcome, "--html", "report.html").json
    (comparison,) = summary["comparisons"]["baseline"]
    assert (comparison["label"], comparison["test"]["difference"], comparison["test"]["method"]) == (label, -1, method)
    assert [cell["outcomes"][outcome]["mean"] for cell in summary["cells"]] == [1, 0]
    assert [cell["mean"] for cell in summary["cells"]] == [cell["mean"] for cell in reciprocity["cells"]]
    assert summary == json.loads(json.dumps(api.summary(outcome=outcome)))
    assert f"{label}, against 1. partner=always-cooperate" in (home / "report.html").read_text(encoding="utf-8")


@pytest.mark.parametrize("outcome", ["men", "round:6", "round:0", "mean:4-2", "mean:2-9", "ccei", "punish:first", " "])
def test_an_outcome_that_the_run_lacks(cli, reciprocity, outcome):
    assert "It has: first, mean, last, payoff" in cli.refuses("report", "last", "--outcome", outcome)


def test_a_pilot_is_sized_on_an_outcome_that_can_differ(cli, reciprocity):
    assert "share of Push, mean of rounds 1 to 5" in cli("plan", "last").out
    assert "not tested in this design" in cli.refuses("plan", "last", "--outcome", "first")
    assert "payoff, total of rounds 1 to 5" in cli("plan", "last", "--outcome", "payoff", "--effect", 100).out


def reached(cli, *outcomes):
    flags = [part for outcome in outcomes for part in ("--outcome", outcome)]
    found = cli("report", "last", "--json", *flags).json["comparisons"]["baseline"]
    return {(entry["cell"], entry["name"]) for entry in found if not entry["untested"]}


def test_a_bomb_that_has_not_gone_off_has_no_effect(cli):
    scripts = "safe-safe-safe,safe-safe-bomb,safe-bomb-safe,bomb-safe-safe"
    summary = cli("run", "bomb-risk", *SIMULATED, "-n", 6, "--json", *settings(outcomes=scripts)).json
    assert reached(cli) == {(3, "mean"), (4, "mean")}
    assert summary["sensitivity"][0]["comparisons"] == 2
    tested = sorted((c["test"]["p"], c["p_holm"]) for c in summary["comparisons"]["baseline"] if c["test"])
    assert tested[0][1] == min(1, 2 * tested[0][0])
    assert reached(cli, "round:2", "round:3") == {(4, "round:2"), (3, "round:3"), (4, "round:3")}
    assert reached(cli, "payoff") == {(2, "payoff"), (3, "payoff"), (4, "payoff")}


@pytest.mark.parametrize(
    ("game", "conditions", "first_reached"),
    [
        ("prisoners-dilemma", {"partner": "always-cooperate,tit-for-tat"}, 3),
        ("prisoners-dilemma", {"partner": "always-defect,random"}, 2),
        ("prisoners-dilemma", {"partner": "grim,tit-for-tat"}, 4),
        ("prisoners-dilemma", {"persona": "none,teacher"}, 1),
        ("trust", {"partner": "fixed:10,fixed:20"}, 2),
        ("trust", {"partner": "fixed:10,fixed:20", "seat": "banker"}, 1),
    ],
)
def test_the_first_round_that_a_treatment_reaches(cli, game, conditions, first_reached):
    cli("run", game, *SIMULATED, "-n", 2, *settings(**conditions))
    rounds = [f"round:{number}" for number in range(1, 6)]
    assert reached(cli, *rounds) == {(2, name) for name in rounds[first_reached - 1 :]}


def test_a_partner_that_the_prompt_names_reaches_the_first_move(cli, write):
    design = 'games = ["prisoners-dilemma"]\nwording.example = "You face {{ partner }}."'
    cli("run", write("named.toml", design), *SIMULATED, "-n", 2, *settings(partner="grim,always-defect"))
    assert reached(cli) == {(2, "first"), (2, "mean")}


def test_games_of_different_lengths_are_compared_on_the_rounds_that_both_play(cli):
    summary = cli("run", "public-goods", *SIMULATED, "-n", 4, "--json", *settings(rounds="3,6")).json
    mean = summary["comparisons"]["baseline"][1]
    cells = cli("report", "last", "--json", "--outcome", "mean:1-3").json["cells"]
    assert mean["label"] == "contribution, mean of rounds 1 to 3"
    assert mean["test"]["difference"] == approx(
        cells[1]["outcomes"]["mean:1-3"]["mean"] - cells[0]["outcomes"]["mean"]["mean"]
    )


def test_a_yes_or_no_has_exact_tests(cli, write):
    rows = ["a,push"] * 4 + ["a,pull"] * 6 + ["b,push"] * 10 + ["c,push"] * 4
    table = write("moves.csv", "\n".join(["treatment,value", *rows]))
    found = cli("analyze", table, "--game", "prisoners-dilemma", "--json").json["comparisons"]
    tests = (found["baseline"][0]["test"], found["humans"][2]["test"])
    assert [[round(test[key], 4) for key in ("low", "high", "p")] for test in tests] == [
        [0.2005, 0.8318, 0.0108],
        [0.0589, 0.5522, 0.0415],
    ]
    assert {test["method"] for test in tests} == {"Fisher's exact test"}
    assert found["humans"][2]["p_holm"] == approx(2 * tests[1]["p"])


@given(st.lists(st.integers(0, 1), min_size=2, max_size=30), st.lists(st.integers(0, 1), min_size=2, max_size=30))
def test_a_difference_of_shares_lies_in_its_interval_and_within_one(first, second):
    found = api.compare(first, second)
    assert -1 <= found["low"] <= found["difference"] <= found["high"] <= 1
    assert found["low"] == approx(-api.compare(second, first)["high"])
    assert wilson(sum(first), len(first)) == approx(
        stats.binomtest(sum(first), len(first)).proportion_ci(method="wilson")
    )


def test_no_bound_on_a_mean_share_passes_one(cli):
    summary = cli(
        "run", "prisoners-dilemma", *SIMULATED, "-n", 2, "--json", *settings(persona="none,male,female,young")
    ).json
    bounds = [c["test"][side] for c in summary["comparisons"]["baseline"] for side in ("low", "high")]
    assert max(map(abs, bounds)) == 1


@pytest.mark.parametrize("personas", ["economist,teacher", "teacher,economist"])
def test_a_row_for_a_model_names_the_cell_that_it_uses(cli, personas):
    summary = cli("run", "dictator", *SIMULATED, "-n", 4, "--json", *settings(persona=personas)).json
    first, report = personas.split(",")[0], cli("report", "last").out
    assert (summary["models"][0]["label"], summary["models"][0]["cells"]) == (
        f"sim:random (simulated) · persona={first}",
        [1],
    )
    assert report.count(f"dictator · persona={first}") == 2
    assert f"amount given, against 1. persona={first}" in report


def test_a_row_for_a_model_uses_its_baseline_wherever_that_stands(cli):
    summary = cli("run", "dictator", *SIMULATED, "-n", 4, "--json", *settings(persona="economist,none")).json
    assert (summary["models"][0]["label"], summary["models"][0]["cells"]) == ("sim:random (simulated)", [2])
    cli("export", "last", "--out", "run.csv")
    again = cli("analyze", "run.csv", "--game", "dictator", "--json").json
    assert again["comparisons"]["baseline"] == summary["comparisons"]["baseline"]


def test_each_difference_names_its_own_reference(cli, write):
    design = 'games = ["dictator"]\nconditions.persona = ["none", "teacher"]\nvary.witness = "on"'
    cli("run", write("crossed.toml", design), *SIMULATED, "-n", 3)
    report = cli("report", "last").out
    plot, tests = report.split("Differences in dictator")[1].split("Tests between cells")
    for table in (plot, tests):
        assert "against 1. baseline\n2. witness=on" in table
        assert "against 3. persona=teacher\n4. persona=teacher, witness=on" in table


def test_lambda_is_of_one_kind_of_variation_at_a_time(cli, server, write):
    def respond(request):
        moved = "economist" in request.text or ("these options" in request.prompt and "Responder" in request.text)
        return "[[$10]]" if moved else "[[$50]]"

    server.respond = respond
    design = """games = ["dictator", "ultimatum-proposer"]
    conditions.greeting = "off"
    vary = { persona = ["male", "female", "economist", "teacher"], answer = "choice" }"""
    summary = cli("run", write("wang.toml", design), *server.flags, "-n", 2, "--json").json
    found = {(s["kind"], s["group"]): (s["significant"], s["comparisons"]) for s in summary["sensitivity"]}
    assert {kind: counts for (kind, group), counts in found.items() if kind == group} == {
        "persona": (2, 8),
        "demographic persona": (0, 4),
        "occupation persona": (2, 4),
        "answer": (1, 2),
    }
    assert (found["persona", "dictator"], found["answer", "dictator"], found["answer", "ultimatum-proposer"]) == (
        (1, 4),
        (0, 1),
        (1, 1),
    )
    assert "overall" not in {s["by"] for s in summary["sensitivity"]}
    pairs = [set(test["groups"]) for test in summary["sensitivity_tests"]]
    assert {"persona", "answer"} in pairs
    assert {"demographic persona", "occupation persona"} in pairs
    assert {"persona", "occupation persona"} not in pairs
    assert re.search(r"all personas +25.0% +2/8", cli("report", "last").out)


def test_no_model_and_no_round_is_dropped(cli):
    models = [part for noise in range(14) for part in ("--model", f"sim:selfish:0.{noise + 10}")]
    assert len(cli("run", "dictator", *models, "-n", 2, "--json").json["comparisons"]["models"]) == 14 * 13 / 2
    cli("run", "prisoners-dilemma", *SIMULATED, "-n", 2, *settings(rounds=45))
    assert len(re.findall(r"^round \d+ ", cli("report", "last").out, re.M)) == 45


def test_a_questionnaire_of_ones_own_is_not_the_big_five(cli, server, write):
    preset = """[game.trusting]
    extends = "big-five"
    parameters.statements = { strangers = "I trust strangers.", E1 = "I lend things." }"""
    server.respond = lambda request: "[[2]]" if "strangers" in request.prompt else "[[5]]"
    cell = cli("run", write("own.toml", preset), *server.flags, "-n", 3, "--json").cell
    assert {name: o["mean"] for name, o in cell["outcomes"].items()} == {"mean": 3.5, "item:strangers": 2, "item:E1": 5}
    assert (cell["humans"], cell["horizon"]["rounds"], "traits" in cell) == (None, 2, False)
    assert not re.search("Big Five|Extraversion|test takers", cli("report", "last", "--html", "report.html").out)


def test_a_rating_is_its_number_whatever_the_scale_calls_it(cli, server, write):
    preset = """[game.counting]
    extends = "big-five"
    parameters = { scale = ["0", "1", "2", "3", "4"], statements = { pets = "How many pets?" } }"""
    server.respond = lambda request: "[[1]]"
    assert cli("run", write("own.toml", preset), *server.flags, "-n", 1, "--json").cell["mean"] == 1


def test_a_responder_that_differs_only_in_its_last_move_reaches_only_the_payoff(cli, write):
    design = (
        'games = ["ultimatum"]\nconditions = { rounds = 2, partner = ["sequence:accept", "sequence:accept,reject"] }'
    )
    cli("run", write("late.toml", design), *SIMULATED, "-n", 2)
    assert reached(cli, "first", "mean", "payoff") == {(2, "payoff")}


def test_a_comparison_of_other_rounds_says_so(cli):
    cli("run", "prisoners-dilemma", *SIMULATED, "-n", 5, *settings(rounds="1,5"))
    found = cli("report", "last", "--json", "--outcome", "payoff", "--outcome", "last").json["comparisons"]["baseline"]
    assert [entry["label"] for entry in found] == [
        "payoff, one round v. total of rounds 1 to 5",
        "share of Push, one round v. round 5",
    ]
    assert "The baseline (cell 2) has rounds=5." in cli("report", "last").out
    assert " or " not in cli("plan", "last", "--effect", 0.1, "--json").json["reasoning"]


def test_a_fork_of_a_second_mover_compares_its_answer_to_the_changed_move(cli, server):
    server.respond = lambda request: f"[[${re.findall(r'invested .([0-9]+)', request.prompt)[-1]}]]"
    conditions = settings(seat="banker", rounds=4, greeting="off")
    cli("run", "trust", *server.flags, "--partner", "fixed:10", "-n", 1, *conditions)
    summary = cli(
        "fork", "last", "--subject", 1, "--round", 3, "--partner-move", 100, "-n", 3, "--control", "--json"
    ).json
    first = summary["comparisons"]["baseline"][0]
    assert (first["label"], first["test"]["difference"]) == ("amount returned, round 2", 90)
    assert [cell["branch"]["mean"] for cell in summary["cells"]] == [10, 100]
    assert {row["inherited"] for row in cli.rows() if (row["round"], row["seat"]) == ("2", "banker")} == {"false"}


@pytest.mark.parametrize(("seat", "number"), [("banker", 2), ("banker", 3), ("investor", 2), ("investor", 3)])
def test_a_forks_export_gives_the_forks_own_labels_and_tests(cli, seat, number):
    flags = ["--model", "sim:random", "--seed", 1, "--partner", "sequence:0,1,2"]
    cli("run", "trust", *flags, "-n", 1, *settings(seat=seat, rounds=3))
    change = ["--round", number, "--partner-move", 3, "--control"]
    forked = cli("fork", "last", "--subject", 1, *change, "-n", 5, "--seed", 1, "--json").json
    cli("export", "last", "--out", "fork.csv")
    again = cli("analyze", "fork.csv", "--game", "trust", "--json").json
    assert f"after the partner's 3 in round {number - 1}" in again["cells"][1]["branch"]["summary"]
    assert [cell["branch"] for cell in again["cells"]] == [cell["branch"] for cell in forked["cells"]]
    assert again["comparisons"] == forked["comparisons"]


@pytest.mark.parametrize("game", [name for name in Catalog().games if name != "big-five"])
def test_a_table_of_people_stands_beside_one_quantity_alone(cli, database, game):
    cli("run", game, "--model", "sim:random", "-n", 1)
    result, quantities = cell_results(Run(database, 1))[0], defaultdict(set)
    for measure in (*result.outcomes.all(), *(result.outcomes.named(f"round:{number}") for number in range(1, 26))):
        if measure and (mean := result.human_mean(measure)) is not None:
            quantities[measure.humans].add(measure.what)
            assert measure.low <= mean <= measure.high
    assert all(len(names) == 1 for names in quantities.values()), quantities


def test_points_are_never_compared_with_the_peoples_ccei(cli):
    outcomes = cli("run", "budget-risk", "--model", "sim:random", "-n", 3, "--json").cell["outcomes"]
    assert (outcomes["ccei"]["human_mean"], outcomes["last"]["human_mean"]) == (pytest.approx(0.8808, abs=1e-4), None)
    assert json.loads(cli("report", 1, "--outcome", "round:5", "--json").out)["comparisons"]["humans"] == []


def test_a_forks_replayed_round_has_no_interval_and_leads_no_finding(cli, database):
    cli("run", "prisoners-dilemma", "--model", "sim:random", "-n", 1)
    outcomes = cli("fork", 1, "--subject", 1, "--round", 3, "-n", 10, "--json").cell["outcomes"]
    assert (outcomes["first"]["interval"], len(outcomes["last"]["interval"])) == (None, 2)
    assert re.search(r"round 1 \[first\].* replayed", cli("report", 2).out)
    assert re.findall(r"round \d", lead("Rounds", cell_results(Run(database, 2)))[0]) == ["round 3", "round 5"]
