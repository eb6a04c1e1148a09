"""Tables as oTree, z-Tree, Qualtrics, Stata and Excel save them, and those with no header or too large."""

import io
import random

import pandas as pd
import pytest

from labconsole import files
from labconsole.errors import UserError
from labconsole.sheets import sheet
from support.tables import Read, refusal, workbook

OTREE = """participant.id_in_session,participant.code,participant.visited,player.id_in_group,player.contribution,\
player.payoff,group.total,subsession.round_number,session.code
1,aa,1,1,10,5,30,1,s1
2,bb,1,2,20,5,30,1,s1
1,aa,1,1,2,5,6,2,s1
2,bb,1,2,4,5,6,2,s1
1,cc,1,1,6,5,6,1,s2
2,dd,0,2,0,5,6,1,s2
"""
OTREE_WIDE = """participant.code,session.code,pg.1.player.contribution,pg.1.subsession.round_number,\
pg.2.player.contribution,pg.2.subsession.round_number,pg.10.player.contribution,dg.1.player.sent,quiz.1.player.sex
aa,s1,10,1,2,2,0,30,f
bb,s1,20,1,4,2,1,50,m
cc,s2,,,,,,70,f
"""


def test_otree_by_app():
    read = Read(OTREE, "public-goods")
    assert (read.only, read.rounds) == ((3, 12), 2)
    assert "Skipped 1 row (a participant who never came): row 7." in read.notes
    assert Read(OTREE, "public-goods", where=["participant.visited=0"]).only == (1, 0)
    assert "may be `player.contribution`, `group.total`, `player.payoff`." in refusal(OTREE)


def test_otrees_group_field_counts_once():
    assert "--where player.id_in_group=1" in refusal(OTREE, columns=["value=group.total"])
    assert Read(OTREE, columns=["value=total"], where=["id_in_group=1"]).only == (2, 18)


def test_otree_with_all_apps():
    read = Read(OTREE_WIDE, "public-goods")
    assert (read.only, read.rounds, read.data.skipped) == ((2, 15), 10, 0)
    assert Read(OTREE_WIDE, "public-goods", where=["quiz.1.player.sex=m"]).only == (1, 20)
    assert "`pg.player.contribution`, `dg.player.sent`" in refusal(OTREE_WIDE)
    for name in ("dg.player.sent", "player.sent", "dg.1.player.sent", "8"):
        assert Read(OTREE_WIDE, columns=[f"value={name}"]).only == (3, 50)
    assert "only round 2 is read" in Read(OTREE_WIDE, "public-goods", ["value=pg.2.player.contribution"]).notes


def ztree(session, treatment, periods, endowment=20, name="Contribution"):
    lines = []
    for period, values in periods.items():
        lines += [f"globals Period Endowment\nglobals {period} {endowment}\nsubjects Period Subject Group {name}"]
        lines += [f"subjects {period} {subject} 1 {value}" for subject, value in enumerate(values, 1)]
        lines += [f"contracts Period Subject Contribution\ncontracts {period} 1 7"]
    rows = "\n".join(lines).splitlines()
    return "".join(f"{session} {treatment} {row}\r\n" for row in rows).replace(" ", "\t")


def test_ztree_sessions_number_their_subjects_afresh():
    first = ztree("250101_0900", 1, {0: [1, 1], 1: [10, 20], 2: [0, "-"]})
    read = Read(first + ztree("250102_0900", 1, {1: [2, 4], 2: [0, 0]}), "public-goods")
    assert (read.only, read.rounds) == ((4, 9), 2)
    assert "Skipped 2 rows (a practice period)" in read.notes
    assert "a different person in each" in read.notes
    assert Read(first, "public-goods", ["value=7"]).only == (2, 15)
    assert Read(first, "public-goods", where=["table=contracts"]).only == (1, 7)
    assert "Did you mean 'contracts'" in refusal(first, "public-goods", where=["table=contract"])


def test_ztree_treatments_and_global_endowments_are_cells():
    quiz = ztree("s", 1, {1: [3, 3]}, name="Score")
    text = quiz + ztree("s", 2, {1: [10, 20]}) + ztree("s", 3, {1: [2, 4]}) + ztree("s", 4, {1: [30, 40]}, 40)
    read = Read(text, "public-goods")
    assert (list(read.cells.values()), read.have_humans) == ([(2, 15), (2, 3), (2, 35)], [True, True, False])
    assert Read(text, "public-goods", where=["treatment=3"]).only == (2, 3)


