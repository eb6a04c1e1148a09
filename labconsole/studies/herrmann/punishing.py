"""Points given, by how the member's contribution compares with the giver's own."""

import math
from dataclasses import asdict, dataclass

from labconsole.results.cell import CellResult
from labconsole.stats.sample import Sample
from labconsole.text import money

_HUMANS_ENDOWMENT = 20


@dataclass(frozen=True)
class Group:
    label: str
    mean: float | None
    """Points for each member, counting those given none."""
    n: int
    """Decisions, and not subjects."""
    share: float | None
    """Of the members, who were given any."""
    human_mean: float | None
    human_n: int | None


def _bands(endowment: float) -> list[tuple[str, float, float]]:
    """Each label with its gaps, both ends included, as shares of the endowment. The first two split them all."""
    half, step = money(endowment / 2), 1e-9
    return [
        ("gave less", -math.inf, -step),
        ("gave as much or more", 0, math.inf),
        (f"over {half} less", -math.inf, -0.5 - step),
        (f"up to {half} less", -0.5, -step),
        ("the same", 0, 0),
        (f"up to {half} more", step, 0.5),
        (f"over {half} more", 0.5 + step, math.inf),
    ]


def _decisions(result: CellResult) -> list[tuple[float, float]]:
    """(how much more the member gave, as a share of the endowment; the points)."""
    endowment, found = result.cell.parameters["endowment"] * result.cell.stake, []
    for subject in result.subjects:
        own = {move.round: move.value for move in subject.moves("contribute")}
        for move in subject.moves("punish"):
            if move.round in own and move.round >= result.fork_round and move.given is not None:
                found.append((round((move.given - own[move.round]) / endowment, 9), move.value))
    return found


def _humans(result: CellResult, low: float, high: float) -> Sample:
    gaps = (gap for gap in range(-_HUMANS_ENDOWMENT, _HUMANS_ENDOWMENT + 1) if low <= gap / _HUMANS_ENDOWMENT <= high)
    tables = (result.human_table(f"gap {gap}") for gap in gaps if result.fork_round == 1)
    counts: dict[float, int] = {}
    for points, people in (row for table in tables if table for row in table.table()):
        counts[points] = counts.get(points, 0) + people
    return Sample.from_table(counts.items())


def can_punish(result: CellResult) -> bool:
    return result.cell.declared.has("targets")


def groups(result: CellResult) -> list[Group]:
    """Empty where nobody can punish."""
    if not can_punish(result):
        return []
    decisions, found = _decisions(result), []
    for label, low, high in _bands(result.cell.parameters["endowment"]):
        own = [points for gap, points in decisions if low <= gap <= high]
        humans, share = _humans(result, low, high), Sample.of(points > 0 for points in own).mean
        found.append(Group(label, Sample.of(own).mean, len(own), share, humans.mean, humans.n or None))
    return found


def cell_fields(result: CellResult) -> dict[str, object]:
    found = groups(result)
    return {"punishment": [asdict(group) for group in found]} if found else {}
