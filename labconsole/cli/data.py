"""Commands that write out what is stored: report, export and backup."""

import io
import sys
from pathlib import Path
from typing import Any

import click

from labconsole.cli import options
from labconsole.cli.output import print_results, tell
from labconsole.errors import UserError
from labconsole.text import count

_FORMATS = ("csv", "jsonl", "dta", "md", "toml")
_ALSO_KNOWN_AS = {"stata": "dta", "markdown": "md", "preset": "toml", "json": "jsonl", "txt": "csv"}


@click.command()
@click.argument("run")
@click.option("--html", type=options.OUTPUT_FILE, metavar="FILE", help="Write the full report, as one file.")
@click.option("--figures", type=options.PATH, metavar="FOLDER", help="Save each figure in this folder.")
@click.option("--figure-format", type=click.Choice(["svg", "png"]), default="svg", show_default=True)
@options.outcomes
@options.intervened
@options.database
@options.as_json
def report(
    run: str, html: Path | None, figures: Path | None, include_intervened: bool, as_json: bool, **flags: Any
) -> None:
    """Print a run's results. RUN is an id or `last`."""
    from labconsole.results.cell import cell_results
    from labconsole.runs.run import Run

    found = Run(options.open_database(flags), run)
    if html:
        from labconsole.report.html import write_report

        write_report(found, html, include_intervened, flags["outcomes"])
        tell(f"Wrote {html}")
    if figures:
        from labconsole.report.figures import save_figures

        written = save_figures(
            cell_results(found, include_intervened, flags["outcomes"]), figures, flags["figure_format"]
        )
        tell(f"Wrote {len(written)} figures in {figures}")
    print_results(found, as_json, include_intervened, outcomes=flags["outcomes"])


@click.command()
@click.argument("run")
@click.option(
    "--format",
    "form",
    metavar="FORMAT",
    help="csv, jsonl, dta (Stata), md or toml (the preset). By default from --out, else csv.",
)
@click.option("--out", type=options.OUTPUT_FILE, metavar="FILE", help="In place of standard output.")
@click.option("--nicknames", is_flag=True, help="Include a class's nicknames.")
@options.database
def export(run: str, form: str | None, out: Path | None, nicknames: bool, **flags: Any) -> None:
    """Write a run's data."""
    from labconsole import files
    from labconsole.errors import nearest
    from labconsole.exchange import exports
    from labconsole.runs.run import Run

    if out:
        files.refuse_database(out)
    form = (form or (out and out.suffix[1:]) or "csv").lower()
    form = _ALSO_KNOWN_AS.get(form, form)
    if form not in _FORMATS:
        raise UserError(f"There is no format '{form}'. {nearest(form, _FORMATS)}")
    database = options.open_database(flags)
    if out:
        exports.export(Run(database, run), form, out, nicknames)
        tell(f"Wrote {out}")
    elif form == "dta":
        raise UserError("A Stata file is binary. Name it with --out FILE.dta.")
    else:
        if isinstance(sys.stdout, io.TextIOWrapper):
            sys.stdout.reconfigure(encoding="utf-8")
        exports.WRITERS[form](Run(database, run), sys.stdout, nicknames)


@click.command()
@click.argument("file", type=options.OUTPUT_FILE)
@options.database
def backup(file: Path, **flags: Any) -> None:
    """Copy the database to one new file. This is safe while a run is going, and after a crash."""
    database = options.open_database(flags)
    database.copy_to(file)
    tell(f"Wrote {file}, with {count(len(database.runs()), 'run')}.")


COMMANDS = (report, export, backup)
