"""One process drives a run at a time. The system frees the lock when that process ends, however it ends."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from labconsole.errors import UserError

if TYPE_CHECKING:
    from filelock import BaseFileLock


def _lock(database: Path, run: int) -> "BaseFileLock":
    from filelock import FileLock

    return FileLock(f"{database.resolve()}-locks/{run}")


@contextmanager
def driving(database: Path, run: int) -> Iterator[None]:
    lock = _lock(database, run)
    try:
        lock.acquire(timeout=0.3)  # Long enough to outlast a watcher's probe.
    except TimeoutError:
        raise UserError(
            f"Run {run} is already being driven by another process. Stop that one, or watch it in the console."
        ) from None
    except OSError as error:
        raise UserError(
            f"Cannot lock run {run} beside {database}: {error.strerror}. Make its folder writable."
        ) from None
    try:
        yield
    finally:
        lock.release()


def is_driven(database: Path, run: int) -> bool:
    lock = _lock(database, run)
    if not Path(lock.lock_file).exists():
        return False
    try:
        with lock.acquire(timeout=0):
            return False
    except TimeoutError:
        return True
    except OSError:
        return False
