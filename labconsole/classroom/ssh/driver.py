"""A Textual app and driver whose terminal is an SSH channel."""

import codecs
from collections.abc import Callable

from textual import events
from textual.geometry import Size

from labconsole.tui.textual_private import BaseApp, BaseDriver, InputParser

ENTER_SCREEN = "\x1b[?1049h\x1b[?25l"
LEAVE_SCREEN = "\x1b[0m\x1b[?1049l\x1b[?25h"


class ChannelApp(BaseApp):
    def __init__(self, size: tuple[int, int], send: Callable[[str], None]) -> None:
        super().__init__(driver_class=ChannelDriver, ansi_color=True)
        self.leave_output_alone()
        self.terminal_size, self.send_output = size, send

    def feed(self, data: bytes) -> None:
        if isinstance(self.current_driver, ChannelDriver):
            self.current_driver.feed(data)

    def resize_terminal(self, size: tuple[int, int]) -> None:
        self.terminal_size = size
        if isinstance(self.current_driver, ChannelDriver):
            self.current_driver.resize(size)


class ChannelDriver(BaseDriver):
    def __init__(
        self, app: ChannelApp, *, debug: bool = False, mouse: bool = True, size: tuple[int, int] | None = None
    ) -> None:
        super().__init__(app, debug=debug, mouse=mouse, size=size)
        self._owner = app
        self._parser = InputParser()
        self._decode = codecs.getincrementaldecoder("utf-8")(errors="replace").decode
        self._listening = False

    def write(self, data: str) -> None:
        self._owner.send_output(data)

    def start_application_mode(self) -> None:
        self._listening = True
        self.write(ENTER_SCREEN)
        self.resize(self._owner.terminal_size)

    def resize(self, size: tuple[int, int]) -> None:
        self.remember_size(size)
        self._owner.post_message(events.Resize(Size(*size), Size(*size)))

    def feed(self, data: bytes) -> None:
        """Only keys get through: no mouse, paste or terminal report can reach the app."""
        if not self._listening or not (typed := self._decode(data)):
            return
        try:
            parsed = [*self._parser.tick(), *self._parser.feed(typed)]
        except Exception:  # The parser is not built for arbitrary bytes.
            self._parser, parsed = InputParser(), []
        for event in parsed:
            if isinstance(event, events.Key):
                self._owner.post_message(event)

    def disable_input(self) -> None:
        self._listening = False

    def stop_application_mode(self) -> None:
        self.write(LEAVE_SCREEN)
