import base64
import csv
import json
import re
from html.parser import HTMLParser
from pathlib import Path

import pandas as pd
import pytest

from labconsole import api
from support.model_server import Raw, chunk, error, obedient
from support.shell import settings

HOSTILE = "=cmd|'/c calc'!A1 <script>alert(1)</script> \x1b[2J ``` '); DROP TABLE events;-- $x^$"


@pytest.fixture
def hostile(cli, server, write):
    server.respond = lambda request: HOSTILE if request.number == 1 else f"{HOSTILE} {obedient(request)}"
    design = write(
        "d.toml",
        (
            'title = "<b>Title</b>"\ngames = ["dictator", "prisoners-dilemma", '
            '"budget-risk"]\nconditions.greeting = "off"\nvary.explain = "on"\nwording.payment = "<img src=x>"'
        ),
    )
    return cli("run", design, "--base-url", server.url, "--model", "@<i>m$\\x$", "-n", 2)


def test_csv_has_the_fixed_columns_and_no_formula(cli, hostile):
    rows = cli.rows()
    assert list(rows[0])[:11] == [
        "run",
        "cell",
        "model",
        "game",
        "subject",
        "round",
        "seat",
        "player",
        "value",
        "valid",
        "intervened",
    ]
    assert {"persona", "explain", "rounds"} <= set(rows[0])
    assert not any(field.startswith(("=", "@", "+", "-")) or "\x1b" in field for row in rows for field in row.values())
    assert "\x1b" not in hostile.out + cli("report", "last").out


def test_jsonl_has_whole_conversations_exactly(cli, server, hostile):
    lines = [json.loads(line) for line in cli("export", "last", "--format", "jsonl").out.splitlines()]
    assert len(lines) == 12
    sent = [request.body["messages"] for request in server.requests]
    assert all(line["messages"][:-1] in sent and line["messages"][-1]["content"].startswith(HOSTILE) for line in lines)


def test_stata_and_pandas_hold_the_csvs_rows(cli, hostile):
    cli("export", "last", "--out", "run.dta")
    assert len(pd.read_stata("run.dta")) == len(api.decisions()) == len(cli.rows())
    assert pd.read_stata("run.dta").points_a.sum() == sum(float(row["points_a"] or 0) for row in cli.rows())
    assert api.runs().status.tolist() == [api.summary()["status"]]


def test_markdown_keeps_replies_inside_fences(cli, hostile):
    outside = re.sub(r"(?ms)^(`{3,})\w+\n.*?^\1$", "", cli("export", "last", "--format", "md").out)
    assert "Subject 2" in outside
    assert not re.search(r"(?<!\\)<", outside)


def test_the_report_is_one_file_and_text_stays_text(cli, hostile):
    cli("report", "last", "--html", "r.html", "--figures", "figures", "--figure-format", "png")
    page, tags = Path("r.html").read_text(encoding="utf-8"), []
    parser = HTMLParser()
    parser.handle_starttag = lambda tag, attributes: tags.append((tag, dict(attributes)))
    parser.feed(page)
    assert not {"script", "link", "i", "iframe"} & {tag for tag, _ in tags}
    images = {attributes["alt"]: attributes["src"] for tag, attributes in tags if tag == "img"}
    assert {"Distributions", "Turing test", "CCEI", "Differences: dictator", "Weight b", "By round"} <= set(images)
    assert all(
        b"<svg" in base64.b64decode(source.removeprefix("data:image/svg+xml;base64,")) for source in images.values()
    )
    assert all(part in page for part in ("served as served-1 fp_7", "seat, 1 (", "&lt;img src=x&gt;", "eight tactics"))
    assert [path.read_bytes()[1:4] for path in Path("figures").iterdir()] == [b"PNG"] * len(images)


def test_the_big_five_figure(cli, items):
    cli("run", "big-five", "--model", "sim:random", "-n", 3, *settings(items=items))
    assert "GPT-4 (published)" in cli("report", "last", "--figures", "figures").out
    assert Path("figures/big-five.svg").read_text(encoding="utf-8").count("<svg") == 1


def test_a_bad_destination_loses_nothing(cli, home, hostile):
    assert "Cannot write" in cli.refuses("export", "last", "--out", "missing/run.csv")
    assert "will not be overwritten" in cli.refuses("export", "last", "--out", home / "data/labconsole.db")
    assert "Did you mean 'jsonl'" in cli.refuses("export", "last", "--format", "jsnl")
    cli("export", "last", "--out", "run.csv")
    with open("run.csv", encoding="utf-8", newline="") as file:
        assert list(csv.DictReader(file)) == cli.rows()


def test_no_key_appears_in_the_database_the_logs_or_any_export(cli, server, home, monkeypatch):
    key = "sk-never-stored-0123456789"
    monkeypatch.setenv("MY_KEY", key)
    echoed = Raw([chunk(key[:9]), chunk(f"{key[9:]} [[5]]", reasoning=key), chunk(finish="stop")])
    server.script(error(500, f"saw {key}"), echoed, error(404, f"bad {key}"), error(401, f"Incorrect key {key}"))
    said = [cli("run", "dictator", *server.flags, "--api-key-env", "MY_KEY", "-n", 2, "--concurrency", 1, status=1)]
    said += [
        cli("resume", "last", status=1),
        cli("resume", "last", "--json"),
        cli("report", "last", "--html", "r.html"),
    ]
    said += [cli("export", "last", "--out", f"run.{form}") for form in ("csv", "jsonl", "dta", "md", "toml")]
    said.append(cli("run", "dictator", *server.flags, "--api-key-env", key, status=2))
    assert server.requests[-1].headers["authorization"] == f"Bearer {key}"
    assert key not in str(said)
    assert not [path for path in home.rglob("*") if path.is_file() and key.encode() in path.read_bytes()]


def test_a_file_is_not_written_in_another_format_than_its_name_says(cli):
    cli("run", "dictator", "--model", "sim:random")
    assert "no format 'xlsx'" in cli.refuses("export", "last", "--out", "data.xlsx")


def test_the_methods_give_every_setting_that_is_not_the_default(cli, home):
    changed = ("--set", "endowment=10", "--set", "explain=on", "--set", "stake=1,10")
    cli("run", "dictator", "--model", "sim:random", "-n", 2, *changed)
    cli("report", "last", "--html", "report.html")
    page = (home / "report.html").read_text(encoding="utf-8")
    assert "We varied stake (1, 10). Other settings: explain (on) and endowment (10)." in page
