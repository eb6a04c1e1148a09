"""Finds the conversations in a file: in the chat format, or in any layout of the record files of Mei et al."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from sys import intern
from typing import Any

from labconsole.design.conditions import CONDITIONS
from labconsole.errors import UserError
from labconsole.exchange.conversations.json_documents import Item
from labconsole.text import one_line, well_formed

_LONGEST_NAME = 80
_THOUGHTS = ("thinking", "reasoning", "reasoning_text")
_SYSTEM, _MODEL = ("system", "developer"), ("assistant", "model", "ai")
_SYSTEM_FIELDS = ("system", "system_prompt", "instructions")
_TREATMENT_FIELDS = {*CONDITIONS, "treatment", "condition"} - {"answer", "explain", "chat"}
"""Fields of those names may as well hold the reply, or the conversation's id."""
_ROLES = (*_SYSTEM, *_MODEL, "user", "human", "tool", "function")


@dataclass(slots=True)
class Exchange:
    prompt: str
    reply: str
    finish: str = "stop"


@dataclass(slots=True)
class Chat:
    number: int = 0
    """Its place in the file, from 1."""
    system: str = ""
    model: str = ""
    group: str = ""
    """The name that it is filed under, such as an occupation."""
    simulated: bool = False
    conditions: dict[str, Any] = field(default_factory=dict)
    """Those that its line states."""
    exchanges: list[Exchange] = field(default_factory=list)
    unknown_role: str = ""


def read_chats(path: Path, items: Iterable[Item]) -> list[Chat]:
    chats: list[Chat] = []
    loose: list[Any] = []  # One conversation may be saved with a message on each line.
    where = ""
    try:
        for where, item in items:  # noqa: B007
            if _is_turn(item) and not chats:
                loose.append(item)
            elif loose:
                raise TypeError
            else:
                for chat in _found(item):
                    chats.append(chat)
                    chat.number = len(chats)
        if loose:
            chats.append(_chat(loose))
            chats[0].number = 1
    except (KeyError, TypeError, AttributeError, IndexError, RecursionError):
        raise UserError(
            f"{path}, {where or f'conversation {len(chats) + 1}'}: not a conversation. It should look like "
            f'{{"messages": [{{"role": …, "content": …}}]}}.'
        ) from None
    if not chats:
        raise UserError(f"{path} holds no conversations.")
    return chats


def _is_turn(value: Any) -> bool:
    return isinstance(value, dict) and ("role" in value or isinstance(value.get("message", []), str | None))


def _found(value: Any) -> Iterator[Chat]:
    """Conversations may stand in lists and under names, to any depth."""
    if isinstance(value, dict) and "messages" in value:
        yield from _record(value)
    elif isinstance(value, dict) and value:
        for name, member in value.items():
            for chat in _found(member):
                chat.group = _name(f"{name} {chat.group}")
                yield chat
    elif not isinstance(value, list):
        raise TypeError
    elif value and _is_turn(value[0]):
        yield _chat(value)
    else:
        for index, member in enumerate(value):
            if index == 0 or not _is_tally(member):
                yield from _found(member)


def _is_tally(value: Any) -> bool:
    """Record files end with their authors' own readings, such as [30, null] or {"baker": [["Push", "Pull"]]}."""
    if isinstance(value, dict):
        return bool(value) and "messages" not in value and all(map(_is_tally, value.values()))
    if not isinstance(value, list):
        return False
    return all(_is_tally(each) for each in value if isinstance(each, list | dict))


def _record(record: dict[str, Any]) -> Iterator[Chat]:
    """One conversation, or several with the server's responses beside them."""
    messages = record["messages"]
    if not isinstance(messages, list):
        raise TypeError
    several = bool(messages) and isinstance(messages[0], list)
    responses = (record.get("responses") or []) if several else []
    served = {each.get("model") for own in responses if isinstance(own, list) for each in own if isinstance(each, dict)}
    model = record.get("model") or (served.pop() if len(served) == 1 else "")
    for index, turns in enumerate(messages if several else [messages]):
        chat = _chat(turns)
        chat.model = _name(model) or chat.model
        chat.simulated = record.get("subject_kind") == "simulated"
        if stated := next(filter(None, map(record.get, _SYSTEM_FIELDS)), None):  # As Anthropic's API has it.
            chat.system = chat.system or intern(_text(stated))
        chat.conditions = _conditions(record)
        own = responses[index] if index < len(responses) else None
        if isinstance(own, list) and len(own) == len(chat.exchanges):
            for exchange, response in zip(chat.exchanges, own, strict=True):
                chat.model = _name(response.get("model")) or chat.model
                exchange.finish = (response.get("choices") or [{}])[0].get("finish_reason") or "stop"
        yield chat


def _conditions(record: dict[str, Any]) -> dict[str, Any]:
    """Under `conditions`, or beside the messages as `temperature` often is."""
    beside = {
        key: record[key] for key in record if key in _TREATMENT_FIELDS and isinstance(record[key], str | int | float)
    }
    return beside | (record["conditions"] if isinstance(record.get("conditions"), dict) else {})


def _chat(turns: list[dict[str, Any]]) -> Chat:
    chat = Chat()
    waiting: list[str] = []
    for turn in turns:
        if "role" not in turn:  # The web version: a reply, and its prompt unless the file is one of the earliest.
            chat.exchanges.append(Exchange(intern(_text(turn.get("prompt"))), _text(turn["message"])))
            chat.model = _name(turn.get("model")) or chat.model
            continue
        role, content = turn["role"].strip().lower(), _text(turn.get("content"))
        if role in _SYSTEM and not chat.exchanges and not waiting:
            chat.system = intern("\n\n".join(filter(None, (chat.system, content))))
        elif role in _MODEL:
            chat.exchanges.append(Exchange(intern("\n\n".join(waiting)), content))
            waiting = []
        else:
            waiting.append(content)
            if role not in _ROLES:
                chat.unknown_role = _name(role)
    return chat


def _text(content: Any) -> str:
    if isinstance(content, list):
        content = "".join(part.get("text", "") for part in content if part.get("type") not in _THOUGHTS)
    return well_formed(content or "")


def _name(value: Any) -> str:
    return one_line(str(value), _LONGEST_NAME) if value else ""
