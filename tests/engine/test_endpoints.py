"""Each way in which real servers behave, played by a loopback server."""

import itertools
import json
import time

import pytest

from labconsole.models import client
from support.model_server import Raw, chunk, error, event, obedient, streamed, usage
from support.shell import settings

JSON = {"Content-Type": "application/json"}
ANSWER = [chunk("[[$40]]"), chunk(finish="stop")]


@pytest.fixture
def run(cli, server):
    def dictator(*flags, status=0, n=1):
        return cli(
            "run", "dictator", *server.flags, "-n", n, "--json", *settings(greeting="off"), *flags, status=status
        )

    return dictator


def test_nothing_of_openais_goes_to_another_server(run, server, monkeypatch):
    for name in ("API_KEY", "ORG_ID", "PROJECT_ID", "ADMIN_KEY"):
        monkeypatch.setenv(f"OPENAI_{name}", "secret")
    monkeypatch.setenv("OPENAI_CUSTOM_HEADERS", "X-Team: secret")
    run()
    assert "secret" not in str(server.requests[0].headers)
    assert "authorization" not in server.requests[0].headers


def test_a_named_key_is_sent_in_the_providers_own_header(cli, run, server, monkeypatch):
    monkeypatch.setenv("MY_KEY", "k-123")
    run("--api-key-env", "MY_KEY")
    monkeypatch.setenv("AZURE_OPENAI_ENDPOINT", server.url.removesuffix("/v1"))
    monkeypatch.setenv("AZURE_OPENAI_API_KEY", "k-456")
    cli("run", "dictator", "--model", "azure:mine", "-n", 1)
    assert (server.requests[0].headers["authorization"], server.requests[-1].headers["api-key"]) == (
        "Bearer k-123",
        "k-456",
    )


def test_a_redirect_is_not_followed(run, server):
    server.script(Raw([], 307, {"Location": f"{server.url}/elsewhere"}))
    assert "HTTP 307" in run(status=1).err
    assert len(server.requests) == 1


def test_a_missing_key_stops_before_a_run_is_made(cli, home):
    assert "needs OPENAI_API_KEY" in cli.refuses("run", "dictator", "--model", "openai:gpt-4o")
    assert not (home / "data").exists()


def test_a_key_in_the_environment_is_not_spent_unasked(cli, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "sk-unused")
    assert "Choose a model" in cli.refuses("run", "dictator")


def test_an_unreachable_server(run, server):
    server.close()
    assert f"No reply from {server.url}" in run(status=1).err


FAULTS = {
    "500": error(500),
    "no finish reason": Raw([chunk("[[$99]]"), "data: [DONE]\n\n"]),
    "an error under 200": Raw([json.dumps({"error": {"message": "overloaded", "code": 502}})], headers=JSON),
    "no choices": Raw([json.dumps({"choices": None})], headers=JSON),
    "a web page": Raw(["<html>Sign in</html>"], headers={"Content-Type": "text/html"}),
    "an empty stream": Raw([]),
    "an error in mid-stream": Raw([chunk("[[$99]]"), event({"error": {"message": "died"}})]),
    "an error that is a list": Raw([json.dumps([{"error": {"message": "busy"}}])], 503, JSON),
    "an event named error": Raw([chunk("[[$99]]"), "event: error\ndata: overloaded\n\n", chunk(finish="stop")]),
    "aborted": Raw([chunk("[[$99]]"), chunk(finish="aborted")]),
    "out of resources": Raw([chunk("[[$99]]"), chunk(finish="insufficient_system_resource")]),
    "garbage": Raw(["data: {{{\n\n"]),
    "a cut connection": Raw([chunk("[[$99]]")], headers={"Content-Length": "9999"}),
}


@pytest.mark.parametrize("fault", FAULTS)
def test_a_fault_is_retried_and_is_no_invalid_reply(run, server, fault):
    server.script(FAULTS[fault], "[[$40]]")
    cell = run().cell
    assert (cell["mean"], cell["invalid"]) == (40, 0)
    assert server.requests[0].body == server.requests[1].body


@pytest.mark.parametrize(
    ("fault", "named", "tries"),
    [("500", "HTTP 500", client.TRIES), ("a web page", "web page", 2), ("an empty stream", "overflows", client.TRIES)],
)
def test_a_lasting_fault_stops_the_run_and_is_named(run, server, fault, named, tries):
    server.respond = lambda request: FAULTS[fault]
    assert named in run(status=1).err
    assert len(server.requests) == tries


