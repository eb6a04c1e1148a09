"""Which known strategy a seat's play is most like."""

from statistics import median_low

from labconsole.design.plan import Cell, Plan
from labconsole.design.rehearsal import rehearse
from labconsole.games.spaces import Amount
from labconsole.games.strategies import STRATEGIES, fitting, play_strategy
from labconsole.games.turn import Turn
from labconsole.runs.record import Record
from labconsole.text import number

_CLOSE = 0.1
"""An amount matches within this share of its range."""


def resemblance(plan: Plan, cell: Cell, record: Record, seat: str) -> tuple[list[str], int, int] | None:
    """(the best-fitting strategies, moves that they explain, moves). Each is fed the real history."""
    moves = record.of(seat)
    answered = {move.round for move in record.moves if move.seat != seat}
    if len(moves) < 2 or not answered >= {move.round for move in moves[:-1]} or plan.recorded:
        return None
    asked = (turn.question for turn in rehearse(plan, cell))
    question = next((q for q in asked if q.seat == seat and q.purpose == "decision"), None)
    if question is None or question.name == "narrate":
        return None
    candidates = [name for name in fitting(question.name) if STRATEGIES[name].questions and name != "threshold"]
    if question.name == "respond":
        accepted = [move.given for move in moves if move.value == "accept"]
        candidates.append(f"threshold:{number(min(accepted) / cell.stake)}" if accepted else "fixed:reject")
    elif isinstance(question.space, Amount):
        candidates.append(f"fixed:{number(median_low(move.value for move in moves) / cell.stake)}")
    table, scores = cell.table(plan.world(record.subject)), dict.fromkeys(candidates, 0)
    for move in moves:
        question.round, question.given = move.round, move.given
        if question.name == "return":
            question.space = table.dollars(seat, move.given * table.p.multiplier)
        turn = Turn(question, table, [earlier for earlier in record.moves if earlier.round < move.round], ())
        for name in candidates:
            predicted, space = play_strategy(name, turn), question.space
            close = isinstance(space, Amount) and abs(predicted - move.value) <= _CLOSE * space.high
            scores[name] += close or predicted == move.value
    best = max(scores.values())
    return [name for name, score in scores.items() if score == best], best, len(moves)
