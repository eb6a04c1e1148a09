import json
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from labconsole.engine.run import Run
from labconsole.record.record import fold
from labconsole.store import schema
from labconsole.store.database import Database
from support.shell import settings

FORMATS = Path(__file__).parents[1] / "formats"
RUN = ["run", "dictator", "--model", "sim:random", "--db"]


def executed(path, statement):
    with closing(sqlite3.connect(path)) as connection, connection:
        return connection.execute(statement).fetchall()


@pytest.mark.parametrize("kind", ["text", "another program's", "newer"])
def test_a_file_that_is_not_ours_to_open_is_refused_untouched(cli, home, kind):
    path = home / "only" / "some.db"
    path.parent.mkdir()
    if kind == "text":
        path.write_text("subject,value\n" * 50)
    elif kind == "newer":
        cli(*RUN, path)
        executed(path, "PRAGMA user_version = 99")
    else:
        executed(path, "CREATE TABLE runs (id)")
    before = (path.read_bytes(), sorted(path.parent.iterdir()))
    assert ("newer labconsole" if kind == "newer" else "not a labconsole database") in cli.refuses(*RUN, path)
    assert "untouched" in cli.refuses("report", "last", "--db", path)
    assert (path.read_bytes(), sorted(path.parent.iterdir())) == before


def test_an_unwritable_database(cli, write):
    assert "Name a writable file" in cli.refuses(*RUN, write("file", "") / "runs.db")
    assert "is a folder" in cli.refuses(*RUN, ".")


def test_a_damaged_database(cli, home):
    cli(*RUN, "runs.db")
    (home / "runs.db").write_bytes((home / "runs.db").read_bytes()[:5000])
    assert "runs.db" in cli.refuses("report", "last", "--db", "runs.db")


def test_each_message_is_stored_once(cli, server):
    cli("run", "budget-risk", *server.flags, "-n", 1, "--db", "runs.db", *settings(temperature=0.3))
    assert executed("runs.db", "SELECT count(*) FROM events WHERE data LIKE '%Round 1 of 25%'") == [(1,)]
    call = json.loads(executed("runs.db", "SELECT data FROM events WHERE kind = 'answer'")[0][0])["call"]
    assert (call["seed"], call["sampling"], call["fingerprint"]) == (
        server.requests[0].body["seed"],
        {"temperature": 0.3},
        "fp_7",
    )
    assert min(call["prompt_tokens"], call["seconds"]) > 0


def test_a_network_file_system_gets_no_write_ahead_log(write, monkeypatch):
    mounts = write("mounts", "/dev/a / ext4 rw 0 0\nhost:/x /net/home nfs4 rw 0 0\n")
    assert [schema.journal_mode(Path(folder, "runs.db"), mounts) for folder in ("/net/home/ann", "/srv")] == [
        "DELETE",
        "WAL",
    ]
    monkeypatch.setenv("LABCONSOLE_JOURNAL", "delete")
    Database(Path("runs.db")).close()
    assert executed("runs.db", "PRAGMA journal_mode") == [("delete",)]


def contains(found, expected):
    """Later versions may add fields."""
    if isinstance(expected, dict):
        return all(key in found and contains(found[key], value) for key, value in expected.items())
    if isinstance(expected, list):
        return len(found) == len(expected) and all(map(contains, found, expected))
    return found == (pytest.approx(expected) if isinstance(expected, float) else expected)


@pytest.mark.parametrize("version", range(1, schema.VERSION + 1))
def test_a_database_of_each_released_format_opens_whole(cli, version):
    shutil.copy(FORMATS / f"{version}.db", "old.db")
    stored = executed("old.db", "SELECT count(*) FROM events WHERE subject > 0")[0][0]
    expected = json.loads((FORMATS / f"{version}.json").read_text(encoding="utf-8"))
    with Database(Path("old.db")) as database:
        read = 0
        for run in (Run(database, row.id) for row in database.runs()):
            for cell in run.plan.cells:
                for subject, record in run.records(cell.number).items():
                    read += len(database.events(run.id, cell.number, subject))
                    assert fold(subject, run.events(cell.number, subject), cell.seat) == record
    assert read == stored
    for run, summary in expected.items():
        assert contains(cli("report", run, "--json", "--db", "old.db").json, summary)
        assert cli.rows(run, "--db", "old.db")
        assert f"Run {run}" in cli("report", run, "--db", "old.db", "--html", "old.html").out
    assert cli("resume", "last", "--json", "--db", "old.db").json["status"] == "complete"
