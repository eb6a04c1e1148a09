"""The figures on the projector, in the handout and in the attendance, worked out by hand."""

import csv
import io
import re

from support.classroom import classroom, everyone, phones, start, teaching
from support.runs import until


async def play(students, sign, moves):
    await everyone(students, sign)
    for student, move in zip(students, moves, strict=True):
        await student.answer(move)


def in_seat(doors, students, seat):
    return [each for each in students if doors.room.known(each.display["nickname"]).seat == seat]


async def test_the_beauty_contest_shows_its_target_and_winner_and_the_handout_names_nobody(server, cli, home):
    async with classroom(server, "beauty-contest") as doors, teaching(doors) as teacher:
        students = await phones(doors, "annabel", "bob", "cyd", "dee", "eve")
        await start(doors, "beauty-contest", "together", model_beside=False)
        await play(students, "number", (22, 33, 33, 50, 87))
        await everyone(students, "You earned")
        await teacher.press("r")
        await teacher.reads("the average was 45, so the target was 30. Closest: bob and cyd", "2 near 33 (1 step)")
    cli("report", 1, "--handout", "handout.html")
    handout = (home / "handout.html").read_text(encoding="utf-8")
    assert "target was 30" in handout
    assert "cyd" not in handout and "annabel" not in handout


async def test_what_bankers_returned_leaves_out_a_round_with_nothing_to_return(server, cli):
    async with classroom(server, "trust", {"rounds": 1}) as doors, teaching(doors) as teacher:
        students = await phones(doors, *"abcdef")
        await start(doors, "trust", "classmate", model_beside=False)
        await play(in_seat(doors, students, "investor"), "How much", (0, 20, 100))
        bankers = in_seat(doors, students, "banker")
        await until(lambda: sum(bool(banker.ask) for banker in bankers) == 2)
        for banker in [banker for banker in bankers if banker.ask]:
            await banker.answer(150 if "$300" in banker.ask["advice"] else 10)
        await everyone(students, "You earned")
        await teacher.press("r")
        await teacher.reads("33% (n = 2)", "sent back $1.33 for each $1 invested, and repaid 1 of 2")


async def test_a_move_that_was_forced_is_not_told_as_a_choice(server):
    async with classroom(server, "trust", {"rounds": 3}) as doors:
        students = await phones(doors, "ann", "bob")
        await start(doors, "trust", "classmate", model_beside=False)
        (investor,), (banker,) = (in_seat(doors, students, seat) for seat in ("investor", "banker"))
        await investor.answer(10)
        await banker.answer(6)
        for number in (2, 3):
            await play([investor], f"Round {number} of 3", [0])
        await banker.sees("You chose $6 (amount returned). In 2 rounds you had nothing to decide. You earned $24.")


async def test_an_average_that_holds_a_stand_ins_pick_says_so(server):
    async with classroom(server, "beauty-contest") as doors, teaching(doors) as teacher:
        ann, bob, _ = await phones(doors, "ann", "bob", "cyd")
        activity = await start(doors, "beauty-contest", "together", model_beside=False)
        await play([ann, bob], "number", (20, 40))
        activity.close_round()
        await ann.sees("You earned")
        await teacher.press("r")
        await teacher.reads("the average, counting 1 pick by a stand-in, was", "class mean 30.00 (n = 2)")


async def test_contributions_are_drawn_by_round_over_most_of_the_projector(server):
    async with classroom(server, "public-goods") as doors, teaching(doors) as teacher:
        students = await phones(doors, *"abcd")
        await start(doors, "public-goods", "classmate")
        for number, gifts in enumerate(((20, 20, 10, 10), (10, 10, 10, 10), (0, 0, 0, 8)), 1):
            await play(students, f"Round {number} of 3", gifts)
        await everyone(students, "You earned")
        await teacher.press("r")
        await teacher.reads("from $15.00 in round 1 to $2.00 in round 3 (n = 4)")
        await until(lambda: len(re.findall(r"^│ +(?:\$\d+┤|│)", teacher.screen, re.M)) >= 10, lambda: teacher.screen)
        await students[3].sees("Over 3 rounds you chose $9.33 on average (contribution). You earned $86.")


async def test_stand_ins_earn_nobody_attendance_a_place_or_the_draw(server, cli):
    async with classroom(server, conditions={"rounds": 2}) as doors, teaching(doors) as teacher:
        ann, bob = await phones(doors, "ann", "bob")
        activity = await start(doors, "prisoners-dilemma", "classmate", model_beside=False)
        await play([ann, bob], "Round 1 of 2", ("Push", "Pull"))
        await ann.sees("Round 2 of 2")
        await ann.answer("Push")
        activity.close_round()
        await bob.sees("You earned $700, not counting 1 round that a stand-in played for you")
        await phones(doors, "idle")
        await teacher.press("r")
        assert "Leaderboard" not in teacher.screen
        await teacher.press("t")
        await teacher.sees("Leaderboard", "1 bob", "$700")
        await bob.sees("You are number 1 of 2 so far, with $700.")
        await teacher.press("t", "p")
        await teacher.sees("Drawn to be paid")
        await teacher.press("p")
        await teacher.enter("yes")
        await everyone([ann, bob], "You were drawn to be paid")
        await teacher.press("p")
        await teacher.enter("yes")
        await teacher.is_told("nobody left to draw")
    rows = csv.DictReader(io.StringIO(cli("export", 1, "--format", "attendance").out))
    shown = ("nickname", "activities_played", "own_moves", "stand_in_moves", "drawn_to_pay", "earned")
    ann, *others = ([row[column] for column in shown] for row in rows)
    assert ann[:5] == ["ann", "1", "2", "0", "1"]
    assert others == [["bob", "1", "1", "1", "1", "700"], ["idle", "0", "0", "0", "", "0"]]


def test_only_a_class_has_attendance_and_a_handout(cli):
    cli("run", "dictator", "--model", "sim:random", "-n", 1)
    assert "not a class" in cli.refuses("export", 1, "--format", "attendance")
    assert "not a class" in cli.refuses("report", 1, "--handout", "handout.html")
