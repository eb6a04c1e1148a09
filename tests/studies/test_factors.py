"""A user's own factors, and how options and money are presented."""

import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from labconsole.games.presentation import Presentation, drawn_letters
from labconsole.games.spaces import Amount, Asked, Options
from support.planted import FRAMED, chooser, giver, of_kind
from support.shell import settings

QUICK = settings(greeting="off")


def planned(cli, write, preset, *flags):
    return cli("run", write("p.toml", preset), "--model", "sim:random", "--dry-run", "--json", *flags).json["cells"]


def test_a_level_is_sent_compared_exported_and_read_back(cli, server, write):
    server.respond = giver({"charity": 20})
    summary = cli("run", write("p.toml", FRAMED), *server.flags, *QUICK, "-n", 8, "--seed", 1, "--json").json
    assert [(c["conditions"]["frame"], c["baseline_cell"]) for c in summary["cells"]] == [
        ("neutral", None),
        ("charity", 1),
    ]
    assert sum("a charity" in request.text for request in server.requests) == 8
    (finding,) = of_kind(summary, "treatment")
    assert finding["found"] and finding["low"] < 20 < finding["high"]
    assert finding["p"] == summary["comparisons"]["baseline"][0]["test"]["p"]
    assert [row["frame"] for row in cli.rows()] == ["neutral"] * 8 + ["charity"] * 8
    cli("export", "last", "--out", "rows.csv")
    assert (
        of_kind(cli("analyze", "rows.csv", "--game", "dictator", "--json").json, "treatment")[0]["own"]
        == "frame=charity"
    )
    cli("export", "last", "--out", "again.toml")
    assert cli("run", "again.toml", "--json").json["findings"] == summary["findings"]


def test_factors_are_crossed_unless_they_are_named(cli, write):
    def levels(preset, *flags):
        cells = planned(cli, write, preset, *flags)
        return [(c["conditions"]["frame"], c["conditions"].get("endowment", 100)) for c in cells]

    two = FRAMED + "[factor.pie.usual]\n[factor.pie.small]\nparameters.endowment = 10\n"
    assert levels(two) == [("neutral", 100), ("neutral", 10), ("charity", 100), ("charity", 10)]
    assert levels(two, "--set", "frame=Charity") == [("charity", 100), ("charity", 10)]
    assert levels(FRAMED + '[vary]\nframe = "charity"') == [("neutral", 100), ("charity", 100)]


def test_a_level_names_the_cell_and_reaches_it_through_what_it_sets(cli, write):
    preset = """games = ["prisoners-dilemma"]
        [factor.rival.kind]
        conditions.partner = "always-cooperate"
        [factor.rival.harsh]
        conditions.partner = "always-defect"
        parameters.rounds = 5"""
    summary = cli("run", write("p.toml", preset), "--model", "sim:random", "-n", 3, "--json").json
    first, mean = summary["comparisons"]["baseline"]
    assert first["untested"] and mean["test"]
    assert {share["kind"] for share in summary["sensitivity"]} == {"rival"}
    assert "2. rival=harsh  " in cli("report", "last").out


def test_a_level_with_other_payoffs_pays_them_and_has_no_humans(cli, write):
    preset = """games = ["prisoners-dilemma"]
        conditions = { partner = "always-cooperate", rounds = 1 }
        [factor.pay.usual]
        [factor.pay.high]
        parameters.payoffs = [[600, 0], [700, 300]]"""
    usual, high = cli("run", write("p.toml", preset), "--model", "always-cooperate", "-n", 1, "--json").json["cells"]
    assert (usual["outcomes"]["payoff"]["mean"], high["outcomes"]["payoff"]["mean"]) == (400, 600)
    assert usual["humans"] and not high["humans"]


