"""Warnings about columns that have no role and look as if they should: subjects, rounds, treatments and the like."""

import re
from collections import Counter
from itertools import product

from labconsole.design.conditions import CONDITIONS
from labconsole.design.plan import Cell
from labconsole.design.schema import Settings
from labconsole.errors import listed_briefly
from labconsole.exchange.tables.columns import Columns, differs_within, is_bookkeeping, subject_columns
from labconsole.exchange.tables.roles import ENDOWMENT, TRIAL, WORLDWIDE_SUBJECT
from labconsole.exchange.tables.selection import quoted
from labconsole.sheets.numerals import comparable, is_missing, rough_number
from labconsole.sheets.sheet import Row

_SUMS = ("total", "pie", "pie_size", "pot", "budget", "stake_size")
_MOST_TRIED = 30
_LEAST_TO_JUDGE = 10
_MOST_LEVELS = 6
_ONE_ROUND = re.compile(r"(?:round|period)\W?_?(\d+)$")  # `round_5`, `contribution_period2`


def warn_of_unnamed(columns: Columns, dividing: list[int], cell: Cell, settings: Settings) -> None:
    sheet = columns.sheet
    rows = [row for row in sheet.rows if not is_missing(row[1][columns.values[0]])]
    known = {*dividing, *sheet.usual([*CONDITIONS, "condition", "model"])}
    free = [column for column in columns.free(range(len(sheet.header))) if column not in known]
    warnings = [_of_subjects(columns, rows, free, dividing), _of_roles(columns, rows, free), _of_one_round(columns)]
    warnings.append(_of_frequencies(columns, rows, free))
    if ENDOWMENT in cell.parameters and ENDOWMENT not in (*columns.of, *columns.typed, *settings):
        warnings.append(_of_the_endowment(columns, rows, free, cell.parameters[ENDOWMENT]))
    sheet.notes += [f"Warning: {warning}" for warning in warnings if warning]
    pooled = [f"`{sheet.title(column)}`" for column in free if _may_be_a_treatment(columns, rows, column, dividing)]
    if pooled:
        sheet.notes.append(
            f"Rows that differ in {listed_briefly(pooled, 8)} are pooled. If that is a game or a treatment, keep one "
            "value with --where, or split by it with --column treatment=NAME."
        )


