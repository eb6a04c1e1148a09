"""The full report: one HTML file that needs nothing else and runs no script."""

import base64
from collections.abc import Sequence
from pathlib import Path

import jinja2

from labconsole import files
from labconsole.report.figures import draw
from labconsole.report.methods import methods
from labconsole.report.sections import SECTIONS, headline, section
from labconsole.results.cell import CellResult, cell_results
from labconsole.runs.events import Prompt
from labconsole.runs.run import Run
from labconsole.text import literal
from labconsole.views.cell_tables import name


def _prompts(run: Run, result: CellResult) -> list[tuple[str, str]]:
    """What the cell's first subject was really sent."""
    record = next(iter(result.analysed or result.records), None)
    if record is None:
        return []
    sent = []
    for event in run.events(result.cell.number, record.subject):
        if isinstance(event, Prompt):
            sent += [(f"System, to {event.seat}", event.system)] if event.system else []
            sent.append((f"User, to {event.seat}", event.text))
    return sent


def write_report(run: Run, path: Path, include_intervened: bool = False, outcomes: Sequence[str] = ()) -> None:
    files.refuse_database(path)  # Before the slow drawing.
    results = cell_results(run, include_intervened, outcomes)
    figures = [(figure, base64.b64encode(figure.image).decode()) for figure in draw(results)]
    sections = [
        (
            title,
            [f for f in figures if f[0].section == title],
            [t for t in section(title, results) if not t.only_in_text],
        )
        for title in SECTIONS
    ]
    environment = jinja2.Environment(
        autoescape=True, finalize=lambda value: literal(value) if type(value) is str else value
    )
    page = environment.from_string(Path(__file__).with_name("report.html").read_text(encoding="utf-8")).render(
        run=run,
        headline=headline(run),
        methods=methods(run, results),
        sections=[entry for entry in sections if entry[1] or entry[2]],
        prompts=[(name(result), _prompts(run, result)) for result in results],
    )
    with files.replacing(path) as draft:
        draft.write_text(page, encoding="utf-8")