NAMES = ["StartDate", "Status", "Finished", "ResponseId", "Q1"]
QUESTIONS = ["Start Date", "Response Type", "Finished", "Response ID", "How much do you give?"]
IMPORT_IDS = [f'{{"ImportId":"{name}"}}' for name in NAMES]
AS_TEXT = [("IP Address", True), ("Survey Preview", True), ("Spam", True), ("Imported", True), ("IP Address", False)]
AS_NUMBERS = [(0, 1), (1, 1), (8, 1), (4, 1), (0, 0)]


@pytest.mark.parametrize("statuses", [AS_TEXT, AS_NUMBERS])
@pytest.mark.parametrize("header", [[NAMES, QUESTIONS, IMPORT_IDS], [NAMES, QUESTIONS], [NAMES]])
def test_qualtrics(header, statuses):
    rows = header + [["2026-01-01", *status, f"R_{n}", 10 * n] for n, status in enumerate(statuses, 1)]
    table = pd.DataFrame(rows)
    saved = table.to_csv(index=False, header=False), table.to_csv(index=False, header=False, sep="\t").encode("utf-16")
    for content in saved:
        read = Read(content, columns=["value=Q1"])
        assert (read.only, read.data.skipped) == ((2, 25), 3)
        assert all(cause in read.notes for cause in ("a survey preview", "marked as spam", "an unfinished response"))
    if len(header) > 1:
        assert "may be `Q1` (How much do you give?)." in refusal(saved[0])
        assert Read(saved[0], columns=["value=how much do you give?"], where=["Finished=0"]).only == (1, 50)


def test_qualtrics_legacy_export():
    names = "ResponseID,ResponseSet,Name,ExternalDataReference,EmailAddress,IPAddress,Status,StartDate,EndDate,Finished"
    text = ",".join(f"V{n}" for n in range(1, 11)) + f",Q1\n{names},Give?\nR_1,,,,,,0,,,1,30\nR_2,,,,,,1,,,1,90\n"
    assert Read(text, columns=["value=Q1"]).only == (1, 30)


def stata(version=118, labels=None, **columns):
    out = io.BytesIO()
    pd.DataFrame(columns).to_stata(out, write_index=False, version=version, value_labels=labels)
    return out.getvalue()


@pytest.mark.parametrize("version", [114, 117, 118])
def test_stata_with_missing_values_and_labelled_treatments(version):
    values = pd.Series([35.125, 0.1, None, 50], dtype="float32")
    saved = stata(version, {"treatment": {1: "low", 2: "high"}}, id=[1, 2, 3, 4], treatment=[1, 1, 1, 2], value=values)
    assert Read(saved).cells == {"treatment=low": (2, 17.6125), "treatment=high": (1, 50)}
    assert Read(saved, where=["treatment=high"]).only == Read(saved, where=["treatment=2"]).only == (1, 50)
    assert "not a readable Stata file" in refusal(saved[:200])


def test_statas_labels_on_the_value():
    assert Read(stata(labels={"value": {1: "Pull", 2: "Push"}}, value=[1, 2, 2, 2]), "prisoners-dilemma").only == (
        4,
        0.75,
    )
    assert Read(stata(labels={"value": {1: "$0", 2: "$50", 3: "refused"}}, value=[1, 2, 3])).only == (2, 25)
    described = Read(stata(labels={"value": {0: "nothing", 50: "half"}}, value=[0, 50, 10]))
    assert described.only == (3, 20)
    assert "0 (nothing), 50 (half)" in described.notes


def test_our_stata_export_is_numeric_and_gives_the_runs_numbers(cli, write):
    design = write("d.toml", 'games = ["dictator", "prisoners-dilemma", "budget-risk"]\nconditions.stake = 10')
    run = cli("run", design, "--model", "sim:random", "-n", 2, "--json").json["cells"]
    cli("export", "last", "--out", "run.dta")
    table = pd.read_stata("run.dta")
    assert (table.value.dtype, table.value.count()) == (float, 2)
    assert set(table.value_text[table.game == "prisoners-dilemma"]) <= {"push", "pull"}
    saved = write("copy.dta", design.with_name("run.dta").read_bytes())
    for cell in run:
        assert Read(saved, cell["game"]).only == (cell["n"], cell["mean"])
    assert Read(saved, where=["subject=2"]).only[0] == 1
    assert "only some of a subject's rows" in Read(saved, "prisoners-dilemma", where=["round=1"]).notes
    assert "Leave out --column" in refusal(saved, columns=["value=payoff"])


