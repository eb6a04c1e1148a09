"""A student's display as the lines of a terminal."""

from collections.abc import Callable
from dataclasses import dataclass, field

from rich.text import Text

from labconsole.classroom.display import Display
from labconsole.classroom.reveal import Reveal
from labconsole.classroom.room import Broadcast
from labconsole.classroom.student import Student
from labconsole.games.spaces import Prose
from labconsole.report import dashboard
from labconsole.text import one_line
from labconsole.views import match_panels
from labconsole.views.layout import folded, wrapped
from labconsole.views.move import Keypad, move_lines
from labconsole.views.paging import arrange, boxed
from labconsole.views.slides.in_text import side_by_side
from labconsole.views.transcript_lines import entry_lines

_PANEL, _WIDEST_SCORE, _SCORE_ROWS = 38, 56, 6
_LEAST_BODY = 4
_MOST_KEPT = 64


@dataclass
class Desk:
    """What a student has begun to do on their own screen."""

    keypad: Keypad = field(default_factory=Keypad)
    writing: bool = False
    """Every letter is then part of their text."""
    reading_rules: bool = False
    page: int = 0
    _about: object = None

    def follow(self, display: Display) -> None:
        """What was typed for one question is never carried into another."""
        about = (display.ask and display.ask.id, display.reveal and (display.reveal, display.reveal.page))
        if about != self._about:
            self._about, self.keypad, self.reading_rules, self.page = about, Keypad(), False, 0
        self.writing = display.ask is not None and isinstance(display.ask.offered.space, Prose)


class Drawings:
    """What everyone sees is drawn once for each size of terminal."""

    def __init__(self) -> None:
        self._kept: dict[object, list[Text]] = {}

    def of(self, key: object, draw: Callable[[], list[Text]]) -> list[Text]:
        if key not in self._kept:
            if len(self._kept) >= _MOST_KEPT:
                del self._kept[next(iter(self._kept))]
            self._kept[key] = draw()
        return self._kept[key]


def header(right: str, width: int) -> Text:
    name = Text.assemble((" labconsole ", "bold reverse"))
    if len(name) + Text(right).cell_len + 12 <= width:
        name.append(" classroom")
    own = Text(right, "bold")[max(0, len(name) + len(right) + 2 - width) :]
    return Text.assemble(name, " " * max(1, width - len(name) - own.cell_len - 1), own)


def screen_lines(
    display: Display, student: Student, desk: Desk, drawings: Drawings, width: int, height: int
) -> list[Text]:
    inner, rows, pin = width - 2, height - 2, student.enrolment.pin
    question = wrapped(display.ask.question, inner, "bold") if display.ask else []
    controls = folded(_controls(display, desk, inner), inner)
    if rows - len(question) - len(controls) >= _LEAST_BODY:
        question, controls = [], [*question, *controls]
    body = [*_body(display, desk, drawings, inner, rows - len(controls) - bool(controls)), *question]
    body = _paged(body, rows - len(controls), desk.page, "PgDn" if desk.writing else "space")
    keys = ["r rules"] if display.rules and not desk.writing else []
    keys += ["ctrl+c leave" if desk.writing else "q leave", f"to come back you need your PIN, {pin}"]
    footer = " · ".join(keys if len(" · ".join(keys)) <= inner else keys[:-1])
    padding = [Text()] * (rows - len(body) - len(controls))
    inside = [*body, *padding, *controls][-rows:]
    return [
        header(f"{student.nickname} · PIN {pin}", width),
        *(Text.assemble(" ", line) for line in (*inside, Text(footer, "dim"))),
    ]


def _paged(body: list[Text], rows: int, page: int, key: str) -> list[Text]:
    """Blank lines go first. What still does not fit is never cut off: it is a key away."""
    if len(body) + 2 <= rows:
        return [Text(), *body]
    if len(body) > rows:
        body = [line for line in body if line.plain]
    if len(body) <= rows:
        return body
    each = max(1, rows - 1)
    pages = -(-len(body) // each)
    page %= pages
    more = Text(f"Page {page + 1} of {pages}: {key} for {'more' if page + 1 < pages else 'the first'}", "reverse")
    return [*body[page * each : (page + 1) * each], more]


def _controls(display: Display, desk: Desk, width: int) -> list[Text]:
    lines = move_lines(display.ask.offered, desk.keypad, width) if display.ask else []
    said = (display.clock, display.status, "Enter plays again." if display.may_play_again else "")
    return [*lines, *(line for each in said if each for line in wrapped(each, width, "bold"))]


def _body(display: Display, desk: Desk, drawings: Drawings, width: int, height: int) -> list[Text]:
    if desk.reading_rules:
        return wrapped(display.rules, width)
    if watched := display.watched:
        title = Text(one_line(display.title, width), "bold cyan")
        return [title, *drawings.of((watched.state, width, height), lambda: _broadcast(watched, width, height - 1))]
    styled = ((display.notice, "cyan"), (display.result, "bold"), (display.text, ""))
    body = [line for said, style in styled if said for line in wrapped(said, width, style)]
    if display.reveal:
        return [*body, *_results(display, display.reveal, drawings, width, height - len(body))]
    if display.own:
        return [*body, *side_by_side([display.own], width, height - len(body))]
    if display.score and (panel := match_panels.rounds(display.score)):
        body += [Text(), *boxed(panel, min(width, _WIDEST_SCORE), _SCORE_ROWS)]
    return body


def _results(display: Display, reveal: Reveal, drawings: Drawings, width: int, height: int) -> list[Text]:
    """The page that the teacher is showing."""
    if reveal.discussing:
        return [line for question in reveal.questions for line in (Text(), *wrapped(question, width))]
    if display.own:
        return side_by_side([display.own, *reveal.slides], width, height)
    key = (reveal, reveal.version, reveal.page, width, height)
    return drawings.of(key, lambda: side_by_side(reveal.slides, width, height))


def _broadcast(watched: Broadcast, width: int, height: int) -> list[Text]:
    talk = width - _PANEL - 1 if width > 2 * _PANEL - 4 else width
    left = [line for entry in watched.entries()[-height:] for line in entry_lines(entry, talk)][-max(1, height) :]
    pages = arrange(dashboard.panels(watched.scene()), _PANEL, height) if talk < width else []
    right = pages[0].lines()[:height] if pages else []  # A student has no key that turns these pages.
    rows = []
    for row in range(max(len(left), len(right))):
        line = left[row].copy() if row < len(left) else Text()
        line.truncate(talk + 1, pad=True)
        rows.append(Text.assemble(line, right[row] if row < len(right) else ""))
    return rows
