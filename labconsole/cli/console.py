"""Commands that open a screen: the console, play and open."""

import os
import sys
from typing import TYPE_CHECKING, Any

import click

from labconsole.cli import options
from labconsole.cli.output import tell
from labconsole.errors import UserError

if TYPE_CHECKING:
    from labconsole.design.plan import Plan
    from labconsole.tui.host import Host


def require_terminal(alternative: str) -> None:
    if not (sys.stdin.isatty() and sys.stdout.isatty()):
        raise UserError(f"The console needs a terminal. Over SSH use `ssh -t`; in a script use `{alternative}`.")


def _open(flags: options.Flags, plan: "Plan | None" = None, run_id: int | None = None) -> None:
    # A key waits for Textual's next frame; this halves that wait, and an idle screen still draws nothing.
    os.environ.setdefault("TEXTUAL_FPS", "120")
    from labconsole.terminal import ending_with_terminal
    from labconsole.tui.app import Console

    app = Console(options.database_path(flags), options.changes_of(flags), options.server_of(flags), plan, run_id)
    while True:
        with ending_with_terminal() as ending:
            app.ending = ending
            app.run()
        for farewell in app.farewells:
            tell(farewell)
        try:
            if app.teaching:
                raise click.exceptions.Exit(_teach(app))
            break
        except UserError as error:  # The class could not open, so the console comes back and says why.
            app = Console(app.database_path, app.changes, app.server)
            app.problem = error
    if app.return_code:
        raise click.exceptions.Exit(app.return_code)


def _teach(app: "Host") -> int:
    from labconsole.classroom.serving import serve as start
    from labconsole.classroom.settings import Settings

    assert app.teaching
    wanted = app.teaching
    settings = Settings(wanted.game, app.changes, app.server, host=wanted.host, port=wanted.port, lesson=wanted.lesson)
    return start(settings, app.catalog, app.database_path, tell)


def open_home(flags: options.Flags) -> None:
    require_terminal("labconsole run")
    _open(flags)


@click.command()
@click.argument("game")
@click.option("--mystery", is_flag=True, help="Play the model or moves drawn from real people, and guess which.")
@options.design
@options.server
@options.database
def play(game: str, mystery: bool, **flags: Any) -> None:
    """Open the console straight into a match: you against the model, or beside it in a one-player game."""
    from labconsole.design.entry import plan_for_play, require_chosen_model
    from labconsole.design.mystery import plan_for_mystery

    catalog, changes = options.load_catalog(), options.changes_of(flags)
    plan = (plan_for_mystery if mystery else plan_for_play)(catalog, game, changes, options.server_of(flags))
    require_chosen_model(catalog, game, changes)
    options.make_ready(plan)
    require_terminal("labconsole run")
    _open(flags, plan=plan)


@click.command("open")
@click.argument("run")
@options.database
def open_(run: str, **flags: Any) -> None:
    """Open a saved run in the console, or watch one that another process is running."""
    found = options.open_database(flags).run(run)
    require_terminal("labconsole report")
    _open(flags, run_id=found.id)


COMMANDS = (play, open_)
