"""Named decisions and declared outcomes, in the console."""

import pytest

from labconsole.design.catalog import Catalog
from labconsole.design.entry import plan_for_play
from labconsole.design.schema import Design
from labconsole.design.servers import Server
from labconsole.report.summary import summary
from support.console import console
from support.games import install, install_sanction, sanctioning
from support.runs import planned, until

SEED = 0
"""Gives a match of three rounds."""


def play(game, server, seed=SEED):
    return plan_for_play(Catalog(), game, Design(models=["mock"], seed=seed), Server(server.url))


@pytest.mark.parametrize("size", [(80, 24), (140, 40)])
async def test_a_game_from_outside_is_played_and_forked(server, write, size):
    install_sanction(write)
    server.respond = sanctioning
    plan = play("sanction", server)
    rounds = len(list(plan.cells[0].table(plan.world(1)).rounds()))
    assert rounds > 1
    async with console(server, size, plan=plan) as user:
        for number in range(1, rounds + 1):
            await user.sees("Your move", f"Round {number}. How much", "Type an amount")
            assert f"/{rounds}" not in user.screen
            await user.enter(str(number))
            await user.sees("Type a whole number from 0 to 5")
            assert [move.name for move in user.run.record(1, 1).of("player-1")][-1] == "contribute"
            await user.enter("1")
        await user.sees("Complete")
        own = [(move.round, move.name, move.value) for move in user.run.record(1, 1).of("player-2")]
        assert own == [move for n in range(1, rounds + 1) for move in ((n, "contribute", n), (n, "punish", 1))]
        assert summary(user.run)["cells"][0]["outcomes"]["punished"]["mean"] == 1
        await user.press("f")
        await user.sees("What changes")
        await user.press("s")
        await user.reads("Complete", "Forked from subject 1")
        assert [(move.round, move.name, move.value) for move in user.run.record(1, 10).of("player-2")] == own


async def test_a_person_can_write_a_message(server, write):
    script = """
        said = yield [Question(seat, 1, "message", Prose()) for seat in SEATS]
        yield [Question(seat, 1, "claim", Amount(9), {"heard": heard}) for seat, heard in zip(SEATS, said[::-1])]
    """
    install(write, "talk", script, {"message": "Say something.", "claim": "They said '{{ heard }}'. Claim?"})
    server.respond = lambda request: "[[$7]]" if "Claim?" in request.prompt else "Aim high."
    async with console(server, plan=play("talk", server)) as user:
        await user.sees("Type your own words")
        await user.enter("quite so, 5?")
        await user.sees("They said 'Aim high.'", "Type an amount")
        await user.enter("3")
        await user.sees("Complete")
    assert "They said 'quite so, 5?'" in server.requests[-1].prompt


async def test_a_key_plays_the_option_beside_it_whatever_that_is_called(server, write):
    write(
        "config/bits.toml",
        '[game.bits]\nrules = "matrix"\nparameters = { options = ["0", "1"], payoffs = [[1, 0], [0, 1]], rounds = 2 }',
    )
    async with console(server, plan=play("bits", server)) as user:
        await user.sees("Your move", "round 1/2")
        await user.press("0")
        await user.sees("Press 1 or 2")
        await user.press("1")
        await user.sees("Your move", "round 2/2")
        await user.press("2")
        await user.sees("Complete")
        assert [move.value for move in user.run.record(1, 1).of("player-2")] == ["0", "1"]


async def test_the_results_switch_outcome():
    plan = planned("prisoners-dilemma", n=6, models=["tit-for-tat"], partner=["always-cooperate", "always-defect"])
    async with console(plan=plan) as user:
        await user.sees("Complete")
        await user.press("r", "right")
        await user.sees("Means are of prisoners-dilemma: share of Push, round 1")
        await user.press("o")
        await user.sees("Compare cells on", "payoff, total of rounds 1 to 5")
        await user.enter("payoff")
        await user.sees("Means are of prisoners-dilemma: payoff", "$2,000.00", "$1,200.00")
        await user.press("right", "right", "o")
        await user.sees("Compare cells on")
        await user.enter("round:9")
        await user.is_told("no outcome 'round:9'")
        await user.press("o")
        await user.sees("Compare cells on")
        await user.enter("mean:2-5")
        await user.sees("share of Push, mean of rounds 2 to 5, against 1. partner=always-cooperate", "-1.000")
        await until(lambda: "outcome mean:2-5" in user.screen)


async def test_a_person_does_not_see_the_models_private_value(server, write):
    script = """
        yield [Question(seat, 1, "bid", Amount(9), {"value": value}) for seat, value in zip(SEATS, (23, 61))]
    """
    install(write, "sealed", script, {"bid": "Your value is {{ value }}."})
    server.respond = lambda request: "[[$7]]"
    async with console(server, plan=play("sealed", server)) as user:
        await user.sees("Your value is 61", "has decided")
        assert "value is 23" not in user.screen
        await user.enter("3")
        await user.sees("Complete")
        await user.press("l")
        await user.sees("value is 23")


async def test_a_cells_name_is_not_broken_within_a_word():
    partners = ["always-cooperate", "always-defect"]
    async with console(plan=planned("prisoners-dilemma", models=["tit-for-tat"], n=3, partner=partners)) as user:
        await user.sees("Complete")
        await user.press("r", "right", "right", "right")
        await user.sees("Tests between cells", "2. partner=always-defect  not tested")
