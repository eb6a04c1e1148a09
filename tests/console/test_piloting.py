"""Setting up, watching, reviewing and planning."""

import asyncio
import subprocess
import threading
from pathlib import Path

import pytest

from labconsole.design.schema import Design
from labconsole.report.summary import summary
from labconsole.tui.screens.setup import SetupScreen
from labconsole.tui.widgets.tables import table_lines
from labconsole.views.table import Table
from support.console import console
from support.model_server import Raw, answer, chunk, error, obedient
from support.runs import planned, until
from support.shell import COMMAND


async def test_pick_see_the_prompt_save_and_run(server, cli):
    async with console(server, (80, 24)) as user:
        await user.press("g")
        await user.sees("esc cancel")
        await user.enter("dictator")
        await user.change("persona", "teacher")
        await user.sees("You are a teacher.")
        await user.change("subjects", "zero")
        await user.sees("Give a whole number")
        await user.press("ctrl+u")
        await user.enter("3")
        await user.press("w")
        await user.enter("mine")
        await user.is_told("Saved")
        await user.press("d")
        await user.sees("✗ departs", "persona=teacher")
        await user.press("escape", "s")
        await user.sees("Complete", "n = 3", "people mean $25.86")
        await user.press("tab")
        await user.reads("Turing test", "A verdict needs 10 plays")
        assert "tie" not in user.screen
        await user.press("d", "plus")
        await user.sees("a person   39.6%  20.8%  39.6%")
    assert "You are a teacher." in server.requests[0].text
    assert cli("run", "mine", "--dry-run", "--json").cell["conditions"]["persona"] == "teacher"


async def test_the_picker_says_what_is_needed_and_lists_a_servers_models(server, write):
    write("config/own.toml", f'[provider.lab]\nbase_url = "{server.url}"')
    async with console(changes=Design()) as user:
        await user.sees("local")
        await user.press("m")
        await user.sees("✓ ready", "needs OPENAI_API_KEY")
        await user.enter("lab:")
        await user.sees("other-model")
        await user.enter("other")
        await user.sees("lab:other-model")


async def test_mistakes_leave_the_console_up(server, write):
    async with console(changes=Design(models=["gpt-4o"])) as user:
        await user.press("enter")
        await user.sees("API key for OpenAI")
        await user.press("escape", "g")
        await user.sees("esc cancel")
        await user.enter("dictatr")
        await user.is_told("Did you mean 'dictator'")
        assert isinstance(user.app.screen, SetupScreen)
    async with console(database=write("file", "") / "runs.db") as user:
        await user.press("enter")
        await user.is_told("Name a writable file")
    server.close()
    async with console(server) as user:
        await user.press("enter")
        await user.sees("Stopped. Press c to continue. No reply from")


async def test_replies_stream_literally_and_reasoning_is_folded(server):
    release = threading.Event()
    server.script(
        Raw(
            [
                chunk(reasoning="hidden thought"),
                chunk("[Pull] [/INST] \x1b[31m[bold]"),
                release.wait,
                chunk(" [[$5]]"),
                chunk(finish="stop"),
            ]
        )
    )
    async with console(server, plan=planned("dictator", server, greeting="off")) as user:
        await user.sees("[Pull] [/INST] ␛[31m[bold]▌", "▸ reasoning")
        assert "hidden thought" not in user.screen
        release.set()
        await user.press("z")
        await user.sees("[bold] [[$5]]", "→ $5", "hidden thought")
        await user.press("slash", *"the other player")
        await user.sees("Match 1 of")
        await user.press("enter")
        await user.sees("Match 2 of")
        await user.press("escape", "y")
        assert "How much of the $100" in user.app.clipboard


