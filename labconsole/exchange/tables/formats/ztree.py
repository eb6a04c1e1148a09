"""z-Tree's output: several tables in one file, each with its header again in every period.

A row begins with its session, the number of its treatment within that session, and its table's name.
"""

from collections import defaultdict
from pathlib import Path

from labconsole.errors import UserError, nearest
from labconsole.exchange.tables.selection import Selection
from labconsole.sheets.numerals import comparable, is_missing, rough_number
from labconsole.sheets.sheet import Exclusion, Row, Sheet, gathered
from labconsole.text import one_line

SESSION, TREATMENT, _TABLE = "ztree.session", "ztree.treatment", "ztree.table"
_SUBJECTS, _GLOBALS = "subjects", "globals"
Entry = dict[str, str]


def begins_at(cells: list[str]) -> bool:
    return len(cells) > 3 and cells[2].lower() in (_GLOBALS, _SUBJECTS) and cells[3].lower() == "period"


def read_ztree(path: Path, rows: list[Row], selection: Selection) -> Sheet:
    tables, strays = _tables(rows)
    name = selection.take("table") or _SUBJECTS
    if name.lower() not in tables:
        hint = f"{nearest(name, tables)} Name it with --where table=NAME." if tables else "It has only headers."
        raise UserError(f"{path} has no z-Tree table `{one_line(name, 40)}` with rows. {hint}")
    own = tables[name.lower()]
    # As in z-Tree itself, a row sees the global variables of its period.
    shared = {_period(entry): entry for _, entry in tables.get(_GLOBALS, [])}
    titles = list(dict.fromkeys(title for _, entry in (*own, *tables.get(_GLOBALS, [])) for title in entry))
    whole = ((number, shared.get(_period(entry), {}) | entry) for number, entry in own)
    sheet = Sheet(path, titles, gathered(path, ((n, [e.get(title, "") for title in titles]) for n, e in whole)))
    sheet.notes.append(f"Read the `{one_line(name, 40)}` table of a z-Tree file.")
    if strays:
        sheet.skipped["in no table of z-Tree's"] = strays
    if (period := sheet.column("period")) is not None:
        sheet.exclusions.append(Exclusion(period, _is_practice, "a practice period"))
    return sheet


def _tables(rows: list[Row]) -> tuple[dict[str, list[tuple[int, Entry]]], list[int]]:
    """With the rows that no header stands above."""
    headers: dict[tuple[str, ...], list[str]] = {}
    spellings: dict[str, str] = {}
    tables, strays = defaultdict(list), []
    for number, cells in rows:
        session, treatment, table, first, *others = cells + [""] * (4 - len(cells))
        treatment, table = comparable(treatment), comparable(table)
        # A table's first variable is a number, such as Period.
        if rough_number(first) is None and not is_missing(first):
            titles = [spellings.setdefault(comparable(title), title) for title in (first, *others)]
            headers[session, treatment, table] = titles
        elif header := headers.get((session, treatment, table)):
            entry = {title: cell for title, cell in zip(header, (first, *others), strict=False) if title}
            tables[table].append((number, {SESSION: session, TREATMENT: treatment, _TABLE: table} | entry))
        else:
            strays.append(number)
    return dict(tables), strays


def _period(entry: Entry) -> tuple[str, ...]:
    """Period is the first variable."""
    session, treatment, _, *variables = entry.values()
    return session, treatment, *map(comparable, variables[:1])


def _is_practice(period: str) -> bool:
    """z-Tree counts practice periods up to 0."""
    number = rough_number(period)
    return number is not None and number < 1
