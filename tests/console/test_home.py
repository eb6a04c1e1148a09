"""The home screen, setting a model up, and the history."""

import ast
import asyncio
import re
import sqlite3
from pathlib import Path

import keyring
import pytest
from keyring.backend import KeyringBackend
from keyring.backends import fail
from textual import events

import labconsole
from labconsole import paths
from labconsole.design.catalog import Catalog
from labconsole.design.cells import seats_of
from labconsole.design.kinds import has_a_partner
from labconsole.design.lessons import read_lesson
from labconsole.design.schema import Design
from labconsole.design.servers import base_url_of, looks_like_an_address, remember_server, servers_file
from labconsole.errors import UserError
from labconsole.models import keys
from labconsole.runs.locks import driving
from labconsole.runs.managing import delete_runs
from labconsole.tui.host import Teaching
from labconsole.tui.remedies import on_screen
from support.console import console
from support.model_server import error, obedient
from support.runs import planned, until

KEY = "sk-typed-by-hand-123"


class Vault(KeyringBackend):
    """The system's keyring needs a desktop session, which a test has not."""

    priority, held = 1, None

    def set_password(self, service, name, password):
        self.held[service, name] = password

    def get_password(self, service, name):
        return self.held.get((service, name))

    def delete_password(self, service, name):
        del self.held[service, name]


@pytest.fixture(autouse=True)
def vault(monkeypatch):
    found = Vault()
    found.held = {}
    keyring.set_keyring(found)
    monkeypatch.setattr(keys, "_held", {})
    return found


def on_disk(folder):
    return b"".join(file.read_bytes() for file in folder.rglob("*") if file.is_file())


async def add_server(user, address, key=""):
    await user.press("m")
    await user.sees("esc cancel")
    user.app.post_message(events.Paste(address))
    await user.sees("as typed")
    await user.press("enter")
    await user.sees("API key for")
    await user.enter(key)


async def test_games_tasks_and_studies_are_listed_apart_and_enter_plays(server):
    async with console(server, (140, 55)) as user:
        await user.sees("Play", "Run an experiment", "Teach", "History", "Enter plays: about 6 requests")
        games, solo = user.screen.split("SOLO TASKS")
        assert "Will it cooperate when cheating pays?" in games
        assert "Dictator" in solo
        await user.press("right")
        await user.sees("STUDIES", "first-pilot", "12 subjects in 1 cell")
        await user.press("enter")
        await user.sees("The exact prompt", "more settings", "Start runs 12 subjects")
        assert "concurrency" not in user.screen
        await user.press("end", "enter")
        await user.sees("concurrency", "Fewer settings")
        await user.press("escape", "left", "enter")
        await user.sees("you against mock", "Your move")


def test_every_game_is_listed_by_its_real_seats_with_a_line_that_fits(write):
    write("config/own.toml", '[game.mine]\nrules = "ultimatum"\nparameters = { endowment = 9, rounds = 2 }')
    catalog = Catalog()
    for name in catalog.games:
        assert has_a_partner(catalog, name) == (len(seats_of(catalog, name)) > 1), name
    lines = [game.shows for name, game in catalog.games.items() if name != "mine"]
    assert all(0 < len(line) <= 43 for line in [*lines, *(each.design.shows for each in catalog.experiments.values())])


async def test_teach_leaves_for_a_class_on_this_machine_unless_asked(server):
    async with console(server) as user:
        await user.press("right", "right", "enter")
        await user.sees("Who may join?")
        await user.press("enter")
        await user.sees("Port")
        await user.press("enter")
        await until(lambda: user.app.teaching)
    assert user.app.teaching == Teaching("prisoners-dilemma", "127.0.0.1", 2222, read_lesson("cooperation"))


async def test_a_lesson_is_described_by_its_games_or_its_mistake(server, write):
    write("config/lessons/mine.toml", '[[activity]]\ngame = "dictater"')
    async with console(server, (80, 24)) as user:
        await user.press("right", "right", "down")
        await user.sees("─ Fairness ─", "Dictator; Ultimatum, live; Trust, live.", "or because it pays?")
        await user.press("down", "down")
        await user.reads("Did you mean 'dictator'?")


async def test_it_says_downloads_only_when_it_will(write):
    async with console(changes=Design()) as user:
        await user.reads("downloads up to 3.4 GB")
    write("cache/models/HuggingFaceTB--SmolLM2-1.7B-Instruct/model.gguf", b"GGUF")
    async with console(changes=Design()) as user:
        await user.reads("at no cost")
        await user.press("m")
        await user.sees("A small demonstration model")
        assert "download" not in user.screen


