"""A real pseudo-terminal, read through a terminal emulator."""

import os
import time

import pexpect
import pyte

from support.runs import PATIENCE


class Terminal:
    def __init__(self, command, size=(80, 24), **environment):
        self._screen = pyte.Screen(*size)
        self._stream = pyte.ByteStream(self._screen)
        self.raw = b""
        env = os.environ | {"TERM": "xterm-256color", "LANG": "C.UTF-8"} | environment
        env = {name: value for name, value in env.items() if name not in ("COLUMNS", "LINES")}
        self.process = pexpect.spawn(command[0], command[1:], dimensions=size[::-1], env=env)
        self.process.delaybeforesend = None

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.close(force=True)

    @property
    def screen(self):
        return "\n".join(self._screen.display)

    def read(self, timeout=0.05):
        try:
            data = self.process.read_nonblocking(65536, timeout)
        except (pexpect.TIMEOUT, pexpect.EOF):
            return
        self.raw += data
        self._stream.feed(data)

    def sees(self, *phrases):
        deadline = time.monotonic() + 1.5 * PATIENCE
        while not all(phrase in self.screen for phrase in phrases):
            assert time.monotonic() < deadline, f"{phrases}\n{self.screen}"
            self.read()

    def send(self, keys):
        self.process.send(keys)

    def exit_status(self):
        while self.process.isalive():
            self.read()
        self.read()
        return self.process.exitstatus
