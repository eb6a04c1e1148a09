"""What the console remembers between sittings. It holds no key, and losing it loses nothing but convenience."""

from contextlib import suppress
from pathlib import Path

import msgspec

from labconsole import files, paths
from labconsole.errors import UserError


class Memory(msgspec.Struct, omit_defaults=True):
    models: list[str] = []
    """The last choice."""
    played: str = ""
    studied: str = ""
    """The game that was last played, and the game or experiment that was last run."""
    served: dict[str, list[str]] = {}
    """By provider, its models that were chosen, or that a server of the user's listed."""

    def save(self) -> None:
        with suppress(OSError, UserError):
            _file().parent.mkdir(parents=True, exist_ok=True)
            with files.replacing(_file()) as draft:
                draft.write_bytes(msgspec.json.encode(self))


def _file() -> Path:
    return paths.config_folder() / "console.json"


def recall() -> Memory:
    try:
        return msgspec.json.decode(_file().read_bytes(), type=Memory)
    except (OSError, ValueError):
        return Memory()
