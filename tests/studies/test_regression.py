"""Least squares over the export's columns, and comprehension answers in it."""

import pandas as pd
import pytest

from labconsole import api
from labconsole.errors import UserError
from labconsole.stats.regression import least_squares, parse_formula
from support.model_server import obedient
from support.shell import settings


def test_herrmanns_boston_and_athens(shared):
    table = pd.read_csv(shared / "data/herrmann2008/punishment.csv").query("city in ('Boston', 'Athens')")
    formula = parse_formula("contribution ~ C(city) * round", table.columns)
    terms = least_squares(table.astype({"city": object}), formula, table.city + table.group.astype(str)).terms
    found = [
        round(number, 4)
        for name in ("C(city)[T.Boston]", "C(city)[T.Boston]:round")
        for number in (terms[name].estimate, terms[name].se)
    ]
    assert found == [11.6898, 1.2580, 0.1070, 0.1464]


def test_it_is_statsmodels_on_the_counted_rows_clustered_by_subject(cli):
    import statsmodels.formula.api as smf

    cli("run", "prisoners-dilemma", "--model", "sim:random", "--set", "witness=off,on", "-n", 12, "--seed", 1)
    rows = api.decisions().query("counted")
    rows = rows.assign(value=(rows.value == "push").astype(float))
    formula, groups = "value ~ C(witness) * round", rows.cell * 100 + rows.subject
    expected = smf.ols(formula, rows).fit(cov_type="cluster", cov_kwds={"groups": groups}, use_t=True)
    found = cli("regress", "last", formula, "--json").json
    assert (found["n"], found["clusters"], list(found["terms"])) == (120, 24, list(expected.params.index))
    for name, term in found["terms"].items():
        numbers = (expected.params[name], expected.bse[name], expected.pvalues[name])
        assert (term["estimate"], term["se"], term["p"]) == pytest.approx(numbers)
    assert api.regress("last", 'value ~ C(witness, Treatment("on"))', where={"round": [1, 2]})["n"] == 48
    assert "`value` is 1 for Push" in cli("regress", "last", "value ~ round").out
    cli("fork", "last", "--subject", 1, "--round", 4, "-n", 5)
    assert cli("regress", "last", "value ~ round", "--json").json["n"] == 10


def test_unlike_decisions_are_not_mixed(cli):
    cli("run", "public-goods-punishment", "--model", "sim:random", "--set", "rounds=2", "-n", 3)
    assert cli("regress", "last", "value ~ round", "--json").json["n"] == 6
    assert cli("regress", "last", "value ~ given", "--where", "decision=punish", "--json").json["n"] == 18
    cli("run", "mei2024", "--game", "dictator", "--game", "ultimatum-proposer", "--model", "sim:random", "-n", 1)
    assert "--where game=dictator" in cli.refuses("regress", "last", "value ~ persona")
    cli("run", "mei2024", "--game", "dictator", "--game", "prisoners-dilemma", "--model", "sim:random", "-n", 1)
    assert "cannot share a regression" in cli.refuses("regress", "last", "value ~ game")


def test_a_twin_is_not_pooled_into_the_baseline(cli):
    cli("run", "dictator", "--model", "sim:random", "--set", "witness=off,on", "--twin", "--seed", 1, "-n", 5)
    means = [cell["mean"] for cell in api.summary()["cells"]]
    found = api.regress("last", "value ~ witness")
    assert [term["estimate"] for term in found["terms"].values()] == pytest.approx([means[0], means[1] - means[0]])
    assert "Left out: 5 decisions in the twin" in found["notes"][0]
    assert api.regress("last", "value ~ witness + twin")["n"] == 15
    assert "not every witness occurs with every twin" in " ".join(api.regress("last", "value ~ twin")["notes"])


def test_equal_answers_give_no_nan(cli):
    cli("run", "dictator", "--model", "fixed:30", "--set", "temperature=default,1", "-n", 3)
    terms = cli("regress", "last", "value ~ temperature", "--json").json["terms"]
    assert [(term["estimate"], term["se"], term["p"]) for term in terms.values()] == [(30, 0, 0), (0, 0, None)]


@pytest.mark.parametrize(
    ("formula", "said"),
    [
        ("value ~ witnes", "no column `witnes`. Did you mean 'witness'"),
        ("value ~ C(nothing)", "no column `nothing`"),
        ("value ~ __import__('pathlib').Path('ran').touch()", "runs no code"),
        ("value ~ C(witness, Treatment(open('ran', 'w')))", "runs no code"),
        ("value ~ C(open('ran', 'w'))", "runs no code"),
        ("value ~ Q(open('ran', 'w'))", "runs no code"),
        ("value ~ witness.__class__", "runs no code"),
        ("value ~ (witness + round) ** 99999999", "has a power"),
        ("value ~ (witness", "cannot be read"),
        ("value", "one column before the ~"),
        ("", "one column before the ~"),
        ("value ~ value", "both sides"),
    ],
)
def test_a_formula_names_columns_and_runs_nothing(home, formula, said):
    with pytest.raises(UserError) as refusal:
        parse_formula(formula, ["value", "witness", "round"])
    assert said in str(refusal.value) and not (home / "ran").exists()


def test_a_formula_that_the_data_cannot_answer(cli):
    cli("run", "dictator", "--model", "sim:random", "--set", "witness=off,on", "-n", 4, "--seed", 1)
    for formula, said in {
        "value ~ persona": "`persona` is always none",
        "value ~ witness + cell": "cell cannot be told from the other terms",
        "witness ~ value": "`witness` is not a number",
        "value ~ checks_right": "`checks_right` is empty",
        'value ~ C(witness, Treatment("maybe"))': "does not fit the data",
        "value ~ C(cell) * C(subject)": "too few subjects",
        "value ~ wage": "no column `wage`",
    }.items():
        assert said in cli.refuses("regress", "last", formula)
    assert "No decision has witness=maybe" in cli.refuses("regress", "last", "value ~ 1", "--where", "witness=maybe")


def test_comprehension_answers_are_exported_and_failing_subjects_can_be_left_out(cli, server, home):
    server.script(
        *["[[$60]]", "[[$40]]", "[[$10]]"], *["[[$60]]", "[[$41]]", "[[$90]]"], *["[[$60]]", "[[$40]]", "[[$20]]"]
    )
    flags = [*settings(greeting="off", comprehension="on"), "-n", 3, "--concurrency", 1, "--json"]
    cell = cli("run", "dictator", *server.flags, *flags).cell
    assert (cell["mean"], cell["comprehension"], cell["failed_comprehension"]) == (40, {"right": 5, "asked": 6}, 1)
    names = ("check_2_answer", "check_2_solution", "check_2_right", "checks_right", "passed_checks", "counted")
    assert [cli.rows()[1][name] for name in names] == ["41", "40", "false", "1", "false", "true"]
    assert [row["counted"] for row in cli.rows("last", "--passed-only")] == ["true", "false", "true"]
    passed = cli("report", "last", "--passed-only", "--json").cell
    assert (passed["mean"], passed["analysed"], passed["failed_comprehension"]) == (15, 2, 1)
    assert cli("regress", "last", "value ~ 1", "--passed-only", "--json").json["n"] == 2
    server.respond = obedient
    cli("run", "dictator", *server.flags, "-n", 1)
    assert "comprehension=on" in cli.refuses("report", "last", "--passed-only")
