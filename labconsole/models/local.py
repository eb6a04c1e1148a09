"""Starts and stops the child process that serves a local model."""

import asyncio
import contextlib
import json
import os
import secrets
import signal
import sys
from collections.abc import Callable

from labconsole import paths
from labconsole.models.faults import RunStopped


class LocalServer:
    def __init__(self, source: str) -> None:
        self.source = source
        self.key = secrets.token_urlsafe(24)
        self.url = ""
        self._process: asyncio.subprocess.Process | None = None

    @property
    def alive(self) -> bool:
        return self._process is not None and self._process.returncode is None

    async def start(self, notify: Callable[[str], None]) -> None:
        log = paths.cache_folder() / "local-model.log"
        try:
            log.parent.mkdir(parents=True, exist_ok=True)
            errors = log.open("wb")
        except OSError as error:
            raise RunStopped(f"Cannot write to {log.parent}: {error.strerror}. Set LABCONSOLE_CACHE.") from None
        with errors:
            # The child ends when its standard input closes, so it cannot outlive us, even after kill -9.
            self._process = await asyncio.create_subprocess_exec(
                *(sys.executable, "-P", "-m", "labconsole.models.local_server", self.source),
                stdin=asyncio.subprocess.PIPE,
                stdout=asyncio.subprocess.PIPE,
                stderr=errors,
                env={**os.environ, "LLAMA_API_KEY": self.key},
                start_new_session=True,
            )
        try:
            assert self._process.stdout
            async for line in self._process.stdout:
                message = json.loads(line)
                if "error" in message:
                    raise RunStopped(message["error"])
                notify(message.get("notice", ""))
                if "url" in message:
                    self.url = message["url"]
                    return
            raise RunStopped(f"The local model {self.source} could not be started. {log} says why.")
        finally:
            if not self.url:
                await self.stop()

    async def stop(self) -> None:
        if self._process and self._process.stdin:
            self._process.stdin.close()
            try:
                await asyncio.wait_for(self._process.wait(), 1)
            except TimeoutError:  # It cannot notice while it is loading a model.
                _kill_with_children(self._process)
                await self._process.wait()


def _kill_with_children(process: asyncio.subprocess.Process) -> None:
    with contextlib.suppress(ProcessLookupError):
        if sys.platform == "win32":
            process.kill()
        else:
            os.killpg(process.pid, signal.SIGKILL)
