"""Pausing, stepping and spending caps: what may hold a request back."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from labconsole import text
from labconsole.engine.run import Run
from labconsole.errors import UserError


class CapReached(UserError):
    """No more requests start; those in flight are kept."""


class Control:
    def __init__(self, run: Run) -> None:
        self._run = run
        self.stepping = False
        """Every match stops before each move."""
        self.offer_strategy_edit = False
        """A match stops between its written strategies and its first move."""
        self.paused = False
        self.halted: UserError | None = None
        self.in_flight = 0
        self._changed = asyncio.Event()

    def set_paused(self, paused: bool) -> None:
        self.paused = paused
        self._wake()

    def halt(self, cause: UserError) -> None:
        self.halted = self.halted or cause
        self._wake()

    def _wake(self) -> None:
        self._changed.set()
        self._changed = asyncio.Event()

    async def until_unpaused(self) -> None:
        while self.paused and not self.halted:
            await self._changed.wait()

    @asynccontextmanager
    async def request(self) -> AsyncIterator[None]:
        while True:
            if reached := self._cap_reached(0):
                self.halt(CapReached(reached))
            if self.halted:
                raise self.halted
            if not self.paused and not (self.in_flight and self._cap_reached(self.in_flight)):
                break
            await self._changed.wait()
        self.in_flight += 1
        try:
            yield
        finally:
            self.in_flight -= 1
            # Waiters run after the caller has recorded what this request cost.
            self._wake()

    def _cap_reached(self, more_requests: int) -> str:
        """Requests in flight are counted at twice the mean so far, so a cap is passed by about one."""
        design, run = self._run.plan.design, self._run
        if not design.max_cost and not design.max_total_tokens:
            return ""
        made = sum(usage.requests for usage in run.usage.values())
        if more_requests and not made:
            return "unknown"
        growth = 1 + 2 * more_requests / max(made, 1)
        if design.max_total_tokens and run.tokens * growth >= design.max_total_tokens:
            return f"The cap of {design.max_total_tokens:,} tokens was reached. Raise it with --max-tokens."
        if design.max_cost and (run.cost or 0) * growth >= design.max_cost:
            return f"The cap of {text.cost(design.max_cost)} was reached. Raise it with --max-cost."
        return ""
