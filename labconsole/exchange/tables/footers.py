"""Rows that summarise a table, and are nobody's choice."""

import re
from itertools import takewhile

from labconsole.exchange.tables.columns import Columns
from labconsole.sheets.numerals import rough_number
from labconsole.sheets.sheet import Row, squashed
from labconsole.text import count

_CERTAIN = {
    *("total", "totals", "grandtotal", "subtotal", "sum", "mean", "average", "avg", "median", "variance", "overall"),
    *("stdev", "stddev", "standarddeviation", "stderr", "stderror", "standarderror"),
    *("minimum", "maximum", "observations"),
    *("mittelwert", "summe", "moyenne", "promedio"),
}
_DOUBTFUL = {"n", "m", "sd", "se", "sem", "std", "var", "min", "max", "mode", "count", "obs", "range", "all"}
"""A subject may be called N, or Max."""
_MOST_ROWS = 12
_NUMBERED = re.compile(r"[^\W\d]{0,12}[ _-]?\d[\d.]*")  # 7, P07, subject_7


def skip_summaries(columns: Columns) -> None:
    sheet = columns.sheet
    numbered = _has_numbered_subjects(columns)
    labels = [_label(columns, row) for row in sheet.rows]
    found, start = [], 0
    while start < len(labels):
        end = start + 1
        while labels[start] and end < len(labels) and labels[end]:
            end += 1
        words = labels[start:end]
        if words[0] and _are_summaries(columns, sheet.rows[start:end], words, numbered):
            found += sheet.rows[start:end]
        elif (
            numbered and found and found[-1] is sheet.rows[start - 1] and not _has_a_number(columns, sheet.rows[start])
        ):
            found.append(sheet.rows[start])  # `% giving zero`, under the mean
        start = end
    sheet.skip(found, "a summary row")
    _warn_of_last_rows(columns, numbered)


def _label(columns: Columns, row: Row) -> str:
    """The word that may make it a summary, from its subject or its first cell. `Mean (USD)` has `mean`."""
    cells = row[1]
    for text in (*(cells[column] for column in columns.having("subject")), next(filter(None, cells), "")):
        if text[:1].isalpha():
            word = squashed(text[:40].partition("(")[0])
            if word in _CERTAIN or word in _DOUBTFUL:
                return word
            words = [squashed(each) for each in text[:40].split()]
            if len(words) <= 3 and (named := _CERTAIN.intersection(words)):  # `Control mean`
                return min(named)
    return ""


def _are_summaries(columns: Columns, rows: list[Row], words: list[str], numbered: bool) -> bool:
    """Of rows that follow each other, each with such a word."""
    subjects = [cells[column] for _, cells in rows for column in columns.having("subject")]
    named_otherwise = all(subject and not any(word in squashed(subject) for word in words) for subject in subjects)
    if len(rows) > len(set(words)) and (named_otherwise if subjects else len(rows) > 2 * len(set(words))):
        return False  # A treatment is called `median`.
    if _CERTAIN & set(words):
        return True
    at_the_end = rows[-1] is columns.sheet.rows[-1]
    lacks_a_number = numbered and not any(_has_a_number(columns, row) for row in rows)
    return lacks_a_number or (at_the_end and len(set(words)) == len(words) > 1 and set(words) != {"m", "n"})


def _has_numbered_subjects(columns: Columns) -> bool:
    return "subject" in columns.of and all(_has_a_number(columns, row) for row in columns.sheet.rows[:2])


def _has_a_number(columns: Columns, row: Row) -> bool:
    return bool(_NUMBERED.fullmatch(row[1][columns.of["subject"]]))


def _warn_of_last_rows(columns: Columns, numbered: bool) -> None:
    """Those whose label we do not know, or that have none."""
    sheet, value = columns.sheet, columns.values[0]
    rows = [row for row in sheet.rows if rough_number(row[1][value]) is not None]
    if numbered:
        subject = columns.of["subject"]
        named = [row for row in rows if row[1][subject]]
        last = list(takewhile(lambda row: not _has_a_number(columns, row), reversed(named)))
        sign = "every subject before has a number"
        if len(last) > min(_MOST_ROWS, len(named) - 2):
            return
    elif len(rows) > 3 and "count" not in columns.of and len(columns.values) == 1:
        *above, final = (rough_number(cells[value]) or 0 for _, cells in rows)
        sums_up = any(abs(final - sum(above) / parts) < 0.0051 for parts in (1, len(above)))
        last = rows[-1:] if sums_up and len(set(above)) > 1 else []
        sign = "its value is the mean or the sum of those above"
    else:
        return
    if last:
        sheet.notes.append(
            f"Warning: the last {count(len(last), 'row')}, from row {last[-1][0]}, may be a summary: {sign}. "
            "Delete a summary, or keep the other rows with --where."
        )
