"""A class's results as a short page to hand out. It names no student, and runs no script."""

import time
from itertools import groupby
from pathlib import Path

import jinja2

from labconsole import files
from labconsole.design.lessons import MODES
from labconsole.errors import UserError
from labconsole.report.reveals import deck_of
from labconsole.report.vote import TITLE, vote_slide
from labconsole.results.activities import treatments
from labconsole.results.cell import CellResult
from labconsole.runs.activities import saved_activities
from labconsole.runs.run import Run
from labconsole.text import capitalised, count, literal
from labconsole.views.slides.in_svg import as_image, in_words

_MOST_PAGES = 2
"""Of each activity's slides."""


def handout_page(run: Run) -> str:
    if run.plan.origin != "class":
        raise UserError(f"Run {run.id} is not a class. For its report, use --html.")
    asked = {each.number: each.assignment for each in saved_activities(run)}
    found = treatments([CellResult(run, cell, live=True) for cell in run.plan.cells])
    activities: dict[int, dict[str, object]] = {}
    for number, own in groupby((each for each in found if each.students), key=lambda each: each.number):
        parts, assignment = list(own), asked.get(number)
        slides = [slide for page in deck_of(parts, named=False)[:_MOST_PAGES] for slide in page]
        how = next((f"{capitalised(about)}. " for mode, about in MODES.items() if mode == parts[0].mode), "")
        activities[number] = {
            "title": f"{number}. {parts[0].game_title}",
            "about": f"{how}{count(sum(len(each.students) for each in parts), 'student')} played.",
            "slides": slides,
            "questions": assignment.questions if assignment else [],
            "details": list(dict.fromkeys(detail for slide in slides for detail in slide.details)),
        }
    for vote in saved_activities(run):
        if vote.match_run and (slide := vote_slide(run.database, vote.match_run)):
            title, questions = f"{vote.number}. {TITLE}", vote.assignment.questions
            activities[vote.number] = {"title": title, "about": "", "slides": [slide], "questions": questions}
    environment = jinja2.Environment(autoescape=True, finalize=lambda value: literal(str(value)))
    environment.filters |= {"image": as_image, "in_words": in_words}
    return environment.from_string(Path(__file__).with_name("handout.html").read_text(encoding="utf-8")).render(
        title=run.plan.title.removeprefix("Class: "),
        date=time.strftime("%Y-%m-%d", time.localtime(run.began)),
        models=", ".join(dict.fromkeys(each.model.label for each in found if each.model)),
        activities=[activities[number] for number in sorted(activities)],
    )


def write_handout(run: Run, path: Path) -> None:
    files.write_text(path, handout_page(run))
