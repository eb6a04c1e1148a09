"""A row's choice as moves: its codes, labels and percentages, and its range."""

from labconsole.design.plan import Cell
from labconsole.errors import UserError, listed_briefly
from labconsole.exchange.foreign import main_decision
from labconsole.exchange.tables.bundles import INTERCEPTS, bundle
from labconsole.exchange.tables.columns import Columns
from labconsole.exchange.tables.roles import COOPERATION, Layout
from labconsole.exchange.tables.selection import KEPT, SCALES, quoted
from labconsole.games.asked_share import asked_by_name, asked_in
from labconsole.games.declaration import Decision
from labconsole.games.spaces import Allocation, Amount, Move, Options
from labconsole.sheets.numerals import (
    Skip,
    comparable,
    is_missing,
    is_percentage,
    rough_number,
    without_percent,
)
from labconsole.sheets.sheet import Row, Sheet
from labconsole.text import one_line


def spell_out_labels(columns: Columns, layout: Layout) -> None:
    """A code gives way to its label, unless a number is needed and the label only describes it."""
    sheet = columns.sheet
    counting = columns.having("subject", "round", "match", "count", "valid", *map(str.lower, layout.settings))
    choices = columns.having(*columns.choice, "partner_value")
    for column, labels in sheet.labels.items():
        used = {code: labels[code] for code in sorted(sheet.distinct(column) & set(labels))}
        if column in (*counting, *choices) and not _labels_are_the_values(used, layout):
            # A negative code marks a missing value, and is skipped as out of range.
            words = {code: label for code, label in used.items() if rough_number(label) is None and code[0] != "-"}
            worded = [f"{code} ({one_line(label, 30)})" for code, label in words.items()]
            if worded and column in choices:
                sheet.notes.append(f"In `{sheet.title(column)}`, these count as numbers: {listed_briefly(worded, 8)}.")
        else:
            _relabel(sheet, column, used)


def _relabel(sheet: Sheet, column: int, labels: dict[str, str]) -> None:
    sheet.rewrite(column, lambda code: labels.get(code, code))


def _labels_are_the_values(labels: dict[str, str], layout: Layout) -> bool:
    """As with 1 for `$0` and 2 for `$10`, or 1 for `Push`."""
    for code, label in labels.items():
        recoded = rough_number(label) not in (None, rough_number(code))
        if recoded or is_percentage(label) or label.lower() in layout.words:
            return True
    return False


def decode_cooperation(columns: Columns, cell: Cell) -> None:
    """Data on a dilemma is mostly coded so, with 1 to cooperate."""
    sheet, space = columns.sheet, main_decision(cell).space
    coded = columns.having("value", "partner_value")
    if not isinstance(space, Options) or not cell.declared.has("dilemma"):
        return
    words = {comparable(word) for column in coded for word in sheet.distinct(column)}
    # Among the options' own names, or in a code of 1 and 2, a 1 may mean something else.
    if not words & set(COOPERATION) or words & {*space.values, "2", "-1"}:
        return
    for column in coded:
        reversed_ = "defect" in sheet.header[column]
        places = COOPERATION | {"1": 1, "0": 0} if reversed_ else COOPERATION
        moves = {code: space.values[place] for code, place in places.items()}
        _relabel(sheet, column, {word: moves.get(comparable(word), word) for word in set(sheet.cells(column))})
        yes, no = ("0", "1") if reversed_ else ("1", "0")
        note = f"{yes} or cooperate is read as {space.labels[0]}, and {no} or defect as {space.labels[1]}."
        if note not in sheet.notes:
            sheet.notes.append(note)


