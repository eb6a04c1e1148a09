"""Commands that read and write data: report, export, backup, analyze, import and humans."""

import io
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from labconsole.cli import options
from labconsole.cli.output import print_results, print_tables, tell
from labconsole.errors import UserError
from labconsole.text import count

if TYPE_CHECKING:
    from labconsole.runs.dataset import Dataset

_FORMATS = ("csv", "jsonl", "dta", "md", "toml")
_ALSO_KNOWN_AS = {"stata": "dta", "markdown": "md", "preset": "toml", "json": "jsonl", "txt": "csv"}
game_option = click.option("--game", required=True, metavar="GAME", help="The game that was played.")
intervened_option = click.option("--include-intervened", is_flag=True, help="Count subjects that you intervened in.")
outcome_option = click.option(
    "--outcome",
    "outcomes",
    multiple=True,
    metavar="O",
    help="What to compare: first, mean, last, payoff, round:3, mean:2-5, or one of the game's own. Can be repeated.",
)


@click.command()
@click.argument("run")
@click.option("--html", type=options.OUTPUT_FILE, metavar="FILE", help="Write the full report, as one file.")
@click.option("--figures", type=options.PATH, metavar="FOLDER", help="Save each figure in this folder.")
@click.option("--figure-format", type=click.Choice(["svg", "png"]), default="svg", show_default=True)
@outcome_option
@intervened_option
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
    found = Run(options.open_database(flags), run)
    if out:
        exports.export(found, form, out, nicknames)
        tell(f"Wrote {out}")
    elif form == "dta":
        raise UserError("A Stata file is binary. Name it with --out FILE.dta.")
    else:
        if isinstance(sys.stdout, io.TextIOWrapper):
            sys.stdout.reconfigure(encoding="utf-8")
        exports.WRITERS[form](found, sys.stdout, nicknames)


@click.command()
@click.argument("file", type=options.OUTPUT_FILE)
@options.database
def backup(file: Path, **flags: Any) -> None:
    """Copy the database to one new file. This is safe while a run is going, and after a crash."""
    database = options.open_database(flags)
    database.copy_to(file)
    tell(f"Wrote {file}, with {count(len(database.runs()), 'run')}.")


def _table(file: Path, game: str, flags: options.Flags) -> "Dataset":
    from labconsole.design.overrides import parse_settings
    from labconsole.exchange.choices import read_choices

    return read_choices(file, game, options.load_catalog(), parse_settings(list(flags["settings"])))


@click.command()
@click.argument("file", type=options.PATH)
@game_option
@options.settings
@outcome_option
@intervened_option
@options.database
@options.as_json
def analyze(file: Path, game: str, include_intervened: bool, as_json: bool, **flags: Any) -> None:
    """Summarise a table of choices made elsewhere (.csv, .tsv or .xlsx)."""
    data = _table(file, game, flags)
    if as_json:
        for note in data.notes:
            tell(note)
    print_results(data, as_json, include_intervened, outcomes=flags["outcomes"])


@click.command("import")
@click.argument("file", type=options.PATH)
@game_option
@click.option("--model", default="", metavar="NAME", help="What to call the model, if the file does not say.")
@options.settings
@options.database
@options.as_json
def import_(file: Path, game: str, model: str, as_json: bool, **flags: Any) -> None:
    """Store conversations held elsewhere as a run."""
    from labconsole.design.overrides import parse_settings
    from labconsole.exchange.importing import import_chats

    settings = parse_settings(list(flags["settings"]))
    run = import_chats(options.open_database(flags, create=True), file, game, options.load_catalog(), settings, model)
    if as_json:
        for note in run.notes:
            tell(note)
    print_results(run, as_json, brief=True)


@click.group(invoke_without_command=True)
@click.pass_context
def humans(context: click.Context) -> None:
    """List the human baselines, register your own, or rebuild the bundled ones."""
    if context.invoked_subcommand is None:
        context.invoke(list_humans)


@humans.command("list")
def list_humans() -> None:
    """Who each game is compared with."""
    from labconsole.design.plan import described
    from labconsole.humans.baselines import bundled, registered, telling_apart
    from labconsole.views.table import Table

    rows = []
    for game in options.load_catalog().games:
        own = registered(game)
        found = [*own, *(each for each in bundled(game) if all(each.differs_from(o.parameters) for o in own))]
        for each in found:
            telling = {key: each.parameters.get(key) for key in telling_apart(found)}
            who = f"{each.who} (yours)" if each.registered else each.who
            rows.append([f"{game} {described(telling)}".strip(), f"{each.n:,}", who, each.source, each.licence])
    print_tables([Table("Human baselines", ["game", "n", "who", "source", "licence"], rows)])


@humans.command()
@click.argument("file", type=options.PATH, required=False)
@game_option
@click.option("--run", metavar="RUN", help="A class, in place of FILE.")
@click.option("--who", default="participants of your own", help="Who they were, in a few words.")
@click.option("--treatment", default="", help="The one to use, where the table has several.")
@options.settings
@options.database
def register(file: Path | None, game: str, run: str | None, who: str, treatment: str, **flags: Any) -> None:
    """Make a table, or a class, the human baseline for a game."""
    from labconsole.exchange.registering import register_humans
    from labconsole.runs.run import Run

    if (file is None) == (run is None):
        raise UserError("Give either a FILE or --run RUN.")
    data = _table(file, game, flags) if file else Run(options.open_database(flags), run or "")
    path, people = register_humans(data, game, who, file.name if file else f"run {data.id}", treatment)
    compared = f"{game} is now compared with {count(people, 'person', 'people')} ({path})."
    for note in (*data.notes, f"{compared} Undo: labconsole humans unregister {game}"):
        tell(note)


@humans.command()
@click.argument("game")
def unregister(game: str) -> None:
    """Go back to the bundled baseline."""
    from labconsole.humans import baselines

    options.load_catalog().game(game)
    baselines.unregister(game)
    tell(f"Your table for {game} is no longer used.")


@humans.command()
@click.argument("raw", type=options.PATH)
@click.option("--out", type=options.PATH, default=Path("human_data"), show_default=True)
def rebuild(raw: Path, out: Path) -> None:
    """Compute the bundled tables from the public files in the folder RAW."""
    from labconsole.studies import human_tables as rebuilding

    tell(f"Wrote {len(rebuilding.rebuild(raw, out))} files in {out}")


COMMANDS = (report, export, backup, analyze, import_, humans)
