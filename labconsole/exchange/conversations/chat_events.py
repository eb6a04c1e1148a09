"""A foreign conversation as the events of one subject."""

from collections.abc import Iterator

from labconsole.design.plan import DOUBTED, Cell
from labconsole.exchange.conversations.decision_turns import cues_of
from labconsole.exchange.conversations.understanding import Understood
from labconsole.games.spaces import Parsed, Prose, Value
from labconsole.games.table import Question, Table
from labconsole.runs import events as ev


def events_of(subject: Understood, cell: Cell, table: Table) -> Iterator[ev.Event]:
    chat, turns, question = subject.chat, subject.rounds, subject.variant.question
    decisions, unread, number = 0, "" if turns else "no reply to the game's question", 0
    source: ev.Source = "simulated" if cell.kind == "simulated" else "model"
    for step, exchange in enumerate(chat.exchanges):
        deciding = step in turns
        number = turns.get(step, number)
        yield ev.Prompt(cell.seat, step, number, exchange.prompt, chat.system if step == 0 else None)
        space = question.space if deciding else Prose()
        read = subject.parsed[step] if deciding else Parsed(exchange.reply)
        yield ev.Answer(
            *(cell.seat, step, number, cell.model, source, space, exchange.reply, read.value, read.problem),
            attempt=0,
            purpose="decision" if deciding else "other",
            inferred=read.inferred,
            given=_given(exchange.prompt, question) if deciding else None,
            name=question.name if deciding else "other",
        )
        if deciding and turns.get(step + 1) != number:
            unread = unread or (f"round {number} is unreadable ({read.problem})" if read.problem else "")
            following = chat.exchanges[step + 1].prompt if step + 1 < len(chat.exchanges) else ""
            told = list(_feedback(cell, table, question, (step, number), read.value, following))
            decisions += 1 + sum(isinstance(event, ev.Answer) for event in told)
            yield from told
    yield ev.Ended("dropped" if unread else "complete", max(decisions, 1), unread)


def _given(prompt: str, question: Question) -> Value:
    read = cues_of(question).given
    return read(prompt) if read else question.given


def _feedback(
    cell: Cell, table: Table, question: Question, place: tuple[int, int], value: Value, prompt: str
) -> Iterator[ev.Event]:
    """What the next prompt says happened at this step and round."""
    own_cues = cell.rules.cues.get(question.name)
    if own_cues is None or own_cues.told is None:
        return
    step, number = place
    told, space = own_cues.told(table, number, value, prompt), question.space
    if (move := told.partner_move) is not None:
        other = next(seat for seat in cell.players if seat != cell.seat)
        yield ev.Answer(
            other, step, number, "recorded", "rule", space, space.say(move), move, attempt=0, name=question.name
        )
    if told.settled:
        # They are worked out by the game's own rules, which may not be those that were played.
        payoffs = {} if cell.declared.has(DOUBTED) else told.settled.payoffs
        yield ev.Settled(number, payoffs, told.settled.note)
