"""A request that failed, and what the server's words say about the cause."""

import json
import re
import time
from collections.abc import Mapping
from contextlib import suppress
from email.utils import parsedate_to_datetime
from typing import Any

from labconsole.errors import UserError
from labconsole.text import one_line

_CAUSES = {
    # the request exceeds the available context size
    "overflow": r"context[ _-]?(length|size|window|overflow)|prompt is too long|too many tokens",
    # API key not valid. Please pass a valid API key
    "bad key": r"api[ _]key[ _](not valid|invalid|expired)|(invalid|incorrect|valid) (x-)?api[ _-]key",
    # Your credit balance is too low
    "no credit": r"credit balance|insufficient[ _](balance|credits?|funds|quota)|out of credits?|no credits",
    # Country, region, or territory not supported; User location is not supported
    "region": r"unsupported_country|(region|territory|country|location) (is )?not supported"
    r"|(available|supported) in your (region|country|location)",
    # your prompt was flagged as potentially violating our usage policy
    "moderation": r"content[ _]?(filter|policy|management|exists risk)|moderation|flagged|usage polic|invalid_prompt",
    # System role not supported; 'messages[0].role' does not support 'system'
    "system role": r"\b(system|developer)['\"`]? (role|message|prompt|instruction)|role\b.{0,40}\bsystem\b"
    r"|roles must alternate",
    # The model `x` does not exist; x is not a valid model ID
    "unknown model": r"model_not_found|(no such|unknown|invalid|valid) model"
    r"|model\b.{0,80}(not (found|exist)|deprecated|decommissioned|retired)",
    # No endpoints found that can handle the requested parameters
    "no host": r"no endpoints found that (can handle|support)",
}


class RunStopped(UserError):
    """Nothing more can be asked until the user acts. The run can be resumed."""


class CellStopped(UserError):
    """This cell's requests cannot succeed; other cells go on."""


class PromptFailed(UserError):
    """The server will not answer this conversation, though it answers others."""


class Fault(Exception):
    """A request that failed. It is never a model's reply, valid or invalid."""

    def __init__(self, message: str, status: int = 0, code: str = "", wait: float | None = None) -> None:
        super().__init__(message)
        self.message, self.status, self.code, self.wait = message, status, code, wait
        self.parameter = ""
        self.unreachable = False
        """No model server was reached, so the prompt cannot be the cause."""
        self.turned_away = False
        """The server did not take the request on, so it bills nothing unless text had arrived."""

    def says(self, cause: str) -> bool:
        return bool(re.search(_CAUSES[cause], f"{self.code} {self.message}", re.I))

    @property
    def refused(self) -> bool:
        """The server understood the request and will not serve it."""
        return 300 <= self.status < 500 and self.status not in (408, 409, 425, 429)

    def names(self, parameter: str) -> bool:
        spelled = {"stream": "stream(ing)?", "reasoning_effort": r"reasoning[._ ]effort"}.get(parameter, parameter)
        return parameter == self.parameter or bool(re.search(rf"(?<![\w-]){spelled}\b", self.message, re.I))

    def hide(self, key: str) -> None:
        """Servers quote a key in part, as in sk-ab***wxyz, so any word that holds a piece of it goes."""
        if len(key) >= 8:  # A short one, such as the EMPTY that local servers take, would match ordinary words.
            pieces = [key[-4:], "**", *(key[at : at + 6] for at in range(len(key) - 5))]
            words = self.message.split(maxsplit=400)[:400]
            self.message = " ".join("[key]" if any(piece in word for piece in pieces) else word for word in words)


def unreachable(message: str) -> Fault:
    fault = Fault(message)
    fault.unreachable = fault.turned_away = True
    return fault


def from_body(body: object, status: int, headers: Mapping[str, str] | None = None) -> Fault:
    details = _details(body)
    own_status = str(details.get("code"))
    if status == 200 and re.fullmatch(r"[45]\d\d", own_status):
        status = int(own_status)
    code = f"{details.get('code') or ''} {details.get('type') or ''}"
    fault = Fault(_words(details), status, code, _retry_after(headers or {}))
    fault.parameter, fault.turned_away = str(details.get("param") or ""), True
    return fault


def _details(body: object) -> dict[str, Any]:
    """Error bodies come as objects, lists of objects or text, and some carry their own status."""
    while isinstance(body, list) and body:
        body = body[0]
    if isinstance(body, dict) and body.get("error"):
        body = body["error"]
    return body if isinstance(body, dict) else {"message": body or "no details"}


def _words(details: dict[str, Any]) -> str:
    message = str(details.get("message") or details.get("detail") or details or "no details")[:4000]
    if message.lstrip().startswith("<"):
        return "a web page"
    # OpenRouter says only "Provider returned error", and passes the host's own error along.
    metadata = details.get("metadata")
    if not isinstance(metadata, dict) or not (raw := metadata.get("raw")):
        return message
    with suppress(TypeError, ValueError, RecursionError):
        raw = json.loads(raw)
    return f"{message}: {str(_details(raw).get('message') or raw)[:4000]}"


def _retry_after(headers: Mapping[str, str]) -> float | None:
    for name, unit in (("retry-after-ms", 0.001), ("retry-after", 1)):
        if re.fullmatch(r"\d{1,12}(\.\d+)?", headers.get(name, "")):
            return float(headers[name]) * unit
    try:
        return max(0.0, parsedate_to_datetime(headers.get("retry-after", "")).timestamp() - time.time())
    except ValueError:
        return None


def described(fault: Fault) -> str:
    status = f"HTTP {fault.status}: " if fault.status not in (0, 200) else ""
    return f"{status}{one_line(fault.message, 240).rstrip('.')}"
