"""The guards that both doors share: the code, a seat's PIN, and how many connections there may be."""

import asyncio
import secrets
import time
from collections import deque
from collections.abc import Callable, Hashable

from labconsole.classroom import settings as limits
from labconsole.classroom.room import Room
from labconsole.classroom.student import Student, clean_nickname
from labconsole.errors import UserError

WRONG_CODE_PAUSE = PIN_PAUSE = 1.0
_LONGEST_SHARED_PAUSE = 2.0
_MEMORY_SECONDS = 60
_REMOVED = "The teacher has removed this nickname from the class."


def _matches(typed: str, secret: str) -> bool:
    return bool(secret) and secrets.compare_digest(typed.encode(errors="replace"), secret.encode(errors="replace"))


class Gate:
    def __init__(self, room: Room, code: str) -> None:
        self.room, self.code = room, code
        self._wrong: deque[tuple[float, str]] = deque(maxlen=2000)

    async def check_code(self, address: str, typed: str) -> bool:
        """After wrong guesses everyone at that address waits a little, in parallel, and nobody is shut out."""
        recent = sum(at > time.monotonic() - _MEMORY_SECONDS and source == address for at, source in self._wrong)
        await asyncio.sleep(min(_LONGEST_SHARED_PAUSE, 0.1 * recent))
        if _matches(typed.strip(), self.code):
            return True
        self._wrong.append((time.monotonic(), address))
        await asyncio.sleep(WRONG_CODE_PAUSE)
        return False

    def seat_for(self, typed: str) -> tuple[Student, bool]:
        """The student of that nickname, and whether the seat is theirs without a PIN."""
        nickname = clean_nickname(typed)
        student = self.room.known(nickname)
        if student is None:
            return self.room.enrol(nickname), True
        if student.removed:
            raise UserError(_REMOVED)
        return student, not student.enrolment.pin

    async def check_pin(self, student: Student, typed: str) -> bool:
        """One guess a second for each seat, however many connections try."""
        async with student.pin_lock:
            await asyncio.sleep(PIN_PAUSE)
        return _matches(typed.strip(), student.enrolment.pin) and not student.removed

    def holder_of(self, token: str) -> Student | None:
        student = next((each for each in self.room.students.values() if _matches(token, each.enrolment.token)), None)
        if student and student.removed:
            raise UserError(_REMOVED)
        return student


class Lobby:
    """One door's connections. A class shares one address and comes at once, so no limit is by address."""

    def __init__(self, most_admitted: int) -> None:
        self._most_admitted = most_admitted
        self.waiting: dict[Hashable, Callable[[], object]] = {}
        """Those that have not given the code, oldest first, each with what closes it."""
        self.admitted: dict[Hashable, Callable[[], object]] = {}

    def arrive(self, connection: Hashable, abort: Callable[[], object]) -> None:
        """The oldest makes room. If the newest were refused, idlers could shut a class out."""
        self.waiting[connection] = abort
        if len(self.waiting) > limits.MOST_UNAUTHENTICATED:
            self.turn_away(next(iter(self.waiting)))

    def turn_away(self, connection: Hashable) -> None:
        if abort := self.waiting.pop(connection, None):
            abort()

    def admit(self, connection: Hashable) -> bool:
        if len(self.admitted) >= self._most_admitted or connection not in self.waiting:
            self.turn_away(connection)
            return False
        self.admitted[connection] = self.waiting.pop(connection)
        return True

    def forget(self, connection: Hashable) -> None:
        self.waiting.pop(connection, None)
        self.admitted.pop(connection, None)

    def close(self) -> None:
        for abort in (*self.waiting.values(), *self.admitted.values()):
            abort()


class Allowance:
    """How much one connection has sent in this second."""

    def __init__(self) -> None:
        self._second, self._used = 0, 0

    def take(self, amount: int) -> int:
        """Returns how much it had sent before."""
        second = int(time.monotonic())
        before = self._used if second == self._second else 0
        self._second, self._used = second, before + amount
        return before


def cannot_listen(host: str, port: int, flag: str, error: Exception) -> UserError:
    cause = error.strerror if isinstance(error, OSError) and error.strerror else error
    return UserError(f"Cannot listen on {host}, port {port}: {cause}. Choose another {flag} or --host.")
