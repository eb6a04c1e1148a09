"""Commands for a class: serve and lessons."""

from dataclasses import replace
from typing import TYPE_CHECKING, Any

import click
from click.core import ParameterSource

from labconsole.cli import options
from labconsole.cli.console import require_terminal
from labconsole.cli.output import print_tables, tell
from labconsole.errors import UserError
from labconsole.games import DEFAULT_GAME

if TYPE_CHECKING:
    from labconsole.classroom.settings import Settings

_PORT = click.IntRange(0, 65535)
_PLAIN = ("game", "headless", "code", "host", "port", "web_port", "timer", "max_students", "max_requests")


def _with_flags(settings: "Settings", flags: options.Flags) -> "Settings":
    """Only the flags that were given change them, so a class that is reopened keeps the rest."""
    from labconsole.classroom.addresses import checked_public_url
    from labconsole.design.lessons import read_lesson
    from labconsole.design.overrides import overlay

    source = click.get_current_context().get_parameter_source
    given = {name: flags[name] for name in _PLAIN if source(name) != ParameterSource.DEFAULT}
    if flags["public_url"] is not None:
        given["public_url"] = checked_public_url(flags["public_url"])
    if flags["lesson"]:
        given["lesson"] = read_lesson(flags["lesson"])
        given.setdefault("game", given["lesson"].activity[0].game)
    server = {name: value for name, value in vars(options.server_of(flags)).items() if value not in ("", None)}
    models = flags["models"] or settings.changes.models
    changes = overlay(settings.changes, options.changes_of(flags | {"models": models}))
    if len(changes.models) > 1:
        raise UserError("A class meets one model. Give --model once.")
    return replace(settings, changes=changes, server=replace(settings.server, **server), **given)


@click.command()
@click.option("--game", default=DEFAULT_GAME, show_default=True, metavar="GAME")
@click.option("--lesson", metavar="FILE", help="Step through a lesson: a .toml file, or one that `lessons` lists.")
@click.option("--resume", metavar="RUN", help="Reopen a class, with its students, its code and its open activity.")
@click.option("--model", "models", multiple=True, metavar="M", help="The model that students meet.")
@click.option("--host", default="127.0.0.1", show_default=True, help="0.0.0.0 lets other machines join.")
@click.option("--port", type=_PORT, default=2222, show_default=True, help="For ssh.")
@click.option("--web-port", type=_PORT, metavar="P", help="For the students' web page.  [default: 8080, if it is free]")
@click.option("--public-url", metavar="URL", help="The address to project, where a proxy or a tunnel serves the page.")
@click.option("--code", help="What students join with, and their SSH password; random if not given.")
@click.option("--headless", is_flag=True, help="No instructor screen: students play at their own pace.")
@click.option(
    "--timer",
    type=options.POSITIVE,
    default=60,
    show_default=True,
    metavar="SECONDS",
    help="For each move, before a stand-in makes it.",
)
@click.option("--max-students", type=click.IntRange(1, 1000), default=500, show_default=True)
@click.option(
    "--max-requests", type=options.COUNT, default=100, show_default=True, help="Model requests for each student."
)
@options.settings
@options.seed
@options.concurrency
@options.caps
@options.server
@options.database
def serve(resume: str | None, **flags: Any) -> int:
    """Start a classroom that students join from a browser or with ssh."""
    from labconsole.classroom.saved import saved_room
    from labconsole.classroom.serving import serve as start
    from labconsole.classroom.settings import Settings
    from labconsole.design.entry import require_chosen_model
    from labconsole.runs.database import Database
    from labconsole.runs.run import Run

    catalog, path, settings, resumed = options.load_catalog(), options.database_path(flags), Settings(), None
    if resume is not None:
        with Database(path, create=False) as database:
            run = Run(database, resume)
            settings, resumed = saved_room(run).settings, run.id
    settings = _with_flags(settings, flags)
    catalog.game(settings.game)
    require_chosen_model(catalog, settings.game, settings.changes)
    if not settings.headless:
        require_terminal("labconsole serve --headless")
    return start(settings, catalog, path, tell, resumed)


@click.command()
@click.argument("lesson", required=False)
def lessons(lesson: str | None) -> None:
    """List the lessons; with LESSON, a name or a file, check it and print its activities."""
    from labconsole.classroom.planning import Planner
    from labconsole.classroom.settings import Settings
    from labconsole.design.lessons import lesson_files, read_lesson
    from labconsole.design.overrides import as_list
    from labconsole.design.plan import described
    from labconsole.design.schema import Design
    from labconsole.views.table import Table

    if lesson is None:
        found = {name: read_lesson(name) for name in lesson_files()}
        rows = [[name, each.shows or each.title, str(len(each.activity))] for name, each in found.items()]
        print_tables([Table("Lessons", ["lesson", "about", "activities"], rows, ["Teach one with serve --lesson."])])
        return
    own, rows = read_lesson(lesson), []
    planner = Planner(Settings(changes=Design(models=["sim:random"])), options.load_catalog())
    for index in range(len(own.activity)):
        step = planner.step(own, index)
        chosen = described({key: " or ".join(map(str, as_list(value))) for key, value in step.set.items()})
        rows.append([str(index + 1), step.game, step.mode or "", chosen, " ".join(step.questions)])
    print_tables([Table(own.title, ["", "game", "mode", "settings", "questions"], rows)])


COMMANDS = (serve, lessons)
