"""Caps, prices and the cost of requests that fail."""

import asyncio
import itertools
import random
import threading
import time

import genai_prices
import pytest

from labconsole.engine.runner import Runner
from labconsole.models.pool import Pool
from labconsole.runs.run import Run
from support.model_server import Raw, answer, chunk, error, obedient, tokens
from support.runs import planned, until
from support.shell import settings

PLAIN = settings(greeting="off")
RATE = 10 / 1e6


@pytest.fixture
def priced(write):
    write("config/prices.toml", "[model.mock]\nprice_in = 10\nprice_out = 10")


def listed(model, provider, tier=None, **used):
    context = tier and {"service_tier": tier}
    usage = genai_prices.Usage(**used)
    return float(genai_prices.calc_price(usage, model, provider_id=provider, price_context=context).total_price)


MIXES = {
    "a cheap greeting": ("dictator", [], lambda r: 2000 if "[[" in r.prompt else 5),
    "a dear greeting": ("dictator", [], lambda r: 5 if "[[" in r.prompt else 2000),
    "a dear third round": ("prisoners-dilemma", PLAIN, lambda r: 20_000 if len(r.body["messages"]) > 5 else 5),
    "a dear cell": ("dictator", settings(explain="off,on"), lambda r: 9000 if "Explain" in r.prompt else 5),
    "a long tail": ("dictator", PLAIN, lambda r: 3000 if random.Random(r.body["seed"]).random() < 0.1 else 5),
}


