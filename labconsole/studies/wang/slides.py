"""A class's choices on their budget lines."""

from labconsole.design.plan import Cell
from labconsole.results.activities import Treatment
from labconsole.runs.record import Record
from labconsole.stats import ccei
from labconsole.studies.wang.panels import responding
from labconsole.studies.wang.rationality import arrays, scores_ccei
from labconsole.text import count, money
from labconsole.views.axes import Axis
from labconsole.views.slides.slide import BudgetLines, Slide


def _drawn(cell: Cell, records: list[Record], with_lines: bool = True) -> BudgetLines:
    points, moves = cell.parameters["points"], [move for record in records for move in record.moves]
    lines = [(move.given[0] * points, move.given[1] * points) for move in moves] if with_lines else []
    bundles = [(move.given[0] * move.value[0], move.given[1] * move.value[1]) for move in moves]
    return BudgetLines(lines, bundles, Axis(0, points * cell.stake, money))


def _axes(cell: Cell) -> str:
    first, second = cell.parameters["keys"]
    return f"Dollars for {first} across, and for {second} up."


def own_lines(cell: Cell, record: Record, tab: str = "Yours", title: str = "Your choices") -> Slide | None:
    if not record.moves or not any(outcome.name == ccei.NAME for outcome in cell.declared.outcomes):
        return None
    lead = responding(*arrays(record), cell.parameters["keys"][0])
    note = f"{_axes(cell)} Each line is a round, and its dot the choice."
    return Slide(tab, title, lead, _drawn(cell, [record]), [], note)


def choices(treatment: Treatment) -> list[Slide]:
    first = treatment.first
    values = ((subject.value(first.measure), subject.record) for subject in treatment.students)
    scored = sorted(((score, record) for score, record in values if score is not None), key=lambda pair: pair[0])
    if not scores_ccei(first) or not scored:
        return []
    everyone = _drawn(first.cell, [record for _, record in scored], with_lines=False)
    lead = f"These are the {len(everyone.chosen):,} choices of {count(len(scored), 'student')}."
    note = f"{_axes(first.cell)} A dot on the diagonal is the same sum for both, and one on an edge is all for one."
    ends = {"Most consistent": scored[-1]} | ({"Least consistent": scored[0]} if scored[0][0] < scored[-1][0] else {})
    examples = (
        own_lines(first.cell, record, tab, f"{tab}: a student with a CCEI of {score:.3f}")
        for tab, (score, record) in ends.items()
    )
    return [Slide("All choices", "The class's choices", lead, everyone, [], note), *filter(None, examples)]
