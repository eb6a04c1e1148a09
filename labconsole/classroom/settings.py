"""What a class is started with, and the limits that protect it."""

import secrets
from dataclasses import dataclass, field

from labconsole.design.lessons import Lesson
from labconsole.design.schema import Design
from labconsole.design.servers import Server
from labconsole.games import DEFAULT_GAME

LONGEST_NICKNAME = 16
LARGEST_TERMINAL = (200, 60)
MOST_UNAUTHENTICATED = 1000
"""At each door. Past this, the connection that has waited longest is closed."""
LOGIN_SECONDS = 120
LOGIN_ATTEMPTS = 20
"""Of any kind: a laptop may offer each of its keys before it asks for the password."""
GUESSES_PER_CONNECTION = 3
INPUT_BYTES_PER_SECOND = 400
MOST_UNREAD_OUTPUT = 512_000
LARGEST_MESSAGE = 4096
MESSAGES_PER_SECOND = 20
STILL_EXPECTED_SECONDS = 600
"""For so long after a connection drops, as when a phone locks, the student is given a seat in new groups."""
USUAL_WEB_PORT = 8080
_UNAMBIGUOUS = "abcdefghjkmnpqrstuvwxyz23456789"


def random_code() -> str:
    return "".join(secrets.choice(_UNAMBIGUOUS) for _ in range(8))


@dataclass
class Settings:
    """It is saved with the class, so fields are only added."""

    game: str = DEFAULT_GAME
    changes: Design = field(default_factory=Design)
    server: Server = field(default_factory=Server)
    headless: bool = False
    code: str | None = None
    host: str = "127.0.0.1"
    port: int = 2222
    web_port: int | None = None
    """Without one, the usual port, or any free one if that is taken."""
    public_url: str = ""
    timer: float = 60
    max_students: int = 500
    max_requests: int = 100
    lesson: Lesson | None = None

    @property
    def most_admitted(self) -> int:
        """At each door. A student who comes back may still have a dead connection open."""
        return 2 * self.max_students + 10
