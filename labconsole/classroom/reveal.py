"""An activity's results: the class beside the model and the published humans."""

from dataclasses import replace

from rich.text import Text

from labconsole import text
from labconsole.analysis.sample import Sample
from labconsole.classroom.activity import Activity
from labconsole.classroom.student import Student
from labconsole.results.blind import guesses
from labconsole.results.cell import CellResult
from labconsole.results.students import opening_moves, students_first
from labconsole.views import cell_panels, drawing
from labconsole.views.panel import Panel, Scene


def _first_moves(activity: Activity, result: CellResult) -> tuple[Sample, Sample]:
    """(the students', the model's) in the subject's role, over all the activity's cells."""
    run, code = activity.room.run, result.measure.code
    moves = [
        move
        for cell in activity.cells
        for move in opening_moves(cell, run.records(cell.number).values(), result.cell.seat)
    ]
    models = (value for player, value in moves if player == activity.room.model.label)
    return Sample.of(map(code, students_first(moves))), Sample.of(map(code, models))


def results_panels(activity: Activity, width: int, height: int) -> list[tuple[str, Panel]]:
    results = [CellResult(activity.room.run, cell, live=True) for cell in activity.cells]
    own, model = results[0], activity.room.model
    scene = Scene(own, None, width, height, called="class")
    name = "model" if model.kind == "model" else "simulated"
    if activity.mode == "alone":
        scene.beside = (name, results[1].sample)
    else:
        own.sample, models = _first_moves(activity, own)
        scene.beside = (name, models)
    shown = {
        "Guesses": _accuracy(results, width),
        "Choices": cell_panels.decisions(scene),
        "Traits": cell_panels.traits(scene),
    }
    if activity.mode == "alone":
        scene.result, scene.called = results[1], name
        if test := cell_panels.turing(scene):
            shown["Turing"] = replace(test, title=f"{name.capitalize()}: {test.title}")
    return [(title, panel) for title, panel in shown.items() if panel]


def _accuracy(results: list[CellResult], width: int) -> Panel | None:
    found = guesses(results)
    if found is None:
        return None
    rows = (("class", found.right / found.n, drawing.SUBJECT), ("chance", 0.5, drawing.HUMAN))
    lines = [
        Text.assemble(f"{name:<7}", drawing.bar(share, width - 12, ink), f" {share:.0%}") for name, share, ink in rows
    ]
    lines += [Text(f"Had a {kind}: {right} of {n} right") for kind, (right, n) in found.by_partner.items()]
    verdict = "differs from" if found.p is not None and found.p < 0.05 else "could be"
    return Panel(
        f"{found.right} of {found.n} guessed right", lines, f"That {verdict} chance: p = {text.p_value(found.p)}."
    )


def own_result(student: Student, revealed: bool) -> str:
    match = student.match
    record = match.run.record(match.cell.number, match.subject) if match else None
    if match is None or record is None:
        return ""
    if record.status != "complete":
        return "The round closed before you had finished."
    if revealed and match.activity.mode == "blind":
        truth = match.partner_of(student.seat)
        model = "the model" if match.activity.room.model.kind == "model" else "a simulated player, not a language model"
        partner = {
            "model": model,
            "classmate": "a classmate",
            "stand-in": "partly a stand-in, so your guess does not count",
        }[truth]
        outcome = (
            ""
            if truth == "stand-in" or not student.guess
            else f" You guessed {'right' if student.guess == truth else 'wrong'}."
        )
        return f"Your partner was {partner}.{outcome}"
    if record.ccei:
        return f"Your CCEI is {record.ccei[-1]:.3f}. At 1, one set of preferences explains all your choices."
    own = record.of(student.seat)
    chose = f"You chose {text.number(own[0].value)}. " if len(own) == 1 and not isinstance(own[0].value, str) else ""
    earned = f"You earned {text.money(record.total(student.seat))}." if record.paid else ""
    return f"{chose + earned or 'You have finished.'} {match.about_stand_ins(student.seat)}".strip()
