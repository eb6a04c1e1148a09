"""The person's record, read from the database without holding the screen up."""

import asyncio
from pathlib import Path

from labconsole.results.scoreboard import Scoreboard, scoreboard
from labconsole.runs.database import Database


def _read(path: Path) -> Scoreboard:
    with Database(path, create=False) as own:
        return scoreboard(own)


async def load_scoreboard(database: Database) -> Scoreboard:
    database.flush()
    return await asyncio.to_thread(_read, database.path)
