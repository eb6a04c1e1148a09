"""What every screen has in common."""

from collections.abc import Awaitable, Callable
from typing import TypeVar

from textual.binding import Binding
from textual.screen import Screen
from textual.widgets import OptionList

from labconsole.design.choice import Choice
from labconsole.errors import UserError
from labconsole.tui.host import Host
from labconsole.tui.textual_private import BaseScreen
from labconsole.tui.widgets.bars import KeyBar
from labconsole.tui.widgets.form import Form

_Answer = TypeVar("_Answer")

BACK = Binding("escape", "back", "back", tooltip="Go back to the previous screen", id="back")


def key(keys: str, action: str, label: str, tooltip: str, show: bool = True, display: str | None = None) -> Binding:
    return Binding(keys, action, label, show=show, tooltip=tooltip, key_display=display, id=action)


_STEPS = {"up": -1, "down": 1, "pageup": -10, "pagedown": 10, "home": -(10**9), "end": 10**9}
MOVING = [key(name, f"move({steps})", "", "", False) for name, steps in _STEPS.items()]
"""For a page with a menu."""


class Page(BaseScreen):
    ABOUT = ""
    """The first paragraph of the screen's help."""

    @property
    def console(self) -> Host:
        assert isinstance(self.app, Host)
        return self.app

    def flow(self, steps: Awaitable[object]) -> None:
        """Runs a sequence of dialogs. A user's mistake in it becomes a message."""

        async def guarded() -> None:
            try:
                await steps
            except UserError as error:
                self.console.complain(error)

        self.run_worker(guarded())

    async def pick(
        self,
        title: str,
        choices: list[Choice],
        current: str = "",
        about: str = "",
        typed: bool = False,
        more: Callable[[], Awaitable[list[Choice]]] | None = None,
    ) -> str | None:
        from labconsole.tui.dialogs import Picker

        chosen = await self._dialog(Picker(title, choices, current, about, typed, more=more))
        return chosen[0] if chosen else None

    async def pick_several(
        self,
        title: str,
        choices: list[Choice],
        current: str,
        about: str = "",
        typed: bool = False,
        several: bool = True,
    ) -> list[str]:
        from labconsole.tui.dialogs import Picker

        return await self._dialog(Picker(title, choices, current, about, typed, several)) or []

    async def ask(
        self, title: str, about: str = "", value: str = "", accept: Callable[[str], object] = str, masked: bool = False
    ) -> str | None:
        from labconsole.tui.dialogs import Prompt

        return await self._dialog(Prompt(title, about, value, accept, masked))

    async def confirm(self, title: str, consequence: str, about: str = "", usual: str = "yes") -> bool:
        return await self.pick(title, [Choice("yes", consequence), Choice("no")], usual, about) == "yes"

    async def _dialog(self, dialog: Screen[_Answer]) -> _Answer | None:
        # Keys typed in a burst all reach this screen before the first one's dialog is up.
        return await self.app.push_screen_wait(dialog) if self.is_active else None

    def on_option_list_option_selected(self, event: OptionList.OptionSelected) -> None:
        if isinstance(event.option_list, Form) and event.option_list.current:
            self.flow(event.option_list.current.act())

    def on_screen_resume(self) -> None:
        self.update_keys()

    def update_keys(self) -> None:
        for bar in self.query(KeyBar):
            bar.update_keys(self.keys_while_typing())

    def keys_while_typing(self) -> list[Binding]:
        """In place of the usual ones, while letters go to a box."""
        return []

    def action_history(self) -> None:
        self.console.open_history()

    def action_back(self) -> None:
        self.app.pop_screen()


def whole_number(typed: str, most: int = 10**7) -> int:
    digits = typed.replace(",", "")
    if not (digits.isascii() and digits.isdigit() and len(digits) < 19 and 1 <= int(digits) <= most):
        raise UserError(f"Give a whole number from 1 to {most:,}.")
    return int(digits)


def positive_number(typed: str) -> float:
    try:
        number = float(typed.removeprefix("$"))
    except ValueError:
        number = 0
    if not 0 < number < 1e12:
        raise UserError("Give a number above zero, with a decimal point if it needs one.")
    return number
