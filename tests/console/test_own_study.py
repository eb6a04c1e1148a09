"""A study of one's own, from the console alone."""

import zipfile

import pytest

from labconsole.report.summary import summary
from labconsole.tui.screens.setup import SetupScreen
from support.console import console
from support.planted import FRAMED, giver
from support.runs import until


async def test_from_a_design_to_a_package(server, write, home):
    server.respond = giver({"charity": 25})
    write("config/presets/giving.toml", f"conditions.greeting = 'off'\n{FRAMED}")
    write("people.csv", "age\n20\n30\n40\n")
    async with console(server, (80, 24)) as user:
        await user.app.push_screen(SetupScreen("giving", playing=False))
        await user.sees("neutral, charity")
        await user.change("personas", "nobody.csv")
        await user.sees("There is no file")
        await user.press("ctrl+u")
        await user.enter("people.csv")
        await user.reads("6 subjects in 2 cells")
        await user.change("subjects", "2")
        await user.reads("4 subjects in 2 cells")
        await user.press("s")
        await user.sees("Complete")
        await user.press("E")
        await user.sees("more in every cell")
        await user.press("enter")
        await user.sees("It is now 2")
        await user.enter("3")
        await user.reads("2 more subjects: about 2 requests")
        await user.press("enter")
        await until(lambda: hasattr(user.app.screen, "run") and summary(user.run)["cells"][1]["valid"] == 3)
        await user.sees("Complete")
        assert len(server.requests) == 6
        await user.press("r")
        await user.reads("higher with frame=charity than with frame=neutral")
        await user.press("m")
        await user.sees("Margin of equivalence")
        await user.enter("10%")
        await user.sees("Equivalence with the humans")
        await user.press("g")
        await user.sees('value ~ C(frame, Treatment("neutral"))')
        await user.press("end")
        await user.enter(" + age")
        await user.reads("frame[T.charity]", "clustered by persona (3)")
        await user.press("escape", "e")
        await user.sees("replication package")
        await user.enter("zip")
        await user.sees("labconsole-run-1.zip")
        await user.press("enter")
        await user.is_told("Wrote")
    assert "--margin 10%" in zipfile.ZipFile(home / "labconsole-run-1.zip").read("README.txt").decode()


@pytest.fixture
def two_subjects(cli, server):
    cli("run", "dictator", *server.flags, "--set", "greeting=off", "-n", 2)


async def test_a_model_is_added_and_only_its_requests_are_counted(two_subjects, server):
    async with console(server) as user:
        user.app.open_run(1)
        await user.sees("Complete")
        await user.press("E")
        await user.sees("another, in every condition")
        await user.press("down", "enter")
        await user.sees("Add a model")
        await user.enter("sim:random")
        await user.reads("2 more subjects: no requests, and no cost")
        await user.press("enter")
        await until(
            lambda: hasattr(user.app.screen, "run") and [c["valid"] for c in summary(user.run)["cells"]] == [2, 2]
        )
    assert len(server.requests) == 2


@pytest.fixture
def two_runs_and_a_fork(cli):
    for persona in ("none", "economist"):
        cli("run", "prisoners-dilemma", "--model", "sim:random", "--set", f"persona={persona}", "-n", 3)
    cli("fork", 2, "--subject", 1, "--round", 2)


async def test_runs_side_by_side_and_a_fork_that_outlives_its_parent(two_runs_and_a_fork):
    async with console() as user:
        user.app.open_history()
        await user.sees("3 runs")
        await user.press("s")
        await user.sees("Beside run 2")
        await user.press("down", "enter")
        await user.reads("Runs 1 and 2, side by side", "with persona=economist")
        await user.press("escape", "d")
        await user.sees("delete only the run itself")
        await user.enter("keep")
        await user.sees("2 runs", "3 subject 1, round 2")
        await user.press("enter")
        await user.sees("Forked from subject 1 of run 2")


async def test_robustness_is_a_row_of_the_setup(server):
    async with console(server) as user:
        await user.app.push_screen(SetupScreen("dictator", playing=False))
        await user.sees("robustness")
        user.app.screen.action_edit("robustness")
        await user.reads("60 subjects in 6 cells: about 120 requests")
        assert not server.requests
