"""No single key of the teacher's shuts a student out."""

import pytest

from support.classroom import classroom, everyone, phone, phones, start, teaching
from support.runs import until


@pytest.mark.parametrize(
    ("mode", "keys", "question"),
    [
        ("alone", ["r"], "Reveal already?"),
        ("alone", ["c"], "End the activity?"),
        ("classmate", ["c"], "Close the round?"),
        ("classmate", ["a"], "Start another activity?"),
        ("classmate", ["x", "enter"], "Remove ann?"),
    ],
)
async def test_a_stray_key_and_an_enter_change_nothing(server, mode, keys, question):
    async with classroom(server) as doors, teaching(doors) as teacher:
        students = await phones(doors, "ann", "bob")
        activity = await start(doors, "prisoners-dilemma", mode)
        await teacher.sees("… ann")
        await teacher.press(*keys)
        await teacher.sees(question)
        await teacher.press("enter")
        await until(lambda: len(teacher.app.screen_stack) == 1)
        assert (doors.room.activity, activity.closed) == (activity, False)
        for student in students:
            await student.sees("Round 1 of 5")
            await student.answer("Push")


async def test_quitting_is_confirmed_after_a_reveal_and_inside_the_console(server):
    async with classroom(server, "dictator") as doors, teaching(doors) as teacher:
        (ann,) = await phones(doors, "ann")
        await start(doors, "dictator", "alone")
        await ann.answer(10)
        await teacher.press("r")
        await ann.sees("Results")
        await teacher.press("q")
        await teacher.sees("End the class?", "1 student will be disconnected")
        await teacher.press("escape", "w", "q")
        await teacher.sees("End the class?", "To leave only this screen")
        await teacher.press("enter")
        await until(lambda: "End the class?" not in teacher.screen)
        assert teacher.app.is_running and not ann.reading.done()


async def test_a_removal_is_undone(server):
    async with classroom(server) as doors, teaching(doors) as teacher:
        ann, bob = await phones(doors, "ann", "bob")
        await teacher.sees("2 students")
        await teacher.press("x")
        await teacher.enter("bob")
        await teacher.sees("Remove bob?")
        await teacher.enter("yes")
        await bob.sees("removed you")
        await teacher.press("u", "enter")
        await teacher.is_told("bob can join again")
        await everyone([ann, await phone(doors, "bob", pin=bob.display["pin"])], "You are in")
