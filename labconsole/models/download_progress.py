"""The progress of a download of several files, in words."""

import time
from collections.abc import Callable
from typing import Any

from tqdm import tqdm

from labconsole.text import duration

EVERY_SECONDS = 0.5


class Progress:
    def __init__(self, size: int, show: Callable[[str], None]) -> None:
        self._size, self._show = size, show
        self._earlier_files = self._this_file = self._resumed = 0.0
        self._started = self._shown = time.monotonic()

    def finished(self, size: int) -> None:
        self._earlier_files, self._this_file = self._earlier_files + size, 0

    def bar_class(self) -> type[tqdm]:
        """Under Xet one file has two bars, for bytes received and bytes written. The further one counts."""
        progress = self

        class Bar(tqdm):
            def __init__(self, *arguments: Any, **options: Any) -> None:
                super().__init__(*arguments, **options | {"disable": True})
                progress._resumed += self.n

            def update(self, n: float | None = 1) -> None:
                self.n += n or 0
                progress._reached(self.n)

        return Bar

    def _reached(self, position: float) -> None:
        self._this_file = max(self._this_file, position)
        held, now = min(self._size, self._earlier_files + self._this_file), time.monotonic()
        if held > self._resumed and now - self._shown >= EVERY_SECONDS:
            self._shown = now
            left = (self._size - held) * (now - self._started) / (held - self._resumed)
            self._show(f"{held / self._size:.0%}, {duration(left)} left")
