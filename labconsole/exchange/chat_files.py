"""Reads conversations from JSON Lines in the chat format, or from the record files of Mei et al."""

import json
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from labconsole import files
from labconsole.errors import UserError
from labconsole.text import well_formed


@dataclass
class Exchange:
    prompt: str
    reply: str
    finish: str = "stop"


@dataclass
class Chat:
    where: str
    system: str = ""
    model: str = ""
    simulated: bool = False
    conditions: dict[str, Any] = field(default_factory=dict)
    """Those that the product's own export states."""
    exchanges: list[Exchange] = field(default_factory=list)


def read_chats(path: Path) -> list[Chat]:
    text = files.read_text(path)
    try:
        whole = json.loads(text)
        items = [(f"conversation {n}", item) for n, item in enumerate(whole if isinstance(whole, list) else [whole], 1)]
    except (ValueError, RecursionError):
        items = [(f"line {n}", _line(path, n, line)) for n, line in enumerate(text.split("\n"), 1) if line.strip()]
    if items and isinstance(items[0][1], dict) and "role" in items[0][1]:
        items = [("conversation 1", [item for _, item in items])]
    chats = []
    for where, item in items:
        try:
            chats += _chats(where, item if isinstance(item, dict) else {"messages": item})
        except (KeyError, TypeError, AttributeError, IndexError):
            raise UserError(
                f"{path}, {where}: not a conversation. It should look like "
                f'{{"messages": [{{"role": …, "content": …}}]}}.'
            ) from None
    if not chats:
        raise UserError(f"{path} holds no conversations.")
    return chats


def _line(path: Path, number: int, line: str) -> Any:
    try:
        return json.loads(line.strip().lstrip("\ufeff"))
    except (ValueError, RecursionError) as error:
        raise UserError(
            f"{path}, line {number}: not valid JSON ({getattr(error, 'msg', 'too deep')}). "
            f"Each line is one conversation."
        ) from None


def _chats(where: str, item: dict[str, Any]) -> list[Chat]:
    messages = item["messages"]
    if not isinstance(messages, list):
        raise TypeError
    if not messages or not isinstance(messages[0], list):
        chat = _chat(where, messages)
        chat.model, chat.simulated = str(item.get("model") or ""), item.get("subject_kind") == "simulated"
        if isinstance(item.get("conditions"), dict):
            chat.conditions = item["conditions"]
        return [chat]
    chats = [_chat(f"conversation {number}", each) for number, each in enumerate(messages, 1)]
    for chat, responses in zip(chats, item.get("responses") or [], strict=False):
        if isinstance(responses, list) and len(responses) == len(chat.exchanges):
            for exchange, response in zip(chat.exchanges, responses, strict=True):
                chat.model = str(response.get("model") or "")
                exchange.finish = (response.get("choices") or [{}])[0].get("finish_reason") or "stop"
    return chats


def _chat(where: str, messages: list[dict[str, Any]]) -> Chat:
    chat = Chat(where)
    waiting: list[str] = []
    for message in messages:
        role, content = message["role"].lower(), message.get("content") or ""
        content = well_formed(
            "".join(part.get("text", "") for part in content) if isinstance(content, list) else content
        )
        if role in ("system", "developer") and not chat.exchanges and not waiting:
            chat.system = "\n\n".join(filter(None, (chat.system, content)))
        elif role == "assistant":
            chat.exchanges.append(Exchange("\n\n".join(waiting), content))
            waiting = []
        else:
            waiting.append(content)
    return chat