def test_excels_merged_cells_percentages_and_sheets():
    rows = [["Spring term"], ["treatment", "value"], ["A", 0.5], [None, 0.25], ["B", 10], [None, 0.1]]
    formats = {"B3": "0%", "B4": "0.0%", "B5": '0"%"', "B6": "0%"}
    saved = workbook(["A1:B1", "A3:A4", "A5:A6"], formats, notes=[["Ask Ann"]], data=rows)
    assert "holds percentages" in refusal(saved)
    assert list(Read(saved, columns=["percent=value"], endowment=10).cells.values()) == [(2, 3.75), (2, 1)]
    two = workbook(pilot=[["value"], [1]], main=[["value"], [2]])
    assert "--where sheet=pilot" in refusal(two)
    assert Read(two, where=["sheet=Main"]).only == (1, 2)


@pytest.mark.parametrize("text", ["1,35.5\n2,50\n", "1;35,5\n2;50\n", "Spring term\n\n1\t35,5\n2\t$50\n"])
def test_a_table_with_no_header(text):
    assert "has no header" in refusal(text)
    assert Read(text, columns=["subject=1", "value=2"]).only == (2, 42.75)
    assert "from 1 to 2" in refusal(text, columns=["value=3"])


def test_a_number_names_a_column_with_or_without_a_header():
    assert Read("who,gave\n1,10\n2,30\n", columns=["value=2"]).only == (2, 20)
    assert Read("subject,1,2\na,10,5\nb,30,5\n", columns=["value=2"]).only == (2, 20)
    assert Read("ann,push\nbo,pull\n", "prisoners-dilemma", ["value=2"]).only == (2, 0.5)


def test_a_file_past_a_limit_is_refused(monkeypatch):
    long = [["value", "note"], *[[1, "x" * 1000]] * 100]
    packed, shared_text = workbook(data=long), io.BytesIO()
    pd.DataFrame(long[1:], columns=long[0]).to_stata(shared_text, version=118, convert_strl=["note"])
    monkeypatch.setattr(files, "MOST_BYTES", 50_000)
    assert "the limit is" in refusal("value\n" + "1\n" * 30_000)
    assert "unpacks to" in refusal(packed)
    assert "unpacks to" in refusal(shared_text.getvalue())
    monkeypatch.setattr(sheet, "MOST_ROWS", 10)
    assert "too many rows" in refusal("value\n" + "1\n" * 11)


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252", "utf-16", "utf-16-le"])
def test_a_long_file_whose_only_accent_comes_late(encoding):
    text = "value,name\n" + "1,x\n" * 3000 + "2,Müller\n"
    assert "".join(files.line_reader(text.encode(encoding), "f")()) == text


def test_any_layout_gives_the_same_choices():
    chance = random.Random(1)
    for _ in range(25):
        values = {(s, r): chance.randrange(81) / 4 for s in range(1, chance.randint(2, 5)) for r in (1, 2, 3)}
        names = [
            chance.choice(each) for each in (("Subject", "worker_id"), ("Period", "trial"), ("value", "Contribution"))
        ]
        mark, order = chance.choice(",;\t|"), chance.sample(range(3), 3)
        rows = [[str(s), str(r), str(v) if mark == "," else str(v).replace(".", ",")] for (s, r), v in values.items()]
        chance.shuffle(rows)
        header = chance.choice([[], [names], [["A title"] * 3, names]])
        lines = [mark.join(row[i] for i in order) if row[0] != "A title" else "A title" for row in header + rows]
        columns = [f"{role}={order.index(i) + 1}" for i, role in enumerate(("subject", "round", "value"))]
        saved = chance.choice(["\n", "\r\n"]).join(lines).encode(chance.choice(["utf-8", "utf-8-sig", "utf-16"]))
        data = Read(saved, "public-goods", columns if not header or chance.random() < 0.3 else []).data
        found = {
            (int(data.subject_names[1, number]), move.round): move.value
            for number, record in data.records(1).items()
            for move in record.moves
        }
        assert found == values


def test_damaged_text_gives_a_result_or_a_message():
    chance = random.Random(2)
    for _ in range(40):
        text = chance.choice([OTREE, OTREE_WIDE, ztree("s", 1, {1: [1, 2], 2: [3, 4]})])
        for _ in range(chance.randint(1, 6)):
            at = chance.randrange(len(text))
            text = text[:at] + chance.choice([*',\t\n"%-', "", "1e99"]) + text[at + chance.randrange(9) :]
        try:
            Read(text, "public-goods")
        except UserError as error:
            assert "table" in str(error)


def test_what_only_resembles_a_format_is_read_as_it_is():
    assert Read("response_id,status,value\na,1,10\nb,1,20\n").only == (2, 15)
    assert Read("Status,value\nIP Address,10\nSurvey Preview,90\n").only == (1, 10)
    assert Read("student,10\nstaff,20\n", columns=["value=2"]).only == (2, 15)
    assert Read("Session,3\nid,age,gave\n1,20,10\n2,21,20\n", columns=["value=3"]).only == (2, 15)
