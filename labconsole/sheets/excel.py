"""The rows of each sheet of an Excel workbook, as Excel shows them."""

import io
import re
import warnings
import zipfile
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from labconsole import files
from labconsole.errors import UserError
from labconsole.sheets.numerals import exact
from labconsole.sheets.sheet import Row, gathered

_MERGED = re.compile(rb"""mergeCell\s+ref=["']([A-Z]+)(\d+):[A-Z]+(\d+)""")  # <mergeCell ref="A2:A4"/>
_LITERAL = re.compile(r'"[^"]*"|\\.')  # The formats `0"%"` and `0\%` show a sign without multiplying by 100.


def is_workbook(raw: bytes) -> bool:
    return raw.startswith(b"PK\x03\x04")


def worksheets(path: Path, raw: bytes) -> dict[str, list[Row]]:
    import openpyxl

    try:
        size = sum(part.file_size for part in zipfile.ZipFile(io.BytesIO(raw)).infolist())
        if size > files.MOST_BYTES:
            raise files.too_large(path, f"unpacks to {size / 1e6:,.0f} MB", f"{files.MOST_BYTES / 1e6:,.0f} MB")
        with warnings.catch_warnings(action="ignore"):  # They are about styles and features that hold no data.
            # Stored values only: a formula is never evaluated.
            book = openpyxl.load_workbook(io.BytesIO(raw), read_only=True, data_only=True)
            return {sheet.title: gathered(path, _rows(sheet)) for sheet in book}
    except UserError:
        raise
    except Exception:  # openpyxl raises many kinds for a damaged file.
        raise UserError(f"{path} is not a readable Excel workbook. Save it again as .xlsx or .csv.") from None


def _rows(sheet: Any) -> Iterator[Row]:
    """A cell that is merged downwards holds for each row that it covers."""
    merged, covering = _merged(sheet), {}
    sheet.reset_dimensions()
    for number, row in enumerate(sheet.iter_rows(), 1):
        cells = list(map(_shown, row))
        for column, last in merged.get(number, ()):
            if column < len(cells):
                covering[column] = (cells[column], last)
        covering = {column: cover for column, cover in covering.items() if cover[1] >= number}
        if any(cells):
            for column, (text, _) in covering.items():
                cells += [""] * (column + 1 - len(cells))
                cells[column] = text
        yield number, cells


def _merged(sheet: Any) -> dict[int, list[tuple[int, int]]]:
    """By first row, the column and the last row. openpyxl gives these only with every cell of the book in memory."""
    from openpyxl.utils import column_index_from_string

    found = defaultdict(list)
    with sheet._get_source() as source:
        for letters, first, last in _MERGED.findall(source.read()):
            found[int(first)].append((column_index_from_string(letters.decode()) - 1, int(last)))
    return found


def _shown(cell: Any) -> str:
    if cell.value is None:
        return ""
    if type(cell.value) not in (int, float):
        return str(cell.value).strip()
    if "%" not in cell.number_format:
        return exact(cell.value)
    scale = 100 if "%" in _LITERAL.sub("", cell.number_format) else 1
    return f"{exact(round(cell.value * scale, 10))}%"
