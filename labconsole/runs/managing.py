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
    """And theirs in turn. A fork is compared with its original, so it cannot outlive it."""
    family = [run]
    for row in database.runs():
        if row.parent in family:
            family.append(row.id)
    return family[1:]


def delete_run(database: Database, run: int) -> None:
    """With its forks, or not at all."""
    family = [database.run(run).id, *forks_of(database, run)]
    with ExitStack() as locks:
        for member in family:
            if is_driven(database.path, member):
                raise UserError(f"Run {member} is still going, so nothing was deleted. Stop it first.")
            locks.enter_context(driving(database.path, member))
        database.delete_runs(family)