async def test_follow_pause_stop_and_continue(server):
    permits = threading.Semaphore(0)
    server.respond = lambda request: permits.acquire(timeout=60) and obedient(request)
    async with console(server, plan=planned("budget-risk", server, n=3, rounds=4)) as user:
        await until(lambda: len(server.requests) == 3)
        await user.press("right")
        await user.sees("subject 2")
        await user.press("space")
        await user.sees("Paused, 3 replies finishing")
        permits.release(3)
        await user.sees("Paused. Space", "Consistency after round 1", "random mean 1.000")
        assert len(server.requests) == 3
        await user.press("space")
        await until(lambda: len(server.requests) == 6)
        await user.press("x")
        await user.sees("Stopped")
        permits.release(100)
        await user.press("c")
        await user.sees("Complete", "subject 2", "Consistency after round 4", "Final consistency (CCEI) · n = 3")
    assert len(server.requests) == 12 + 3


async def test_a_wait_says_why_and_how_long(server):
    server.script(error(429, headers={"Retry-After": "50"}))
    async with console(server, plan=planned("dictator", server)) as user:
        await user.sees("Waiting: rate limited", "retry 1 in ")
        assert len(server.requests) == 1


async def test_failed_requests_are_shown_and_never_crowd_out_the_cost(hosted):
    hosted.script(error(400, "Flagged by moderation"), error(500))
    async with console(size=(80, 24), plan=planned("dictator", models=["gpt-6-luna"])) as user:
        await user.sees("Complete", "cost ", "n = 1", "Replies")
        await user.press("tab")
        await user.sees("2 failed requests", "1 dropped as the server failed")


async def test_a_retired_model_is_announced_once(hosted):
    async with console(plan=planned("prisoners-dilemma", models=["gpt-5-mini"], partner="me")) as user:
        await user.is_told("gpt-5-mini was retired on 2026-12-11")
        await user.sees("Each move is saved")
        assert "retired" in user.run.notes[0]
        assert "· gpt-5-mini was" not in user.screen


async def test_a_corrected_move_is_not_shown_beside_another_moves_payoff(server, cli):
    server.script("I give fifty.", "[[$20]]")
    async with console(server, plan=planned("dictator", server, greeting="off")) as user:
        await user.sees("Complete")
        await user.press("v", "c")
        await user.sees("It said: I give fifty.")
        await user.enter("50")
        await user.press("escape")
        await user.sees("as played before the review")
    assert [(row["value"], row["payoff"]) for row in cli.rows()] == [("50", ""), ("", "")]


async def test_a_correction_in_a_round_that_never_closed_keeps_its_row(server, cli):
    server.script("The kind one.", "No.", "No.")
    async with console(server, plan=planned("prisoners-dilemma", server, rounds=1, greeting="off")) as user:
        await user.sees("Complete")
        await user.press("v", "c")
        await user.enter("push")
        await user.sees("1 reviewed")
    assert [row["value"] for row in cli.rows() if row["subject"] == "1"] == ["push", "", ""]
    assert cli("report", "last", "--json").cell["invalid_share"] == 0.5


async def test_another_game_keeps_the_settings_that_still_apply(server):
    changes = Design(models=["mock"], n=5, conditions={"greeting": "off", "strategy_first": "on"})
    async with console(server, changes=changes) as user:
        await user.sees("The exact prompt")
        await user.press("g")
        await user.sees("esc cancel")
        await user.enter("dictator")
        await user.sees("Start runs 5 subjects")
        assert user.app.screen.changes.conditions == {"greeting": "off"}


@pytest.mark.parametrize("width", range(44, 100, 5))
def test_a_narrow_table_cuts_no_number_short(width):
    columns = ["cell", "valid", "invalid replies", "dropped", "mean", "SD", "human mean"]
    row = ["mock · prisoners-dilemma", "10/10", "12 (54.5%)", "1,000", "not enough data", "11.22", "$25.86"]
    lines = [line.plain for line in table_lines([Table("Cells", columns, [row])], width)]
    assert all(any(cell in line for line in lines) for cell in row[1:])


