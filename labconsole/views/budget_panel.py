"""The line that a person is choosing a point on."""

from labconsole.games.spaces import Allocation, Value
from labconsole.games.turn import Turn
from labconsole.text import cents, money
from labconsole.views.axes import Axis, round_step
from labconsole.views.ink import YOU
from labconsole.views.line_charts import budget_line
from labconsole.views.panel import Panel


def choosing_on_a_line(turn: Turn, points: Value) -> Panel | None:
    """Until the person has moved it, the point is hollow and is no choice."""
    space, returns = turn.question.space, turn.question.given
    if not isinstance(space, Allocation) or not returns:
        return None
    ends = (space.total * returns[0], space.total * returns[1])
    split = points or (space.total / 2, space.total / 2)
    bundle = (split[0] * returns[0], split[1] * returns[1])
    axis = Axis(0, max(space.total * turn.table.stake, round_step(max(ends))), money)
    first, second = space.accounts
    lead = (
        f"{first} pays {cents(bundle[0])}, and {second} {cents(bundle[1])}."
        if points
        else "Move the point along the line."
    )
    chart = budget_line(ends, [], bundle, "●" if points else "○", axis, YOU)
    return Panel(f"Your line: {first} across, {second} up", lead, chart)
