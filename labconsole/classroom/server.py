"""The SSH server. It offers one thing, a student's screen: no shell, command, file transfer or forwarding."""

import asyncio
import os
import secrets
import socket
import sys
import time
from collections import deque
from contextlib import suppress

import asyncssh

from labconsole import paths
from labconsole.classroom import settings as limits
from labconsole.classroom.room import Room
from labconsole.classroom.student import Student, clean_nickname, new_pin
from labconsole.classroom.student_app import StudentApp
from labconsole.classroom.view import View
from labconsole.errors import UserError

WRONG_CODE_PAUSE = 1.0
_LONGEST_SHARED_PAUSE = 2.0
_MEMORY_SECONDS = 60
_OTHER_FILES = 1100
"""The database, and the most connections that a model can be given."""


def host_key() -> asyncssh.SSHKey:
    """Made once, so that students' laptops know the server next time."""
    path = paths.data_folder() / "classroom_host_key"
    try:
        if not path.exists():
            path.parent.mkdir(parents=True, exist_ok=True)
            with open(os.open(path, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600), "wb") as file:
                file.write(asyncssh.generate_private_key("ssh-ed25519").export_private_key())
        return asyncssh.read_private_key(path)
    except (OSError, asyncssh.KeyImportError) as error:
        raise UserError(f"Cannot use the host key {path}: {error}. Delete it, or set LABCONSOLE_DATA.") from None


def _allow_open_files(wanted: int) -> None:
    """Each connection is an open file, and macOS starts a process with room for 256."""
    if sys.platform == "win32":
        return
    import resource

    allowed, ceiling = resource.getrlimit(resource.RLIMIT_NOFILE)
    if ceiling != resource.RLIM_INFINITY:
        wanted = min(wanted, ceiling)
    if allowed != resource.RLIM_INFINITY and allowed < wanted:
        resource.setrlimit(resource.RLIMIT_NOFILE, (wanted, ceiling))


class Door:
    def __init__(self, room: Room) -> None:
        self.room, self.view = room, View(room)
        self.code = room.settings.code or limits.random_code()
        self.key = host_key()
        self.port = room.settings.port
        self.waiting: dict[asyncssh.SSHServerConnection, None] = {}
        """Connections that have not given the code, oldest first."""
        self.admitted: set[asyncssh.SSHServerConnection] = set()
        self.sessions: dict[_Session, asyncio.Task[None]] = {}
        self._wrong: deque[tuple[float, str]] = deque(maxlen=2000)
        self._listener: asyncssh.SSHAcceptor | None = None

    async def open(self) -> None:
        host = self.room.settings.host
        _allow_open_files(limits.MOST_UNAUTHENTICATED + self.most_admitted + _OTHER_FILES)
        try:
            self._listener = await asyncssh.create_server(
                lambda: _Connection(self),
                host,
                self.port,
                server_host_keys=[self.key],
                config=None,
                gss_host=None,
                encoding=None,
                line_editor=False,
                agent_forwarding=False,
                x11_forwarding=False,
                compression_algs=None,
                window=32_768,
                # A class shares one address and logs in at once. `_Connection` bounds those who wait, and
                # closes the oldest; asyncssh would refuse the newest, so that idlers could shut a class out.
                max_startups=None,
                per_source_max_startups=None,
                login_timeout=limits.LOGIN_SECONDS,
                max_auth_tries=limits.LOGIN_ATTEMPTS,
                max_sessions=1,
                rdns_lookup=False,
                keepalive_interval=20,
                keepalive_count_max=3,
                backlog=limits.MOST_UNAUTHENTICATED,
            )
        except (OSError, UnicodeError) as error:
            cause = error.strerror if isinstance(error, OSError) and error.strerror else error
            raise UserError(
                f"Cannot listen on {host}, port {self.port}: {cause}. Choose another --port or --host."
            ) from None
        self.port = self._listener.get_port() or self._listener.sockets[0].getsockname()[1]

    @property
    def most_admitted(self) -> int:
        """A student who comes back may still have a dead connection open."""
        return 2 * self.room.settings.max_students + 10

    @property
    def command(self) -> str:
        host = self.room.settings.host
        return f"ssh -p {self.port} YOURNAME@{socket.gethostname() if host in ('0.0.0.0', '::', '') else host}"

    async def check_code(self, address: str, typed: str) -> bool:
        """After wrong guesses everyone at that address waits a little, in parallel, and nobody is shut out."""
        recent = sum(at > time.monotonic() - _MEMORY_SECONDS and source == address for at, source in self._wrong)
        await asyncio.sleep(min(_LONGEST_SHARED_PAUSE, 0.1 * recent))
        if secrets.compare_digest(typed.strip().encode(errors="replace"), self.code.encode(errors="replace")):
            return True
        self._wrong.append((time.monotonic(), address))
        await asyncio.sleep(WRONG_CODE_PAUSE)
        return False

    async def close(self) -> None:
        if self._listener:
            self._listener.close()
        for session in self.sessions:
            session.end("The class has ended. Thank you.")
        if self.sessions:
            await asyncio.wait(self.sessions.values(), timeout=3)
        # OpenSSH reports an error unless it is the one to hang up.
        deadline = time.monotonic() + 1
        while self.admitted and time.monotonic() < deadline:
            await asyncio.sleep(0.02)
        for connection in (*self.waiting, *self.admitted):
            connection.close()
        await asyncio.sleep(0.05)


