"""Which humans a cell can be compared with."""

from dataclasses import dataclass

from labconsole.design.plan import DOUBTED, Cell, Plan
from labconsole.games.presentation import DOLLARS
from labconsole.humans.baselines import Baseline, bundled, nearest_of, registered
from labconsole.results.measure import Measure
from labconsole.runs.dataset import Dataset


@dataclass(frozen=True)
class Reference:
    """The human data for a cell, or the reason that there is none."""

    name: str = ""
    tables: Baseline | None = None
    caveats: tuple[str, ...] = ()
    missing: str = ""


def _comes_from(tables: Baseline, data: Dataset | None) -> bool:
    if data is None or data.plan.origin != "class":
        return False
    return tables.began == data.began if tables.began else tables.source == f"run {data.id}"


def reference_of(plan: Plan, cell: Cell, leading: Measure, data: Dataset | None = None) -> Reference:
    """A class that was made a baseline, given as `data`, is not compared with itself."""

    def registered_by_others(game: str) -> list[Baseline]:
        return [tables for tables in registered(game) if not _comes_from(tables, data)]

    live = cell.declared.has("live")
    name = (plan.games[cell.game].humans or {}).get(cell.seat, "")
    if not live and registered_by_others(cell.game):
        name = cell.game
    tables = nearest_of([*registered_by_others(name), *bundled(name)], cell.settings)
    if tables is None:
        lacking = "a second mover" if live and plan.games[cell.game].humans else "this game"
        return Reference(missing=f"There is no human data for {lacking}.")
    if cell.declared.has(DOUBTED):
        return Reference(missing=f"No human baseline: {cell.declared.no_humans}.")
    if cell.is_twin:
        return Reference(missing="No human baseline for the twin: the humans played with the usual payoffs.")
    if key := tables.differs_from(cell.settings):
        return Reference(name, missing=f"No human baseline: the humans played with another `{key}`.")
    if cell.declared.no_humans:
        return Reference(name, missing=f"No human baseline: {cell.declared.no_humans}.")
    if tables.mean(leading.humans) is None:
        if tables.mixtures:
            return Reference(name, tables, missing=f"No human baseline for {leading.when}.")
        if leading.humans.startswith("round"):
            return Reference(
                name, tables, missing=f"No human baseline: there is none for {cell.horizon.rounds} rounds."
            )
        return Reference(missing="There is no human data for this game.")
    caveats = list(tables.caveats)
    if live:
        caveats.insert(0, "The first move is compared with humans who played a one-shot game.")
    if tables.rounds and cell.horizon.rounds != tables.rounds:
        caveats.insert(
            0,
            f"The humans played {tables.rounds} rounds, and not {cell.horizon.rounds}. A round is beside their "
            f"round of that number, and an outcome of the whole match beside their {tables.rounds}.",
        )
    if cell.conditions.get("chat") and not tables.parameters.get("chat"):
        caveats.insert(0, "The humans could not talk to each other.")
    if cell.money_unit != DOLLARS:
        caveats.insert(0, f"Sums that were stated in {cell.money_unit} are shown as dollars.")
    if leading.stake != 1:
        caveats.insert(0, f"Amounts are rescaled by 1/{leading.stake:g}, the stake, before they are compared.")
    return Reference(name, tables, tuple(caveats))
