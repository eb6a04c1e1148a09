"""What one request used and cost, from the server's account or else from what arrived."""

import math
from dataclasses import dataclass
from typing import Any

from labconsole.models.endpoint import Endpoint
from labconsole.models.prices import Tokens, price
from labconsole.models.stream import Reply

CHARACTERS_PER_TOKEN = 4


@dataclass(slots=True)
class Bill:
    tokens: Tokens
    reasoning_tokens: int = 0
    estimated: bool = False
    cost: float | None = 0.0
    billed: bool = False
    """The server itself stated the cost."""


def estimate_tokens(messages: list[dict[str, str]]) -> int:
    return sum(math.ceil(len(message["content"]) / CHARACTERS_PER_TOKEN) + 4 for message in messages)


def bill(endpoint: Endpoint, messages: list[dict[str, str]], reply: Reply) -> Bill:
    made = _reported(reply.usage)
    if not made.tokens.prompt:
        made = _estimated(estimate_tokens(messages), reply)
    elif not reply.finish:  # The count may date from the start of the stream.
        arrived = _estimated(made.tokens.prompt, reply)
        made = arrived if arrived.tokens.completion > made.tokens.completion else made
    stated = None if made.estimated else _stated_cost(reply.usage)
    made.billed = stated is not None
    made.cost = stated if made.billed else price(endpoint, made.tokens, reply.tier, reply.served)
    return made


def _amount(table: object, key: str) -> float | None:
    value = table.get(key) if isinstance(table, dict) else None
    return value if isinstance(value, int | float) and 0 <= value < 1e12 else None


def _count(table: object, key: str) -> int:
    return int(_amount(table, key) or 0)


def _reported(usage: dict[str, Any]) -> Bill:
    prompt, completion = _count(usage, "prompt_tokens"), _count(usage, "completion_tokens")
    # Gemini bills its thinking but counts it only in the total.
    unlisted = max(0, _count(usage, "total_tokens") - prompt - completion)
    details = usage.get("prompt_tokens_details")
    read = min(prompt, _count(details, "cached_tokens") or _count(usage, "prompt_cache_hit_tokens"))
    written = min(prompt - read, _count(details, "cache_write_tokens"))
    reasoning = _count(usage.get("completion_tokens_details"), "reasoning_tokens")
    return Bill(Tokens(prompt, completion + unlisted, read, written), reasoning or unlisted)


def _estimated(prompt: int, reply: Reply) -> Bill:
    # A streamed piece holds at least one token, however short it is.
    reasoning = max(len(reply.thoughts), math.ceil(reply.thought_length / CHARACTERS_PER_TOKEN))
    said = max(len(reply.parts), math.ceil(reply.length / CHARACTERS_PER_TOKEN))
    return Bill(Tokens(prompt, reasoning + said), reasoning, estimated=True)


def _stated_cost(usage: dict[str, Any]) -> float | None:
    """On the user's own key at the host, OpenRouter's cost is its fee alone."""
    cost = _amount(usage, "cost")
    if cost is None or not usage.get("is_byok"):
        return cost
    upstream = _amount(usage.get("cost_details"), "upstream_inference_cost")
    return None if upstream is None else cost + upstream
