"""Which columns and rows of a table count, and what splits it into cells."""

import pytest

from labconsole import api
from support.tables import Read, refusal

PLAYS = "who,side,stage,gave\nann,A,1,10\nbo,A,1,30\ncy,B,1,90\nann,A,2,0\nbo,A,2,0\ncy,B,2,0\n"
NAMED = ["subject=who", "round=stage", "value=gave"]


def test_the_flags_in_analyze_register_and_the_api(cli, write):
    table = write("t.csv", PLAYS)
    flags = ["--game", "dictator", *(part for each in NAMED for part in ("--column", each)), "--where", "side=a"]
    shown = cli("analyze", table, *flags, "--json")
    assert (shown.cell["n"], shown.cell["mean"]) == (2, 20)
    assert shown.json["notes"][0] == shown.err.splitlines()[0] == "Columns used: value=gave, subject=who, round=stage."
    called = api.analyze(table, "dictator", columns={"id": 1, "round": "stage", "value": 4}, where={"side": ["a"]})
    assert (called["notes"], called["cells"][0]["mean"]) == (shown.json["notes"], 20)
    assert "compared with 2 people" in cli("humans", "register", table, *flags).err
    assert "for a FILE" in cli.refuses("humans", "register", "--run", 1, *flags)
    models = write("m.csv", "model,value\ngpt,1\npeople,2\n")
    assert "--where model=" in cli.refuses("humans", "register", models, "--game", "dictator")


def test_where_takes_any_of_a_columns_values_and_all_of_its_columns():
    assert Read(PLAYS, columns=NAMED, where=["who=ann", "who=cy", "round=1.0"]).only == (2, 50)
    assert Read(PLAYS, columns=NAMED, where=["who=ann", "who=cy", "2=B"]).only == (1, 90)
    assert "add --column round=none" in Read(PLAYS, columns=NAMED, where=["stage=2"]).notes


@pytest.mark.parametrize(
    ("columns", "where", "said"),
    [
        ([], [], "may be `stage`, `gave`. Name it with --column value=NAME."),
        (["valeu=gave"], [], "no role `valeu` in this game. Did you mean 'value'?"),
        (["value=gav"], [], "no column `gav`. Did you mean 'gave'?"),
        (["gave"], [], "is not ROLE=NAME"),
        (["value=gave", "value=stage"], [], "given twice"),
        (["value=gave", "round=gave"], [], "both the value and the round"),
        (["value=gave", "subject=who"], [], "They differ in stage"),
        (NAMED, ["sde=A"], "Did you mean 'side'?"),
        (NAMED, ["who=anne"], "has who=anne. Did you mean 'ann'?"),
        (NAMED, ["who=ann", "side=B"], "together"),
    ],
)
def test_a_flag_that_cannot_be_followed_is_refused(columns, where, said):
    assert said in refusal(PLAYS, columns=columns, where=where)


@pytest.mark.parametrize(
    "header",
    ["PROLIFIC_PID,Round Number,contribute", "WorkerId,trial,value", "participantcode,Period,playercontribution"],
)
def test_usual_names(header):
    read = Read(f"{header}\na,1,10\na,2,0\nb,1,20\nb,2,0\n", "public-goods")
    assert (read.only, read.rounds) == ((2, 15), 2)


def test_an_id_that_numbers_the_rows_is_not_the_subject():
    assert Read("id,participant_id,round,value\n1,a,1,10\n2,a,2,0\n3,b,1,20\n4,b,2,0\n").only == (2, 15)


