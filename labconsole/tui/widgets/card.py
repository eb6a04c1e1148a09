"""The card at the end of a match. On a tall screen the score is in large figures."""

from rich.console import Group, RenderableType
from rich.table import Table
from rich.text import Text
from textual import events
from textual.renderables.digits import Digits
from textual.widgets import Static

from labconsole.text import cents
from labconsole.views.card import Card, card_lines
from labconsole.views.ink import YOU

_TALL = 38
_LARGE_FIGURES = 4


class CardBox(Static):
    ALLOW_SELECT = False

    def __init__(self) -> None:
        super().__init__(id="card")

    def present(self, card: Card | None, title: str, opponent: tuple[str, str]) -> None:
        """`opponent` is its name and its colour."""
        self.display = card is not None
        if card is None:
            return
        width, height = self.screen.size
        parts: list[RenderableType] = []
        room = height * 11 // 20 - 2
        if card.score and height >= _TALL:
            sides = [("you", YOU, card.score.yours), (*opponent, card.score.theirs)]
            figures = Table.grid(padding=(0, 6, 0, 0))
            shown = [(name, ink, cents(total)) for name, ink, total in sides if total is not None]
            figures.add_row(*(Digits(total, f"bold {ink}") for _, ink, total in shown))
            figures.add_row(*(Text(name, ink) for name, ink, _ in shown))
            parts, room = [figures], room - _LARGE_FIGURES
        self.border_title = Text(title)
        self.update(Group(*parts, *card_lines(card, width - 4, room)))

    def on_click(self, event: events.Click) -> None:
        if key := event.style.meta.get("key"):
            self.app.simulate_key(key)
