import json
from pathlib import Path

import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from labconsole import api
from labconsole.exchange.rows import LEADING
from support.shell import settings

CLEAN = "subject,value\n1,50\n2,35.5\n3,0\n4,100\n"
BUDGET = (
    "subject,round,return_a,return_b,points_a,points_b\n"
    + "1,1,1,0.5,0,100\n1,2,0.5,1,100,0\n2,1,1,0.5,100,0\n2,2,0.5,1,0,100\n"
)
SAVED = {
    "semicolons and decimal commas": CLEAN.replace(",", ";").replace(".", ","),
    "quoted decimal commas": CLEAN.replace("35.5", '"35,5"'),
    "pasted from a chat": f"```csv\n{CLEAN}```\n",
    "full-width digits": CLEAN.replace("50", "５０"),
    "tabs": CLEAN.replace(",", "\t"),
    "BOM and CRLF": "\ufeff" + CLEAN.replace("\n", "\r\n"),
    "UTF-16": CLEAN.encode("utf-16"),
    "a title": "Spring term, dictator game\n\n" + CLEAN,
    "a separator line": "sep=;\n" + CLEAN.replace(",", ";"),
    "blank rows": CLEAN.replace("\n", "\n\n,\n"),
    "case and spaces": CLEAN.replace("subject,value", " Subject , VALUE "),
    "dollars": CLEAN.replace(",50", ",$50").replace("35.5", "$35.50"),
    "one column": "value\n50\n35,5\n0\n100",
    "other columns": 'note,value,\nx,50,\n"a\nb",35.5,\n,0,\ny,100,',
}


@pytest.fixture
def analyze(cli, write):
    return lambda content, game="dictator", *flags: cli(
        "analyze", write("t.csv", content), "--game", game, "--json", *flags
    )


@pytest.mark.parametrize("way", SAVED)
def test_a_table_as_people_save_it_reads_like_the_clean_one(analyze, way):
    assert analyze(SAVED[way]).json | {"notes": []} == analyze(CLEAN).json | {"notes": []}
    assert analyze(CLEAN).cell["mean"] == 46.375


def test_a_workbook_and_its_formulas(cli):
    book = openpyxl.Workbook()
    for row in (["Our study"], [], ["Subject", "Value"], [1, 50], [2, 35.125], [3, "$0"], [4, "=1+1"]):
        book.active.append(row)
    book.save("t.xlsx")
    summary = cli("analyze", "t.xlsx", "--game", "dictator", "--json").json
    assert (summary["cells"][0]["mean"], summary["skipped"]) == (28.375, 1)


def test_skipped_rows_are_counted_with_their_cause(analyze):
    finished = analyze(CLEAN + "5,\n6,__import__('os').mkdir('ran')\n7,150\n8,inf\nMean,46\n")
    assert (finished.cell["valid"], finished.json["skipped"]) == (4, 5)
    assert "Skipped 2 rows (not a number): rows 7, 9." in finished.err
    assert not Path("ran").exists()


@pytest.mark.parametrize(
    ("content", "game", "said"),
    [
        (CLEAN + "5,12,5\n", "dictator", "row 6: it has 3 fields"),
        ('value\n"1,000"\n', "dictator", "row 2: '1,000' could"),
        (CLEAN + "2,10\n", "dictator", "row 6: subject 2, round 1 repeats row 3"),
        (CLEAN + '5,"10\n6,20\n', "dictator", "row 6: a quotation mark"),
        ("value,value\n1,2\n", "dictator", "two columns"),
        ("amount\n1\n", "dictator", "a `value` column"),
        ("value\n", "dictator", "not enough data"),
        ("", "dictator", "It is empty"),
        (b"\x89PNG\x00\x01\x02\xff" * 9, "dictator", "t.csv"),
        (b"PK\x03\x04junk", "dictator", "not a readable Excel"),
        (BUDGET + "1,2,1,1,50,50\n", "budget-risk", "repeats row 3"),
        (CLEAN, "budget-risk", "return_a"),
    ],
)
def test_an_ambiguous_table_is_refused_with_the_row_and_cause(cli, write, content, game, said):
    assert said in cli.refuses("analyze", write("t.csv", content), "--game", game)


def test_both_budget_layouts_and_bundles_off_the_line(analyze):
    cell = analyze(BUDGET, "budget-risk").cell
    assert (cell["ccei"], cell["garp_violations"], cell["worst_cycle"]) == (
        {"1": 0.5, "2": 1},
        {"1": 2, "2": 0},
        {"subject": "1", "rounds": [1, 2]},
    )
    finished = analyze(
        "id;round;x;y;maxx;maxy\nann;1;0;50;100;50\nann;2;50;0;50;100\nbo;1;80;0;100;50\nbo;2;0;100;50;100",
        "budget-risk",
    )
    assert finished.cell["ccei"] == {"ann": 0.5, "bo": 1}
    assert "kept 1 bundle off the budget line" in finished.err


def test_treatments_are_cells_and_one_row_gives_no_nan(analyze, cli):
    summary = analyze("subject,treatment,value\n1,a,Push\n2,a,PULL\n1,b,push\n", "prisoners-dilemma").json
    assert [(cell["conditions"]["treatment"], cell["mean"]) for cell in summary["cells"]] == [("a", 0.5), ("b", 1)]
    assert summary["comparisons"]["baseline"][0]["test"] is None
    assert "not enough data" in cli("analyze", "t.csv", "--game", "prisoners-dilemma").out


