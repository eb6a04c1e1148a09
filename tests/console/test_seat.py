"""A match from the person's own seat: what they see, what they type, and the card at its end."""

import re
import threading

import pytest
from textual import events

from labconsole.design.catalog import Catalog
from labconsole.design.entry import plan_for_play
from labconsole.design.schema import Design
from labconsole.engine.fork import Branching, fork
from labconsole.errors import UserError
from labconsole.humans.baselines import bundled_baseline
from labconsole.models.pool import Pool
from labconsole.report.summary import summary
from labconsole.tui.screens.play import PlayScreen
from support.console import console, play
from support.model_server import Raw, chunk, obedient
from support.runs import until

DILEMMA = "prisoners-dilemma"


def talkative(request):
    """It answers talk in words, and cooperates once it has been spoken to."""
    if "says to you" in request.prompt:
        return "Once more, then."
    return "[[Push]]" if "Peace?" in request.text else "[[Pull]]"


async def finish(user, keys):
    for number, key in enumerate(keys, 1):
        await user.sees("Your move", f"Round {number} of")
        await user.press(key)
    await user.sees("Complete", "Match over")


async def test_the_rules_show_and_a_move_is_taken_while_the_model_loads(server, monkeypatch):
    loaded, connect = threading.Event(), Pool.connect

    async def slowly(pool, endpoint, notify):
        notify("Downloading it: 40%, 9 s left")
        await until(loaded.is_set)
        return await connect(pool, endpoint, notify)

    monkeypatch.setattr(Pool, "connect", slowly)
    async with console(server, (80, 24), plan=play(DILEMMA, server, rounds=2)) as user:
        await user.sees("You play 2 rounds", "$700 if they Push", "█████░░░░░░░ Downloading it: 40%")
        await user.press("2")
        await user.sees("You chose Pull. Waiting for the model to start")
        assert not server.requests
        loaded.set()
        await user.sees("Round 2 of 2")
        assert [move.value for move in user.run.record(1, 1).of("player-2")] == ["pull"]


async def test_its_reasons_are_sealed_until_your_move_and_then_stream(server):
    rest = threading.Event()
    server.script(Raw([chunk("My **hunch** is"), rest.wait, chunk(" [[Pull]]"), chunk(finish="stop")]))
    async with console(server, plan=play(DILEMMA, server, rounds=1, greeting="off")) as user:
        await until(lambda: (match := user.app.screen.following.match) and any(r.text for r in match.live.values()))
        await user.sees("deciding too, sealed")
        assert "hunch" not in user.screen
        await user.press("1")
        await user.sees("My hunch is▌", "You chose Push")
        rest.set()
        await user.sees("You earn $0 · the model $700")
        assert "Answer Push or Pull" not in user.screen
        await user.press("equals_sign")
        await user.sees("My **hunch** is [[Pull]]")
        await user.press("l")
        await user.sees("Answer Push or Pull")
        await user.press("l")
        await user.sees("Match over")


async def test_reasons_that_could_tell_a_private_value_wait_for_the_end(server):
    server.respond = lambda request: "My value is secret. [[$7]]"
    async with console(server, plan=play("first-price-auction", server, rounds=2, greeting="off")) as user:
        for number in (1, 2):
            await user.sees("Your move", f"Round {number} of 2", "reasons show at the end")
            assert "is secret" not in user.screen
            await user.enter("5")
        await user.sees("Match over", "My value is secret")


async def test_the_model_answers_talk_and_the_results_keep_the_match(server, cli):
    server.respond = talkative
    async with console(server, plan=play(DILEMMA, server, rounds=2, greeting="off")) as user:
        await user.sees("has decided")
        await user.burst("m", *"Peace? quit fighting", "enter")
        await user.sees("Peace? quit fighting", "Once more, then.", "has decided")
        await user.press("tab")
        await finish(user, "11")
        await user.reads("You talked, which those people could not")
        cell = summary(user.run)["cells"][0]
        assert (cell["analysed"], cell["intervened"], cell["mean"]) == (1, 0, 1)
    roles = [message["role"] for message in server.requests[-1].body["messages"]]
    assert roles == ["system", "user", "assistant", "user", "assistant", "user"]
    assert "[[Pull]]" not in server.requests[1].text
    assert "do not give your decision yet" in server.requests[1].prompt
    assert "What do you choose?" in server.requests[2].prompt
    said = {row["player"]: row["messages"] for row in cli.rows() if row["round"] == "1"}
    assert said == {"person": "Peace? quit fighting", "mock": "Once more, then."}
    assert "you talked to the model in 1 match" in " ".join(cli("report", "last").out.split())


