"""What can follow a person's match: a rematch, the other seat, another opponent, or a round played again."""

from labconsole.design.choice import Choice
from labconsole.design.plan import Cell, Plan
from labconsole.design.rematch import against, has_two_roles, rematch, swapped
from labconsole.engine.fork import Branching, fork, last_round
from labconsole.errors import UserError
from labconsole.runs.run import Run
from labconsole.tui.choosers import choose_opponent
from labconsole.tui.keys import supply_keys
from labconsole.tui.screens.run_page import RunPage
from labconsole.tui.spending import is_one_match, launch, may_cost, size_and_cost


def _as_first_played(screen: RunPage) -> tuple[Plan, Cell]:
    """A rewound match goes back to the one that it came from."""
    plan, number = screen.run.plan, screen.following.place[0]
    while origin := plan.fork:
        plan, number = Run(screen.run.database, origin.run).plan, origin.cell
    if not plan.cell(number).your_seat:
        raise UserError("This match is a fork of a run that you had no seat in. Press Esc to start one of your own.")
    return plan, plan.cell(number)


async def again(screen: RunPage) -> None:
    if screen.console.goes_on_after(screen.run.id):
        screen.app.pop_screen()
    else:
        await launch(screen, rematch(_as_first_played(screen)[0]), leaving=True)


async def swap(screen: RunPage) -> None:
    plan, cell = _as_first_played(screen)
    if not has_two_roles(cell):
        raise UserError("Every seat has the same role in this game. Press n for a rematch.")
    await launch(screen, swapped(plan, cell, screen.console.catalog), leaving=True)


async def opponent(screen: RunPage) -> None:
    plan, cell = _as_first_played(screen)
    if chosen := await choose_opponent(screen, plan, cell):
        other = against(plan, cell, chosen, screen.console.catalog, screen.console.server)
        unseen = is_one_match(other) and any(map(may_cost, other.endpoints.values()))
        if not unseen or await screen.confirm(
            "This costs money", "play", f"A match takes {await size_and_cost(other)}."
        ):
            await launch(screen, other, leaving=True)


async def rewind(screen: RunPage) -> None:
    run, place = screen.run, screen.following.place
    latest = last_round(run.events(*place), screen.following.cell)
    about = "The rounds before it stay as they were, and you play on from there. This match is kept too."
    rounds = [Choice(str(number)) for number in range(1, latest + 1)]
    number = await screen.pick("Play again from round", rounds, str(latest), about)
    if number and await supply_keys(screen, run.plan.seated_models(screen.following.cell).values()):
        branch = fork(run, Branching(*place, int(number), replaying=True), screen.console.catalog)
        screen.console.drive(branch, leaving=screen)


FLOWS = {flow.__name__: flow for flow in (again, swap, opponent, rewind)}
