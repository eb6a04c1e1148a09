"""Which column has which role: as the user says, or else by its name."""

from collections import defaultdict
from collections.abc import Collection, Iterable
from dataclasses import dataclass, field

from labconsole.errors import UserError, listed_briefly, nearest
from labconsole.exchange.tables.roles import KEPT_NAMES, MODEL_NAME, ROUND, SUBJECT, TRIAL, USUAL, Layout
from labconsole.exchange.tables.selection import KEPT, NONE, VALUE_ROLES, Selection, quoted
from labconsole.sheets.numerals import comparable, is_missing, is_percentage, rough_number
from labconsole.sheets.sheet import Row, Sheet, squashed
from labconsole.text import one_line

_MOST_NAMES = 200
_OF_PROGRAMS = ("participant.", "session.", "ztree.")
_BOOKKEEPING = {"idingroup", "idinsubsession", "progress", "durationinseconds", "finished", "status"}


@dataclass
class Columns:
    sheet: Sheet
    of: dict[str, int] = field(default_factory=dict)
    """By role."""
    typed: set[str] = field(default_factory=set)
    """The roles that the user named, or said that no column has."""
    choice: tuple[str, ...] = ()
    """The roles that hold a row's choice."""
    treatments: list[int] = field(default_factory=list)
    """All that the user named so."""
    filtered: set[int] = field(default_factory=set)
    """Those that `--where` names."""

    @property
    def values(self) -> list[int]:
        return [self.of[role] for role in self.choice]

    def having(self, *roles: str) -> list[int]:
        return [self.of[role] for role in roles if role in self.of]

    def free(self, columns: Iterable[int]) -> list[int]:
        taken = {*self.of.values(), *self.treatments}
        return [column for column in dict.fromkeys(columns) if column not in taken]

    def guess(self, role: str, columns: Iterable[int]) -> None:
        if role not in self.typed and role not in self.of and (found := self.free(columns)):
            self.sheet.column(self.sheet.header[found[0]])  # It refuses a name that two columns have.
            self.of[role] = found[0]

    def note(self) -> str:
        sheet, shown = self.sheet, list(self.of.items())
        shown += [("treatment", column) for column in self.treatments[1:]]
        parts = [f"{role}={quoted(sheet.title(column))}" for role, column in shown]
        if len(self.choice) > 4 and not self.typed & set(self.choice):
            items = f"{sheet.title(self.values[0])} to {sheet.title(self.values[-1])}"
            parts = [items, *(part for part, (role, _) in zip(parts, shown, strict=True) if role not in self.choice)]
        alone = "" if "subject" in self.of else " Each row counts as a subject."
        if "count" in self.of:
            alone = " Each row counts as that many subjects."
        return f"Columns used: {', '.join(parts)}.{alone}"


def find_columns(sheet: Sheet, layout: Layout, selection: Selection, games: Collection[str]) -> Columns:
    columns = Columns(sheet)
    _as_typed(columns, layout, selection)
    _guess_choice(columns, layout)
    columns.guess("round", [c for c in _named(sheet, ROUND) if sheet.header[c] == "round" or _has_numbers(sheet, c)])
    _guess_subject(columns)
    if "subject" in columns.of and not is_unique(sheet, columns.having("subject")):
        columns.guess("round", [column for column in sheet.usual(TRIAL) if _has_numbers(sheet, column)])
    for role, names in USUAL.items():
        columns.guess(role, _named(sheet, names))
    for key in layout.settings:
        columns.guess(key.lower(), sheet.usual([key]))
    _guess_by_content(columns, games)
    if not columns.choice or (layout.in_rounds and len(columns.having("subject", "round")) < 2):
        raise _no_choice(columns, layout)
    if "count" not in columns.typed and not _is_a_frequency_table(columns):
        columns.of.pop("count", None)
    first = (*columns.choice, "subject", "round")
    columns.of = {role: columns.of[role] for role in (*first, *columns.of) if role in columns.of}
    return columns


def _as_typed(columns: Columns, layout: Layout, selection: Selection) -> None:
    choices = VALUE_ROLES if layout.value_names else [role for form in layout.choices for role in form]
    roles = [*choices, "subject", "round", *USUAL, *map(str.lower, layout.settings)]
    for role, names in selection.columns.items():
        if role not in roles:
            raise UserError(f"--column has no role `{one_line(role, 40)}` in this game. {nearest(role, roles)}")
        if len(names) > 1 and role != "treatment":
            raise UserError(f"--column {role} is given twice. Name one column.")
        columns.typed.add(role)
        for name in (name for name in names if name.lower() != NONE):
            if (column := columns.sheet.find(name)) is None:
                raise columns.sheet.lacks(name)
            if twin := next((other for other, taken in columns.of.items() if taken == column), None):
                raise UserError(f"`{columns.sheet.title(column)}` cannot be both the {twin} and the {role}. Keep one.")
            columns.of.setdefault(role, column)
            if role == "treatment":
                columns.treatments.append(column)
    if len(columns.having(*VALUE_ROLES)) > 1:
        raise UserError("Give only one of --column value, percent, share and kept: each names the column of choices.")


def _guess_choice(columns: Columns, layout: Layout) -> None:
    sheet = columns.sheet
    if layout.value_names:
        certain = columns.free(sheet.usual(["value"])) or columns.free(_named(sheet, layout.value_names))
        if len({sheet.header[column] for column in certain}) == 1 and not columns.having(*VALUE_ROLES):
            columns.guess("value", certain)
        if layout.hands_over and not certain and not columns.having(*VALUE_ROLES):
            columns.guess(KEPT, _named(sheet, KEPT_NAMES))
        columns.choice = tuple(role for role in VALUE_ROLES if role in columns.of)
        return
    for form in sorted(layout.choices, key=lambda form: not columns.typed & set(form)):
        if all(
            role in columns.of or (role not in columns.typed and columns.free(sheet.usual([role]))) for role in form
        ):
            for role in form:
                columns.guess(role, sheet.usual([role]))
            columns.choice = form
            return


