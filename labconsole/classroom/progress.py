"""How far the class has got, for the projector."""

from rich.text import Text

from labconsole.classroom.activity import Activity
from labconsole.classroom.modes import MODES
from labconsole.classroom.room import Room
from labconsole.views.panel import Panel


def progress_panel(room: Room, owed: int) -> Panel:
    """`owed` counts the students who have a move or a guess to make now."""
    activity = room.activity
    if activity is None:
        start = f"Press a to start {room.settings.game} or another game, or w to show everyone a run of your own."
        return Panel("No activity yet", lines=[Text(start)])
    seated, playing = sum(len(match.students) for match in activity.matches), activity.playing
    now = "This activity is closed." if activity.closed else f"Now {MODES[activity.mode]}."
    lines = [Text(now), Text(), Text(_tally(activity, seated, owed), "bold")]
    if playing and (horizon := playing[0].cell.horizon).repeats:
        of = f" of {horizon.rounds}" if horizon.rounds else ""
        lines.append(Text(f"The slowest are in round {min(m.round for m in playing)}{of}"))
    if not owed and any(match.live for match in playing) and not activity.hides_the_model:
        lines.append(Text("Waiting for the model…", "dim"))
    if own := [match for match in activity.matches if not match.students]:
        failed = sum(match.abandoned for match in own)
        finished = f"The model has finished {sum(match.over for match in own) - failed} of {len(own)}"
        lines.append(Text(f"{finished}; {failed} failed" if failed else finished))
    return Panel(room.lesson.catalog.games[activity.game].title, lines=lines, note=_keys(activity))


def _keys(activity: Activity) -> str:
    if activity.closed:
        return "r reveals the results."
    closing = "closes the round" if activity.timed else "ends the activity"
    return f"c {closing}; r reveals the results."


def about_the_model(room: Room) -> str:
    """For the teacher's status line: a request that is failing now, and what stand-ins have done for the model."""
    activity = room.activity
    if activity is None or activity.hides_the_model:
        return room.lesson.notice
    causes = (reply.cause for match in activity.matches if match.live for reply in match.live.values())
    cause = next(filter(None, causes), "")
    said = f"Requests to the model are failing, and are being tried again ({cause})." if cause else room.lesson.notice
    if replaced := sum(match.moves_for_the_model for match in activity.matches):
        said = f"Stand-ins made {replaced:,} of the model's moves. {said}"
    return said.strip()


def _tally(activity: Activity, seated: int, owed: int) -> str:
    if activity.timed and (activity.playing or owed):
        return f"{owed} of {seated} still to {'move' if activity.playing else 'guess'}"
    done = sum(len(match.students) for match in activity.matches if match.over and not match.abandoned)
    return f"{done} of {seated} have {'answered' if activity.cells[0].horizon.rounds == 1 else 'finished'}"
