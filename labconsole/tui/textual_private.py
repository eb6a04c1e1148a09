"""Every use of Textual's private names. Check this file first when Textual's pin is moved."""

import sys
from contextlib import AbstractContextManager

from textual._xterm_parser import XTermParser
from textual.app import App
from textual.driver import Driver
from textual.screen import Screen
from textual.widget import Widget

InputParser = XTermParser


class BaseApp(App[None]):
    def handle_failure(self, error: Exception) -> None:
        """Called with any exception that nothing caught. Unless overridden, it ends the app with a traceback."""
        super()._handle_exception(error)

    def _handle_exception(self, error: Exception) -> None:
        self.handle_failure(error)

    def _fatal_error(self) -> None:
        """Textual's own report prints local variables, and a key could be one."""
        from rich.traceback import Traceback

        self._exit_renderables.append(Traceback(show_locals=False))
        self.close_at_once()

    def close_at_once(self) -> None:
        self._close_messages_no_wait()

    @property
    def told_to_exit(self) -> bool:
        return self._exit

    @property
    def current_driver(self) -> Driver | None:
        return self._driver

    def as_active_app(self) -> AbstractContextManager[None]:
        """For touching widgets from a task that is not the app's own."""
        return self._context()

    def leave_output_alone(self) -> None:
        """Textual would redirect the whole process's output to each running app in turn."""
        self._capture_stdout, self._capture_stderr = sys.stdout, sys.stderr  # type: ignore[assignment]


class BaseScreen(Screen[None]):
    def paint_now(self, *widgets: Widget) -> None:
        """A refresh takes several turns of the event loop, and in each it waits behind every streaming reply."""
        self._dirty_widgets.update(widgets)
        self._on_timer_update()


class BaseDriver(Driver):
    def remember_size(self, size: tuple[int, int]) -> None:
        """The app reads this until it has handled its first resize."""
        self._size = size
