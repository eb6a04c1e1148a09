"""Notices a server that cuts long conversations without saying so, as Ollama does."""

from collections.abc import Sequence

from labconsole.models.call import Message
from labconsole.runs.events import Answer, Event

_MOST_CHARACTERS_PER_TOKEN = 12


def suspected_truncation(events: Sequence[Event], answer: Answer, messages: list[Message]) -> str:
    """The evidence, or nothing. `events` are those before `answer`."""
    if not answer.call or answer.call.estimated:
        return ""
    tokens = answer.call.prompt_tokens
    earlier = next((e for e in reversed(events) if type(e) is Answer and _precedes(e, answer)), None)
    if earlier and earlier.call and not earlier.call.estimated and len(messages) > 2:
        added = len(messages[-1]["content"]) + len(messages[-2]["content"])
        if tokens - earlier.call.prompt_tokens < added / _MOST_CHARACTERS_PER_TOKEN:
            return (
                f"Suspected truncation in round {answer.round}: the conversation grew, but the server counted "
                f"{tokens:,} prompt tokens after {earlier.call.prompt_tokens:,}. Raise its context size."
            )
    length = sum(len(message["content"]) for message in messages)
    if length > 4000 and tokens < length / _MOST_CHARACTERS_PER_TOKEN:
        return (
            f"Suspected truncation in round {answer.round}: the server counted {tokens:,} prompt tokens "
            f"for {length:,} characters. Raise its context size."
        )
    return ""


def _precedes(earlier: Answer, answer: Answer) -> bool:
    same_voice = (earlier.seat, earlier.player) == (answer.seat, answer.player)
    return same_voice and earlier.step < answer.step and not earlier.inherited
