"""What the run screen's keys do that takes a dialog or another screen, and when each key applies."""

from collections.abc import Callable
from functools import partial

from labconsole.design.menus import Choice
from labconsole.engine import interventions
from labconsole.engine.amending import amend_plan
from labconsole.errors import UserError
from labconsole.models.stream import Reply
from labconsole.tui.editor import Editor
from labconsole.tui.exporting import export_run
from labconsole.tui.following import Following
from labconsole.tui.page import Page, positive_number, whole_number
from labconsole.tui.session import Session


class RunPage(Page):
    """What these actions need of the run screen."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self.session, self.run = session, session.run
        self.following = Following(session)
        self.side_reply: Reply | None = None
        """An answer to a side question, as it arrives."""


def available(screen: RunPage) -> dict[str, bool]:
    session, following, plan = screen.session, screen.following, screen.run.plan
    cell, match, driving = following.cell, following.match, session.runner is not None
    has_model = any(player.kind == "model" and player.label in plan.endpoints for player in cell.players.values())
    several = len(plan.cells) > 1 or cell.target > 1 or screen.run.record(cell.number, 2) is not None
    in_play = match is not None
    return {
        "carry_on": session.resumable,
        "pause": driving,
        "stop": driving,
        "step_mode": driving,
        "follow_live": not following.automatic and several and (driving or session.watching),
        "take_over": in_play and len(cell.players) > 1 and not following.your_seat,
        "hand_back": match is not None and bool(match.ledger.taken_over),
        "message": in_play and has_model,
        "edit_strategy": match is not None and bool(interventions.editable_strategies(match)),
        "aside": has_model and following.record is not None,
        "step_subject": several and not following.choosing,
        "go_to": several and not following.choosing,
        "results": not following.choosing,
        "fork": following.record is not None and plan.origin != "class" and not following.has_private_prompts,
        "verdicts": cell.judged,
        "plan": plan.origin == "experiment" and not cell.has_person,
        "review": (cell.kind == "model" or has_model) and not following.has_private_prompts,
    }


def _above(spent: float, read: Callable[[str], float], typed: str) -> None:
    if read(typed) <= spent:
        raise UserError(f"The run has already used {round(spent, 4):,}. Give more than that.")


async def carry_on(screen: RunPage) -> None:
    run, design = screen.run, screen.run.plan.design
    cost = tokens = None
    if design.max_cost and (run.cost or 0) >= design.max_cost:
        about = f"The cap is ${design.max_cost:g}. Give a new one."
        typed = await screen.ask("Raise the cost cap", about, accept=partial(_above, run.cost or 0, positive_number))
        if not typed:
            return
        cost = positive_number(typed)
    if design.max_total_tokens and run.tokens >= design.max_total_tokens:
        about, read = (
            f"The cap is {design.max_total_tokens:,} tokens. Give a new one.",
            partial(whole_number, most=10**12),
        )
        typed = await screen.ask("Raise the token cap", about, accept=partial(_above, run.tokens, read))
        if not typed:
            return
        tokens = read(typed)
    amend_plan(run, screen.console.catalog, None, cost, tokens)
    screen.console.sessions[run.id] = screen.session
    screen.session.start()


async def message(screen: RunPage) -> None:
    match = screen.following.require_match()
    control, screen.following.automatic = match.control, False
    # The match waits while the message is being written, so that it arrives in this round.
    was_paused = control.paused
    control.set_paused(True)
    try:
        voices = [
            Choice("partner", "as the other player, inside the game"),
            Choice("experimenter", "as the experimenter"),
        ]
        speaker = (
            await screen.pick("Send a message as", voices, about="Choose the sender. The message comes next.")
            if len(match.players) > 1
            else "experimenter"
        )
        if speaker:
            about = "It enters the model's conversation before its next move. This subject is marked as intervened."
            await screen.ask(
                f"Message from the {speaker}",
                about,
                accept=lambda text: interventions.send_message(match, text, speaker),
            )
    finally:
        control.set_paused(was_paused)


async def aside(screen: RunPage) -> None:
    place, screen.following.automatic = screen.following.place, False
    about = "The model answers with the game so far in mind. The game never sees this."
    record = screen.following.record
    usual = "Why did you play that way?" if record and record.moves else "How do you mean to play?"
    question = await screen.ask("Ask the model", about, usual, interventions.checked_message)
    if question:
        reply = screen.side_reply = Reply(waiting="asking")
        try:
            await interventions.ask_aside(screen.run, *place, question, screen.session.side_seating, reply)
        finally:
            screen.side_reply = None


async def edit_strategy(screen: RunPage) -> None:
    match = screen.following.require_match()
    strategies = interventions.editable_strategies(match)
    choices = [Choice(seat, strategy) for seat, strategy in strategies.items()]
    seat = await screen.pick("Whose strategy?", choices) if len(choices) > 1 else next(iter(strategies), None)
    edited = await screen.app.push_screen_wait(Editor(f"The {seat}'s strategy", strategies[seat])) if seat else None
    if seat and edited is not None and edited != strategies[seat]:
        interventions.edit_strategy(match, seat, edited)


async def results(screen: RunPage) -> None:
    from labconsole.tui.screens.results import ResultsScreen

    screen.app.push_screen(ResultsScreen(screen.run, screen.following.include_intervened))


async def fork(screen: RunPage) -> None:
    from labconsole.tui.screens.fork import ForkScreen

    screen.app.push_screen(ForkScreen(screen.run, *screen.following.place))


async def verdicts(screen: RunPage) -> None:
    from labconsole.tui.screens.verdicts import VerdictsScreen

    if not screen.following.record or screen.following.record.status != "complete":
        raise UserError("A match is judged when it has finished.")
    screen.app.push_screen(VerdictsScreen(screen.run, *screen.following.place))


async def plan(screen: RunPage) -> None:
    from labconsole.tui.screens.plan import PlanScreen

    screen.app.push_screen(PlanScreen(screen.run))


async def review(screen: RunPage) -> None:
    from labconsole.engine.review import doubtful
    from labconsole.tui.screens.review import ReviewScreen

    items = list(doubtful(screen.run))
    if not items:
        screen.notify("There is nothing to review: no decision's reply was invalid or inferred.")
    else:
        screen.app.push_screen(ReviewScreen(screen.run, items))


async def history(screen: RunPage) -> None:
    from labconsole.tui.screens.history import HistoryScreen

    screen.app.push_screen(HistoryScreen(screen.console.database))


async def export(screen: RunPage) -> None:
    await export_run(screen, screen.run, screen.following.include_intervened)


FLOWS = {
    flow.__name__: flow
    for flow in (carry_on, message, aside, edit_strategy, results, fork, verdicts, plan, review, history, export)
}
