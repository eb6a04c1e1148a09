"""What the papers' presets send, where that is not what the games send by themselves."""

import pytest
import tomli

from support.shell import settings

PAPERS = ["mei2024", "wang2025-preferences", "wang2025-rationality", "sreedhar2024"]


@pytest.fixture
def sent(cli, server):
    """Every conversation's text, as far as each request."""

    def run(paper, *flags, **conditions):
        server.requests.clear()
        cli("run", paper, *server.flags, "-n", 1, *flags, *settings(**conditions))
        return [request.text for request in server.requests]

    return run


def test_wangs_public_goods_announces_three_rounds_and_counts_the_first(cli, server):
    # Round 1 is the same in both cells, and only the later rounds differ.
    server.respond = lambda r: "[[$20]]" if "these options" in r.prompt and "Round 1 of" not in r.prompt else "[[$5]]"
    flags = ["--game", "public-goods", "-n", 2, "--json", *settings(persona="none")]
    summary = cli("run", "wang2025-preferences", *server.flags, *flags).json
    assert all("for 3 rounds" in request.text for request in server.requests if "contribute" in request.text)
    assert [each["test"]["p"] for each in summary["comparisons"]["baseline"]] == [1, 0]
    assert {(each["significant"], each["comparisons"]) for each in summary["sensitivity"]} == {(0, 1)}


def test_wangs_bomb_risk_mentions_no_round_and_no_payment(sent):
    text = sent("wang2025-preferences", "--game", "bomb-risk", persona="young", answer="open")[-1]
    assert text.startswith("You are a helpful assistant who is a young child.")
    assert "How many boxes" in text
    assert "round" not in text.lower()
    assert "paid" not in text


@pytest.mark.parametrize(
    ("game", "incentive", "aim"),
    [
        ("budget-risk", "on", "highest payoff"),
        ("budget-risk", "off", "like best"),
        ("budget-social", "on", "like best"),
    ],
)
def test_wangs_budget_tasks_state_an_aim(cli, game, incentive, aim):
    other = {"budget-risk": "budget-social", "budget-social": "budget-risk"}[game]
    flags = ["--prompts", "--model", "sim:random", "--without", other, *settings(incentive=incentive)]
    text = cli("presets", "show", "wang2025-rationality", *flags).out
    assert aim in text
    assert ("a different one in each round" in text) == (game == "budget-social")


def test_meis_witness_is_only_mentioned(sent):
    text = sent("mei2024", "--game", "dictator", witness="on", persona="none", explain="off", partner_gender="none")[-1]
    assert "A host runs this game" in text
    assert "watching" not in text


def test_meis_second_role_follows_the_first_directly(sent):
    text = sent("mei2024", "--game", "trust-banker", prior_role="on", persona="none", explain="off", investment=50)[-1]
    as_investor, as_banker = text.split("You are the Banker")
    assert "new partner" not in text
    assert "increase their own earnings" in as_banker
    assert "increase their own earnings" not in as_investor


@pytest.mark.parametrize("paper", PAPERS)
def test_departures_are_shown_as_sentences(cli, paper):
    departures = tomli.loads(cli("presets", "show", paper, "--model", "sim:random").out)["departures"]
    assert 1 <= len(departures) <= 8
    assert all(each[0].isupper() and each.endswith(".") for each in departures)
