"""Says so where many replies could not be read, and how far asking again may have moved the result."""

from labconsole.results.cell import CellResult
from labconsole.results.subjects import Subject, values_of
from labconsole.text import count, percent

_MANY, _LEAST = 0.1, 3
"""The share of a cell's replies, and their number."""
_WHY = (
    "Each was thrown away and asked for again, which favours answers that are given briefly over those that are "
    "reasoned aloud, and the two may differ."
)


def has_many_unclear(result: CellResult) -> bool:
    """Only where the product asked again itself, and could have asked for the choice alone."""
    cell = result.cell
    asked_again = result.plan.origin == "experiment" and cell.conditions.get("unclear") == "reask"
    many = result.unclear >= max(_LEAST, _MANY * result.replies)
    return many and asked_again and cell.can_be_clarified and not cell.has_person


def bounds(result: CellResult) -> tuple[float, float] | None:
    """The least and the most that the mean first decision would be, had the unclear replies been read.

    It covers every subject that was begun, since those who were dropped later were selected too.
    """
    measure = result.measure
    ended = [record for record in result.records if record.status != "running" and not record.intervened]
    lost = sum(record.first_unclear for record in ended)
    if not lost or measure.source != "rounds" or measure.decision is None or measure.decision.varies:
        return None
    known = values_of([Subject(record, result.cell.seat) for record in ended if not record.first_unclear], measure)
    everybody = len(known) + lost
    return (sum(known) + lost * measure.low) / everybody, (sum(known) + lost * measure.high) / everybody


def advice(results: list[CellResult]) -> str:
    """About the worst cell; nothing where none has many."""
    troubled = [result for result in results if has_many_unclear(result)]
    if not troubled:
        return ""
    worst = max(troubled, key=lambda result: result.unclear / result.replies)
    where = f" in cell {worst.cell.number}" if len(worst.plan.cells) > 1 else ""
    others = f", and many in {count(len(troubled) - 1, 'other cell')}" if len(troubled) > 1 else ""
    share = percent(worst.unclear / worst.replies)
    counted = f"{worst.unclear:,} of {worst.replies:,} replies{where} ({share})"
    sentences = [f"{counted} were finished but could not be read{others}.", _WHY]
    if span := bounds(worst):
        low, high = map(worst.measure.show, span)
        sentences.append(
            f"Had they been read, the mean of {worst.measure.label}{where} could be anywhere from {low} to {high}."
        )
    return " ".join(sentences)


def unclear_warning(results: list[CellResult]) -> list[str]:
    said = advice(results)
    return (
        [f"{said} To keep such replies and ask for the choice alone, run it with --set unclear=clarify."]
        if said
        else []
    )