@pytest.mark.parametrize(
    ("table", "said"),
    [
        (PLAYS.replace("gave", "value"), "add --column subject=who --column round=stage."),
        (PLAYS.replace("gave", "value").replace("stage", "period"), "add --column subject=who --column round=period."),
        ("who,value\na,1\na,2\nb,3\nb,4\n", "every `who` has 2 rows"),
        ("trial,value\n1,5\n2,6\n3,7\n", "add --column round=trial"),
        ("round,value\n1,5\n2,6\n", "only round 1 counts"),
        ("id,worker_id,value\n1,a,5\n2,a,6\n3,b,0\n", "`worker_id` repeats"),
        ("user_id,round,value\na,1,5\na,1,6\n", "counts plays and not people"),
        ("role,value\n1,50\n2,0\n", "differ in role are pooled"),
        ("pie,value\n10,5\n10,4\n", "--column endowment=pie"),
        ("value\n" + "5\n2\n" * 5, "--set endowment=N"),
        ("value\n0.5\n0.2\n", "--column share=value"),
        ("start_endowment,value\n10,5\n", "--column endowment=start_endowment"),
        ("value\n50%\n20\n", "mixes amounts with percentages"),
        ("subject,value\n1,10\n2,20\n3,70\nGemiddelde,33\n", "from row 5, may be a summary"),
        ("value\n10\n20\n70\n33.33\n", "from row 5, may be a summary"),
        ("treatment,value\nA,1\n,2\nB,3\n", "an empty `treatment`"),
        ("subject,round,condition,value\n1,1,a,5\n1,2,b,6\n", "differ in condition are pooled"),
        ("session,subject,round,value\n1,1,1,5\n2,1,2,6\n", "--column session=session"),
    ],
)
def test_what_may_be_misread_is_said_with_its_flag(table, said):
    assert said in Read(table).notes


def test_a_plain_table_has_no_warning():
    table = "subject,sex,age,answer,partner,value\n1,f,20,why not,2,50\n2,m,21,fair,1,20\n3,f,20,no,4,0\n4,m,22,,3,15\n"
    read = Read(table)
    assert read.data.notes[0] == "Columns used: value=value, subject=subject." and "Warning" not in read.notes


def test_sessions_with_the_same_numbers_are_different_people():
    assert Read("session,subject,value\n1,1,10\n1,2,20\n2,1,60\n").only == (3, 30)
    assert Read("lab,subject,value\nx,1,10\ny,1,20\n", columns=["session=lab"]).only == (2, 15)
    assert "repeats row 2" in refusal("session,worker_id,value\n1,a,10\n2,a,20\n")


def test_models_conditions_and_endowments_are_cells():
    read = Read("model,persona,value\ngpt,none,10\ngpt,nurse,20\nclaude,none,30\nclaude,nurse,40\n")
    assert read.cells["claude · persona=nurse"] == (1, 40)
    assert [(cell.baseline, cell.conditions["persona"]) for cell in read.data.plan.cells[2:]] == [
        (None, "none"),
        (3, "nurse"),
    ]
    sums = Read("endowment,value\n100,50\n10,5\n10,11\n1000,500\n")
    assert sums.cells == {"endowment=100": (1, 50), "endowment=10": (1, 5), "endowment=1000": (1, 500)}
    assert sums.have_humans == [True, False, False]
    assert Read("multiplier,value\n2,10\n2,20\n", "trust-investor").have_humans == [False]
    assert len(Read(PLAYS, columns=["value=gave", "treatment=side", "treatment=stage"]).cells) == 4


def test_none_pools_on_request():
    table = "model,condition,value\ngpt,a,10\nclaude,b,20\n"
    assert Read(table, columns=["model=none", "treatment=none"]).only == (2, 15)


def test_a_column_of_earnings_is_no_parameter():
    assert Read("subject,round,reward,value\n1,1,30,30\n1,2,0,60\n2,1,50,50\n", "bomb-risk").only == (2, 40)


def test_other_games_and_roles():
    assert Read("game,value\nDictator Game,10\nUltimatum,50\n").only == (1, 10)
    assert Read("game,value\ndictator,10\nultimatum,50\n", "ultimatum-proposer").only == (1, 50)
    assert Read("game,value\nDG,10\nUG,50\n").cells == {"game=DG": (1, 10), "game=UG": (1, 50)}
    assert "No row of table is of dictator" in refusal("game,value\ntrust,10\n")
    assert Read("role,value\ndictator,40\nrecipient,0\n").only == (1, 40)


