"""Lessons, treatments and votes."""

import asyncio
from collections import Counter
from pathlib import Path

import pytest

from labconsole.classroom import pace
from labconsole.classroom.voting import Poll
from labconsole.design.lessons import lesson_files, read_lesson
from labconsole.errors import UserError
from labconsole.games.spaces import Amount, Options
from labconsole.views.move import Input
from support.classroom import classroom, everyone, join, phones, play_along, start, teaching
from support.runs import until

ON_THE_PROJECTOR = {
    "fairness": ["Average amount given", "Accepted, of offers", "What bankers returned"],
    "cooperation": ["by round", "Return rate 0.3", "Return rate 0.8"],
    "human-or-machine": ["target", "Closest: s", "guessed right"],
}


async def play_by_vote(teacher, room):
    await until(lambda: room.watched)
    while teacher.run.status != "complete":
        await until(lambda: teacher.run.status == "complete" or (room.poll and len(room.poll.votes) == 30))
        if poll := room.poll:
            await teacher.press("greater_than_sign" if poll.choice else "1")
            await until(lambda: room.poll is not poll)
    await teacher.sees("go on")
    await teacher.press("n")
    await teacher.sees("2. The class's vote", "Round 5: class")


@pytest.mark.parametrize("name", ["cooperation", "fairness", "human-or-machine"])
async def test_one_key_takes_30_students_through_a_bundled_lesson(server, cli, monkeypatch, name):
    monkeypatch.setattr(pace, "BLIND_PAUSE", (0.01, 0.02))
    lesson, projected = read_lesson(name), []
    async with classroom(server, lesson=lesson) as doors, teaching(doors) as teacher:
        room, students = doors.room, await phones(doors, *(f"s{number}" for number in range(30)))
        playing = [asyncio.create_task(play_along(student, seed)) for seed, student in enumerate(students)]
        for number, step in enumerate(lesson.activity, 1):
            await teacher.press("n")
            await until(lambda: room.saved.steps_begun == number)  # noqa: B023
            if step.mode == "vote":
                await play_by_vote(teacher, room)
            else:
                await until(lambda: not room.activity.unfinished and all(m.over for m in room.activity.matches))
                await teacher.press("n")
                await everyone(students, "Results: ", "You ")
            while not room.showing.discussing:
                projected.append(teacher.prose)
                await teacher.press("n")
            await teacher.reads(step.questions[0][:40])
        await teacher.sees("That was the last activity")
        for task in playing:
            task.cancel()
        assert room.shared.notice == ""
    assert [phrase for phrase in ON_THE_PROJECTOR[name] if phrase not in "".join(projected)] == [], projected
    assert {cell["dropped"] for cell in cli("report", 1, "--json").json["cells"]} == {0}


def test_the_bundled_lessons_are_listed_and_checked(cli):
    assert list(lesson_files()) == sorted(ON_THE_PROJECTOR)
    assert all(name in cli("lessons").out for name in ON_THE_PROJECTOR)
    assert "0.3 or 0.8" in " ".join(cli("lessons", "cooperation").out.split())


def test_the_manuals_lesson_is_one(cli, write):
    page = (Path(__file__).parents[2] / "docs/teaching.md").read_text(encoding="utf-8")
    assert "0.1 or 0.9" in " ".join(
        cli("lessons", write("mine.toml", page.split("```toml")[1].split("```")[0])).out.split()
    )


async def test_a_questionnaire_gives_each_student_their_scores(server, items):
    async with classroom(server, "big-five", {"items": str(items)}, headless=True) as doors:
        ann = await join(doors, "ann")
        student = doors.room.known("ann")
        for _ in range(50):
            await until(lambda: student.turn)
            doors.room.activity.move(student, "3")
        await ann.sees("Extraversion: 30.")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('title = "Empty"', "a lesson needs activities"),
        ("[[activity]]\ngame = dictator", "line 2"),
        ('[[activity]]\nmode = "alone"', "game"),
        ('[[activity]]\ngame = "dictater"', "dictator"),
        ('[[activity]]\ngame = "trust"\nmode = "classmates"', "classmate"),
        ('[[activity]]\ngame = "dictator"\nmode = "blind"', "cannot be played as `blind`"),
        ('[[activity]]\ngame = "trust"\nmode = "blind"\nset.chat = 1', "A blind match has no chat"),
        ('[[activity]]\ngame = "trust"\n[[activity]]\ngame = "trust"\nset.round = 2', "activity 2"),
        ('[[activity]]\ngame = "dictator"\nset.endowment = [1, 2, 3, 4, 5]', "4 treatments at most"),
        ('[[activity]]\ngame = "trust"\nmode = "blind"\nset.rounds = "2, 3"', "give each setting one value"),
        ('[[activity]]\ngame = "dictator"\nqestions = []', "questions"),
    ],
)
def test_a_faulty_lesson_is_refused_with_its_cause(cli, write, text, cause):
    assert cause in cli.refuses("lessons", write("mine.toml", text))


