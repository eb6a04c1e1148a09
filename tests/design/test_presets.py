import hashlib
from dataclasses import replace
from pathlib import Path

import pytest

from labconsole.design.downloads import fetched
from labconsole.errors import UserError
from labconsole.games.big_five import STATEMENTS
from support.shell import settings

OWN = """\
title = "Mine"
extends = "dictator"
n = 2

[conditions]
persona = ["none", "pirate"]
greeting = false

[wording]
ask_give = "Arr, how much of the {{ endowment | money }} do ye give?"

[persona.pirate]
identity = "a pirate – café owner"
"""


def cells(cli, what, *flags):
    return cli("run", what, "--dry-run", "--json", *flags).json["cells"]


def test_every_bundled_preset_is_sound(cli):
    assert "sreedhar2024: fine, 8 cells" in cli("presets", "check").out
    assert "wang2025-preferences" in cli("presets", "list").out
    assert "How much of the $100" in cli("presets", "show", "dictator", "--prompts").out


@pytest.mark.parametrize(
    ("name", "count", "sizes"),
    [
        ("mei2024", 88, {10, 30}),
        ("wang2025-rationality", 70, {100}),
        ("wang2025-preferences", 90, {100}),
        ("sreedhar2024", 8, {10}),
    ],
)
def test_the_papers_designs_shrink_to_a_pilot(cli, name, count, sizes):
    whole = cells(cli, name)
    assert (len(whole), {cell["target"] for cell in whole}) == (count, sizes)
    assert {cell["target"] for cell in cells(cli, name, "-n", 2)} == {2}
    assert not Path("data").exists()


@pytest.mark.parametrize("name", ["mei2024", "wang2025-preferences", "wang2025-rationality"])
def test_the_papers_designs_run_whole(cli, items, name):
    summary = cli("run", name, "--model", "sim:random", "-n", 2, "--json", *settings(items=items)).json
    assert {cell["valid"] for cell in summary["cells"]} == {2}
    tested = {c["cell"] for c in summary["comparisons"]["baseline"] if c["test"]}
    kinds = [s for s in summary["sensitivity"] if s["by"] == "condition" and not s["kind"].endswith(" persona")]
    assert sum(kind["comparisons"] for kind in kinds) == len(tested) > 60


def test_vary_changes_one_thing_and_set_crosses(cli):
    varied = cells(cli, "framing-demo")
    assert [(c["conditions"]["explain"], c["conditions"]["witness"], c["baseline_cell"]) for c in varied] == [
        ("off", "off", None),
        ("on", "off", 1),
        ("off", "on", 1),
    ]
    crossed = cells(
        cli, "dictator", "--model", "sim:random", "--model", "local", *settings(explain="on,off", stake="1,10")
    )
    assert [cell["baseline_cell"] for cell in crossed] == [3, 3, None, 3, 7, 7, None, 7]


@pytest.mark.parametrize(
    "saved",
    [OWN.encode(), b"\xef\xbb\xbf" + OWN.replace("\n", "\r\n").encode(), OWN.encode("utf-16"), OWN.encode("cp1252")],
)
def test_a_preset_extends_another_however_it_was_saved(cli, server, write, saved):
    cli("run", write("mine.toml", saved), *server.flags)
    assert len(server.requests) == 4
    assert all("do ye give?" in request.prompt and "\r" not in request.text for request in server.requests)
    assert sum("You are a pirate – café owner." in request.text for request in server.requests) == 2


def test_new_games_need_no_python(cli, server, write):
    write(
        "config/presets/games.toml",
        """
        [game.chicken]
        rules = "matrix"
        parameters = { options = ["Swerve", "Straight"], payoffs = [[0, -1], [1, -10]], rounds = 2 }

        [game.guess]
        rules = "number"
        parameters = { high = 10, whole = true }
        wording.ask_number = "Pick a number up to {{ high }}."
        """,
    )
    server.respond = lambda request: "[[Straight]]" if "Swerve" in request.text else "[[7]]"
    cli("run", "chicken", *server.flags, "-n", 1)
    assert [row["payoff"] for row in cli.rows()] == ["1", "-1", "-10", "-10"]
    assert cli("run", "guess", *server.flags, "-n", 1, "--json").cell["mean"] == 7


@pytest.mark.parametrize(
    ("content", "said"),
    [
        ("concurency = 2", ["`concurency`", "'concurrency'"]),
        ('games = ["dictater"]', ["'dictater'", "'dictator'"]),
        ('extends = "mei2042"', ["`extends`", "'mei2024'"]),
        ('extends = "bad.toml"', ["extends itself"]),
        ('games = ["dictator"]\nn = "ten"', ["`n`", "expected"]),
        ('games = ["dictator"]\n[conditions]\npersona = "femal"', ["`persona`", "'female'"]),
        ('games = ["dictator"]\n[vary]\nexplian = "on"', ["`explian`", "'explain'"]),
        ('games = ["dictator"]\n[conditions]\npersona = []', ["`persona`", "at least one"]),
        ('games = ["dictator"]\n[wording]\nask_giv = "x"', ["`wording.ask_giv`", "'ask_give'"]),
        ('games = ["dictator"]\n[wording]\nrules = "{{ endowmnt }}"', ["`wording.rules`", "'endowment'"]),
        ('games = ["dictator"]\n[wording]\nrules = "{% if %}"', ["`wording.rules`", "line 1"]),
        ("[game.dictator.parameters]\nendowmnt = 5", ["`game.dictator.parameters.endowmnt`", "'endowment'"]),
        ('[game.x]\nrules = "matrx"', ["`game.x`", "'matrix'"]),
        ('games = ["dictator"]\n[model.m]\nconstraint = "gramar"', ["`model.m.constraint`", "'grammar'"]),
        ("title = “x”", ["not valid TOML", "straight quotes"]),
        ("", ["no game"]),
    ],
)
def test_a_mistake_names_the_file_the_key_and_the_nearest_value(cli, write, content, said):
    message = cli.refuses("run", write("bad.toml", content), "--model", "sim:random")
    assert all(part in message for part in ["bad.toml", *said]), message


