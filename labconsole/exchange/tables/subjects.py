"""Gathers a table's rows into subjects, within each treatment."""

from collections import defaultdict
from collections.abc import Callable
from copy import copy

from labconsole.design.plan import Cell
from labconsole.errors import UserError, listed_briefly
from labconsole.exchange.tables.columns import Columns
from labconsole.exchange.tables.repeated import number_through, partner_of
from labconsole.exchange.tables.roles import PLAIN_SUBJECT
from labconsole.exchange.tables.treatments import Division, Treatment
from labconsole.exchange.tables.values import moves_of
from labconsole.games.declaration import MOST_ROUNDS, Decision
from labconsole.games.spaces import Move
from labconsole.sheets.numerals import Skip, is_missing
from labconsole.sheets.sheet import MOST_ROWS, Row
from labconsole.text import count, one_line

Subjects = dict[str, list[Move]]
"""By name."""


def gather(division: Division, cell: Cell, decision_in: Callable[[Treatment], Decision]) -> dict[Treatment, Subjects]:
    columns, sheet = division.columns, division.columns.sheet
    partner = partner_of(columns, cell)
    sheet.learn_decimal_mark(columns.having(*columns.choice, "partner_value"))
    replays, replayed, people = _allows_replays(columns), 0, 0
    found: dict[Treatment, Subjects] = defaultdict(lambda: defaultdict(list))
    seen: dict[tuple[Treatment, str, int, int], Row] = {}
    for row in sheet.rows:
        try:
            treatment = division.of(row)
            decision, who = decision_in(treatment), _who(columns, row)
            played, match = (_whole(columns, row, role, MOST_ROUNDS) for role in ("round", "match"))
            times = _whole(columns, row, "count", MOST_ROWS)
            moves = moves_of(columns, columns.choice, row, decision, cell.seat)
            if partner and not is_missing(row[1][columns.of["partner_value"]]):
                moves += moves_of(columns, ("partner_value",), row, *partner)
        except Skip as cause:
            sheet.skipped[str(cause)].append(row[0])
            continue
        for move in moves:
            move.match, move.round = match, move.round if decision.items else played
        if (earlier := seen.setdefault((treatment, who, match, played), row)) is not row:
            if not replays:
                raise _repeated(columns, who, played, earlier, row)
            who, replayed = f"{who} (row {row[0]})", replayed + 1
        if (people := people + times) > MOST_ROWS:
            raise UserError(
                f"{sheet.path} counts over {MOST_ROWS:,} choices. Check the column, or --column count=none."
            )
        for each in range(times):
            found[treatment][f"{who} ({each + 1})" if times > 1 else who] += map(copy, moves)
    if replayed:
        sheet.notes.append(
            f"Warning: `{sheet.title(columns.of['subject'])}` repeats in {count(replayed, 'row')} of round 1, so n "
            "counts plays and not people. If that is meant, add --column subject=none."
        )
    _renumber(columns, found, {key[2] for key in seen}, {key[3] for key in seen})
    return dict(found)


def _allows_replays(columns: Columns) -> bool:
    """An account may play a game again. With round 1 alone, no later round can be taken for such a play."""
    sheet, subject = columns.sheet, columns.of.get("subject")
    guessed = subject is not None and "subject" not in columns.typed and sheet.header[subject] not in PLAIN_SUBJECT
    return guessed and "round" in columns.of and sheet.distinct(columns.of["round"]) == {"1"}


def _who(columns: Columns, row: Row) -> str:
    number, cells = row
    if "subject" not in columns.of:
        return f"row {number}"
    if not cells[columns.of["subject"]]:
        raise Skip("no subject")
    return "/".join(cells[column] for column in columns.having("session", "subject"))


def _whole(columns: Columns, row: Row, role: str, most: int) -> int:
    if role not in columns.of:
        return 1
    try:
        number = columns.sheet.number(row[0], row[1][columns.of[role]])
    except Skip:
        raise Skip(f"no {role} number") from None
    if number != int(number) or not 0 <= number <= most:
        raise Skip(f"the {role} is not a whole number up to {most:,}")
    return int(number)


def _repeated(columns: Columns, who: str, played: int, earlier: Row, row: Row) -> UserError:
    sheet = columns.sheet
    free = columns.free(range(len(sheet.header)))
    differing = [sheet.title(column) for column in free if earlier[1][column] != row[1][column]]
    roles = "match, session or treatment" if "round" in columns.of else "round, session or treatment"
    remedy = "Remove one, or let each row count as a subject with --column subject=none."
    if differing:
        remedy = (
            f"They differ in {listed_briefly(differing, 6)}: name the one that is the {roles}, "
            f"as in --column {roles.partition(',')[0]}=NAME, or keep some rows with --where."
        )
    return UserError(
        f"{sheet.path}, row {row[0]}: subject {one_line(who, 30)}, round {played} repeats row {earlier[0]}. {remedy}"
    )


def _renumber(columns: Columns, found: dict[Treatment, Subjects], matches: set[int], rounds: set[int]) -> None:
    if 0 in rounds:
        columns.sheet.notes.append("The table counts rounds from 0, so its round 0 is round 1 here.")
    for moves in (moves for subjects in found.values() for moves in subjects.values()):
        for move in moves:
            move.match += 1 if 0 in matches else 0
            move.round += 1 if 0 in rounds else 0
        if matches != {1}:
            number_through(moves)
