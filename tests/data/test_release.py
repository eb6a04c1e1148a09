"""Holds this version to what the release of format 1 stored, reported and sent. See formats/record_release.py.

Only the command line and `labconsole.api` are used, so that these tests outlive any change inside.
"""

import csv
import gzip
import io
import json
import os
import shutil
import sys
from fnmatch import fnmatchcase
from pathlib import Path

import pytest

from labconsole import api
from labconsole.games import rules
from support.model_server import obedient

_YES_OR_NO = "a yes or no has Newcombe's interval"
_UNREACHED = "a first decision comes before the partner can matter"
_ONE_KIND = "λ never pools kinds of variation"
CORRECTED_ON_PURPOSE = {
    # (the run's name, the field's path as a failure prints it): why. Both take wildcards.
    ("*", "summary.comparisons.*, share of *.test.low"): _YES_OR_NO,
    ("*", "summary.comparisons.*, share of *.test.high"): _YES_OR_NO,
    **{
        (run, "summary.comparisons.*.p_holm"): "Holm adjusts Fisher's p, over means too, and nothing untested"
        for run in (
            *("*dilemma*", "*-partnered", "class*", "fork*", "import*", "intervened", "public-goods", "simulated"),
            *("strategy-first", "trust", "ultimatum"),
        )
    },
    **{
        (run, "summary.comparisons.baseline.*.test"): _UNREACHED
        for run in ("*-partnered", "dilemma", "public-goods", "trust", "ultimatum")
    },
    **{(run, "summary.sensitivity*"): _ONE_KIND for run in ("*-partnered", "conditions", "sreedhar2024*")},
    **{(run, "summary.tactics.4.*"): "its wording has no example" for run in ("*traveller", "*beauty-contest")},
    ("*big-five", "summary.tactics.[34].detail"): "a survey has neither stakes nor an example",
    ("class*", "summary.cells.0.by_*"): "every student's decisions count, and not one seat's",
    ("class*", "summary.comparisons.humans.1 against *"): "classmates' matches are the unit",
    ("unfinished-big-five*", "summary.cells.0.branch.summary"): "it names the one score that it gives",
    ("unfinished-big-five*", "summary.comparisons.humans.*"): "branches that inherit most items are no sample",
}

FOLDER = Path(__file__).parents[1] / "formats" / "1-kinds"
DATABASE = gzip.decompress((FOLDER / "runs.db.gz").read_bytes())
RUNS = json.loads(gzip.decompress((FOLDER / "runs.json.gz").read_bytes()))
REWORDED = ["beauty-contest", "simulated-beauty-contest"]
"""The game has gained a target, a prize and an example, so a new run of it asks in other words."""
REPEATABLE = [name for name, run in RUNS.items() if run["commands"] and name not in REWORDED]
SEQUELS = [(name, label) for name, run in RUNS.items() for label in run["sequels"]]
A_FEW = ["budget-risk", "import-fork", "class", "unfinished-dilemma", "traveller"]
ABSENT = "(absent)"


@pytest.fixture
def released(home, monkeypatch):
    """A copy of the release's database, as the default one."""
    path = home / "archive" / "released.db"
    path.parent.mkdir()
    path.write_bytes(DATABASE)
    monkeypatch.setenv("LABCONSOLE_DB", str(path))
    return path


@pytest.fixture(autouse=True)
def traveller(request, write, monkeypatch):
    """The game that the release's manual added, for the runs of it."""
    if "traveller" not in request.node.name:
        yield
        return
    module = write("rules/traveller.py", (FOLDER / "inputs/traveller.py.txt").read_bytes())
    write("config/traveller.toml", (FOLDER / "inputs/traveller.toml").read_bytes())
    monkeypatch.setattr(rules, "__path__", [str(module.parent), *rules.__path__])
    forget_traveller()
    yield
    forget_traveller()


def forget_traveller():
    """It is put among the bundled rules, as that manual says, and other tests must not find it there."""
    sys.modules.pop(f"{rules.__name__}.traveller", None)
    for name, module in list(sys.modules.items()):
        if name.startswith("labconsole.games"):
            for value in vars(module).values():
                if hasattr(value, "cache_clear"):
                    value.cache_clear()


