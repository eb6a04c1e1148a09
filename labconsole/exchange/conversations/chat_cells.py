"""Sorts foreign conversations into cells, by model, system prompt and the game that their prompts describe."""

from collections import defaultdict
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

from msgspec import structs

from labconsole.design.catalog import Catalog
from labconsole.design.plan import Cell, Player, described
from labconsole.errors import UserError
from labconsole.exchange.conversations.chat_files import Chat
from labconsole.exchange.conversations.decision_turns import REMEMBERED
from labconsole.exchange.conversations.prompt_names import short_names
from labconsole.exchange.conversations.understanding import Understood, Wish
from labconsole.exchange.foreign import foreign_cell
from labconsole.sheets.numerals import comparable
from labconsole.text import listed, one_line

FEW_VALUES, MANY_VALUES, MOST_CELLS = 10, 200, 500
VARIED = "varied"
Factors = dict[str, str | float]


@dataclass
class Group:
    cell: Cell
    members: list[Understood]


def grouped(path: Path, catalog: Catalog, wish: Wish, subjects: list[Understood]) -> tuple[list[Group], list[str]]:
    """The cells, in the order of their first conversations, and warnings about what was pooled."""
    chats = [subject.chat for subject in subjects]
    systems, warnings = _system_names(chats, wish)
    treatments, pooled = _treatments(chats)
    if pooled:
        warnings.append(
            f"Warning: conversations that differ in {listed(pooled)} are pooled: there are too many values."
        )
    sorted_out: dict[tuple[Player, tuple[tuple[str, str | float], ...]], list[Understood]] = defaultdict(list)
    for subject, treatment in zip(subjects, treatments, strict=True):
        factors = _factors(subject, systems[_spaced(subject.chat.system)], treatment)
        sorted_out[_player(subject.chat, wish), tuple(factors.items())].append(subject)
    if len(sorted_out) > MOST_CELLS:
        raise UserError(
            f"{path} would make {len(sorted_out):,} cells, and the limit is {MOST_CELLS:,}. "
            "Split the file, or use --system-prompts pool."
        )
    telling = _telling([dict(factors) for _, factors in sorted_out])
    groups = []
    for number, ((player, own), members) in enumerate(sorted_out.items(), 1):
        settings = dict(members[0].variant.settings)
        if "rounds" in members[0].variant.cell.parameters:
            settings["rounds"] = max(max(member.rounds.values(), default=1) for member in members)
        cell = foreign_cell(catalog, wish.game, player, settings, number)
        changes = {key: value for key, value in own if key in telling}
        key = f"{cell.key} {number}" if len(sorted_out) > 1 else cell.key
        groups.append(Group(structs.replace(cell, target=len(members), changes=changes, key=key), members))
    _choose_baselines(groups)
    models = list(dict.fromkeys(subject.chat.model for subject in subjects if subject.chat.model))
    if wish.model and len(models) > 1:
        warnings.append(f"Warning: --model pools the models {listed(models[:10])}. Without it each has its own cell.")
    return groups, warnings


def _player(chat: Chat, wish: Wish) -> Player:
    return Player("simulated" if chat.simulated else "model", one_line(wish.model, 80) or chat.model or "imported")


@lru_cache(REMEMBERED)
def _spaced(prompt: str) -> str:
    return " ".join(prompt.split())


def _too_many(values: int, chats: list[Chat]) -> bool:
    """A persona drawn for each subject is no treatment: it would leave every cell with one subject."""
    return values > MANY_VALUES or values > max(FEW_VALUES, len(chats) / 2)


def _system_names(chats: list[Chat], wish: Wish) -> tuple[dict[str, str], list[str]]:
    prompts = dict.fromkeys(_spaced(chat.system) for chat in chats)
    too_many = _too_many(len(prompts), chats)
    if len(prompts) == 1 or wish.system_prompts == "split" or not (too_many or wish.system_prompts == "pool"):
        return short_names(prompts), []
    warning = (
        f"Warning: {len(chats):,} conversations have {len(prompts):,} different system prompts, which are pooled. "
        "For a cell for each, use --system-prompts split."
    )
    return dict.fromkeys(prompts, VARIED), [warning]


def _treatments(chats: list[Chat]) -> tuple[list[str], list[str]]:
    """For each conversation, those of its conditions that are not the same on every line; and the keys left out."""
    keys = sorted({key for chat in chats for key in chat.conditions})
    values = {key: len({comparable(str(chat.conditions.get(key))) for chat in chats}) for key in keys}
    pooled = [key for key in keys if _too_many(values[key], chats)]
    varied = [key for key in keys if values[key] > 1 and key not in pooled]
    stated = ({key: chat.conditions[key] for key in varied if key in chat.conditions} for chat in chats)
    names = [one_line(described(own), 1000).replace("=", " ") or "none" for own in stated]
    return names, [one_line(key, 40) for key in pooled]


def _factors(subject: Understood, system: str, treatment: str) -> Factors:
    factors: Factors = {"group": subject.chat.group or "none", "treatment": treatment, "system": system}
    if key := subject.variant.amount:
        factors[key] = subject.variant.sum
    factors["unit"] = subject.described.unit
    factors["answers"] = "kept" if subject.kept else "given"
    factors["prompts"] = "doubtful" if subject.doubts else "usual"
    return factors


def _telling(cells: list[Factors]) -> list[str]:
    """A factor is named only where it tells apart cells that the earlier ones do not."""
    keys: list[str] = []
    kinds = 1
    for key in cells[0]:
        with_it = len({tuple(cell[each] for each in (*keys, key)) for cell in cells})
        if with_it > kinds:
            keys, kinds = [*keys, key], with_it
    return keys


def _choose_baselines(groups: list[Group]) -> None:
    """A model's cells are compared with its cell that has no system prompt, or else with its first."""
    families: dict[tuple[object, ...], list[Group]] = defaultdict(list)
    for group in groups:
        first = group.members[0]
        # Amounts out of different sums are not tested against each other.
        families[group.cell.players[group.cell.seat], first.variant.sum, first.described.unit].append(group)
    for family in families.values():
        plainest = min(family, key=lambda group: bool(group.members[0].chat.system))
        for group in family:
            group.cell.baseline = None if group is plainest else plainest.cell.number
