"""A student's screen: one widget, no bindings, and no way to anything but their own seat."""

import asyncio
import secrets
import traceback
from collections.abc import Callable

from rich.style import Style
from rich.text import Text
from textual import events
from textual.geometry import Region
from textual.screen import Screen
from textual.strip import Strip

from labconsole.classroom.driver import ChannelApp
from labconsole.classroom.room import Room
from labconsole.classroom.settings import GUESSES_PER_CONNECTION
from labconsole.classroom.student import PIN_DIGITS, Student
from labconsole.classroom.view import View, header
from labconsole.errors import UserError
from labconsole.tui.widgets.lines import segments
from labconsole.views.layout import wrapped
from labconsole.views.move import Keypad

PIN_PAUSE = 1.0


class Board(Screen[None], inherit_bindings=False):
    """Draws ready-made lines, and repaints only those that changed."""

    def __init__(self) -> None:
        super().__init__()
        self.lines: list[Text] = []

    def show(self, lines: list[Text]) -> bool:
        old, self.lines = self.lines, lines
        rows = [row for row in range(max(len(old), len(lines))) if old[row : row + 1] != lines[row : row + 1]]
        if rows:
            self.refresh(*(Region(0, row, self.size.width, 1) for row in rows))
        return bool(rows)

    def render_lines(self, crop: Region) -> list[Strip]:
        lines = (self.lines[row] if row < len(self.lines) else Text() for row in crop.line_range)
        return [
            Strip(segments(line, Style(), self.app.console)).crop_extend(crop.x, crop.right, None) for line in lines
        ]


class StudentApp(ChannelApp, inherit_bindings=False):
    ENABLE_COMMAND_PALETTE = False

    def __init__(
        self, room: Room, view: View, student: Student, proven: bool, size: tuple[int, int], send: Callable[[str], None]
    ) -> None:
        super().__init__(size, send)
        self._room, self._view, self._student, self._proven = room, view, student, proven
        self.farewell = ""
        self._board = Board()
        self._shown: object = None
        self._pin, self._wrong_pins, self._checking = "", 0, False

    def get_default_screen(self) -> Screen[None]:
        return self._board

    def on_mount(self) -> None:
        self.redraw()

    def on_resize(self) -> None:
        self.redraw()

    def redraw(self) -> bool:
        if not self._board.is_running:
            return False
        with self.as_active_app():
            try:
                state = (
                    self.terminal_size,
                    self._view.state(self._student) if self._proven else (self._pin, self._wrong_pins, self._checking),
                )
                if state == self._shown:
                    return False
                self._shown = state
                return self._board.show(
                    self._view.lines(self._student, *self.terminal_size) if self._proven else self._pin_lines()
                )
            except Exception as error:  # One broken screen must not stop the loop that draws everyone's.
                self.handle_failure(error)
                return False

    def dismiss(self, farewell: str) -> None:
        self.farewell = self.farewell or farewell
        self.exit()

    def _pin_lines(self) -> list[Text]:
        verdict = ""
        if self._checking:
            verdict = "Checking…"
        elif self._wrong_pins:
            verdict = "That is not the PIN."
        width = self.terminal_size[0]
        said = (
            f"\nThe nickname {self._student.nickname} is taken.\n\nIf the seat is yours, "
            f"type its {PIN_DIGITS}-digit PIN and press "
            f"Enter; if you have lost it, ask the teacher to unlock the seat. "
            f"Otherwise press q and join under another name.\n\n"
            f"PIN: "
            f"{'•' * len(self._pin)}█\n{verdict}"
        )
        return [header("", width), *(Text.assemble(" ", line) for line in wrapped(said, width - 2))]

    async def on_event(self, event: events.Event) -> None:
        if not isinstance(event, events.Key):
            await super().on_event(event)
        elif event.key in ("ctrl+c", "ctrl+d", "ctrl+q") or (
            event.key == "q" and not (self._proven and self._student.writing)
        ):
            self.dismiss(f"You have left. Your PIN, to come back, is {self._student.pin}." if self._proven else "")
        elif self._proven:
            await self._press(event)
            self.redraw()
        else:
            await self._press_pin(event)
            self.redraw()

    async def _press(self, event: events.Key) -> None:
        student, room = self._student, self._room
        person, activity = student.person, room.activity
        if student.terminal is not self or room.broadcast_to(student):
            return
        if event.key == "r" and not student.keypad.typed and not student.writing:
            student.reading_rules = not student.reading_rules
        elif person and person.turn and student.keypad.takes(event.key, event.character, person.turn.question.space):
            try:
                move = student.keypad.press(event.key, event.character, person.turn.question.space)
                if move is not None:
                    person.submit(move)
                    student.keypad, student.reading_rules = Keypad(), False
            except UserError as error:
                student.keypad.refusal = str(error)
        elif activity and event.key in ("1", "2"):
            activity.guess(student, "classmate" if event.key == "1" else "model")
        elif event.key == "enter" and room.settings.headless and student.match and student.match.over:
            room.play_again(student)

    async def _press_pin(self, event: events.Key) -> None:
        student = self._student
        if event.key != "enter":
            digit = event.character if event.key.isdigit() and event.key.isascii() else ""
            self._pin = self._pin[:-1] if event.key == "backspace" else (self._pin + (digit or ""))[:PIN_DIGITS]
            return
        self._checking = True
        self.redraw()
        # One guess a second for each seat, however many connections try.
        async with student.pin_lock:
            await asyncio.sleep(PIN_PAUSE)
        self._proven = bool(self._pin) and secrets.compare_digest(self._pin, student.pin) and not student.removed
        self._pin, self._checking = "", False
        if self._proven:
            self._room.sit(student, self)
            return
        self._wrong_pins += 1
        if self._wrong_pins >= GUESSES_PER_CONNECTION:
            self.dismiss("That is not the PIN. Ask the teacher to unlock the seat, or join under another name.")

    def handle_failure(self, error: Exception) -> None:
        """The teacher gets the cause, and the student one plain sentence."""
        cause = "".join(traceback.format_exception(error, limit=-2)).strip()
        self._room.lesson.report(f"A student's screen failed: {cause}")
        self.farewell = "Something went wrong. Join again; your seat is kept."
        self.close_at_once()
