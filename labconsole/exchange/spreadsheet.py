"""Reads a table as people save it: any delimiter, encoding or decimal mark, or an Excel workbook."""

import csv
import io
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from labconsole import files
from labconsole.errors import UserError
from labconsole.text import one_line

Row = tuple[int, list[str]]
"""A row's number in the file, and its cells."""
_DELIMITERS = ",;\t|"
_FULL_WIDTH = {code: code - 0xFEE0 for code in range(0xFF01, 0xFF5F)}
_HEADER_WITHIN = 200
_MISSING = {"", "na", "n/a", "nan", "null", "none", ".", "-", "#n/a"}
_PLAIN = re.compile(r"[-+]?(\d{1,30}(\.\d*)?|\.\d+)(e[-+]?\d{1,2})?", re.I | re.A)
_COMMA_DECIMAL = re.compile(r"[-+]?(\d*|\d{1,3}(\.\d{3})+),\d+(e[-+]?\d{1,2})?", re.I | re.A)
_GROUPED = {
    ",": re.compile(r"[-+]?[1-9]\d{0,2}(,\d{3})+(\.\d*)?", re.A),
    ".": re.compile(r"[-+]?[1-9]\d{0,2}(\.\d{3})+", re.A),
}
_EITHER = re.compile(r"[-+]?[1-9]\d{0,2}[.,]\d{3}", re.A)


class Skip(Exception):
    """A row that holds no usable observation. The message is the cause."""


@dataclass
class Sheet:
    path: Path
    header: list[str]
    rows: list[Row]
    decimal_marks: str = ""
    """Those that some number in the file plainly uses."""
    semicolons: bool = False
    """Where they separate the fields, a point may well separate thousands."""

    def column(self, name: str) -> int | None:
        if self.header.count(name) > 1:
            raise UserError(f"{self.path} has two columns named `{name}`. Rename one.")
        return self.header.index(name) if name in self.header else None

    def distinct(self, column: int) -> set[str]:
        return {cells[column].lower() for _, cells in self.rows}

    def learn_decimal_mark(self, columns: list[int]) -> None:
        marks = set()
        for _, cells in self.rows:
            for column in columns:
                word = _bare(cells[column])
                if word.isdigit() or _EITHER.fullmatch(word):
                    continue
                if "." in word and _PLAIN.fullmatch(word):
                    marks.add(".")
                elif _COMMA_DECIMAL.fullmatch(word) and not _GROUPED[","].fullmatch(word):
                    marks.add(",")
        self.decimal_marks = "".join(marks)

    def number(self, row: int, cell: str) -> float:
        word = _bare(cell)
        if word.lower() in _MISSING:
            raise Skip("no value")
        if _EITHER.fullmatch(word):
            word = self._disambiguated(row, word)
        elif _GROUPED[","].fullmatch(word):
            word = word.replace(",", "")
        elif _COMMA_DECIMAL.fullmatch(word) or _GROUPED["."].fullmatch(word):
            word = word.replace(".", "").replace(",", ".")
        if not _PLAIN.fullmatch(word):
            raise Skip("not a number")
        return float(word)

    def _disambiguated(self, row: int, word: str) -> str:
        mark = word[-4]
        if self.decimal_marks == mark or (mark == "." and not self.decimal_marks and not self.semicolons):
            return word.replace(",", ".")
        if len(self.decimal_marks) == 1:
            return word.replace(mark, "")
        raise UserError(
            f"{self.path}, row {row}: '{word}' could have a decimal mark or a thousands separator. "
            "Write it without separators, and with more or fewer than three decimals."
        )


def _bare(cell: str) -> str:
    cell = cell if cell.isascii() else cell.translate(_FULL_WIDTH)
    return (
        cell
        if cell.isdigit()
        else re.sub(r"(?i)[$€£\u00a0\u202f]|usd|dollars?|(?<=\d) (?=\d{3}\b)", "", cell)
        .replace("−", "-")
        .strip()
        .lstrip("'")
    )


def is_missing(cell: str) -> bool:
    return cell.lower() in _MISSING


