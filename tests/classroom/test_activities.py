import asyncio
import re
import shutil
import signal
import threading

import pytest

from labconsole.classroom import match
from labconsole.classroom.instructor import Instructor
from labconsole.models.pool import Pool
from support.classroom import classroom, join
from support.console import User
from support.model_server import error, obedient
from support.runs import until
from support.shell import COMMAND
from support.terminal import Terminal

SSH = [
    "ssh",
    "-F",
    "none",
    "-o",
    "StrictHostKeyChecking=no",
    "-o",
    "UserKnownHostsFile=/dev/null",
    "-o",
    "PubkeyAuthentication=no",
]
needs_openssh = pytest.mark.skipif(not shutil.which("ssh"), reason="needs OpenSSH's client")


async def everyone(laptops, *phrases, send=""):
    for laptop in laptops:
        await laptop.sees(*phrases)
    for laptop in laptops:
        laptop.send(send)


async def test_a_whole_blind_match_gives_nothing_away(server, cli):
    thinking = threading.Event()
    server.respond = lambda request: thinking.wait(60) and "As a language model, [[Push]]"
    async with classroom(server, conditions={"rounds": 2}) as door:
        laptops = [await join(door, name) for name in ("ann", "bob", "cyd", "dee")]
        activity = await door.room.start("prisoners-dilemma", "blind")
        await everyone(laptops, "either a classmate or the model", "Round 1 of 2", send="1")
        await everyone(laptops, "Waiting for the other players")
        await asyncio.sleep(1.6)
        assert not any("Round 2" in laptop.screen for laptop in laptops), "the classmates must wait for the model too"
        thinking.set()
        await everyone(laptops, "Round 2 of 2", send="1")
        await everyone(laptops, "Who was your partner?", "all ", "$800")
        screens = {re.sub(r"\w+ · PIN|\d{5}", "", laptop.screen) for laptop in laptops}
        assert len(screens) == 1, "\n".join(screens)
        assert not any(b"language model" in laptop.raw or b"mock" in laptop.raw for laptop in laptops)
        await everyone(laptops, send="2")
        await everyone(laptops, "You guessed: model")
        activity.revealed = True
        await everyone(laptops, "2 of 4 guessed right", "p = 1.0000")
        assert sum("was the model. You guessed right." in laptop.screen for laptop in laptops) == 2
    assert cli("report", "last", "--json").json["guesses"]["by_partner"] == {"model": [2, 2], "classmate": [0, 2]}
    assert "cyd" not in "".join(cli("export", "last", "--format", form).out for form in ("csv", "jsonl", "md"))
    assert {row["nickname"] for row in cli.rows("last", "--nicknames")} == {"", "ann", "bob", "cyd", "dee"}


async def test_an_odd_number_a_dropout_and_a_dawdler_stall_nobody(server, cli, monkeypatch):
    monkeypatch.setattr(match, "RECONNECT_GRACE", 0)
    async with classroom(server, conditions={"rounds": 2}, timer=2) as door:
        keen, gone, idle = [await join(door, name) for name in ("keen", "gone", "idle")]
        activity = await door.room.start("prisoners-dilemma", "classmate")
        gone.connection.abort()
        await everyone([keen], "Round 1 of 2", send="1")
        await everyone([keen, idle], "You earned")
        await until(lambda: not activity.playing)
    assert {(row["source"], row["intervened"]) for row in cli.rows() if row["player"] == "stand-in"} == {
        ("simulated", "true")
    }
    assert cli("report", "last", "--json").cell["analysed"] == 0
    assert all(
        cause in cli("export", "last", "--format", "md").out
        for cause in ("time ran out", "not connected", "seat is empty")
    )


async def test_the_teachers_screen_runs_a_lesson(server, cli):
    async with classroom(server, "dictator") as door, Instructor(door, Pool()).run_test(size=(80, 24)) as pilot:
        teacher = User(pilot)
        ann, bob, eve = [await join(door, name) for name in ("ann", "bob", "eve")]
        await teacher.sees("labconsole", f"ssh -p {door.port}", "open-sesame", "3 students")
        await teacher.press("x")
        await teacher.enter("eve")
        await eve.sees("removed you")
        await teacher.press("a", "enter")
        await everyone([ann], "How much", send="30\r")
        await teacher.sees("✓ ann", "… bob", "1 of 2 have answered", "finished 2 of 2")
        assert ann.pin not in teacher.screen
        await teacher.press("r")
        await ann.sees("You chose 30", "█ class $30.00", "▒ model", "⣿ humans $25.86")
        await bob.sees("closed before you had finished")
        await teacher.press("b", "enter")
        await teacher.is_told("now compared with these 1")
        await teacher.press("w", "p", "m", "e", "enter", "enter")
        await everyone([ann, bob], "Watching: prisoners-dilemma", "sealed")
        await teacher.press("2")
        await everyone([ann, bob], "teacher", "Round 2 of 5")
    assert "students in a class" in cli("humans").out


