"""Current and retired models. These hold on any date."""

import json
from datetime import date

import pytest

from labconsole.design.catalog import Catalog
from labconsole.design.default_model import default_model
from labconsole.design.roster import Roster
from labconsole.design.staleness import stale_presets
from support.model_server import error

RELEASED = {
    "gpt-4o-mini": "2027-01-14",
    "gpt-4o": "2027-01-14",
    "gpt-5-mini": "2026-12-11",
    "claude-sonnet-4-5": "2026-11-30",
    "gemini-2.5-flash": "2026-12-01",
    "deepseek-chat": "2026-07-24",
    "deepseek-reasoner": "2026-07-24",
}


def endpoint_of(name):
    roster = Roster(Catalog())
    return roster.endpoints[roster.subject(name).label]


@pytest.mark.parametrize("name", RELEASED)
def test_an_old_name_resolves_with_its_end_and_a_successor(cli, name):
    (note,) = cli("run", "dictator", "--model", name, "--dry-run", "--json").json["notes"]
    successor = endpoint_of(name).successor
    assert RELEASED[name] in note
    assert successor in note
    assert endpoint_of(successor).ends is None


@pytest.mark.parametrize("provider", ["OPENAI", "ANTHROPIC", "GEMINI", "DEEPSEEK"])
def test_each_providers_default_is_current(monkeypatch, provider):
    monkeypatch.setenv(f"{provider}_API_KEY", "unused")
    endpoint = endpoint_of(default_model(Catalog()))
    assert (endpoint.provider, endpoint.ends) == (provider.lower(), None)


def test_a_name_that_another_model_answers_to_is_loud(cli, hosted, home):
    loud = "ANOTHER MODEL, gemini-3.5-flash-lite"
    finished = cli("run", "dictator", "--model", "gemini:gemini-2.5-flash", "-n", 1)
    cli("report", "last", "--html", "r.html")
    page = (home / "r.html").read_text(encoding="utf-8")
    assert all(loud in " ".join(said.split()) for said in (finished.err, finished.out, page, cli("models").out))


def test_a_model_that_is_retired_in_mid_run(cli, hosted, write):
    hosted.script(error(402), error(404, "The model does not exist", code="model_not_found"))
    cli("run", "dictator", "--model", "openai:old", "-n", 1, status=1)
    write("config/facts.toml", '[family.old]\nmatch = ["old"]\nends = 2020-01-01\nsuccessor = "new"')
    said = cli("resume", "last", status=1).err
    assert "does not exist). old was retired on 2020-01-01. Its successor is new." in said


def test_a_preset_that_was_exported_runs_with_the_same_facts(cli, hosted):
    for model in ("gpt-4o", "deepseek-flash", "claude-haiku-5-5"):
        cli("run", "dictator", "--model", model, "-n", 1, "--concurrency", 1)
        cli("export", "last", "--out", "again.toml")
        cli("run", "again.toml")
        assert [request.body for request in hosted.requests[-2:]] == [
            request.body for request in hosted.requests[-4:-2]
        ]


def test_the_bundled_presets_needed_no_work_when_they_were_written():
    found = stale_presets(Catalog(), date(2026, 12, 25))
    assert {finding.preset for finding in found} == set(RELEASED)
    assert not [finding for finding in found if finding.needs_action]


def test_stale_presets_are_reported(cli, write):
    write(
        "config/mine.toml",
        '[model.gone]\nprovider = "openai"\nends = 2020-01-01\n'
        '[model.unlisted]\nprovider = "anthropic"\n'
        "[model.gpt-6-luna]\nprice_in = 9\nprice_out = 99\n",
    )
    entry = {"litellm_provider": "openai", "deprecation_date": "2031-02-03", "supports_sampling_params": False}
    table = write("table.json", json.dumps({"gpt-6.1-terra": entry | {"supports_none_reasoning_effort": False}}))
    said = " ".join(cli("presets", "stale", "--table", table, status=1).out.split())
    for finding in (
        "gone yes ended on 2020-01-01, and names no successor",
        "unlisted yes has no price",
        "gpt-6-luna yes is priced at $9.00 in and $99.00 out",
        "gpt-6.1-terra yes ends on 2031-02-03",
        "gpt-6.1-terra yes takes no temperature",
        "gpt-6.1-terra yes has no reasoning_effort `none`",
        "gpt-6.3-astra no is not in the table",
    ):
        assert finding in said
    assert "not litellm's table" in cli.refuses("presets", "stale", "--table", write("other.json", "[1]"))
    assert "not JSON" in cli.refuses("presets", "stale", "--table", write("other.json", "a,b"))