@pytest.mark.parametrize("mix", MIXES)
@pytest.mark.parametrize(("flag", "cap", "rate"), [("--max-cost", 0.05, RATE), ("--max-tokens", 30_000, 1)])
def test_a_cap_holds_to_within_one_request(cli, server, priced, mix, flag, cap, rate):
    game, flags, length = MIXES[mix]
    charged = []

    def respond(request):
        used = tokens(len(request.text) // 4, length(request))
        charged.append(rate * sum(used.values()))
        time.sleep(0.001 + used["completion_tokens"] / 1e5)
        return answer(obedient(request), used)

    server.respond = respond
    crowd = ("-n", 200, "--concurrency", 64, "--seed", 1)
    summary = cli("run", game, *server.flags, *crowd, flag, cap, "--json", *flags, status=1).json
    assert cap <= round(sum(charged), 9) <= cap + max(charged)
    assert summary["cost"] == pytest.approx(sum(charged) * RATE / rate)


def test_a_cap_learns_that_a_server_bills_more_than_its_price(cli, server, write):
    write("config/prices.toml", "[model.mock]\nprice_in = 0.001\nprice_out = 0.001")
    server.respond = lambda request: answer(obedient(request), tokens(90, 10, cost=0.01))
    flags = ("-n", 4, "--concurrency", 4, "--max-cost", 0.095, "--json", *PLAIN)
    assert cli("run", "prisoners-dilemma", *server.flags, *flags, status=1).json["cost"] == pytest.approx(0.1)


def test_a_cap_buys_whole_subjects_at_any_concurrency(cli, server, priced):
    server.respond = lambda request: answer(obedient(request), tokens(100, 1900))
    flags = ("-n", 200, "--concurrency", 128, "--max-cost", 2.03, "--json")
    summary = cli("run", "prisoners-dilemma", *server.flags, *flags, *PLAIN, status=1).json
    # Five rounds at two cents each: the cap is the price of twenty subjects and two rounds.
    assert (summary["requests"], summary["cells"][0]["valid"]) == (102, 20)


def test_a_distant_cap_holds_nothing_back(cli, server, priced):
    together = threading.Barrier(16)

    def respond(request):
        together.wait(30)
        return obedient(request)

    server.respond = respond
    flags = ("-n", 16, "--concurrency", 16, "--max-cost", 25, "--json")
    assert cli("run", "dictator", *server.flags, *flags).json["failed_requests"] == 0


@pytest.mark.parametrize("ending", ["breaks", "is aborted", "times out"])
def test_streams_that_fail_count_against_the_cap(cli, server, priced, ending):
    charged = []
    tails = {
        "breaks": [],
        "is aborted": [chunk(finish="aborted")],
        "times out": itertools.cycle([": wait\n\n", lambda: time.sleep(0.05)]),
    }

    def respond(request):
        charged.append(RATE * (len(request.text) // 4 + 1000))
        if request.number % 3:
            return Raw(itertools.chain([chunk("x " * 2) * 1000], tails[ending]))
        return answer("[[$40]]", tokens(len(request.text) // 4, 1000))

    server.respond = respond
    flags = ("-n", 50, "--max-cost", 0.06, "--timeout", 1.5, "--json", *PLAIN)
    summary = cli("run", "dictator", *server.flags, *flags, status=1).json
    assert sum(charged) <= 0.06 + max(charged)
    assert summary["cost"] == pytest.approx(sum(charged), rel=0.02)
    assert summary["estimated"]
    assert summary["requests"] + summary["failed_requests"] == len(charged)
    assert summary["cells"][0]["invalid"] == 0
    headline = cli("report", "last").out.splitlines()[0]
    assert "cost about $0.06" in headline
    assert f"{summary['failed_requests']} failed requests" in headline


def test_a_request_that_is_turned_away_is_shown_and_free(cli, server, priced):
    server.script(error(500, "busy"), error(429), answer("[[$40]]", tokens(90, 10)))
    summary = cli("run", "dictator", *server.flags, "-n", 1, "--json", *PLAIN).json
    assert (summary["failed_requests"], summary["cost"], summary["estimated"]) == (2, pytest.approx(0.001), False)
    assert "No reply from mock** 2 requests; the last: HTTP 429" in cli("export", "last", "--format", "md").out


async def test_a_reply_that_we_stop_waiting_for_is_paid_for(server, priced, database):
    release = threading.Event()
    server.script(Raw([chunk("word" * 1000), lambda: release.wait(60)]))
    runner = Runner(Run.create(database, planned("dictator", server, greeting="off")), Pool())
    async with runner.pool:
        driving = asyncio.create_task(runner.drive())
        await until(lambda: any(reply.length for match in runner.matches.values() for reply in match.live.values()))
        driving.cancel()
        await asyncio.wait([driving])
    release.set()
    used = Run(database, "last").total
    assert (used.completion_tokens, used.requests, used.failed, used.abandoned) == (1000, 0, 0, 1)
    assert used.estimated


def one(cli, model, *flags):
    return cli("run", "dictator", "--model", model, "-n", 1, "--json", *PLAIN, *flags).json


def test_cached_reads_writes_and_tiers_are_priced(cli, hosted):
    used = tokens(10_000, 1000, prompt_tokens_details={"cached_tokens": 6000, "cache_write_tokens": 3000})
    counts = {"input_tokens": 10_000, "output_tokens": 1000, "cache_read_tokens": 6000, "cache_write_tokens": 3000}
    hosted.script(answer(used=used), answer(used=used, service_tier="flex"))
    standard, flex = one(cli, "gpt-6-luna"), one(cli, "openai:gpt-6-luna")
    assert standard["cost"] == pytest.approx(listed("gpt-6-luna", "openai", **counts))
    assert flex["cost"] == pytest.approx(listed("gpt-6-luna", "openai", "flex", **counts))
    assert flex["cost"] < standard["cost"] < listed("gpt-6-luna", "openai", input_tokens=10_000, output_tokens=1000)
    assert (standard["cache_read_tokens"], standard["cache_write_tokens"]) == (6000, 3000)
    assert float(cli.rows()[0]["cost"]) == flex["cost"]


def test_deepseek_counts_its_cache_in_its_own_field(cli, hosted):
    hosted.script(answer(used=tokens(1000, 10, prompt_cache_hit_tokens=900)))
    assert one(cli, "deepseek-flash")["cache_read_tokens"] == 900


def test_a_presets_price_overrides_the_listed_one(cli, hosted, write):
    hosted.respond = lambda request: answer(used=tokens(1000, 100))
    write("config/prices.toml", "[model.gpt-6-luna]\nprice_in = 7\nprice_out = 30")
    assert one(cli, "gpt-6-luna")["cost"] == pytest.approx(0.01)
    write("config/prices.toml", "[model.gpt-6-luna]\nprice_in = 7")
    assert one(cli, "gpt-6-luna")["cost"] == pytest.approx(0.007 + listed("gpt-6-luna", "openai", output_tokens=100))


@pytest.mark.parametrize("model", ["openai:no-such-model", "gemini:gemma-3"])
def test_an_unlisted_price_stays_unknown(cli, hosted, model):
    assert one(cli, model)["cost"] is None
    assert "is unknown" in cli.refuses("run", "dictator", "--model", model, "--max-cost", 1)


def test_a_stored_run_keeps_its_cost(cli, hosted, write, monkeypatch):
    hosted.respond = lambda request: answer(used=tokens(1000, 100))
    cost = one(cli, "gpt-6-luna")["cost"]
    write("config/prices.toml", "[model.gpt-6-luna]\nprice_in = 70\nprice_out = 300")
    monkeypatch.delattr(genai_prices, "calc_price")
    assert cli("report", "last", "--json").json["cost"] == cost > 0


def test_a_run_stored_without_costs_is_priced_by_its_plan(cli, server, priced, database):
    server.respond = lambda request: answer(used=tokens(900, 100))
    cli("run", "dictator", *server.flags, "-n", 4, "--concurrency", 1, "--max-cost", 0.015, *PLAIN, status=1)
    database._connection.execute("UPDATE events SET data = json_remove(data, '$.call.cost')")
    database._connection.execute("UPDATE subjects SET record = NULL")
    assert cli("report", "last", "--json").json["cost"] == pytest.approx(0.02)
    assert cli("resume", "last", "--max-cost", 1, "--json").json["cost"] == pytest.approx(0.04)
    assert [row["cost"] for row in cli.rows()] == ["0.01"] * 4


def test_openrouter_bills_what_it_says(cli, hosted):
    own_key = tokens(100, 10, cost=0.001, is_byok=True, cost_details={"upstream_inference_cost": 0.02})
    hosted.script(answer(used=tokens(100, 10, cost=0.5)), answer(used=own_key))
    assert one(cli, "openrouter:some/unlisted-model")["cost"] == 0.5
    assert cli("plan", "last", "-n", 10, "--json").json["cost"] == pytest.approx([4.5, 5.5])
    planned_run = " ".join(cli("plan", "last", "-n", 10).out.split())
    assert "at the cost that its server stated" in planned_run
    assert "requests 10 to 11" in planned_run
    assert one(cli, "openrouter:openai/gpt-6-luna")["cost"] == pytest.approx(0.021)


@pytest.mark.parametrize(("effort", "warned"), [("default", True), ("high", True), ("none", False)])
def test_a_dry_run_says_that_reasoning_is_not_in_its_estimate(cli, effort, warned):
    said = cli("run", "dictator", "--model", "gpt-6-luna", "--dry-run", *settings(reasoning_effort=effort)).out
    assert ("gpt-6-luna may reason" in " ".join(said.split())) == warned


def test_a_fork_takes_a_cap(cli, server, priced):
    server.respond = lambda request: answer("[[Push]]", tokens(900, 100))
    cli("run", "prisoners-dilemma", *server.flags, "-n", 1)
    stopped = cli("fork", 1, "--subject", 1, "--round", 2, "-n", 30, "--max-cost", 0.05, "--json", status=1)
    assert stopped.json["cost"] == pytest.approx(0.05)