def test_games_models_and_units_under_other_names():
    assert Read("task,value\ndictator,10\nultimatum,50\n").only == (1, 10)
    assert Read("engine,value\ngpt-4o,10\nClaude 3,50\nGPT-4o,20\n").cells == {"gpt-4o": (2, 15), "Claude 3": (1, 50)}
    assert Read("Endowment (USD),value\n10,5\n").have_humans == [False]
    assert "holds percentages" in refusal("Contribution (%)\n10\n", "public-goods")
    sums = "subject,round,endowment,value\n1,1,10,5\n1,2,100,50\n"
    assert "--column round=none" in refusal(sums)
    assert list(Read(sums, columns=["round=none"]).cells.values()) == [(1, 5), (1, 50)]


def test_validity():
    assert Read("valid,value\nYes,10\n1.0,20\nN,90\n0.0,90\nFALSE,90\n").only == (2, 15)
    assert "row 3: `valid` is 'maybe'" in refusal("valid,value\nyes,10\nmaybe,20\n")


@pytest.mark.parametrize(
    ("table", "cells"),
    [
        ("subject,value\nann,10\nMax,30\nbo,20\nAverage:,20\nStd. Dev.,10\nN,3\n", [(3, 20)]),
        ("subject,value\nL,10\nM,30\nN,20\n", [(3, 20)]),
        ("subject,value\n1,10\n2,30\nn,2\n", [(2, 20)]),
        ("treatment,subject,value\nA,1,10\nA,Mean,10\nB,1,30\nB,Mean,30\n", [(1, 10), (1, 30)]),
        ("treatment,subject,value\nmean,1,10\nmean,2,20\nmedian,1,30\nmedian,2,40\n", [(2, 15), (2, 35)]),
        ("treatment,subject,value\nmean,1,10\nmean,2,20\nhalf,1,30\nTotal,,60\n", [(2, 15), (1, 30)]),
        ("subject,valid,value\n1,yes,10\nsubject,valid,value\n2,yes,30\n", [(2, 20)]),
    ],
)
def test_summaries_are_skipped_and_subjects_like_them_are_not(table, cells):
    assert list(Read(table).cells.values()) == cells


def test_shares_counts_and_codes():
    assert Read("part\n0.5\n25%\n", "public-goods", ["share=part"]).only == (2, 7.5)
    assert Read("value,count\n0,3\n50,1\n70,0\n").only == (4, 12.5)
    assert Read("coop\nTRUE\nFALSE\n1\nC\n", "prisoners-dilemma").only == (4, 0.75)
    assert Read("defected\n1\n0\n0\n0\n", "prisoners-dilemma", ["value=defected"]).only == (4, 0.75)


def test_the_amount_kept_is_not_the_amount_given():
    assert Read("id,group.kept\n1,70\n2,90\n").only == (2, 20)
    assert Read("id,mine\n1,15\n", "public-goods", ["kept=mine"]).only == (1, 5)
    assert "--column kept=for_myself" in Read("id,for_myself\n1,70\n", columns=["value=for_myself"]).notes
    assert "no sum is divided" in refusal("id,kept\n1,70\n", "bomb-risk", ["kept=kept"])


def test_what_is_pooled_or_assumed_is_said():
    notes = Read("task,value\nDG,10\nDG,20\nUG,45\nUG,40\n").notes
    assert "Rows that differ in `task` are pooled" in notes and "taken to have endowment=100." in notes
    assert "investment=50" in Read("value\n70\n", "trust-banker").notes
    assert "--column count=" in Read("value,people\n0,9\n10,2\n20,3\n50,8\n").notes
    assert "first decision" in Read("id,Round 1,Round 2\n1,5,9\n", "public-goods", ["value=Round 2"]).notes


def test_summaries_in_several_words_and_numbers_between_spaces():
    people = "id,value\nP1,10\nP2,20\nP3,60\n"
    assert Read(people + "Mean offer,30\nStd Error,15\n% giving zero,0\n").only == (3, 30)
    assert Read("group,value\n" + "high mean,10\n" * 3 + "low mean,40\n" * 3).only == (6, 25)
    assert Read(" 1  1 17\n 2  1  3\n", columns=["subject=1", "round=2", "value=3"]).only == (2, 10)
