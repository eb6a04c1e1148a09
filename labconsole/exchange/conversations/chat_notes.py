"""What an import tells the user: the question as it was understood, and whatever is in doubt."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable

from labconsole.design.conditions import CONDITIONS
from labconsole.errors import listed_briefly
from labconsole.exchange.conversations.chat_cells import Group
from labconsole.exchange.conversations.decision_turns import question_in
from labconsole.exchange.conversations.reply_reader import lacks_a_mark
from labconsole.exchange.conversations.stated_sums import DOLLARS
from labconsole.exchange.conversations.understanding import UNSAID, Understood, Wish
from labconsole.games.spaces import Amount, Options, Space
from labconsole.text import count, number, one_line

_LONGEST_QUOTATION = 160
_MOST_LISTED = 10
_ANSWERS = "--answers kept or --answers given, to say which amount the replies state"
_MARKED_WORD = re.compile(r"\[([^\W\d]{1,20})\]")  # "[Cooperate]"


def by_cells(groups: list[Group], say: Callable[[Group], str]) -> list[str]:
    """Each sentence once, with its cells unless it holds for all."""
    cells = defaultdict(list)
    for group in groups:
        if sentence := say(group):
            cells[sentence].append(group.cell.number)
    said = [
        sentence if len(numbers) == len(groups) else f"{_cells(numbers)}: {sentence}"
        for sentence, numbers in cells.items()
    ]
    if len(said) > _MOST_LISTED:
        return [*said[:_MOST_LISTED], f"There are {len(said) - _MOST_LISTED:,} more such notes; see the transcripts."]
    return said


def _cells(numbers: list[int]) -> str:
    return f"{'Cell' if len(numbers) == 1 else 'Cells'} {listed_briefly(numbers, _MOST_LISTED)}"


def as_understood(groups: list[Group], wish: Wish) -> list[str]:
    sentences = by_cells(groups, _question) + by_cells(groups, _conversion)
    if wish.format:
        sentences.append(f"Answers were read from {wish.format}.")
    if wish.same_game:
        sentences += by_cells(groups, _confirmed)
    return sentences


def _question(group: Group) -> str:
    cell, question = group.cell, group.members[0].variant.question
    asked = Counter(member.prompt or member.chat.system for member in group.members if member.rounds)
    found = "The file does not hold the question."
    if prompt := next((prompt for prompt, _ in asked.most_common(1)), ""):
        ending = " ".join(prompt.split())
        if len(ending) > _LONGEST_QUOTATION:
            ending = "…" + ending[-_LONGEST_QUOTATION + 1 :]
        found = f'The question found: "{one_line(question_in(prompt) or ending, _LONGEST_QUOTATION)}"'
    if len(asked) > 1:
        found += f" The prompt has {len(asked):,} wordings, which are pooled."
    most = cell.horizon.rounds or 1
    rounds = f", in up to {most} rounds" if most > 1 else ""
    label = cell.declared.of(cell.seat)[0].label
    return f"Understood as {cell.game}: {label}{_range(question.space)}{rounds}. {found}"


def _range(space: Space) -> str:
    if isinstance(space, Amount):
        return f", from {space.show(space.low)} to {space.show(space.high)}"
    return f", {' or '.join(space.labels)}" if isinstance(space, Options) else ""


def _conversion(group: Group) -> str:
    first, sentences = group.members[0], []
    if first.kept and isinstance(space := first.variant.question.space, Amount):
        sentences.append(f"Replies were read as the amount kept, so each decision is {space.show(space.high)} less it.")
    if first.described.unit != DOLLARS:
        sentences.append(f"Amounts are in {first.described.unit}, although they are shown with $.")
    return " ".join(sentences)


def _doubts(group: Group) -> str:
    commonest = Counter(doubt for member in group.members for doubt in member.doubts).most_common(3)
    return "; they ".join(doubt for doubt, _ in commonest)


def _confirmed(group: Group) -> str:
    doubts = _doubts(group)
    return doubts and f"It was confirmed as {group.cell.game} with --same-game, although the prompts {doubts}."


def why_no_humans(group: Group, groups: list[Group], wish: Wish, usual_sum: float) -> str:
    """With the flags that settle it. Empty where nothing is in doubt."""
    unsaid = any(UNSAID in member.doubts for member in group.members)
    if wish.same_game:  # It confirms the game, and says nothing of which amount a reply states.
        return f"the prompts {UNSAID}. Import again with {_ANSWERS}" if unsaid else ""
    if not (doubts := _doubts(group)):
        return ""
    remedy = _remedy(group, [each.members[0] for each in groups], wish, usual_sum)
    also = f", and with {_ANSWERS}" if unsaid and remedy != _ANSWERS else ""
    return f"the prompts {doubts}. Import again with {remedy}{also}"


def _remedy(group: Group, firsts: list[Understood], wish: Wish, usual_sum: float) -> str:
    """A flag holds for the whole file, so none is offered that would spoil another cell."""
    first = group.members[0]
    variant, stated = first.variant, first.described.other_sum
    if not first.described.doubts and not wish.answers:
        return "--same-game to confirm that" if len({each.kept for each in firsts}) > 1 else _ANSWERS
    if stated and variant.sum != usual_sum:
        own_sum = f"--set {variant.amount}={number(variant.sum)}"
        if len({each.variant.sum for each in firsts}) > 1:
            return f"{own_sum}, and only these conversations in the file, to confirm that"
        if stated.unit != DOLLARS:
            return f"{own_sum} --same-game to confirm that"
        if usual_sum and (stake := variant.sum / usual_sum) in CONDITIONS["stake"].values:
            return f"--set stake={number(stake)} to compare after rescaling, or --same-game if that is wrong"
        return f"{own_sum} to confirm that, or --same-game if it is wrong"
    if figure := re.search(r"state (\w+=[\d.]*\d)", _doubts(group)):  # "state multiplier=2"
        return f"--set {figure[1]} to confirm that, or --same-game if it is wrong"
    return f"--same-game if it is {group.cell.game} as the humans played it"


def reading_warnings(subjects: list[Understood], wish: Wish) -> list[str]:
    warnings = []
    if odd := [subject.chat.number for subject in subjects if subject.passed_over]:
        warnings.append(
            f"Warning: in {count(len(odd), 'conversation')} a reply that looks like a move was taken for a side "
            f"question's, and not counted: [{listed_briefly(odd, _MOST_LISTED)}]. Check the transcripts."
        )
    if strange := [subject.chat for subject in subjects if subject.chat.unknown_role]:
        warnings.append(
            f"Warning: in {count(len(strange), 'conversation')} a message with an unknown role, such as "
            f"'{strange[0].unknown_role}' in conversation {strange[0].number}, was taken for the user's. "
            "The roles are system, user and assistant."
        )
    foreign = [subject.chat.number for subject in subjects if not subject.english]
    if foreign and not wish.format and "language" not in wish.settings:
        warnings.append(
            f"Warning: {count(len(foreign), 'conversation')} did not seem to be in English: "
            f"[{listed_briefly(foreign, _MOST_LISTED)}]. There, only a mark on a line of its own is read, since the "
            "words around it might say that it is not the choice. Name another place with --answer-pattern REGEX, "
            "or use --set language=en."
        )
    return warnings + _of_unmarked(subjects, wish) + _of_short(subjects)


def _of_unmarked(subjects: list[Understood], wish: Wish) -> list[str]:
    replies = [(each.chat.exchanges[step].reply, parsed) for each in subjects for step, parsed in each.parsed.items()]
    space = subjects[0].variant.question.space
    words = [found[1] for reply, parsed in replies if parsed.problem and (found := _MARKED_WORD.search(reply))]
    if (
        isinstance(space, Options)
        and len(others := [w for w in words if w.lower() not in space.values]) > len(replies) / 2
    ):
        return [
            f"Warning: most replies mark other options, such as {others[0]}, and not {' or '.join(space.labels)}. "
            "Write a matrix game with their options and payoffs in a preset, and name it with --game."
        ]
    unmarked = [reply for reply, parsed in replies if lacks_a_mark(parsed)]
    if len(unmarked) <= len(replies) / 2:
        return []
    where = f"in {wish.format}" if wish.format else "in square brackets"
    example = one_line(unmarked[0], 80).rstrip(".")
    return [
        f"Warning: {len(unmarked):,} of {count(len(replies), 'reply', 'replies')} have no answer {where}, as in "
        f'"{example}". Name their format with --answer-key KEY for JSON, or with --answer-pattern REGEX.'
    ]


def _of_short(subjects: list[Understood]) -> list[str]:
    """Where every match should have the same number of rounds."""
    lengths = {each.chat.number: max(each.rounds.values()) for each in subjects if each.rounds}
    most = max(lengths.values())
    short = [number for number, length in lengths.items() if length < most]
    if not short or subjects[0].variant.cell.continuation is not None:
        return []
    return [
        f"Warning: {count(len(short), 'conversation')} ended before round {most}: "
        f"[{listed_briefly(short, _MOST_LISTED)}]. A mean over rounds covers the rounds that each played."
    ]
