"""Stores conversations held elsewhere as a run. Their prompts decide which replies are decisions."""

import re
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from labconsole.design.catalog import Catalog
from labconsole.design.plan import Cell, Player
from labconsole.design.rehearsal import first_decision
from labconsole.design.schema import Settings, located
from labconsole.errors import UserError, listed_briefly
from labconsole.exchange.chat_files import Chat, read_chats
from labconsole.exchange.decision_turns import cues_of, decision_turns, passes_over_a_move, role
from labconsole.exchange.foreign import foreign_cell, foreign_plan
from labconsole.games.registry import all_cues
from labconsole.games.spaces import Parsed, Prose, Value
from labconsole.games.table import Question
from labconsole.runs import events as ev
from labconsole.runs.database import Database
from labconsole.runs.run import Run
from labconsole.text import count, one_line


def import_chats(
    database: Database, path: Path, game: str, catalog: Catalog, settings: Settings, label: str = ""
) -> Run:
    chats = read_chats(path)
    named = Counter(chat.model for chat in chats if chat.model)
    if len(named) > 1 and not label:
        raise UserError(f"{path} mixes the models {', '.join(named)}. Split it, or name them all with --model.")
    simulated = any(chat.simulated for chat in chats)
    player = Player("simulated" if simulated else "model", one_line(label or next(iter(named), "imported"), 80))
    cell = foreign_cell(catalog, game, player, settings)
    own = cell.declared.of(cell.seat)
    if any(map(cell.declared.has, ("live", "survey", "one-reply"))) or len(own) != 1 or own[0].secret:
        raise UserError(
            f"Conversations of {game} cannot be imported. Put the choices in a table, for `labconsole analyze`."
        )
    if any(each.get("chat") or each.get("matches", 1) != 1 for each in (cell.settings, *(c.conditions for c in chats))):
        raise UserError(
            "Conversations with talk or with several matches cannot be imported. "
            "Put the choices in a table, for `labconsole analyze`."
        )
    question = first_decision(foreign_plan(catalog, "", [cell], True), cell)
    turns = [decision_turns(chat, question, cell.horizon.repeats or "rounds" in cell.parameters) for chat in chats]
    notes = _doubts(path, chats, turns, question, cell) + _passed_over(chats, turns, question)
    if "rounds" in cell.parameters:
        cell = foreign_cell(
            catalog, game, player, settings | {"rounds": max(number for asked in turns for number in asked.values())}
        )
    cell.target = len(chats)
    subjects = [list(_events(path, chat, asked, question, cell)) for chat, asked in zip(chats, turns, strict=True)]
    run = Run.create(database, foreign_plan(catalog, f"Import of {path.name}", [cell], True))
    for note in notes:
        run.note(note)
    for number, events in enumerate(subjects, 1):
        run.add_subject(1, number, events)
    run.set_status("complete")
    return run


def _doubts(path: Path, chats: list[Chat], turns: list[dict[int, int]], question: Question, cell: Cell) -> list[str]:
    """Refuses a file that is plainly of another game, and warns about single conversations that look so."""
    if not any(turns):
        raise UserError(f"{path} has no reply to a question of {cell.game}. Check --game.")
    cues = cues_of(question)
    markers = [other.marker for name, other in all_cues().items() if other.marker and name != question.name]
    stated = cell.parameters.get(cues.amount)
    strangers, other_sums, unlike = [], [], []
    for number, (chat, asked) in enumerate(zip(chats, turns, strict=True), 1):
        prompt = chat.exchanges[min(asked)].prompt if asked else ""
        if any(re.search(marker, prompt, re.I | re.S) for marker in markers) or role(prompt) not in ("", cues.role):
            strangers.append(number)
        if asked and not any(re.search(cues.mention, exchange.prompt, re.I) for exchange in chat.exchanges):
            unlike.append(number)
        told = [amount.replace(",", "").removesuffix(".00") for amount in re.findall(cues.stated, prompt)]
        if stated and told and f"{stated * cell.stake:g}" not in (told[-1:] if cues.last_stated else told):
            other_sums.append(number)
    if len(strangers) > len(chats) / 2:
        raise UserError(f"The prompts in {path} describe another game than {cell.game}. Check --game.")
    if len(other_sums) > len(chats) / 2:
        key = cues.amount
        raise UserError(
            f"The prompts in {path} do not mention the usual {key}, ${stated:g}. Give theirs with --set {key}=AMOUNT."
        )
    odd = sorted({*strangers, *other_sums, *unlike})
    warning = (
        f"Warning: {count(len(odd), 'conversation')} may be of another game or amount: [{listed_briefly(odd, 10)}]."
    )
    return [warning] if odd else []


def _passed_over(chats: list[Chat], turns: list[dict[int, int]], question: Question) -> list[str]:
    odd = [
        number
        for number, (chat, asked) in enumerate(zip(chats, turns, strict=True), 1)
        if passes_over_a_move(chat, question, asked)
    ]
    warning = (
        f"Warning: in {count(len(odd), 'conversation')} a reply that looks like a move was taken for a side "
        f"question's, and not counted: [{listed_briefly(odd, 10)}]. Check the transcripts."
    )
    return [warning] if odd else []


def _events(path: Path, chat: Chat, turns: dict[int, int], question: Question, cell: Cell) -> Iterator[ev.Event]:
    decisions, unread, number = 0, "" if turns else "no reply to the game's question", 0
    source: ev.Source = "simulated" if cell.kind == "simulated" else "model"
    for step, exchange in enumerate(chat.exchanges):
        deciding = step in turns
        number = turns.get(step, number)
        yield ev.Prompt(cell.seat, step, number, exchange.prompt, chat.system if step == 0 else None)
        space = question.space if deciding else Prose()
        read = space.read(exchange.reply) if deciding else Parsed(exchange.reply)
        if deciding and exchange.finish != "stop":
            read = Parsed(problem=f"did not finish ({one_line(str(exchange.finish), 30)})")
        given = _given(path, chat, exchange.prompt, question) if deciding else None
        yield ev.Answer(
            *(cell.seat, step, number, cell.model, source, space, exchange.reply, read.value, read.problem),
            attempt=0,
            purpose="decision" if deciding else "other",
            inferred=read.inferred,
            given=given,
            name=question.name if deciding else "other",
        )
        if deciding and turns.get(step + 1) != number:
            unread = unread or (f"round {number} is unreadable ({read.problem})" if read.problem else "")
            following = chat.exchanges[step + 1].prompt if step + 1 < len(chat.exchanges) else ""
            told = list(_feedback(cell, question, step, number, read.value, following))
            decisions += 1 + sum(isinstance(event, ev.Answer) for event in told)
            yield from told
    yield ev.Ended("dropped" if unread else "complete", max(decisions, 1), unread)


def _given(path: Path, chat: Chat, prompt: str, question: Question) -> Value:
    read = cues_of(question).given
    with located(f"{path}, {chat.where}"):
        return read(prompt) if read else question.given


def _feedback(cell: Cell, question: Question, step: int, number: int, value: Value, prompt: str) -> Iterator[ev.Event]:
    """What the next prompt says happened in this round."""
    own_cues = cell.rules.cues.get(question.name)
    if own_cues is None or own_cues.told is None:
        return
    told, space = own_cues.told(cell.table((0, 0)), number, value, prompt), question.space
    if (move := told.partner_move) is not None:
        other = next(seat for seat in cell.players if seat != cell.seat)
        yield ev.Answer(
            other, step, number, "recorded", "rule", space, space.say(move), move, attempt=0, name=question.name
        )
    if told.settled:
        yield ev.Settled(number, told.settled.payoffs, told.settled.note)
