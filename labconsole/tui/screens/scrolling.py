"""A page that is one pane of tables."""

from labconsole.tui.page import Page, key
from labconsole.tui.widgets.tables import Tables

SCROLLING = [
    key("down", "scroll(2)", "scroll", "Scroll; also PgUp and PgDn", display="↑↓"),
    *(key(name, f"scroll({lines})", "", "", False) for name, lines in (("up", -2), ("pageup", -14), ("pagedown", 14))),
]


class Scrolling(Page):
    def action_scroll(self, lines: int) -> None:
        self.query_one(Tables).scroll_by(lines)
