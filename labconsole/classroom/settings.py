"""What a class is started with, and the limits that protect it."""

import secrets
from dataclasses import dataclass, field

from labconsole.design.schema import Design
from labconsole.design.servers import Server
from labconsole.games import DEFAULT_GAME

LONGEST_NICKNAME = 16
LARGEST_TERMINAL = (200, 60)
MOST_UNAUTHENTICATED = 1000
"""Past this, the connection that has waited longest is closed."""
LOGIN_SECONDS = 120
LOGIN_ATTEMPTS = 20
"""Of any kind: a laptop may offer each of its keys before it asks for the password."""
GUESSES_PER_CONNECTION = 3
INPUT_BYTES_PER_SECOND = 400
MOST_UNREAD_OUTPUT = 512_000
RECONNECT_GRACE = 10
"""Seconds that a match waits for a student whose connection has gone."""
_UNAMBIGUOUS = "abcdefghjkmnpqrstuvwxyz23456789"


def random_code() -> str:
    return "".join(secrets.choice(_UNAMBIGUOUS) for _ in range(8))


@dataclass
class Settings:
    game: str = DEFAULT_GAME
    changes: Design = field(default_factory=Design)
    server: Server = field(default_factory=Server)
    headless: bool = False
    code: str | None = None
    host: str = "127.0.0.1"
    port: int = 2222
    timer: float = 60
    max_students: int = 500
    max_requests: int = 100
    to_open_up: str = "restart with --host 0.0.0.0"
    """How a class that listens on loopback is opened to the network."""
