"""Asks one model for a reply, and accounts for every try."""

import asyncio
import time
from collections.abc import Callable
from contextlib import AbstractAsyncContextManager, nullcontext
from typing import TYPE_CHECKING, Any

from labconsole.models import advice
from labconsole.models.billing import Bill, bill
from labconsole.models.endpoint import Endpoint
from labconsole.models.faults import Fault, described
from labconsole.models.health import Health
from labconsole.models.limiter import Limiter
from labconsole.models.prices import Tokens
from labconsole.models.request import ABANDONED, Request
from labconsole.models.retries import Retries
from labconsole.models.settings import fields_sent
from labconsole.models.stream import Reply

if TYPE_CHECKING:
    from labconsole.models.transport import Transport

TRIES = 6
FIRST_WAIT = 0.5
Gate = Callable[[Endpoint, Request], AbstractAsyncContextManager[Callable[[Bill], None]]]
"""Admits a request, and gives the function that hears what its reply cost."""
_WITHOUT = {
    "max_tokens": "{} takes max_completion_tokens in place of max_tokens.",
    "stream_options": "{} rejects `stream_options`, so requests are sent without it.",
    "stream": "{} rejects `stream`, so replies arrive whole.",
    "seed": "{} rejects `seed`, so requests are sent without it.",
}
"""The parameters that a request means the same without, and what the run then records."""


def _open_gate(endpoint: Endpoint, request: Request) -> AbstractAsyncContextManager[Callable[[Bill], None]]:
    return nullcontext(lambda made: None)


class Client:
    def __init__(
        self,
        endpoint: Endpoint,
        transport: "Transport",
        limiter: Limiter,
        key: str,
        gate: Gate = _open_gate,
        report: Callable[[str], None] = lambda note: None,
        patient: bool = False,
    ) -> None:
        """`report` hears of any parameter that had to be changed. A `patient` client sits out an outage."""
        self.endpoint, self.limiter, self.health = endpoint, limiter, Health()
        self._transport, self._key, self._gate, self._report = transport, key, gate, report
        # Our own child process does not come back by itself.
        self._patience = endpoint.patience if patient and not endpoint.local else 0
        self._dropped: set[str] = set()

    async def complete(self, request: Request, reply: Reply) -> Bill:
        reply.secret = self._key
        retries = None
        # A parameter is dropped for good only once a request has succeeded without it.
        on_trial: set[str] = set()
        while True:
            try:
                made = await self._send(request, reply, on_trial)
            except Fault as fault:
                fault.hide(self._key)
                stop = advice.about_the_account(fault, self.endpoint)
                stop = stop or advice.about_the_conversation(fault, self.endpoint)
                if not (stop or reply.last_try) and (dispensable := _dispensable(fault, request, reply.sent)):
                    on_trial.add(dispensable)
                    continue
                self._lose(request, reply, described(fault), fault.turned_away)
                if stop := stop or advice.about_the_request(fault, self.endpoint, request):
                    raise stop from None
                if request.once or reply.last_try:
                    raise
                retries = retries or Retries(
                    self.endpoint, self.health, self.limiter, self._patience, TRIES, FIRST_WAIT
                )
                await retries.after(fault, request, reply)
            else:
                self.limiter.succeeded(reply.seconds)
                for key in sorted(on_trial - self._dropped):
                    self._dropped.add(key)
                    self._report(_WITHOUT[key].format(self.endpoint.name))
                return made

    async def _send(self, request: Request, reply: Reply, on_trial: set[str]) -> Bill:
        reply.waiting = reply.waiting or "queued"
        with self.health:
            async with self.limiter:
                await self.limiter.stagger()
                while (left := self.limiter.not_before - time.monotonic()) > 0:
                    reply.waiting, reply.until = "rate limited; going on", self.limiter.not_before
                    await asyncio.sleep(left)
                async with self._gate(self.endpoint, request) as learn:
                    reply.restart()
                    reply.sent = self._parameters(request, self._dropped | on_trial)
                    try:
                        await self._transport.send({"messages": self._messages(request), **reply.sent}, reply)
                    except asyncio.CancelledError:
                        self._lose(request, reply, ABANDONED, turned_away=False)
                        raise
                    reply.seconds = time.monotonic() - reply.started
                    self.health.answered(request.kind, reply.started)
                    made = bill(self.endpoint, request.messages, reply)
                    learn(made)
                    return made

    def _lose(self, request: Request, reply: Reply, cause: str, turned_away: bool) -> None:
        free = turned_away and not (reply.length or reply.thought_length or reply.usage)
        reply.seconds = time.monotonic() - reply.started
        request.lost(Bill(Tokens()) if free else bill(self.endpoint, request.messages, reply), cause)
        reply.parts, reply.thoughts = [], []

    def _messages(self, request: Request) -> list[dict[str, str]]:
        if self.endpoint.system_role or not request.has_system:
            return request.messages
        system, first, *rest = request.messages
        return [{"role": "user", "content": f"{system['content']}\n\n{first['content']}"}, *rest]

    def _parameters(self, request: Request, without: set[str]) -> dict[str, Any]:
        chosen = {"stream": True, **fields_sent(self.endpoint, request.sampling), **request.constraint}
        chosen["seed"] = request.seed
        if chosen["stream"] and "stream" not in without:
            chosen["stream_options"] = {"include_usage": True}
        if "max_tokens" in without and "max_tokens" in chosen:
            chosen["max_completion_tokens"] = chosen["max_tokens"]
        return {key: value for key, value in chosen.items() if value is not None and key not in without}


def _dispensable(fault: Fault, request: Request, sent: dict[str, Any]) -> str:
    """The parameter to try without, if the server may have refused the request for it."""
    if not fault.refused:
        return ""
    if "max_tokens" in sent and fault.names("max_completion_tokens"):
        return "max_tokens"
    if "seed" in sent and fault.says("no host"):  # OpenRouter does not say which parameter its hosts lack.
        return "seed"
    names_a_condition = any(fault.names(key) for key in (*request.sampling, *request.constraint))
    for key in ("seed", "stream_options", "stream"):
        if sent.get(key, False) is not False and fault.names(key) and (not names_a_condition or fault.parameter == key):
            return key
    return ""
