"""The estimator of strategies: its published values, and mixtures that are known."""

import random

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.optimize import minimize
from scipy.special import softmax

from labconsole.games.dilemma import prescribed
from labconsole.studies.dalbo.estimation import NAMES, mixture_of, slips

PUBLISHED = dict(zip(("ALLD", "ALLC", "GRIM", "TFT", "WSLS", "T2"), NAMES, strict=True))


def simulated(rng, shares, slip, subjects, matches=6):
    """Against partners who move at random. The strategies are written out here, apart from the product's."""

    def move(strategy, history):
        own, other = history[-1] if history else (True, True)
        waiting = 0
        for pair in history:
            waiting = waiting - 1 if waiting else 0 if all(pair) else 2
        return {
            "always-defect": False,
            "always-cooperate": True,
            "grim": all(map(all, history)),
            "tit-for-tat": other,
            "win-stay-lose-shift": own == other,
            "t2": not waiting,
        }[strategy]

    def match(strategy):
        history = []
        for _ in range(rng.randint(3, 9)):
            history.append((move(strategy, history) != (rng.random() < slip), rng.random() < 0.6))
        return tuple(history)

    types = rng.choices(NAMES, shares, k=subjects)
    return types, [[match(strategy) for _ in range(matches)] for strategy in types]


@pytest.mark.parametrize(
    ("strategy", "moves"),
    [("grim", "CCDDDDD"), ("tit-for-tat", "CCCCDCC"), ("win-stay-lose-shift", "CCDCCDC"), ("t2", "CCDDCDD")],
)
def test_a_players_own_defection_sets_off_grim_and_t2(strategy, moves):
    history = [(own == "C", other == "C") for own, other in zip("CDCDDC", "CCCDCC", strict=True)]
    assert "".join("C" if move else "D" for move in prescribed(strategy, history)) == moves


@settings(max_examples=25, deadline=None, derandomize=True)
@given(st.lists(st.integers(0, 5), min_size=6, max_size=6).filter(any), st.floats(0, 0.12), st.integers(0, 10**6))
def test_known_mixtures_are_recovered(weights, slip, seed):
    types, players = simulated(random.Random(seed), weights, slip, 150)
    found = mixture_of(players, replicates=0)
    assert found.shares == pytest.approx({name: types.count(name) / len(types) for name in NAMES}, abs=0.05)
    assert (found.slip, sum(found.shares.values())) == (pytest.approx(slip, abs=0.015), pytest.approx(1))


@pytest.mark.parametrize("seed", range(4))
def test_no_other_optimiser_finds_a_higher_likelihood(seed):
    _, players = simulated(random.Random(seed), [2, 1, 1, 3, 0, 1], 0.2, 40, matches=1)
    errors = np.array([slips(own[0]) for own in players])
    moves = np.array([[len(own[0])] for own in players])

    def loss(shares, slip):
        return -np.log((slip**errors * (1 - slip) ** (moves - errors)) @ shares).sum()

    found = mixture_of(players, replicates=0)
    other = minimize(lambda x: loss(softmax(x[:6]), x[6]), [0] * 6 + [0.2], bounds=[(-20, 20)] * 6 + [(0.001, 0.5)])
    assert loss(np.array(list(found.shares.values())), found.slip) <= other.fun + 1e-5


def test_intervals_cover_the_true_shares():
    truth, covered = [0.3, 0.1, 0.2, 0.3, 0.0, 0.1], []
    for seed in range(25):
        found = mixture_of(simulated(random.Random(seed), truth, 0.05, 80, matches=3)[1])
        covered += [low <= share <= high for share, (low, high) in zip(truth, found.intervals.values(), strict=True)]
    assert np.mean(covered) > 0.88


def test_all_36_published_shares(shared, cli):
    late = pd.read_csv(shared / "data/dalbo2011/late_matches.csv")
    names = {"coop": "value", "other_coop": "partner_value", "delta": "continuation", "r": "reward"}
    late.rename(columns=names).to_csv("late.csv", index=False)
    cells = cli("analyze", "late.csv", "--game", "indefinite-dilemma", "--json").json["cells"]
    found = {cell["conditions"]["treatment"]: cell for cell in cells}
    published = pd.read_csv(shared / "data/dalbo2011/strategy_shares.csv")
    assert len(published) == 36
    for row in published.itertuples():
        share = found[f"reward={row.r}, continuation={row.delta}"]["strategies"][PUBLISHED[row.strategy]]
        assert share == pytest.approx(row.share_published, abs=0.005)
    for cell in cells:
        assert cell["strategies"] == pytest.approx(
            cell["strategy_estimate"]["humans"]["late matches"]["shares"], abs=1e-4
        )
    # Experienced play never stands beside the people's first match.
    assert cells[0]["humans"] is None
    assert list(cells[0]["strategy_estimate"]["humans"]) == ["late matches"]


def test_the_bundled_people(cli):
    cell = cli("run", "indefinite-dilemma", "--model", "grim", "-n", 2, "--json").cell
    people = cell["strategy_estimate"]["humans"]
    shares = [round(share, 3) for share in people["late matches"]["shares"].values()]
    assert (shares, round(people["late matches"]["slip"], 3)) == ([0, 0.079, 0.116, 0.561, 0, 0.244], 0.030)
    assert list(people) == ["match 1", "late matches"]


