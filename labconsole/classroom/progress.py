"""How far the class has got, for the projector."""

from rich.text import Text

from labconsole.classroom.activity import MODES, SURELY_MIXED, Activity
from labconsole.classroom.room import Room
from labconsole.views.panel import Panel


def progress_panel(room: Room, owed: int) -> Panel:
    """`owed` counts the students who have a move or a guess to make now."""
    activity = room.activity
    if activity is None:
        start = f"Press a to start {room.settings.game} or another game, or w to show everyone a run of your own."
        return Panel("No activity yet", [Text(start)])
    seated, playing = sum(len(match.students) for match in activity.matches), activity.playing
    lines = [Text(f"Now {MODES[activity.mode]}."), Text(), Text(_tally(activity, seated, owed), "bold")]
    if playing and playing[0].cell.rounds > 1:
        lines.append(Text(f"The slowest are in round {min(m.round for m in playing)} of {playing[0].cell.rounds}"))
    if not owed and any(match.live for match in playing) and (activity.mode != "blind" or seated >= SURELY_MIXED):
        lines.append(Text("Waiting for the model…", "yellow"))
    if own := [match for match in activity.matches if not match.students]:
        failed = sum(match.abandoned for match in own)
        finished = f"The model has finished {sum(match.over for match in own) - failed} of {len(own)}"
        lines.append(Text(finished + f"; {failed} failed" * bool(failed)))
    return Panel(room.catalog.games[activity.game].title, lines, "c closes the round; r reveals the results.")


def _tally(activity: Activity, seated: int, owed: int) -> str:
    if activity.timed and (activity.playing or owed):
        return f"{owed} of {seated} still to {'move' if activity.playing else 'guess'}"
    done = sum(len(match.students) for match in activity.matches if match.over and not match.abandoned)
    return f"{done} of {seated} have {'answered' if activity.cells[0].rounds == 1 else 'finished'}"
