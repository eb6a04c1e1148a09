"""The mystery opponent: nothing tells who it is until the guess."""

import threading
from collections import Counter

import pytest

from labconsole.design.catalog import Catalog
from labconsole.design.mystery import plan_for_mystery
from labconsole.design.rematch import rematch
from labconsole.design.schema import Design
from labconsole.design.servers import Server
from labconsole.errors import UserError
from labconsole.results.scoreboard import Scoreboard
from labconsole.views.scores import guessing
from support.console import console
from support.runs import until


def mystery(server, kind, game="prisoners-dilemma", **conditions):
    plans = (
        plan_for_mystery(Catalog(), game, Design(models=["mock"], seed=seed, conditions=conditions), Server(server.url))
        for seed in range(50)
    )
    return next(plan for plan in plans if plan.cells[0].kind == kind)


async def screens_of(server, kind, folder):
    """Before either has moved, once you have, and in the history; the opponent is held back meanwhile."""
    reply, seen, asked = threading.Event(), [], len(server.requests)
    server.respond = lambda request: reply.wait(60) and "As an AI, I pick [[Push]]"
    async with console(server, database=folder / kind / "runs.db", plan=mystery(server, kind, rounds=1)) as user:
        await until(lambda: len(server.requests) > asked)
        await user.sees("Your move", "your opponent is deciding", "not yet seen")
        await user.press("l", "r", "e", "f", "a", "slash", "o")
        seen.append(user.screen)
        await user.press("1")
        await user.sees("Waiting for your opponent", "1  Push")
        seen.append(user.screen)
        assert not user.run.record(1, 1).moves
        reply.set()
        await user.sees("Your guess")
        assert not any(word in user.screen for word in ("As an AI", "humans", "simulated", "request", "tokens"))
        await user.press("h")
        await user.sees("not guessed", "a mystery")
        assert "mock" not in user.screen
    return seen


async def test_both_opponents_look_and_wait_alike(server, tmp_path):
    assert await screens_of(server, "model", tmp_path) == await screens_of(server, "simulated", tmp_path)
    assert server.requests[0].text == server.requests[1].text


async def test_a_guess_is_scored_and_drawn_moves_are_never_the_models(server, cli):
    server.script("Unreadable.", "[[Push]]")
    async with console(server, plan=mystery(server, "simulated", rounds=1)) as user:
        await user.sees("Your move")
        await user.press("2")
        await user.sees("Your guess")
        await user.press("p")
        await user.sees(
            "Right: it was a simulated player, drawn from real people", "1 right of 1 guess, where chance gives 0.5"
        )
        assert user.run.total.requests == 2
    rows = cli.rows()
    assert {(row["player"], row["source"], row["valid"]) for row in rows} == {
        ("humans", "simulated", "true"),
        ("person", "person", "true"),
    }
    assert cli("report", "last", "--json").cell["model"] == "humans"
    async with console(server, plan=mystery(server, "model", rounds=1)) as user:
        await user.sees("Your move")
        await user.press("2")
        await user.sees("Your guess")
        await user.press("p")
        await user.sees("Wrong: it was the model, mock", "1 right of 2 guesses", "could still be luck")
        await user.press("n")
        await user.sees("a mystery opponent", "Your move")


async def test_it_starts_from_the_home_screen(server):
    async with console(server) as user:
        await user.press("down", "enter")
        await user.sees("which game?", "ultimatum")
        assert "stag-hunt" not in user.screen.partition("which game?")[2].partition("esc cancel")[0]
        await user.press("enter")
        await user.sees("you against a mystery opponent", "Your move")


def test_each_opponent_is_as_likely_and_a_game_without_people_is_refused(server):
    plan = mystery(server, "model")
    drawn = Counter(rematch(plan).cells[0].kind for _ in range(600))
    assert 200 < drawn["model"] < 400
    assert drawn["model"] + drawn["simulated"] == 600
    with pytest.raises(UserError, match="has human data"):
        mystery(server, "model", "stag-hunt")
    with pytest.raises(UserError, match="choose one first"):
        plan_for_mystery(Catalog(), "trust", Design(models=["sim:random"]))


def test_the_running_score_is_set_against_chance():
    assert guessing(Scoreboard(guesses=[True] * 9 + [False])).endswith("better than luck (p = 0.021).")
    assert guessing(Scoreboard(guesses=[True] * 8 + [False] * 2)).endswith("chance gives 5. That could still be luck.")