class _Connection(asyncssh.SSHServer):
    def __init__(self, door: Door) -> None:
        self._door = door
        self._guesses = 0
        self._has_session = False

    def connection_made(self, connection: asyncssh.SSHServerConnection) -> None:
        self._connection, waiting = connection, self._door.waiting
        waiting[connection] = None
        if len(waiting) > limits.MOST_UNAUTHENTICATED:
            oldest = next(iter(waiting))
            del waiting[oldest]
            oldest.abort()

    def connection_lost(self, error: Exception | None) -> None:
        self._door.waiting.pop(self._connection, None)
        self._door.admitted.discard(self._connection)

    def password_auth_supported(self) -> bool:
        return True

    def kbdint_auth_supported(self) -> bool:
        return False

    async def validate_password(self, username: str, password: str) -> bool:
        self._guesses += 1
        if self._guesses > limits.GUESSES_PER_CONNECTION:
            self._connection.abort()
            return False
        return await self._door.check_code(self._connection.get_extra_info("peername")[0], password)

    def auth_completed(self) -> None:
        door = self._door
        door.waiting.pop(self._connection, None)
        door.admitted.add(self._connection)
        if len(door.admitted) > door.most_admitted:
            self._connection.abort()

    def session_requested(self) -> "_Session | bool":
        first, self._has_session = not self._has_session, True
        return first and _Session(self._door, self._connection)


class _Session(asyncssh.SSHServerSession[bytes]):
    def __init__(self, door: Door, connection: asyncssh.SSHServerConnection) -> None:
        self._door, self._connection = door, connection
        self._app: StudentApp | None = None
        self._size: tuple[int, int] | None = None
        self._resizing = False
        self._second, self._received = 0, 0

    def connection_made(self, channel: asyncssh.SSHServerChannel[bytes]) -> None:
        self._channel = channel

    def pty_requested(self, term_type: str, term_size: tuple[int, int, int, int], term_modes: object) -> bool:
        self._size = _bounded(*term_size[:2])
        return True

    def shell_requested(self) -> bool:
        return True

    def session_started(self) -> None:
        try:
            student, proven = self._seat()
        except UserError as error:
            self._leave(str(error), 1)
            return
        assert self._size
        app = self._app = StudentApp(self._door.room, self._door.view, student, proven, self._size, self._send)
        if proven:
            self._door.room.sit(student, app)
        self._door.sessions[self] = asyncio.create_task(self._run(app, student))

    def _seat(self) -> tuple[Student, bool]:
        """The student, and whether the seat is known to be theirs."""
        if self._size is None:
            raise UserError("The classroom needs a terminal. Join with plain ssh, or add -t.")
        nickname = clean_nickname(self._connection.get_extra_info("username"))
        student = self._door.room.known(nickname)
        if student is None:
            return self._door.room.enrol(nickname), True
        if student.removed:
            raise UserError("The teacher has removed this nickname from the class.")
        unlocked, student.pin = not student.pin, student.pin or new_pin()
        return student, unlocked

    async def _run(self, app: StudentApp, student: Student) -> None:
        try:
            await app.run_async(size=self._size, mouse=False)
        finally:
            self._door.room.leave(student, app)
            del self._door.sessions[self]
            self._leave(app.farewell, 0)

    def _leave(self, farewell: str, status: int) -> None:
        if farewell:
            self._send(f"labconsole: {farewell}\r\n")
        self._channel.exit(status)
        asyncio.get_running_loop().call_later(2, self._connection.abort)

    def _send(self, output: str) -> None:
        if self._channel.get_write_buffer_size() > limits.MOST_UNREAD_OUTPUT:
            self._connection.abort()
        with suppress(OSError):
            self._channel.write(output.encode(errors="replace"))

    def data_received(self, data: bytes, datatype: object) -> None:
        second = int(time.monotonic())
        if second != self._second:
            self._second, self._received = second, 0
        allowed = data[: max(0, limits.INPUT_BYTES_PER_SECOND - self._received)]
        self._received += len(data)
        if self._received > 250 * limits.INPUT_BYTES_PER_SECOND:
            self._connection.abort()
        elif self._app and allowed:
            self._app.feed(allowed)

    def terminal_size_changed(self, width: int, height: int, pixwidth: int, pixheight: int) -> None:
        self._size = _bounded(width, height)
        if not self._resizing:
            self._resizing = True
            asyncio.get_running_loop().call_later(0.2, self._resize)

    def _resize(self) -> None:
        self._resizing = False
        if self._app and self._size and self._app.is_running:
            self._app.resize_terminal(self._size)

    def end(self, farewell: str = "") -> None:
        if self._app:
            self._app.dismiss(farewell)

    def eof_received(self) -> bool:
        self.end()
        return True

    def connection_lost(self, error: Exception | None) -> None:
        self.end()


def _bounded(width: int, height: int) -> tuple[int, int]:
    return min(max(width or 80, 30), limits.LARGEST_TERMINAL[0]), min(max(height or 24, 10), limits.LARGEST_TERMINAL[1])
