"""What the home screen says of the row under the cursor, and what Enter does there."""

from collections.abc import AsyncIterator
from contextlib import suppress
from dataclasses import dataclass

from msgspec import structs
from rich.text import Text

from labconsole import text
from labconsole.design.briefing import Briefing
from labconsole.design.choice import Choice
from labconsole.design.entry import plan_for, plan_for_play
from labconsole.design.lessons import read_lesson
from labconsole.design.mystery import plan_for_mystery
from labconsole.design.plan import Plan
from labconsole.design.schema import Design
from labconsole.errors import UserError
from labconsole.games import DEFAULT_GAME
from labconsole.models.prices import is_priced
from labconsole.tui.host import Host, Teaching
from labconsole.tui.keys import supply_keys
from labconsole.tui.page import Page, positive_number, whole_number
from labconsole.tui.remedies import on_screen
from labconsole.tui.screens.home_lists import LESSON, MYSTERY, PLAY, RUN, games
from labconsole.tui.screens.setup_preview import readiness
from labconsole.tui.spending import launch, may_cost, size_and_cost
from labconsole.views.ink import TROUBLE

_HOW_A_MYSTERY_WORKS = (
    "A coin decides whether you play the model, or moves drawn from real people's recorded choices. You see only "
    "the moves, and then you guess. The model is asked either way, so that the timing gives nothing away."
)
_HOW_A_CLASS_WORKS = (
    "Students join from a phone or with ssh, and need nothing installed. Your screen becomes the projector's: it "
    "shows how to join, who has answered, and the results when you reveal them. You can change the game at any time."
)
_MOST_CELLS = 12
_HOSTS = {"only this machine": "127.0.0.1", "anyone who has the password": "0.0.0.0"}


@dataclass
class Detail:
    next_step: Text
    more: str = ""
    """For a screen that has the room."""


def _changes(console: Host) -> Design:
    return structs.replace(console.changes, models=console.models[:1], conditions={})


def _plan(console: Host, tab: int, what: str) -> Plan:
    if what == MYSTERY:
        return plan_for_mystery(console.catalog, DEFAULT_GAME, _changes(console), console.server)
    if tab == PLAY:
        return plan_for_play(console.catalog, what, _changes(console), console.server)
    models = [] if console.catalog.open(what)[1].models else console.models
    return plan_for(console.catalog, what, Design(models=models), console.server)


async def details_of(console: Host, tab: int, what: str) -> AsyncIterator[Detail]:
    """At once, and again when the cost is known."""
    if tab not in (PLAY, RUN):
        yield Detail(Text("Enter opens a classroom in place of this screen."), _HOW_A_CLASS_WORKS)
        return
    try:
        plan = _plan(console, tab, what)
        more = _HOW_A_MYSTERY_WORKS if plan.mystery else _about(plan)
        yield Detail(_next_step(plan, tab, ""), more)
        yield Detail(_next_step(plan, tab, await size_and_cost(plan)), more)
    except UserError as error:
        yield Detail(Text(text.literal(f"✗ {on_screen(str(error))} Press m for another model."), TROUBLE))


def _about(plan: Plan) -> str:
    """The rules, as you or the model would be told them; or the cells of a design."""
    cell = plan.cells[0]
    if cell.your_seat or len(plan.cells) == 1:
        return Briefing(plan, cell, cell.your_seat or cell.seat).rules()
    first = [f"{each.number}. {plan.label(each)}" for each in plan.cells[:_MOST_CELLS]]
    rest = [f"and {len(plan.cells) - _MOST_CELLS:,} more"] if len(plan.cells) > _MOST_CELLS else []
    return "\n".join(["Its cells:", *first, *rest])


def _next_step(plan: Plan, tab: int, cost: str) -> Text:
    step = "Enter picks the game" if plan.mystery else "Enter plays"
    if tab == RUN:
        subjects = text.count(sum(cell.target for cell in plan.cells), "subject")
        step = f"Enter opens the setup, with {subjects} in {text.count(len(plan.cells), 'cell')}"
    return Text(text.literal(" ".join([f"{step}{': ' if cost else ''}{cost}.", *readiness(plan)])))


async def play(page: Page, what: str, stepping: bool = False) -> None:
    console = page.console
    game = await _game_for_a_mystery(page) if what == MYSTERY else what
    if game:
        planner = plan_for_mystery if what == MYSTERY else plan_for_play
        if await launch(page, planner(console.catalog, game, _changes(console), console.server), stepping):
            console.changes.seed = None if what == MYSTERY else console.changes.seed  # Or it would be the same again.
            console.memory.played = what
            console.memory.save()


async def _game_for_a_mystery(page: Page) -> str | None:
    console, choices = page.console, []
    _plan(console, PLAY, MYSTERY)
    for name, _, shows in games(console.catalog, partnered=True):
        with suppress(UserError):
            plan_for_mystery(console.catalog, name, _changes(console), console.server)
            choices.append(Choice(name, shows))
    return await page.pick("Mystery opponent: which game?", choices, about=_HOW_A_MYSTERY_WORKS)


async def teach(page: Page, what: str) -> None:
    console = page.console
    lesson = read_lesson(what.removeprefix(LESSON)) if what.startswith(LESSON) else None
    game = lesson.activity[0].game if lesson else what
    endpoints = _plan(console, RUN, game).endpoints.values()
    if not await supply_keys(page, endpoints):
        return
    about = f"Students meet {console.models[0]}, with up to 100 requests each."
    if any(session.runner for session in console.sessions.values()):
        about += " The runs that are going here stop, and can be continued later."
    who = await page.pick("Who may join?", [Choice(name, host) for name, host in _HOSTS.items()], about=about)
    port = who and await page.ask(
        "Port", "For students who join with ssh. Phones need none.", "2222", lambda typed: whole_number(typed, 65535)
    )
    if not (who and port):
        return
    if not console.changes.max_cost and any(is_priced(each) and may_cost(each) for each in endpoints):
        about = "In dollars, for the whole class; empty for none. Each activity shows its cost before it starts."
        cap = await page.ask("Cost cap", about, accept=lambda typed: typed and positive_number(typed))
        if cap is None:
            return
        console.changes.max_cost = positive_number(cap) if cap else None
    console.changes.models = console.models[:1]
    console.teaching = Teaching(game, _HOSTS[who], whole_number(port), lesson)
    console.exit()