def _named(sheet: Sheet, names: Iterable[str]) -> list[int]:
    """Also as Stata and R rewrite a name, which makes `playercontribution` of `player.contribution`."""
    return [column for name in names for column in (*sheet.called([name, f"player{name}"]), *sheet.usual([name]))]


def subject_columns(sheet: Sheet) -> list[int]:
    """By whole names only, since `group.id` and `player_id` may name a place and not a person."""
    named = sheet.called(SUBJECT)
    return [column for column in named if not sheet.rows or not all(map(is_missing, set(sheet.cells(column))))]


def _guess_subject(columns: Columns) -> None:
    """Where there are rounds, an `id` that never comes again only numbers the rows."""
    sheet = columns.sheet
    found = columns.free(subject_columns(sheet))
    rounds = columns.having("round") or sheet.usual(TRIAL)
    if len(found) > 1 and rounds and len(sheet.distinct(rounds[0])) > 1:
        found.sort(key=lambda column: is_unique(sheet, [column]))
    columns.guess("subject", found)


def _guess_by_content(columns: Columns, games: Collection[str]) -> None:
    """A column of any name that holds several games' names, or several models'."""
    known = set(map(squashed, games))
    for column in columns.free(range(len(columns.sheet.header))):
        cells = set(columns.sheet.cells(column))
        if len(cells) <= _MOST_NAMES:
            if len({squashed(cell[:60]).removesuffix("game") for cell in cells} & known) > 1:
                columns.guess("game", [column])
            elif sum(bool(MODEL_NAME.fullmatch(cell)) for cell in cells) > 1:
                columns.guess("model", [column])


def is_unique(sheet: Sheet, columns: list[int]) -> bool:
    """No two rows agree in all of them."""
    return len({tuple(cells[column] for column in columns) for _, cells in sheet.rows}) == len(sheet.rows)


def differs_within(rows: list[Row], column: int, naming: list[int]) -> bool:
    """Some rows that agree in the `naming` columns differ in this one."""
    levels = defaultdict(set)
    for _, cells in rows:
        levels[tuple(cells[each] for each in naming)].add(cells[column])
    return any(len(set(map(comparable, own))) > 1 for own in levels.values())


def _has_numbers(sheet: Sheet, column: int) -> bool:
    return any(rough_number(cell) is not None for cell in set(sheet.cells(column)))


def _is_a_frequency_table(columns: Columns) -> bool:
    sheet = columns.sheet
    if "count" not in columns.of or columns.having("subject", "round"):
        return False
    return is_unique(sheet, [column for column in range(len(sheet.header)) if column != columns.of["count"]])


def _no_choice(columns: Columns, layout: Layout) -> UserError:
    sheet = columns.sheet
    example = "--column subject=1 --column value=2" if len(sheet.header) > 1 else "--column value=1"
    if not layout.value_names:
        form = max(reversed(layout.choices), key=lambda form: len(columns.having(*form) + sheet.usual(form)))
        roles = ["subject", "round", *form] if layout.in_rounds else list(form)
        lacking = [role for role in roles if role not in columns.of and not sheet.usual([role])]
        example = " ".join(f"--column {role}={roles.index(role) + 1}" for role in lacking[:6])
    if all(map(str.isdecimal, sheet.titles)):
        begins = one_line(", ".join(sheet.rows[0][1]), 60) if sheet.rows else ""
        return UserError(f"{sheet.path} has no header: it begins with {begins}. Number its columns, as in {example}.")
    if not layout.value_names:
        return UserError(
            f"{sheet.path} has no header row with {layout.needs}. Name them by header or number, as in {example}."
        )
    found = _candidates(columns, layout)
    if not found:
        names = listed_briefly([sheet.title(column) for column in range(len(sheet.titles))], 12)
        return UserError(
            f"{sheet.path} needs {layout.needs}, and none of these holds a choice of this game: {names}. "
            "Check the file and --game."
        )
    # An example would be taken for advice.
    name = quoted(sheet.title(found[0])) if len(found) == 1 else "NAME"
    return UserError(
        f"{sheet.path} needs {layout.needs}, which may be {listed_briefly([_shown(sheet, c) for c in found], 20)}. "
        f"Name it with --column value={name}."
    )


def is_bookkeeping(sheet: Sheet, column: int) -> bool:
    """A program's own, such as oTree's `participant.visited`."""
    name = sheet.header[column]
    excluding = any(exclusion.column == column for exclusion in sheet.exclusions)
    return excluding or squashed(name.rpartition(".")[2]) in _BOOKKEEPING or name.startswith(_OF_PROGRAMS)


def _candidates(columns: Columns, layout: Layout) -> list[int]:
    """The likeliest first."""
    sheet, found = columns.sheet, []
    naming = subject_columns(sheet)
    for column in columns.free(range(len(sheet.header))) + columns.having("decision"):
        name = sheet.header[column]
        if column in naming or is_bookkeeping(sheet, column):
            continue
        cells = sheet.distinct(column)
        if any(cell in layout.words or rough_number(cell) is not None or is_percentage(cell) for cell in cells):
            found.append((len(cells) == 1, not cells & layout.words, "payoff" in name or "profit" in name, column))
    return list(dict.fromkeys([*_named(sheet, layout.value_names), *(column for *_, column in sorted(found))]))


def _shown(sheet: Sheet, column: int) -> str:
    caption = one_line(sheet.captions.get(column, ""), 40)
    return f"`{sheet.title(column)}`" + (f" ({caption})" if caption else "")
