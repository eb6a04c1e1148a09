"""Asks one model, under the one retry policy."""

import asyncio
import random
import time
from collections.abc import Callable
from contextlib import AbstractAsyncContextManager, nullcontext
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from labconsole.models.endpoint import Endpoint
from labconsole.models.faults import CellStopped, Fault, RunStopped, described
from labconsole.models.limiter import Limiter
from labconsole.models.stream import Reply

if TYPE_CHECKING:
    from labconsole.models.transport import Transport

TRIES = 6
RATE_LIMITED_TRIES = 40
FIRST_WAIT = 0.5
LONGEST_WAIT = 600
_CONVENIENCES = ("seed", "stream_options")


@dataclass(slots=True)
class Request:
    messages: list[dict[str, str]]
    seed: int | None = None
    sampling: dict[str, Any] = field(default_factory=dict)
    """The experiment's own settings, which are never dropped."""
    constraint: dict[str, Any] = field(default_factory=dict)


class Client:
    def __init__(
        self,
        endpoint: Endpoint,
        transport: "Transport",
        limiter: Limiter,
        key: str,
        gate: Callable[[], AbstractAsyncContextManager[None]] = nullcontext,
        report: Callable[[str], None] = lambda note: None,
    ) -> None:
        """`gate` admits each request; `report` hears of any parameter that had to be changed."""
        self.endpoint, self.limiter = endpoint, limiter
        self._transport, self._key, self._gate, self._report = transport, key, gate, report
        self._dropped: set[str] = set()
        self._has_answered = False

    async def complete(self, request: Request, reply: Reply | None = None) -> Reply:
        reply = reply or Reply()
        reply.secret = self._key
        faults = rate_limits = 0
        while True:
            try:
                await self._send(request, reply)
            except Fault as fault:
                fault.message = reply.cleaned(fault.message)
                reply.parts, reply.thoughts = [], []
                if "content_filter" in fault.code:
                    reply.finish = "content_filter"
                    return reply
                self._stop_if_hopeless(fault)
                if self._adapted(fault, request, reply.sent):
                    continue
                faults, rate_limits = faults + (fault.status != 429), rate_limits + (fault.status == 429)
                await self._wait(fault, faults, rate_limits, reply)
            else:
                self._has_answered = True
                self.limiter.succeeded()
                return reply

    async def _send(self, request: Request, reply: Reply) -> None:
        reply.waiting = reply.waiting or "queued"
        async with self.limiter:
            await self.limiter.stagger()
            while (left := self.limiter.not_before - time.monotonic()) > 0:
                reply.waiting, reply.until = "rate limited; going on", self.limiter.not_before
                await asyncio.sleep(left)
            async with self._gate():
                reply.restart()
                reply.sent = self._parameters(request)
                await self._transport.send({"messages": request.messages, **reply.sent}, reply)
                reply.seconds = time.monotonic() - reply.started

    def _parameters(self, request: Request) -> dict[str, Any]:
        chosen = {
            **self.endpoint.extra,
            "max_tokens": self.endpoint.max_tokens,
            "seed": request.seed,
            "stream_options": {"include_usage": True},
            **request.sampling,
            **request.constraint,
        }
        if "max_tokens" in self._dropped:
            chosen["max_completion_tokens"] = chosen["max_tokens"]
        return {key: value for key, value in chosen.items() if value is not None and key not in self._dropped}

    def _stop_if_hopeless(self, fault: Fault) -> None:
        name, variable = self.endpoint.name, self.endpoint.key_env
        if fault.out_of_credit:
            raise RunStopped(f"The account for {name} is out of credit ({described(fault)}). Add credit.")
        if fault.bad_key:
            # The server's words are left out: they often quote part of the key.
            remedy = f"Check the key in {variable}." if variable else "Name its key with --api-key-env VAR."
            raise RunStopped(f"The server refused the API key for {name} (HTTP {fault.status}). {remedy}")
        if fault.overflow:
            raise CellStopped(
                f"The conversation outgrew the context of {name} ({described(fault)}). "
                "Raise the server's context size, or use fewer rounds."
            )

    def _adapted(self, fault: Fault, request: Request, sent: dict[str, Any]) -> bool:
        """Whether the request can be sent again in a form that means the same."""
        if not fault.refused:
            return False
        name = self.endpoint.name
        conditions = [key for key in (*request.sampling, *request.constraint) if fault.names(key)]
        if "max_tokens" in sent and fault.names("max_completion_tokens"):
            return self._drop("max_tokens", f"{name} takes max_completion_tokens in place of max_tokens.")
        for key in _CONVENIENCES:
            if key in sent and fault.names(key) and (not conditions or fault.parameter == key):
                return self._drop(key, f"{name} rejects `{key}`, so requests are sent without it.")
        if conditions:
            raise CellStopped(
                f"{name} rejects {' with '.join(conditions)}, a condition of this cell ({described(fault)}). "
                "Run it without that condition, or on another model."
            )
        raise CellStopped(
            f"The server refused the request for {name} ({described(fault)}). "
            "Check the model's name and the server's address, which usually ends in /v1."
        )

    def _drop(self, key: str, note: str) -> bool:
        if key not in self._dropped:
            self._dropped.add(key)
            self._report(note)
        return True

    async def _wait(self, fault: Fault, faults: int, rate_limits: int, reply: Reply) -> None:
        limited = fault.status == 429
        tried = rate_limits if limited else faults
        tries = RATE_LIMITED_TRIES if limited else TRIES
        if fault.likely_misconfigured and not self._has_answered:
            tries = 2
        backoff = min(30, FIRST_WAIT * 2 ** (tried - 1)) * random.uniform(0.8, 1)
        wait = backoff if fault.wait is None else fault.wait
        where = "the local model" if self.endpoint.local else self.endpoint.url()
        if wait > LONGEST_WAIT:
            raise RunStopped(f"{where} asks for a wait of {wait / 60:.0f} min ({described(fault)}). Try later.")
        if tried >= tries:
            raise RunStopped(
                f"No reply from {where} after {tried} tries: {described(fault)}. "
                "Check that the server is running and that the address is right."
            )
        if limited:
            self.limiter.rate_limited(reply.started, wait)
        cause = f"rate limited, now {self.limiter.limit} at once" if limited else described(fault)
        reply.waiting, reply.until = f"{cause}; retry {tried}", time.monotonic() + wait
        await asyncio.sleep(wait)
