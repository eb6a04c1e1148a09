"""Who joined a class. It is kept apart from the events, since no export of those may hold a PIN."""

from msgspec import Struct

from labconsole.runs.run import Run

_KIND = "student"


class Enrolment(Struct, omit_defaults=True):
    number: int
    nickname: str
    joined: float
    pin: str
    """Proves, on reconnecting, that the seat is theirs. Empty once the teacher has unlocked it."""
    token: str = ""
    """Does the same for the browser that last proved it."""
    removed: bool = False
    drawn: list[int] = []
    """The activities for which they were drawn to be paid."""


def keep_enrolment(run: Run, enrolment: Enrolment) -> None:
    run.database.keep_class_part(run.id, _KIND, enrolment.number, enrolment)


def roster(run: Run) -> list[Enrolment]:
    """Empty for a class that was imported, or held by version 1.0."""
    return run.database.class_parts(run.id, _KIND, Enrolment)
