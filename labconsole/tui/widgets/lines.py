"""A scrolling list of ready-made lines. Only those in view are drawn, however many there are."""

from rich.style import Style
from rich.text import Text
from textual.geometry import Size
from textual.scroll_view import ScrollView
from textual.selection import Selection
from textual.strip import Strip


class Lines(ScrollView, can_focus=False):
    DEFAULT_CSS = "Lines { overflow: hidden auto; scrollbar-size-vertical: 1; scrollbar-gutter: stable; }"

    def __init__(self, id: str | None = None, classes: str | None = None) -> None:
        super().__init__(id=id, classes=classes)
        self.lines: list[Text] = []
        self.highlight = ""

    @property
    def text_width(self) -> int:
        return max(self.scrollable_content_region.width, 10)

    @property
    def plain(self) -> str:
        return "\n".join(line.plain for line in self.lines)

    def show(self, lines: list[Text]) -> None:
        if lines != self.lines:
            self.lines = lines
            self.changed()

    def changed(self) -> None:
        self.virtual_size = Size(0, len(self.lines))
        self.refresh()

    def render_line(self, y: int) -> Strip:
        row = y + self.scroll_offset.y
        if row >= len(self.lines):
            return Strip.blank(self.size.width, self.rich_style)
        line = Text.assemble(self.lines[row], end="")
        if self.highlight:
            line.highlight_words([self.highlight], "reverse bold", case_sensitive=False)
        if self.text_selection and (span := self.text_selection.get_span(row)):
            line.stylize(Style(reverse=True), span[0], len(line) if span[1] < 0 else span[1])
        strip = Strip(line.render(self.app.console)).apply_style(self.rich_style)
        return strip.apply_offsets(0, row).crop_extend(0, self.size.width, self.rich_style)

    def get_selection(self, selection: Selection) -> tuple[str, str] | None:
        return selection.extract(self.plain), "\n"

    def selection_updated(self, selection: Selection | None) -> None:
        self.refresh()
