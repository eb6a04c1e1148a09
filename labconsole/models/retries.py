"""The one retry policy: what a request does after a fault that may pass."""

import asyncio
import random
import time

from labconsole.models.advice import unexplained_refusal
from labconsole.models.endpoint import Endpoint
from labconsole.models.faults import CellStopped, Fault, PromptFailed, RunStopped, described
from labconsole.models.health import Health
from labconsole.models.limiter import Limiter
from labconsole.models.request import Request
from labconsole.models.stream import Reply
from labconsole.text import count, duration

LAST_TRIES = 2
"""Once the server is known to answer others."""
UNREACHABLE_TRIES = 2
RATE_LIMITED_TRIES = 40
LONGEST_BACKOFF = 30
LONGEST_ASKED_WAIT = 600
"""The most that a Retry-After is obeyed for, unless there is patience left for more."""


class Retries:
    """Those of one request."""

    def __init__(
        self, endpoint: Endpoint, health: Health, limiter: Limiter, patience: float, tries: int, first_wait: float
    ) -> None:
        self._endpoint, self._health, self._limiter = endpoint, health, limiter
        self._patience, self._tries, self._first_wait = patience, tries, first_wait
        self._where = "the local model" if endpoint.local else endpoint.url()
        self._began = self._previous = time.monotonic()
        self._faults = self._rate_limits = 0
        self._last_tries: int | None = None
        self._in_outage = False

    async def after(self, fault: Fault, request: Request, reply: Reply) -> None:
        """Returns when it is time to try again, or raises."""
        reply.cause = described(fault)
        previous, self._previous = self._previous, reply.started
        if fault.wait and fault.wait > max(LONGEST_ASKED_WAIT, self._patience_left):
            raise RunStopped(
                f"{self._where} asks for a wait of {duration(fault.wait)} ({described(fault)}). Try later."
            )
        if fault.status == 429:
            return await self._rate_limited(fault, reply)
        self._health.failed(request.kind)
        if fault.refused:
            reply.waiting = "the request was refused; seeing whether others pass"
            if await self._health.answers_others(request, reply.started, afresh=True):
                raise PromptFailed(f"the server refused the request ({described(fault)})")
            raise unexplained_refusal(fault, self._endpoint)
        if self._in_outage and self._health.answered_since(previous):
            self._in_outage, self._faults, self._began = False, 0, time.monotonic()
        self._faults += 1
        if self._last_tries is not None and not fault.unreachable:
            self._last_tries -= 1
            if not self._last_tries:
                raise PromptFailed(f"the server kept failing on this request ({described(fault)})")
            return await self._pause(fault, reply, 1)
        self._last_tries = None
        if self._faults < (UNREACHABLE_TRIES if fault.unreachable and not self._health.has_answered else self._tries):
            return await self._pause(fault, reply, self._faults)
        if not self._in_outage and not fault.unreachable and await self._is_the_prompt(fault, request, reply, previous):
            self._last_tries = LAST_TRIES
            return None
        return await self._sit_out(fault, reply)

    @property
    def _patience_left(self) -> float:
        """A server that never answered gets none."""
        return self._began + self._patience - time.monotonic() if self._health.has_answered else 0

    async def _pause(self, fault: Fault, reply: Reply, step: int) -> None:
        wait = self._backoff(fault, step)
        reply.waiting, reply.until = f"the request failed; retry {self._faults}", time.monotonic() + wait
        await asyncio.sleep(wait)

    def _backoff(self, fault: Fault, step: int) -> float:
        if fault.wait is not None:
            return fault.wait
        return min(LONGEST_BACKOFF, self._first_wait * 2 ** min(step - 1, 20)) * random.uniform(0.8, 1)

    async def _rate_limited(self, fault: Fault, reply: Reply) -> None:
        self._rate_limits += 1
        wait = self._backoff(fault, self._rate_limits)
        if self._rate_limits >= RATE_LIMITED_TRIES:
            if self._patience_left <= 0:
                raise RunStopped(
                    f"{self._where} still limits requests after {self._rate_limits} tries ({described(fault)}). "
                    "Check the account's limits, or try later."
                )
            wait = max(wait, self._first_wait)
        self._limiter.rate_limited(reply.started, wait)
        reply.waiting = f"rate limited, now {self._limiter.limit} at once; retry {self._rate_limits}"
        reply.until = time.monotonic() + wait
        await asyncio.sleep(wait)

    async def _is_the_prompt(self, fault: Fault, request: Request, reply: Reply, since: float) -> bool:
        reply.waiting, reply.until = "the request keeps failing; seeing whether others pass", time.monotonic()
        if await self._health.answers_others(request, since, afresh=False):
            return True
        if self._health.fails_only_on(request.kind):
            raise CellStopped(
                f"{self._endpoint.name} fails on this cell's question every time, and answered others "
                f"({described(fault)}). Read the cell's prompt for the cause."
            )
        return False

    async def _sit_out(self, fault: Fault, reply: Reply) -> None:
        now, left = time.monotonic(), self._patience_left
        if left <= 0:
            raise RunStopped(self._given_up(fault))
        self._in_outage = True
        apart = min(LONGEST_BACKOFF, max(4 * self._first_wait, (now - self._began) / 10))
        reply.until = max(min(self._health.book_turn(apart), now + left), now + (fault.wait or 0))
        reply.waiting = f"the server is out, and has {duration(left)} to come back; next try"
        await self._health.until_answering(reply.until)

    def _given_up(self, fault: Fault) -> str:
        if self._in_outage:
            return (
                f"No reply from {self._where} for {duration(time.monotonic() - self._began)}: {described(fault)}. "
                "Go on when it is back; --patience SECONDS waits longer."
            )
        said = f"No reply from {self._where} after {count(self._faults, 'try', 'tries')}: {described(fault)}."
        if fault.unreachable and not self._endpoint.local:
            return f"{said} Check that the server is running and that the address is right."
        return said
