"""A row of tabs. Where they do not all fit, those around the active one show."""

from collections.abc import Callable, Sequence

from rich.style import Style
from rich.text import Text
from textual import events

from labconsole.tui.widgets.bars import Bar


def tab_line(labels: Sequence[str], active: int, width: int, hint: str = "") -> Text:
    margin = "  " if sum(len(label) + 4 for label in labels) + len(hint) < width else " "
    tabs = [
        Text(f"{margin}{label}{margin}", Style(reverse=index == active, bold=index == active, meta={"tab": index}))
        for index, label in enumerate(labels)
    ]
    first, last = 0, len(tabs)
    while sum(map(len, tabs[first:last])) + len(hint) + 3 * (last - first < len(tabs)) > width and last - first > 1:
        if last - 1 - active >= active - first:
            last -= 1
        else:
            first += 1
    more = ("‹" if first else "", "›" if last < len(tabs) else "")
    return Text.assemble(more[0], *tabs[first:last], more[1], (f" {hint}", "dim"))


class TabStrip(Bar):
    DEFAULT_CSS = "TabStrip { padding: 0 1; }"

    def __init__(self, labels: Sequence[str], turned: Callable[[int], object], active: int = 0) -> None:
        super().__init__()
        self.labels, self.active, self._turned = labels, active, turned

    def render(self) -> Text:
        return tab_line(self.labels, self.active, self.size.width, "←→")

    def show(self, tab: int) -> None:
        self.active = tab % len(self.labels)
        self.refresh()

    def on_click(self, event: events.Click) -> None:
        if "tab" in event.style.meta:
            self._turned(event.style.meta["tab"])
