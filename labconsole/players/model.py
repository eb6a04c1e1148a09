"""A seat filled by a language model."""

import math
from dataclasses import dataclass, field
from typing import Any

from labconsole.games.spaces import Space
from labconsole.models.client import Client, Request
from labconsole.models.stream import CUT, REPLY_LIMIT, Reply
from labconsole.players.constraints import constraint
from labconsole.players.reading import Read, read_reply
from labconsole.record.conversation import Message
from labconsole.record.events import Call
from labconsole.text import one_line

CHARACTERS_PER_TOKEN = 4
_NORMAL_ENDS = ("stop", "end_turn", "stop_sequence", "eos", "eos_token")
_ABNORMAL_ENDS = {"length": "token limit", CUT: f"cut at {REPLY_LIMIT:,} characters"}


@dataclass
class ModelPlayer:
    label: str
    client: Client
    sampling: dict[str, Any] = field(default_factory=dict)
    constrained: bool = False

    async def ask(self, messages: list[Message], seed: int, reply: Reply, form: dict[str, Any] | None = None) -> Call:
        await self.client.complete(Request(messages, seed, self.sampling, form or {}), reply)
        return _accounted(reply, messages)

    async def answer(
        self, messages: list[Message], space: Space, explained: bool, seed: int, reply: Reply
    ) -> tuple[Read, Call]:
        form = constraint(self.client.endpoint.constraint, space, explained) if self.constrained else None
        call = await self.ask(messages, seed, reply, form)
        problem = unfinished(reply)
        return Read(problem=problem) if problem else read_reply(reply.text, space), call


def unfinished(reply: Reply) -> str | None:
    if reply.refusal:
        return "refusal"
    if reply.finish.lower() in _NORMAL_ENDS:
        return None
    return f"did not finish ({_ABNORMAL_ENDS.get(reply.finish) or _said(reply, reply.finish).replace('_', ' ')})"


def _said(reply: Reply, text: object) -> str:
    return one_line(reply.cleaned(str(text)), 120)


def _count(value: object) -> int:
    return int(value) if isinstance(value, int | float) and 0 <= value < 1e12 else 0


def _accounted(reply: Reply, messages: list[Message]) -> Call:
    usage, details = reply.usage, reply.usage.get("completion_tokens_details")
    prompt, completion = _count(usage.get("prompt_tokens")), _count(usage.get("completion_tokens"))
    reasoning = _count(details.get("reasoning_tokens")) if isinstance(details, dict) else 0
    # Gemini bills its thinking but counts it only in the total.
    unlisted = max(0, _count(usage.get("total_tokens")) - prompt - completion) if prompt else 0
    estimated = not prompt
    if estimated:
        prompt = estimate_tokens(messages)
        reasoning = math.ceil(reply.thought_length / CHARACTERS_PER_TOKEN)
        completion = reasoning + math.ceil(reply.length / CHARACTERS_PER_TOKEN)
    sent = {key: value for key, value in reply.sent.items() if key not in ("seed", "stream_options")}
    for bulky in ("grammar", "response_format"):
        if sent.pop(bulky, None):
            sent["constraint"] = bulky
    return Call(
        reply.sent.get("seed"),
        sent,
        prompt,
        completion + unlisted,
        reasoning or unlisted,
        estimated,
        round(reply.seconds, 4),
        reply.first_token and round(reply.first_token, 4),
        _said(reply, reply.served),
        _said(reply, reply.fingerprint),
        _said(reply, reply.finish),
    )


def estimate_tokens(messages: list[Message]) -> int:
    return sum(math.ceil(len(message["content"]) / CHARACTERS_PER_TOKEN) + 4 for message in messages)
