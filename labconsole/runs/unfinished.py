"""The person's unfinished matches. This is read for the first frame, so it loads no plan and no events."""

import sqlite3
import time
from contextlib import closing
from pathlib import Path

from labconsole.errors import UserError
from labconsole.runs.schema import connect

MOST_OFFERED = 3
HAS_A_PERSON = """instr(plan, '{"kind":"person","label":"person"}') AND NOT instr(plan, '"imported":{')"""
"""The person in an imported run may have been anybody."""
_UNFINISHED = f"""SELECT id, title, about, created FROM runs
    WHERE status IN ('running', 'stopped', 'interrupted') AND {HAS_A_PERSON} AND reason NOT LIKE '%needs a new run.'
    ORDER BY id DESC LIMIT {MOST_OFFERED}"""


def unfinished_matches(path: Path) -> list[tuple[int, str, str]]:
    """The latest few: each one's run, its title, and who with and when."""
    try:
        with closing(connect(path.expanduser(), create=False)) as connection:
            rows = connection.execute(_UNFINISHED).fetchall()
    except (UserError, sqlite3.Error):  # There is none yet; or it is reported when something is started.
        return []
    return [(run, title, _with_whom_and_when(about, created)) for run, title, about, created in rows]


def _with_whom_and_when(about: str, created: float) -> str:
    models = about.rpartition(" · ")[0].removeprefix("person, ")
    return f"{models}, {time.strftime('%b %d %H:%M', time.localtime(created))}"
