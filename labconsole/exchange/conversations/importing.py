"""Stores a file of conversations as a run, whole or not at all."""

from collections.abc import Iterable
from itertools import chain
from pathlib import Path

from labconsole.design.catalog import Catalog
from labconsole.errors import UserError
from labconsole.exchange.conversations.chat_files import read_chats
from labconsole.exchange.conversations.foreign_chats import from_chats
from labconsole.exchange.conversations.json_documents import Item, Track, read_items
from labconsole.exchange.conversations.own_lines import is_own_line, read_exports
from labconsole.exchange.conversations.restoring import from_exports
from labconsole.exchange.conversations.understanding import Wish
from labconsole.exchange.packages import is_package
from labconsole.runs.database import Database
from labconsole.runs.run import Played, Run
from labconsole.text import one_line


def import_file(database: Database, path: Path, catalog: Catalog, wish: Wish, track: Track) -> Run:
    if path.suffix.lower() in (".csv", ".xlsx", ".dta"):
        raise UserError(
            f"{path} is a table, and `import` takes conversations. Use: labconsole analyze {path} --game GAME"
        )
    own, items = _recognised(read_items(path, track))
    played: Iterable[Played]
    if own:
        data, played = from_exports(path, read_exports(path, items), catalog, wish)
        total = len(played)
    else:
        chats = read_chats(path, _foreign(path, items))
        if not wish.game:
            raise UserError(f"{path} does not say which game was played. Name it with --game, as in --game dictator.")
        data, played = from_chats(path, chats, catalog, wish, track)
        total = len(chats)
    data.plan.title = one_line(data.plan.title) if own and is_package(path) else f"Import of {one_line(path.name)}"
    return Run.create_whole(database, data, track(played, total, "Storing"))


def _recognised(items: Iterable[Item]) -> tuple[bool, Iterable[Item]]:
    """Whether the file is the product's own export, and its items. Its lines may have been saved as one list."""
    rest = iter(items)
    where, first = next(rest, ("", []))
    if not where and isinstance(first, list) and first and is_own_line(first[0]):
        return True, ((f"item {number}", item) for number, item in enumerate(first, 1))
    if is_own_line(first):
        return True, chain([(where or "line 1", first)], rest)
    return False, chain([(where, first)], rest)


def _foreign(path: Path, items: Iterable[Item]) -> Iterable[Item]:
    for where, item in items:
        if is_own_line(item):
            raise UserError(
                f"{path}, {where}: a line of labconsole's own export, unlike those before it. "
                "Import the export from a file of its own."
            )
        yield where, item