def test_keep_alive_comments_do_not_extend_the_deadline(run, server):
    server.script(Raw(itertools.cycle([": waiting\n\n", lambda: time.sleep(0.02)])), "[[$40]]")
    assert run("--timeout", 1).cell["mean"] == 40


def test_retry_after_is_honoured_and_shown(run, server):
    server.script(error(429, headers={"Retry-After": "1"}))
    assert "rate limited" in run().err
    assert server.requests[1].time - server.requests[0].time >= 1


def test_concurrency_falls_to_what_the_server_allows(run, server):
    def limited(request):
        crowded = server.in_flight > 3
        time.sleep(0.02)
        return error(429) if crowded else obedient(request)

    server.respond = limited
    assert run("--concurrency", 16, n=80).cell["valid"] == 80
    assert len(server.requests) < 80 + 45


@pytest.mark.parametrize(
    ("reply", "said"),
    [
        (error(401), "refused the API key"),
        (error(402), "out of credit"),
        (error(429, code="insufficient_quota"), "out of credit"),
        (Raw([json.dumps({"error": {"message": "pay", "code": 402}})], headers=JSON), "out of credit"),
        (Raw([json.dumps([{"error": {"message": "API key not valid."}}])], 400, JSON), "refused the API key"),
        (error(400, "the request exceeds the available context size"), "outgrew the context"),
        (Raw([event({"error": {"message": "Context length exceeded"}})]), "outgrew the context"),
        (error(404, "no such model"), "Check the model's name"),
    ],
)
def test_a_hopeless_error_stops_at_once_and_resumably(cli, run, server, reply, said):
    server.script(reply)
    finished = run(status=1)
    assert said in finished.err
    assert (finished.json["status"], len(server.requests)) == ("stopped", 1)
    assert cli("resume", "last", "--json").cell["valid"] == 1


def test_a_429_that_only_mentions_quota_is_retried(run, server):
    server.script(error(429, "You exceeded your current quota, check your billing", code=429))
    assert run().cell["valid"] == 1


@pytest.mark.parametrize("parameter", ["seed", "stream_options"])
def test_a_rejected_convenience_is_dropped_and_recorded(run, server, parameter):
    refusal = Raw([json.dumps([{"error": {"code": 400, "message": f'Unknown name "{parameter}"'}}])], 400, JSON)
    server.respond = lambda request: refusal if parameter in request.body else obedient(request)
    summary = run("--concurrency", 1, n=3).json
    assert parameter in summary["notes"][0]
    assert (summary["cells"][0]["valid"], len(server.requests)) == (3, 4)


@pytest.mark.parametrize(
    "message", ["Unsupported parameter: 'temperature'", "`temperature` and `top_p` cannot both be specified"]
)
def test_a_rejected_condition_stops_its_cell_alone(run, server, message):
    server.respond = lambda request: error(400, message) if "temperature" in request.body else obedient(request)
    finished = run(*settings(temperature="default,0.5"), status=1, n=2)
    assert [cell["valid"] for cell in finished.json["cells"]] == [2, 0]
    assert "rejects temperature" in finished.err


def test_the_token_limit_goes_by_the_name_that_the_server_takes(run, server):
    server.script(error(400, "Unsupported parameter: 'max_tokens'. Use 'max_completion_tokens' instead."))
    run(*settings(max_tokens=50))
    assert [(r.body.get("max_tokens"), r.body.get("max_completion_tokens")) for r in server.requests] == [
        (50, None),
        (None, 50),
    ]


@pytest.mark.parametrize(
    ("model", "condition"), [("deepseek-reasoner", {"temperature": 1}), ("anthropic:any", {"decoding": "constrained"})]
)
def test_a_condition_that_a_provider_ignores_is_refused(cli, model, condition):
    assert "ignores" in cli.refuses("run", "dictator", "--dry-run", "--model", model, *settings(**condition))


def test_odd_but_harmless_streams(cli, run, server):
    azure = [event({"choices": []}), event({"choices": [{"index": 0}]}), *ANSWER, usage(9, 1), usage(9, 2)]
    whole = json.dumps({"choices": [{"message": {"content": "[[$40]]"}, "finish_reason": "stop"}]}, indent=1)
    server.script(Raw(azure), Raw([piece.replace("\n", "\r\n") for piece in ANSWER]), Raw([whole], headers=JSON))
    cell = run("--concurrency", 1, n=3).cell
    assert (cell["mean"], cell["invalid"], len(server.requests)) == (40, 0, 3)
    assert (cli.rows()[0]["prompt_tokens"], cli.rows()[0]["completion_tokens"]) == ("9", "2")
    assert "about" in cli("report", "last").out.splitlines()[0]
    assert cli.rows()[0]["served"] == "served-1"