async def test_talk_cannot_take_back_a_move_that_you_have_seen(server):
    rest = threading.Event()
    first = Raw([chunk("I will [[Pull]]"), rest.wait, chunk(finish="stop")])
    server.respond = lambda request: first if request.number == 1 else talkative(request)
    async with console(server, plan=play(DILEMMA, server, rounds=2, greeting="off")) as user:
        await user.sees("Your move", "round 1/2")
        await user.press("1")
        await user.sees("I will [[Pull]]▌")
        await user.burst(*"Peace?", "enter")
        await user.sees("to be sent after its move")
        rest.set()
        await user.sees("Once more, then.", "Round 2 of 2", "has decided")
        await user.press("1", "enter")
        await user.sees("Match over")
        assert [move.value for move in user.run.record(1, 1).of("player-1")] == ["pull", "push"]
    assert "In round 1 you chose Pull" in server.requests[1].prompt


async def test_talk_before_the_models_first_question_brings_the_rules(server):
    server.respond = lambda request: (
        "Try me." if "says to you" in request.prompt and request.number == 1 else "[[Accept]]"
    )
    plan = play("ultimatum", server, seat="responder", rounds=1, greeting="off")
    async with console(server, plan=plan) as user:
        await user.sees("Your move")
        await until(lambda: user.app.screen.following.match)
        await user.burst("tab", *"Take 10?", "enter")
        await user.sees("Try me.")
        await user.enter("10")
        await user.sees("You won: you earned $90, and mock $10")
    assert "You are the Responder" in server.requests[0].prompt
    assert [message["role"] for message in server.requests[1].body["messages"]] == [
        "system",
        "user",
        "assistant",
        "user",
    ]


async def test_talk_that_was_not_answered_is_answered_on_continuing(server):
    answer = threading.Event()
    server.respond = lambda request: ("says to you" not in request.prompt or answer.wait(60)) and talkative(request)
    async with console(server, plan=play(DILEMMA, server, rounds=1, greeting="off")) as user:
        await user.sees("has decided")
        await user.burst("m", *"Peace?", "enter")
        await until(lambda: len(server.requests) == 2)
    answer.set()
    async with console(server) as user:
        await user.sees("UNFINISHED", "Continue: mock")
        await user.press("enter")
        await user.sees("Peace?", "Once more, then.", "has decided")
        await finish(user, "1")
        assert [move.value for move in user.run.record(1, 1).moves] == ["push", "push"]


async def test_letters_go_to_the_amount_box_and_start_nothing(server):
    async with console(server, plan=play("ultimatum", server, seat="responder", greeting="off")) as user:
        await user.sees("Your move")
        await user.burst(*"fifty", "enter")
        await user.sees("'fifty' is not a move here", "ctrl+q quit")
        assert isinstance(user.app.screen, PlayScreen)
        assert len(user.run.database.runs()) == 1
        user.app.screen.post_message(events.Paste("$25\n"))
        await user.sees("If accepted, you get $75 and they get $25")
        await user.press("escape", "escape", "l")
        await user.sees("Transcript")


async def test_an_amount_entered_too_early_does_not_join_the_next(server):
    move = threading.Event()
    server.respond = lambda request: move.wait(60) and "[[$40]]"
    async with console(server, plan=play("trust", server, rounds=1, greeting="off")) as user:
        await user.sees("Their move")
        await user.enter("5")
        await user.sees("not your turn yet")
        move.set()
        await user.sees("Your move")
        await user.press("5")
        await user.sees("You end with $115 · the investor with $65")


