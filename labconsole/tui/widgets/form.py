"""A list of settings. Enter or a click acts on a row."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass

from rich.text import Text
from textual.widgets import OptionList
from textual.widgets.option_list import Option

from labconsole.text import one_line


@dataclass
class Field:
    label: str
    value: str | None
    """None for a row that does something."""
    act: Callable[[], Awaitable[None]]
    about: str = ""
    changed: bool = False


class Form(OptionList):
    DEFAULT_CSS = "Form { text-wrap: nowrap; text-overflow: ellipsis; scrollbar-size-vertical: 1; }"

    def __init__(self) -> None:
        super().__init__()
        self.fields: list[Field] = []

    @property
    def current(self) -> Field | None:
        return self.fields[self.highlighted] if self.fields and self.highlighted is not None else None

    def set_fields(self, fields: list[Field | None]) -> None:
        """None draws a rule between groups. The cursor stays on its row."""
        label = self.current.label if self.current else ""
        self.fields = [field for field in fields if field]
        indent = min(15, max(len(field.label) for field in self.fields if field.value is not None) + 1)
        self.set_options([Option(_row(field, indent)) if field else None for field in fields])
        self.highlighted = next((index for index, field in enumerate(self.fields) if field.label == label), 0)


def _row(field: Field, indent: int) -> Text:
    if field.value is None:
        return Text(f"▶ {field.label}", "bold")
    label, value = f"{field.label} ".ljust(indent), one_line(field.value)
    if field.changed:
        return Text.assemble(label, (f"{value} •", "bold"))
    return Text.assemble(label, value)
