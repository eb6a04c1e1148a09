"""The side panels: in columns where there is room, in tabs where there is not, or one at a time."""

from collections.abc import Callable

from textual import events

from labconsole.tui.widgets.lines import Lines
from labconsole.tui.widgets.tabs import tab_line
from labconsole.views.paging import Page, arrange
from labconsole.views.panel import Named


class Panels(Lines):
    ALLOW_SELECT = False

    def __init__(self, id: str | None = None) -> None:
        super().__init__(id)
        self.page = 0
        self.detailed = self.singly = False
        self.turning_key = "tab"
        self.title_clicked: Callable[[str], object] = lambda name: None
        self._panels: Named = []
        self._pages: list[Page] = []

    @property
    def page_count(self) -> int:
        return max(1, len(self._pages))

    @property
    def has_details(self) -> bool:
        return any(panel.details for _, panel in self._panels)

    def set_panels(self, panels: Named) -> None:
        self._panels = panels
        if not self.size.height:
            return
        # Panels appear as a run goes on, and must not displace one that the user has turned to.
        chosen = self._first_shown() if self.page or self.singly else ""
        pages = self._pages = arrange(panels, max(20, self.text_width), self.size.height, self.detailed, self.singly)
        self.page = min(self.page, self.page_count - 1)
        if pages and chosen not in pages[self.page].names:
            self.page = self._page_of(chosen, otherwise=self.page)
        labels = ["·".join(page.names) for page in pages]
        if sum(len(label) + 2 for label in labels) + len(self.turning_key) >= self.text_width:
            labels = [page.names[0] for page in pages]
        tabs = [tab_line(labels, self.page, self.text_width, self.turning_key)] if len(pages) > 1 else []
        self.show(tabs + (pages[self.page].lines() if pages else []))

    def on_resize(self) -> None:
        self.set_panels(self._panels)

    def turn_to(self, page: int) -> None:
        self.page = page % self.page_count
        self.set_panels(self._panels)
        self.go_to(0)

    def toggle_details(self) -> None:
        shown = self._first_shown()
        self.detailed = not self.detailed
        self._find(shown)

    def show_singly(self, singly: bool, name: str = "") -> None:
        """It keeps to the panel that is named, or else to the first in view."""
        shown = name or self._first_shown()
        self.singly = singly
        self._find(shown)

    def _first_shown(self) -> str:
        return self._pages[self.page].names[0] if self._pages else ""

    def _find(self, name: str) -> None:
        self.set_panels(self._panels)
        self.turn_to(self._page_of(name, otherwise=0))

    def _page_of(self, name: str, otherwise: int) -> int:
        return next((index for index, page in enumerate(self._pages) if name in page.names), otherwise)

    def on_click(self, event: events.Click) -> None:
        if "tab" in event.style.meta:
            self.turn_to(event.style.meta["tab"])
        elif "panel" in event.style.meta:
            self.title_clicked(event.style.meta["panel"])
