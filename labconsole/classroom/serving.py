"""Runs a class from start to end, with or without the teacher's screen."""

import asyncio
import sys
from collections.abc import AsyncIterator, Callable
from contextlib import AsyncExitStack, asynccontextmanager, redirect_stderr, redirect_stdout
from pathlib import Path

from labconsole.classroom.lesson import Lesson
from labconsole.classroom.room import Room
from labconsole.classroom.server import Door
from labconsole.classroom.settings import Settings
from labconsole.design.catalog import Catalog
from labconsole.errors import UserError
from labconsole.models.pool import Pool
from labconsole.runs.database import Database
from labconsole.runs.locks import driving
from labconsole.terminal import Ending, ending_on_signals, ending_with_terminal


@asynccontextmanager
async def open_class(
    settings: Settings, catalog: Catalog, database: Database, pool: Pool, tell: Callable[[str], None]
) -> AsyncIterator[Door]:
    if settings.code is not None and not settings.code.strip():
        raise UserError("The code cannot be empty. Leave --code out for a random one.")
    room = Room(Lesson(settings, catalog, database, pool, tell))
    # Textual apps that end out of order leave the process writing to one that is gone, so this restores it.
    with driving(database.path, room.run.id), redirect_stdout(sys.stdout), redirect_stderr(sys.stderr):
        # Each step of closing runs even if a signal cancels the one before it.
        async with AsyncExitStack() as closing:
            closing.callback(room.run.set_status, "complete")
            closing.push_async_callback(room.end_activity)
            door = Door(room)
            closing.push_async_callback(door.close)
            closing.callback(asyncio.create_task(room.keep_screens_current()).cancel)
            if settings.headless:
                await room.start(settings.game, "model" if "model" in room.lesson.modes(settings.game) else "alone")
            try:
                await door.open()
            except UserError:  # There never was a class, so the history should list none.
                await closing.aclose()
                database.delete_runs([room.run.id])
                raise
            yield door


def serve(settings: Settings, catalog: Catalog, path: Path, tell: Callable[[str], None]) -> int:
    saved: list[int] = []

    async def hold_class(database: Database, ending: Ending) -> None:
        async with Pool() as pool, open_class(settings, catalog, database, pool, tell) as door:
            saved.append(door.room.run.id)
            await (_headless(door, tell) if settings.headless else _with_instructor(door, pool, ending))

    async def until_ended(database: Database, ending: Ending) -> None:
        holding = asyncio.create_task(hold_class(database, ending))
        if settings.headless:
            ending.then(holding.cancel)
        try:
            await holding
        except asyncio.CancelledError:
            if not ending.asked:
                raise

    watching = ending_on_signals if settings.headless else ending_with_terminal
    try:
        with watching() as ending, Database(path) as database:
            asyncio.run(until_ended(database, ending))
    except KeyboardInterrupt:
        return 130
    finally:
        for run in saved:
            tell(f"The class is saved as run {run}. See it with: labconsole report {run}")
    return 0


async def _with_instructor(door: Door, pool: Pool, ending: Ending) -> None:
    from labconsole.classroom.instructor import Instructor

    app = Instructor(door, pool)
    app.ending = ending
    await app.run_async()
    if ending.asked:
        door.room.run.note("The class was cut off: the teacher's terminal was lost, or the program was told to stop.")


async def _headless(door: Door, tell: Callable[[str], None]) -> None:
    tell(f"labconsole classroom: {door.room.settings.game} with {door.room.lesson.model.label}. Ctrl-C ends it.")
    print(f"Join with: {door.command}\nPassword:  {door.code}\nHost key:  {door.key.get_fingerprint()}", flush=True)
    await asyncio.Event().wait()
