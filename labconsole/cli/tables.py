"""Commands that read a table of choices: analyze and humans."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from labconsole.cli import options
from labconsole.cli.output import print_results, print_tables, tell
from labconsole.errors import UserError
from labconsole.text import count

if TYPE_CHECKING:
    from labconsole.runs.dataset import Dataset


_columns = click.option(
    "--column",
    "columns",
    multiple=True,
    metavar="ROLE=NAME",
    help="The column, by header or number, that holds the value, subject, round, treatment or another role.",
)
_where = click.option("--where", multiple=True, metavar="NAME=VALUE", help="Keep only the rows that have this value.")


def _table(file: Path, game: str, flags: options.Flags) -> "Dataset":
    from labconsole.design.overrides import parse_settings
    from labconsole.exchange.tables.choices import read_choices
    from labconsole.exchange.tables.selection import Selection

    selection = Selection.from_flags(flags["columns"], flags["where"])
    return read_choices(file, game, options.load_catalog(), parse_settings(list(flags["settings"])), selection)


@click.command()
@click.argument("file", type=options.PATH)
@options.game
@_columns
@_where
@options.settings
@options.outcomes
@options.intervened
@options.database
@options.as_json
def analyze(file: Path, game: str, include_intervened: bool, as_json: bool, **flags: Any) -> None:
    """Summarise a table of choices made elsewhere (text, Excel, Stata, oTree, z-Tree or Qualtrics)."""
    data = _table(file, game, flags)
    if as_json:
        for note in data.notes:
            tell(note)
    print_results(data, as_json, include_intervened, outcomes=flags["outcomes"])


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
@options.game
@click.option("--run", metavar="RUN", help="A class, in place of FILE.")
@click.option("--who", default="participants of your own", help="Who they were, in a few words.")
@click.option("--treatment", default="", help="The one to use, where the table has several.")
@_columns
@_where
@options.settings
@options.database
def register(file: Path | None, game: str, run: str | None, who: str, treatment: str, **flags: Any) -> None:
    """Make a table, or a class, the human baseline for a game."""
    from labconsole.exchange.tables.registering import register_humans
    from labconsole.runs.run import Run

    if (file is None) == (run is None):
        raise UserError("Give either a FILE or --run RUN.")
    if run and (flags["columns"] or flags["where"]):
        raise UserError("--column and --where are for a FILE. Leave them out with --run.")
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


COMMANDS = (analyze, humans)