@pytest.mark.parametrize(
    ("game", "settings", "typed", "previewed"),
    [
        ("dictator", {}, "30", "You keep $70 · the recipient gets $30"),
        ("dictator", {"stake": 10}, "30", "You keep $970 · the recipient gets $30"),
        ("trust", {"seat": "banker"}, "30", "You keep $70 · the banker gets $90"),
        ("ultimatum-proposer", {}, "30", "You take any offer from $30 up"),
        ("public-goods", {}, "8", "Each player gets $4 from it. You earn $28 if all give that, $16 if only you do."),
        ("bomb-risk", {}, "30", "You earn $30, unless you hit the bomb: 30 chances in 100"),
        ("minimum-effort", {"cost": 0.1}, "150", "If the other chose the same, you get $135 · they get $135"),
    ],
)
async def test_an_amount_is_previewed_as_it_is_typed(server, game, settings, typed, previewed):
    async with console(server, (80, 24), plan=play(game, server, **settings)) as user:
        await user.sees("Your move")
        await user.press(*typed)
        await user.reads(previewed)


async def test_arrows_move_the_point_on_the_budget_line(server):
    async with console(server, (80, 24), plan=play("budget-risk", server, rounds=2)) as user:
        await user.sees("Your line: A across, B up", "○")
        await user.press("enter")
        await user.sees("Choose first")
        middle = user.position_of("○")
        await user.press(*["right"] * 7, "up")
        await user.sees("A: 84 points", "●")
        moved = user.position_of("●")
        assert moved[0] > middle[0]
        assert moved[1] > middle[1]
        await user.press("enter")
        await user.sees("Round 2 of 2")
        assert user.run.record(1, 1).moves[0].value == [84, 16]


async def test_the_card_sets_both_roles_beside_people_and_swaps_them(server):
    server.respond = lambda request: "[[Accept]]" if "accept or reject" in request.prompt else "[[$30]]"
    async with console(server, (80, 24), plan=play("ultimatum", server, rounds=2, greeting="off")) as user:
        await finish(user, "12")
        await user.sees("You lost: you earned $30, and mock $70", "1 of 2 rounds", "$30.00, mean of 2 rounds")
        await user.sees("$44.26, a game of one round", "0 won, 1 lost, 0 drawn")
        people = bundled_baseline("ultimatum-responder").first.expanded()
        assert re.search(rf"people \S+ {(people <= 30).mean():.0%}", user.screen)
        await user.press("w")
        await user.sees("Your move as proposer", "Round 1 of 2")
        assert (user.run.id, user.run.plan.cells[0].seat) == (2, "responder")


@pytest.mark.parametrize(
    ("game", "moves", "afterwards"),
    [("trust-investor", ["0"], "You are the Investor"), ("battle-of-sexes", "1" * 10, "they Opera: you earn $10")],
)
async def test_other_games_swap_roles_too(server, game, moves, afterwards):
    server.respond = lambda request: "[[$9]]" if "invest" in request.prompt else obedient(request)
    async with console(server, plan=play(game, server, greeting="off")) as user:
        for number, move in enumerate(moves, 1):
            await user.sees("Your move", f"Round {number} of" if len(moves) > 1 else "")
            await (user.press(move) if len(moves) > 1 else user.enter(move))
        await user.sees("Match over")
        await user.press("w")
        await user.reads("Your move", afterwards)
        assert user.run.id == 2


async def test_a_rematch_another_opponent_a_rewind_and_the_record(server):
    server.respond = lambda request: "Greed." if "Why did you" in request.prompt else "[[Pull]]"
    async with console(server, plan=play(DILEMMA, server, rounds=2, greeting="off")) as user:
        await finish(user, "12")
        await user.press("w")
        await user.is_told("the same role")
        await user.press("a")
        await user.sees("Why did you do that?", "esc cancel")
        await user.press("enter")
        await user.sees("Greed.")
        await user.press("u")
        await user.sees("Play again from round")
        await user.press("enter")
        await user.sees("rewound to round 2", "Round 2 of 2")
        await user.press("1")
        await user.sees("Match over", "you earned $0, and mock $1,400")
        await user.press("n")
        await user.sees("run 3")
        await finish(user, "22")
        await user.sees("A draw", "0 won, 1 lost, 1 drawn")
        await user.press("p")
        await user.sees("Opponent")
        await user.enter("always-cooperate")
        await user.sees("against always-cooperate (simulated)")
        await finish(user, "22")
        await user.press("h")
        await user.reads("mock 0 won, 1 lost, 1 drawn", "always-cooperate (simulated) 1 won, 0 lost, 0 drawn")
        await user.sees("won $1,400 to $0", "lost $300 to $1,000")
        await user.press("escape", "escape")
        await user.sees("GAMES")