def _name(cell: str) -> str:
    return re.sub(
        r"[\s-]+", "_", re.sub(r"\s*\(\$\)$", "", cell.strip()[:200].strip("\ufeff\u200b\"'#").strip()).lower()
    )


def read_sheet(path: Path, is_header: Callable[[list[str]], bool], needs: str) -> Sheet:
    """`needs` describes the columns, for the message when no row has them."""
    raw = files.read_bytes(path)
    if raw.startswith(b"\xd0\xcf\x11\xe0"):
        raise UserError(f"{path} is in Excel's old format. Save it as .xlsx or .csv.")
    readings = (
        _worksheets(path, raw) if raw.startswith(b"PK\x03\x04") else _delimited(path, files.decode(raw, str(path)))
    )
    found, first = [], ""
    for label, rows in readings:
        for _, cells in islice(rows, _HEADER_WITHIN):
            first = first or ", ".join(filter(None, cells))
            if is_header(header := [_name(cell) for cell in cells]):
                found.append((label, header, rows))
                break
    if not found:
        seen = f"It begins with: {one_line(first, 80)}" if first else "It is empty."
        raise UserError(f"{path} has no header row with {needs}. {seen}")
    if raw.startswith(b"PK\x03\x04") and len(found) > 1:
        raise UserError(f"{path} has data on the sheets {' and '.join(label for label, *_ in found)}. Keep one.")
    label, header, rows = max(found, key=lambda reading: len(reading[1]))
    return Sheet(path, header, list(_body(path, header, rows)), semicolons=label == ";")


def _body(path: Path, header: list[str], rows: Iterator[Row]) -> Iterator[Row]:
    width = len(header)
    for number, cells in rows:
        cells = [cell.strip() for cell in cells]
        if len(cells) == width + 1 and width == 1 and all(map(str.isdigit, (cells[0].lstrip("$"), cells[1]))):
            cells = [",".join(cells)]  # With one column, a comma can only be part of the number.
        if any(cells[width:]):
            raise UserError(
                f"{path}, row {number}: it has {len(cells)} fields and the header has {width}. "
                "If a number has a decimal comma, quote it or separate the fields with semicolons."
            )
        if any(cells):
            yield number, cells[:width] + [""] * (width - len(cells))


def _delimited(path: Path, text: str) -> list[tuple[str, Iterator[Row]]]:
    csv.field_size_limit(50_000_000)

    def rows(delimiter: str) -> Iterator[Row]:
        reader = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True)
        for number, cells in enumerate(reader, 1):
            if any("\n" in cell for cell in cells) and reader.line_num >= lines and text.count('"') % 2:
                raise UserError(f"{path}, row {number}: a quotation mark is never closed. Close or remove it.")
            yield number, cells

    lines = text.rstrip("\n").count("\n") + 1
    return [
        (delimiter, rows(delimiter)) for delimiter in _DELIMITERS if delimiter == "," or delimiter in text[:100_000]
    ]


def _worksheets(path: Path, raw: bytes) -> list[tuple[str, Iterator[Row]]]:
    import openpyxl

    def shown(value: object) -> str:
        if value is None:
            return ""
        if isinstance(value, float) and _EITHER.fullmatch(repr(value)):
            # A stored number is exact, so it is written in a form that cannot be taken for thousands.
            return f"{value!r}e0"
        return str(value)

    try:
        # Stored values only: a formula is never evaluated.
        book = openpyxl.load_workbook(io.BytesIO(raw), read_only=True, data_only=True)
        for sheet in book:
            sheet.reset_dimensions()
        sheets = {sheet.title: [list(map(shown, row)) for row in sheet.iter_rows(values_only=True)] for sheet in book}
    except Exception:  # openpyxl raises many kinds for a damaged file.
        raise UserError(f"{path} is not a readable Excel workbook. Save it again as .xlsx or .csv.") from None
    width = {title: max(map(len, rows), default=0) for title, rows in sheets.items()}
    return [
        (title, iter([(n, row + [""] * (width[title] - len(row))) for n, row in enumerate(rows, 1)]))
        for title, rows in sheets.items()
    ]
