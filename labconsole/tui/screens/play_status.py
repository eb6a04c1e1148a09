"""The words around the player's table. While the opponent is a mystery, none of them depends on who it is."""

from rich.text import Text

from labconsole import text
from labconsole.engine.match import Match
from labconsole.tui.following import Following
from labconsole.tui.screens import run_status
from labconsole.views.seat_view import Seat
from labconsole.views.spending import spent


def heading(following: Following, seat: Seat) -> tuple[str, ...]:
    run, cell, match = following.run, following.cell, following.match
    title = run.plan.games[cell.game].title or cell.game
    if seat.masked:
        title += " · you against a mystery opponent"
    elif cell.opponent_seat:
        title += f" · you {'against' if len(cell.players) == 2 else 'with'} {seat.name(cell.opponent_seat)}"
    if run.plan.fork:
        title += f" · rewound to round {run.plan.fork.round}"
    unsaved = run_status.saved(following)
    cost = spent(run)[-1:] if run.cost else []
    return (
        title,
        f"run {run.id}",
        *cost,
        run_status.round_of(match) if match else "",
        "" if unsaved == "saved" else unsaved,
    )


def status(following: Following, seat: Seat) -> Text:
    run, cell = following.run, following.cell
    if run.status == "complete" and following.session.runner is None:
        used = text.count(run.total.requests, "request") if not seat.masked and run.usage else ""
        price = f", and cost {text.cost(run.cost)}" if run.cost else ""
        return Text.assemble(("✓ Complete", "bold"), " and saved.", f" It took {used}{price}." if used else "")
    said = run_status.status(following)
    if not said.plain.startswith("● Running"):
        return said
    if seat.masked:
        return Text("You see only its moves, and guess afterwards. The model is asked either way.", "dim")
    if seat.over:
        return Text("The model is still taking it. Its result appears when it has finished.", "dim")
    if len(cell.players) > 1 and not seat.is_open and run.plan.seated_models(cell):
        return Text("Its reasons show at the end, as they could give away what only it knows.", "dim")
    return said if run.notes != following.cautions else Text("Each move is saved as it is made.", "dim")


def pending(match: Match | None, seat: Seat) -> dict[str, str]:
    """By seat, where each stands in a round that has not closed."""
    found = {}
    for question in match.questions if match else ():
        answer = match.ledger.answers.get((question.seat, match.step)) if match else None
        if question.purpose == "decision" and question.seat == seat.you:
            found[question.seat] = text.one_line(answer.space.show(answer.value), 8) if answer else "?"
        elif question.purpose == "decision":
            found[question.seat] = "ready" if answer else "…"
    return found


def news(match: Match | None, seat: Seat) -> str:
    """Of the opponent's move, while the person is deciding too."""
    other = seat.cell.opponent_seat
    state = pending(match, seat).get(other)
    if match is None or state is None or seat.locked or not match.simultaneous:
        return ""
    if other not in match.live and state != "ready":
        return ""
    who = "your opponent" if seat.masked else "the model"
    return f"{who} has decided; its move is sealed" if state == "ready" else f"{who} is deciding too, sealed"


def idle(following: Following, seat: Seat, made_early: str) -> tuple[str, str]:
    match = following.match
    if match and match.held:
        return "Waiting for you", "Enter plays the next move."
    made = made_early or pending(match, seat).get(seat.you, "").strip("?")
    waited_for = "the model to start"
    if match:
        waited_for = ", ".join(dict.fromkeys(seat.name(other) for other in match.live)) or "the others"
    if seat.masked:
        waited_for = "your opponent"
    return "Their move", f"{f'You chose {made}. ' if made else ''}Waiting for {waited_for}…"
