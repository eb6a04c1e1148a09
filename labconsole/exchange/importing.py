"""Stores conversations held elsewhere as a run. Their prompts decide which replies are decisions."""

import re
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from labconsole.design.catalog import Catalog
from labconsole.design.plan import Cell, Player
from labconsole.design.rehearsal import first_decision
from labconsole.design.schema import Settings
from labconsole.errors import UserError
from labconsole.exchange.chat_files import Chat, read_chats
from labconsole.exchange.decision_turns import ROLE_OF, decision_turns, passes_over_a_move, role
from labconsole.exchange.foreign import foreign_cell, foreign_plan
from labconsole.games.rules.matrix import outcomes
from labconsole.games.script import Question
from labconsole.games.spaces import Allocation, Options, Prose, Value
from labconsole.players.reading import Read, read_reply
from labconsole.runs import events as ev
from labconsole.runs.database import Database
from labconsole.runs.run import Run
from labconsole.text import count, one_line

_OTHER_GAMES = {"open": r"\bbomb\b", "contribute": r"\bpublic goods?\b", "card": r"\bpush\b.{0,200}\bpull\b"}
_OWN_WORDS = {"offer": "accept|reject", "threshold": "accept|reject", "invest": "invest|send", "return": "return|back"}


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
    if cell.rules.traits & {"live", "survey"} or cell.conditions.get("dialogue") == "single":
        raise UserError(
            f"Conversations of {game} cannot be imported. Put the choices in a table, for `labconsole analyze`."
        )
    question = first_decision(foreign_plan(catalog, "", [cell], True), cell)
    turns = [decision_turns(chat, question, "rounds" in cell.parameters) for chat in chats]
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
    strangers, other_sums, unlike = [], [], []
    stated = (
        cell.parameters["investment" if question.name == "return" else "endowment"]
        if "endowment" in cell.parameters
        else None
    )
    for number, (chat, asked) in enumerate(zip(chats, turns, strict=True), 1):
        prompt = chat.exchanges[min(asked)].prompt if asked else ""
        foreign = any(
            re.search(cue, prompt, re.I | re.S) for name, cue in _OTHER_GAMES.items() if name != question.name
        )
        if foreign or role(prompt) not in ("", ROLE_OF.get(question.name)):
            strangers.append(number)
        if asked and not any(re.search(_OWN_WORDS.get(question.name, ""), e.prompt, re.I) for e in chat.exchanges):
            unlike.append(number)
        told = (
            re.findall(r"has invested \$([\d,.]*\d)", prompt)[-1:]
            if question.name == "return"
            else re.findall(r"\$([\d,.]*\d)", prompt)
        )
        if (
            stated
            and told
            and f"{stated * cell.stake:g}" not in [amount.replace(",", "").removesuffix(".00") for amount in told]
        ):
            other_sums.append(number)
    if len(strangers) > len(chats) / 2:
        raise UserError(f"The prompts in {path} describe another game than {cell.game}. Check --game.")
    if len(other_sums) > len(chats) / 2:
        key = "investment" if question.name == "return" else "endowment"
        raise UserError(
            f"The prompts in {path} do not mention the usual {key}, ${stated:g}. Give theirs with --set {key}=AMOUNT."
        )
    odd = sorted({*strangers, *other_sums, *unlike})
    return [f"Warning: {count(len(odd), 'conversation')} may be of another game or amount: {odd[:10]}."] * bool(odd)


def _passed_over(chats: list[Chat], turns: list[dict[int, int]], question: Question) -> list[str]:
    odd = [
        number
        for number, (chat, asked) in enumerate(zip(chats, turns, strict=True), 1)
        if passes_over_a_move(chat, question, asked)
    ]
    warning = (
        f"Warning: in {count(len(odd), 'conversation')} a reply that looks like a move was taken for a side "
        f"question's, and not counted: {odd[:10]}. Check the transcripts."
    )
    return [warning] * bool(odd)


def _returns(path: Path, chat: Chat, prompt: str) -> list[float]:
    stating = [part for part in prompt.split("\n\n") if re.search(r"\$\d|\d\.\d", part)]
    found = re.findall(r"\$(\d+(?:\.\d+)?)|\b(\d+\.\d+)", stating[-1]) if stating else []
    returns = [float(dollars or plain) for dollars, plain in found]
    if len(returns) != 2 or not all(returns) or re.search(r"^[^A]*\bB\b.*\bA\b", stating[-1], re.S):
        raise UserError(
            f"{path}, {chat.where}: a prompt does not state two returns in order. "
            f"Put the choices in a table, for `analyze`."
        )
    return returns


def _events(path: Path, chat: Chat, turns: dict[int, int], question: Question, cell: Cell) -> Iterator[ev.Event]:
    decisions, unread, number = 0, "" if turns else "no reply to the game's question", 0
    source: ev.Source = "simulated" if cell.kind == "simulated" else "model"
    for step, exchange in enumerate(chat.exchanges):
        deciding = step in turns
        number = turns.get(step, number)
        yield ev.Prompt(cell.seat, step, number, exchange.prompt, chat.system if step == 0 else None)
        space = question.space if deciding else Prose()
        read = read_reply(exchange.reply, space) if deciding else Read(exchange.reply)
        if deciding and exchange.finish != "stop":
            read = Read(problem=f"did not finish ({one_line(str(exchange.finish), 30)})")
        given = (
            _returns(path, chat, exchange.prompt)
            if isinstance(space, Allocation)
            else question.given
            if deciding
            else None
        )
        yield ev.Answer(
            *(cell.seat, step, number, cell.model, source, space, exchange.reply, read.value, read.problem),
            attempt=0,
            purpose="decision" if deciding else "other",
            inferred=read.inferred,
            given=given,
        )
        if deciding and turns.get(step + 1) != number:
            unread = unread or (f"round {number} is unreadable ({read.problem})" if read.problem else "")
            following = chat.exchanges[step + 1].prompt if step + 1 < len(chat.exchanges) else ""
            told = list(_feedback(cell, question, step, number, read.value, following))
            decisions += 1 + sum(isinstance(event, ev.Answer) for event in told)
            yield from told
    yield ev.Ended("dropped" if unread else "complete", max(decisions, 1), unread)


def _feedback(cell: Cell, question: Question, step: int, number: int, value: Value, prompt: str) -> Iterator[ev.Event]:
    """What the next prompt says happened in this round."""
    space = question.space
    if isinstance(space, Options):
        names = "|".join(map(re.escape, space.labels))
        found = re.search(
            rf"(?:other player|opponent|partner|they) (?:also )?(?:played|chose)\W+({names})\b", prompt, re.I
        )
        if found:
            other = next(seat for seat in cell.players if seat != cell.seat)
            yield ev.Answer(
                other, step, number, "recorded", "rule", space, space.say(found[1].lower()), found[1].lower(), attempt=0
            )
            for case in outcomes(cell.staked, cell.seat):
                if (str(case["own"]).lower(), str(case["other"]).lower()) == (value, found[1].lower()):
                    yield ev.Settled(number, {cell.seat: case["earned"], other: case["other_earned"]})
    elif question.name == "open" and value is not None:
        safe = re.search(r"(?:didn['’]t|did not) hit the bomb|missed the bomb", prompt, re.I)
        if safe or re.search(r"\bhit the bomb", prompt, re.I):
            yield ev.Settled(number, {cell.seat: value * cell.staked.reward if safe else 0}, "safe" if safe else "bomb")
