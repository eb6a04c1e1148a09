"""Tables about a run that has not happened yet."""

from collections.abc import Callable

from labconsole import text
from labconsole.design.cautions import cautions
from labconsole.design.conditions import PRESENTATION
from labconsole.design.plan import Plan, described
from labconsole.models import prices
from labconsole.models.settings import fields_sent, in_words
from labconsole.results.estimates import Estimate, Range
from labconsole.views.table import Table


def cells_table(plan: Plan) -> Table:
    rows = [[str(c.number), c.who, c.game, c.variant, f"{c.target:,}"] for c in plan.cells]
    every = [plan.conditions(cell) for cell in plan.cells]
    shared = {key: value for key, value in every[0].items() if all(c.get(key, value) == value for c in every)}
    shown = described(shared)
    total = (
        f"{text.count(len(rows), 'cell')}, "
        f"{text.count(sum(c.target for c in plan.cells), 'subject')}, seed {plan.seed}."
    )
    notes = [total, f"Wherever they apply: {shown}.", *variants_in_words(plan)]
    if people := plan.design.people:
        notes.append(f"The personas have {text.count(len(people), 'row')}, and the columns {text.listed(people[0])}.")
    notes += [
        f"The preset of {label} sends {in_words(sent)}."
        for label, endpoint in plan.endpoints.items()
        if (sent := fields_sent(endpoint, {}))
    ]
    notes += [f"Warning: {caution}" for caution in cautions(plan)]
    return Table(plan.title, ["cell", "model", "game", "conditions", "n"], rows, notes)


def variants_in_words(plan: Plan) -> list[str]:
    """Which changes --robustness makes in each game. One that no prompt would show is not made."""
    games: dict[tuple[int, str], list[str]] = {}
    for game in plan.games if plan.design.robustness else ():
        shown = [{k: v for k, v in c.changes.items() if k in PRESENTATION} for c in plan.cells if c.game == game]
        keys = [key for key in PRESENTATION if any(key in each for each in shown)]
        games.setdefault((len(set(map(described, shown))), text.listed(keys or ["nothing"])), []).append(game)
    return [
        f"Each cell of {text.listed(names)} is run in {text.count(number, 'variant')}, which cross {keys}."
        for (number, keys), names in games.items()
    ]


def estimate_in_words(plan: Plan, estimate: Estimate) -> str:
    subjects = text.count(sum(cell.target for cell in plan.cells), "subject")
    cost = "an unknown cost" if estimate.cost is None else f"a cost of roughly {span(estimate.cost, text.cost)}"
    if estimate.cost and not estimate.cost[1]:
        cost = "no cost"
    requests = text.count(round(estimate.requests[1]), "request")
    return f"To run: {subjects} in {text.count(len(plan.cells), 'cell')}, about {requests}, at {cost}."


def span(bounds: Range | None, show: Callable[[float], str]) -> str:
    return "unknown" if bounds is None else " to ".join(dict.fromkeys(map(show, bounds)))


def estimate_table(plan: Plan, estimate: Estimate) -> Table:
    rows = [
        ["requests", span(estimate.requests, lambda number: f"{number:,.0f}")],
        ["tokens", span(estimate.tokens, text.compact)],
        ["time", span(estimate.seconds, text.duration)],
        ["cost", span(estimate.cost, text.cost)],
    ]
    notes = [estimate.basis]
    for label, endpoint in plan.endpoints.items():
        rates = prices.per_million(endpoint)
        if label in estimate.billed:
            notes.append(f"{label}: at the cost that its server stated in the pilot.")
        elif rates is None and estimate.cost is None:
            notes.append(f"{label}: price unknown; give price_in and price_out in a model preset.")
        elif rates and any(rates):
            notes.append(f"{label}: {text.rates(rates)} per million tokens, {prices.source(endpoint)}.")
    return Table("What it will take", ["", "estimate"], rows, notes)