async def test_review_changes_the_statistics_and_keeps_the_original(server, cli):
    server.script("I give forty.", "[[10]]", "Keep [$70], give [$30].", "[[20]]", "About eighty.", "[[0]]")
    async with console(server, plan=planned("dictator", server, n=4, concurrency=1, greeting="off")) as user:
        await user.sees("Complete")
        run = user.run
        await user.press("v")
        await user.sees("reply 1 of 3", "invalid: no answer")
        await user.press("c")
        await user.enter("400")
        await user.sees("out of range")
        await user.press("backspace", "enter")
        await user.sees("$30, inferred")
        await user.press("r")
        server.script("[[$80]]")
        await user.press("p", "enter")
        await user.sees("$80 (model-labelled, by mock)")
        assert summary(run)["cells"][0]["mean"] == 20
        await user.press("u")
        await user.sees("3 reviewed")
    cell = cli("report", "last", "--json").cell
    assert (cell["valid"], cell["dropped"], cell["mean"], cell["intervened"]) == (3, 1, pytest.approx(140 / 3), 0)
    reviewed = [
        (row["value"], row["reading"], row["original_value"])
        for row in cli.rows()
        if row["reading"] not in ("", "marked")
    ]
    assert reviewed == [("40", "corrected", ""), ("", "rejected", "30"), ("80", "model-labelled", "")]


async def test_results_export_and_the_full_run(server):
    async with console(server, (80, 24), plan=planned("framing-demo", server, n=4)) as user:
        await user.sees("Complete")
        await user.press("r", "right")
        await user.sees("Cells", "explain=on")
        await user.press("right", "right")
        await user.sees("Differences in dictator: amount given", "against 1. baseline", "●")
        await user.press("escape", "e", "enter", "enter")
        await user.is_told("Wrote")
        assert "Methods" in Path("labconsole-run-1.html").read_text(encoding="utf-8")
        await user.press("p")
        await user.sees("64 subjects", "unknown")
        await user.change("Cohen's d", "2")
        await user.sees("6 subjects")
        await user.press("s")
        await user.sees("Complete")
        assert (user.run.id, [cell["valid"] for cell in summary(user.run)["cells"]]) == (2, [6, 6, 6])


async def test_watching_a_batch_that_another_process_runs(server):
    permits = threading.Semaphore(2)
    server.respond = lambda request: permits.acquire(timeout=60) and obedient(request)
    arguments = ["run", "dictator", "-n", "5", "--set", "greeting=off", *server.flags]
    process = await asyncio.create_subprocess_exec(
        *COMMAND, *arguments, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
    )
    await until(lambda: len(server.requests) == 5)
    async with console(server, run_id=1) as user:
        await user.sees("Watching", "2 of 5 done")
        permits.release(3)
        await user.sees("Complete", "n = 5")
    assert await process.wait() == 0


async def test_help_the_palette_and_a_remembered_theme():
    async with console(size=(80, 24)) as user:
        await user.press("question_mark")
        await user.sees("Open a saved run")
        await user.press("escape", "ctrl+t", "ctrl+p", *"history")
        await user.sees("History (h)")
        await user.press("enter")
        await user.sees("No runs yet")
    async with console() as user:
        assert not user.app.current_theme.dark


@pytest.mark.parametrize(
    "game",
    ["dictator", "trust", "public-goods", "bomb-risk", "budget-social", "big-five", "beauty-contest", "sreedhar2024"],
)
async def test_each_games_panels_survive_a_resize(server, items, game):
    async with console(server, plan=planned(game, server, items=str(items))) as user:
        await user.sees("Complete", "Overview" if game == "sreedhar2024" else "n = 1")
        await user.press("o")
        for size in ((80, 24), (30, 10), (200, 60), (80, 24)):
            await user.pilot.resize_terminal(*size)
            await user.press("tab", "right")
        await user.sees("labconsole", "q quit")


@pytest.mark.parametrize(
    ("reply", "ending"),
    [
        (answer("<think>Hm", finish="length"), "needs a new run. Press Esc for one, or c to try this one again."),
        (error(402, "Your balance is empty. " * 9 + "Top it up today."), "Top it up today). Add credit."),
    ],
)
async def test_a_small_screen_shows_all_of_why_a_run_stopped(server, reply, ending):
    server.respond = lambda request: reply
    async with console(server, (80, 24)) as user:
        await user.press("enter")
        await until(lambda: ending in " ".join(user.screen.split()), lambda: user.screen)
        shown = " ".join(user.screen.split())
        assert " ".join(user.run.reason.split()) in shown
        assert ("Press c to continue" in shown) == ("new run" not in ending)
