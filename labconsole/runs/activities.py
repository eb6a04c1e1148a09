"""What each activity of a class was started with, and how far it has got."""

from msgspec import Struct

from labconsole.design.lessons import Assignment
from labconsole.runs.run import Run


class SavedActivity(Struct):
    number: int
    assignment: Assignment
    closed: bool = False
    revealed: bool = False
    match_run: int = 0
    """A vote has no cell in the class. This is the run of the teacher's match."""

    def keep(self, run: Run) -> None:
        run.database.keep_class_part(run.id, "activity", self.number, self)


def saved_activities(run: Run) -> list[SavedActivity]:
    return run.database.class_parts(run.id, "activity", SavedActivity)
