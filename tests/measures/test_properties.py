from itertools import permutations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx
from scipy import stats

from labconsole import api
from labconsole.stats import ccei, compare
from labconsole.stats.sample import Sample
from labconsole.stats.turing import Scale, turing_test, wasserstein

observations = st.lists(
    st.tuples(st.integers(10, 100), st.integers(10, 100), st.integers(0, 100)), min_size=1, max_size=6
)
amounts = st.lists(st.integers(0, 100), min_size=2, max_size=40)


def budget(rounds):
    return ccei.from_points([(a / 100, b / 100) for a, b, _ in rounds], [(x, 100 - x) for _, _, x in rounds])


def cycle_cost(prices, bundles, cycle):
    return max(
        prices[i] @ bundles[j] / (prices[i] @ bundles[i]) for i, j in zip(cycle, [*cycle[1:], cycle[0]], strict=True)
    )


def brute_force(prices, bundles):
    cycles = (cycle for length in range(2, len(prices) + 1) for cycle in permutations(range(len(prices)), length))
    return min([1, *(cycle_cost(prices, bundles, cycle) for cycle in cycles)])


@given(observations)
def test_rolling_ccei_equals_a_search_of_every_cycle(rounds):
    prices, bundles = budget(rounds)
    expected = [brute_force(prices[:t], bundles[:t]) for t in range(1, len(rounds) + 1)]
    assert ccei.ccei_path(prices, bundles) == approx(expected, abs=1e-11)


@given(observations)
def test_the_worst_cycle_sets_the_ccei(rounds):
    prices, bundles = budget(rounds)
    cycle = [number - 1 for number in ccei.worst_cycle(prices, bundles)]
    assert bool(cycle) == bool(api.garp_violations(prices, bundles))
    assert (cycle_cost(prices, bundles, cycle) if cycle else 1) == approx(api.ccei(prices, bundles), abs=1e-11)


def test_garp_can_be_violated_at_a_ccei_of_one():
    prices, bundles = [(1, 1), (1, 2)], [(4, 0), (0, 4)]
    assert api.ccei(prices, bundles) == 1
    assert api.garp_violations(prices, bundles) == 1


@given(observations)
def test_an_even_split_is_consistent_and_unresponsive(rounds):
    even = [(a, b, 50) for a, b, _ in rounds]
    assert api.ccei(*budget(even)) == 1
    assert ccei.responsiveness([r[:2] for r in even], [(50, 50)] * len(even)) in (None, 0)


@given(amounts, amounts)
def test_the_exact_turing_test_is_the_limit_of_sampling(model, humans):
    rng = np.random.default_rng(0)
    own, other = (np.minimum(rng.choice(values, 40_000) // 10, 9) for values in (model, humans))
    common = np.bincount(np.minimum(np.array(humans) // 10, 9), minlength=10)
    test = turing_test(Sample.of(model), Sample.of(humans), Scale(0, 100))
    assert (test.win, test.loss) == approx(
        ((common[own] > common[other]).mean(), (common[own] < common[other]).mean()), abs=0.012
    )
    assert test.win + test.tie + test.loss == approx(1)


@given(amounts, amounts)
def test_distances_and_percentiles_agree_with_scipy(first, second):
    assert wasserstein(Sample.of(first), Sample.of(second)) == approx(stats.wasserstein_distance(first, second))
    assert Sample.of(first).percentile_of(second[0]) == approx(stats.percentileofscore(first, second[0]))


@pytest.mark.filterwarnings("ignore:Precision loss")
@given(amounts, amounts)
def test_differences_agree_with_welch_and_are_never_nan(first, second):
    found = api.compare(first, second)
    assert np.isfinite(list(found.values())).all()
    if len(set(first)) > 1 or len(set(second)) > 1:
        welch = stats.ttest_ind(first, second, equal_var=False)
        assert (found["p_welch"], found["low"], found["high"]) == approx(
            (welch.pvalue, *welch.confidence_interval()), abs=1e-9
        )


def test_constants():
    assert api.compare([50] * 5, [50] * 5)["p_welch"] == 1
    assert api.compare([50] * 5, [40] * 5)["p_welch"] == 0
    assert api.compare([50], [40, 30]) is None


def test_holm_and_the_binomial_test():
    assert compare.holm([0.01, 0.04, 0.03]) == approx([0.03, 0.06, 0.06])
    assert compare.against_chance(15, 20) == approx(stats.binomtest(15, 20).pvalue)


def test_a_handful_gets_no_verdict_and_nothing_gets_no_test():
    assert api.turing_test([50] * 3, "dictator")["passes_wang"] is None
    assert api.turing_test([], "dictator") is None
    assert api.turing_test([5], "dictator", endowment=10) is None


@pytest.mark.parametrize(
    "call", [lambda: api.measures([150], "dictator"), lambda: api.ccei([(0, 1)], [(1, 1)]), lambda: api.sample_size(0)]
)
def test_the_api_refuses_impossible_input(call):
    with pytest.raises(api.UserError):
        call()
