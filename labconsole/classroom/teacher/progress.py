"""How far the class has got."""

from rich.text import Text

from labconsole.classroom.activity import Activity
from labconsole.classroom.room import Room
from labconsole.design.lessons import MODES
from labconsole.results.activities import treatment_of
from labconsole.text import listed, literal
from labconsole.views.bar_charts import Bar, bars
from labconsole.views.ink import YOU
from labconsole.views.panel import Panel


def what_comes_next(room: Room) -> str:
    lesson, begun = room.settings.lesson, room.saved.steps_begun
    if lesson is None:
        return f"Press a to start {room.settings.game} or another game, or w to show everyone a run of your own."
    if begun == len(lesson.activity):
        return "That was the last activity. Press e for the handout and the attendance."
    title = room.planner.catalog.game(lesson.activity[begun].game).title
    return f"Press n for step {begun + 1} of {len(lesson.activity)}: {title}."


def owing(activity: Activity) -> int:
    """The students who have a move or a guess to make now."""
    return sum(student.turn is not None or activity.may_guess(student) for student in activity.students)


def progress_panel(room: Room, activity: Activity) -> Panel:
    playing, (done, tally) = activity.playing, _tally(activity)
    lines = [Text("This activity is closed." if activity.closed else f"Now {MODES[activity.mode]}.")]
    if parts := [part for cell in activity.cells if (part := treatment_of(cell))]:
        lines.append(Text(literal(f"The class is divided between {listed(parts)}.")))
    if playing and (horizon := playing[0].cell.horizon).repeats:
        of = f" of {horizon.rounds}" if horizon.rounds and not parts else ""
        lines.append(Text(f"The slowest are in round {min(match.round for match in playing)}{of}"))
    if activity.timed and any(match.deadline is None and match.round for match in playing):
        lines.append(Text("The class was reopened, so this round has no timer."))
    if not owing(activity) and any(match.live for match in playing) and not activity.hides_the_model:
        lines.append(Text("Waiting for the model…", "dim"))
    if own := [match for match in activity.matches if not match.students]:
        failed = sum(match.abandoned for match in own)
        finished = f"The model has finished {sum(match.over for match in own) - failed} of {len(own)}"
        lines.append(Text(f"{finished}; {failed} failed" if failed else finished))
    chart = bars([(tally, [Bar("", done / max(1, len(activity.students)), "", YOU)])])
    title = room.run.plan.games[activity.game].title
    return Panel(title, activity.saved.assignment.intro, chart, lines, _keys(room, activity))


def _keys(room: Room, activity: Activity) -> str:
    revealing = f"{'n' if room.settings.lesson else 'r'} reveals the results."
    if activity.closed:
        return revealing
    return f"c {'closes the round' if activity.timed else 'ends the activity'}; {revealing}"


def about_the_model(room: Room) -> str:
    """For the teacher's status line: a request that is failing now, and what stand-ins have done for the model."""
    activity = room.activity
    if activity is None or activity.hides_the_model:
        return room.shared.notice
    causes = (reply.cause for match in activity.matches if match.live for reply in match.live.values())
    cause = next(filter(None, causes), "")
    said = f"Requests to the model are failing, and are being tried again ({cause})." if cause else room.shared.notice
    if replaced := sum(match.moves_for_the_model for match in activity.matches):
        said = f"Stand-ins made {replaced:,} of the model's moves. {said}"
    return said.strip()


def _tally(activity: Activity) -> tuple[int, str]:
    seated, owed = len(activity.students), owing(activity)
    if activity.timed and (activity.playing or owed):
        return seated - owed, f"{owed} of {seated} still to {'move' if activity.playing else 'guess'}"
    matches = (student.match for student in activity.students if student.match)
    done = sum(match.over and not match.abandoned for match in matches)
    return done, f"{done} of {seated} have {'answered' if activity.cells[0].horizon.rounds == 1 else 'finished'}"