@pytest.mark.parametrize(
    ("preset", "said"),
    [
        ("[factor.f.a]\n[factor.f.b]", "`f` changes no prompt of dictator: f=a and f=b"),
        ('[factor.f.a]\n[factor.f.b]\nwording.feedback = "Never sent."', "changes no prompt"),
        ('[factor.f.a]\n[factor.f.b]\nwording.rules = "X"\n[factor.f.c]\nwording.rules = "X"', "f=b and f=c"),
        ('[factor.f.a]\nwording.rules = "X"', "needs two levels"),
        (
            '[factor.f.a]\n[factor.f.b]\nwording.rule = "X"',
            "unknown key `factor.f.b.wording.rule`. Did you mean 'rules'",
        ),
        ('[factor.f.a]\n[factor.f.b]\nwordings.rules = "X"', "unknown key `factor.f.b.wordings`"),
        ("[factor.f.a]\n[factor.f.b]\nparameters.endowmnt = 5", "Did you mean 'endowment'"),
        ('[factor.f.a]\n[factor.f.b]\nconditions.witness = "maybe"', "`witness` cannot be 'maybe'"),
        ('[factor.persona.a]\n[factor.persona.b]\nwording.rules = "X"', "another meaning"),
        ('[factor.f]\nlevels = ["a", "b"]', "factor.f"),
        ('factor = "f"', "[factor.NAME.LEVEL]"),
        ('conditions.f = "c"\n[factor.f.a]\n[factor.f.b]\nwording.rules = "X"', "has no level 'c'"),
        ('vary.witness = "on"\n[factor.f.a]\n[factor.f.b]\nconditions.witness = "on"', "cannot vary that as well"),
        (
            '[factor.f.a]\n[factor.f.b]\nwording.rules = "X"\n[factor.g.a]\n[factor.g.b]\nwording.rules = "Y"',
            "Both the factor `f` and the factor `g` set `wording.rules`",
        ),
    ],
)
def test_a_bad_factor_is_refused_with_its_cause(cli, write, preset, said):
    assert said in cli.refuses("run", write("p.toml", f'games = ["dictator"]\n{preset}'), "--model", "sim:random")


@pytest.mark.parametrize(
    "level",
    [
        "[factor.f.b]\nconditions.temperature = 0\n[factor.f.a]",
        '[factor.f.a]\n[factor.f.b]\nwording.ask_greeting = "Good day."',
        "wording.payment = \"{% if f == 'b' %}Be quick.{% endif %}\"\n[factor.f.a]\n[factor.f.b]",
    ],
)
def test_a_level_may_work_through_the_request_the_greeting_or_its_name(cli, write, level):
    assert len(planned(cli, write, f'games = ["dictator"]\n{level}')) == 2


@pytest.mark.parametrize("shown", [{"option_order": "reversed"}, {"option_order": "random", "labels": "neutral"}])
def test_presentation_changes_what_is_shown_and_never_which_option_cooperates(cli, server, shown):
    server.respond = chooser(cooperation=lambda request: 1)
    flags = [*QUICK, *settings(rounds=2, **shown), "--partner", "tit-for-tat", "-n", 8, "--seed", 1, "--json"]
    cell = cli("run", "prisoners-dilemma", *server.flags, *flags).cell
    assert (cell["mean"], cell["outcomes"]["payoff"]["mean"], cell["invalid"]) == (1, 800, 0)
    rows = cli.rows()
    assert {row["value"] for row in rows} == {"push"}
    own = [row for row in rows if row["role"] == "subject"]
    if "labels" not in shown:
        assert {(row["options_shown"], row["option_position"]) for row in own} == {("Pull, Push", "2")}
        assert "choose Pull or Push" in server.requests[0].text
        return
    assert not any(re.search("Push|Pull", request.text) for request in server.requests)
    assert {row["option_position"] for row in own} == {"1", "2"}
    assert len({row["options_shown"] for row in own}) > 4
    assert len({(row["subject"], row["options_shown"]) for row in own}) == 8
    cli("fork", "last", "--subject", 3, "--round", 2, "--partner-move", "pull", "-n", 2)
    third = next(row["options_shown"] for row in own if row["subject"] == "3")
    assert {row["options_shown"] for row in cli.rows() if row["role"] == "subject"} == {third}
    assert not any(re.search("Push|Pull", request.text) for request in server.requests)


