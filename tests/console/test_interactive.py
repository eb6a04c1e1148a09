"""A person in the games with talk, secrets and groups."""

import threading

from labconsole.design.catalog import Catalog
from labconsole.design.schema import Design
from labconsole.engine.fork import Branching, fork
from labconsole.report.summary import summary
from support.console import console
from support.console import play as match_of


def play(game, server, **conditions):
    return match_of(game, server, **{"greeting": "off"} | conditions)


async def test_talking_marks_nobody_and_shows_no_reasoning(server):
    moving = threading.Event()

    def respond(request):
        if "Write your message" in request.prompt:
            return "My secret is to Pull.</think>[bold]Trust me."
        return moving.wait(60) and "[[Pull]]"

    server.respond = respond
    async with console(server, plan=play("prisoners-dilemma", server, chat=1, rounds=2)) as user:
        await user.sees("Your message", "[bold]Trust me.", "up to 500 characters")
        await user.press("z")
        await user.enter("q 2 [[Pull]]")
        await user.sees("Your move")
        await user.press("z")
        assert "secret" not in user.screen
        assert "easoning" not in user.screen
        moving.set()
        await user.press("1")
        await user.sees("Your message", "round 2/2")
        await user.press("enter")
        await user.sees("Your move")
        await user.press("1")
        await user.sees("Complete")
        cell = summary(user.run)["cells"][0]
        assert (cell["analysed"], cell["intervened"], cell["outcomes"]["payoff"]["mean"]) == (1, 0, 1400)
        branches = fork(user.run, Branching(1, 1, 2), Catalog())
        assert branches.plan.title.endswith("with a silent partner")
        assert "sends no messages from round 2" in branches.notes[0]
    told = [request.prompt for request in server.requests]
    assert 'says: "zq 2 [[Pull]]"' in told[1]
    assert "sends no message" in told[2]


async def test_a_person_does_not_learn_who_punished(server):
    server.respond = lambda request: "Out of spite, [[7]]"
    async with console(server, plan=play("public-goods-punishment", server, rounds=2)) as user:
        for asked in ("Round 1 of 2", "Member 1", "Member 2", "Member 3"):
            await user.sees("Your move", asked)
            await user.enter("0")
        await user.sees("Your move", "Round 2 of 2")
        await user.press("escape", "f", "v", "e", "r", "home")
        assert not any(word in user.screen for word in ("spite", "player-3", "mock gave", "Who is punished"))
        assert user.app.screen.following.has_private_prompts
        for asked in ("Round 2 of 2", "Member 1", "Member 2", "Member 3"):
            await user.sees("Your move")
            await user.sees(asked)
            await user.enter("0")
        await user.sees("Complete")
        await user.press("end")
        await user.sees("spite")


async def test_a_live_beauty_contest_announces_its_target_and_winner(server):
    server.respond = lambda request: "[[50]]"
    plan = play("beauty-contest", server, players=2, rounds=1)
    async with console(server, (80, 24), plan=plan) as user:
        await user.sees("Your move")
        assert "36.75" not in user.screen
        await user.enter("10")
        await user.reads("Complete", "Average 30, target 20", "won by 10")


async def test_a_match_that_fits_nothing_names_no_strategy(server):
    server.script("[[Pull]]", "[[Push]]", "[[Push]]", "[[Pull]]")
    async with console(server, plan=play("prisoners-dilemma", server, rounds=4)) as user:
        for number, key in enumerate("2211", 1):
            await user.sees("Your move", f"round {number}/4")
            await user.press(key)
        await user.sees("Complete", "No simple strategy fits mock")


async def test_a_tournament_from_the_setup_screen():
    async with console(changes=Design(models=["grim", "always-defect"], n=2, seed=1)) as user:
        await user.sees("tournament")
        form = user.app.screen.query_one("Form")
        form.highlighted = [field.label for field in form.fields].index("tournament")
        await user.press("enter")
        await user.reads("tournament on")
        await user.press("s")
        await user.sees("Complete")
        await user.press("r")
        await user.sees("Standings", "grim v. always-defect", "$1,900.00")


async def test_unlike_seats_read_their_own_payoffs(server):
    async with console(server, plan=play("battle-of-sexes", server)) as user:
        await user.sees("Your move", "You Opera, they Opera: you earn $7")
        assert "You Opera, they Opera: you earn $10" not in user.screen


async def test_a_new_match_is_announced(server):
    plan = play("indefinite-dilemma", server, matches=2, continuation="none", rounds=1)
    async with console(server, plan=plan) as user:
        await user.sees("Your move", "match 1/2")
        await user.press("1")
        await user.sees("Your move", "match 2/2", "Match 2, round 1")
