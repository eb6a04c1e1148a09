"""The two ways into one room, and what students are told of them."""

import asyncio
import sys
from urllib.parse import urlencode

from labconsole.classroom import settings as limits
from labconsole.classroom.addresses import is_loopback, reachable_hosts, web_address
from labconsole.classroom.gate import Gate
from labconsole.classroom.room import Room
from labconsole.classroom.ssh.door import SshDoor
from labconsole.classroom.web.door import WebDoor

_OTHER_FILES = 1100
"""The database, and the most connections that a model can be given."""


def _allow_open_files(wanted: int) -> None:
    """Each connection is an open file, and macOS starts a process with room for 256."""
    if sys.platform == "win32":
        return
    import resource

    allowed, ceiling = resource.getrlimit(resource.RLIMIT_NOFILE)
    if ceiling != resource.RLIM_INFINITY:
        wanted = min(wanted, ceiling)
    if allowed != resource.RLIM_INFINITY and allowed < wanted:
        resource.setrlimit(resource.RLIMIT_NOFILE, (wanted, ceiling))


class Doors:
    def __init__(self, room: Room) -> None:
        self.room, self._settings = room, room.settings
        self.code = self._settings.code or limits.random_code()
        gate = Gate(room, self.code)
        self.ssh, self.web = SshDoor(gate), WebDoor(gate)
        self.hosts = reachable_hosts(self._settings.host)
        """The first is the one that is projected."""
        self.cut_off = False
        """The class is stopping, and has not been ended."""

    async def open(self) -> None:
        """The code and the ports are saved, so that a class that is reopened is where its students left it."""
        settings = self._settings
        _allow_open_files(2 * (limits.MOST_UNAUTHENTICATED + settings.most_admitted) + _OTHER_FILES)
        await self.ssh.open()
        await self.web.open()
        settings.code, settings.port, settings.web_port = self.code, self.ssh.port, self.web.port
        self.room.save()

    async def close(self) -> None:
        farewell = "The class has ended. Thank you."
        if self.cut_off:
            farewell = "The class was interrupted. Your seat and your moves are kept."
        await asyncio.gather(self.ssh.close(farewell), self.web.close(farewell, coming_back=self.cut_off))

    @property
    def only_this_machine(self) -> bool:
        return is_loopback(self.hosts[0])

    @property
    def offers_ssh(self) -> bool:
        """Not where students can reach only a proxy."""
        return not (self.only_this_machine and self._settings.public_url)

    @property
    def command(self) -> str:
        return f"ssh -p {self.ssh.port} YOURNAME@{self.hosts[0]}"

    @property
    def url(self) -> str:
        return self._settings.public_url or web_address(self.hosts[0], self.web.port)

    @property
    def link(self) -> str:
        """With the code in it."""
        return f"{self.url}/#{urlencode({'c': self.code})}"
