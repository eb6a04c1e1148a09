"""An activity's results: the class beside the model and the published humans."""

from rich.text import Text

from labconsole import text
from labconsole.analysis.sample import Sample
from labconsole.classroom.activity import Activity
from labconsole.classroom.student import Student
from labconsole.results.blind import guesses
from labconsole.results.cell import CellResult
from labconsole.views import cell_panels, drawing
from labconsole.views.panel import Panel, Scene


def _first_moves(activity: Activity, result: CellResult, by_students: bool) -> Sample:
    """From every seat that has the subject's role. A stand-in's moves are nobody's."""
    values = []
    for match in activity.matches:
        record = match.run.record(match.cell.number, match.subject)
        for move in record.moves if record and record.paid else ():
            alike = move.seat == result.cell.seat or move.seat.startswith("player")
            chosen = move.round == 1 and record and record.players[move.seat] != "stand-in"
            if alike and chosen and (move.seat in match.students) == by_students:
                values.append(result.measure.code(move.value))
    return Sample.of(values)


def results_panels(activity: Activity, width: int, height: int) -> list[tuple[str, Panel]]:
    results = [CellResult(activity.room.run, cell, live=True) for cell in activity.cells]
    own, model = results[0], activity.room.model
    scene = Scene(own, None, width, height, called="class")
    name = "model" if model.kind == "model" else "simulated"
    if activity.mode == "alone":
        scene.beside = (name, results[1].sample)
    else:
        own.sample = _first_moves(activity, own, True)
        scene.beside = (name, _first_moves(activity, own, False))
    shown = {
        "Guesses": _accuracy(results, width),
        "Choices": cell_panels.decisions(scene),
        "Traits": cell_panels.traits(scene),
    }
    if activity.mode == "alone":
        scene.result, scene.called = results[1], name
        shown["Turing"] = cell_panels.turing(scene)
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
    stood_in = " A stand-in made some of your partner's moves." if match.shows_stand_in(student.seat) else ""
    return (chose + earned or "You have finished.") + stood_in
