"""The words at the top and the bottom of the run screen."""

from rich.text import Text

from labconsole import text
from labconsole.engine.match import Match
from labconsole.engine.runner import needs_a_new_run
from labconsole.runs.record import Record
from labconsole.tui.following import Following
from labconsole.views.spending import spent


def heading(following: Following) -> tuple[str, ...]:
    run, cell, match = following.run, following.cell, following.match
    who = f"{cell.model} (simulated)" if cell.kind == "simulated" else cell.model
    parts = [cell.game, who, cell.variant]
    if cell.kind == "model" and cell.conditions.get("decoding") == "constrained":
        parts.append("constrained")
    return (
        " · ".join(parts),
        f"run {run.id}",
        *spent(run),
        _round(match) if match else "",
        "NOT SAVED" if run.database.unsaved and not following.session.runner else "saved",
    )


def _round(match: Match) -> str:
    horizon = match.cell.horizon
    if not match.round or not horizon.repeats:
        return ""
    if horizon.matches > 1:
        return f"match {match.questions[0].match}/{horizon.matches}"
    return f"round {match.round}/{horizon.rounds}" if horizon.rounds else f"round {match.round}"


def pane_title(following: Following, seat: str | None) -> str:
    cell, record = following.cell, following.record
    place = f"subject {following.place[1]}"
    if record and record.intervened:
        place += " ⚑ intervened"
    if seat:
        you = "you, " if seat == following.your_seat else ""
        return f"{seat.capitalize()} ({you}{cell.personality(seat)}) · {place}"
    return f"Cell {cell.number} · {place}" if len(following.run.plan.cells) > 1 else f"Transcript · {place}"


def about_subject(record: Record) -> str:
    about: str = record.status
    if record.intervened:
        about += " ⚑ intervened"
    if record.invalid:
        about += f", {record.invalid} invalid"
    return about


def status(following: Following) -> Text:
    run, runner = following.run, following.session.runner
    if runner is None:
        return _at_rest(following)
    if runner.notice or not (runner.matches or runner.valid):
        return Text(text.literal(f"● {runner.notice or 'Starting'}…"), "yellow")
    control, done = runner.control, f"{runner.valid:,} of {runner.target:,} done"
    if control.paused:
        finishing = f", {text.count(control.in_flight, 'reply', 'replies')} finishing" if control.in_flight else ""
        return Text(f"‖ Paused{finishing}. Space goes on. {done}.", "bold yellow")
    if waiting := runner.waiting():
        return Text(text.literal(f"● Waiting: {waiting}"), "yellow")
    if control.stepping:
        return Text(f"‖ Step mode: Enter plays this subject's next move, s leaves it. {done}.", "yellow")
    playing = f"{done} · {len(runner.matches)} playing" if runner.target > 1 else "each move is saved as it is made"
    # A caution was shown when the run began, and would take three rows from a small screen until it ends.
    news = [note for note in run.notes if note not in following.cautions]
    return Text.assemble(("● Running", "green"), f" · {playing}", f" · {news[-1]}" if news else "")


def _at_rest(following: Following) -> Text:
    run, session = following.run, following.session
    if session.watching:
        valid = sum(r.status == "complete" for cell in run.plan.cells for r in run.records(cell.number).values())
        return Text(
            (
                f"● Watching: another process is running this. "
                f"{valid:,} of {sum(c.target for c in run.plan.cells):,} done."
            ),
            "green",
        )
    if run.status == "complete":
        return Text.assemble(("✓ Complete", "green"), ". Press r for results, f to rewind, or Esc for a new run.")
    if session.resumable and needs_a_new_run(run):
        return Text(text.literal(f"■ Stopped. {run.reason} Press Esc for one, or c to try this one again."), "red")
    carry_on = " Press c to continue." if session.resumable else ""
    return Text(text.literal(f"■ Stopped.{carry_on} {run.reason}"), "red" if run.reason else "yellow")