async def test_two_values_divide_the_class_and_each_student_is_told_their_own(server, cli):
    async with classroom(server, "public-goods", {"rounds": 1, "return_rate": [0.3, 0.8]}) as doors:
        students = await phones(doors, *"abcdefgh")
        await start(doors, "public-goods", "classmate")
        for student in students:
            await student.sees("How much")
            await student.answer(20 if "80%" in student.display["rules"] else 10)
        await everyone(students, "You earned")
        assert Counter(student.display["result"] for student in students) == {
            "You chose $20 (contribution). You earned $64.": 4,
            "You chose $10 (contribution). You earned $22.": 4,
        }
        async with teaching(doors, (140, 40)) as teacher:
            await teacher.press("r")
            await teacher.sees("Return rate 0.3", "Return rate 0.8", "class mean $10.00", "class mean $20.00")
        assert len({(slide.shape.axis.low, slide.shape.axis.high) for slide in doors.room.showing.deck[-1]}) == 1
        assert doors.room.showing.tabs[-1] == "Earnings"
    cells = cli("report", 1, "--json").json["cells"][:2]
    assert [(cell["conditions"]["return_rate"], cell["n"], cell["mean"]) for cell in cells] == [
        (0.3, 4, 10),
        (0.8, 4, 20),
    ]


async def test_students_at_their_own_pace_are_divided_too(server):
    async with classroom(server, "dictator", {"endowment": [10, 50]}, headless=True) as doors:
        students = await phones(doors, *"abcd")
        await everyone(students, "How much")
        assert sorted("$50" in student.display["rules"] for student in students) == [False, False, True, True]


async def test_the_teacher_sets_a_parameter_and_puts_two_activities_side_by_side(server):
    async with classroom(server, "dictator") as doors, teaching(doors, (140, 40)) as teacher:
        (ann,) = await phones(doors, "ann")
        await start(doors, "dictator", "alone")
        await ann.answer(40)
        await teacher.press("r", "a", "enter")
        await teacher.sees("How to play dictator")
        await teacher.enter("endowment")
        await teacher.sees("dictator: endowment")
        await teacher.enter("20")
        await teacher.sees("now 20")
        await teacher.press("enter")
        await ann.sees("$20")
        await ann.answer(5)
        await teacher.press("r", "s", "enter")
        await teacher.sees("1. endowment 100", "2. endowment 20", "class mean $40.00", "class mean $5.00")
        await teacher.press("g", "enter")
        await ann.sees("You chose $40")


async def test_chat_is_off_unless_it_is_turned_on_and_never_in_a_blind_match(server):
    async with classroom(server, "price-competition") as doors:
        await phones(doors, "ann", "bob")
        assert not (await start(doors, "price-competition", "classmate")).cells[0].conditions.get("chat")
        with pytest.raises(UserError, match="A blind match has no chat"):
            await start(doors, "price-competition", "blind", chat=1)


async def test_the_class_votes_on_the_teachers_move_and_never_sees_the_models_sealed_one(server, cli, write):
    server.respond = lambda request: "My secret plan. [[Push]]"
    lesson = read_lesson(write("vote.toml", '[[activity]]\ngame = "prisoners-dilemma"\nmode = "vote"\nset.rounds = 1'))
    async with classroom(server, lesson=lesson) as doors, teaching(doors) as teacher:
        (ann, bob), cyd = await phones(doors, "ann", "bob"), await join(doors, "cyd")
        await teacher.press("n")
        await teacher.sees("sealed", "no votes yet")
        await ann.answer("Push")
        await bob.answer("Pull")
        await teacher.sees("Push 1 · Pull 1")
        await teacher.press("greater_than_sign")
        await teacher.is_told("The vote is tied")
        await everyone([cyd], "Vote on the teacher's move", send="2")
        await teacher.sees("Push 1 · Pull 2", "plays Pull")
        assert "secret" not in str(ann.received) + cyd.raw.decode()
        assert not ann.display["score"]
        await teacher.press("greater_than_sign")
        await ann.sees("$700", "My secret plan")
    assert [row["value"] for row in cli.rows(2) if row["source"] == "person"] == ["pull"]


async def test_a_vote_that_is_left_before_its_first_round_breaks_no_screen(server, write):
    lesson = read_lesson(write("vote.toml", '[[activity]]\ngame = "trust"\nmode = "vote"'))
    async with classroom(server, lesson=lesson) as doors, teaching(doors) as teacher:
        students = [*await phones(doors, "ann"), await join(doors, "bob")]
        await teacher.press("n")
        await everyone(students, "Vote on the teacher's move")
        teacher.app.pop_screen()
        await everyone([teacher, *students], "No round has been played.")


@pytest.mark.parametrize(
    ("space", "votes", "choice"),
    [(Options(("Stag", "Hare")), ["1", "2", "2"], "hare"), (Amount(100), ["90", "10", "35", "40"], 35)],
)
def test_a_vote_goes_to_the_commonest_option_or_the_lower_median(space, votes, choice):
    poll = Poll(1, "", Input(space))
    for typed in votes:
        poll.vote(type("Voter", (), {"removed": False})(), typed)
    assert poll.choice == choice
