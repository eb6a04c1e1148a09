"""The web server. It has one page, and one socket that the page talks to.

It sets no cookie: a seat's token travels only in a message that the page itself sends, so no other site can use it.
"""

import asyncio
import base64
import hashlib
import logging
from collections.abc import Callable, Coroutine
from importlib.resources import files
from typing import Any
from urllib.parse import urlsplit

from aiohttp import web

from labconsole.classroom import settings as limits
from labconsole.classroom.gate import Gate, Lobby, cannot_listen
from labconsole.classroom.web.messages import Pages
from labconsole.classroom.web.visit import Visit

_HEARTBEAT_SECONDS = 20
_SILENT = logging.Logger("labconsole.web", logging.CRITICAL + 1)
"""A malformed request is nothing for the projector."""


def _page() -> tuple[bytes, dict[str, str]]:
    """With its style and script inside, and headers that allow those and nothing else."""
    page, hashes = files(__package__).joinpath("page.html").read_text(encoding="utf-8"), {}
    for tag, name in (("style", "page.css"), ("script", "page.js")):
        source = files(__package__).joinpath(name).read_text(encoding="utf-8")
        page = page.replace(f"<{tag}></{tag}>", f"<{tag}>{source}</{tag}>")
        hashes[tag] = base64.b64encode(hashlib.sha256(source.encode()).digest()).decode()
    policy = (
        f"default-src 'none'; style-src 'sha256-{hashes['style']}'; script-src 'sha256-{hashes['script']}'; "
        "img-src data:; connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
    )
    return page.encode(), {
        "Content-Type": "text/html; charset=utf-8",
        "Content-Security-Policy": policy,
        "X-Content-Type-Options": "nosniff",
        "Referrer-Policy": "no-referrer",
        "Cache-Control": "no-cache",
    }


class _Server(web.Server):
    """Every connection counts from its first moment, whether or not it ever sends a request."""

    def __init__(self, handle: Callable[[web.BaseRequest], Coroutine[Any, Any, web.StreamResponse]], lobby: Lobby):
        super().__init__(handle, access_log=None, logger=_SILENT, lingering_time=0, max_headers=64)
        self._lobby = lobby
        self._timers: dict[web.RequestHandler, asyncio.TimerHandle] = {}

    def connection_made(self, handler: web.RequestHandler, transport: asyncio.Transport) -> None:
        super().connection_made(handler, transport)
        self._timers[handler] = asyncio.get_running_loop().call_later(
            limits.LOGIN_SECONDS, self._lobby.turn_away, handler
        )
        self._lobby.arrive(handler, transport.abort)

    def connection_lost(self, handler: web.RequestHandler, exc: BaseException | None = None) -> None:
        super().connection_lost(handler, exc)
        self._timers.pop(handler).cancel()
        self._lobby.forget(handler)


class WebDoor:
    def __init__(self, gate: Gate) -> None:
        self._gate, self._settings = gate, gate.room.settings
        self.lobby = Lobby(self._settings.most_admitted)
        self.port = 0
        self._visits: set[Visit] = set()
        self._pages, (self._page, self._headers) = Pages(), _page()
        self._listener: asyncio.Server | None = None

    async def open(self) -> None:
        """Unless a port was asked for, a class is not kept from starting by some other program's page."""
        settings, server = self._settings, _Server(self._handle, self.lobby)
        usual = [limits.USUAL_WEB_PORT, 0] if settings.port else [0]
        ports = usual if settings.web_port is None else [settings.web_port]
        for port in ports:
            try:
                self._listener = await asyncio.get_running_loop().create_server(
                    server, settings.host, port, backlog=limits.MOST_UNAUTHENTICATED
                )
                self.port = self._listener.sockets[0].getsockname()[1]
                return
            except (OSError, UnicodeError) as error:
                if port == ports[-1]:
                    raise cannot_listen(settings.host, port, "--web-port", error) from None

    async def _handle(self, request: web.BaseRequest) -> web.StreamResponse:
        if request.method not in ("GET", "HEAD") or request.path not in ("/", "/seat"):
            response = web.Response(status=404, text="The class is at /")
        elif request.path == "/":
            response = web.Response(body=self._page, headers=self._headers)
        elif not self._is_from_the_page(request):
            response = web.Response(status=403, text="Only the class's own page may connect.")
        else:
            return await self._visit(request)
        response.force_close()
        return response

    def _is_from_the_page(self, request: web.BaseRequest) -> bool:
        """A browser always says which site is connecting. Any other program acts for nobody but itself."""
        origin, public = request.headers.get("Origin"), urlsplit(self._settings.public_url)
        own = [f"http://{request.host}", f"https://{request.host}"]
        if public.netloc:
            usual_port = ":443" if public.scheme == "https" else ":80"
            own.append(f"{public.scheme}://{public.netloc.removesuffix(usual_port)}")
        return origin is None or origin.lower() in map(str.lower, own)

    async def _visit(self, request: web.BaseRequest) -> web.WebSocketResponse:
        socket = web.WebSocketResponse(
            heartbeat=_HEARTBEAT_SECONDS, max_msg_size=limits.LARGEST_MESSAGE, compress=False, timeout=2
        )
        await socket.prepare(request)
        visit = Visit(self._gate, self._pages, socket, request.remote or "")
        found = await visit.identify()
        if found and self.lobby.admit(request.protocol):
            self._visits.add(visit)
            try:
                await visit.attend(*found)
            finally:
                self._visits.discard(visit)
        await socket.close()
        return socket

    async def close(self, farewell: str, coming_back: bool) -> None:
        if self._listener:
            self._listener.close()
        for visit in self._visits:
            visit.dismiss(farewell, coming_back)
        deadline = asyncio.get_running_loop().time() + 2
        while self._visits and asyncio.get_running_loop().time() < deadline:
            await asyncio.sleep(0.02)
        self.lobby.close()
