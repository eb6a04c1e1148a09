import pytest

from support.model_server import Raw, chunk, usage
from support.shell import settings


def thinker(request):
    reply = "no" if request.number == 1 else f"[[{10 * (request.number % 2)}]]"
    return Raw(
        [
            chunk(reply),
            chunk(finish="stop"),
            usage(100 * len(request.body["messages"]), 500, completion_tokens_details={"reasoning_tokens": 490}),
        ]
    )


@pytest.fixture
def pilot(cli, server, write):
    write("config/prices.toml", '[model.mock]\nprice_in = 1\nprice_out = 10\nprice_date = "2026-01"')
    server.respond = thinker
    return cli(
        "run", "public-goods", *server.flags, "-n", 10, "--concurrency", 1, "--json", *settings(greeting="off")
    ).json


def test_the_plan_scales_the_pilots_whole_conversations(cli, pilot):
    plan = cli("plan", "last", "--effect", pilot["cells"][0]["sd"] / 2, "--json").json
    assert plan["n"] == 64
    for name in ("requests", "tokens", "cost"):
        assert plan[name][0] < pilot[name] * 6.4 < plan[name][1] < pilot[name] * 6.4 * 1.3
    assert "as of 2026-01" in cli("plan", "last").out


def test_the_full_run_pools_nothing_and_repeats_no_seed(cli, server, pilot):
    full = cli("plan", 1, "--d", 2, "--start", "--out", "full.toml", "--json").json
    assert (full["run"], full["cells"][0]["valid"]) == ("2", 6)
    assert len({request.body["seed"] for request in server.requests}) == len(server.requests)
    assert full["tactics"][2]["followed"]
    assert cli("run", "full.toml", "--dry-run", "--json").cell["target"] == 6


def test_a_pilot_with_no_spread_cannot_size_a_study(cli, server):
    server.respond = lambda request: "[[50]]"
    cli("run", "dictator", *server.flags)
    assert "no spread" in cli.refuses("plan", "last", "--effect", 5)
    assert cli("plan", "last", "-n", 30, "--json").json["cost"] is None


def test_the_checklist_names_each_departure(cli):
    flags = ["--dry-run", "--json", "--model", "gpt-4o"]
    assert all(tactic["followed"] for tactic in cli("run", "wang2025-rationality", *flags).json["tactics"])
    departing = settings(temperature=0, persona="male", incentive="off", dialogue="single", answer="choice")
    tactics = cli("run", "budget-risk", *flags, *departing).json["tactics"]
    assert [tactic["followed"] for tactic in tactics] == [False] * 7 + [True]
    assert tactics[0]["detail"] == "temperature=0"


def test_the_most_variable_model_sizes_the_study(cli):
    cells = cli("run", "dictator", "--model", "sim:selfish", "--model", "sim:random", "--json").json["cells"]
    assert cli("plan", "last", "--effect", 10, "--json").json["sd"] == pytest.approx(max(cell["sd"] for cell in cells))


def test_an_effect_beyond_the_measures_range_is_refused(cli):
    cli("run", "prisoners-dilemma", "--model", "sim:random")
    assert "as 0.1" in cli.refuses("plan", "last", "--effect", 10)
