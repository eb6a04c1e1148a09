"""Ending cleanly when the terminal goes away, or the process is told to stop."""

import asyncio
import io
import os
import signal
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from typing import Any, BinaryIO, cast

GRACE_SECONDS = 8
"""After this the process ends whatever holds it up. Replies are saved as they arrive, the system frees the
run's lock, and the local model ends with its parent."""
_WATCH_SECONDS = 0.25


class Ending:
    """The request to end. It may come at any moment, even before there is anything to end."""

    def __init__(self) -> None:
        self.asked = False
        self._tell: Callable[[], object] | None = None
        self._deadline = threading.Timer(GRACE_SECONDS, os._exit, [130])
        self._deadline.daemon = True
        self._first = threading.Lock()

    def ask(self, *_: object) -> None:
        """Safe in a signal handler and in any thread."""
        if self._first.acquire(blocking=False):
            self.asked = True
            self._deadline.start()
            self._pass_on()

    def then(self, end: Callable[[], object]) -> None:
        """Has the running loop call `end` on the request, or now if it has come."""
        loop = asyncio.get_running_loop()
        self._tell = lambda: loop.call_soon_threadsafe(end)
        if self.asked:
            self._pass_on()

    def _pass_on(self) -> None:
        if self._tell:
            with suppress(RuntimeError):  # The loop has already closed.
                self._tell()

    def saved(self) -> None:
        """Lifts the deadline, for a command that still has results to work out."""
        self._deadline.cancel()


def _ending_signals() -> list[signal.Signals]:
    """Only the main thread can handle a signal, and Windows has no hang-up."""
    if threading.current_thread() is not threading.main_thread():
        return []
    if sys.platform == "win32":
        return [signal.SIGTERM]
    return [signal.SIGTERM, signal.SIGHUP]


@contextmanager
def ending_on_signals() -> Iterator[Ending]:
    ending = Ending()
    with ExitStack() as restore:
        for number in _ending_signals():
            # Under nohup a hang-up is ignored, and stays so.
            if signal.getsignal(number) != signal.SIG_IGN:
                # Not the event loop's handlers, which never run while a stalled terminal blocks the loop.
                restore.callback(signal.signal, number, signal.signal(number, ending.ask))
        yield ending


@contextmanager
def ending_with_terminal() -> Iterator[Ending]:
    """For a screen, which is of no use without its terminal. Not every hang-up brings a signal."""
    done = threading.Event()

    def watch() -> None:
        while not done.wait(_WATCH_SECONDS):
            if not os.isatty(0):
                ending.ask()

    # Textual draws on sys.__stderr__ from a thread. If a write fails there, its queue fills and the app blocks.
    real = sys.__stderr__
    assert real
    forgiving = io.TextIOWrapper(io.BufferedWriter(_Forgiving(cast(BinaryIO, real.buffer))), real.encoding, real.errors)
    with ending_on_signals() as ending:
        sys.__stderr__ = forgiving  # type: ignore[misc]
        threading.Thread(target=watch, daemon=True).start()
        try:
            yield ending
        finally:
            done.set()
            sys.__stderr__ = real  # type: ignore[misc]
            if not os.isatty(0):
                _discard_output()


class _Forgiving(io.RawIOBase):
    """Output that is thrown away once it cannot be written."""

    def __init__(self, output: BinaryIO) -> None:
        self._output = output

    def writable(self) -> bool:
        return True

    def isatty(self) -> bool:
        return self._output.isatty()

    def fileno(self) -> int:
        return self._output.fileno()

    def write(self, data: Any) -> int:
        written = len(data)
        with suppress(OSError):
            written = self._output.write(data) or 0
            self._output.flush()
        return written


def _discard_output() -> None:
    """Or Python would fail on exit, flushing to the terminal that is gone."""
    with open(os.devnull, "wb") as nowhere:
        for descriptor in (1, 2):
            os.dup2(nowhere.fileno(), descriptor)