def _may_be_a_treatment(columns: Columns, rows: list[Row], column: int, dividing: list[int]) -> bool:
    """It has a few values, which differ within a cell and never within a subject."""
    levels = {cells[column] for _, cells in rows}
    if not 1 < len(levels) <= min(_MOST_LEVELS, len(rows) // 2):
        return False
    if is_bookkeeping(columns.sheet, column) and ".config." not in columns.sheet.header[column]:
        return False
    in_rounds = len(columns.having("subject", "round")) == 2
    if in_rounds and differs_within(rows, column, dividing + columns.having("session", "subject")):
        return False
    return differs_within(rows, column, dividing)


def _of_one_round(columns: Columns) -> str:
    column = columns.values[0]
    if (named := _ONE_ROUND.search(columns.sheet.header[column])) and int(named[1]) > 1 and "round" not in columns.of:
        return (
            f"`{columns.sheet.title(column)}` counts as each subject's first decision. To read every round, save the "
            "table with a row for each subject and round."
        )
    return ""


def _of_frequencies(columns: Columns, rows: list[Row], free: list[int]) -> str:
    """Each value comes once and in order, beside another number."""
    sheet = columns.sheet
    if columns.having("subject", "count") or "count" in columns.typed or len(rows) < 4:
        return ""
    values = [rough_number(cells[columns.values[0]]) or 0 for _, cells in rows]
    numeric = [c for c in free if len(sheet.distinct(c)) > 1 and None not in map(rough_number, sheet.distinct(c))]
    if not numeric or values != sorted(set(values)):
        return ""
    return (
        "each row counts as one subject, but this may be a table of frequencies. If a column such as "
        f"`{sheet.title(numeric[-1])}` counts the people, name it with --column count=NAME."
    )


def _of_subjects(columns: Columns, rows: list[Row], free: list[int], dividing: list[int]) -> str:
    """Where every row is a subject of its own, some may be one person's rounds."""
    sheet = columns.sheet

    def flag(role: str, column: int) -> str:
        return f"--column {role}={quoted(sheet.title(column))}"

    def counts(*naming: int) -> Counter[tuple[str, ...]]:
        return Counter(tuple(cells[column] for column in (*dividing, *naming)) for _, cells in rows)

    if "subject" in columns.typed or "count" in columns.of:
        return ""
    if "round" in columns.of and columns.of.get("subject") in sheet.called(WORLDWIDE_SUBJECT):
        return ""
    if "subject" in columns.of and len(counts(*columns.having("session", "subject"))) < len(rows):
        return ""
    levels = {column: {cells[column] for _, cells in rows} for column in (*free, *columns.having("round"))}
    repeating = [c for c in free if len(levels[c]) > 1 and "" not in levels[c]][: _MOST_TRIED * 10]
    repeating = [column for column in repeating if len(counts(column)) < len(rows)]
    for column in (column for column in subject_columns(sheet) if column in repeating):
        return f"`{sheet.title(column)}` repeats, and each row counts as a subject. See {flag('subject', column)}."
    rounds = columns.having("round") or [c for c in free if _counts_up(levels[c]) and "round" not in columns.typed]
    rounds = [column for column in rounds if len(levels[column]) > 1]
    # People outnumber their rounds more often than not.
    repeating.sort(key=lambda column: -len(levels[column]))
    for subject, played in product(repeating[:_MOST_TRIED], rounds[:_MOST_TRIED]):
        if subject != played and played in (*repeating, *columns.of.values()):
            crossed = len(levels[subject]) * len(levels[played]) <= 2 * len(rows)
            # A few groups of many rows each are likelier to be treatments than people.
            few = len(levels[subject]) < min(_LEAST_TO_JUDGE // 2, len(levels[played]) / 2)
            if crossed and not few and len(counts(subject, played)) == len(rows):
                return (
                    f"each row counts as a subject, but `{sheet.title(subject)}` and `{sheet.title(played)}` look "
                    f"like subjects and their rounds. If so, add {flag('subject', subject)} {flag('round', played)}."
                )
    if rounds and "round" in columns.of and "subject" not in columns.of:
        return "no column names the subject, so only round 1 counts. Name it with --column subject=NAME."
    for column in (column for column in sheet.usual(TRIAL) if column in rounds and "subject" not in columns.of):
        return f"each `{sheet.title(column)}` counts as a subject. If they are rounds, add {flag('round', column)}."
    for column in repeating[:_MOST_TRIED] if "subject" not in columns.of else ():
        if len(sizes := set(counts(column).values())) == 1 and min(sizes) <= max(3, len(levels[column])):
            return (
                f"each row counts as a subject, but every `{sheet.title(column)}` has {min(sizes)} rows. "
                f"If those are one person's rounds, add {flag('subject', column)} and --column round=NAME."
            )
    return ""


def _counts_up(cells: set[str]) -> bool:
    numbers = {rough_number(cell) for cell in cells}
    return any(numbers == set(range(first, first + len(numbers))) for first in (0, 1))


def _of_roles(columns: Columns, rows: list[Row], free: list[int]) -> str:
    sheet = columns.sheet
    for column in (*columns.having("role"), *(column for column in sheet.usual(["type"]) if column in free)):
        if column not in columns.filtered and len(levels := {cells[column] for _, cells in rows}) > 1:
            return (
                f"rows that differ in {sheet.title(column)} are pooled. If only some made this choice, keep them, "
                f"as in --where {quoted(sheet.title(column))}={quoted(min(levels))}."
            )
    return ""


def _of_the_endowment(columns: Columns, rows: list[Row], free: list[int], endowment: float) -> str:
    sheet, taken = columns.sheet, f"the endowment is taken to be {endowment:g}"
    named = [column for column in free if "endow" in sheet.header[column]] + sheet.usual(_SUMS)
    for column in (column for column in named if column in free and "group." not in sheet.header[column]):
        if {comparable(cell) for cell in {cells[column] for _, cells in rows}} - {comparable(str(endowment)), ""}:
            title = sheet.title(column)
            return f"{taken}. If `{title}` is the endowment, add --column {ENDOWMENT}={quoted(title)}."
    values = {rough_number(cell) or 0 for column in columns.having("value") for cell in sheet.distinct(column)}
    if len(rows) >= _LEAST_TO_JUDGE and values and 1 < max(values) <= endowment / 10:
        return f"{taken}, and no value is above {max(values):g}. If it was smaller, add --set {ENDOWMENT}=N."
    return ""
