"""The shared cases, and public data as its authors saved it."""

import pytest

from support.tables import Read, refusal

BUDGET = ["id=1", "round=2", "x=3", "y=4", "maxx=5", "maxy=6"]


@pytest.fixture
def cases(shared):
    return shared / "cases/tables"


@pytest.mark.parametrize(
    ("name", "game", "columns", "cells", "said"),
    [
        ("otree.csv", "public-goods", [], [(2, 10)], "value=player.contribution"),
        ("otree.csv", "public-goods", ["value=player.contribution"], [(2, 10)], "subject=participant.code"),
        ("repeated_rows.csv", "public-goods", [], [(4, 20)], "round=Period"),
        ("ztree.xls", "dictator", [], [(2, 40)], "`subjects` table"),
        ("stata.dta", "dictator", [], [(2, 40)], "Each row counts as a subject"),
        ("qualtrics.csv", "dictator", [], [(2, 35)], "Skipped 1 row (a survey preview)"),
        ("budgets_without_header.csv", "budget-risk", BUDGET, [(1, 1)], "subject=1"),
        ("treatment_and_model.csv", "dictator", [], [(1, 10), (1, 90)] * 2, "model=model"),
        ("valid_as_number.csv", "dictator", [], [(2, 10)], "marked as not valid"),
        ("summary_rows.csv", "dictator", [], [(3, 30)], "Skipped 5 rows (a summary row)"),
        ("percent.xlsx", "dictator", ["percent=value"], [(4, 37.5)], "percent=value"),
        ("merged_cells.xlsx", "dictator", [], [(3, 10), (3, 50)], "treatment=treatment"),
    ],
)
def test_a_case_that_is_read(cases, name, game, columns, cells, said):
    read = Read(cases / name, game, columns)
    assert list(read.cells.values()) == cells
    assert said in read.notes


def test_the_cases_that_are_refused_or_not_compared(cases):
    assert "has no header" in refusal(cases / "budgets_without_header.csv", "budget-risk")
    assert "is of dictator" in refusal(cases / "other_games.csv")
    assert "--column percent=value" in refusal(cases / "percent.xlsx")
    assert Read(cases / "other_endowment.csv").have_humans == [False]


def test_public_data_gives_its_published_means(shared):
    plays = shared / "data/mei2024/ultimatum_strategy.csv"
    responders = Read(plays, "ultimatum-responder", ["value=accept"], ["Round=1", "Total=100"])
    assert responders.only == (5993, pytest.approx(34.30, abs=0.005))
    assert "counts plays and not people" in responders.notes
    claims = Read(shared / "data/goeree2001/number_games.csv", "travellers-dilemma", ["value=choice"])
    assert list(claims.cells.values()) == [(50, pytest.approx(279.58)), (50, pytest.approx(200.7))]
    models = Read(shared / "data/mei2024/model_decisions.csv")
    assert [n for n, _ in models.cells.values()] == [30, 29, 30, 29]
