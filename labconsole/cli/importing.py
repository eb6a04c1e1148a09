"""The command that stores conversations held elsewhere."""

import sys
import time
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, TypeVar

import click

from labconsole.cli import options
from labconsole.cli.output import print_results, tell

T = TypeVar("T")
_WORTH_SHOWING = 500
_PLAIN_EVERY = 5


@click.command("import")
@click.argument("file", type=options.PATH)
@click.option("--game", default="", metavar="GAME", help="The game that was played. An export needs none.")
@click.option("--model", default="", metavar="NAME", help="What to call the model, if the file does not say.")
@click.option("--set", "settings", multiple=True, metavar="KEY=VALUE", help="How it was played, as in endowment=10.")
@click.option("--answer-key", metavar="KEY", help="Replies hold JSON, with the answer under this key, or under a.b.")
@click.option("--answer-pattern", metavar="REGEX", help="A regular expression whose one group is the answer.")
@click.option("--answers", type=click.Choice(["given", "kept"]), help="Which amount the replies state.")
@click.option("--same-game", is_flag=True, help="Confirm that the prompts describe this game, and compare with humans.")
@click.option(
    "--system-prompts",
    type=click.Choice(["split", "pool"]),
    help="A cell for each system prompt, or one for all. They are split unless there are very many.",
)
@options.database
@options.as_json
def import_(file: Path, as_json: bool, **flags: Any) -> None:
    """Store conversations held elsewhere, a JSON Lines export or a replication package, as a run."""
    from labconsole.design.overrides import parse_settings
    from labconsole.exchange.conversations.answer_formats import named_format
    from labconsole.exchange.conversations.importing import import_file
    from labconsole.exchange.conversations.understanding import Wish

    wish = Wish(
        game=flags["game"],
        model=flags["model"],
        settings=parse_settings(list(flags["settings"])),
        format=named_format(flags["answer_key"], flags["answer_pattern"]),
        answers=flags["answers"] or "",
        same_game=flags["same_game"],
        system_prompts=flags["system_prompts"] or "",
    )
    run = import_file(options.open_database(flags, create=True), file, options.load_catalog(), wish, _track)
    if sum(cell.target for cell in run.plan.cells) >= _WORTH_SHOWING:
        tell(f"Stored as run {run.id}.")  # Ctrl+C from here on stops only the summary.
    if as_json and run.plan.imported:
        for note in (*run.plan.imported.understood, *run.notes):
            tell(note)
    print_results(run, as_json, brief=True)


def _track(items: Iterable[T], total: int, doing: str) -> Iterable[T]:
    """A bar on a terminal, and a line now and then in a log."""
    if total < _WORTH_SHOWING:
        return items
    if sys.stderr.isatty():
        from tqdm import tqdm

        return tqdm(items, doing, total, leave=False, bar_format="{desc} {bar:20} {n:,}/{total:,} · {remaining} left")
    return _logged(items, total, doing)


def _logged(items: Iterable[T], total: int, doing: str) -> Iterator[T]:
    due = 0.0
    for done, item in enumerate(items):
        if time.monotonic() > due:
            tell(f"{doing}: {done:,}/{total:,}")
            due = time.monotonic() + _PLAIN_EVERY
        yield item


COMMANDS = (import_,)
