"""Makes a dataset of conversations held elsewhere. Their prompts decide which replies are decisions."""

from collections.abc import Iterator
from pathlib import Path

from msgspec import structs

from labconsole.design.catalog import Catalog
from labconsole.design.plan import DOUBTED, Imported
from labconsole.design.schema import located
from labconsole.errors import UserError
from labconsole.exchange.conversations import chat_notes
from labconsole.exchange.conversations.answer_formats import JsonKey, Pattern
from labconsole.exchange.conversations.chat_cells import Group, grouped
from labconsole.exchange.conversations.chat_events import events_of
from labconsole.exchange.conversations.chat_files import Chat
from labconsole.exchange.conversations.json_documents import Track
from labconsole.exchange.conversations.understanding import Understanding, Understood, Wish
from labconsole.exchange.foreign import foreign_plan
from labconsole.runs.dataset import Dataset
from labconsole.runs.record import fold
from labconsole.runs.run import Played
from labconsole.runs.scoring import score
from labconsole.text import money, one_line


def from_chats(
    path: Path, chats: list[Chat], catalog: Catalog, wish: Wish, track: Track
) -> tuple[Dataset, Iterator[Played]]:
    """The dataset has the plan and the notes. Subjects' events are made only as they are stored."""
    understanding = Understanding(path, catalog, wish)
    subjects = [understanding.of(chat) for chat in track(chats, len(chats), "Finding decisions")]
    if not any(subject.rounds for subject in subjects):
        raise UserError(f"{path} has no reply to a question of {wish.game}. Check --game.")
    if not wish.same_game:
        _refuse_another_game(path, subjects, understanding)
    groups, warnings = grouped(path, catalog, wish, subjects)
    plan = foreign_plan(catalog, "", [group.cell for group in groups], True)
    plan.imported = Imported(
        file=one_line(path.name),
        understood=chat_notes.as_understood(groups, wish),
        answer_key=wish.format.name if isinstance(wish.format, JsonKey) else "",
        answer_pattern=wish.format.name if isinstance(wish.format, Pattern) else "",
        amount_kept=any(subject.kept for subject in subjects),
    )
    data = Dataset(plan)
    data.notes += _withhold_humans(groups, wish, understanding.usual.sum)
    data.notes += warnings + chat_notes.reading_warnings(subjects, wish)
    return data, _played(path, groups)


def _refuse_another_game(path: Path, subjects: list[Understood], understanding: Understanding) -> None:
    """Where most prompts contradict what the user typed. Lesser doubts only withhold the humans."""
    usual = understanding.usual
    if sum(subject.described.stranger for subject in subjects) > len(subjects) / 2:
        raise UserError(
            f"The prompts in {path} describe another game than {usual.cell.game}. "
            "Check --game, or confirm it with --same-game."
        )
    expected = usual.sum * usual.cell.stake
    others = [stated for each in subjects if (stated := each.described.other_sum) and stated.amount != expected]
    if understanding.sum_was_set and len(others) > len(subjects) / 2:
        raise UserError(
            f"The prompts in {path} state {others[0]} as the {usual.amount}, and not {money(expected)}. "
            f"Give theirs with --set {usual.amount}=AMOUNT, or confirm yours with --same-game."
        )


def _withhold_humans(groups: list[Group], wish: Wish, usual_sum: float) -> list[str]:
    """Returns the warnings that say so."""
    for group in groups:
        if why := chat_notes.why_no_humans(group, groups, wish, usual_sum):
            declared = group.cell.declared
            group.cell.declared = structs.replace(declared, no_humans=why, traits=(*declared.traits, DOUBTED))

    def warning(group: Group) -> str:
        if not group.cell.declared.has(DOUBTED):
            return ""
        return f"This may be another game, so it is compared with no humans: {group.cell.declared.no_humans}."

    return [f"Warning: {sentence}" for sentence in chat_notes.by_cells(groups, warning)]


def _played(path: Path, groups: list[Group]) -> Iterator[Played]:
    for group in groups:
        cell, table = group.cell, group.cell.table((0, 0))
        for number, member in enumerate(group.members, 1):
            with located(f"{path}, conversation {member.chat.number}"):
                events = list(events_of(member, cell, table))
            record = fold(number, events, cell)
            score(record, cell)
            yield Played(cell.number, record, events)
