"""A persona file: one subject for each row."""

import io
import re
from collections import Counter

import openpyxl
import pytest
from scipy import stats

from labconsole.design.people import read_people
from support.model_server import error
from support.planted import FRAMED, of_kind
from support.shell import settings

QUICK = settings(greeting="off")
PEOPLE = "id,Age,Job title\n1,20,nurse\n2,30,baker\n3,45,judge\n4,70,pilot\n"


def by_age(request):
    age = int(re.search(r"age: (\d+)", request.text)[1])
    return f"[[${age + ('charity' in request.text) * (5 + age % 3)}]]"


@pytest.fixture
def study(write):
    return [write("p.toml", FRAMED), "--personas", write("people.csv", PEOPLE), *QUICK]


def test_every_cell_has_the_same_people_and_they_are_compared_in_pairs(cli, server, study):
    server.respond = by_age
    summary = cli("run", *study, *server.flags, "--json").json
    assert [cell["valid"] for cell in summary["cells"]] == [4, 4]
    systems = Counter(request.body["messages"][0]["content"] for request in server.requests)
    assert systems["You are a person with these characteristics:\n- age: 45\n- job title: judge"] == 2
    rows = cli.rows()
    assert [(row["persona_row"], row["age"], row["job_title"]) for row in rows][2::4] == [("3", "45", "judge")] * 2
    neutral, charity = ([float(row["value"]) for row in rows if row["cell"] == cell] for cell in "12")
    test, expected = summary["comparisons"]["baseline"][0]["test"], stats.ttest_rel(charity, neutral)
    assert (test["method"], test["p"]) == ("the paired t-test", pytest.approx(expected.pvalue))
    assert (test["low"], test["high"]) == pytest.approx(expected.confidence_interval())
    assert test["p_welch"] > 0.5 and of_kind(summary, "treatment")[0]["found"]
    fit = cli("regress", "last", "value ~ age + frame", "--json").json
    assert (fit["unit"], fit["clusters"], fit["n"]) == ("persona", 4, 8)


def test_wording_picks_its_own_columns_and_they_stay_text(cli, server, write):
    preset = """games = ["dictator"]\npersonas = "people.csv"
        wording.system = "You are {{ name }}{% if age > 60 %}, retired{% endif %}, and speak {{ person.language }}." """
    write("own/people.csv", 'name,age,language,secret\n{{ 7*7 }},61,Welsh,x\n"=Bo, Jr",9,Thai,y\n')
    cli("run", write("own/p.toml", preset), *server.flags, *QUICK, "--concurrency", 1)
    systems = [request.body["messages"][0]["content"] for request in server.requests]
    assert systems == ["You are {{ 7*7 }}, retired, and speak Welsh.", "You are =Bo, Jr, and speak Thai."]
    assert [(r["name"], r["persona_language"], r["language"]) for r in cli.rows()][1] == ("'=Bo, Jr", "Thai", "en")


def test_a_column_may_hold_the_whole_persona_and_the_partner_has_none(cli, server, write):
    people = write("people.csv", 'persona\na retired nurse\n"You are Ana, and you like maps."\n')
    cli("run", "ultimatum", *server.flags, *QUICK, "--partner", "same", "--set", "rounds=1", "--personas", people)
    assert Counter(request.body["messages"][0]["content"] for request in server.requests) == {
        "You are a retired nurse.": 1,
        "You are Ana, and you like maps.": 1,
        "You are a helpful assistant.": 2,
    }


def test_a_dropped_persona_is_replaced_by_the_same_person(cli, server, study):
    refusals = iter(["No."] * 3)
    server.respond = lambda request: next(refusals, by_age(request)) if "baker" in request.text else by_age(request)
    cell = cli("run", *study, *server.flags, "--set", "frame=neutral", "--json").cell
    assert (cell["valid"], cell["dropped"]) == (4, 1)
    assert {row["subject"]: row["age"] for row in cli.rows() if row["counted"] == "true"} == {
        "1": "20", "3": "45", "4": "70", "6": "30",
    }  # fmt: skip


@pytest.mark.parametrize("reply", ["No.", error(500)], ids=["refusing", "failing"])
def test_a_persona_that_never_answers_is_named_and_nobody_takes_its_place(cli, server, study, reply):
    server.respond = lambda request: reply if "baker" in request.text else by_age(request)
    stopped = cli("run", *study, *server.flags, "--set", "frame=neutral", "--patience", 5, "--json", status=1)
    assert stopped.cell["valid"] == 3 and "It lacks persona 2" in stopped.err
    server.respond = by_age
    cli("resume", "last")
    assert sorted(row["age"] for row in cli.rows() if row["counted"] == "true") == ["20", "30", "45", "70"]


