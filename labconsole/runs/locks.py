"""One process drives a run at a time. The system frees the lock when that process ends, however it ends."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING

from labconsole.errors import UserError

if TYPE_CHECKING:
    from filelock import BaseFileLock


def _folder(database: Path) -> Path:
    return Path(f"{database.resolve()}-locks")


def _acquired(file: Path, timeout: float) -> "BaseFileLock":
    from filelock import FileLock

    lock = FileLock(file)
    while True:
        try:
            lock.acquire(timeout=timeout)
            return lock
        except FileNotFoundError:  # Another process has just removed the empty folder.
            if not file.parent.parent.is_dir():
                raise


def _release(lock: "BaseFileLock") -> None:
    """The file goes while it is still locked; filelock tries afresh if it finds that it has locked a removed one."""
    file = Path(lock.lock_file)
    with suppress(OSError):  # On Windows an open file stays, and filelock removes it on release.
        file.unlink()
    lock.release()
    with suppress(OSError):
        file.parent.rmdir()


def _is_held(file: Path) -> bool:
    """A file that nobody holds was left by a killed process, and is removed."""
    try:
        if file.exists():
            _release(_acquired(file, 0))
    except OSError as error:
        return isinstance(error, TimeoutError)
    return False


@contextmanager
def driving(database: Path, run: int) -> Iterator[None]:
    try:
        lock = _acquired(_folder(database) / str(run), 0.3)  # Long enough to outlast a watcher's probe.
    except TimeoutError:
        raise UserError(
            f"Run {run} is already being driven by another process. Stop that one, or watch it in the console."
        ) from None
    except OSError as error:
        raise UserError(
            f"Cannot lock run {run} beside {database}: {error.strerror}. Make its folder writable."
        ) from None
    try:
        for file in _folder(database).iterdir():
            if file.name.isdecimal() and file.name != str(run):
                _is_held(file)
        yield
    finally:
        _release(lock)


def is_driven(database: Path, run: int) -> bool:
    return _is_held(_folder(database) / str(run))