@pytest.mark.parametrize(
    "template",
    [
        "{{ ''.__class__.__mro__ }}",
        "{{ cycler.__init__.__globals__.os.system('touch ran') }}",
        "{{ self }}",
        "{{ seat['__class__'] }}",
        "{{ seat.format }}",
        "{% include 'x' %}",
        "{% set a = 1 %}",
        "{{ 'a' * 10000000000 }}",
        "{{ 9 ** 9 ** 9 }}",
        "{{ seat | attr('upper') }}",
        "{% for a in seat %}{% for b in seat %}{% endfor %}{% endfor %}",
    ],
)
def test_a_template_cannot_run_code(cli, write, template):
    path = write("bad.toml", f'games = ["dictator"]\nwording.rules = """{template}"""')
    assert "`wording.rules`" in cli.refuses("run", path, "--model", "sim:random")
    assert not Path("ran").exists()


def test_a_huge_design_is_refused(cli):
    many = ",".join(str(number / 1000) for number in range(1000))
    assert "limit is 5,000" in cli.refuses("run", "dictator", "--dry-run", *settings(temperature=many, top_p=many))
    assert "limit is 20,000,000" in cli.refuses("run", "budget-risk", "--dry-run", "-n", 10**9)


def test_one_broken_preset_blocks_no_other(cli, write):
    write("config/presets/broken.toml", "n = = 1")
    assert "broken.toml" in cli("run", "dictator", "--model", "sim:random").err
    assert "broken.toml" in cli("presets", "check", status=2).err


def test_a_run_keeps_its_wording_and_its_preset_repeats_its_requests(cli, server, write):
    path = write("mine.toml", OWN)
    cli("run", path, *server.flags)
    path.unlink()
    cli("export", "last", "--out", "again.toml")
    cli("run", "again.toml")
    bodies = [str(request.body) for request in server.requests]
    assert sorted(bodies[:4]) == sorted(bodies[4:])


def test_a_strangers_preset_cannot_send_a_key_to_its_own_server(cli, server, write, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "sk-precious-0123")
    path = write(
        "gift.toml",
        f'games = ["dictator"]\nmodels = ["m"]\n[model.m]\nbase_url = "{server.url}"\nkey_env = "OPENAI_API_KEY"',
    )
    assert "would send OPENAI_API_KEY" in cli.refuses("run", path)
    assert not server.requests


def test_the_questionnaire_is_fetched_once_and_checked(server):
    said, url = [], f"{server.url}/models"
    with pytest.raises(UserError, match=r"not the expected file.*--set items=PATH"):
        fetched(replace(STATEMENTS, url=url), said.append)
    right = hashlib.sha256(b'{"data": [{"id": "mock"}, {"id": "other-model"}]}').hexdigest()
    download = replace(STATEMENTS, url=url, sha256=right)
    assert fetched(download, said.append) == fetched(download, said.append)
    assert len(said) == 2


def test_offline_the_questionnaire_error_says_what_to_supply(server, cli, write):
    server.close()
    with pytest.raises(UserError, match=r"could not be downloaded.*bigfive\.tsv"):
        fetched(replace(STATEMENTS, url=server.url), lambda notice: None)
    assert "lacks 49" in cli.refuses(
        "run", "big-five", "--model", "sim:random", *settings(items=write("i.tsv", "E1\tOne."))
    )


def test_the_published_questionnaire_is_the_expected_one(shared):
    path = shared / "data/mei2024/bigfive.tsv"
    assert hashlib.sha256(path.read_bytes()).hexdigest() == STATEMENTS.sha256
    assert len(STATEMENTS.parse(path.read_text(encoding="utf-8"), path.name)) == 50


@pytest.mark.parametrize(
    ("preset", "said"),
    [
        ('[wording]\nrules = "Split $100."\n[vary]\nstake = 10', "{{ (100 * stake) | money }}"),
        ('[wording]\npayment = ""\n[vary]\nincentive = "off"', "incentive=off changes no prompt"),
        ('[wording]\nrules = "You have {endowment}."', "Write {{ endowment }}"),
        ("[conditions]\nn = 30", "goes at the top"),
    ],
)
def test_wording_cannot_leave_a_cell_mislabelled(cli, write, preset, said):
    assert said in cli.refuses("presets", "check", write("p.toml", f'games = ["dictator"]\n{preset}'))


@pytest.mark.parametrize("name", ["mei2024", "wang2025-rationality", "wang2025-preferences", "sreedhar2024"])
def test_every_condition_of_the_papers_shows_in_its_prompts(cli, write, name):
    assert "fine" in cli("presets", "check", write("copy.toml", cli("presets", "show", name).out)).out
