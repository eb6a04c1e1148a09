"""A scrolling list of ready-made lines. Only those in view are drawn, however many there are."""

from rich.console import Console
from rich.segment import Segment
from rich.style import Style
from rich.text import Text
from textual import events
from textual.geometry import Region
from textual.selection import Selection
from textual.strip import Strip
from textual.widget import Widget

_BLANK = Text()
_WHEEL = 3


def segments(line: Text, base: Style, console: Console) -> list[Segment]:
    if not line.spans:  # Rich would drop the line's own style.
        return [Segment(line.plain, base + console.get_style(line.style or "none"))]
    return [Segment(text, base + style) for text, style, _ in line.render(console)]


class Lines(Widget):
    """It scrolls by itself: Textual's ScrollView lays the whole screen out again whenever its content grows."""

    DEFAULT_CSS = "Lines { width: 1fr; height: 1fr; }"

    def __init__(self, id: str | None = None, classes: str | None = None) -> None:
        super().__init__(id=id, classes=classes)
        self.lines: list[Text] = []
        self.top = 0
        """The first line in view."""
        self.highlight = ""
        self._painted: dict[int, tuple[Text, bool]] = {}
        self._thumb = range(0)
        self._pointed_at = False
        self._look = (Style(), 0)

    @property
    def text_width(self) -> int:
        """One column is the scroll bar's."""
        return max(self.size.width - 1, 10)

    @property
    def last_top(self) -> int:
        return max(0, len(self.lines) - self.size.height)

    def show(self, lines: list[Text]) -> None:
        self.lines = lines
        self.go_to(self.top)

    def scroll_by(self, lines: int) -> None:
        self.go_to(self.top + lines)

    def go_to(self, top: int) -> None:
        """Repaints the rows that are no longer what was painted there."""
        height, last = self.size.height, self.last_top
        self.top = max(0, min(top, last))
        length = max(1, height * height // len(self.lines)) if last else 0
        start = round((height - length) * self.top / last) if last else 0
        self._thumb = range(start, start + length)
        rows = [y for y in range(height) if self._painted.get(y) != self._row(y)]
        if len(rows) > height // 2:
            self.refresh()
        elif rows:
            self.refresh(*(Region(0, y, self.size.width, 1) for y in rows))

    def _row(self, y: int) -> tuple[Text, bool]:
        return self.lines[self.top + y] if self.top + y < len(self.lines) else _BLANK, y in self._thumb

    def render_lines(self, crop: Region) -> list[Strip]:
        self._look = (self.rich_style, self.size.width)  # Both are slow to look up for every line.
        return super().render_lines(crop)

    def render_line(self, y: int) -> Strip:
        (base, width), row = self._look, self.top + y
        line, on_thumb = self._painted[y] = self._row(y)
        span = self.text_selection.get_span(row) if self.text_selection else None
        if self.highlight or span:
            line = line.copy()
            if self.highlight:
                line.highlight_words([self.highlight], "reverse bold", case_sensitive=False)
            if span:
                line.stylize("reverse", span[0], len(line) if span[1] < 0 else span[1])
        drawn = Segment.adjust_line_length(segments(line, base, self.app.console), max(0, width - 1), base)
        strip = Strip([*drawn, Segment("▐" if on_thumb else " ", base + Style(dim=True))], max(1, width))
        # The offsets that mouse selection needs make every style unique, and a repaint several times dearer.
        return strip.apply_offsets(0, row) if self._pointed_at and self.ALLOW_SELECT else strip

    def on_resize(self) -> None:
        self.go_to(self.top)

    def on_mouse_scroll_down(self) -> None:
        self.scroll_by(_WHEEL)

    def on_mouse_scroll_up(self) -> None:
        self.scroll_by(-_WHEEL)

    def on_click(self, event: events.Click) -> None:
        at = event.get_content_offset(self)
        if at and at.x == self.size.width - 1:
            self.scroll_by(self.last_top * at.y // max(1, self.size.height - 1) - self.top)

    def on_enter(self) -> None:
        self._pointed_at = True
        self.refresh()

    def on_leave(self) -> None:
        self._pointed_at = False

    def get_selection(self, selection: Selection) -> tuple[str, str] | None:
        return selection.extract("\n".join(line.plain for line in self.lines)), "\n"

    def selection_updated(self, selection: Selection | None) -> None:
        self.refresh()
