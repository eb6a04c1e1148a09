"""Reads a small table in this process, without the statistics of a whole summary."""

import io
from functools import cache
from pathlib import Path

import openpyxl
import pytest

from labconsole.design.catalog import Catalog
from labconsole.errors import UserError
from labconsole.exchange.tables.choices import read_choices
from labconsole.exchange.tables.selection import Selection
from labconsole.results.cell import cell_results

_catalog = cache(Catalog)


class Read:
    def __init__(self, content, game="dictator", columns=(), where=(), **settings):
        path = content if isinstance(content, Path) else Path("table")
        if path is not content:
            path.write_bytes(content if isinstance(content, bytes) else content.encode())
        self.data = read_choices(path, game, _catalog(), settings, Selection.from_flags(columns, where))
        self.results = cell_results(self.data)
        self.notes = "\n".join(self.data.notes)

    @property
    def cells(self):
        """(subjects, first mean) by label."""
        return {result.label: (result.sample.n, result.sample.mean) for result in self.results}

    @property
    def only(self):
        [found] = self.cells.values()
        return found

    @property
    def rounds(self):
        return self.results[0].outcomes.horizon.rounds

    @property
    def have_humans(self):
        return [result.reference.tables is not None for result in self.results]


def refusal(*arguments, **named):
    with pytest.raises(UserError) as error:
        Read(*arguments, **named)
    return str(error.value)


def workbook(merged=(), formats=None, **sheets):
    book, out = openpyxl.Workbook(), io.BytesIO()
    book.remove(book.active)
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    for cells in merged:
        sheet.merge_cells(cells)
    for cell, form in (formats or {}).items():
        sheet[cell].number_format = form
    book.save(out)
    return out.getvalue()
