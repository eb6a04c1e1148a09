"""Tables about a run that has not happened yet."""

from collections.abc import Callable

from labconsole import text
from labconsole.design.plan import Plan
from labconsole.results.budgeting import Budget, Range
from labconsole.results.tactics import tactics
from labconsole.views.table import Table


def cells_table(plan: Plan) -> Table:
    rows = [
        [str(c.number), c.model + " (simulated)" * (c.kind == "simulated"), c.game, c.variant, f"{c.target:,}"]
        for c in plan.cells
    ]
    first = plan.cells[0].conditions
    shared = {
        key: value for key, value in first.items() if all(c.conditions.get(key, value) == value for c in plan.cells)
    }
    shown = ", ".join(f"{key}={'default' if value is None else value}" for key, value in shared.items())
    total = (
        f"{text.count(len(rows), 'cell')}, "
        f"{text.count(sum(c.target for c in plan.cells), 'subject')}, seed {plan.seed}."
    )
    return Table(
        plan.title, ["cell", "model", "game", "conditions", "n"], rows, [total, f"Wherever they apply: {shown}."]
    )


def tactics_table(plan: Plan) -> Table:
    rows = [[f"{t.number}. {t.name}", "✓ follows" if t.followed else "✗ departs", t.detail] for t in tactics(plan)]
    return Table("Wang et al.'s eight tactics", ["tactic", "this design", "detail"], rows)


def span(bounds: Range | None, show: Callable[[float], str]) -> str:
    return "unknown" if bounds is None else " to ".join(dict.fromkeys(map(show, bounds)))


def budget_table(plan: Plan, budget: Budget) -> Table:
    rows = [
        ["requests", span(budget.requests, lambda number: f"{number:,.0f}")],
        ["tokens", span(budget.tokens, text.compact)],
        ["time", span(budget.seconds, text.duration)],
        ["cost", span(budget.cost, text.cost)],
    ]
    prices = [
        f"{label}: price unknown; give price_in and price_out in a model preset."
        if e.cost(0, 0) is None
        else (
            f"{label}: ${e.price_in:g} in and ${e.price_out:g} out per million tokens, "
            f"as of {e.price_date or 'an unstated date'}."
        )
        for label, e in plan.endpoints.items()
        if e.cost(1, 1) != 0
    ]
    return Table("What it will take", ["", "estimate"], rows, [budget.basis, *prices])
