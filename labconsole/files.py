"""Reading and writing users' files, however they were saved."""

import codecs
import os
import re
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path, PurePath
from urllib.parse import quote

from labconsole.errors import UserError

_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF8, "utf-8-sig"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)


def read_bytes(path: Path) -> bytes:
    try:
        return path.read_bytes()
    except FileNotFoundError:
        raise UserError(f"There is no file {path}. Check the path.") from None
    except OSError as error:
        raise UserError(f"Cannot read {path}: {error.strerror}. Check the path.") from None


def read_text(path: Path) -> str:
    return decode(read_bytes(path), str(path))


def decode(raw: bytes, name: str) -> str:
    """UTF-8, -16 or -32 with or without a byte-order mark, else Windows-1252; any line ending."""
    encoding = next((codec for mark, codec in _MARKS if raw.startswith(mark)), None)
    if encoding is None and raw[:200].count(0) > len(raw[:200]) // 4:
        encoding = "utf-16-be" if raw[:200:2].count(0) > raw[1:200:2].count(0) else "utf-16-le"
    for candidate in [encoding] if encoding else ["utf-8", "cp1252"]:
        try:
            text = raw.decode(candidate)
        except UnicodeDecodeError:
            continue
        if "\0" not in text:
            return _unfenced(text.replace("\r\n", "\n").replace("\r", "\n").lstrip("\ufeff").rstrip("\x1a"))
    raise UserError(f"{name} is not a text file. Save it as UTF-8 text.")


def _unfenced(text: str) -> str:
    """Text pasted from a chat keeps its code fence. Line numbers stay as they were."""
    if text.startswith("```") and text.rstrip().endswith("\n```"):
        return text[text.index("\n") :].rstrip().removesuffix("```")
    return text


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yields a path to write, which takes the place of `path` only once it is whole."""
    if path.is_dir():
        raise UserError(f"{path} is a folder. Name a file.")
    device = path.exists() and not path.is_file()
    draft = path if device else path.with_name(f".{os.getpid()}.{path.name}")
    try:
        refuse_database(path)
        yield draft
        if not device:
            draft.replace(path)
    except OSError as error:
        raise UserError(f"Cannot write {path}: {error.strerror or error}. Choose another place.") from None
    finally:
        if not device and draft.exists():
            draft.unlink()


def refuse_database(path: Path) -> None:
    owner = Path(re.sub(r"-(wal|shm|journal)$", "", str(path)))
    if owner.is_file() and _is_database(owner):
        what = "a database" if owner == path else f"part of the database {owner.name}"
        raise UserError(f"{path} is {what} and will not be overwritten. Name another file.")


def _is_database(path: Path) -> bool:
    """SQLite is asked, because closing a live database's file ourselves would drop its locks."""
    try:
        with closing(opened_untouched(path)) as probe:
            probe.execute("PRAGMA schema_version")
    except sqlite3.Error as error:
        if error.sqlite_errorcode == sqlite3.SQLITE_NOTADB:
            return False
    # An empty file is a database only while its log holds the content; SQLite takes any one byte as empty.
    return path.stat().st_size > 1 or Path(f"{path}-wal").exists()


def opened_untouched(path: Path) -> sqlite3.Connection:
    """Reads the file without locking, recovering or writing it."""
    return sqlite3.connect(f"{sqlite_uri(path.absolute())}?immutable=1", uri=True)


def sqlite_uri(path: PurePath) -> str:
    """Unlike `as_uri`, this keeps a UNC path's server in the path: SQLite refuses a URI that names a host."""
    text = path.as_posix()
    return f"file://{'' if text.startswith('/') else '/'}{quote(os.fsencode(text), safe='/:')}"
