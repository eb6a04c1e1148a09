"""Collects a streamed completion. Parsing the events here costs a fraction of the SDK's typed chunks."""

import json
import math
import time
from collections.abc import AsyncIterator
from dataclasses import dataclass, field
from typing import Any

import msgspec

from labconsole.models.faults import Fault, from_body, misconfigured
from labconsole.text import well_formed

REPLY_LIMIT = 100_000
"""Characters of answer, beyond which a reply is cut and counted invalid."""
REASONING_LIMIT = 400_000
_EVENT_LIMIT = 8_000_000
CUT = "cut"


@dataclass(slots=True)
class Reply:
    """A reply as it arrives. The console reads it between chunks."""

    parts: list[str] = field(default_factory=list)
    thoughts: list[str] = field(default_factory=list)
    waiting: str = ""
    """Why nothing is arriving."""
    until: float = 0
    """When that wait ends, on the monotonic clock."""
    refusal: bool = False
    finish: str = ""
    served: str = ""
    fingerprint: str = ""
    usage: dict[str, Any] = field(default_factory=dict)
    sent: dict[str, Any] = field(default_factory=dict)
    started: float = 0
    first_token: float | None = None
    seconds: float = 0
    length: int = 0
    thought_length: int = 0
    secret: str = field(default="", repr=False)

    @property
    def text(self) -> str:
        return self.cleaned("".join(self.parts))[:REPLY_LIMIT]

    @property
    def reasoning(self) -> str:
        return self.cleaned("".join(self.thoughts))[:REASONING_LIMIT]

    @property
    def delay(self) -> str:
        left = self.until - time.monotonic()
        return f"{self.waiting} in {math.ceil(left)} s" if left > 0 else self.waiting

    def cleaned(self, text: str) -> str:
        # A short key, such as the EMPTY that local servers take, would match ordinary words.
        return well_formed(text.replace(self.secret, "[key]") if len(self.secret) >= 8 else text)

    def restart(self) -> None:
        self.parts, self.thoughts, self.usage = [], [], {}
        self.length = self.thought_length = 0
        self.refusal, self.finish, self.waiting, self.until = False, "", "", 0
        self.started, self.first_token = time.monotonic(), None


async def collect(body: AsyncIterator[bytes], reply: Reply) -> None:
    pending, other, events = b"", b"", 0
    async for received in body:
        *lines, pending = (pending + received).split(b"\n")
        for line in lines:
            if line.startswith(b"data:"):
                events += 1
                _take_event(line[5:].strip(), reply)
            elif line.startswith(b"error:"):
                raise from_body(_decoded(line[6:]), 200)
            elif not events and not line.startswith((b":", b"event:")):
                other += line
        too_long = reply.length > REPLY_LIMIT or reply.thought_length > REASONING_LIMIT
        if too_long or len(pending) + len(other) > _EVENT_LIMIT:
            reply.finish = CUT
            return
    if pending.startswith(b"data:"):
        _take_event(pending[5:].strip(), reply)
    elif not events:
        _take_whole((other + pending).strip(), reply)
    if not reply.finish:
        raise Fault("the reply broke off before it was finished")
    if reply.length > REPLY_LIMIT:
        reply.finish = CUT


def _decoded(raw: bytes) -> Any:
    try:
        return msgspec.json.decode(raw)
    except (ValueError, RecursionError):
        try:
            # Lenient about half a surrogate pair, which a stream can split across two events.
            return json.loads(raw.decode(errors="replace"))
        except (ValueError, RecursionError):
            return raw.decode(errors="replace")


def _take_event(data: bytes, reply: Reply) -> None:
    if data and data != b"[DONE]":
        _take(_decoded(data), reply)


def _take_whole(body: bytes, reply: Reply) -> None:
    """Some servers ignore `stream`."""
    if not body:
        raise Fault("an empty stream, which some servers send when the conversation overflows the context")
    if body.startswith(b"<"):
        raise misconfigured("a web page came back instead of a reply; the address usually ends in /v1")
    _take(_decoded(body), reply)


def _take(chunk: Any, reply: Reply) -> None:
    if isinstance(chunk, list) or (isinstance(chunk, dict) and chunk.get("error")):
        raise from_body(chunk, 200)
    try:
        reply.served = chunk.get("model") or reply.served
        reply.fingerprint = chunk.get("system_fingerprint") or reply.fingerprint
        reply.usage = dict(chunk.get("usage") or reply.usage)
        for choice in (chunk.get("choices") or ())[:1]:
            if choice.get("error") or choice.get("finish_reason") == "error":
                raise from_body(choice.get("error") or "the provider failed in mid-reply", 200)
            _take_delta(choice.get("delta") or choice.get("message") or {}, reply)
            reply.finish = str(choice.get("finish_reason") or reply.finish)
    except (AttributeError, TypeError, ValueError, KeyError):
        raise Fault("the server sent something that is not a chat completion") from None


def _take_delta(delta: dict[str, Any], reply: Reply) -> None:
    said = delta.get("content") or delta.get("refusal")
    thought = delta.get("reasoning_content") or delta.get("reasoning")
    if isinstance(said, list):
        said = "".join(part.get("text", "") for part in said)
    if said:
        reply.parts.append(said + "")  # Raises for anything but text.
        reply.length += len(said)
    if isinstance(thought, str):
        reply.thoughts.append(thought)
        reply.thought_length += len(thought)
    reply.refusal |= bool(delta.get("refusal"))
    if reply.first_token is None and (said or thought):
        reply.first_token = time.monotonic() - reply.started
