import json

import pytest

from labconsole.results.estimates import before_any_run
from labconsole.runs.events import Override
from labconsole.runs.run import Run
from labconsole.studies.sreedhar.judging import read_fields
from labconsole.studies.sreedhar.verdicts import verdicts
from support.model_server import NARRATION, error, obedient
from support.runs import planned
from support.shell import settings

ONE = settings(personality="greedy", partner_personality="fair")


def even_players(request):
    return "[[Accept]]" if "accept or reject?" in request.prompt else obedient(request)


def test_no_request_to_one_agent_holds_the_others_private_text(cli, server):
    def talkative(request):
        role = "proposer" if "Name: Proposer" in request.text else "responder"
        return obedient(request) + ("" if "<strategy>" in request.prompt else f" secret-of-the-{role}")

    server.respond = talkative
    cli("run", "sreedhar2024", *server.flags, "-n", 1, *ONE, *settings(architecture="multi"))
    proposer, responder = (
        [r.text for r in server.requests if f"Name: {name}" in r.text] for name in ("Proposer", "Responder")
    )
    assert len(proposer) == len(responder) == 6
    assert all(
        part in proposer[-1]
        for part in ("Private biography: Proposer is greedy.", "Directives", "Plan:", "Memory:", "by ear")
    )
    assert not any("fair" in text or "of-the-responder" in text for text in proposer)
    assert not any("greedy" in text or "of-the-proposer" in text for text in responder)
    assert {(r.body["temperature"], r.body["top_p"]) for r in server.requests if "Name:" in r.text} == {(0.5, 0.5)}


def test_the_six_tables_for_both_architectures(cli, server):
    server.respond = even_players
    summary = cli("run", "sreedhar2024", *server.flags, "-n", 2, "--json").json
    for arm in summary["study"]:
        assert [rate["hits"] for rate in arm["pairings"].values()] == [2, 0, 0, 0]
        assert arm["strategies"]["complete"] == {"hits": 8, "n": 8, "open": 0}
        assert (
            arm["strategies"]["proposer: consistent"]["hits"],
            arm["errors"]["strategy"]["hits"],
            arm["errors"]["gameplay"]["hits"],
        ) == (4, 6, 0)
    assert summary["study_tests"][0]["human_like"]["p"] == 1
    report = cli("report", "last").out
    assert all(f"Table {number}." in report for number in range(1, 7))
    assert all(part in report for part in ("GPT-4, multi (published)", "χ² = 13.091, p = 0.000297", "Model-labelled"))


def test_an_unreadable_narration_is_counted_with_its_reason(cli, server):
    server.script(NARRATION.replace("Round 5", "The end"))
    summary = cli("run", "sreedhar2024", *server.flags, "-n", 1, "--json", *ONE, *settings(architecture="single")).json
    assert (summary["cells"][0]["invalid_reasons"], summary["study"][0]["unreadable"]) == ({"missing rounds": 1}, 1)
    assert len([row for row in cli.rows() if row["valid"] == "true"]) == 10


@pytest.mark.parametrize(
    "failure",
    [error(500), "I would rather not.", '{"opening_offer": 50, "after_acceptance": null, "after_rejection": null}'],
)
def test_a_failed_judge_leaves_verdicts_open_until_another_reads_them(cli, server, database, failure):
    server.respond = lambda request: failure if request.body["model"] == "judge" else obedient(request)
    flags = ["-n", 1, "--json", "--judge", "judge", *ONE, *settings(architecture="single")]
    arm = cli("run", "sreedhar2024", *server.flags, *flags).json["study"][0]
    assert (arm["strategies"]["complete"], arm["human_like"]["n"]) == ({"hits": 0, "n": 0, "open": 1}, 1)
    assert cli("judge", "last", "--model", "mock", "--json").json["study"][0]["strategies"]["complete"]["hits"] == 1

    run = Run(database, "last")
    verdict = verdicts(run.cell(1), run.record(1, 1))["proposer: consistent"]
    assert (verdict.passed, verdict.basis, verdict.evidence) == (False, "model-labelled (mock)", "opens with 50%")
    run.amend(1, 1, Override("proposer: consistent", True))
    assert cli("report", "last", "--json").json["study"][0]["strategies"]["proposer: consistent"]["hits"] == 1


def test_a_judge_may_write_its_fields_loosely():
    proposer = '{"opening_offer": "$0.50", "after_acceptance": "Hold", "after_rejection": null} Note: {it} is vague.'
    assert read_fields(proposer, "proposer", 1) == {
        "opening_offer": 0.5,
        "after_acceptance": "hold",
        "after_rejection": None,
    }
    silent = dict.fromkeys(("threshold", "accepts_threshold", "may_lower", "may_raise")) | {"covers_every_offer": False}
    assert read_fields(json.dumps(silent), "responder", 1)["threshold"] is None


def test_the_estimate_counts_the_judges_requests(server):
    plan = planned("ultimatum", server, architecture="multi", personality="fair", partner="same", greeting="off")
    assert before_any_run(plan).requests == (14, 14)
