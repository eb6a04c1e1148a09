"""What splits a table into cells: its treatments, models and games, and the settings that its rows state."""

from collections import defaultdict
from dataclasses import dataclass, field

from labconsole.design.conditions import CONDITIONS, checked
from labconsole.design.plan import Cell, described
from labconsole.design.schema import Settings
from labconsole.errors import UserError
from labconsole.exchange.tables.columns import Columns, differs_within
from labconsole.exchange.tables.formats import ztree
from labconsole.exchange.tables.roles import ENDOWMENT, Layout
from labconsole.exchange.tables.selection import quoted
from labconsole.humans.baselines import bundled, telling_apart
from labconsole.sheets.numerals import Skip, comparable, is_missing, is_percentage, without_percent
from labconsole.sheets.sheet import Row, Sheet
from labconsole.text import listed, number, one_line

_GROUPING = ("treatment", "condition", "cell", "arm")
_OF_PROGRAMS = ("session.config.name", ztree.TREATMENT)
_NOT_TREATMENTS = ("partner", "seat", "stake")
"""In a laboratory's table, the first two are a person's and a desk's number."""
_MOST_LEVELS, _MOST_NAMES = 12, 200
BLANK = "(blank)"
Stated = tuple[tuple[str, str | float], ...]


@dataclass(frozen=True)
class Treatment:
    model: str
    name: str
    labels: tuple[tuple[str, str], ...]
    """What sets it apart without changing the game."""
    stated: Stated
    """The game's settings."""


@dataclass
class Division:
    """The columns that tell a table's cells apart."""

    columns: Columns
    labels: dict[str, int] = field(default_factory=dict)
    stating: dict[str, int] = field(default_factory=dict)

    @property
    def dividing(self) -> list[int]:
        return [*self.columns.having("treatment", "model"), *self.labels.values(), *self.stating.values()]

    def of(self, row: Row) -> Treatment:
        cells, roles = row[1], self.columns.of
        model, name = (cells[roles[role]] or BLANK if role in roles else "" for role in ("model", "treatment"))
        labels = tuple((key, cells[column] or BLANK) for key, column in self.labels.items())
        stated = tuple((key, _stated(self.columns.sheet, row, key, column)) for key, column in self.stating.items())
        return Treatment(model, name, labels, stated)


def _stated(sheet: Sheet, row: Row, key: str, column: int) -> str | float:
    cell = row[1][column]
    try:
        value = sheet.number(row[0], without_percent(cell)) / (100 if is_percentage(cell) else 1)
    except Skip:
        if not cell:
            raise Skip(f"no {key}") from None
        return cell.lower()
    return int(value) if value == int(value) else value


def divide(columns: Columns, cell: Cell, layout: Layout, settings: Settings) -> Division:
    sheet, division = columns.sheet, Division(columns)
    _refuse_other_stakes(columns, settings)
    chosen = [row for row in sheet.rows if not is_missing(row[1][columns.values[0]])]
    for column in columns.treatments[1:]:
        division.labels[_key(sheet, column)] = column
    if "model" in columns.of and "model" not in columns.typed:
        model = columns.of.pop("model")
        if differs_within(chosen, model, division.dividing):
            columns.of["model"] = model
    _take_settings(division, chosen, cell, layout, settings)
    pooling = "treatment" in columns.typed and not columns.treatments
    for column in (*columns.having("game"), *columns.free(_grouping_columns(columns))):
        if not differs_within(chosen, column, division.dividing):
            continue
        if pooling and column != columns.of.get("game"):
            sheet.notes.append(f"Rows that differ in `{sheet.title(column)}` are pooled, as treatment=none asks.")
        elif _can_split(columns, chosen, column, _most_levels(chosen, column)):
            division.labels[_key(sheet, column)] = column
            sheet.notes.append(f"Rows that differ in `{sheet.title(column)}` are different cells.")
    if columns.of.get("game") in division.labels.values() and columns.of["game"] not in columns.filtered:
        game = sheet.title(columns.of["game"])
        sheet.notes.append(f"Warning: each is read as {cell.game}. If some are other games, add --where {game}=NAME.")
    for column in columns.having("treatment"):
        if any(not cells[column] for _, cells in chosen) and any(cells[column] for _, cells in chosen):
            sheet.notes.append(f"Warning: rows with an empty `{sheet.title(column)}` are a cell of their own.")
    for column in (*columns.having("model"), *division.labels.values()):
        _spell_alike(sheet, column)
    return division


def _spell_alike(sheet: Sheet, column: int) -> None:
    """`GPT-4` and `gpt-4` are one model, under the spelling that comes first."""
    firsts = {comparable(cell): cell for cell in reversed(dict.fromkeys(sheet.cells(column)))}
    sheet.rewrite(column, lambda cell: firsts[comparable(cell)])


def _key(sheet: Sheet, column: int) -> str:
    """`treatment` names the whole cell."""
    name = one_line(sheet.header[column], 40)
    return f"column {column + 1}" if name in ("treatment", "") or name.isdecimal() else name


