"""A student's seat, which outlives any one connection."""

import asyncio
import secrets
import time
import unicodedata
from dataclasses import dataclass, field
from typing import Protocol

from labconsole.classroom.match import ClassMatch
from labconsole.classroom.settings import LONGEST_NICKNAME, RECONNECT_GRACE
from labconsole.games.spaces import Prose
from labconsole.players.person import Person
from labconsole.results.subjects import student_label
from labconsole.views.move import Keypad

PIN_DIGITS = 5


class Terminal(Protocol):
    def redraw(self) -> bool: ...

    def dismiss(self, farewell: str) -> None: ...


def new_pin() -> str:
    return f"{secrets.randbelow(10**PIN_DIGITS):0{PIN_DIGITS}}"


def clean_nickname(typed: str) -> str:
    """Letters, digits and a little punctuation."""
    kept = (c for c in unicodedata.normalize("NFKC", typed[:200]) if c.isalnum() or c in " .-_'")
    return " ".join("".join(kept).split())[:LONGEST_NICKNAME].strip() or "student"


@dataclass(eq=False)
class Student:
    number: int
    nickname: str
    pin: str = field(default_factory=new_pin)
    """Proves, on reconnecting, that the seat is theirs. Empty once the teacher has unlocked it."""
    pin_lock: asyncio.Lock = field(default_factory=asyncio.Lock)
    terminal: Terminal | None = None
    left_at: float = field(default_factory=time.monotonic)
    removed: bool = False
    requests: int = 0
    match: ClassMatch | None = None
    seat: str = ""
    guess: str = ""
    keypad: Keypad = field(default_factory=Keypad)
    reading_rules: bool = False

    @property
    def label(self) -> str:
        """How the data names them."""
        return student_label(self.number)

    @property
    def gone(self) -> bool:
        """Removed, or away for longer than it takes to reconnect."""
        return self.removed or (self.terminal is None and time.monotonic() > self.left_at + RECONNECT_GRACE)

    @property
    def person(self) -> Person | None:
        player = self.match.players[self.seat] if self.match else None
        return player if isinstance(player, Person) else None

    @property
    def deciding(self) -> bool:
        return self.person is not None and self.person.turn is not None

    @property
    def writing(self) -> bool:
        """Every letter is then part of their text."""
        turn = self.person.turn if self.person else None
        return turn is not None and isinstance(turn.question.space, Prose)

    def take_seat(self, match: ClassMatch, seat: str) -> None:
        self.match, self.seat, self.guess, self.reading_rules = match, seat, "", False