@pytest.mark.parametrize(
    ("pasted", "url"),
    [
        ("http://gpu.lab:8000", "http://gpu.lab:8000/v1"),
        (" localhost:11434/v1/ ", "http://localhost:11434/v1"),
        ("https://x.edu/api/v1/chat/completions", "https://x.edu/api/v1"),
        ("10.0.0.5:8000/v1/models", "http://10.0.0.5:8000/v1"),
    ],
)
def test_an_address_works_as_it_is_pasted(pasted, url):
    assert looks_like_an_address(pasted)
    assert base_url_of(pasted) == url


def test_a_models_name_is_no_address():
    assert not any(map(looks_like_an_address, ["ollama:llama3.1", "llama3.1:70b", "fixed:40", "local:/a/b.gguf"]))


async def test_a_server_its_models_and_the_choice_are_remembered_and_its_key_is_not(server, home, cli):
    async with console(changes=Design()) as user:
        await add_server(user, f"{server.url}/chat/completions", KEY)
        await user.sees("Keep the key")
        await user.press("enter")
        await user.sees("other-model")
        await user.enter("other")
        await user.sees(f"model: 127.0.0.1-{server.port}:other-model")
        await user.press("down", "down", "enter")
        await until(lambda: server.requests)
    assert server.requests[0].headers["authorization"] == f"Bearer {KEY}"
    assert server.requests[0].body["model"] == "other-model"
    assert KEY.encode() not in on_disk(home)
    keys._held.clear()
    async with console(changes=Design()) as user:
        await user.sees(":other-model")
        await user.press("m")
        await user.sees(f"127.0.0.1-{server.port}:mock")
        await user.press("escape", "enter")
        await user.sees("API key for")
        await user.press(*KEY)
        await user.sees("•••••")
        assert "typed-by" not in user.screen


async def test_a_key_goes_to_the_keyring_on_request_and_the_shell_finds_it(hosted, vault, home, monkeypatch):
    monkeypatch.delenv("OPENAI_API_KEY")
    async with console(changes=Design(models=["gpt-6-luna"])) as user:
        await user.reads("asks for the key of OpenAI first")
        await user.press("enter")
        await user.sees("API key for OpenAI")
        await user.enter(KEY)
        await user.sees("Keep the key")
        await user.press("down", "enter")
        await user.sees("Your move")
    assert vault.held == {("labconsole", "OPENAI_API_KEY"): KEY}
    assert KEY.encode() not in on_disk(home)
    keys._held.clear()
    assert planned("dictator", models=["gpt-6-luna"]).endpoints["gpt-6-luna"].key() == KEY
    keys.forget("OPENAI_API_KEY")
    assert (vault.held, keys.key_for("OPENAI_API_KEY")) == ({}, "")


def test_without_a_keyring_the_key_is_still_held():
    keyring.set_keyring(fail.Keyring())
    keys.hold("SOME_KEY", KEY)
    with pytest.raises(UserError, match="only until you quit"):
        keys.save("SOME_KEY")
    assert (keys.key_for("SOME_KEY"), keys.is_saved("SOME_KEY")) == (KEY, False)


async def test_a_refused_key_is_typed_again_on_the_spot(server):
    server.respond = lambda request: (
        obedient(request) if request.headers.get("authorization") == f"Bearer {KEY}" else error(401)
    )
    async with console(server, plan=planned("dictator", server)) as user:
        await user.reads("Press k to type its key")
        assert "--" not in user.screen
        await user.press("k")
        await user.sees("API key for")
        await user.enter(KEY)
        await user.sees("Keep the key")
        await user.press("enter")
        await user.is_told("Press c")
        await user.press("c")
        await user.sees("Complete")


_OF_THE_SHELL_ALONE = (
    "takes the name of a variable|If you mean that|is not KEY=VALUE|cannot apply|cannot be used|--partner-move"
    "|--no-webui|LABCONSOLE_MODEL sets|serve --resume"
)


def test_no_message_that_the_console_can_show_names_a_flag():
    package, left = Path(labconsole.__file__).parent, []
    for folder in ("design", "engine", "models", "games", "results", "views", "tui"):
        for file in (package / folder).rglob("*.py"):
            tree = ast.parse(file.read_text(encoding="utf-8"))
            skipped = {id(node.value) for node in ast.walk(tree) if isinstance(node, ast.Expr)}
            skipped |= {id(part) for node in ast.walk(tree) if isinstance(node, ast.JoinedStr) for part in node.values}
            for node in (each for each in ast.walk(tree) if id(each) not in skipped):
                is_text = isinstance(node, ast.JoinedStr) or (
                    isinstance(node, ast.Constant) and isinstance(node.value, str)
                )
                said = on_screen(ast.unparse(node).replace("{download.path_parameter}", "items")) if is_text else ""
                if re.search(r"\s(--[a-z]|-n\b)", said) and not re.search(_OF_THE_SHELL_ALONE, said):
                    left += [] if file.name == "remedies.py" else [said]
    assert left == []


