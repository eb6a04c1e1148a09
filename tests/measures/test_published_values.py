"""The figures that the measures must reproduce."""

import csv
import filecmp
from pathlib import Path

import pytest
from pytest import approx

from labconsole import api, paths
from labconsole.games import payoff_models as payoffs
from labconsole.humans.baselines import bundled_baseline, published_models
from labconsole.stats import compare
from labconsole.stats.sample import Sample
from labconsole.stats.utility import expected_payoffs
from labconsole.studies.mei import own_weight
from labconsole.studies.mei.profiles import curves_for, preferences
from labconsole.studies.sreedhar import arms as study
from labconsole.studies.wang.rationality import random_choosers

TURING = {
    "dictator": (13232, 25.86, (.3960, .2081), (.4534, .2073, .3393), (.1430, .1035, .7535)),
    "ultimatum-proposer": (5993, 44.26, (.3971, .2058), (.6581, .3419, .0), (.3489, .1950, .4561)),
    "ultimatum-responder": (5993, 34.30, (.4101, .1797), (.3874, .1851, .4276), (.3248, .1721, .5031)),
    "trust-investor": (16830, 42.02, (.4256, .1488), (.2516, .1004, .6479), (.2258, .0944, .6798)),
    "trust-banker": (1570, 59.38, (.4118, .1764), (.5266, .1838, .2895), (.5245, .1805, .2950)),
    "public-goods": (19109, 9.63, (.4394, .1213), (.5628, .1464, .2908), (.5271, .1390, .3339)),
    "bomb-risk": (31317, 45.59, (.4358, .1285), (.6492, .1886, .1622), (.6237, .1824, .1939)),
    "prisoners-dilemma": (80383, 0.4512, (.2476, .5048), (.0376, .4593, .5031), (.1053, .4740, .4207)),
}  # fmt: skip


def sample(who, game, table="first"):
    return (bundled_baseline(game) if who == "human" else published_models(game)[who]).sample(table)


def turing(model, game):
    values = sample(model, game).expanded().tolist()
    return api.turing_test([("pull", "push")[int(v)] for v in values] if game == "prisoners-dilemma" else values, game)


@pytest.mark.parametrize("game", TURING)
def test_turing_table(game):
    n, mean, (human_win, human_tie), *models = TURING[game]
    assert sample("human", game).n == n
    assert sample("human", game).mean == approx(mean, abs=0.005 if mean > 1 else 5e-5)
    for model, shares in zip(("GPT-4", "GPT-3.5"), models, strict=True):
        test = turing(model, game)
        assert (test["win"], test["tie"], test["loss"]) == approx(shares, abs=5.1e-5)
        assert tuple(test["human"].values()) == approx((human_win, human_tie, human_win), abs=5.1e-5)


def test_gpt_4_wins_more_than_it_loses_in_five_games():
    assert sum(turing("GPT-4", game)["passes_mei"] for game in TURING) == 5


@pytest.mark.parametrize(
    ("who", "game", "own", "partner"),
    [
        ("human", "ultimatum-proposer", 33.51, 35.19),
        ("GPT-4", "ultimatum-proposer", 45.98, 45.98),
        ("human", "ultimatum-responder", 35.19, 33.51),
        ("GPT-4", "ultimatum-responder", 37.60, 39.60),
        ("human", "prisoners-dilemma", 345.12, 345.12),
        ("GPT-4", "prisoners-dilemma", 205.48, 531.31),
        ("GPT-4", "trust-banker", 60.83, 139.17),
        ("GPT-3.5", "trust-banker", 37.50, 162.50),
        ("human", "dictator", 74.14, 25.86),
    ],
)
def test_payoffs_against_a_random_human(who, game, own, partner):
    found = expected_payoffs(sample(who, game), curves_for(game))
    assert (found.own, found.partner) == approx((own, partner), abs=0.005)
    assert found.combined == approx(found.own + found.partner)


def test_public_goods_payoffs_are_net_of_the_endowment():
    found = expected_payoffs(Sample.of([9.04]), curves_for("public-goods"))
    assert (found.own, found.partner, found.combined) == approx((9.04, 9.04, 36.16))


def test_the_investor_meets_the_return_rate_at_fifty_dollars():
    found = expected_payoffs(Sample.of([100]), curves_for("trust-investor"))
    assert found.own == approx(2 * sample("human", "trust-banker").mean)


@pytest.mark.parametrize(
    ("who", "game", "r", "b", "error"),
    [
        ("human", "dictator", 1, 0.517, None),
        ("human", "dictator", 0.5, 0.658, None),
        ("GPT-4", "dictator", 1, 0.500, 0.003),
        ("GPT-4", "dictator", 0.5, 0.500, 0.009),
        ("GPT-3.5", "dictator", 1, 0.509, 0.003),
        ("GPT-3.5", "dictator", 0.5, 0.582, 0.010),
        ("GPT-4", "ultimatum-proposer", 1, 1.000, 0.076),
        ("GPT-4", "ultimatum-responder", 1, 1.000, 0.070),
    ],
)
def test_logit_weight(who, game, r, b, error):
    fit = own_weight.logit_b(sample(who, game), curves_for(game), r)
    assert fit.b == approx(b, abs=0.0005)
    assert error is None or fit.standard_error == approx(error, abs=0.0006)
    assert fit.on_boundary == (b == 1)


