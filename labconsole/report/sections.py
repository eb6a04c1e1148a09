"""Every table of a run's results, grouped as the console's tabs and the report's sections are."""

from collections.abc import Callable

from labconsole import text
from labconsole.results.cell import CellResult
from labconsole.runs.run import Dataset
from labconsole.studies.sreedhar.tables import study_tables
from labconsole.views import cell_tables, comparison_tables
from labconsole.views.plan_tables import tactics_table
from labconsole.views.spending import spent
from labconsole.views.table import Table

Builder = Callable[[list[CellResult]], list[Table]]


def _tactics(results: list[CellResult]) -> list[Table]:
    return [tactics_table(results[0].plan)] if results and results[0].plan.origin == "experiment" else []


SECTIONS: dict[str, tuple[Builder, ...]] = {
    "Summary": (
        cell_tables.class_activities,
        cell_tables.overview,
        cell_tables.branches,
        cell_tables.blind_match,
        cell_tables.replies,
        cell_tables.requests,
    ),
    "Humans": (cell_tables.turing, cell_tables.consistency, cell_tables.personality),
    "Differences": (comparison_tables.differences,),
    "Preferences": (comparison_tables.across_games,),
    "Rounds": (cell_tables.over_time,),
    "Study": (study_tables,),
    "Design": (_tactics,),
}


def section(title: str, results: list[CellResult]) -> list[Table]:
    return [table for build in SECTIONS[title] for table in build(results)]


def headline(data: Dataset) -> str:
    parts = [f"Run {data.id}: {data.plan.title}", data.status] if data.id else [data.plan.title]
    if data.usage:
        answered = text.count(data.total.requests, "answered request" if data.total.failed else "request")
        parts += [answered, *spent(data)]
    return " · ".join(parts)
