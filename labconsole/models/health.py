"""Whether a model is answering. That tells an outage from a prompt that the server fails on."""

import asyncio
import time
from collections.abc import Hashable
from contextlib import suppress

from labconsole.models.request import Request


class Health:
    def __init__(self) -> None:
        self.has_answered = False
        self._asking = 0
        self._latest_start = 0.0
        """When the newest of the answered requests was sent. All times are on the monotonic clock."""
        self._answered_kinds: set[Hashable] = set()
        self._first_failures: dict[Hashable, float] = {}
        self._next_turn = 0.0
        self._scouted = False
        self._scouting = asyncio.Lock()
        self._news: asyncio.Event | None = None

    def __enter__(self) -> None:
        self._asking += 1

    def __exit__(self, *_: object) -> None:
        self._asking -= 1
        if self._news:
            self._news.set()
            self._news = None

    async def _next_news(self) -> None:
        self._news = self._news or asyncio.Event()
        await self._news.wait()

    def answered(self, kind: Hashable, started: float) -> None:
        self.has_answered, self._scouted, self._next_turn = True, False, 0
        self._latest_start = max(self._latest_start, started)
        self._answered_kinds.add(kind)

    def failed(self, kind: Hashable) -> None:
        self._first_failures.setdefault(kind, time.monotonic())

    def answered_since(self, moment: float) -> bool:
        return self._latest_start > moment

    def fails_only_on(self, kind: Hashable) -> bool:
        """The question has never been answered, and others have been since it first failed."""
        return kind not in self._answered_kinds and self.answered_since(self._first_failures[kind])

    async def answers_others(self, request: Request, since: float, afresh: bool) -> bool:
        """Waits for the requests under way, and then scouts: once in an outage, unless `afresh`."""
        while self._asking and not self.answered_since(since):
            await self._next_news()
        async with self._scouting:
            if request.scout and not self.answered_since(since) and (afresh or not self._scouted):
                self._scouted = True
                await request.scout()
        return self.answered_since(since)

    def book_turn(self, apart: float) -> float:
        """When to try again in an outage. Requests take turns, since each try may be billed."""
        self._next_turn = max(time.monotonic(), self._next_turn) + apart
        return self._next_turn

    async def until_answering(self, at_the_latest: float) -> None:
        began = self._latest_start
        with suppress(TimeoutError):
            async with asyncio.timeout(at_the_latest - time.monotonic()):
                while self._latest_start == began:
                    await self._next_news()