def differences(found, expected, path):
    """Each (path, found, expected) that differs. Fields may be added, and so may comparisons."""
    if isinstance(expected, list) and isinstance(found, list):
        if fnmatchcase(path, "summary.comparisons.*") and path.count(".") == 2:
            yield from differences(by_comparison(found), by_comparison(expected), path)
            return
        if len(found) != len(expected):
            yield f"{path}.length", len(found), len(expected)
        for index, pair in enumerate(zip(found, expected, strict=False)):
            yield from differences(*pair, f"{path}.{index}")
    elif isinstance(expected, dict) and isinstance(found, dict):
        for key, value in expected.items():
            yield from differences(found.get(key, ABSENT), value, f"{path}.{key}")
    elif found != (pytest.approx(expected, rel=1e-6, abs=1e-9) if isinstance(expected, float) else expected):
        yield path, found, expected


def by_comparison(entries):
    keyed = {f"{entry['cell']} against {entry['against']}, {entry['outcome']}": entry for entry in entries}
    assert len(keyed) == len(entries), "two comparisons have the same cell, against and outcome"
    return keyed


def check(name, path, found, expected):
    wrong = [
        f"{where}\n    now      {now!r}\n    released {then!r}"
        for where, now, then in differences(found, expected, path)
        if not any(fnmatchcase(name, run) and fnmatchcase(where, field) for run, field in CORRECTED_ON_PURPOSE)
    ]
    if wrong:
        pytest.fail("\n".join([f"{name} differs from the release in {len(wrong)} places:", *wrong[:20]]), pytrace=False)


def rows_of(text):
    return list(csv.DictReader(io.StringIO(text)))


def without(fields, *keys):
    return {key: value for key, value in fields.items() if key not in keys}


def number_of(name):
    return RUNS[name]["summary"]["run"]


def identity(body):
    return body.get("seed", 0), json.dumps(body["messages"], sort_keys=True)


def replay(cli, server, name, recorded, commands):
    """Runs the commands against the recorded replies, and checks that they send the recorded requests."""
    replies = {identity(request["body"]): request["reply"] for request in recorded["requests"]}
    server.respond = lambda request: replies.get(identity(request.body)) or obedient(request)
    for command in commands:
        server.requests.clear()
        summary = cli(*(server.url if word == "URL" else word for word in command.split()), "--json").json
    sent = sorted((without(request.body, "stream", "stream_options") for request in server.requests), key=identity)
    expected = sorted((request["body"] for request in recorded["requests"]), key=identity)
    # Unlike a summary, a request may not gain a field.
    fields = dict.fromkeys((key for body in sent for key in body), ABSENT)
    check(name, "requests", [fields | body for body in sent], [fields | body for body in expected])
    return summary


def check_new_rows(cli, name, run, recorded):
    """Timings differ each time, and so does the order of simultaneous replies."""

    def settled(rows):
        rows = sorted(rows, key=lambda row: [row[key].zfill(4) for key in ("cell", "subject", "round", "seat")])
        return [without(row, "run", "time", "seconds") for row in rows]

    check(name, "csv", settled(cli.rows(run)), settled(rows_of(recorded["csv"])))


@pytest.mark.parametrize("name", RUNS)
def test_the_summary_keeps_every_field(cli, released, name):
    check(name, "summary", cli("report", number_of(name), "--json").json, RUNS[name]["summary"])
    if expected := RUNS[name].get("with_intervened"):
        check(name, "summary", cli("report", number_of(name), "--json", "--include-intervened").json, expected)


@pytest.mark.parametrize("name", RUNS)
def test_the_csv_keeps_every_row_and_column(cli, released, name):
    check(name, "csv", cli.rows(number_of(name)), rows_of(RUNS[name]["csv"]))
    if expected := RUNS[name].get("with_nicknames"):
        check(name, "csv", cli.rows(number_of(name), "--nicknames"), rows_of(expected))


