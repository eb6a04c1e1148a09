"""A fork's branches, beside the subject that they came from."""

from labconsole.results.cell import CellResult
from labconsole.runs.record import Record, fold
from labconsole.runs.run import Run
from labconsole.text import number


def original(run: Run) -> Record | None:
    fork = run.plan.fork
    if fork is None:
        return None
    events = run.database.events
    own = events(fork.run, fork.cell, 0) + events(fork.run, fork.cell, fork.subject)
    return fold(fork.subject, own, run.plan.cells[0].seat)


def _situation(result: CellResult, record: Record | None) -> str:
    before = result.fork_round - 1
    met = (
        {move.value for move in record.moves if move.round == before and move.seat != result.cell.seat}
        if record
        else ()
    )
    shown = "/".join(sorted(value.capitalize() if isinstance(value, str) else number(value) for value in met))
    return f"after the partner's {shown} in round {before}" if shown else f"from round {before + 1}"


def branch_sentence(result: CellResult) -> str:
    measure, changes = result.measure, result.cell.changes
    extras = [f"on {changes.get('model')}"] * ("model" in changes) + ["with the message"] * ("message" in changes)
    opening = ", ".join([_situation(result, next(iter(result.records), None)), *extras])
    sample = next(iter(result.outcomes.values()))
    if sample.mean is None:
        return f"{opening}: no branch has got there yet"
    if measure.kind == "option":
        return f"{opening}: {measure.options[0]} in {round(sample.mean * sample.n)} of {sample.n}"
    return f"{opening}: mean {measure.name} {measure.show(sample.mean)} over {sample.n}"


def original_sentence(result: CellResult, record: Record) -> str:
    value, measure = result.value_of(record, result.fork_round), result.measure
    if value is None or measure.kind == "traits":
        return f"{_situation(result, record)}: it did not get there"
    return f"{_situation(result, record)}: {measure.options[not value] if measure.options else measure.show(value)}"