def check_scale(columns: Columns, decision: Decision) -> None:
    """Neither 50% nor a share of 0.5 is $0.50."""
    sheet, role, space = columns.sheet, columns.choice[0], decision.space
    if role in (*SCALES, KEPT) and (not isinstance(space, Amount) or decision.varies):
        raise UserError(f"This game's choice is not a part of a known amount. Use --column value in place of {role}.")
    if not isinstance(space, Amount) or decision.items:
        return
    title, cells = sheet.title(columns.values[0]), sheet.distinct(columns.values[0])
    numbers = {number for number in map(rough_number, cells) if number is not None}
    fractions = bool(numbers) and max(numbers) <= 1 and not all(number.is_integer() for number in numbers)
    remedy = f"To read them as parts of the most that can be chosen, use --column {{}}={quoted(title)}."
    if role in SCALES:
        sheet.notes.append(f"`{title}` is read as a part of the most that can be chosen, with {SCALES[role]} for all.")
    caption = sheet.captions.get(columns.values[0], "")
    signs = any(map(is_percentage, cells))
    if role == "value" and ((signs and not any(numbers)) or ("%" in title and role not in columns.typed)):
        raise UserError(f"In {sheet.path}, `{title}` holds percentages, not amounts. {remedy.format('percent')}")
    if role == "value" and signs:
        sheet.notes.append(f"Warning: `{title}` mixes amounts with percentages, which are skipped.")
    elif fractions and (role == "percent" or (role == "value" and space.high >= 5)):
        sheet.notes.append(f"Warning: no value is above 1, so `{title}` may hold shares. {remedy.format('share')}")
    elif role == "value" and any(word in f"{title} {caption}".lower() for word in ("%", "percent", "pct")):
        sheet.notes.append(f"Warning: `{title}` is read as amounts, not percentages. {remedy.format('percent')}")


def check_share(columns: Columns, layout: Layout) -> None:
    """The amount kept is not the amount given."""
    sheet, role, column = columns.sheet, columns.choice[0], columns.values[0]
    title = sheet.title(column)
    if role == KEPT and not layout.hands_over:
        raise UserError("In this game no sum is divided into kept and given. Use --column value in place of kept.")
    if role == KEPT:
        sheet.notes.append(f"`{title}` is read as the amount kept, so each choice is the rest of the sum.")
    elif layout.hands_over and KEPT in (
        asked_by_name(title.rpartition(".")[2]),
        asked_in(sheet.captions.get(column, "")),
    ):
        sheet.notes.append(
            f"Warning: `{title}` may be the amount kept, and is read as the amount given. "
            f"If it is kept, use --column kept={quoted(title)}."
        )


def moves_of(columns: Columns, roles: tuple[str, ...], row: Row, decision: Decision, seat: str) -> list[Move]:
    """Of round 1, unless a survey's items number them."""
    sheet, space, name = columns.sheet, decision.space, decision.name
    number, cells = row[0], [row[1][columns.of[role]] for role in roles]
    if isinstance(space, Options):
        word = cells[0].lower()
        if word not in space.values:
            raise Skip("no value" if is_missing(word) else f"not {' or '.join(space.labels)}")
        return [Move(1, seat, word, name=name)]
    if isinstance(space, Allocation):
        values = [sheet.number(number, cell) for cell in cells]
        return [Move(1, seat, *bundle(values, roles == INTERCEPTS, space.total), name)]
    assert isinstance(space, Amount)
    if decision.items:
        values = [sheet.number(number, cell) for cell in cells]
        if any(map(space.problem, values)):
            raise Skip(f"a rating is not from {space.low:g} to {space.high:g}")
        rated = enumerate(zip(decision.items, values, strict=True), 1)
        return [Move(index, seat, value, item, name) for index, (item, value) in rated]
    if roles[0] in SCALES:
        whole = 100 if is_percentage(cells[0]) else SCALES[roles[0]]
        value = round(sheet.number(number, without_percent(cells[0])) / whole * space.high, 9)
    elif roles[0] == KEPT:
        value = round(space.high - sheet.number(number, cells[0]), 9)
    else:
        value = sheet.number(number, cells[0])
    if not decision.varies and not space.low <= value <= space.high:
        raise Skip(f"out of range, {space.low:g} to {space.high:g}")
    return [Move(1, seat, value, name=name)]