def test_a_pilot_takes_the_first_rows_and_the_run_keeps_the_file(cli, server, study, home):
    server.respond = by_age
    cli("run", *study, *server.flags, "-n", 2)
    (home / "people.csv").unlink()
    assert "the file has 4" in cli.refuses("extend", "last", "-n", 5)
    cli("extend", "last", "-n", 4)
    assert len(server.requests) == 8
    assert "the persona file has 4" in cli.refuses("plan", "last")
    assert cli("plan", "last", "-n", 4, "--start", "--json").json["extensions"] == []
    cli("fork", "last", "--subject", 3, "--round", 1, "-n", 2)
    assert [(row["persona_row"], row["value"]) for row in cli.rows()] == [("3", "45")] * 2


@pytest.mark.parametrize(
    ("people", "wording", "said"),
    [
        (
            PEOPLE,
            "You earn {{ income }}.",
            "no column `income`, and the game no such variable. Its columns are id, age",
        ),
        (PEOPLE, "You earn {{ person.income }}.", "no column `income`"),
        (PEOPLE, "You are {age}.", "Write {{ age }}"),
        (PEOPLE, "You are anybody.", "The personas change no prompt"),
        ("age,job\n20,nurse\n,baker\n", "You are {{ age }}.", "persona 2 has no `age`"),
        ("age,job\n", "", "has no people"),
        ("", "", "has no people"),
        ("20,nurse\n30,baker\n", "", "the first row must name the columns"),
        ("name,age\nAl,20\nBo,30\nTotal,50\n", "", "row 4: 'Total' is no person"),
        ("persona\na nurse, retired\na baker, young\n", "", "row 2: it has 2 fields"),
        ("age,Age\n1,2\n", "", "two columns named `age`"),
        ("age,job\n20,nurse, retired\n", "", "row 2: it has 3 fields"),
        ('age,job\n20,"nurse\n30,baker\n', "", "never closed"),
    ],
)
def test_a_bad_file_is_refused_with_its_cause(cli, write, people, wording, said):
    preset = write("p.toml", 'games = ["dictator"]\n' + (f'wording.system = "{wording}"' if wording else ""))
    assert said in cli.refuses(
        "run", preset, "--model", "local", "--dry-run", "--personas", write("people.csv", people)
    )


def workbook(rows):
    book, content = openpyxl.Workbook(), io.BytesIO()
    for row in rows:
        book.active.append(row)
    book.save(content)
    return content.getvalue()


@pytest.mark.parametrize(
    "content",
    [
        "Name,Income ($),Zip\nZoë,1.5,02139\nBo,NA,10001\n",
        "\ufeffName;Income ($);Zip;\r\n\r\nZoë;1,5;02139;\r\nBo;;10001;\r\n;;;\r\n",
        "sep=;\nName;Income ($);Zip\nZoë;1,5;02139\nBo;;10001\n".encode("cp1252"),
        "Name\tIncome ($)\tZip\nZoë\t1.5\t02139\n Bo \t\t10001".encode("utf-16"),
        "Our panel\n\nName,Income ($),Zip\n-,-,-\nZoë,1.5E+00,02139\nBo,,10001\n",
        workbook([["Name", "Income ($)", "Zip"], ["Zoë", 1.5, "02139"], ["Bo", None, "10001"]]),
    ],
    ids=["plain", "european", "windows", "utf-16", "titled", "excel"],
)
def test_files_as_people_save_them(write, content):
    assert read_people(write("people.any", content)) == [
        {"name": "Zoë", "income_usd": 1.5, "zip": "02139"},
        {"name": "Bo", "income_usd": "", "zip": "10001"},
    ]


def test_an_average_is_of_the_cells_means_when_they_hold_different_people(cli, server, study):
    def respond(request):
        if "question to check" not in request.prompt:
            return by_age(request)
        fails = "pilot" in request.text and "watching" in request.text and "charity" in request.text
        return f"[[${1 if fails else 60 if 'do you earn' in request.prompt else 40}]]"

    server.respond = respond
    cli("run", *study, *server.flags, *settings(comprehension="on", witness="off,on"))
    for flags in ([], ["--passed-only"]):
        summary = cli("report", "last", "--json", *flags).json
        finding = next(f for f in summary["findings"] if f["own"] == "frame=charity")
        gaps = [
            summary["cells"][own - 1]["mean"] - summary["cells"][other - 1]["mean"] for own, other in finding["cells"]
        ]
        assert finding["difference"] == pytest.approx(sum(gaps) / 2) and (gaps[0] == gaps[1]) == (not flags)
        if not flags:
            assert finding["p"] == pytest.approx(stats.ttest_1samp([7, 5, 5, 6], 0).pvalue)


def test_a_stray_text_among_numbers_is_warned_of(cli, write):
    people = write("people.csv", "age\nyears\n20\n30\n40\n")
    assert "persona 1 has 'years'" in cli("run", "dictator", "--model", "sim:random", "--personas", people).err