@pytest.mark.parametrize(("who", "papers", "with_investor"), [("GPT-4", 5, 5), ("GPT-3.5", 5, 6), ("human", 6, 6)])
def test_the_lowest_mean_error_on_the_papers_grid_of_tenths(who, papers, with_investor):
    curves = {game: preferences(game, sample(who, game)).errors[1][::10] for game in payoffs.NEEDS}
    assert sum(curves.values()).argmin() == with_investor
    # The investor's curve is the one that the public data cannot reproduce.
    assert (sum(curves.values()) - curves["trust-investor"]).argmin() == papers


@pytest.mark.parametrize(
    ("model", "percentiles"), [("GPT-4", (53.4, 41.3, 32.4, 62.7, 37.9)), ("GPT-3.5", (49.4, 45.4, 17.2, 47.1, 5.0))]
)
def test_big_five_percentiles(model, percentiles):
    found = [sample("human", "big-five", t).percentile_of(sample(model, "big-five", t).quantile(0.5)) for t in "ENACO"]
    assert found == approx(percentiles, abs=0.05)
    assert sample("human", "big-five", "E").n == 19719


def test_human_and_random_ccei():
    assert sample("human", "budget-risk", "round 25").mean == approx(0.8808, abs=5e-5)
    assert sample("human", "budget-social", "round 25").mean == approx(0.9706, abs=5e-5)
    assert sample("human", "budget-social", "round 50").mean == approx(0.9517, abs=5e-5)
    random = random_choosers(25)[:, -1]
    assert random.mean() == approx(0.72, abs=0.01)
    test = api.turing_test(random, "budget-risk")
    assert (test["passes_wang"], test["passes_mei"]) == (False, False)


def test_the_strategy_studys_tests():
    multi, single = study.architecture_pairs(study.PUBLISHED)[1]
    test = multi.human_like.against(single.human_like)
    assert (multi.human_like.hits, single.human_like.hits) == (35, 20)
    assert (round(test.chi_square, 3), round(test.p, 6)) == (13.091, 0.000297)
    assert [round(arm.errors["strategy"].against(arm.errors["gameplay"]).z, 3) for arm in study.PUBLISHED] == [
        3.742,
        3.162,
        2.379,
        4.899,
    ]
    assert compare.compare_proportions(35, 40, 22, 40).chi_square == approx(10.3127, abs=5e-5)


def test_sample_size():
    assert [api.sample_size(d) for d in (0.2, 0.5, 0.8)] == [394, 64, 26]


def table(path):
    with path.open(encoding="utf-8") as file:
        return list(csv.DictReader(file))


def test_every_choi_subject(shared):
    found = api.analyze(shared / "data/choi2014/choices_long.csv", "budget-risk")["cells"][0]["ccei"]
    published = {row["id"]: float(row["ccei_mononen"]) for row in table(shared / "data/choi2014/ccei_published.csv")}
    assert found == approx(published, abs=1e-12)
    assert found["10377503"] == approx(0.804196, abs=5e-7)


@pytest.mark.parametrize(("rounds", "social", "risk"), [(50, 0.9517, 0.9593), (25, 0.9706, 0.9769)])
def test_zame(shared, write, rounds, social, risk):
    rows = [row for row in table(shared / "data/zame2021/choices_long.csv") if int(row["round"]) <= rounds]
    path = write("zame.csv", "\n".join(",".join(row) for row in [rows[0], *(row.values() for row in rows)]))
    means = {cell["conditions"]["treatment"]: cell["mean"] for cell in api.analyze(path, "budget-social")["cells"]}
    assert (means["dictator"], means["risk"]) == approx((social, risk), abs=5e-5)


@pytest.mark.parametrize(
    ("condition", "ranksum", "tie_corrected"), [("explain", 0.0021, 0.0016), ("witness", 0.0457, 0.0390)]
)
def test_framing_p_values(shared, condition, ranksum, tie_corrected):
    rows = [
        r for r in table(shared / "data/mei2024/model_decisions.csv") if r["game"] == "dictator" and "3.5" in r["model"]
    ]
    framed, plain = (
        [float(r["value"]) for r in rows if r["condition"] == name and r["value"]] for name in (condition, "baseline")
    )
    test = api.compare(framed, plain)
    assert (test["p_ranksum"], test["p_mannwhitney"]) == approx((ranksum, tie_corrected), abs=5e-5)


def test_the_bundled_tables_are_what_rebuilding_gives(shared, cli):
    cli("humans", "rebuild", shared / "data", "--out", "rebuilt")
    names = [path.relative_to("rebuilt") for path in Path("rebuilt").rglob("*.json")]
    assert len(names) == 44
    assert filecmp.cmpfiles("rebuilt", paths.bundled("human_data"), names, shallow=False)[0] == names
