"""The settings that choose a game's humans, as a table states them or leaves them to be assumed."""

from collections import defaultdict

from labconsole.design.plan import Cell, described
from labconsole.design.schema import Settings
from labconsole.errors import UserError
from labconsole.exchange.spreadsheet import Row, Sheet, Skip
from labconsole.humans.baselines import bundled, telling_apart
from labconsole.text import listed


def treatment_columns(sheet: Sheet, cell: Cell, naming: list[int | None]) -> dict[str, int]:
    """`naming` are the columns of the subject, its treatment and its match."""
    found = {key: index for key in telling_apart(bundled(cell.humans)) if (index := sheet.column(key)) is not None}
    rounds = sheet.column("round")
    if found and rounds is not None:
        matches = defaultdict(list)
        for _, cells in sheet.rows:
            matches[tuple(cells[index] for index in naming if index is not None)].append(cells)
        # Where rounds repeat, two treatments have a subject of the same name.
        single = [rows for rows in matches.values() if len({cells[rounds] for cells in rows}) == len(rows)]
        for key, index in found.items():
            if any(len({cells[index] for cells in rows}) > 1 for rows in single):
                raise UserError(
                    f"In {sheet.path}, `{key}` changes within a subject's match, so it is not the game's `{key}`. "
                    "Give that column another name."
                )
    return found


def stated_in(sheet: Sheet, row: Row, columns: dict[str, int]) -> Settings:
    number, cells = row
    stated: Settings = {}
    for key, index in columns.items():
        try:
            value = sheet.number(number, cells[index])
            stated[key] = int(value) if value == int(value) else value
        except Skip:
            if not cells[index]:
                raise Skip(f"no {key}") from None
            stated[key] = cells[index].lower()
    return stated


def assumptions(sheet: Sheet, cell: Cell, settings: Settings) -> list[str]:
    unsaid = [key for key in telling_apart(bundled(cell.humans)) if key not in (*settings, *sheet.header)]
    if not unsaid:
        return []
    return [
        f"Warning: every row is taken to have {described({key: cell.settings[key] for key in unsaid})}, which decides "
        f"the humans beside it. To say otherwise, use --set, or columns named {listed(unsaid)}."
    ]
