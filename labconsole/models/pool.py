"""The connections and local servers that a process holds open, so that runs can share them."""

import asyncio
import gc
import importlib
import sys
from collections.abc import Callable
from typing import TYPE_CHECKING

from labconsole.models.endpoint import Endpoint
from labconsole.models.local import LocalServer
from labconsole.models.prices import needs_listing

if TYPE_CHECKING:
    from labconsole.models.transport import Transport


class Pool:
    def __init__(self, head_start: float = 0) -> None:
        """A screen gets `head_start` seconds to be painted before a slow import competes with it."""
        self._head_start = head_start
        self._servers: dict[str, LocalServer] = {}
        self._transports: dict[str, Transport] = {}
        self._starting = asyncio.Lock()

    async def connect(self, endpoint: Endpoint, notify: Callable[[str], None]) -> tuple["Transport", str]:
        """(transport, key). Starts the local model if need be; contacts no other server."""
        endpoint.require_ready()
        url, key = endpoint.url(), endpoint.key()
        if endpoint.local:
            async with self._starting:
                server = self._servers.get(endpoint.name)
                if server is None or not server.alive:
                    server = self._servers[endpoint.name] = LocalServer(endpoint.name)
                    await server.start(notify)
            url, key = server.url, server.key
        if needs_listing(endpoint):
            await self._load("genai_prices.data")
        identity = repr((endpoint.name, url, hash(key), endpoint.key_header, endpoint.timeout))
        if identity not in self._transports:
            await self._load("labconsole.models.transport")
            from labconsole.models.transport import Transport

            self._transports.setdefault(identity, Transport(endpoint, url, key))
        return self._transports[identity], key

    async def _load(self, module: str) -> None:
        """In a thread, so that the screen stays alive meanwhile."""
        if module not in sys.modules:
            await asyncio.sleep(self._head_start)
            await asyncio.to_thread(importlib.import_module, module)
            # Its thousands of objects would otherwise be walked, for a tenth of a second, by each collection.
            gc.freeze()

    async def __aenter__(self) -> "Pool":
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.close()

    async def close(self) -> None:
        for server in self._servers.values():
            await server.stop()
        for transport in self._transports.values():
            await transport.close()
        self._servers, self._transports = {}, {}
