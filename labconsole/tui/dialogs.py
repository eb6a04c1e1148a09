"""Small questions: pick from a list, type a line, read the help."""

from collections.abc import Awaitable, Callable

from rich.table import Table
from rich.text import Text
from textual import events, on
from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Vertical, VerticalScroll
from textual.screen import ModalScreen
from textual.widgets import Input, OptionList, Static

from labconsole.design.choice import Choice
from labconsole.errors import UserError
from labconsole.text import count, literal, one_line
from labconsole.tui.remedies import on_screen

_MOST_SHOWN = 300


def dialog_box(title: str, hint: str) -> Vertical:
    box = Vertical(classes="dialog")
    box.border_title, box.border_subtitle = Text(one_line(title)), hint
    return box


def _state(choice: Choice) -> str | tuple[str, str]:
    if not choice.state:
        return ""
    if choice.state == "ready":
        return "✓ ready  ", "bold"
    return f"○ {choice.state}  ", "italic"


class Picker(ModalScreen[list[str] | None]):
    BINDINGS = [
        Binding("escape", "dismiss"),
        Binding("tab", "mark", priority=True),
        *(
            Binding(key, f"move('{action}')", priority=True)
            for key, action in (
                ("up", "cursor_up"),
                ("down", "cursor_down"),
                ("pageup", "page_up"),
                ("pagedown", "page_down"),
            )
        ),
    ]

    def __init__(
        self,
        title: str,
        choices: list[Choice],
        current: str = "",
        about: str = "",
        typed: bool = False,
        several: bool = False,
        more: Callable[[], Awaitable[list[Choice]]] | None = None,
    ) -> None:
        """`typed` accepts what is typed as a value; `more` fetches choices while the list is open."""
        super().__init__()
        self._title, self._choices, self._current, self._about = title, choices, current, about
        self._typed, self._several, self._more = typed, several, more
        self._marked: list[str] = []
        self._shown: list[Choice] = []

    def compose(self) -> ComposeResult:
        hint = "enter choose · tab mark several · esc cancel" if self._several else "enter choose · esc cancel"
        placeholder = "Type to filter, or to give your own" if self._typed else "Type to filter"
        with dialog_box(self._title, hint):
            yield Static(Text(literal(self._about)), classes="about")
            yield Input(placeholder=placeholder, compact=True)
            yield OptionList(compact=True)

    def on_mount(self) -> None:
        self.query_one(OptionList).can_focus = False
        self.query_one(".about").display = bool(self._about)
        self._fill(self._current)
        if self._more:
            self.run_worker(self._fetch(self._more))

    async def _fetch(self, more: Callable[[], Awaitable[list[Choice]]]) -> None:
        try:
            self._choices = await more()
            said = Text(f"The server lists {count(len(self._choices), 'model')}.")
        except UserError as error:
            said = Text(literal(on_screen(str(error))), "red")
        self.query_one(".about", Static).update(said)
        self._fill()

    @on(events.Resize)
    @on(Input.Changed)
    def _filter(self) -> None:
        self._fill("" if self.query_one(Input).value else self._current)

    def _fill(self, cursor: str = "") -> None:
        typed = self.query_one(Input).value.strip()
        words = typed.lower().split()
        found = [c for c in self._choices if all(word in f"{c.value} {c.detail}".lower() for word in words)]
        found.sort(
            key=lambda choice: (choice.value.lower() != typed.lower(), typed.lower() not in choice.value.lower())
        )
        if self._typed and typed and all(choice.value != typed for choice in found):
            named = sum(typed.lower() in choice.value.lower() for choice in found)
            found.insert(0 if typed[0].isdigit() else named, Choice(typed, "as typed"))
        at = next((index for index, choice in enumerate(found) if choice.value == cursor), 0)
        first = max(0, at - _MOST_SHOWN // 2)
        self._shown = found[first : first + _MOST_SHOWN]
        indent = min(34, max((len(choice.value) for choice in self._shown), default=0) + 1)
        listing = self.query_one(OptionList)
        listing.set_options([self._row(choice, indent) for choice in self._shown])
        other_rows = 8 + len(self._about) // max(20, min(94, self.app.size.width - 8)) + 1 if self._about else 6
        listing.styles.height = max(1, min(len(self._shown), self.app.size.height - other_rows))
        listing.highlighted = at - first if self._shown else None

    def _row(self, choice: Choice, indent: int) -> Text:
        name = one_line(choice.value)
        if choice.value.endswith(":"):
            name += "…"
        return Text.assemble(
            "■ " if choice.value in self._marked else "  ",
            (name.ljust(indent) + " ", "bold"),
            _state(choice),
            one_line(choice.detail),
        )

    def _highlighted(self) -> str | None:
        index = self.query_one(OptionList).highlighted
        return None if index is None else self._shown[index].value

    def action_move(self, action: str) -> None:
        getattr(self.query_one(OptionList), f"action_{action}")()

    def action_mark(self) -> None:
        if self._several and (value := self._highlighted()):
            self._marked = [v for v in self._marked if v != value] if value in self._marked else [*self._marked, value]
            self._fill(value)

    @on(Input.Submitted)
    @on(OptionList.OptionSelected)
    def _choose(self) -> None:
        if self.is_active and (chosen := self._marked or list(filter(None, [self._highlighted()]))):
            self.dismiss(chosen)


class _KeyInput(Input):
    def action_copy(self) -> None:
        """A key does not leave by the clipboard."""

    action_cut = action_copy


class Prompt(ModalScreen[str | None]):
    """One line. If `accept` raises, its message shows in place and the text is kept."""

    BINDINGS = [Binding("escape", "dismiss")]

    def __init__(self, title: str, about: str, value: str, accept: Callable[[str], object], masked: bool) -> None:
        super().__init__()
        self._masked = masked
        self._title, self._about, self._value, self._accept = title, about, value, accept

    def compose(self) -> ComposeResult:
        with dialog_box(self._title, "enter confirm · esc cancel"):
            yield Static(Text(literal(self._about)), classes="about")
            yield (_KeyInput(password=True, compact=True) if self._masked else Input(self._value, compact=True))
            yield Static(classes="refusal")

    @on(Input.Submitted)
    def _submit(self, event: Input.Submitted) -> None:
        if not self.is_active:
            return
        try:
            self._accept(event.value.strip())
        except UserError as error:
            self.query_one(".refusal", Static).update(Text(literal(on_screen(f"✗ {error}"))))
        else:
            self.dismiss(event.value.strip())


class Help(ModalScreen[None]):
    BINDINGS = [Binding("escape,question_mark,q", "dismiss")]

    def __init__(self, about: str, keys: list[tuple[str, str]]) -> None:
        super().__init__()
        self._about, self._keys = about, keys

    def compose(self) -> ComposeResult:
        table = Table.grid(padding=(0, 2))
        for key, meaning in self._keys:
            table.add_row(Text(key, "bold", justify="right"), Text(meaning))
        with dialog_box("labconsole help", "↑↓ scroll · esc close"), VerticalScroll():
            yield Static(Text(self._about), classes="about")
            yield Static(table)
