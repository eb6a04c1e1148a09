"""The manual's examples run, and its links lead somewhere."""

import re
from pathlib import Path

import pytest

from labconsole.games import rules

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", ROOT / "human_data/README.md", *sorted((ROOT / "docs").glob("*.md"))]


def examples(page, language):
    return re.findall(rf"```{language}\n(.*?)```", (ROOT / "docs" / page).read_text(encoding="utf-8"), re.S)


@pytest.mark.parametrize("example", examples("presets.md", "toml"))
def test_the_example_presets_run(cli, write, example):
    assert cli("run", write("example.toml", example), "--model", "sim:random", "-n", 2, "--json").cell["valid"] == 2


def test_the_example_models_load(cli, write):
    write("config/models.toml", examples("models.md", "toml")[0])
    assert "needs LAB_KEY" in cli("models").out


def test_the_api_example(cli, capsys):
    cli("run", "dictator", "--model", "sim:random", "-n", 7)
    exec(examples("api.md", "python")[0])
    assert "7" in capsys.readouterr().out


def test_a_new_game_is_one_rules_file_and_one_preset(cli, server, write, monkeypatch):
    module = write("rules/traveller.py", examples("architecture.md", "python")[0])
    monkeypatch.setattr(rules, "__path__", [*rules.__path__, str(module.parent)])
    write("config/traveller.toml", examples("architecture.md", "toml")[0])
    server.respond = lambda request: "[[$90]]"
    cli("run", "traveller", *server.flags, "-n", 2, "--partner", "fixed:100")
    assert [row["payoff"] for row in cli.rows()] == ["92", "88"] * 2


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links(page):
    for target, anchor in re.findall(r"\]\((?!https://)([^)#]+)#?([^)]*)\)", page.read_text(encoding="utf-8")):
        assert (page.parent / target).exists()
        headings = re.findall(r"^#+ (.*)", (page.parent / target).read_text(encoding="utf-8"), re.M) if anchor else []
        assert not anchor or anchor in [heading.lower().replace("`", "").replace(" ", "-") for heading in headings]
