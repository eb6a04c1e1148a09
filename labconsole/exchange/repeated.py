"""The columns of a table that hold repeated play: its matches, and the partner's moves."""

from labconsole.design.plan import Cell
from labconsole.exchange.foreign import main_decision
from labconsole.exchange.spreadsheet import Sheet, is_missing
from labconsole.games.declaration import Decision
from labconsole.games.spaces import Move, Options
from labconsole.results.measure import is_numeric

_CODES = {"1": 0, "1.0": 0, "c": 0, "cooperate": 0, "0": 1, "0.0": 1, "d": 1, "defect": 1}
"""Each with its option's place."""


def number_through(moves: list[Move]) -> None:
    """A subject's rounds come counted within each match, and `round` must run on through them all."""
    moves.sort(key=lambda move: (move.match, move.round))
    before, latest, match = 0, 0, None
    for move in moves:
        if move.match != match:
            before, match = latest, move.match
        move.match_round, move.round = move.round, before + move.round
        latest = move.round


def match_column(sheet: Sheet, cell: Cell, naming: list[int | None]) -> int | None:
    """Where it counts a subject's matches. If the other columns name each row, it may only say who met whom."""
    named = {tuple(cells[column] for column in naming if column is not None) for _, cells in sheet.rows}
    repeats = None not in naming[1:] and len(named) < len(sheet.rows)
    counts = "matches" in cell.parameters or (len(cell.players) > 1 and repeats)
    return sheet.column("match") if counts else None


def partner_column(sheet: Sheet, cell: Cell) -> tuple[int, Decision, str] | None:
    """With the partner's decision and seat."""
    column, others = sheet.column("partner_value"), [seat for seat in cell.players if seat != cell.seat]
    decisions = [each for each in cell.declared.of(others[0]) if is_numeric(each)] if len(others) == 1 else []
    return (column, decisions[0], others[0]) if column is not None and decisions else None


def decode_cooperation(sheet: Sheet, cell: Cell) -> list[str]:
    """Data on a dilemma is mostly coded so, with 1 to cooperate."""
    space = main_decision(cell).space
    columns = [index for name in ("value", "partner_value") if (index := sheet.column(name)) is not None]
    words = {word for index in columns for word in sheet.distinct(index) if not is_missing(word)}
    if not isinstance(space, Options) or not cell.declared.has("dilemma") or not words & set(_CODES):
        return []
    # Among the options' own names, or in a code of 1 and 2, a 1 may mean something else.
    if words & {*space.values, "2", "2.0", "-1"}:
        return []
    for _, cells in sheet.rows:
        for index in columns:
            if cells[index].lower() in _CODES:
                cells[index] = space.values[_CODES[cells[index].lower()]]
    return [f"1 or cooperate is read as {space.labels[0]}, and 0 or defect as {space.labels[1]}."]
