"""The columns of a table that hold repeated play: its sessions and matches, and the partner's moves."""

from collections import defaultdict

from labconsole.design.plan import Cell
from labconsole.exchange.tables.columns import Columns, is_unique
from labconsole.exchange.tables.formats import ztree
from labconsole.exchange.tables.roles import WORLDWIDE_SUBJECT
from labconsole.exchange.tables.selection import quoted
from labconsole.games.declaration import Decision
from labconsole.games.spaces import Move
from labconsole.results.measure import is_numeric
from labconsole.sheets.sheet import squashed


def number_through(moves: list[Move]) -> None:
    """A subject's rounds come counted within each match, and `round` must run on through them all."""
    moves.sort(key=lambda move: (move.match, move.round))
    before, latest, match = 0, 0, None
    for move in moves:
        if move.match != match:
            before, match = latest, move.match
        move.match_round, move.round = move.round, before + move.round
        latest = move.round


def settle_match(columns: Columns, cell: Cell) -> None:
    """It must count a subject's matches. If the other columns name each row, it may only say who met whom."""
    if "match" not in columns.of or "match" in columns.typed or "matches" in cell.parameters:
        return
    naming = columns.having("treatment", "model", "session", "subject", "round")
    repeats = len(columns.having("subject", "round")) == 2 and not is_unique(columns.sheet, naming)
    if len(cell.players) == 1 or not repeats:
        del columns.of["match"]


def settle_session(columns: Columns, dividing: list[int]) -> None:
    """It keeps its role where subjects are numbered afresh in each session. `dividing` tell the cells apart."""
    sheet, session, subject = columns.sheet, columns.of.get("session"), columns.of.get("subject")
    if session is None or (subject is not None and "session" in columns.typed):
        return
    del columns.of["session"]
    if subject is None or squashed(sheet.header[subject]) in map(squashed, WORLDWIDE_SUBJECT):
        return
    sessions = defaultdict(set)
    for _, cells in sheet.rows:
        sessions[cells[subject], *(cells[column] for column in dividing)].add(cells[session])
    if all(len(own) == 1 for own in sessions.values()):
        return
    shared = f"values of `{sheet.title(subject)}` are in several sessions"
    naming = [*dividing, *columns.having("subject", "match", "round")]
    if sheet.header[session] != ztree.SESSION and is_unique(sheet, naming):
        sheet.notes.append(
            f"Warning: some {shared}, and each counts as one person. "
            f"If they are different people, add --column session={quoted(sheet.title(session))}."
        )
    else:
        columns.of["session"] = session
        sheet.notes.append(f"Some {shared}, and count as a different person in each.")


def partner_of(columns: Columns, cell: Cell) -> tuple[Decision, str] | None:
    """The partner's decision and seat, where the table has its moves."""
    others = [seat for seat in cell.players if seat != cell.seat]
    decisions = [each for each in cell.declared.of(others[0]) if is_numeric(each)] if len(others) == 1 else []
    if not decisions:
        columns.of.pop("partner_value", None)
    return (decisions[0], others[0]) if "partner_value" in columns.of else None
