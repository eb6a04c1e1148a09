"""How play in a repeated game changes with the round and with what went before."""

from collections import defaultdict
from dataclasses import dataclass

from labconsole.games.payoff_models import PUBLISHED_FIRST_CONTRIBUTION
from labconsole.results.cell import CellResult
from labconsole.runs.record import Record
from labconsole.stats.sample import Sample


@dataclass(frozen=True)
class Point:
    label: str
    mean: float | None
    n: int
    human_mean: float | None = None
    human_n: int | None = None


def _point(label: str, values: list[float], humans: Sample | None) -> Point:
    return Point(label, Sample.of(values).mean, len(values), *((humans.mean, humans.n) if humans else ()))


def is_repeated(result: CellResult) -> bool:
    return result.cell.rounds > 1 and result.measure.kind in ("amount", "option")


def _own(result: CellResult, record: Record) -> dict[int, float]:
    return {move.round: result.measure.code(move.value) for move in record.moves if move.seat == result.cell.seat}


def by_round(result: CellResult) -> list[Point]:
    values: dict[int, list[float]] = defaultdict(list)
    for record in result.analysed if is_repeated(result) else ():
        for number, value in _own(result, record).items():
            values[number].append(value)
    if result.of_students and is_repeated(result) and result.sample.n:
        values[1] = result.sample.expanded().tolist()
    points = [
        _point(f"round {number}", values[number], result.human_table("first" if number == 1 else f"round {number}"))
        for number in sorted(values)
    ]
    tables = result.reference.tables
    if 1 in values and tables and not tables.registered and result.cell.rules_name == "public-goods":
        points[0] = Point(points[0].label, points[0].mean, points[0].n, PUBLISHED_FIRST_CONTRIBUTION)
    return points


def by_history(result: CellResult) -> list[Point]:
    """Each group of decisions, beside the humans who had the same history."""
    groups: dict[tuple[int, str, str], list[float]] = defaultdict(list)
    situations = {"matrix": _after_partner, "bomb": _after_bomb}.get(result.cell.rules_name)
    for record in result.analysed if situations and is_repeated(result) else ():
        own = _own(result, record)
        for number in (number for number in own if number >= max(2, result.fork_round)):
            assert situations
            for group in situations(result, record, own, number):
                groups[group].append(own[number])
    return [
        _point(label, groups[rank, label, table], result.human_table(table)) for rank, label, table in sorted(groups)
    ]


def _after_partner(
    result: CellResult, record: Record, own: dict[int, float], number: int
) -> list[tuple[int, str, str]]:
    met = next((m.value for m in record.moves if m.round == number - 1 and m.seat != result.cell.seat), None)
    if met is None or number - 1 not in own:
        return []
    names = result.measure.options[::-1]
    theirs, mine = int(result.measure.code(met)), int(own[number - 1])
    groups = [(0, f"after their {names[theirs]}", "")]
    if number == 2:
        groups.append((1, f"round 2, after their {names[theirs]}", f"after {theirs}"))
        groups.append((2, f"round 2, after own {names[mine]} and their {names[theirs]}", f"after {mine} {theirs}"))
    return groups


def _after_bomb(result: CellResult, record: Record, own: dict[int, float], number: int) -> list[tuple[int, str, str]]:
    history = [paid.note for paid in record.paid if paid.round < number]
    if len(history) != number - 1:
        return []
    groups = [(0, "after a bomb" if history[-1] == "bomb" else "after no bomb", f"after {history[-1]}")]
    if number <= 3:
        groups.append((number, f"round {number}, after {', '.join(history)}", f"history {'-'.join(history)}"))
    return groups
