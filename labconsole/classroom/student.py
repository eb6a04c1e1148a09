"""A student's seat, which outlives any one connection and can move between the doors."""

import asyncio
import secrets
import time
import unicodedata
from dataclasses import dataclass, field
from typing import Protocol

from labconsole.classroom.match import ClassMatch
from labconsole.classroom.settings import LONGEST_NICKNAME, STILL_EXPECTED_SECONDS
from labconsole.games.turn import Turn
from labconsole.results.subjects import student_label
from labconsole.runs.roster import Enrolment

PIN_DIGITS = 5


class Screen(Protocol):
    """A terminal, or a page in a browser."""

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
    enrolment: Enrolment
    pin_lock: asyncio.Lock = field(default_factory=asyncio.Lock)
    screen: Screen | None = None
    left_at: float = field(default_factory=time.monotonic)
    idle: bool = False
    """They let a timer run out, or left, and have shown no sign of life since."""
    requests: int = 0
    match: ClassMatch | None = None
    seat: str = ""
    plays: int = 0

    @property
    def nickname(self) -> str:
        return self.enrolment.nickname

    @property
    def label(self) -> str:
        """How the data names them."""
        return student_label(self.enrolment.number)

    @property
    def removed(self) -> bool:
        return self.enrolment.removed

    @property
    def expected(self) -> bool:
        """Connected, or likely to be back in a moment."""
        just_dropped = not self.idle and time.monotonic() < self.left_at + STILL_EXPECTED_SECONDS
        return not self.removed and (self.screen is not None or just_dropped)

    @property
    def turn(self) -> Turn | None:
        return self.match.turn_of(self.seat) if self.match and not self.match.over else None

    @property
    def guess(self) -> str:
        return self.match.guesses.get(self.seat, "") if self.match else ""

    def take_seat(self, match: ClassMatch, seat: str) -> None:
        self.match, self.seat, self.plays = match, seat, self.plays + 1