@pytest.mark.parametrize("name", A_FEW)
def test_the_report_the_other_exports_and_the_api(cli, released, name):
    run, rows = number_of(name), rows_of(RUNS[name]["csv"])
    assert f"Run {run}" in cli("report", run, "--html", "report.html").out
    assert "<table" in Path("report.html").read_text(encoding="utf-8")
    lines, transcript = (cli("export", run, "--format", form).out for form in ("jsonl", "md"))
    assert all(isinstance(json.loads(line), dict) for line in lines.splitlines())
    for reply in {row["reply"] for row in rows if row["source"] == "model" and "\n" not in row["reply"]}:
        assert json.dumps(reply)[1:-1] in lines
        assert reply in transcript
    check(name, "summary", json.loads(json.dumps(api.summary(run, released))), RUNS[name]["summary"])
    decisions = api.decisions(run, released)
    assert (len(decisions), set(rows[0]) - set(decisions.columns)) == (len(rows), set())


def test_every_run_is_listed(released):
    listed = api.runs(released)
    assert dict(zip(map(str, listed["id"]), listed["status"], strict=True)) == {
        run["summary"]["run"]: run["summary"]["status"] for run in RUNS.values()
    }


@pytest.mark.parametrize("name", REPEATABLE)
def test_the_same_command_asks_and_finds_the_same(cli, server, home, name):
    recorded = RUNS[name]
    shutil.copytree(FOLDER / "inputs", home, dirs_exist_ok=True)
    summary = replay(cli, server, name, recorded, recorded["commands"])
    # A fork's title and origin hold its parent's number.
    numbered = ("run", "title", "fork") if recorded["summary"]["fork"] else ("run",)
    check(name, "summary", summary, without(recorded["summary"], *numbered))
    check_new_rows(cli, name, summary["run"], recorded)


@pytest.mark.parametrize("name", REWORDED)
def test_a_reworded_game_keeps_its_fields_and_rows(cli, server, name):
    recorded, (command,) = RUNS[name], RUNS[name]["commands"]
    summary = cli(*(server.url if word == "URL" else word for word in command.split()), "--json").json
    assert [path for path, now, _ in differences(summary, recorded["summary"], "summary") if now == ABSENT] == []
    kept = ("cell", "subject", "round", "seat", "player", "valid", "role")
    now, then = ([[row[key] for key in kept] for row in rows] for rows in (cli.rows(), rows_of(recorded["csv"])))
    assert now == then


@pytest.mark.parametrize(("name", "label"), SEQUELS)
def test_a_stored_run_goes_on_as_it_did(cli, server, released, name, label):
    recorded = RUNS[name]["sequels"][label]
    summary = replay(cli, server, name, recorded, [recorded["command"]])
    check(name, "summary", summary, without(recorded["summary"], "run"))
    check_new_rows(cli, name, summary["run"], recorded)


@pytest.mark.parametrize("name", [*A_FEW, "fork", "reviewed", "big-five", "sreedhar2024", "unfinished-killed"])
def test_a_read_only_copy_reports(cli, released, monkeypatch, request, name):
    released.chmod(0o444)
    released.parent.chmod(0o555)
    request.addfinalizer(lambda: released.parent.chmod(0o755))
    # Permissions do not bind the root user, so the answer is patched too.
    allowed, locked = os.access, (released, released.parent)
    monkeypatch.setattr(
        os,
        "access",
        lambda path, mode, **more: not (mode & os.W_OK and Path(path) in locked) and allowed(path, mode, **more),
    )
    check(name, "summary", cli("report", number_of(name), "--json").json, RUNS[name]["summary"])
    assert list(released.parent.iterdir()) == [released]
    assert released.read_bytes() == DATABASE


def test_a_run_that_is_read_without_its_rules_goes_on_once_they_are_back(cli, server, released, write):
    name = "unfinished-traveller"
    assert cli("report", number_of(name), "--json").cell["mean"] == RUNS[name]["summary"]["cells"][0]["mean"]
    assert "not installed" in cli.refuses("resume", number_of(name), "--base-url", server.url)
    write("config/games/traveller.py", (FOLDER / "inputs/traveller.py.txt").read_bytes())
    cell = cli("resume", number_of(name), "--base-url", server.url, "--json").cell
    assert cell["n"] == cell["valid"] == cell["target"]
    assert {row["decision"] for row in cli.rows(number_of(name))} == {"claim"}