async def test_a_fork_never_replays_moves_that_you_did_not_make(server):
    async with console(server, plan=play(DILEMMA, server, greeting="off")) as user:
        await user.sees("has decided")
        with pytest.raises(UserError, match="cannot be replayed"):
            fork(user.run, Branching(1, 1, 1), Catalog())
        await user.press("f")
        await user.sees("you, playing on", "1 branch: about 5 requests")
        assert "your moves" not in user.screen
        await user.press("enter")
        await user.sees("Your move", "rewound to round 1")


def test_in_play_the_model_explains_unless_it_is_told_not_to():
    def explains(game, **conditions):
        plan = plan_for_play(Catalog(), game, Design(models=["local"], conditions=conditions))
        return plan.cells[-1].conditions.get("explain")

    assert [explains(DILEMMA), explains("dictator"), explains(DILEMMA, explain="off")] == ["on", "on", "off"]
    assert explains("big-five") is None


async def test_the_card_is_laid_out_again_when_the_terminal_shrinks(server):
    async with console(server, (200, 55), plan=play(DILEMMA, server, rounds=2)) as user:
        await finish(user, "12")
        await user.pilot.resize_terminal(80, 24)
        await user.sees("rematch", "rewind", "Complete", "Round 2")


async def test_a_message_may_begin_with_a_digit_and_a_lone_option_is_a_move(server):
    server.respond = talkative
    async with console(server, plan=play(DILEMMA, server, rounds=2, greeting="off")) as user:
        await user.sees("has decided")
        await user.burst("m", *"ok", "enter")
        await user.sees("Once more, then.", "has decided")
        await user.burst(*"2 of us should push", "enter")
        await until(lambda: any("2 of us should push" in request.prompt for request in server.requests))
        assert user.run.record(1, 1).of("player-2") == []
        await user.burst("1", "enter")
        await user.sees("Round 2 of 2")
        assert [move.value for move in user.run.record(1, 1).of("player-2")] == ["push"]
        assert len(user.app.database.runs()) == 1


@pytest.mark.parametrize("sentence", ["2 of us should push", "1 ok, lets go / again", "1 lz =+ d", "1 h r", "1 g s i"])
async def test_a_sentence_typed_at_the_commands_crashes_nothing(server, sentence):
    async with console(server, plan=play(DILEMMA, server, greeting="off")) as user:
        await user.sees("has decided")
        await user.burst(*sentence)
        for _ in range(8):
            await user.press("escape")
        await user.sees("Run an experiment")


async def test_the_table_shows_no_answer_to_a_greeting_that_you_never_saw(server):
    async with console(server, plan=play("ultimatum", server)) as user:
        await user.sees("Your move as responder")
        assert "gladly" not in user.screen
        await user.press("l")
        await user.sees("Transcript")
        await user.press("home")
        await user.sees("gladly")


async def test_an_amount_that_enter_would_refuse_has_no_preview(server):
    async with console(server, plan=play("ultimatum", server, seat="responder", greeting="off")) as user:
        await user.sees("Your move")
        await user.press(*"33.33")
        await user.sees("$66.67")
        await user.press("3")
        await user.sees("Type an amount")


async def test_the_history_finds_a_match_by_its_result_and_is_opened_once(server):
    server.respond = lambda request: "[[Push]]"
    async with console(server, plan=play(DILEMMA, server, rounds=1, greeting="off")) as user:
        await finish(user, "2")
        for _ in range(2):
            await user.press("h")
            await user.sees("Your record")
            await user.press("enter")
            await user.sees("Match over")
        await user.press("h")
        await user.sees("Your record")
        await user.burst(*"/won")
        await user.sees("1 of 1 run")
        assert [type(screen).__name__ for screen in user.app.screen_stack].count("HistoryScreen") == 1


async def test_what_people_do_next_is_drawn_for_the_move_that_the_sentence_names(server):
    server.script("[[Push]]", "[[Pull]]", "[[Push]]", "[[Push]]")
    async with console(server, plan=play(DILEMMA, server, greeting="off")) as user:
        for number in (1, 2, 3, 4):
            await user.sees("Your move", f"Round {number} of")
            await user.press("2")
        await user.sees("Round 5 of", "After a partner's Pull, 71% of people chose Pull.", "Then chose Pull", "1 of 3")