@pytest.mark.parametrize(
    ("game", "conditions"),
    [
        ("dictator", {"stake": "1,10"}),
        ("prisoners-dilemma", {}),
        ("budget-social", {"dialogue": "multi,single"}),
        ("trust", {"seat": "banker"}),
        ("bomb-risk", {}),
        ("dictator", {"endowment": 7}),
        ("big-five", {}),
    ],
)
def test_the_products_own_export_gives_the_runs_numbers(cli, server, items, game, conditions):
    server.script("no", "no", "no", "no")
    flags = ["-n", 3, "--concurrency", 1, "--json", *settings(greeting="off", items=items, **conditions)]
    run = cli("run", game, *server.flags, *flags).json["cells"]
    cli("export", "last", "--out", "own.csv")
    again = cli("analyze", "own.csv", "--game", game, "--json").json["cells"]
    fields = ("model", "valid", "invalid", "dropped", "mean", "turing", "ccei", "traits", "by_round", "by_history")
    assert [[cell.get(field) for field in fields] for cell in again] == [
        [cell.get(field) for field in fields] for cell in run
    ]


def test_a_registered_table_becomes_the_baseline(cli, write):
    cli("humans", "register", write("t.csv", CLEAN), "--game", "dictator", "--who", "our seminar")
    humans = cli("run", "dictator", "--model", "sim:random", "--json").cell["humans"]
    assert (humans["n"], humans["mean"], humans["who"]) == (4, 46.375, "our seminar")
    assert "our seminar (yours)" in cli("humans").out
    cli("export", "last", "--out", "sim.csv")
    assert "no baseline" in cli.refuses("humans", "register", "sim.csv", "--game", "dictator")
    cli("humans", "unregister", "dictator")
    assert cli("report", "last", "--json").cell["humans"]["n"] == 13232


def test_own_bankers_replace_the_investors_return_rate(cli, write):
    cli("humans", "register", write("b.csv", "investment,value\n10,0\n50,50\n100,250\n"), "--game", "trust-banker")
    assert api.measures([100], "trust-investor")["preferences"]["payoffs"]["own"] == 250


def test_big_five_in_wide_form(shared, cli):
    summary = cli("analyze", shared / "data/mei2024/bigfive_data.csv", "--game", "big-five", "--json").json
    assert (summary["cells"][0]["valid"], summary["skipped"]) == (19718, 1)
    assert summary["cells"][0]["traits"]["extraversion"]["percentile"] == pytest.approx(50, abs=3)


@given(
    st.lists(
        st.sampled_from([*',;\t"\n$-.', "value", "round", "subject", "5", "1,000", "1e99", "\r", "٣"]), max_size=30
    )
)
def test_any_table_gives_finite_numbers_or_a_message(write, pieces):
    try:
        json.dumps(api.analyze(write("t.csv", "value\n" + "".join(pieces)), "beauty-contest"), allow_nan=False)
    except api.UserError as error:
        assert "t.csv" in str(error)


def test_columns_that_change_what_a_row_means_are_not_ignored(analyze, cli, write):
    mixed = analyze("game,model,value,valid\ndictator,a,50,true\ndictator,b,30,\ndictator,a,99,FALSE\ntrust,a,1,true\n")
    assert ([cell["mean"] for cell in mixed.json["cells"]], mixed.json["skipped"]) == ([50, 30], 2)
    assert "--set stake" in cli.refuses("analyze", write("s.csv", "stake,value\n10,50\n"), "--game", "dictator")


def test_a_point_before_three_digits_is_ambiguous_among_semicolons(cli, write):
    assert "row 2" in cli.refuses("analyze", write("t.csv", "subject;value\n1;1.000\n2;50\n"), "--game", "dictator")


def test_an_export_keeps_its_conditions_even_when_cut_to_the_fixed_columns(cli, analyze):
    varied = settings(persona="none,economist", stake=10, temperature=0.5)
    run = cli("run", "prisoners-dilemma", "--model", "sim:random", *varied, "--json").json["cells"]
    columns = [*LEADING, "stake", "persona", "temperature"]
    cut = "\n".join("\t".join(row[name] for name in columns) for row in cli.rows())
    for table in (cli("export", "last").out, "\t".join(columns) + f"\n{cut}"):
        cells = analyze(table, "prisoners-dilemma").json["cells"]
        for key in ("conditions", "valid", "mean", "by_round"):
            own, again = ([cell[key] for cell in side] for side in (run, cells))
            if key == "conditions":
                own, again = ([{k: each[k] for k in columns[-3:]} for each in side] for side in (own, again))
            assert again == own


def test_a_forks_export_is_not_taken_for_independent_first_moves(cli, analyze):
    cli("run", "prisoners-dilemma", "--model", "sim:random", "-n", 1)
    flags = ("--subject", 1, "--round", 3, "--partner-move", "push", "-n", 12, "--control")
    forked = cli("fork", 1, *flags, "--json").json["cells"]
    assert "Means are of prisoners-dilemma: share of Push, round 3" in cli("report", "last").out
    cells = analyze(cli("export", "last").out, "prisoners-dilemma").json["cells"]
    assert [cell["turing"] for cell in cells] == [None, None]
    assert [cell["branch"] for cell in cells] == [cell["branch"] for cell in forked]
    assert [side[1]["conditions"]["partner_move"] for side in (forked, cells)] == ["Push", "Push"]


def test_the_api_refuses_what_is_not_numbers():
    with pytest.raises(api.UserError, match="numbers only"):
        api.compare(["a", "b"], [1, 2])
