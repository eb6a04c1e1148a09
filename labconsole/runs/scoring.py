"""A game's own outcomes. They are scored once, when a match ends, and kept in its record."""

import math
from itertools import product
from numbers import Real

from labconsole.design.plan import Cell
from labconsole.design.plugins import outside_code
from labconsole.errors import UserError
from labconsole.games.declaration import Outcome, Play, same_role
from labconsole.runs.record import Record


def score(record: Record, cell: Cell, earlier: Record | None = None) -> None:
    """Only a change of moves, as by a review, has a finished subject scored again."""
    if not cell.declared.outcomes or not record.moves:
        return
    if earlier and (earlier.status, earlier.moves) == (record.status, record.moves):
        record.scores, record.unscored = earlier.scores, earlier.unscored
    elif record.status == "complete" or any(outcome.early for outcome in cell.declared.outcomes):
        score_all([record], cell)


def score_all(records: list[Record], cell: Cell) -> None:
    stored = {outcome.name for outcome in cell.declared.outcomes}
    if not stored:
        return
    try:
        table, declare = cell.table((0, 0)), cell.rules.declare
        with outside_code():
            outcomes = [outcome for outcome in declare(table).outcomes if outcome.name in stored] if declare else []
    except UserError as error:
        for record in records:
            record.unscored = str(error)
        return
    names = [decision.name for decision in cell.declared.decisions]
    seats = [seat for seat in cell.subject_seats if same_role(seat, cell.seat)]
    for record, seat, outcome in product(records, seats, outcomes):
        if record.status == "complete" or outcome.early:
            try:
                if (value := _scored(outcome, Play(seat, record.moves, table.p, names))) is not None:
                    record.scores.setdefault(seat, {})[outcome.name] = value
            except UserError as error:
                record.unscored = f"`{outcome.name}`: {error}"


def _scored(outcome: Outcome, play: Play) -> float | None:
    assert outcome.score
    with outside_code():
        value = outcome.score(play)
    if value is None:
        return None
    if not isinstance(value, Real) or not math.isfinite(value):
        raise UserError(f"its function gave {value!r}, which is not a number.")
    return float(value)
