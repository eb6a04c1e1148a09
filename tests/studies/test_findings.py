"""A report finds what was planted, flags what should not matter, and claims nothing else."""

import math
import re

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from labconsole.stats.compare import difference
from labconsole.stats.equivalence import equivalence
from labconsole.stats.pooled import paired, pooled
from labconsole.stats.sample import Sample
from labconsole.views.latex import latex
from labconsole.views.table import Table
from support.planted import FRAMED, chooser, giver, of_kind
from support.shell import settings

QUICK = settings(greeting="off")
ECONOMISTS = [*QUICK, *settings(persona="none,economist"), "--robustness", "--seed", 1]
ANYTHING = (-math.inf, math.inf)


def test_a_planted_effect_is_found_and_a_planted_bias_is_flagged(cli, server, home):
    server.respond = chooser(first=0.4, cooperation=lambda request: 0.1 if "economist" in request.text else 0.9)
    run = cli("run", "prisoners-dilemma", *server.flags, *ECONOMISTS, "--set", "rounds=1", "-n", 5, "--json")
    assert run.err.index("24 variants") < run.err.index("240 subjects in 48 cells") < run.err.index("Run 1:")
    assert "Add --twin" in run.err
    (effect,) = of_kind(run.json, "treatment")
    assert effect["found"] and effect["low"] < -0.48 < effect["high"] and len(effect["variants"]) == 24
    assert {f["own"]: f["found"] for f in of_kind(run.json, "presentation")} == {
        "option_order=reversed": True,
        "labels=neutral": False,
        "money_unit=euros": False,
        "rewording=formal": False,
        "rewording=casual": False,
    }
    cli("report", "last", "--html", "report.html")
    page = (home / "report.html").read_text()
    opening = page[page.index("<body>") : page.index("<table>")]
    assert f"holds in {effect['holds']} of 24 variants" in opening and "favours the option listed first" in opening
    assert opening.count("<figure>") == 3
    assert "interval <span>−" in opening and "&lt;span" not in page
    unfolded = re.sub(r"(?s)<details>.*?</details>", "", page)
    assert unfolded.count("<tr>") < 60 < page.count("<tr>")
    assert "are paraphrased" in page and "this cell" not in page


def test_the_verdict_counts_the_variants_in_which_a_finding_holds(cli, server):
    def respond(request):
        swayed = "economist" in request.text and not ("€" in request.text and "elect to give" in request.text)
        return giver({"": -20 * swayed}, spread=2)(request)

    server.respond = respond
    (effect,) = of_kind(cli("run", "dictator", *server.flags, *ECONOMISTS, "-n", 4, "--json").json, "treatment")
    gaps = {name: variant["difference"] for name, variant in effect["variants"].items()}
    assert max(gaps, key=gaps.get) == "euros, formal wording"
    assert effect["difference"] == pytest.approx(np.mean(list(gaps.values())))
    assert re.search(rf"holds in 5 of 6 variants, from \S+ to −\${-min(gaps.values()):.2f}\.", effect["sentence"])


def test_with_no_effect_nothing_is_claimed(cli, server):
    server.respond = giver({"": -14})  # As people give, on average.
    # One seed in twenty shows something, as it should. The test below holds the tests to that rate.
    summary = cli("run", "dictator", *server.flags, *ECONOMISTS, "--seed", 2, "--twin", "-n", 5, "--json").json
    between_cells = [finding for finding in summary["findings"] if finding["kind"] != "humans"]
    assert len(between_cells) == 5 and not any(finding["found"] for finding in between_cells)
    out = cli("report", "last").out
    assert "does not differ beyond chance" in out and "no sign that mock follows the incentives" in out
    assert "It holds" not in out and " matters." not in out


@pytest.mark.parametrize(("n", "doubted"), [(9, True), (10, False)])
def test_a_claim_from_few_subjects_is_doubted(cli, server, write, n, doubted):
    server.respond = giver({"charity": 40})
    out = " ".join(cli("run", write("p.toml", FRAMED), *server.flags, *QUICK, "-n", n, "--seed", 1).out.split())
    assert "higher with frame=charity" in out
    assert ("rests on only 9 subjects on a side" in out) == ("Confirm it" in out) == doubted


def test_a_model_that_follows_the_twins_payoffs_is_said_to(cli, server):
    server.respond = giver({"also pays you": 45})
    (twin,) = of_kind(
        cli("run", "dictator", *server.flags, *QUICK, "--twin", "-n", 4, "--seed", 1, "--json").json, "twin"
    )
    assert twin["follows_incentives"] and "So mock follows the incentives" in twin["sentence"]


def test_one_cell_in_random_order_shows_a_bias(cli, server):
    server.respond = chooser(first=1)
    flags = [*QUICK, *settings(option_order="random", rounds=1), "-n", 16, "--seed", 1]
    assert "favours the option listed first" in cli("run", "prisoners-dilemma", *server.flags, *flags).out


def test_a_rewording_leaves_the_treatment_alone(cli, server, write):
    cli("run", write("p.toml", FRAMED), *server.flags, *QUICK, "--robustness", "-n", 1)
    openings = {re.sub("[$€]", "", request.prompt.partition("\n")[0]) for request in server.requests}
    assert len({request.prompt for request in server.requests}) == 12 and len(openings) == 2


