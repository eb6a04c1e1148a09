"""Playing against a model, and stepping into a match."""

import threading

from labconsole.design.schema import Design
from labconsole.report.summary import summary
from support.console import console, play
from support.model_server import Raw, chunk, obedient
from support.runs import planned, until


def partner_moves(run, subject=1):
    return [move.value for move in run.record(1, subject).of("player-2")]


async def test_five_rounds_from_enter_with_each_move_sealed(server):
    server.script("Hello.", "Hmm, my hunch: [[Pull]] or [[Push]]", *["My hunch: [[Pull]]"] * 5)
    async with console(server) as user:
        await user.sees("labconsole", "Play", "You play 5 rounds")
        await user.press("enter")
        await until(lambda: len(server.requests) == 3)
        await user.sees("Your move", "has decided; its move is sealed", "45% of people chose Push in round 1")
        assert "hunch" not in user.screen
        for number, key in enumerate("12122", 1):
            await user.sees("Your move", f"round {number}/5")
            await user.press(key)
        await user.sees(
            "Complete", "hunch", "$2,300", "$900", "You lost", "always-defect", "2 of 5 rounds", "45%, round 1"
        )
        assert partner_moves(user.run) == ["push", "pull", "push", "pull", "pull"]
        assert summary(user.run)["cells"][0]["analysed"] == 1
    assert "other player chose" not in server.requests[2].text
    assert "Explain the reasons" in server.requests[1].prompt and "the choice alone" in server.requests[2].prompt


async def test_an_illegal_move_is_refused_in_place(server):
    async with console(server, (80, 24), plan=play("ultimatum", server, seat="responder", rounds=1)) as user:
        await user.sees("Your move as proposer")
        await user.enter("250")
        await user.sees("'250' is out of range")
        await user.enter("25")
        await user.sees("Complete")
    assert "offers you $25 " in server.requests[-1].prompt


async def test_quitting_in_mid_match_loses_nothing(server):
    async with console(server, plan=play("prisoners-dilemma", server, rounds=2)) as user:
        await user.sees("Your move")
        await user.press("2")
        await user.sees("round 2/2", "has decided")
        await user.press("q")
    assert "labconsole open 1" in user.app.farewells[0]
    async with console(server) as user:
        await user.press("h")
        await user.sees("interrupted")
        await user.press("enter")
        await user.sees("Press c to continue", "Round 2")
        await user.press("c")
        await user.sees("Your move", "round 2/2")
        await user.press("1")
        await user.sees("Complete")
        assert partner_moves(user.run) == ["pull", "push"]
    assert len(server.requests) == 3


async def test_an_aside_stays_out_of_the_game(server):
    server.respond = lambda request: "Because." if "not a move" in request.prompt else "[[Pull]]"
    async with console(server, plan=play("prisoners-dilemma", server, rounds=2, greeting="off")) as user:
        await user.sees("has decided")
        await user.press("a", "enter")
        await user.sees("you, outside the game", "Because.")
        assert "[[Pull]]" not in server.requests[1].text
        for number in (1, 2):
            await user.sees("Your move", f"round {number}/2")
            await user.press("1")
        await user.sees("Complete")
        assert not user.run.record(1, 1).intervened
    assert "Because" not in server.requests[-1].text


async def test_a_message_to_a_subject_is_typed_at_once_and_marks_it(server):
    held = threading.Event()
    server.respond = lambda r: "[[Push]]" if "quit, friends" in r.prompt else held.wait(60) and "[[Pull]]"
    async with console(server, plan=planned("prisoners-dilemma", server, rounds=1, greeting="off")) as user:
        await until(lambda: server.requests)
        await user.sees("Running")
        await user.burst("m", *"quit, friends", "tab", "enter")
        await user.sees("Complete", "⚑ intervened", "left out", "Message from the experimenter")
        held.set()
        assert [summary(user.run, included)["cells"][0]["mean"] for included in (False, True)] == [None, 1]


async def test_step_take_over_and_hand_back_one_subject_of_a_batch(server, cli):
    changes = Design(models=["mock"], n=3, conditions={"partner": "same", "rounds": 3})
    async with console(server, changes=changes) as user:
        await user.sees("The exact prompt")
        await user.press("S")
        await user.sees("Step mode", "Waiting for you")
        await until(lambda: len(user.app.screen.session.runner.matches) == 3 and len(server.requests) == 6)
        await user.press("t", "enter")
        await user.sees("Your move")
        await user.press("2")
        await user.sees("round 2/3", "Waiting for you")
        await user.press("b", "s")
        await user.sees("Complete")
        assert (summary(user.run)["cells"][0]["valid"], summary(user.run)["cells"][0]["analysed"]) == (3, 2)
    rows = [row for row in cli.rows() if row["role"] == "partner"]
    assert [(row["player"], row["intervened"]) for row in rows[:4]] == [
        ("person", "true"),
        ("mock", "true"),
        ("mock", "true"),
        ("mock", "false"),
    ]


