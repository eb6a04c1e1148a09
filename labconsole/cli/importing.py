"""The command that stores conversations held elsewhere."""

from pathlib import Path
from typing import Any

import click

from labconsole.cli import options
from labconsole.cli.output import print_results, tell


@click.command("import")
@click.argument("file", type=options.PATH)
@options.game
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


COMMANDS = (import_,)
