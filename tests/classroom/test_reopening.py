"""A class that is killed, or cut off, goes on where it was."""

import asyncio
import json
import shutil
import signal
from pathlib import Path

import pytest

from labconsole import paths
from labconsole.classroom.saved import saved_room
from labconsole.runs.database import Database
from labconsole.runs.run import Run
from support.classroom import CODE, classroom, dial, everyone, on_screen, phone, phones, ports_of, serving, start
from support.runs import until

LESSON = """\
[[activity]]
game = "dictator"

[[activity]]
game = "public-goods"
mode = "together"
set = { rounds = 2 }
"""


async def test_a_kill_in_mid_round_loses_no_move_no_pin_and_no_place_in_the_lesson(server, cli, write):
    with serving("--lesson", write("mine.toml", LESSON), *server.flags, "--port", 0, "--code", CODE) as teacher:
        port, _ = await ports_of(teacher)
        students = [await dial(port, type="join", nickname=name, code=CODE) for name in ("ann", "bob", "cyd")]
        await on_screen(teacher, "3 students", send="n")
        for student in students:
            await student.answer(50)
        await on_screen(teacher, "3 of 3 have answered", send="k")
        await on_screen(teacher, "Go to an activity", send="\r")
        for student, gift in zip(students, (3, 6, 9), strict=True):
            await student.sees("Round 1 of 2")
            await student.answer(gift)
        await students[0].sees("Round 2 of 2")
        await students[0].answer(17)
        teacher.process.kill(signal.SIGKILL)
        await until(lambda: all(student.reading.done() for student in students))

    with serving("--resume", 1) as teacher:
        await on_screen(teacher, CODE, "2 of 3 still to move", "The class was reopened")
        ann, bob = [await dial(port, type="return", token=student.token) for student in students[:2]]
        cyd = await dial(port, type="join", nickname="cyd", code=CODE, pin=students[2].display["pin"])
        await ann.sees("You chose $17")
        assert (ann.ask, bob.display["text"]) == (None, students[1].display["text"])
        await bob.answer(1)
        await cyd.answer(2)
        await everyone([ann, bob, cyd], "You earned")
        await on_screen(teacher, "3 of 3 have finished", send="g")
        await on_screen(teacher, "1. dictator", send="\r")
        await on_screen(teacher, "the class $50.00", send="q")
        await on_screen(teacher, "End the class?", send="\r")
        await ann.sees("The class has ended")
        assert teacher.exit_status() == 0
    given = [row for row in cli.rows(1, "--nicknames") if row["nickname"] and row["game"] == "public-goods"]
    assert sorted((row["nickname"], row["round"], row["value"], row["counted"]) for row in given) == [
        ("ann", "1", "3", "true"),
        ("ann", "2", "17", "true"),
        ("bob", "1", "6", "true"),
        ("bob", "2", "1", "true"),
        ("cyd", "1", "9", "true"),
        ("cyd", "2", "2", "true"),
    ]
    assert cli("report", 1, "--json").json["status"] == "complete"


async def test_a_vote_that_is_killed_comes_back_and_keeps_its_number(server, cli, write, home):
    server.respond = lambda request: "[[Push]]" if "Push" in str(request.body) else "[[$40]]"
    steps = '[[activity]]\ngame = "prisoners-dilemma"\nmode = "vote"\nset.rounds = 2\nquestion = "Why?"\n'
    lesson = write("mine.toml", f'{steps}[[activity]]\ngame = "dictator"')
    with serving("--lesson", lesson, *server.flags, "--port", 0, "--code", CODE) as teacher:
        port, _ = await ports_of(teacher)
        ann = await dial(port, type="join", nickname="ann", code=CODE)
        await on_screen(teacher, "1 student", send="n")
        await ann.answer("Pull")
        await on_screen(teacher, "plays Pull", send=">")
        await on_screen(teacher, "Round 2 of 2", "sealed")
        teacher.process.kill(signal.SIGKILL)
        await until(ann.reading.done)
    cli("report", 1, "--handout", "early.html")
    assert "Round 2" not in (home / "early.html").read_text(encoding="utf-8")

    with serving("--resume", 1) as teacher:
        await on_screen(teacher, "c continue", send="c")
        ann = await dial(port, type="return", token=ann.token)
        await ann.answer("Push")
        await on_screen(teacher, "plays Push", send=">")
        await on_screen(teacher, "go on", send="n")
        await on_screen(teacher, "1. The class's vote", "The class earned $1,100 and the model $400", send="n")
        await on_screen(teacher, "1. Why?", send="n")
        await ann.sees("How much")
        await ann.answer(30)
        await on_screen(teacher, "1 of 1 have answered", send="n")
        await on_screen(teacher, "2. Dictator", send="q")
        await on_screen(teacher, "End the class?", send="\r")
        assert await asyncio.to_thread(teacher.exit_status) == 0
    assert cli("report", 1, "--handout", "handout.html").out == ""
    handout = (home / "handout.html").read_text(encoding="utf-8")
    assert all(said in handout for said in ("Round 1: class Pull, model Push.", "Why?", "2. Dictator"))


async def test_a_removal_a_lock_and_a_reveal_outlast_the_class(server):
    async with classroom(server, "dictator") as doors:
        ann, eve = await phones(doors, "ann", "eve")
        await start(doors, "dictator", "alone")
        await ann.answer(20)
        doors.room.remove(doors.room.known("eve"))
        doors.room.saved.locked = True
        doors.room.save()
        await doors.room.reveal()
        doors.cut_off = True
    await ann.sees("The class was interrupted")
    async with classroom(server, "dictator", resumed=1) as doors:
        await (await dial(doors.web.port, type="return", token=ann.token)).sees("Results", "You chose $20")
        await (await dial(doors.web.port, type="return", token=eve.token)).sees("removed this nickname")
        await (await phones(doors, "new"))[0].sees("closed the class to newcomers")


async def test_a_class_that_was_saved_in_format_4_is_reopened(server):
    paths.default_database().parent.mkdir(exist_ok=True)
    shutil.copy(Path(__file__).parents[1] / "formats/4.db", paths.default_database())
    with Database(paths.default_database()) as database:
        assert saved_room(Run(database, 1)).settings.lesson.title == "Fairness"
    async with classroom(server, "dictator", resumed=1) as doors:
        ann, bob = await phone(doors, "ann", pin="98209"), await phone(doors, "bob", pin="28074")
        await ann.sees("You chose Pull")
        await bob.answer("Pull")
        await bob.sees("You earned $1,000")


async def test_no_export_or_report_holds_a_pin_a_token_or_the_code(server, cli, home):
    async with classroom(server, "dictator") as doors:
        (ann,) = await phones(doors, "ann")
        doors.room.known("ann").enrolment.pin = "pin-of-ann"
        await start(doors, "dictator", "alone")
        await ann.answer(20)
        await doors.room.reveal()
        doors.room.draw_to_pay()
    written = [cli("export", 1, "--format", form).out for form in ("csv", "jsonl", "md", "attendance")]
    written.append(json.dumps(cli("report", 1, "--json", "--html", "r.html", "--handout", "h.html").json))
    written += [(home / name).read_text(encoding="utf-8") for name in ("r.html", "h.html")]
    assert not [secret for secret in ("pin-of-ann", ann.token, CODE) if secret in "".join(written)]


@pytest.mark.parametrize(("run", "cause"), [("1", "Run 1 is not a class"), ("7", "no run")])
def test_only_a_class_is_reopened(cli, run, cause):
    cli("run", "dictator", "--model", "sim:random", "-n", 1)
    assert cause in cli.refuses("serve", "--headless", "--resume", run)
