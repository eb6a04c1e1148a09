"""A Textual driver whose terminal is an SSH channel."""

import codecs
from collections.abc import Callable
from typing import Any

from textual import events
from textual._xterm_parser import XTermParser
from textual.driver import Driver
from textual.geometry import Size

ENTER_SCREEN = "\x1b[?1049h\x1b[?25l"
LEAVE_SCREEN = "\x1b[0m\x1b[?1049l\x1b[?25h"


class ChannelDriver(Driver):
    def __init__(self, app: Any, **options: Any) -> None:
        super().__init__(app, **options)
        self._send: Callable[[str], None] = app.send_output
        self._parser = XTermParser()
        self._decode = codecs.getincrementaldecoder("utf-8")(errors="replace").decode
        self._listening = False

    def write(self, data: str) -> None:
        self._send(data)

    def start_application_mode(self) -> None:
        self._listening = True
        self.write(ENTER_SCREEN)
        self.resize(self._app.terminal_size)  # type: ignore[attr-defined]

    def resize(self, size: tuple[int, int]) -> None:
        self._size = size
        self._app.post_message(events.Resize(Size(*size), Size(*size)))

    def feed(self, data: bytes) -> None:
        """Only keys get through: no mouse, paste or terminal report can reach the app."""
        if not self._listening or not (typed := self._decode(data)):
            return
        try:
            parsed = [*self._parser.tick(), *self._parser.feed(typed)]
        except Exception:  # The parser is not built for arbitrary bytes.
            self._parser, parsed = XTermParser(), []
        for event in parsed:
            if isinstance(event, events.Key):
                self._app.post_message(event)

    def disable_input(self) -> None:
        self._listening = False

    def stop_application_mode(self) -> None:
        self.write(LEAVE_SCREEN)