async def test_everyone_gets_their_ccei(server):
    async with classroom(server, "budget-risk", {"rounds": 2}) as door:
        await door.room.start("budget-risk", "alone")
        late = await join(door, "late")
        for number in (1, 2):
            await everyone([late], f"Round {number} of 2", send="50\r")
        await late.sees("Your CCEI is 1.000")
        assert door.room.run.record(1, 1).status == "complete"


async def test_a_failing_model_is_stood_in_for_and_its_error_stays_with_the_teacher(server):
    server.respond = lambda request: error(500, "internal detail")
    async with classroom(server, conditions={"rounds": 1}, headless=True) as door:
        ann = await join(door, "ann")
        await everyone([ann], "Round 1 of 1", send="1")
        await ann.sees("You earned", "A stand-in made some")
        assert "internal detail" in door.room.notice
        assert b"internal" not in ann.raw


async def test_each_students_use_of_the_model_is_capped(server):
    server.respond = obedient
    async with classroom(server, conditions={"rounds": 1}, headless=True, max_requests=2) as door:
        ann = await join(door, "ann")
        await everyone([ann], "Round 1 of 1", send="1")
        await everyone([ann], "Enter plays again", send="\r")
        await everyone([ann], "Round 1 of 1", send="1")
        await everyone([ann], "used your share", send="\r")
        await asyncio.sleep(0.3)
        assert (len(server.requests), len(door.room.activity.matches)) == (2, 2)


@needs_openssh
def test_openssh_plays_a_blind_match_against_the_real_command(server, cli):
    with Terminal([*COMMAND, "serve", *server.flags, "--port", "0", "--set", "rounds=2"], (100, 30)) as teacher:
        teacher.sees("password:", "Press a")
        port, code = re.search(r"-p (\d+) .*password: +(\w+)", teacher.screen).groups()
        with Terminal([*SSH, "-p", port, "ann@127.0.0.1"]) as ann:
            ann.sees("password")
            ann.send(f"{code}\r")
            ann.sees("labconsole", "Welcome, ann")
            for keys, sign in (("a", "Type to filter"), ("\r", "How"), ("blind\r", "have answered")):
                teacher.send(keys)
                teacher.sees(sign)
            for sign in ("Round 1 of 2", "Round 2 of 2", "Who was your partner?"):
                ann.sees(sign)
                ann.send("2")
            ann.sees("You guessed: model")
            teacher.send("r")
            teacher.sees("1 of 1 guessed right")
            ann.sees("Your partner was the model")
            teacher.send("q")
            ann.sees("The class has ended")
            assert teacher.exit_status() == 0
            assert b"saved as run 1" in teacher.raw
    assert cli("report", "last", "--json").json["status"] == "complete"


@needs_openssh
def test_headless_with_openssh(server, cli):
    with Terminal(
        [
            *COMMAND,
            "serve",
            "--headless",
            "--game",
            "trust",
            *server.flags,
            "--port",
            "0",
            "--code",
            "abc",
            "--set",
            "rounds=1",
        ]
    ) as teacher:
        teacher.sees("Host key")
        address = ["-p", re.search(r"-p (\d+)", teacher.screen)[1], "ann@127.0.0.1"]
        with Terminal([*SSH, *address, "echo hello"]) as command:
            command.sees("password")
            command.send("abc\r")
            command.sees("exec request failed")
        with Terminal([*SSH, *address]) as ann:
            ann.sees("password")
            ann.send("abc\r")
            ann.sees("How much of your $100")
            ann.send("40\r")
            ann.sees("You earned", "Enter plays again")
        teacher.process.kill(signal.SIGINT)
        assert teacher.exit_status() == 130
        assert b"Traceback" not in teacher.raw
    assert [(row["player"], row["source"]) for row in cli.rows()] == [("student 1", "person"), ("mock", "model")]
