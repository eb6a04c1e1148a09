"""Exporting a run from any page: the questions, then the writing."""

import asyncio
from collections.abc import Sequence
from pathlib import Path

from labconsole.design.choice import Choice
from labconsole.runs.run import Run
from labconsole.tui.page import Page


async def export_run(page: Page, run: Run, include_intervened: bool, outcomes: Sequence[str] = ()) -> None:
    from labconsole.exchange.exports import FORMATS

    kinds = (
        {"html": "the full report, with figures and methods"}
        | FORMATS
        | {"svg": "the figures, in a folder", "png": "the same"}
    )
    form = await page.pick("Export", [Choice(name, about) for name, about in kinds.items()])
    if not form:
        return
    stem = f"labconsole-run-{run.id}" + ("-figures" if form in ("svg", "png") else f".{form}")
    typed = await page.ask("Save as", "An existing file is replaced." if Path(stem).exists() else "", stem)
    if typed:
        path = Path(typed).expanduser().absolute()
        page.notify("Writing…", timeout=1)
        run.database.flush()
        await asyncio.to_thread(_write, run.database.path, run.id, form, path, include_intervened, outcomes)
        page.notify(f"Wrote {path}", markup=False)


def _write(
    database: Path, run_id: int, form: str, path: Path, include_intervened: bool, outcomes: Sequence[str]
) -> None:
    """In a thread, with a connection of its own."""
    from labconsole.exchange import exports
    from labconsole.results.cell import cell_results
    from labconsole.runs.database import Database

    with Database(database, create=False) as own:
        run = Run(own, run_id)
        if form in exports.FORMATS:
            exports.export(run, form, path)
            return
        from labconsole.report import figures, html

        if form == "html":
            html.write_report(run, path, include_intervened, outcomes)
        else:
            figures.save_figures(cell_results(run, include_intervened, outcomes), path, form)
