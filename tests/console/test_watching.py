"""The overview of a run, and panels that take the room and speak plainly."""

import re
import threading

import pytest

from labconsole.report.summary import summary
from support.console import console, play
from support.model_server import answer, obedient, tokens
from support.runs import planned, until

JARGON = ("Wang:", "Mei:", "GARP", "distance", "Distance", " tie")


def by_persona(request):
    amounts = (10, 20, 30) if "economist" in request.text else (40, 50, 60)
    return f"[[${amounts[request.body['seed'] % 3]}]]"


async def test_a_shortened_row_keeps_the_name_of_a_switch(server):
    plan = planned("dictator", server, n=1, greeting="off", persona=["none", "economist"], witness=["off", "on"])
    async with console(server, (80, 24), plan=plan) as user:
        await user.sees("Complete", "economist, witness=on")


async def test_several_cells_open_on_an_overview_whose_numbers_are_the_reports(server):
    server.respond = by_persona
    plan = planned("dictator", server, n=12, greeting="off", persona=["none", "economist"])
    async with console(server, (80, 24), plan=plan) as user:
        await user.sees("Complete", "13,232 people", "$25.86", "┫")
        found = summary(user.run)
        test = found["comparisons"]["baseline"][0]["test"]
        gap, near, far = (f"${-test[key]:.2f}" for key in ("difference", "high", "low"))
        await user.reads(f"{gap} lower for persona=economist than for the baseline (95% interval {near} to {far}).")
        rows = [line for line in user.screen.split("\n") if "12/12" in line]
        assert [re.search(r"\$[\d.]+", row)[0] for row in rows] == [f"${cell['mean']:.2f}" for cell in found["cells"]]
        assert rows[1].index("●") < rows[0].index("●")
        await user.press("down", "enter")
        await user.sees("Cell 2 · subject")
        await user.press("escape")
        await user.sees("at cell 2")


async def test_it_moves_live_with_the_time_and_the_cost_that_are_left(hosted, monkeypatch):
    monkeypatch.setattr("labconsole.tui.pace._SETTLING", 0)
    # As in a large run: the first replies come before the panels are drawn again.
    monkeypatch.setattr("labconsole.tui.screens.run._PANEL_SECONDS", 3)
    permits = threading.Semaphore(0)
    hosted.respond = lambda request: permits.acquire(timeout=60) and answer("[[$40]]", tokens(100_000, 0))
    plan = planned("dictator", n=4, models=["gpt-6-luna"], greeting="off", witness=["off", "on"])
    async with console(plan=plan) as user:
        await until(lambda: len(hosted.requests) == 8)
        await user.sees("No choices yet", "0 of 8 done")
        await until(lambda: user.app.screen._drawn["going"])
        permits.release(2)
        await user.sees("2 of 8 done", "s left", "cost $0.0200", "about $0.0600 more to spend", "So far", "$40.00")
        permits.release(6)
        await user.sees("Complete")


@pytest.mark.parametrize("size", [(80, 24), (140, 40), (200, 55)])
@pytest.mark.parametrize("game", ["dictator", "budget-risk", "prisoners-dilemma"])
async def test_panels_fill_the_room_and_keep_their_terms_a_key_away(game, size):
    async with console(size=size, plan=planned(game, n=12)) as user:
        await user.sees("Complete", "People")
        panels, seen = user.app.screen.panels, ""
        await until(lambda: user.app.screen._drawn["panels"][1] == user.run.version)
        for _ in range(panels.page_count):
            assert len(panels.lines) == panels.size.height
            seen += user.screen
            await user.press("tab")
        assert "n = 12" in seen
        assert not any(term in seen for term in JARGON)
        await user.press("d", "plus")
        await until(lambda: panels.size.width == size[0])
        for _ in range(panels.page_count):
            seen += user.screen
            await user.press("tab")
        assert all(term in seen for term in ("Wang's verdict", "Mei's verdict", "Distance", "win    tie   loss"))
        assert ("GARP violations" in seen) == (game == "budget-risk")
        await user.press("escape")
        await user.sees("Transcript")


async def test_a_panel_that_was_turned_to_stays_when_others_appear(server):
    permits = threading.Semaphore(1)
    server.respond = lambda request: permits.acquire(timeout=60) and "[[$40]]"
    async with console(server, (80, 24), plan=planned("dictator", server, n=12, greeting="off")) as user:
        await user.sees("n = 1", "╭─ Replies")
        await user.press("plus", "tab")
        permits.release(11)
        await user.sees("Complete", " Turing ", "╭─ Replies", "12 of 12 subjects done")


async def test_no_score_is_quoted_before_the_first_choice(server):
    async with console(server, plan=play("budget-risk", server)) as user:
        await user.sees("Consistency shows from the second choice on.", "random")
        assert "round 0" not in user.screen
        assert "1.000" not in user.screen


async def test_one_subject_gets_no_panel_that_needs_several():
    async with console(size=(200, 55), plan=planned("prisoners-dilemma")) as user:
        await user.sees("Complete", "n = 1")
        assert not any(title in user.screen for title in ("Turing", "by round", "Strategies", "Replies"))


async def test_each_section_of_the_results_leads_with_a_sentence(server):
    server.respond = by_persona
    plan = planned("dictator", server, n=12, greeting="off", persona=["none", "economist"])
    async with console(server, (80, 24), plan=plan) as user:
        await user.sees("Complete")
        await user.press("r")
        for lead in (
            "lower with persona=economist than with persona=none",
            "Amount given: the baseline averaged $",
            "a judge takes the baseline",
            "lower for persona=economist",
        ):
            await user.reads(lead)
            await user.press("right")


async def test_a_failed_rule_says_what_was_expected_and_a_strategy_has_room(server):
    strategy = "\n".join(f"{number}. Step **{number}** of the plan." for number in range(1, 13))
    server.respond = lambda request: strategy if "write down" in request.prompt else obedient(request)
    async with console(server, plan=planned("two-agents-demo", server, n=2)) as user:
        await user.reads("Complete", "Expected: A greedy proposer opens below 50%.", "Seen: Opens with 50%.")
        await until(lambda: user.screen.count("12. Step 12 of the plan.") >= 2, lambda: user.screen)


@pytest.mark.parametrize(("n", "is_drawn"), [(1, False), (2, True)])
async def test_one_first_move_with_nobody_beside_it_gets_no_histogram(server, n, is_drawn):
    async with console(server, (200, 55), plan=planned("price-competition", server, n=n, rounds=2)) as user:
        await user.sees("Complete", "Rounds", "earned")
        if is_drawn:
            await user.sees("n = 2")
        else:
            assert "n = 1" not in user.screen


async def test_the_plan_shows_no_effect_that_it_did_not_use(server):
    server.respond = lambda request: "[[$50]]"
    async with console(server, plan=planned("dictator", server, n=3)) as user:
        await user.sees("Complete")
        await user.press("p")
        await user.reads("every subject gave the same answer")
        assert re.search(r"Cohen's d +–", user.screen)
        await user.change("Cohen's d", "0.5")
        await user.sees("64 subjects in the cell")