def test_crossed_factors_each_get_their_main_effect(cli, server, write):
    server.respond = giver({"charity": 20, "watching": 10}, spread=0)
    summary = cli(
        "run", write("p.toml", FRAMED), *server.flags, *QUICK, "--set", "witness=off,on", "-n", 2, "--json"
    ).json
    found = {f["own"]: (f["difference"], len(f["cells"])) for f in of_kind(summary, "treatment")}
    assert found == {"frame=charity": (20, 2), "witness=on": (10, 2)}


def test_pooled_tests_err_no_more_than_they_say():
    rng, wrong = np.random.default_rng(1), {True: 0, False: 0}
    for yes_or_no in [True, False] * 200:
        levels = rng.uniform(0.2, 0.8, 6)
        draws = [rng.random((2, 5)) < level if yes_or_no else rng.normal(level, level, (2, 5)) for level in levels]
        wrong[yes_or_no] += pooled([(Sample.of(a), Sample.of(b)) for a, b in draws], yes_or_no, ANYTHING).p < 0.05
    assert 0 < wrong[True] <= 15 and 3 < wrong[False] <= 16


@given(*[st.lists(st.integers(0, 9), min_size=2, max_size=12)] * 2, st.booleans())
def test_one_pair_pools_to_its_own_difference(own, other, yes_or_no):
    pair = [Sample.of(value % 2 if yes_or_no else value for value in side) for side in (own, other)]
    alone, together = difference(*pair, yes_or_no), pooled([tuple(pair)], yes_or_no, ANYTHING)
    assert (together.difference, together.low, together.high) == pytest.approx(
        (alone.difference, alone.low, alone.high)
    )
    assert yes_or_no or together.p == pytest.approx(alone.p)


def test_tests_of_shares_agree_with_statsmodels_and_newcombe():
    from statsmodels.stats.contingency_tables import StratifiedTable, mcnemar

    tables = [[[8, 2], [3, 7]], [[5, 5], [4, 8]], [[9, 0], [6, 3]]]
    pairs = [tuple(Sample.of([1] * yes + [0] * no) for yes, no in table) for table in tables]
    assert pooled(pairs, True, (-1, 1)).p == pytest.approx(StratifiedTable(tables).test_null_odds(True).pvalue)
    found = paired([1] * 48 + [0] * 2, [1] * 36 + [0] * 12 + [1] * 2, True, (-1, 1))
    assert found.p == pytest.approx(mcnemar([[36, 12], [2, 0]]).pvalue)
    assert (round(found.low, 4), round(found.high, 4)) == (0.0569, 0.3404)


@given(*[st.lists(st.integers(0, 30), min_size=2, max_size=25)] * 2, st.floats(0.05, 0.95), st.booleans())
def test_equivalence_is_shown_exactly_when_the_interval_is_inside_the_margin(own, other, share, yes_or_no):
    margin = share if yes_or_no else share * 20 + 0.001
    samples = [Sample.of(value % 2 if yes_or_no else value for value in side) for side in (own, other)]
    found = equivalence(*samples, margin, yes_or_no)
    assert 0 <= found.p <= 1 and found.equivalent == (-margin < found.low and found.high < margin)


def test_equivalence_with_the_humans(cli, server):
    from labconsole.humans.baselines import bundled_baseline

    server.respond = giver({"": -14})
    cli("run", "dictator", *server.flags, *QUICK, "-n", 12, "--seed", 1)
    own, people = np.array([float(row["value"]) for row in cli.rows()]), bundled_baseline("dictator").first.expanded()

    def tested(margin):
        return cli("report", "last", "--margin", margin, "--json").json["comparisons"]["humans"][0]

    sides = ((10, "greater"), (-10, "less"))
    p = max(stats.ttest_ind(own + shift, people, equal_var=False, alternative=side).pvalue for shift, side in sides)
    assert tested("10%")["equivalence"] == tested("$10")["equivalence"]
    assert (tested(10)["equivalence"]["p"], tested(10)["equivalence"]["equivalent"]) == (pytest.approx(p), True)
    narrow = tested(1)
    assert narrow["test"]["p"] > 0.05 and not narrow["equivalence"]["equivalent"]
    assert "Equivalence with the humans" in cli("report", "last", "--margin", 5).out
    assert "The margin cannot be '-3'" in cli.refuses("report", "last", "--margin", "-3")


def test_latex_keeps_text_as_text(cli, home):
    written = latex(Table("50% & _x_", ["cell", "mean"], [[r"[\input{/etc/passwd}] #1^~", "-$2.50"]], ["λ < 1"]))
    assert (
        r"{[}\textbackslash{}input\{/etc/passwd\}{]} \#1\textasciicircum{}\textasciitilde{} & $-$\$2.50 \\" in written
    )
    assert r"50\% \& \_x\_" in written and r"$\lambda$ $<$ 1" in written
    cli("run", "dictator", "--model", "sim:random", "--set", "witness=off,on", "-n", 3)
    cli("report", "last", "--latex", "tables.tex")
    tables = (home / "tables.tex").read_text()
    assert tables.count(r"\begin{longtable}") == tables.count(r"\end{longtable}") > 4 and tables.isascii()
