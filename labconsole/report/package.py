"""What a replication package holds."""

import csv
import io
import json
import platform
import re
from collections.abc import Callable
from importlib import metadata
from pathlib import Path
from typing import TextIO

import tomli_w

from labconsole import __version__, files
from labconsole.design.writing import resolved_toml
from labconsole.exchange import exports
from labconsole.exchange.codebook import codebook
from labconsole.exchange.packages import CONVERSATIONS, MANIFEST, write_package
from labconsole.report.html import report_page
from labconsole.report.sections import every_table
from labconsole.report.summary import summary
from labconsole.results.cell import cell_results
from labconsole.results.provenance import served_models
from labconsole.runs.run import Run
from labconsole.text import one_line
from labconsole.views.latex import latex_file

_ABOUT = {
    "report.html": "The findings, figures, methods and tables, and each cell's prompts as they were sent. Start here.",
    "data.csv": "One row for each decision and rejected reply. The statistics use the rows where `counted` is true.",
    "codebook.csv": "What each column of data.csv holds.",
    CONVERSATIONS: "One line for each subject, with every message that it was sent and every reply.",
    "preset.toml": "The whole design, with its seed and any personas. `labconsole run preset.toml` runs it again.",
    "prompts.toml": "The templates that each cell's prompts were made from.",
    "summary.json": "Every statistic, unrounded.",
    "tables.tex": "The report's tables, as LaTeX.",
    "versions.json": "The versions of labconsole, Python and the libraries, and the models that answered.",
    MANIFEST: "A SHA-256 checksum of each of these.",
}


def export_package(run: Run, path: Path, nicknames: bool = False) -> None:
    files.refuse_database(path)  # Before the slow drawing.
    parts = {
        "report.html": report_page(run),
        "data.csv": _written(exports.write_csv, run, nicknames),
        "codebook.csv": _written(_write_codebook, run, nicknames),
        CONVERSATIONS: _written(exports.WRITERS["jsonl"], run, nicknames),
        "prompts.toml": _templates(run),
        "summary.json": json.dumps(summary(run), indent=2, allow_nan=False) + "\n",
        "tables.tex": latex_file(every_table(cell_results(run))),
        "versions.json": json.dumps(_versions(run), indent=2) + "\n",
    }
    if run.plan.origin == "experiment" and not run.plan.imported:
        parts["preset.toml"] = resolved_toml(run.plan)
    write_package(path, {"README.txt": _readme(run, [*parts, MANIFEST])} | parts)


def _written(write: Callable[[Run, TextIO, bool], None], run: Run, nicknames: bool) -> str:
    out = io.StringIO()
    write(run, out, nicknames)
    return out.getvalue()


def _write_codebook(run: Run, out: TextIO, nicknames: bool) -> None:
    entries = (map(exports.inert, entry) for entry in codebook(run, nicknames))
    csv.writer(out, lineterminator="\n").writerows([("column", "meaning", "values"), *entries])


def _templates(run: Run) -> str:
    games = {name: {key: text for key, text in game.wording.items() if text} for name, game in run.plan.games.items()}
    cells = {f"{cell.number}. {run.plan.label(cell)}": cell.wording for cell in run.plan.cells if cell.wording}
    note = "# Under `cell` are the templates that take the place of the game's in that cell.\n\n"
    return note + tomli_w.dumps({"game": games, "cell": cells}, multiline_strings=True)


def _versions(run: Run) -> dict[str, object]:
    required = (re.split(r"[^\w.-]", line)[0] for line in metadata.requires("labconsole") or () if "extra" not in line)
    served: dict[str, list[str]] = {}
    for result in cell_results(run):
        served[result.who] = list(dict.fromkeys([*served.get(result.who, []), *served_models(result)]))
    return {
        "played_with": f"labconsole {run.plan.version}",
        "packed_with": f"labconsole {__version__}",
        "python": platform.python_version(),
        "system": f"{platform.system()} {platform.machine()}",
        "libraries": {name: metadata.version(name) for name in required},
        "models_as_served": served,
    }


def _readme(run: Run, names: list[str]) -> str:
    held = "\n".join(f"{name}\n    {about}" for name, about in _ABOUT.items() if name in names)
    choices = " --passed-only" if run.analysis.passed_only else ""
    if margin := run.analysis.margin:
        choices += f" --margin {margin.size * 100:g}%" if margin.of_the_range else f" --margin {margin.size:g}"
    again = "\nTo run it again asks the models anew, which may cost money and can give other replies.\n"
    return (
        f"{one_line(run.plan.title)}\n\nA replication package, made with labconsole {__version__}.\n\n{held}\n\n"
        "To work the results out again from the replies, without calling a model:\n\n"
        f"    labconsole import THIS-FILE.zip\n    labconsole report last{choices} --html report.html\n"
        f"{again if 'preset.toml' in names else ''}"
    )
