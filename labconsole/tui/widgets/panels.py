"""The side panels: in columns where there is room, and in tabs where there is not."""

from rich.style import Style
from rich.text import Text
from textual import events

from labconsole.tui.widgets.lines import Lines
from labconsole.views import layout
from labconsole.views.panel import Panel

_NARROWEST = 36


class Panels(Lines):
    ALLOW_SELECT = False

    def __init__(self, id: str | None = None) -> None:
        super().__init__(id)
        self.page = 0
        self.page_count = 1
        self._panels: list[tuple[str, Panel]] = []

    @property
    def across(self) -> int:
        return max(1, min(3, self.text_width // _NARROWEST))

    @property
    def inner_width(self) -> int:
        return max(self.text_width // self.across, _NARROWEST - 4) - layout.FRAME

    @property
    def chart_height(self) -> int:
        return 5 if self.size.height < 28 else 8

    def set_panels(self, panels: list[tuple[str, Panel]]) -> None:
        self._panels = panels
        pages = layout.pages(panels, self.inner_width + layout.FRAME, self.size.height - 1, self.across)
        self.page_count = max(1, len(pages))
        self.page = min(self.page, self.page_count - 1)
        tabs = [self._tabs([names for names, _ in pages])] if len(pages) > 1 else []
        self.show(tabs + (pages[self.page][1] if pages else []))

    def _tabs(self, pages: list[list[str]]) -> Text:
        labels = ["·".join(names) for names in pages]
        if sum(map(len, labels)) + 2 * len(labels) + 4 > self.text_width:
            labels = ["Turing" if "Turing" in names else names[0] for names in pages]
        line = Text()
        for index, label in enumerate(labels):
            line.append(f" {label} ", Style(reverse=index == self.page, bold=index == self.page, meta={"page": index}))
        return line.append(" tab", "bold yellow")

    def turn_to(self, page: int) -> None:
        self.page = page % self.page_count
        self.set_panels(self._panels)
        self.go_to(0)

    def on_click(self, event: events.Click) -> None:
        if "page" in event.style.meta:
            self.turn_to(event.style.meta["page"])
