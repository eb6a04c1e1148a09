"""A whole lecture hall behind one address."""

import asyncio
import re
import subprocess
from contextlib import contextmanager

import asyncssh
import pytest

from support.classroom import CODE
from support.shell import COMMAND

resource = pytest.importorskip("resource")
STUDENTS = 300


@contextmanager
def serving(server):
    """With the room for open files that macOS gives."""
    few = (256, resource.getrlimit(resource.RLIMIT_NOFILE)[1])
    with subprocess.Popen(
        [*COMMAND, "serve", "--headless", "--game", "dictator", "--port", "0", "--code", CODE, *server.flags],
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        text=True,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_NOFILE, few),
    ) as process:
        try:
            yield int(re.search(r"-p (\d+)", process.stdout.readline())[1])
        finally:
            process.terminate()


async def test_all_wait_at_the_password_prompt_together_and_all_get_in(server):
    everyone = asyncio.Barrier(STUDENTS)

    async def password():
        await everyone.wait()
        return CODE

    async def join(port, number):
        options = {"known_hosts": None, "client_keys": None, "agent_path": None, "config": None}
        link = await asyncssh.connect("127.0.0.1", port, username=f"s{number}", password=password, **options)
        process = await link.create_process(term_type="xterm", term_size=(80, 24), encoding=None)
        await process.stdout.readuntil(b"PIN")
        return link

    with serving(server) as port:
        links = await asyncio.gather(*(join(port, number) for number in range(STUDENTS)))
        assert not any(link.is_closed() for link in links)
        for link in links:
            link.abort()