async def test_what_costs_money_says_how_much_and_waits(hosted):
    async with console(changes=Design(models=["gpt-6-luna"], n=4)) as user:
        await user.reads("Start runs 4 subjects in 1 cell: about 24 requests, for roughly $")
        await user.press("enter")
        await user.reads("This costs money", "4 subjects on gpt-6-luna: about 24 requests")
        await user.press("escape")
        await user.sees("The exact prompt")
        assert not hosted.requests
        await user.press("enter")
        await user.sees("This costs money")
        await user.press("enter")
        await user.sees("Complete")
        await user.burst(*"fifty", "enter")
        await user.reads("10 branches: about 30 requests, for roughly $")
        await user.press("s")
        await user.sees("This costs money")
        assert len(hosted.requests) == 24


async def test_the_history_scores_filters_renames_and_deletes(cli):
    for arguments in (["dictator", "--model", "fixed:30"], ["prisoners-dilemma", "--model", "grim"]):
        await asyncio.to_thread(cli, "run", *arguments, "-n", "2")
    await asyncio.to_thread(cli, "fork", "2", "--subject", "1", "--round", "2")
    async with console() as user:
        await user.press("left")
        await user.sees("$30.00 amount given", "100% share of Push, round 1", "3 runs")
        await user.burst("/", *"dictator", "enter")
        await user.sees("1 of 3 runs")
        await user.press("r")
        await user.sees("Rename run 1")
        await user.enter("[bold]Kept'; --")
        await user.sees("1 [bold]Kept'; --")
        await user.press("escape", "home", "d")
        await user.sees("Delete run 2?", "and its 1 fork")
        await user.press("enter")
        await user.sees("3 runs")
        await user.press("d")
        await user.sees("Delete run 2?")
        await user.enter("yes")
        await user.sees("1 run ")
    with sqlite3.connect(paths.default_database()) as connection:
        assert connection.execute("SELECT DISTINCT run FROM events WHERE kind = 'answer'").fetchall() == [(1,)]
    assert "[bold]Kept" in cli("report", "last").out
    assert "no run '2'" in cli.refuses("report", "2")
    assert (await asyncio.to_thread(cli, "run", "dictator", "--model", "fixed:30", "--json")).json["run"] == "4"


def test_a_run_that_is_going_is_not_deleted(cli, database):
    cli("run", "dictator", "--model", "sim:random")
    with driving(database.path, 1), pytest.raises(UserError, match="still going"):
        delete_runs(database, [1])
    assert len(database.runs()) == 1


async def test_the_model_that_flags_name_is_in_the_list_and_keeps_its_server(server):
    async with console(server) as user:
        await user.press("m")
        await user.sees(f"at {server.url}")
        await user.press("enter")
        await user.sees("model: mock", "Enter plays")
        await user.press("enter")
        assert await until(lambda: server.requests)


@pytest.mark.parametrize(
    "own",
    [
        '# Ours.\n[provider.lab]\nbase_url = "http://127.0.0.1:1/v1"  # Ask IT.\n',
        '# Ours.\r\nprovider.lab.base_url = "http://127.0.0.1:1/v1"  # Ask IT.',
        '# Ours.\nprovider = { lab = { base_url = "http://127.0.0.1:1/v1" } }  # Ask IT.\n',
        '# Ours.\n[provider.lab]\nbase_url = "http://127.0.0.1:1/v1"  # Ask IT.\n[model.m]\nprovider = "lab"\n'
        'name = "m"\n[provider.second]\nbase_url = "http://127.0.0.1:3/v1"\n',
    ],
)
def test_adding_a_server_keeps_what_the_user_wrote_in_its_file(write, own):
    write("config/servers.toml", own)
    for variable in ("", "NEW_KEY"):
        remember_server("gpu.lab-2", "http://127.0.0.1:2/v1", variable)
        providers = Catalog().providers
        assert providers["lab"]["base_url"] == "http://127.0.0.1:1/v1"
        assert (providers["gpu.lab-2"]["base_url"], providers["gpu.lab-2"]["key_env"]) == (
            "http://127.0.0.1:2/v1",
            variable,
        )
    assert all(comment in servers_file().read_text() for comment in ("# Ours.", "# Ask IT."))


async def test_teach_offers_a_cap_on_a_paid_model(server, write):
    write("config/prices.toml", "[model.mock]\nprice_in = 10\nprice_out = 10")
    async with console(server) as user:
        await user.press("right", "right", "enter")
        for question in ("Who may join?", "Port"):
            await user.sees(question)
            await user.press("enter")
        await user.sees("Cost cap")
        await user.enter("2.50")
        await until(lambda: user.app.teaching)
    assert user.app.changes.max_cost == 2.5
