"""Choosing which outcome a run's cells are compared on."""

from labconsole.design.choice import Choice
from labconsole.results.cell import cell_results
from labconsole.runs.dataset import Dataset
from labconsole.tui.page import Page

USUAL = "usual"


async def choose_outcome(page: Page, data: Dataset, current: str) -> str | None:
    """Empty for the game's usual ones, and None if the dialog was closed."""
    results = cell_results(data)
    labels: dict[str, dict[str, None]] = {USUAL: {m.label: None for result in results for m in result.compared}}
    for measure in (measure for result in results for measure in result.outcomes.all()):
        labels.setdefault(measure.name, {})[measure.label] = None
    choices = [Choice(name, "; ".join(own)) for name, own in labels.items()]
    repeats = any(result.outcomes.main and result.outcomes.horizon.repeats for result in results)
    about = "Pick one, or type some rounds, as in round:3 or mean:2-5." if repeats else ""
    chosen = await page.pick("Compare cells on", choices, current or USUAL, typed=repeats, about=about)
    if chosen is None:
        return None
    if chosen == USUAL:
        return ""
    cell_results(data, outcomes=[chosen])  # Refuses a name that no cell has.
    return chosen
