"""Every cell of a run on one screen: its progress, and its estimate with an interval, beside the people."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from itertools import groupby

from rich.cells import cell_len, set_cell_size
from rich.style import Style
from rich.text import Text

from labconsole.design.plan import Cell, spelled
from labconsole.results.cell import CellResult
from labconsole.results.measure import Measure
from labconsole.runs.dataset import Dataset
from labconsole.text import capitalised, one_line, percent
from labconsole.views.axes import around
from labconsole.views.bar_charts import interval, meter
from labconsole.views.ink import PEOPLE, TROUBLE, ink_of
from labconsole.views.scene import short_name
from labconsole.views.sentences import shown, tick

_MEAN, _N, _INVALID = 10, 5, 8
GROUP_ROWS = 4
"""Lines that a group takes besides its cells: a heading, the people and the ruler."""


@dataclass(frozen=True)
class Row:
    cell: Cell
    outcome: str
    heading: str


def rows_of(data: Dataset, chosen: Sequence[str] = ()) -> list[Row]:
    """A row for each cell and compared outcome, with those that share a scale together."""
    groups: dict[str, list[Row]] = {}
    several_games = len({cell.game for cell in data.plan.cells}) > 1
    for cell in data.plan.cells:
        result = CellResult(data.for_cell(cell), cell, records=[], chosen=chosen)
        for measure in result.compared:
            heading = f"{cell.game}: {measure.spoken}" if several_games else capitalised(measure.spoken)
            groups.setdefault(heading, []).append(Row(cell, measure.name, heading))
    games = list(dict.fromkeys(cell.game for cell in data.plan.cells))
    return [row for rows in sorted(groups.values(), key=lambda rows: games.index(rows[0].cell.game)) for row in rows]


def label_of(result: CellResult, brief: bool = False) -> str:
    """The group's heading has the game. A `brief` one gives the conditions' values without their names."""
    plan, cell = result.plan, result.cell
    variant = cell.variant
    values = ", ".join(_briefly(key, value) for key, value in cell.changes.items())
    if brief and len(values) > len("off"):
        variant = values
    if any(other.model != cell.model for other in plan.cells):
        return f"{cell.model} · {variant}" if cell.changes else cell.model
    return variant


def _briefly(key: str, value: object) -> str:
    """A switch keeps its name, without which "on" says nothing."""
    return f"{key}={value}" if value in ("on", "off") else spelled(key, value)


def _fitted(result: CellResult, width: int, brief: bool) -> str:
    """Cells tend to differ at the end of their names, so a long one loses its middle."""
    label = one_line(label_of(result, brief))
    if len(label) > width:
        label = f"{label[: width // 3]}…{label[len(label) - (width - width // 3 - 1) :]}"
    return set_cell_size(label, width)


@dataclass(frozen=True)
class _Estimate:
    index: int
    result: CellResult
    measure: Measure
    mean: float | None
    bounds: tuple[float, float] | None
    people: tuple[float, str] | None


def _estimate(index: int, result: CellResult, outcome: str, with_interval: bool) -> _Estimate:
    measure = result.outcomes.named(outcome) or result.measure
    theirs, humans = result.human_mean(measure), result.humans_for(measure)
    who = ", ".join(filter(None, (f"{humans.n:,} people" if humans else "people", result.humans_when(measure))))
    people = None if theirs is None else (theirs, who)
    bounds = result.interval_of(measure) if with_interval else None
    return _Estimate(index, result, measure, result.sample_of(measure).mean, bounds, people)


@dataclass(frozen=True)
class _Columns:
    label: int
    progress: int
    count: int
    plot: int
    brief: bool

    @property
    def before_plot(self) -> int:
        return 2 + self.label + 1 + self.progress + self.count + 2


def overview_lines(
    rows: list[tuple[int, Row, CellResult]], cursor: int, width: int, spaced: bool, with_intervals: bool
) -> list[Text]:
    """`rows` are those in view, each with its place among all."""
    count = 2 + 2 * max(len(f"{row.cell.target:,}") for _, row, _ in rows)
    longest = max(14, *(cell_len(label_of(result)) for _, _, result in rows))
    label, progress = min(longest, width * 3 // 10), min(20, width // 14)
    plot = max(8, width - 5 - label - progress - count - _MEAN - _N - _INVALID)
    columns = _Columns(label, progress, count, plot, brief=longest > label)
    legend = "● mean, with its 95% interval" if columns.plot > 30 else "95% interval"
    heading = f"  {'cell':<{label}} {'done':<{progress + count}}  {legend:<{columns.plot}}"
    lines = [Text(f"{heading}{'mean':>{_MEAN}}{'n':>{_N}}{'invalid':>{_INVALID}}", "dim")]
    for title, group in groupby(rows, key=lambda each: each[1].heading):
        estimates = [_estimate(index, result, row.outcome, with_intervals) for index, row, result in group]
        rescaled = ", divided by the stake" if any(each.measure.rescaling for each in estimates) else ""
        lines += [Text(one_line(title + rescaled, width), "bold"), *_group(estimates, columns, cursor, spaced)]
    return lines


def _group(estimates: list[_Estimate], columns: _Columns, cursor: int, spaced: bool) -> list[Text]:
    measure = estimates[0].measure
    values = [value for each in estimates for value in (each.mean, *(each.bounds or ())) if value is not None]
    values += [each.people[0] for each in estimates if each.people]
    possible = min(each.measure.low for each in estimates), max(each.measure.high for each in estimates)
    values = values if any(each.mean is not None for each in estimates) else []
    axis, gap = around(values, possible, partial(tick, measure)), [Text()] if spaced else []
    lines: list[Text] = []
    for people, alike in groupby(estimates, key=lambda each: each.people):
        for each in alike:
            plot = interval(each.mean, each.bounds, axis, columns.plot, ink_of(short_name(each.result)))
            lines += [_cell_line(each, plot, columns, each.index == cursor), *gap]
        if people:
            name = (f"  {one_line(people[1], columns.before_plot - 2)}".ljust(columns.before_plot), PEOPLE)
            mean = (shown(measure, people[0]).rjust(_MEAN), PEOPLE)
            lines.append(Text.assemble(name, interval(people[0], None, axis, columns.plot, PEOPLE), mean))
    return [*lines, *(Text(" " * columns.before_plot) + line for line in axis.ruler(columns.plot))]


def _cell_line(estimate: _Estimate, plot: Text, columns: _Columns, chosen: bool) -> Text:
    result = estimate.result
    label = _fitted(result, columns.label, columns.brief)
    name = Text.assemble("▶ " if chosen else "  ", label, style="bold reverse" if chosen else "")
    line = Text.assemble(
        name,
        " ",
        meter(result.valid / result.cell.target, columns.progress),
        f"{result.valid:,}/{result.cell.target:,}".rjust(columns.count) + "  ",
        plot,
        (shown(estimate.measure, estimate.mean).rjust(_MEAN), "bold"),
        f"{result.sample_of(estimate.measure).n:,}".rjust(_N),
        (percent(result.invalid_share).rjust(_INVALID), TROUBLE if result.invalid else "dim"),
    )
    line.stylize(Style(meta={"row": estimate.index}))
    return line