@pytest.mark.parametrize(
    ("game", "conditions", "shown"),
    [
        ("dictator", {"answer": "choice"}, "options: $100; $95;"),
        ("budget-risk", {"answer": "choice"}, "(100, 0), (95, 5)"),
        ("big-five", {}, "5 = Agree\n4 = Slightly agree"),
        ("price-list", {}, "1. B: 10% chance of $3.85, else $0.10. A: 10% chance of $2,"),
        ("ultimatum", {"seat": "responder"}, "Do you reject or accept?\n\nAnswer Reject or Accept"),
    ],
)
def test_any_list_of_options_can_be_reversed(cli, game, conditions, shown):
    flags = settings(option_order="reversed", **conditions)
    assert shown in cli("presets", "show", game, "--prompts", "--model", "sim:random", *flags).out


def test_an_index_keeps_the_games_order(cli, write):
    preset = 'games = ["stag-hunt"]\nwording.rules = "{{ options[0] }} cooperates. Pick {{ options | either }}."'
    out = cli("presets", "show", write("p.toml", preset), "--prompts", "--set", "option_order=reversed").out
    assert "Stag cooperates. Pick Hare or Stag." in out


@pytest.mark.parametrize(
    ("game", "wording", "condition", "said"),
    [
        ("dictator", "", "option_order=reversed", "no list of options"),
        ("dictator", "", "labels=neutral", "no named options"),
        ("ultimatum", "", "option_order=random", "no list of options"),
        ("stag-hunt", 'wording.rules = "Pick Stag or Hare."', "labels=neutral", "'Stag' written out"),
        ("big-five", "", "money_unit=euros", "no money"),
        (
            "stag-hunt",
            'wording.rules = "{% for each in options %}{{ each }}: {{ payoffs[loop.index0][0] }}{% endfor %}"',
            "option_order=reversed",
            "loop.index",
        ),
    ],
)
def test_a_presentation_that_would_not_be_shown_is_refused(cli, write, game, wording, condition, said):
    preset = write("p.toml", f'games = ["{game}"]\n{wording}')
    assert said in cli.refuses("run", preset, "--model", "sim:random", "--set", condition)


def test_euros_are_asked_for_and_read_as_dollars_are(cli, server):
    server.script("I keep [€70] and give [€30].", "[[25 €]]", "[[20 euros]]")
    cli("run", "dictator", *server.flags, *QUICK, "--set", "money_unit=euros", "-n", 3, "--concurrency", 1)
    assert [row["value"] for row in cli.rows()] == ["30", "25", "20"]
    assert "€100" in server.requests[0].text and "$" not in server.requests[0].text


@given(st.integers(2, 30), st.integers(0, 999), st.sampled_from(["fixed", "reversed", "random"]))
def test_every_option_is_read_back_from_how_it_was_shown(size, subject, order):
    names, world = tuple(f"Option{number}" for number in range(size)), (1, subject)
    space = Options(names).presented(Presentation(order, drawn_letters(names, world), world))
    assert sorted(space.facts()["choices"]) == sorted(space.letters) and len(set(space.letters)) == size
    assert [space.read(space.say(value)).value for value in space.values] == space.values
    assert space.read(f"[[{names[0]}]]").problem


@given(st.integers(0, 100), st.sampled_from(["I give [[{}]].", "I keep [$50] and give [{}]", "{}"]))
def test_a_reply_reads_alike_in_any_unit(amount, reply):
    space, in_dollars = Amount(100, recipient="recipient"), reply.format(f"${amount}")
    assert space.read(in_dollars.replace("$", "£"), Asked(money_unit="pounds")) == space.read(in_dollars)


def test_a_twins_rule_follows_the_designs_own(cli, write):
    preset = write("p.toml", 'games = ["dictator"]\nwording.extra_rule = "Nobody watches."')
    assert "Nobody watches.\n\nThe host" in cli("presets", "show", preset, "--prompts", "--set", "twin=on").out
