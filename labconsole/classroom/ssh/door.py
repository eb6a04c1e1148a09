"""The SSH server. It offers one thing, a student's screen: no shell, command, file transfer or forwarding."""

import asyncio
import os
import time
from contextlib import suppress

import asyncssh

from labconsole import paths
from labconsole.classroom import settings as limits
from labconsole.classroom.gate import Allowance, Gate, Lobby, cannot_listen
from labconsole.classroom.ssh.app import StudentApp
from labconsole.classroom.ssh.lines import Drawings
from labconsole.classroom.student import Student
from labconsole.errors import UserError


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


class SshDoor:
    def __init__(self, gate: Gate) -> None:
        self.gate, self.room, self.drawings = gate, gate.room, Drawings()
        self.key = host_key()
        self.port = self.room.settings.port
        self.lobby = Lobby(self.room.settings.most_admitted)
        self.sessions: dict[_Session, asyncio.Task[None]] = {}
        self._listener: asyncssh.SSHAcceptor | None = None

    async def open(self) -> None:
        host = self.room.settings.host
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
                # The lobby bounds those who wait.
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
            raise cannot_listen(host, self.port, "--port", error) from None
        self.port = self._listener.get_port() or self._listener.sockets[0].getsockname()[1]

    async def close(self, farewell: str) -> None:
        if self._listener:
            self._listener.close()
        for session in self.sessions:
            session.end(farewell)
        if self.sessions:
            await asyncio.wait(self.sessions.values(), timeout=3)
        # OpenSSH reports an error unless it is the one to hang up.
        deadline = time.monotonic() + 1
        while self.lobby.admitted and time.monotonic() < deadline:
            await asyncio.sleep(0.02)
        self.lobby.close()
        await asyncio.sleep(0.05)


class _Connection(asyncssh.SSHServer):
    def __init__(self, door: SshDoor) -> None:
        self._door = door
        self._guesses = 0
        self._has_session = False

    def connection_made(self, connection: asyncssh.SSHServerConnection) -> None:
        self._connection = connection
        self._door.lobby.arrive(connection, connection.abort)

    def connection_lost(self, error: Exception | None) -> None:
        self._door.lobby.forget(self._connection)

    def password_auth_supported(self) -> bool:
        return True

    def kbdint_auth_supported(self) -> bool:
        return False

    async def validate_password(self, username: str, password: str) -> bool:
        self._guesses += 1
        if self._guesses > limits.GUESSES_PER_CONNECTION:
            self._connection.abort()
            return False
        return await self._door.gate.check_code(self._connection.get_extra_info("peername")[0], password)

    def auth_completed(self) -> None:
        self._door.lobby.admit(self._connection)

    def session_requested(self) -> "_Session | bool":
        first, self._has_session = not self._has_session, True
        return first and _Session(self._door, self._connection)


class _Session(asyncssh.SSHServerSession[bytes]):
    def __init__(self, door: SshDoor, connection: asyncssh.SSHServerConnection) -> None:
        self._door, self._connection = door, connection
        self._app: StudentApp | None = None
        self._size: tuple[int, int] | None = None
        self._resizing = False
        self._allowance = Allowance()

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
        app = self._app = StudentApp(self._door.gate, self._door.drawings, student, proven, self._size, self._send)
        if proven:
            self._door.room.sit(student, app)
        self._door.sessions[self] = asyncio.create_task(self._run(app, student))

    def _seat(self) -> tuple[Student, bool]:
        """The student, and whether the seat is known to be theirs."""
        if self._size is None:
            raise UserError("The classroom needs a terminal. Join with plain ssh, or add -t.")
        return self._door.gate.seat_for(self._connection.get_extra_info("username"))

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
        before = self._allowance.take(len(data))
        allowed = data[: max(0, limits.INPUT_BYTES_PER_SECOND - before)]
        if before + len(data) > 250 * limits.INPUT_BYTES_PER_SECOND:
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
