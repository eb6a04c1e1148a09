"""A class on loopback, and students who join it with a real SSH client."""

import asyncio
import re
from contextlib import asynccontextmanager

import asyncssh
import pyte

from labconsole import paths
from labconsole.classroom.serving import open_class
from labconsole.classroom.settings import Settings
from labconsole.design.catalog import Catalog
from labconsole.design.schema import Design
from labconsole.design.servers import Server
from labconsole.models.pool import Pool
from labconsole.runs.database import Database
from support.runs import until

CODE = "open-sesame"


@asynccontextmanager
async def classroom(server, game="prisoners-dilemma", conditions=None, **options):
    changes = Design(models=["mock"], n=2, conditions=conditions or {})
    settings = Settings(game, changes, Server(server.url), **{"code": CODE, "port": 0} | options)
    with Database(paths.default_database()) as database:
        async with Pool() as pool, open_class(settings, Catalog(), database, pool, lambda notice: None) as door:
            yield door


def connect(door, nickname, code=CODE):
    return asyncssh.connect(
        "127.0.0.1",
        door.port,
        username=nickname,
        password=code,
        known_hosts=None,
        client_keys=None,
        agent_path=None,
        config=None,
    )


class Laptop:
    def __init__(self, connection, process):
        self.connection, self.process = connection, process
        self._screen = pyte.Screen(80, 24)
        self.raw = b""
        self.reading = asyncio.create_task(self._read())

    async def _read(self):
        stream = pyte.ByteStream(self._screen)
        while data := await self.process.stdout.read(65536):
            self.raw += data
            stream.feed(data)

    @property
    def screen(self):
        return "\n".join(self._screen.display)

    @property
    def pin(self):
        return re.search(r"PIN (\d+)", self.screen)[1]

    async def sees(self, *phrases):
        await until(lambda: all(phrase in self.screen for phrase in phrases), lambda: f"{phrases}\n{self.screen}")

    def send(self, keys):
        self.process.stdin.write(keys if isinstance(keys, bytes) else keys.encode())


async def join(door, nickname, size=(80, 24)):
    connection = await connect(door, nickname)
    laptop = Laptop(connection, await connection.create_process(term_type="xterm", term_size=size, encoding=None))
    await until(lambda: b"labconsole" in laptop.raw)
    return laptop
