"""A dialog for editing several lines. Apart from the others, since its widget is slow to import."""

from textual.app import ComposeResult
from textual.binding import Binding
from textual.screen import ModalScreen
from textual.widgets import TextArea

from labconsole.text import literal
from labconsole.tui.dialogs import dialog_box


class Editor(ModalScreen[str | None]):
    BINDINGS = [Binding("escape", "dismiss", priority=True), Binding("ctrl+s", "save", priority=True)]

    def __init__(self, title: str, text: str) -> None:
        super().__init__()
        self._title, self._text = title, text

    def compose(self) -> ComposeResult:
        with dialog_box(self._title, "ctrl+s save · esc cancel"):
            yield TextArea(literal(self._text), compact=True)

    def action_save(self) -> None:
        self.dismiss(self.query_one(TextArea).text)