def _grouping_columns(columns: Columns) -> list[int]:
    sheet = columns.sheet
    found = sheet.usual(_GROUPING) + [column for column, name in enumerate(sheet.header) if name in _OF_PROGRAMS]
    for key in (key for key in CONDITIONS if key not in _NOT_TREATMENTS and key not in columns.typed):
        for column in sheet.usual([key]):
            if key == "persona" or all(_is_a_level(key, word) for word in sheet.distinct(column) - {""}):
                found.append(column)
    return found


def _is_a_level(key: str, word: str) -> bool:
    """A column named `answer` or `explain` may as well hold what the subject wrote."""
    try:
        checked(key, word.replace(",", "."), CONDITIONS[key].values)
    except UserError:
        return False
    return True


def _most_levels(rows: list[Row], column: int) -> int:
    """Numbers may only count the pairs or the plays."""
    numbered = all(cells[column].isdecimal() for _, cells in rows)
    return _MOST_LEVELS if numbered else _MOST_NAMES


def _can_split(columns: Columns, rows: list[Row], column: int, most: int) -> bool:
    """Warns where it cannot."""
    title = columns.sheet.title(column)
    if _changes_within_a_match(columns, rows, column):
        why = "it changes within a subject's rounds. Keep one value with --where."
    elif len({cells[column] for _, cells in rows}) > most:
        why = f"it has over {most} values. To split by it, add --column treatment={quoted(title)}."
    else:
        return True
    columns.sheet.notes.append(f"Warning: rows that differ in {title} are pooled, because {why}")
    return False


def _changes_within_a_match(columns: Columns, rows: list[Row], column: int) -> bool:
    if len(columns.having("subject", "round")) < 2:
        return False
    naming = columns.having("treatment", "model", "session", "subject", "match")
    matches = defaultdict(list)
    for _, cells in rows:
        matches[tuple(cells[each] for each in naming)].append(cells)
    # Where rounds repeat, two treatments have a subject of the same name.
    single = [own for own in matches.values() if len({cells[columns.of["round"]] for cells in own}) == len(own)]
    return any(len(set(map(comparable, {cells[column] for cells in own} - {""}))) > 1 for own in single)


def _take_settings(division: Division, rows: list[Row], cell: Cell, layout: Layout, settings: Settings) -> None:
    columns, sheet = division.columns, division.columns.sheet
    telling, split = telling_apart(bundled(cell.humans)), cell.rules.split(cell.staked)
    row_by_row = split.parameter if split else ""
    certain = {*telling, row_by_row, ENDOWMENT}
    for key in dict.fromkeys((*telling, *layout.settings)):
        role = key.lower()
        if (column := columns.of.get(role)) is None:
            continue
        levels = {cells[column] for _, cells in rows}
        if key not in certain and role not in columns.typed:
            # A column named `points` or `bonus` may as well hold what the subject earned.
            most = min(_MOST_LEVELS, max(2, len(rows) // 2))
            if not all(levels) or not _can_split(columns, rows, column, most):
                del columns.of[role]
                continue
        elif key != row_by_row and _changes_within_a_match(columns, rows, column):
            raise UserError(
                f"In {sheet.path}, `{sheet.title(column)}` changes within a subject's match, and a cell has one "
                f"{key}. If each round is a game of its own, add --column round=none; if the column is not the "
                f"game's {key}, --column {role}=none."
            )
        elif not any(levels):
            del columns.of[role]
            continue
        division.stating[key] = column
        if role in settings and set(map(comparable, levels)) != {comparable(str(settings[role]))}:
            sheet.notes.append(f"Warning: `{sheet.title(column)}` overrides --set {role}={settings[role]}.")
    if unsaid := [key for key in telling if key not in (*settings, *division.stating)]:
        sheet.notes.append(
            f"Warning: every row is taken to have {described({key: cell.settings[key] for key in unsaid})}, which "
            f"decides the humans beside it. To say otherwise, use --set, or --column for {listed(unsaid)}."
        )
    said = (*settings, *division.stating, *telling)
    unstated = {key: cell.parameters.get(key, "") for key in layout.settings if key not in said}
    if assumed := [f"{key}={number(value)}" for key, value in unstated.items() if type(value) in (int, float)]:
        sheet.notes.append(f"Every row is taken to have {', '.join(assumed)}. To say otherwise, use --set or --column.")


def _refuse_other_stakes(columns: Columns, settings: Settings) -> None:
    """Here a stake multiplies all the money, and elsewhere it is often the endowment."""
    sheet, stake = columns.sheet, settings.get("stake", 1)
    for column in columns.free(sheet.usual(["stake"])):
        if set(map(comparable, sheet.distinct(column))) - {comparable(str(stake)), ""}:
            raise UserError(
                f"{sheet.path} has other stakes than {stake} in its `{sheet.title(column)}` column. If they multiply "
                "all the money, use --where stake=N --set stake=N; if they are endowments, --column endowment=stake."
            )
