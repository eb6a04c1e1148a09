"""The line at the top of every screen, and the keys at the bottom."""

from rich.style import Style
from rich.text import Text
from textual import events
from textual.binding import Binding
from textual.widget import Widget

from labconsole.text import one_line

_ALWAYS = ("app.help", "app.quit")


class Bar(Widget):
    """One line, redrawn without a new layout."""

    DEFAULT_CSS = "Bar { height: 1; text-wrap: nowrap; text-overflow: clip; }"
    ALLOW_SELECT = False


class TopBar(Bar):
    DEFAULT_CSS = "TopBar { dock: top; background: $panel; }"

    def __init__(self, subject: str = "") -> None:
        super().__init__()
        self._shown: tuple[str, tuple[str, ...]] = (subject, ())

    def show(self, subject: str, *facts: str) -> None:
        """The first facts are the first to go when there is no room."""
        if self._shown != (subject, facts):
            self._shown = (subject, facts)
            self.refresh()

    def render(self) -> Text:
        subject, facts = self._shown[0], list(filter(None, self._shown[1]))
        left = Text.assemble((" labconsole ", "bold reverse"), " ", (one_line(subject), "bold"))
        while (
            len(facts) > 1
            and min(left.cell_len, self.size.width * 2 // 3) + len(" · ".join(facts)) + 3 > self.size.width
        ):
            facts.pop(0)
        right = f"  {' · '.join(facts)} "
        left.truncate(max(13, self.size.width - len(right)), overflow="ellipsis", pad=True)
        return left.append(right)


class KeyBar(Bar):
    """As many of the screen's keys as fit, always ending with help and quit."""

    DEFAULT_CSS = "KeyBar { dock: bottom; background: $panel; }"

    def __init__(self) -> None:
        super().__init__()
        self._bindings_shown: list[Binding] = []

    def on_mount(self) -> None:
        self.update_keys()

    def update_keys(self, instead: list[Binding] | None = None) -> None:
        active = instead or [
            entry.binding for entry in self.screen.active_bindings.values() if entry.enabled and entry.binding.show
        ]
        unique = list({binding.action: binding for binding in reversed(active)}.values())[::-1]
        if unique != self._bindings_shown:
            self._bindings_shown = unique
            self.refresh()

    def leave_out(self, actions: tuple[str, ...]) -> None:
        self._bindings_shown = [
            each for each in self._bindings_shown if not any(name in each.action for name in actions)
        ]
        self.refresh()

    def render(self) -> Text:
        def key(binding: Binding) -> Text:
            text = Text.assemble((f" {self.app.get_key_display(binding)}", "bold"), (f" {binding.description} ", "dim"))
            text.stylize(Style(meta={"key": binding.key}))
            return text

        last = Text.assemble(*(key(binding) for binding in self._bindings_shown if binding.action in _ALWAYS))
        line = Text()
        for binding in self._bindings_shown:
            if binding.action not in _ALWAYS and len(line) + len(key(binding)) + len(last) <= self.size.width:
                line.append_text(key(binding))
        line.pad_right(self.size.width - len(line) - len(last))
        return line.append_text(last)

    def on_click(self, event: events.Click) -> None:
        if key := event.style.meta.get("key"):
            self.app.simulate_key(key)
