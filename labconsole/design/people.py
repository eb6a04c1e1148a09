"""A persona file: one subject for each row."""

import re
from contextlib import suppress
from itertools import islice
from pathlib import Path

from labconsole import files
from labconsole.design.schema import PersonRow, Setting
from labconsole.errors import UserError
from labconsole.sheets import delimited, excel, stata
from labconsole.sheets.numerals import Ambiguous, Skip, is_missing
from labconsole.sheets.sheet import Row, Sheet, gathered
from labconsole.text import literal

MOST_PEOPLE, _MOST_COLUMNS, _LONGEST_CELL = 100_000, 500, 20_000
DESCRIPTIONS = ("persona", "identity", "description")
"""A column of one of these names holds the whole persona."""

_UNITS = str.maketrans({"$": " usd ", "€": " eur ", "£": " gbp ", "%": " percent "})
# 34 and 52,000.5, but not 02139 or $5, whose look is part of them.
_NUMBER = re.compile(r"-?(0|[1-9][\d.,]{0,13}|0[.,]\d+)(e0)?", re.A)


def read_people(path: Path) -> list[PersonRow]:
    sheet = _sheet(path)
    if not sheet.rows:
        raise UserError(f"{path} has no people. It needs a row of column names, and then one row for each subject.")
    if len(sheet.rows) > MOST_PEOPLE or len(sheet.titles) > _MOST_COLUMNS:
        raise files.too_large(path, "is too large", f"{MOST_PEOPLE:,} people and {_MOST_COLUMNS} columns")
    used = [column for column, title in enumerate(sheet.titles) if title or any(sheet.cells(column))]
    sheet.learn_decimal_mark(used)
    columns = {name: _values(sheet, column) for name, column in _names(sheet, used).items()}
    return [dict(zip(columns, values, strict=True)) for values in zip(*columns.values(), strict=True)]


def _sheet(path: Path) -> Sheet:
    raw = files.read_bytes(path)
    if stata.is_stata(raw):
        return stata.read_stata(path, raw)
    mark = ""
    if excel.is_workbook(raw):
        filled = {title: rows for title, rows in excel.worksheets(path, raw).items() if rows}
        if len(filled) > 1:
            raise UserError(f"{path} has data on {len(filled)} sheets. Save the personas as a file of their own.")
        rows = next(iter(filled.values()), [])
    else:
        mark = _delimiter(path, raw)
        rows = gathered(path, delimited.readings(path, raw)[mark])
    sheet = _with_header(path, rows)
    sheet.notation.semicolons = mark == ";"
    return sheet


def _delimiter(path: Path, raw: bytes) -> str:
    """The header's. A row may hold sentences, with commas of their own."""
    widths = {}
    for mark, rows in delimited.readings(path, raw).items():
        header = islice((cells for _, cells in rows if _has_content(cells)), 1)
        widths[mark] = len(next(header, []))
    return max(widths, key=widths.__getitem__)


def _has_content(cells: list[str]) -> bool:
    return any(cells) and cells[0].lower() not in ("sep=", "sep=;", "sep=\t", "sep=,")


def _with_header(path: Path, rows: list[Row]) -> Sheet:
    (_, titles), *people = [row for row in rows if _has_content(row[1])] or [(1, [])]
    width = len(titles)
    for number, cells in people:
        if any(cells[width:]):
            raise UserError(
                f"{path}, row {number}: it has {len(cells)} fields and the header has {width}. "
                "Put the column names in the first row, and quotation marks around text that has a comma."
            )
    return Sheet(path, titles, [(number, (cells + [""] * width)[:width]) for number, cells in people])


def _names(sheet: Sheet, used: list[int]) -> dict[str, int]:
    """As a template writes them: `Annual income ($)` is `annual_income_usd`."""
    names: dict[str, int] = {}
    for column in used:
        name = re.sub(r"[\W_]+", "_", sheet.titles[column].translate(_UNITS).lower()).strip("_")
        if not name and not column:  # Where R and pandas put their row numbers.
            name = "row"
        if not name.isidentifier() or len(name) > 60:
            raise UserError(
                f"{sheet.path}: the first row must name the columns, and '{sheet.title(column)}' in column "
                f"{column + 1} is no name. Begin each with a letter, as in `age`."
            )
        if names.setdefault(name, column) != column:
            raise UserError(f"{sheet.path} has two columns named `{name}`. Rename one.")
    return names


def _values(sheet: Sheet, column: int) -> list[Setting]:
    """Numbers, where the whole column is. A missing value is empty text."""
    labels = sheet.labels.get(column, {})
    cells = [labels.get(cell, cell) for cell in sheet.cells(column)]
    for (row, _), cell in zip(sheet.rows, cells, strict=True):
        if len(cell) > _LONGEST_CELL:
            raise files.too_large(sheet.path, f"has too long a text in row {row}", f"{_LONGEST_CELL:,} characters")
    given = {cell for cell in cells if not is_missing(cell) or cell.lower() == "none"}
    if given and all(map(_NUMBER.fullmatch, given)):
        with suppress(Ambiguous, Skip):
            numbers = {cell: sheet.notation.read(cell) for cell in given}
            plain: dict[str, Setting] = {cell: int(n) if n.is_integer() else n for cell, n in numbers.items()}
            return [plain.get(cell, "") for cell in cells]
    return [literal(cell) if cell in given else "" for cell in cells]


def description(person: PersonRow) -> str:
    """A sentence stands as it is, and "a retired nurse" is made into one."""
    text = str(next((person[name] for name in DESCRIPTIONS if name in person), ""))
    is_a_sentence = text.startswith("You ") or not (text[-1:].isalnum() or text.endswith(")"))
    return text if is_a_sentence else f"You are {text}."
