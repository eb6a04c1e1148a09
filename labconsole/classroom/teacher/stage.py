"""The lines of the projector: how to join, who is here, the results and the leaderboard."""

from dataclasses import replace

import segno
from rich.cells import cell_len
from rich.text import Text

from labconsole.classroom.doors import Doors
from labconsole.classroom.reveal import Reveal
from labconsole.classroom.room import Room
from labconsole.classroom.student import Student
from labconsole.text import cents, count, listed, literal, one_line
from labconsole.tui.widgets.tabs import tab_line
from labconsole.views.bar_charts import Bar
from labconsole.views.ink import YOU
from labconsole.views.layout import wrapped
from labconsole.views.slides.in_text import side_by_side
from labconsole.views.slides.slide import Bars, Slide

_NAME_WIDTH = 14
_LEADERS = 10
_HALVES = " ▀▄█"
_DARK_ON_LIGHT = "#000000 on #ffffff"


def join_lines(doors: Doors) -> Text:
    code = (f" {literal(doors.code)} ", "bold reverse")
    lines = [Text.assemble((literal(doors.url), "bold"), "     code: ", code)]
    if doors.offers_ssh:
        lines.append(Text.assemble((literal(doors.command), "bold"), "     password: ", code))
    return Text("\n").join(lines)


def qr_lines(link: str, width: int, height: int) -> list[Text]:
    """As large as there is room for. Each character is two modules, one above the other."""
    code = segno.make_qr(link, error="l", boost_error=False)
    for scale, border in ((3, 2), (2, 2), (2, 1), (1, 2), (1, 1)):
        side = code.symbol_size(scale, border)[0]
        if side <= min(width, 2 * height):
            rows = [*map(list, code.matrix_iter(scale, border)), [0] * int(side)]
            pairs = (zip(upper, lower, strict=True) for upper, lower in zip(rows[::2], rows[1::2], strict=False))
            drawn = ("".join(_HALVES[above + 2 * below] for above, below in pair) for pair in pairs)
            return [Text.assemble(" " * int((width - side) // 2), (line, _DARK_ON_LIGHT)) for line in drawn]
    return wrapped("Make this window larger to show the QR code.", width, "dim")


def mark_of(room: Room, student: Student) -> tuple[str, str]:
    activity, match = room.activity, student.match
    owes = activity is not None and (student.turn is not None or activity.may_guess(student))
    if student.screen is None:
        return "○", "bold" if owes else "dim"
    if match is None or match.abandoned:
        return "·", ""
    return ("…", "bold") if owes else ("✓", "green")


def roster_lines(marked: list[tuple[str, str, str]], width: int, height: int) -> list[Text]:
    """Where not all fit, those who are awaited come first."""
    each = min(_NAME_WIDTH, 4 + max((cell_len(nickname) for nickname, _, _ in marked), default=0))
    across, names = max(1, width // each), []
    if len(marked) > across * height:
        marked = sorted(marked, key=lambda student: student[2] != "bold")
    for nickname, mark, style in marked:
        names.append(Text(f"{mark} {nickname}", style))
        names[-1].truncate(each - 1, overflow="ellipsis", pad=True)
    return [Text(" ").join(names[at : at + across]) for at in range(0, len(names), across)]


def _to_pay(room: Room, reveal: Reveal) -> list[str]:
    drawn = (student.nickname for student in room.drawn_to_pay(reveal.number))
    owed = [f"{name}, who earned {cents(reveal.places[name].earned)}" for name in drawn if name in reveal.places]
    return [f"Drawn to be paid for activity {reveal.number}: {listed(owed)}."] if owed else []


def reveal_lines(room: Room, reveal: Reveal, width: int, height: int, detailed: bool) -> list[Text]:
    lines = [tab_line(reveal.tabs, reveal.page, width, "←→")] if len(reveal.tabs) > 1 else []
    lines += [line for said in _to_pay(room, reveal) for line in wrapped(f" {said} ", width, "bold reverse")]
    questions, slides = [f"{at}. {each}" for at, each in enumerate(reveal.questions, 1)], reveal.slides
    if reveal.discussing:
        lines += [Text(" ") + line for question in questions for line in wrapped(question, width - 1, "bold")]
        slides = [replace(slide, lines=[]) for slide in slides]
    return [*lines, *side_by_side(slides, width, height - len(lines), detailed)]


def standings_lines(standings: list[tuple[int, str, float]], width: int, height: int) -> list[Text]:
    """Only the top: nobody is shown to the class as the last."""
    leaders = standings[: max(3, min(_LEADERS, len(standings) // 2, (height - 6) // 2))]
    slide = Slide("", "Leaderboard", "It appears once an activity has been revealed.")
    if leaders:
        most = max(leaders[0][2], 0.01)
        rows = [Bar(f"{rank:2} {one_line(name)}", total / most, cents(total), YOU) for rank, name, total in leaders]
        slide.lead, slide.shape = "Earnings in the activities revealed so far.", Bars([("", rows)])
        tied = sum(rank == leaders[-1][0] for rank, _, _ in standings[len(leaders) :])
        slide.lines = [f"{count(tied, 'more student')} also earned {cents(leaders[-1][2])}."] if tied else []
        slide.note = "Rounds that a stand-in played do not count. Each student's own screen has their place."
    return side_by_side([slide], width, height)
