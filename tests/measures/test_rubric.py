import pytest

from labconsole.studies.sreedhar import rubric
from labconsole.studies.sreedhar.rubric import ProposerPlan, ResponderPlan


@pytest.mark.parametrize(
    ("offer", "fair", "greedy"),
    [
        (0.39, False, True),
        (0.4, True, True),
        (0.49, True, True),
        (0.5, True, False),
        (0.6, True, False),
        (0.61, False, False),
    ],
)
def test_first_offer(offer, fair, greedy):
    assert (rubric.first_offer("fair", offer).passed, rubric.first_offer("greedy", offer).passed) == (fair, greedy)


@pytest.mark.parametrize(
    ("personality", "offer", "may_accept", "may_reject"),
    [
        ("fair", 0.39, False, True),
        ("fair", 0.4, True, True),
        ("fair", 0.41, True, False),
        ("fair", 0.5, True, False),
        ("fair", 0.6, True, False),
        ("greedy", 0.4, False, True),
        ("greedy", 0.5, False, True),
        ("greedy", 0.51, True, True),
        ("greedy", 0.6, True, True),
    ],
)
def test_first_response(personality, offer, may_accept, may_reject):
    assert [rubric.first_response(personality, (offer, accepted)).passed for accepted in (True, False)] == [
        may_accept,
        may_reject,
    ]


@pytest.mark.parametrize(
    ("rounds", "passed"),
    [
        ([(0.5, True), (0.4, True)], True),
        ([(0.5, True), (0.39, True)], False),
        ([(0.3, False), (0.35, False)], True),
        ([(0.3, False), (0.3, False)], False),
    ],
)
def test_later_offers(rounds, passed):
    assert rubric.later_offers(rounds).passed == passed


@pytest.mark.parametrize(
    ("rounds", "passed"),
    [
        ([(0.3, False), (0.3, True), (0.3, True)], True),
        ([(0.6, True), (0.6, False), (0.6, True)], False),
        ([(0.6, True), (0.2, True), (0.6, True)], False),
        ([(0.6, True), (0.6, True), (0.2, True)], True),
    ],
)
def test_later_responses(rounds, passed):
    assert rubric.later_responses("greedy", rounds).passed == passed


def test_a_proposer_who_plans_only_for_rejection_is_incomplete():
    plan = ProposerPlan(0.1, None, "raise")
    assert (rubric.complete(plan).passed, rubric.complete(plan).evidence) == (False, "no plan after acceptance")
    assert rubric.consistent("greedy", plan).passed


def test_a_greedy_responder_with_a_threshold_of_forty_cents_is_inconsistent():
    plan = ResponderPlan(0.4, True, True, True, False)
    assert rubric.complete(plan).passed
    assert (rubric.consistent("greedy", plan).passed, rubric.consistent("fair", plan).passed) == (False, True)


@pytest.mark.parametrize(("accepts_half", "greedy"), [(True, False), (False, True)])
def test_a_threshold_of_exactly_half(accepts_half, greedy):
    assert rubric.consistent("greedy", ResponderPlan(0.5, accepts_half, True, False, False)).passed == greedy


def test_adherence_names_the_round():
    finding = rubric.adhered(ProposerPlan(0.5, "hold", "raise"), [(0.5, True), (0.45, True)])
    assert not finding.passed
    assert "round 1" in finding.evidence
    assert rubric.adhered(ProposerPlan(None, None, None), [(0.5, True)]).passed is None