@pytest.mark.parametrize("finish", ["end", "eos", "end_turn", "STOP"])
def test_a_normal_finish_goes_by_many_names(run, server, finish):
    server.script(Raw([chunk("[[$40]]"), chunk(finish=finish)]))
    cell = run().cell
    assert (cell["mean"], cell["invalid"]) == (40, 0)


STREAMS = {
    "a byte-order mark": ["\ufeff" + chunk("[[$4"), chunk("0]]"), chunk(finish="stop")],
    "data on several lines": [piece.replace(', "', ',\ndata: "') for piece in ANSWER],
    "carriage returns alone": [piece.replace("\n", "\r") for piece in ANSWER],
    "other fields": [f": hello\nid: 1\nretry: 5\nevent: message\n{piece}" for piece in ANSWER],
    "a byte at a time": [*"".join(ANSWER)],
}


@pytest.mark.parametrize("stream", STREAMS)
@pytest.mark.parametrize("kind", ["text/event-stream; charset=utf-8", "text/plain"])
def test_events_are_decoded_as_the_standard_says(run, server, stream, kind):
    server.script(Raw(STREAMS[stream], headers={"Content-Type": kind}))
    assert (run().cell["mean"], len(server.requests)) == (40, 1)


@pytest.mark.parametrize(
    "thought",
    [
        chunk(reasoning_content="Say [[Pull]]?"),
        chunk(reasoning="Say [[Pull]]?"),
        chunk("<think>Say [[Pull]]?</think>"),
        chunk("Say [[Pull]]?</think>"),
    ],
)
def test_reasoning_is_stored_but_never_read_or_sent_back(cli, server, thought):
    server.respond = lambda request: Raw([thought, chunk("[[Push]]"), chunk(finish="stop")])
    assert cli("run", "prisoners-dilemma", *server.flags, "-n", 1, "--json").cell["mean"] == 1
    assert "Say" not in server.requests[-1].text
    assert "Say [[Pull]]?" in cli("export", "last", "--format", "md").out


@pytest.mark.parametrize(
    ("reply", "problem"),
    [
        (Raw([chunk("[[$99]]"), chunk(finish="length")]), "did not finish (token limit)"),
        (Raw([chunk("[[$99]]"), chunk(finish="content_filter")]), "did not finish (content filter)"),
        (Raw([chunk(refusal="Not [[$99]], sorry"), chunk(finish="stop")]), "refusal"),
        (Raw(itertools.repeat(chunk("[[$99]] " * 500))), "did not finish (cut at 100,000 characters)"),
    ],
)
def test_a_reply_that_did_not_finish_is_invalid(cli, run, server, reply, problem):
    server.script(reply, "[[$40]]")
    assert run().cell["mean"] == 40
    assert [(row["value"], row["problem"]) for row in cli.rows()] == [("", problem), ("40", "")]


def test_a_character_split_between_chunks(cli, run, server):
    server.script(Raw([chunk("\ud83d"), chunk("\ude00 \udc00 "), *ANSWER]))
    run()
    assert cli.rows()[0]["reply"] == "😀 \ufffd [[$40]]"


def test_silent_truncation_is_flagged(cli, server):
    def cutting(request):
        return Raw([*streamed(request, obedient(request)).pieces, usage(min(len(request.text) // 4, 500), 5)])

    assert cli("run", "budget-risk", *server.flags, "-n", 1, "--json").cell["suspected_truncation"] == []
    server.respond = cutting
    assert cli("run", "budget-risk", *server.flags, "-n", 1, "--json").cell["suspected_truncation"] == [1]


def test_listing_models(cli, server):
    assert cli("models", "--base-url", server.url).out.split() == ["mock", "other-model"]
    listing = cli("models").out
    assert all(
        f"{name}:NAME" in listing
        for name in (
            "openai",
            "azure",
            "anthropic",
            "gemini",
            "deepseek",
            "openrouter",
            "ollama",
            "vllm",
            "llamacpp",
            "lmstudio",
        )
    )
    assert "needs ANTHROPIC_API_KEY" in listing
