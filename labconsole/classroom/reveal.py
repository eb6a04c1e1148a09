"""An activity's results: the class beside the model and the published humans."""

from dataclasses import replace

from rich.text import Text

from labconsole import text
from labconsole.classroom.activity import Activity
from labconsole.classroom.student import Student
from labconsole.games.spaces import Amount
from labconsole.results.activities import sides
from labconsole.results.blind import guesses
from labconsole.results.cell import CellResult
from labconsole.views import cell_panels, drawing
from labconsole.views.panel import Panel, Scene


def results_panels(activity: Activity, width: int, height: int) -> list[tuple[str, Panel]]:
    results = [CellResult(activity.lesson.run, cell, live=True) for cell in activity.cells]
    own, model = results[0], activity.lesson.model
    scene = Scene(own, None, width, height, called="class")
    name = "model" if model.kind == "model" else "simulated"
    scene.sample, models = sides(results)
    scene.beside = (name, models)
    shown = {
        "Guesses": _accuracy(results, width),
        "Choices": cell_panels.decisions(scene),
        "Scores": cell_panels.profile(scene),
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
    lines += [Text(f"Had a {kind}: {right} of {n} right") for kind, (right, n) in found.by_partner.items() if n]
    verdict = "differs from" if found.p is not None and found.p < 0.05 else "could be"
    return Panel(
        f"{found.right} of {found.n} guessed right", lines, f"That {verdict} chance: p = {text.p_value(found.p)}."
    )


def own_result(student: Student, revealed: bool) -> str:
    match = student.match
    record = match.run.record(match.cell.number, match.subject) if match else None
    if match is None or record is None:
        return ""
    if revealed and match.mode == "blind":
        truth = match.partner_of(student.seat)
        model = "the model" if match.lesson.model.kind == "model" else "a simulated player, not a language model"
        partner = {
            "model": model,
            "classmate": "a classmate",
            "stand-in": "partly a stand-in, so your guess does not count",
        }[truth]
        if truth == "stand-in" or not student.guess:
            return f"Your partner was {partner}."
        return f"Your partner was {partner}. You guessed {'right' if student.guess == truth else 'wrong'}."
    if record.status != "complete":
        return "The round closed before you had finished."
    declared, scores = match.cell.declared, record.scores.get(student.seat, {})
    for outcome in declared.outcomes:
        if outcome.meaning and outcome.name in scores:
            return f"Your {outcome.label} is {scores[outcome.name]:.3f}. {outcome.meaning}"
    own = record.of(student.seat)
    decision = declared.decision(own[0].name) if len(own) == 1 else None
    chose = (
        f"You chose {decision.space.show(own[0].value)}. " if decision and isinstance(decision.space, Amount) else ""
    )
    earned = f"You earned {text.money(record.total(student.seat))}." if record.paid else ""
    if len(record.paid) == 1 and record.paid[0].note and not declared.notes:
        chose += f"{record.paid[0].note[0].upper()}{record.paid[0].note[1:]}. "
    return f"{chose + earned or 'You have finished.'} {match.about_stand_ins(student.seat)}".strip()
