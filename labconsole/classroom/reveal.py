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
from labconsole.views import cell_panels
from labconsole.views.bar_charts import Bar, bars
from labconsole.views.ink import BENCHMARK, YOU
from labconsole.views.panel import Named, Panel
from labconsole.views.scene import Scene


def results_panels(activity: Activity) -> Named:
    results = [CellResult(activity.lesson.run, cell, live=True) for cell in activity.cells]
    own, model = results[0], activity.lesson.model
    scene = Scene(own, None, called="class")
    name = "model" if model.kind == "model" else "simulated"
    scene.sample, models = sides(results)
    scene.beside = (name, models)
    shown = {
        "Guesses": _accuracy(results),
        "Choices": cell_panels.decisions(scene),
        "Scores": cell_panels.profile(scene),
    }
    if activity.mode == "alone" and (test := cell_panels.turing(replace(scene, result=results[1], called=name))):
        shown["Turing"] = replace(test, title=f"{name.capitalize()}: {test.title}")
    return [(title, panel) for title, panel in shown.items() if panel]


def _accuracy(results: list[CellResult]) -> Panel | None:
    found = guesses(results)
    if found is None:
        return None
    right = found.right / found.n
    chart = bars([("", [Bar("class", right, text.percent(right), YOU), Bar("chance", 0.5, "50%", BENCHMARK)])])
    lines = [Text(f"Had a {kind}: {right} of {n} right") for kind, (right, n) in found.by_partner.items() if n]
    verdict = "differs from" if found.p is not None and found.p < 0.05 else "could be"
    lead = f"The class told the model from a classmate in {found.right} of {text.count(found.n, 'guess', 'guesses')}. "
    lead += f"That {verdict} chance (p = {text.p_value(found.p)})."
    return Panel(f"{found.right} of {found.n} guessed right", lead, chart, lines)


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