@pytest.mark.parametrize("strategy", NAMES)
def test_a_run_names_the_strategy_that_was_played(cli, strategy):
    flags = ("--partner", "random", "--set", "rounds=12", "-n", 8, "--seed", 1, "--json")
    cell = cli("run", "prisoners-dilemma", "--model", strategy, *flags).cell
    assert cell["strategies"] == {name: float(name == strategy) for name in NAMES}
    assert (cell["strategy_estimate"]["slip"], cell["strategy_estimate"]["tied"]) == (0, [])


def test_play_that_cannot_tell_strategies_apart_says_so(cli):
    flags = ("--model", "tit-for-tat", "--partner", "always-cooperate", "-n", 5)
    estimate = cli("run", "prisoners-dilemma", *flags, "--json").cell["strategy_estimate"]
    assert estimate["tied"] == [list(NAMES[1:])]
    assert (estimate["intervals"]["grim"], estimate["intervals"]["always-defect"]) == ([0, 1], [0, 0])
    report = " ".join(cli("report", "last").out.split())
    assert "cannot tell always-cooperate, grim, tit-for-tat, win-stay-lose-shift and t2 apart" in report
    assert "20.0%" not in report


def test_random_play_fits_nothing(cli):
    cell = cli("run", "prisoners-dilemma", "--model", "sim:random", "--set", "rounds=30", "-n", 20, "--json").cell
    assert any("None of the six fits well" in note for note in cell["strategy_estimate"]["notes"])


TABLE = "subject,match,round,value,partner_value\n"


def test_a_table_is_read_by_match_whatever_its_order(cli, write):
    rows = ["a,2,2,Push,Push", "a,1,1,Push,Pull", "a,2,1,Push,Push", "a,1,3,Push,", "a,1,2,Pull,Push"]
    cell = cli("analyze", write("t.csv", TABLE + "\n".join(rows)), "--game", "prisoners-dilemma", "--json").cell
    assert (cell["strategies"]["tit-for-tat"], cell["strategy_estimate"]["moves"]) == (1, 5)
    assert [point["label"] for point in cell["by_round"]][2:4] == ["match 1, round 3", "match 2, round 1"]


def test_a_gap_ends_what_is_known_of_a_match(cli, write):
    rows = ["a,1,1,Push,Pull", "a,1,3,Push,Push", "a,2,2,Pull,Pull", "a,3,1,Push,", "a,3,2,Pull,Pull"]
    cell = cli("analyze", write("t.csv", TABLE + "\n".join(rows)), "--game", "indefinite-dilemma", "--json").cell
    assert cell["strategy_estimate"]["moves"] == 2


def test_a_table_without_the_partners_moves_has_no_strategies(cli, write):
    table = write("t.csv", "subject,round,value\n1,1,push\n1,2,pull\n")
    assert cli("analyze", table, "--game", "prisoners-dilemma", "--json").cell["strategies"] is None
    assert "`partner_value`" in cli("analyze", table, "--game", "prisoners-dilemma").out


def test_a_match_column_that_only_names_the_pairs_is_not_experience(cli, write):
    table = write("t.csv", TABLE + "a,pair 7,1,Push,Pull\nb,pair 7,1,Pull,Push\n")
    cell = cli("analyze", table, "--game", "prisoners-dilemma", "--json").cell
    assert (cell["mean"], cell["humans"]["n"]) == (0.5, 80383)


@pytest.mark.parametrize("strays", [0, 1])
def test_defectors_do_not_tell_the_cooperators_strategies_apart(strays):
    cooperating, defecting = ((True, True),) * 4, ((False, True), *((False, False),) * 3)
    stray = ((False, True), (False, False), (True, False), (False, True))
    found = mixture_of([[cooperating] * 8] * 20 + [[defecting] * 8] * 20 + [[defecting] * 7 + [stray]] * strays)
    assert found.tied == [list(NAMES[1:])]
    assert found.shares["always-defect"] == pytest.approx(0.5, abs=0.02)
    assert all(found.intervals[name][0] == 0 and found.intervals[name][1] > 0.55 for name in NAMES[1:])


@pytest.mark.parametrize("seed", range(8))
def test_an_interval_holds_its_estimate(seed):
    players = simulated(random.Random(seed), [0, 0, 1, 1, 0, 0], 0, 4, matches=1)[1]
    found = mixture_of([[own[0][:3]] for own in players])
    totals = [*found.shares.values(), *(sum(found.shares[name] for name in group) for group in found.tied)]
    for total, (low, high) in zip(totals, [*found.intervals.values(), *found.joint_intervals], strict=True):
        assert low - 1e-9 <= total <= high + 1e-9


def test_a_tables_own_treatments_choose_its_humans(cli, write):
    header = "continuation,reward,subject,round,value\n"
    table = write("t.csv", header + "0.5,40,1,1,push\n0.5,40,1,2,push\n0.75,32.0,1,1,pull\n0.9,32,1,1,pull\n")
    found = cli("analyze", table, "--game", "indefinite-dilemma", "--json").json
    assert ([cell["humans"] and cell["humans"]["n"] for cell in found["cells"]], found["notes"][1:]) == (
        [50, 44, None],
        [],
    )
    unsaid = cli("analyze", write("t.csv", "value\npush\n"), "--game", "indefinite-dilemma", "--set", "reward=32")
    assert "every row is taken to have continuation=0.75" in unsaid.out
    payoffs = write("t.csv", "subject,round,value,reward\n1,1,push,48\n1,2,push,12\n")
    assert "changes within a subject's match" in cli.refuses("analyze", payoffs, "--game", "indefinite-dilemma")
