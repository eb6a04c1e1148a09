"""Results go to standard output, and everything else to standard error."""

import sys
from collections.abc import Iterable, Sequence
from contextlib import suppress
from typing import TYPE_CHECKING

from labconsole.text import literal

if TYPE_CHECKING:
    from labconsole.runs.dataset import Dataset
    from labconsole.views.table import Table

_BRIEF = ("Summary", "Humans", "Strategies", "Punishment", "Study")


def tell(message: str) -> None:
    with suppress(OSError):  # The terminal may have gone; the run goes on.
        print(literal(message), file=sys.stderr, flush=True)


def print_json(value: object) -> None:
    import json

    print(json.dumps(value, indent=2, allow_nan=False))


def print_tables(tables: Iterable["Table"]) -> None:
    from rich.console import Console

    from labconsole.views.table import drawn

    console = Console(width=None if sys.stdout.isatty() else 120, highlight=False)
    for table in tables:
        with console.capture() as captured:
            console.print(drawn(table, console.width))
        print("\n".join(line.rstrip() for line in captured.get().splitlines()))


def print_results(
    data: "Dataset", as_json: bool, include_intervened: bool = False, brief: bool = False, outcomes: Sequence[str] = ()
) -> None:
    if as_json:
        from labconsole.report.summary import summary

        print_json(summary(data, include_intervened, outcomes))
        return
    from labconsole.report.sections import SECTIONS, headline, section
    from labconsole.results.cell import cell_results

    results = cell_results(data, include_intervened, outcomes)
    print(literal("\n".join([headline(data), *([] if brief else filter(None, [data.reason])), *data.notes])) + "\n")
    tables = (table for title in (_BRIEF if brief else SECTIONS) for table in section(title, results))
    if brief and data.plan.design.tournament:  # Its many cells would bury the standings.
        tables = (table for table in (*section("Tournament", results), *section("Summary", results)[:1]))
    print_tables(tables)
    if brief:
        print(f"More: labconsole report {data.id}")
