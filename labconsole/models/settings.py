"""The settings that a model's requests carry, and which of them it will not apply."""

import json
from collections.abc import Mapping
from typing import Any

from labconsole.models.endpoint import Endpoint
from labconsole.models.facts import Limits

EFFORT = "reasoning_effort"
SAMPLING = ("temperature", "top_p", "max_tokens", EFFORT)
"""The conditions that are sent with a request, and not worded in its prompt."""
Fields = dict[str, Any]


def chosen_sampling(conditions: Mapping[str, Any]) -> Fields:
    return {key: conditions[key] for key in SAMPLING if conditions.get(key) is not None}


def fields_sent(endpoint: Endpoint, sampling: Fields) -> Fields:
    """All of a request but its messages, its seed, its constraint and the asking for a stream."""
    own = dict(sampling)
    if EFFORT in own and endpoint.effort_field != EFFORT:
        own["reasoning"] = {"effort": own.pop(EFFORT)}
    fields = merged(endpoint.always, endpoint.extra)
    fields.pop("seed", None)  # Each request has its own.
    if endpoint.max_tokens:
        fields["max_tokens"] = endpoint.max_tokens
    fields = merged(fields, own)
    if "temperature" in fields or "top_p" in fields:
        fields = endpoint.with_sampling | fields
    return fields


def merged(base: Fields, top: Fields) -> Fields:
    both = base | top
    for key, value in top.items():
        if isinstance(value, dict) and isinstance(base.get(key), dict):
            both[key] = merged(base[key], value)
    return both


def sampling_sent(endpoint: Endpoint, sampling: Fields) -> Fields:
    """By the conditions' names, whether a cell or the model's preset set them."""
    fields = fields_sent(endpoint, sampling)
    spelled_otherwise = {
        EFFORT: _inner(fields, "reasoning", "effort"),
        "max_tokens": fields.get("max_completion_tokens"),
    }
    return chosen_sampling(spelled_otherwise) | chosen_sampling(fields)


def _inner(fields: Fields, table: str, key: str) -> object:
    return fields[table].get(key) if isinstance(fields.get(table), dict) else None


def left_to_the_server(endpoint: Endpoint, sampling: Fields) -> Fields:
    """The server's known defaults that nothing overrides."""
    sent = fields_sent(endpoint, sampling) | sampling_sent(endpoint, sampling)
    if "thinking" in sent:
        sent[EFFORT] = None
    return {key: value for key, value in endpoint.defaults.items() if key not in sent}


def _thinks(endpoint: Endpoint, sampling: Fields) -> bool:
    switched_off = _inner(fields_sent(endpoint, sampling), "thinking", "type") == "disabled"
    return not switched_off and (endpoint.defaults | sampling_sent(endpoint, sampling)).get(EFFORT) != "none"


def may_reason(endpoint: Endpoint, sampling: Fields) -> bool:
    can = endpoint.efforts or "thinking" in endpoint.defaults or EFFORT in sampling_sent(endpoint, sampling)
    return bool(can) and _thinks(endpoint, sampling)


def _limits(endpoint: Endpoint, sampling: Fields) -> list[tuple[Limits, str]]:
    """Those that hold for this request, each with the words for when it does."""
    if _thinks(endpoint, sampling):
        mode, when = endpoint.thinking, f" while it thinks (`{EFFORT}=none` stops that)"
    else:
        mode, when = endpoint.not_thinking, " when it does not think"
    return [(mode, when), (endpoint, "")] if mode else [(endpoint, "")]


def sampling_for(endpoint: Endpoint, conditions: Mapping[str, Any]) -> Fields:
    """A cell's sampling as this model runs it: without what it ignores, and within its ranges."""
    sampling = chosen_sampling(conditions)
    for limits, _ in _limits(endpoint, sampling):
        for key, (low, high) in limits.ranges.items():
            if isinstance(sampling.get(key), int | float):
                sampling[key] = min(max(sampling[key], low), high)
        for key in limits.ignores:
            sampling.pop(key, None)
    return sampling


def unapplied(endpoint: Endpoint, sampling: Fields) -> dict[str, str]:
    """For each setting that would not run as it is sent, the words that follow the model's name."""
    sent = fields_sent(endpoint, sampling) | sampling_sent(endpoint, sampling)
    found = {}
    if endpoint.efforts and sent.get(EFFORT, endpoint.efforts[0]) not in endpoint.efforts:
        found[EFFORT] = f"has no {EFFORT} `{sent[EFFORT]}`, only {', '.join(endpoint.efforts)}"
    for limits, qualifier in _limits(endpoint, sampling):
        for key, (low, high) in limits.ranges.items():
            if isinstance(value := sent.get(key), int | float) and not low <= value <= high:
                found[key] = f"runs {key} {value:g} as {min(max(value, low), high):g}{qualifier}"
        found |= {key: f"ignores {key}{qualifier}" for key in limits.ignores if key in sent}
    return found


def spelled(value: object) -> str:
    return value if isinstance(value, str) else json.dumps(value, default=str, ensure_ascii=False)


def in_words(fields: Fields) -> str:
    return ", ".join(f"{key} {spelled(value)}" for key, value in fields.items())
