"""Which rows of a table count: those that `--where` keeps, less those that are no subject's choice in this game."""

from collections.abc import Collection, Iterator, Mapping

from labconsole.design.plan import Cell
from labconsole.errors import UserError, listed_briefly, nearest
from labconsole.exchange.foreign import main_decision
from labconsole.exchange.tables.columns import Columns
from labconsole.exchange.tables.selection import Selection, quoted
from labconsole.games.declaration import is_numbered
from labconsole.sheets.numerals import comparable, is_missing, truth
from labconsole.sheets.sheet import Exclusion, Sheet, normal_name, squashed
from labconsole.text import count, one_line


def keep_where(sheet: Sheet, selection: Selection, roles: Mapping[str, int]) -> set[int]:
    """Returns the columns that it names. A role stands for its column, and several values for any of them."""
    wanted: dict[int, list[str]] = {}
    for name, values in selection.where.items():
        column = sheet.find(name) if name.isdecimal() else sheet.column(normal_name(name))
        column = roles.get(normal_name(name)) if column is None else column
        if column is None and (column := sheet.find(name)) is None:
            raise sheet.lacks(name)
        wanted.setdefault(column, []).extend(values)
    # Each is checked against the whole table, so that a slip of the finger is told from an empty intersection.
    kept = {column: _cells_with(sheet, column, values) for column, values in wanted.items()}
    if kept:
        total = len(sheet.rows)
        sheet.rows = [row for row in sheet.rows if all(row[1][column] in cells for column, cells in kept.items())]
        said = " and ".join(f"{sheet.title(c)}={' or '.join(map(quoted, values))}" for c, values in wanted.items())
        if not sheet.rows:
            raise UserError(f"No row of {sheet.path} has {said} together. Leave out a --where.")
        sheet.notes.append(f"Kept {len(sheet.rows):,} of {count(total, 'row')}, where {said}.")
    return set(kept)


def _cells_with(sheet: Sheet, column: int, values: list[str]) -> set[str]:
    labels, cells = sheet.labels.get(column, {}), dict.fromkeys(sheet.cells(column))
    spellings = {cell: (comparable(cell), comparable(labels.get(cell, cell))) for cell in cells}
    kept = set()
    for value in values:
        word = comparable(value)
        if not (found := {cell for cell, spelled in spellings.items() if word in spelled}):
            known = [one_line(labels.get(cell, cell), 40) for cell in list(cells)[:1000] if cell]
            hint = nearest(value, known) if known else "That column is empty."
            raise UserError(f"No row of {sheet.path} has {sheet.title(column)}={quoted(value)}. {hint}")
        kept |= found
    return kept


def skip_repeated_headers(columns: Columns) -> None:
    """Files that were joined end to end keep theirs."""
    sheet, column = columns.sheet, columns.values[0]
    if not sheet.titles[column].isdecimal():
        again = [row for row in sheet.rows if row[1][column] == sheet.titles[column] and row[1][0] == sheet.titles[0]]
        sheet.skip(again, "the header again")


def skip_excluded(columns: Columns, cell: Cell, games: Collection[str]) -> None:
    sheet = columns.sheet
    lifted = {each.cause for each in sheet.exclusions if each.column in columns.filtered}
    for exclusion in (*sheet.exclusions, *_by_role(columns, cell, games)):
        column = exclusion.column
        if column in columns.filtered or exclusion.cause in lifted:
            continue
        ruled_out = set(filter(exclusion.applies, set(sheet.cells(column))))
        rows = [row for row in sheet.rows if row[1][column] in ruled_out]
        sheet.skip(rows, exclusion.cause)
        if rows and not sheet.rows:
            sheet.notes.append(
                f"To count them, add --where {quoted(sheet.title(column))}={quoted(rows[0][1][column])}."
            )


def _by_role(columns: Columns, cell: Cell, games: Collection[str]) -> Iterator[Exclusion]:
    sheet = columns.sheet
    for column in columns.having("valid"):
        if column not in columns.filtered:
            refuse_unknown_validity(sheet, column, "Keep the valid rows with --where, or add --column valid=none.")
            yield Exclusion(column, lambda word: truth(word) is False, "marked as not valid")
    for column in columns.having("game"):
        if column not in columns.filtered and (own := _names_of_the_game(sheet, column, cell.game, games)):
            yield _other_than(column, own, "another game")
    decision = main_decision(cell).name.lower()
    for column in columns.having("decision"):
        if decision in sheet.distinct(column):
            yield _other_than(column, {decision}, "another decision")
    for column in columns.having("role"):
        if not is_numbered(cell.seat) and cell.seat in sheet.distinct(column):
            yield _other_than(column, {cell.seat}, "another role")


def _other_than(column: int, own: set[str], cause: str) -> Exclusion:
    return Exclusion(column, lambda word: word.lower() not in {*own, ""}, cause)


def refuse_unknown_validity(sheet: Sheet, column: int, remedy: str) -> None:
    unknown = {word for word in set(sheet.cells(column)) if truth(word) is None and not is_missing(word)}
    for number, cells in sheet.rows if unknown else ():
        if cells[column] in unknown:
            raise UserError(
                f"{sheet.path}, row {number}: `{sheet.title(column)}` is '{one_line(cells[column], 30)}', "
                f"which is neither true nor false. {remedy}"
            )


def _names_of_the_game(sheet: Sheet, column: int, game: str, games: Collection[str]) -> set[str]:
    """Those in the column. With none, the column holds the user's own names, and every row stays."""
    words = {word: squashed(word).removesuffix("game") for word in sheet.distinct(column) - {""}}
    # A table may call `ultimatum-proposer` by its first word.
    for name in (game, game.rpartition("-")[0]):
        if own := {word for word, plain in words.items() if name and plain == squashed(name).removesuffix("game")}:
            return own
    if set(words.values()) & set(map(squashed, games)):
        found = [one_line(word, 40) for word in sorted(words)]
        raise UserError(
            f"No row of {sheet.path} is of {game}: `{sheet.title(column)}` has {listed_briefly(found, 8)}. "
            f"Change --game, or name this game's rows with --where {quoted(sheet.title(column))}=NAME."
        )
    return set()
