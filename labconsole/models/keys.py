"""API keys, by the name of their variable: typed in the console, set in the environment, or in the system keyring."""

import os
from pathlib import Path

from labconsole import paths
from labconsole.errors import UserError

_held: dict[str, str] = {}
"""Never put in the environment, which child processes inherit."""


def _marker(name: str) -> Path:
    """An empty file. Without one the keyring is left alone, since it is slow to load and may ask for a password."""
    return paths.config_folder() / "in-keyring" / name


def key_for(name: str) -> str:
    if key := _held.get(name) or os.getenv(name, "").strip():
        return key
    if name not in _held and is_saved(name):
        import keyring

        try:
            _held[name] = keyring.get_password(paths.APP, name) or ""
        except keyring.errors.KeyringError:
            _held[name] = ""
    return _held.get(name, "")


def is_saved(name: str) -> bool:
    return name.isidentifier() and _marker(name).is_file()


def checked_key(key: str) -> str:
    if not key or " " in key or not (key.isascii() and key.isprintable()):
        raise UserError("That is not a key: a key is one word of plain letters, digits and signs.")
    return key


def hold(name: str, key: str) -> None:
    """Until the program ends."""
    _held[name] = checked_key(key)


def save(name: str) -> None:
    import keyring

    try:
        keyring.set_password(paths.APP, name, key_for(name))
        _marker(name).parent.mkdir(parents=True, exist_ok=True)
        _marker(name).touch()
    except (keyring.errors.KeyringError, OSError):
        raise UserError(
            "This machine has no keyring that could be used, so the key is kept only until you quit."
        ) from None


def forget(name: str) -> None:
    _held.pop(name, None)
    if is_saved(name):
        import keyring

        try:
            if keyring.get_password(paths.APP, name) is not None:
                keyring.delete_password(paths.APP, name)
            _marker(name).unlink()
        except (keyring.errors.KeyringError, OSError):
            raise UserError("The key could not be removed from the keyring. Unlock that, and try again.") from None
