"""What reopening a class needs, besides its events, its roster and its activities."""

from msgspec import Struct

from labconsole.classroom.settings import Settings
from labconsole.errors import UserError
from labconsole.runs.run import Run


class SavedRoom(Struct):
    settings: Settings
    locked: bool = False
    steps_begun: int = 0
    """Of the lesson."""

    def keep(self, run: Run) -> None:
        run.database.keep_class_part(run.id, "room", 0, self)


def saved_room(run: Run) -> SavedRoom:
    if run.plan.origin != "class":
        raise UserError(f"Run {run.id} is not a class. Finish it with: labconsole resume {run.id}")
    found = run.database.class_parts(run.id, "room", SavedRoom)
    if not found:
        why = "was imported" if run.plan.imported else "was held by an earlier labconsole"
        raise UserError(f"The class of run {run.id} {why}, so it has no roster to reopen. Start a new class.")
    return found[0]
