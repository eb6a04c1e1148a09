"""Which known strategy a seat's play is most like."""

from labconsole.errors import UserError
from labconsole.games.registry import benchmarks, play_strategy
from labconsole.games.spaces import Amount, Move
from labconsole.games.table import Question, Table
from labconsole.games.turn import Turn
from labconsole.results.cell import CellResult
from labconsole.runs.events import Answer
from labconsole.runs.readings import readings
from labconsole.runs.record import Record

Fit = tuple[list[str], int, int]
"""The best-fitting strategies, the moves that they explain, and all the moves."""
_CLOSE = 0.1
"""An amount matches within this share of its range."""


def resemblance(result: CellResult, record: Record, seat: str) -> Fit | None:
    """Each strategy is fed the real history."""
    cell, moves = result.cell, record.of(seat)
    answered = {move.round for move in record.moves if move.seat != seat}
    if len(moves) < 2 or not answered >= {move.round for move in moves[:-1]} or result.plan.recorded:
        return None
    found = readings(result.data.events(cell.number, record.subject))
    answers = [r.answer for r in found if r.counts and r.answer.seat == seat and r.answer.purpose == "decision"]
    if len(answers) != len(moves) or len({(move.name, move.part) for move in moves}) > 1:
        return None
    try:
        table = cell.table(result.plan.world(record.subject))
        return _closest(table, record, moves, answers)
    except UserError:  # The rules are gone, or a strategy has no legal move there.
        return None


def _closest(table: Table, record: Record, moves: list[Move], answers: list[Answer]) -> Fit | None:
    turns = [
        Turn(
            Question(move.seat, move.round, move.name, answer.space, given=move.given),
            table,
            [earlier for earlier in record.moves if earlier.round < move.round],
            (),
        )
        for move, answer in zip(moves, answers, strict=True)
    ]
    players = benchmarks(turns[0])
    scores = {strategy.name: 0 for strategy in players.strategies if not strategy.argument}
    if players.fitted:
        scores[players.fitted(moves, table.stake)] = 0
    for move, turn in zip(moves, turns, strict=True):
        for name in scores:
            predicted, space = play_strategy(name, turn), turn.question.space
            close = isinstance(space, Amount) and abs(predicted - move.value) <= _CLOSE * space.high
            scores[name] += close or predicted == move.value
    if not scores:
        return None
    best = max(scores.values())
    return [name for name, score in scores.items() if score == best], best, len(moves)
