"""A list with a cursor. A row is worked out only when it comes into view."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from rich.text import Text
from textual import events

from labconsole.tui.widgets.lines import Lines


@dataclass(frozen=True)
class Item:
    draw: Callable[[int], Text]
    """In a width."""
    value: str = ""
    """Empty for a heading or a gap, which the cursor passes over."""


class Menu(Lines):
    ALLOW_SELECT = False

    def __init__(self, moved: Callable[[], object], chosen: Callable[[], object]) -> None:
        super().__init__(classes="pane")
        self.items: Sequence[Item] = []
        self.cursor = 0
        self._moved, self._chosen = moved, chosen

    @property
    def value(self) -> str:
        return self.items[self.cursor].value if self.items else ""

    def set_items(self, items: Sequence[Item], value: str = "") -> None:
        self.items = items
        values = [item.value for item in items]
        self.cursor = values.index(value) if value and value in values else next(iter(self._places()), 0)
        self._settle()

    def _places(self) -> list[int]:
        return [index for index, item in enumerate(self.items) if item.value]

    def move(self, steps: int) -> None:
        if places := self._places():
            self.cursor = places[max(0, min(places.index(self.cursor) + steps, len(places) - 1))]
            self._settle()

    def _settle(self) -> None:
        """Keeps a row above the cursor in view, which may be its heading."""
        height = self.size.height
        self.lines = [Text()] * len(self.items)
        self.go_to(min(max(self.top, self.cursor + 2 - height), self.cursor - 1) if height else 0)
        self._moved()

    def go_to(self, top: int) -> None:
        top = max(0, min(top, self.last_top))
        for index in range(top, min(len(self.items), top + self.size.height)):
            item = self.items[index]
            line = item.draw(self.text_width - 2).copy()
            line.truncate(self.text_width - 2, overflow="ellipsis", pad=True)
            if item.value and index == self.cursor:
                line = Text(f"▶ {line.plain}", "bold reverse")
            elif item.value:
                line = Text("  ") + line
            self.lines[index] = line
        super().go_to(top)

    def on_resize(self) -> None:
        self._settle()

    def on_click(self, event: events.Click) -> None:
        at = event.get_content_offset(self)
        index = self.top + at.y if at and at.x < self.text_width else len(self.items)
        if index == self.cursor:
            self._chosen()
        elif index < len(self.items) and self.items[index].value:
            self.cursor = index
            self._settle()
