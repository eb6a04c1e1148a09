"""What a person can do to a match while it runs. Each is an event."""

from functools import partial

from labconsole import seeds
from labconsole.design.briefing import Briefing
from labconsole.design.plan import Cell, Plan
from labconsole.engine.match import Match
from labconsole.engine.seating import Seating
from labconsole.errors import UserError
from labconsole.models.stream import Reply
from labconsole.players.model import Errand, ModelPlayer
from labconsole.players.person import Person
from labconsole.runs import events as ev
from labconsole.runs.conversation import conversation
from labconsole.runs.readings import readings
from labconsole.runs.run import Run
from labconsole.text import well_formed

LONGEST_MESSAGE = 4000


def _intervene(match: Match, action: ev.Action, seat: str, text: str = "", speaker: str = "") -> None:
    if not match.questions:
        raise UserError("This match is not in play. Fork it to try something else.")
    # Only a move that nobody has seen can be taken back.
    step = match.step if match.simultaneous or (seat, match.step) not in match.ledger.answers else match.step + 1
    match.emit(ev.Intervention(action, seat, step, match.round, well_formed(text), speaker))
    match.run.database.flush()
    match.interrupt(seat)


def person_seat(match: Match) -> str | None:
    return next((seat for seat, player in match.players.items() if isinstance(player, Person)), None)


def take_over(match: Match, seat: str | None = None) -> None:
    partners = [other for other in match.players if other != match.cell.seat]
    if not partners:
        raise UserError(f"{match.cell.game} has no partner's seat to take.")
    if person_seat(match):
        raise UserError("You already have a seat in this match.")
    seat = seat or partners[0]
    _intervene(match, "take-over", seat, match.players[seat].label)
    match.players[seat] = Person()
    # Until now nothing was concealed, so a simultaneous move that has begun to show is no longer sealed.
    if not match.simultaneous:
        return
    for other in match.players:
        if (other, match.step) in match.ledger.answers or (other in match.live and match.live[other].text):
            _intervene(match, "ask-again", other)


def hand_back(match: Match, seating: Seating) -> None:
    if not match.ledger.taken_over:
        raise UserError("You have not taken a seat over in this match.")
    for seat in list(match.ledger.taken_over):
        _intervene(match, "hand-back", seat, match.cell.players[seat].label)
        match.players[seat] = seating.player(match.cell, seat)


def restore_seats(match: Match, seating: Seating, attended: bool) -> None:
    """After a resume, a seat that was taken over is the person's again, if there is one."""
    for seat in list(match.ledger.taken_over):
        if attended:
            match.players[seat] = Person()
        else:
            step = match.ledger.last_step + 1
            number = max((event.round for event in match.events if isinstance(event, ev.Prompt)), default=0)
            match.emit(ev.Intervention("hand-back", seat, step, number, match.cell.players[seat].label))


def listening_seat(match: Match) -> str:
    """The model that a message goes to: the subject, or else a partner."""
    models = [seat for seat in (match.cell.seat, *match.players) if isinstance(match.players[seat], ModelPlayer)]
    if not models:
        raise UserError("No language model is playing in this match, so there is nobody to read it.")
    return models[0]


def checked_message(message: str) -> str:
    if not message.strip() or len(message) > LONGEST_MESSAGE:
        raise UserError(f"A message has from 1 to {LONGEST_MESSAGE:,} characters.")
    return well_formed(message.strip())


def send_message(match: Match, message: str, speaker: str) -> None:
    """`speaker` is `partner` or `experimenter`. A sealed move that the model has made is asked for again."""
    seat = listening_seat(match)
    if match.run.plan.recorded is not None or match.cell.declared.has("survey"):
        raise UserError("This conversation is fixed, and cannot take a message.")
    worded = match.briefings[seat].fill(f"message_{speaker}", message=checked_message(message))
    _intervene(match, "message", seat, worded, speaker)


def has_chat_line(plan: Plan, cell: Cell) -> bool:
    """Your own match against a model, unless the design says how much is said, or a run is older than the line."""
    if not cell.your_seat or plan.mystery or cell.conditions.get("chat") or plan.recorded is not None:
        return False
    return any(player.kind == "model" for player in cell.players.values()) and "chat_line" in plan.wording(cell)


def talk(match: Match, message: str) -> None:
    """The model answers. It is part of playing, so it marks nobody."""
    match.talk(listening_seat(match), " ".join(checked_message(message).split()))


def editable_strategies(match: Match) -> dict[str, str]:
    record = match.run.record(match.cell.number, match.subject)
    written = record.strategies if record and not match.moves and match.questions else {}
    return {seat: written[seat] for seat in match.players if seat in written}


def edit_strategy(match: Match, seat: str, strategy: str) -> None:
    if seat not in editable_strategies(match):
        raise UserError("A strategy can be edited after it is written and before the first move.")
    _intervene(match, "edit-strategy", seat, checked_message(strategy))


async def ask_aside(run: Run, cell: int, subject: int, question: str, seating: Seating, reply: Reply) -> None:
    """Asks about the game so far. Earlier side questions are remembered; the game never sees any of it."""
    planned = run.plan.cell(cell)
    seat = next((s for s in (planned.seat, *planned.players) if planned.players[s].kind == "model"), None)
    if seat is None or planned.players[seat].label not in run.plan.endpoints:
        raise UserError("There is no model here to ask. For an imported conversation, fork it onto one first.")
    label = planned.players[seat].label
    events = run.events(cell, subject)
    # A sealed move stays out, or the answer could give it away.
    sealed = [reading.answer for reading in readings(events) if reading.hidden]
    messages = conversation([event for event in events if not any(event is answer for answer in sealed)], seat)
    pending = messages.pop()["content"] + "\n\n" if messages and messages[-1]["role"] == "user" else ""
    briefing, question = Briefing(run.plan, planned, seat, run.plan.world(subject)), checked_message(question)
    asides = [event for event in events if isinstance(event, ev.Aside)]
    for said, answered in [*((aside.question, aside.text) for aside in asides), (question, None)]:
        messages.append({"role": "user", "content": pending + briefing.fill("aside", message=said)})
        messages += [] if answered is None else [{"role": "assistant", "content": answered or "…"}]
        pending = ""
    await seating.connect(label, run.plan.endpoints[label], lambda notice: setattr(reply, "waiting", notice))
    seed = seeds.request_seed(run.plan.seed, planned.key, subject, "aside", len(asides))
    errand = Errand(seed, (label, "aside"), partial(run.lose, cell, subject, seat, label))
    call = await seating.model(planned, label).ask(messages, errand, reply)
    number = max((event.round for event in events if isinstance(event, ev.Settled)), default=0)
    run.amend(cell, subject, ev.Aside(seat, number, label, question, reply.text, reply.reasoning, call))
