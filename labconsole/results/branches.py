"""A fork's branches, beside the subject that they came from."""

from labconsole.games.spaces import Prose
from labconsole.results.cell import CellResult
from labconsole.results.measure import Measure
from labconsole.results.subjects import Subject
from labconsole.runs.record import Record
from labconsole.text import number


def _situation(result: CellResult, record: Record | None) -> str:
    before = result.fork_round - 1
    declared = result.cell.declared
    made = [m for m in record.moves if m.round == before and m.seat != result.cell.seat] if record else []
    made = [m for m in made if (d := declared.decision(m.name)) and not isinstance(d.space, Prose)]
    changed = str(result.cell.changes.get("partner_move", "")).split(" ")[0]
    name = changed if declared.decision(changed) else next((move.name for move in made), "")
    met = {move.value for move in made if move.name == name and not isinstance(move.value, list)}
    shown = "/".join(sorted(value.capitalize() if isinstance(value, str) else number(value) for value in met))
    return f"after the partner's {shown} in round {before}" if shown else f"from round {before + 1}"


def branch_measure(result: CellResult) -> Measure:
    """The first decision that was sampled anew, or the game's headline outcome."""
    return result.usual[0]


def branch_sentence(result: CellResult) -> str:
    measure, changes = branch_measure(result), result.cell.changes
    parts = [_situation(result, next(iter(result.records), None))]
    if "model" in changes:
        parts.append(f"on {changes['model']}")
    if "message" in changes:
        parts.append("with the message")
    setting, sample = ", ".join(parts), result.sample_of(measure)
    if sample.mean is None:
        return f"{setting}: no branch {'got there' if result.data.status == 'complete' else 'has got there yet'}"
    if measure.options:
        return f"{setting}: {measure.options[0]} in {round(sample.mean * sample.n)} of {sample.n}"
    return f"{setting}: mean {measure.what} {measure.show(sample.mean)} over {sample.n}"


def original_sentence(result: CellResult, record: Record) -> str:
    measure, subject = branch_measure(result), Subject(record, result.cell.seat)
    value = subject.value(measure)
    if value is None:
        return f"{_situation(result, record)}: it did not get there"
    if measure.options and measure.decision:
        move = next(move for move in subject.moves(measure.decision.name) if move.round == measure.first_round)
        return f"{_situation(result, record)}: {measure.decision.space.show(move.value)}"
    return f"{_situation(result, record)}: {measure.show(value)}"
