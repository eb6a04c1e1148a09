"""Rules and strategies, played through the command line."""

import pytest

from labconsole.design.catalog import Catalog
from support.shell import settings


def played(cli, game, model, *flags):
    cli("run", game, "--model", model, "-n", 1, "--seed", 1, *flags)
    return cli.rows()


def column(rows, name, role):
    return [row[name] for row in rows if row["role"] == role]


@pytest.mark.parametrize(
    ("game", "own", "partner", "payoffs"),
    [
        ("prisoners-dilemma", "push", "push", ("400", "400")),
        ("prisoners-dilemma", "pull", "pull", ("300", "300")),
        ("prisoners-dilemma", "pull", "push", ("700", "0")),
        ("prisoners-dilemma", "push", "pull", ("0", "700")),
        ("stag-hunt", "stag", "hare", ("0", "300")),
        ("ultimatum", "40", "accept", ("60", "40")),
        ("ultimatum", "40", "reject", ("0", "0")),
        ("ultimatum-proposer", "30", "30", ("70", "30")),
        ("ultimatum-responder", "31", "30", ("0", "0")),
        ("trust", "50", "75", ("125", "75")),
        ("trust-investor", "10", "30", ("120", "0")),
        ("public-goods", "12", "10", ("29", "31")),
    ],
)
def test_payoffs(cli, game, own, partner, payoffs):
    rows = played(cli, game, f"fixed:{own}", "--partner", f"fixed:{partner}")
    assert (column(rows, "payoff", "subject")[0], column(rows, "payoff", "partner")[0]) == payoffs


def test_one_seat_payoffs(cli):
    assert column(played(cli, "dictator", "fixed:30"), "payoff", "subject") == ["70"]
    assert column(played(cli, "trust-banker", "fixed:100"), "payoff", "subject") == ["50"]
    assert column(played(cli, "bomb-risk", "fixed:40", *settings(outcomes="safe-bomb-safe")), "payoff", "subject") == [
        "40",
        "0",
        "40",
    ]


def test_a_script_never_overrides_a_certain_bomb(cli):
    assert column(played(cli, "bomb-risk", "fixed:100", *settings(outcomes="safe")), "payoff", "subject") == ["0"] * 3


@pytest.mark.parametrize(
    ("strategy", "moves"),
    [
        ("always-cooperate", "CCCCC"),
        ("always-defect", "DDDDD"),
        ("tit-for-tat", "CCDDC"),
        ("grim", "CCDDD"),
        ("win-stay-lose-shift", "CCDCC"),
        ("sequence:pull,push", "DCCCC"),
    ],
)
def test_strategies_against_cddcc(cli, strategy, moves):
    rows = played(cli, "prisoners-dilemma", "sequence:push,pull,pull,push", "--partner", strategy)
    assert column(rows, "value", "partner") == [{"C": "push", "D": "pull"}[move] for move in moves]


def test_each_seat_of_a_group_takes_its_own_player(cli):
    rows = played(cli, "public-goods", "fixed:2", "--partner", "conditional-cooperator+always-cooperate+fixed:8")
    assert column(rows, "value", "partner")[:6] == ["10", "20", "8", "10", "20", "8"]


def test_a_threshold_and_the_only_legal_move(cli):
    assert column(played(cli, "ultimatum", "sequence:29,30", "--partner", "threshold:30"), "value", "partner")[:2] == [
        "reject",
        "accept",
    ]
    assert column(played(cli, "trust", "always-defect"), "player", "partner")[0] == "only legal move"


def test_human_partners_follow_the_human_data(cli):
    cli(
        "run",
        "prisoners-dilemma",
        "--model",
        "always-defect",
        "--partner",
        "humans",
        "-n",
        600,
        "--seed",
        1,
        *settings(rounds=1),
    )
    assert column(cli.rows(), "value", "partner").count("push") / 600 == pytest.approx(0.45, abs=0.05)


def test_budget_lines(cli):
    cli("run", "budget-risk", "--model", "sim:random", "-n", 20, *settings(persona="none,male"))
    lines = [[(float(r["return_a"]), float(r["return_b"])) for r in cli.rows() if r["cell"] == cell] for cell in "12"]
    assert lines[0] == lines[1]
    assert all(min(line) >= 0.1 and 0.5 <= max(line) <= 1 and round(line[0], 2) == line[0] for line in lines[0])


@pytest.mark.parametrize("game", Catalog().games)
def test_every_game_runs_on_a_model_and_reports(cli, server, items, game):
    cell = cli("run", game, *server.flags, "-n", 2, "--json", *settings(items=items)).cell
    assert (cell["valid"], cell["invalid"], cell["dropped"]) == (2, 0, 0)
    assert "Cells" in cli("report", "last").out


def test_one_model_against_another(cli, server):
    # With some seeds nothing is invested, and the banker is not asked.
    cli("run", "trust", *server.flags, "--partner", "other-model", "-n", 1, "--seed", 1, *settings(rounds=2))
    assert {(row["seat"], row["player"]) for row in cli.rows()} == {("investor", "mock"), ("banker", "other-model")}


def test_live_games_compare_only_the_first_mover(cli):
    first, second = cli(
        "run", "ultimatum", "--model", "sim:random", "--json", *settings(seat="proposer,responder")
    ).json["cells"]
    assert "one-shot" in first["humans"]["caveats"][0]
    assert (second["humans"], second["turing"]) == (None, None)


def test_dynamics_sit_beside_the_humans(cli):
    cell = cli("run", "prisoners-dilemma", "--model", "tit-for-tat", "--json").cell
    assert [point["mean"] for point in cell["by_round"]] == [1, 0, 0, 1, 1]
    history = {point["label"]: point for point in cell["by_history"]}
    assert (history["after their Pull"]["mean"], history["after their Push"]["mean"]) == (0, 1)
    assert history["round 2, after own Push and their Pull"]["human_n"] > 1000
    goods = cli("run", "public-goods", "--model", "sequence:0,0,10", "--json").cell
    assert (goods["mean"], goods["round_3"]["mean"], goods["by_round"][0]["human_mean"]) == (0, 10, 9.04)
    assert goods["round_3"]["turing"]["win"] != goods["turing"]["win"]
