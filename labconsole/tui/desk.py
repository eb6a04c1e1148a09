"""Where a person's keys go: to their move, to the chat line, or on to the screen's commands.

It keeps its own focus, and changes it at once. Textual's changes later, so a quick typist's letters would be commands.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

from rich.text import Text

from labconsole.errors import UserError
from labconsole.games.spaces import Prose, Space
from labconsole.games.turn import Turn
from labconsole.views.move import EDITING, Keypad

_WORDS = Prose()


@dataclass(frozen=True)
class Asked:
    turn: Turn
    question: str
    submit: Callable[[str], None]
    """An illegal move raises."""

    @property
    def key(self) -> tuple[object, ...]:
        question = self.turn.question
        return question.seat, question.round, question.name, question.part


class Desk:
    def __init__(self) -> None:
        self.asked: Asked | None = None
        self.types_moves = False
        """The person has a seat in which some moves are typed, so the box stays open between turns."""
        self.say: Callable[[str], None] | None = None
        """Set while there is a chat line."""
        self.focus: Literal["move", "chat", ""] = "move"
        self.move, self.chat = Keypad(), Keypad()
        self.advice: list[Text] = []
        """Shown under the move: a class's votes."""

    def put(self, asked: Asked | None, types_moves: bool) -> None:
        if asked and (self.asked is None or asked.key != self.asked.key):
            self.move.refusal = ""
            # What was typed while waiting is kept. What was typed for another question is not.
            if self.asked or asked.turn.question.space.keys():
                self.move.typed = ""
            self.focus = self.focus or "move"
        self.asked, self.types_moves = asked, types_moves
        if self.focus == "chat" and self.say is None:
            self.focus = "move"

    @property
    def _space(self) -> Space:
        return self.asked.turn.question.space if self.asked else _WORDS

    @property
    def has_box(self) -> bool:
        return not self._space.keys() if self.asked else self.types_moves

    @property
    def typing(self) -> bool:
        return self.focus == "chat" or (self.focus == "move" and self.has_box)

    @property
    def move_in_chat(self) -> bool:
        """A number alone on the chat line is a move, if it is a legal one."""
        typed, options = self.chat.typed, self._space.keys()
        if options:
            return typed in options
        return typed.lstrip("$").replace(".", "").isdigit() and self.chat.value(self._space) is not None

    def open_chat(self) -> None:
        self.focus = "chat"

    def paste(self, text: str) -> None:
        flat = " ".join(text.split())
        if self.focus != "chat" and self.has_box:
            self.focus = "move"
            self.move.add(flat, self._space)
        elif self.say:
            self.open_chat()
            self.chat.add(flat, _WORDS)

    def press(self, key: str, character: str | None) -> bool:
        """Whether the key was used here."""
        character = character if character and character.isprintable() else None
        if self.focus == "chat" and key == "enter" and self.move_in_chat:
            self._play_from_chat()
            return True
        if self.focus == "chat":
            return self._in_chat(key, character)
        if not self._is_for_the_move(key, character):
            return False
        if key == "escape" and not self.move.typed:
            self.focus, self.move.refusal = "", ""
            return True
        self.focus = "move"
        self._in_move(key, character)
        return True

    def _is_for_the_move(self, key: str, character: str | None) -> bool:
        if self.typing and (key == "escape" or (character or "").isalnum()):
            return True
        if self.asked is None:
            return self.typing and bool(self.move.typed) and (bool(character) or key in ("enter", *EDITING))
        if self.focus == "" and isinstance(self._space, Prose):
            return key == "enter"
        return self.move.takes(key, character, self._space)

    def _in_move(self, key: str, character: str | None) -> None:
        if self.asked is None and key == "enter":
            # Or "5", Enter, and "5" again when the turn has come, would make 55.
            self.move.refusal = f"It is not your turn yet, so “{self.move.typed}” was not played."
            self.move.typed = self.move.typed if any(map(str.isalpha, self.move.typed)) else ""
            return
        move = self.move.press(key, character, self._space)
        if self.asked and move is not None:
            try:
                self.asked.submit(move)
            except UserError as error:
                self.move.refusal = str(error)
        elif self.asked and key == "enter":
            self.move.refusal = f"Choose first: {self._space.expectation()}."

    def _in_chat(self, key: str, character: str | None) -> bool:
        if key == "escape":
            self.focus = "move"
        elif key == "enter":
            self._send()
        elif character or key in EDITING:
            self.chat.press(key, character, _WORDS)
        else:
            return False
        return True

    def _play_from_chat(self) -> None:
        typed, self.chat, self.focus = self.chat.typed, Keypad(), "move"
        if self.has_box:
            self.move.typed = typed
            self._in_move("enter", None)
        else:
            self._in_move(typed, typed)

    def _send(self) -> None:
        if self.say is None or not self.chat.typed.strip():
            return
        try:
            self.say(self.chat.typed)
        except UserError as error:
            self.chat.refusal = str(error)
        else:
            self.chat = Keypad()
