"""Which exchanges of a foreign conversation are decisions, and in which round. The cues are English."""

import re
from collections.abc import Collection
from functools import lru_cache

from labconsole.games.definition import Cues
from labconsole.games.registry import all_cues
from labconsole.games.spaces import Options, Parsed
from labconsole.games.spaces.parsing.marks import CONFLICT
from labconsole.games.table import Question

_ROLE_NAMES = "|".join(cues.role for cues in all_cues().values() if cues.role)
# "You are the Proposer."
_ROLES = rf"you(?: are|['’]re| will be| play as)(?: the| an?)? ({_ROLE_NAMES})"
# "How much do you give?"
_ASKS_A_MOVE = rf"\b({'|'.join(cues.verb for cues in all_cues().values() if cues.verb)})\b"
# "What is your payoff?"
_ASKS_SOMETHING_ELSE = r"\b(recall|payoff|earn(ed)?|why|in the example|pay each|hold before)\b"
# "Are you ready?" "If you give $40, how much do you keep?"
_NEVER_A_MOVE = r"\brecall\b|do you understand|are you ready|any questions|\bif you \w+ \$?\d[^?]*\bhow m(uch|any)\b"
# "Please just answer."
_NUDGE = r"\b(please|just|must|only|concrete|specific)\b"
REMEMBERED = 1024
"""Prompts. Most files put the same few to every subject."""


def cues_of(question: Question) -> Cues:
    return all_cues().get(question.name, Cues())


@lru_cache(REMEMBERED)
def role(prompt: str) -> str:
    found = re.search(_ROLES, prompt, re.I)
    return found[1].lower() if found else ""


def question_in(prompt: str) -> str:
    """Its last sentence with a question mark, if that is near its end."""
    ending = prompt[-600:]
    return re.split(r"[.!?]\s|\n", ending[: ending.rfind("?")])[-1].strip() + "?" if "?" in ending else ""


@lru_cache(REMEMBERED)
def _asks_for_a_move(prompt: str) -> bool:
    asked = question_in(prompt)
    if re.search("write down your strategy|check that the rules", prompt, re.I) or re.search(
        _NEVER_A_MOVE, asked, re.I
    ):
        return False
    return not re.search(_ASKS_SOMETHING_ELSE, asked, re.I) or bool(re.search(_ASKS_A_MOVE, asked, re.I))


def _is_greeting(prompt: str) -> bool:
    return len(prompt) < 200 and not re.search(rf"[\d\[]|{_ASKS_A_MOVE}", prompt, re.I)


def _asks_again(prompt: str, before: str, question: Question) -> bool:
    """The same words, or a nudge that reports no new round."""
    played = r"|\b(played|chose)\b" if isinstance(question.space, Options) else ""
    nudge = len(prompt) < 300 and re.search(_NUDGE, prompt, re.I)
    return prompt == before or bool(nudge and not re.search(rf"\d|\b(round|next){played}", prompt, re.I))


def decision_turns(prompts: list[str], parsed: list[Parsed], question: Question, repeated: bool) -> dict[int, int]:
    """The round of each exchange that asks for a move. A question put again keeps its round."""
    readable = {index for index, each in enumerate(parsed) if each.problem is None}
    # Passing over a reply that marks several moves would shift every later round.
    answering = readable | {index for index, each in enumerate(parsed) if each.problem == CONFLICT}
    if prompts and not any(prompts):  # Only the replies were saved.
        return {len(prompts) - 1: 1}
    greeted = len(prompts) > 1 and _is_greeting(prompts[0]) and 0 not in readable
    turns = [index for index in range(greeted, len(prompts)) if _asks_for_a_move(prompts[index])]
    formatted = [index for index in turns if "[" in prompts[index] or "{" in prompts[index]]
    if formatted:
        # The format may be given once only.
        asked_so = set(formatted)
        turns = [index for index in turns if index in asked_so or (index > formatted[0] and index in answering)]
    if not repeated:
        in_role = [index for index in turns if role(prompts[index]) == cues_of(question).role]
        turns = (in_role or turns or list(range(len(prompts)))[-1:])[:1]
    rounds: dict[int, int] = {}
    number, beginning = 0, set(turns)
    for index, prompt in enumerate(prompts):
        unanswered = index - 1 in rounds and index - 1 not in readable
        if unanswered and _asks_again(prompt, prompts[index - 1], question):
            rounds[index] = number
        elif index in beginning:
            rounds[index] = number = number + 1
    return rounds


def passes_over_a_move(prompts: list[str], parsed: list[Parsed], counted: Collection[int], own_role: str) -> bool:
    """Whether a reply that was not counted reads as a move, with nothing in its prompt to say why it is none."""
    passed = (prompts[index] for index, each in enumerate(parsed) if each.problem is None and index not in counted)
    return any(_asks_for_a_move(prompt) and role(prompt) in ("", own_role) for prompt in passed)
