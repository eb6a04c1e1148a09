"""Renaming and deleting saved runs."""

from contextlib import ExitStack

from labconsole.errors import UserError
from labconsole.runs.database import Database
from labconsole.runs.locks import driving, is_driven
from labconsole.text import well_formed

LONGEST_TITLE = 200


def rename_run(database: Database, run: int, title: str) -> None:
    title = " ".join(title.split())
    if not 1 <= len(title) <= LONGEST_TITLE:
        raise UserError(f"A title has from 1 to {LONGEST_TITLE} characters.")
    database.update_run(database.run(run).id, title=well_formed(title))


def forks_of(database: Database, run: int) -> list[int]:
    """And theirs in turn. Each has its own copy of the play that it shares, so it can outlive the original."""
    family = [run]
    for row in database.runs():
        if row.parent in family:
            family.append(row.id)
    return family[1:]


def delete_runs(database: Database, runs: list[int]) -> None:
    """All of them, or none."""
    with ExitStack() as locks:
        for run in runs:
            if is_driven(database.path, database.run(run).id):
                raise UserError(f"Run {run} is still going, so nothing was deleted. Stop it first.")
            locks.enter_context(driving(database.path, run))
        database.delete_runs(runs)