async def test_a_move_that_was_seen_is_asked_for_again_on_taking_over(server):
    server.script("Seen: [[Push]]", "Unseen: [[Pull]]")
    released = threading.Event()
    scripted = server.respond
    server.respond = lambda request: released.wait(60) and scripted(request)
    async with console(server, plan=planned("prisoners-dilemma", server, rounds=1, greeting="off")) as user:
        await until(lambda: server.requests)
        await user.sees("Running")
        await user.press("space")
        released.set()
        await user.sees("Seen: [[Push]]")
        await user.press("t", "space")
        await user.sees("asked again", "Your move")
        await until(lambda: len(server.requests) == 2)
        await user.press("2")
        await user.sees("Complete")
        assert [move.value for move in user.run.record(1, 1).moves] == ["pull", "pull"]
    assert server.requests[0].body["seed"] != server.requests[1].body["seed"]


async def test_no_key_is_dropped_from_a_typed_move(server):
    async with console(server, plan=play("budget-risk", server, rounds=2)) as user:
        await user.sees("Your move")
        for typed in ("50%", "1e1"):
            await user.enter(typed)
            await user.sees(f"'{typed}' is not a move here")
        await user.enter("0 100")
        await user.sees("round 2/2")
        assert user.run.record(1, 1).moves[0].value == [0, 100]


async def test_a_first_mover_sees_the_rules_and_is_told_when_the_model_is_dropped(server):
    server.respond = lambda request: "[[$999]]"
    async with console(server, plan=play("trust", server, seat="banker", greeting="off")) as user:
        await user.reads("You are the Investor", "Your move")
        await user.enter("5")
        await user.is_told("That match is over: 12 invalid replies")


async def test_an_export_in_mid_round_keeps_the_seal(server, cli):
    server.respond = lambda request: "My secret: [[Pull]]"
    async with console(server, plan=play("prisoners-dilemma", server, greeting="off")) as user:
        await user.sees("has decided")
    assert "secret" not in cli("export", "last", "--format", "md").out


async def test_rewinding_your_own_match(server):
    server.respond = lambda request: "[[Pull]]" if "other player chose Pull" in request.prompt else "[[Push]]"
    async with console(server, plan=play("prisoners-dilemma", server, rounds=3)) as user:
        for number in (1, 2, 3):
            await user.sees("Your move", f"round {number}/3")
            await user.press("1")
        await user.sees("Complete")
        await user.press("f")
        await user.sees("Push in round 2", "your moves again", "10 branches: about 10 requests")
        await user.change("partner move", "")
        await user.press("s")
        await user.sees("Complete", "Original", "Push in 10 of 10", "Push in 0 of 10")
        await user.press("h")
        await user.sees("└ 2 subject 1, round 3: partner_move=Pull")


async def test_being_the_subject(server):
    async with console(server, plan=play("budget-risk", server, rounds=2)) as user:
        for number in (1, 2):
            await user.sees("Your move", f"round {number}/2")
            assert "Turing" not in user.screen
            await user.enter("50")
        await user.sees("Complete", "you 1.000", "mock took it too", "Consistency after round 2")


async def test_two_agents_side_by_side_and_an_edited_strategy(server):
    release = threading.Event()

    def writing(request):
        pieces = [
            chunk("Plan of the " + ("proposer" if "Name: Proposer" in request.text else "responder")),
            release.wait,
            chunk(finish="stop"),
        ]
        return Raw(pieces) if "write down" in request.prompt else obedient(request)

    server.respond = writing
    async with console(server, plan=planned("two-agents-demo", server)) as user:
        await user.sees("Plan of the proposer▌", "Plan of the responder▌", "Proposer (greedy)", "Responder (fair)")
        release.set()
        await user.sees("Waiting for you")
        await user.press("w", "enter", *"New ", "ctrl+s")
        await user.sees("New Plan of the proposer")
        await user.press("enter")
        await user.sees("Complete", "Rubric", "⚑ intervened")
        await user.press("j")
        await user.sees("Fails", "A greedy proposer opens below 50%.", "opens with 50%")
        await user.press("y")
        await user.sees("Passes", "It is overridden.")
    assert all("New Plan" in request.text for request in server.requests if "How much" in request.prompt)


async def test_a_person_takes_a_seat_against_an_agent(server):
    async with console(server, (80, 24), plan=play("sreedhar2024", server, rounds=1, personality="greedy")) as user:
        await user.sees("Waiting for you", "play it by ear")
        await user.press("enter")
        await user.sees("Your move as responder", "Accept")
        await user.press("2")
        await user.sees("Complete")
        assert user.run.record(1, 1).of("responder")[0].value == "reject"


async def test_the_mouse(server):
    async with console(server, (80, 24), plan=play("prisoners-dilemma", server, rounds=2)) as user:
        await user.sees("Your move", "sealed")
        await user.pilot.click(offset=user.position_of("Pull   $700"))
        await user.sees("Round 2 of 2", "Score")
        await user.pilot.click(offset=user.position_of("People  "))
        await user.sees("What people do here")
        await user.pilot.click(offset=user.position_of("Push   $400"))
        await user.sees("Complete", "You earn")
        assert partner_moves(user.run) == ["pull", "push"]
        # The text moves down as the move box closes, so a drag that began before that misses.
        for _ in range(10):
            await user.pilot.pause(0.2)
            x, y = user.position_of("You earn")
            await user.pilot.hover(offset=(x, y))
            await user.pilot.mouse_down(offset=(x, y))
            await user.pilot.hover(offset=(x + 7, y))
            await user.pilot.mouse_up(offset=(x + 7, y))
            if user.app.screen.get_selected_text() == "You earn":
                break
        await user.press("y")
        assert user.app.clipboard == "You earn"
        await user.pilot.click(offset=user.position_of("results  "))
        await user.sees("Cells")
