"""What a student sees, as lines. In a blind match nothing here depends on who the partner is."""

import math
import time
from collections.abc import Callable
from dataclasses import replace

from rich.text import Text

from labconsole.classroom.activity import Activity
from labconsole.classroom.match import ClassMatch
from labconsole.classroom.reveal import own_result, results_panels
from labconsole.classroom.room import Room
from labconsole.classroom.student import Student
from labconsole.report import dashboard
from labconsole.results.cell import CellResult
from labconsole.runs.events import Prompt
from labconsole.runs.record import Record
from labconsole.text import one_line
from labconsole.views import layout, match_panels
from labconsole.views.move import move_lines
from labconsole.views.paging import arrange, boxed
from labconsole.views.panel import Named
from labconsole.views.scene import Scene
from labconsole.views.transcript import Entry
from labconsole.views.transcript_lines import entry_lines

_SHARED_SECONDS = 0.4
_PANEL = 38
_OWN_ROWS = 6
_SHARE_USED = "You have used your share of the model."
_PARTNERS = {
    "model": "You are playing the model.",
    "classmate": "You are playing a classmate.",
    "blind": "Your partner is either a classmate or the model. Afterwards you guess which.",
}


class View:
    def __init__(self, room: Room) -> None:
        self._room = room
        self._shared: dict[tuple[object, ...], tuple[float, list[Text]]] = {}

    def state(self, student: Student) -> object:
        """Cheap, and changes whenever the student's screen might."""
        room, match = self._room, student.match
        watched = room.broadcast_to(student)
        shared = watched or self._showing_results(student)
        return (
            room.activity,
            match and (match, len(match.moves), match.step, match.over, _seconds_left(match)),
            (student.deciding, student.guess, student.reading_rules, student.keypad.typed, student.keypad.refusal),
            shared and (watched, int(time.monotonic() / _SHARED_SECONDS)),
        )

    def _showing_results(self, student: Student) -> bool:
        activity = self._room.activity
        finished = student.match is not None and student.match.over
        return activity is not None and (activity.revealed or (self._room.settings.headless and finished))

    def lines(self, student: Student, width: int, height: int) -> list[Text]:
        body, controls = self._body(student, width - 2, height - 3)
        controls = layout.folded(controls, width - 2)
        gap = 1 if controls else 0
        room_for = max(0, height - 3 - len(controls) - gap)
        if len(body) > room_for:
            body = [line for line in body if line.plain][-room_for:]
        keys = f"q leave · to come back you need your PIN, {student.pin}"
        if student.writing:
            keys = keys.replace("q leave", "ctrl+c leave")
        elif student.match and not student.match.over:
            keys = f"r rules · {keys}"
        padding = [Text()] * (height - 3 - len(body) - len(controls))
        inside = [Text(), *body, *padding, *controls, Text(keys, "dim")]
        return [
            header(f"{student.nickname} · PIN {student.pin}", width),
            *(Text.assemble(" ", line) for line in inside),
        ]

    def _body(self, student: Student, width: int, height: int) -> tuple[list[Text], list[Text]]:
        room, activity, match = self._room, self._room.activity, student.match
        if room.broadcast_to(student):
            return self._cached(("watch", room.watched, width, height), lambda: _broadcast(room, width, height)), []
        if activity and self._showing_results(student):
            said = layout.wrapped(own_result(student, True), width, "bold")
            controls = []
            if room.settings.headless and match is not None:
                controls.append(Text("Enter plays again." if room.may_play(student) else _SHARE_USED))
            room_for = height - len(said) - 1 - 2 * len(controls)
            return [
                *said,
                Text(),
                *self._cached(
                    ("results", activity, width, room_for),
                    lambda: _first_page(results_panels(activity), width, room_for),
                ),
            ], controls
        if activity is None or match is None:
            waiting = _why_waiting(activity)
            return layout.wrapped(
                (
                    f"Welcome, {student.nickname}. You are in.\n\n{waiting}\n\nNote your PIN. "
                    f"If your connection drops, it gets your seat back."
                ),
                width,
            ), []
        if not match.over:
            return self._in_play(student, match, width)
        body = [*layout.wrapped(own_result(student, False), width, "bold"), Text(), *_own_panel(student, match, width)]
        if activity.may_guess(student):
            options = Text.assemble((" 1 ", "bold reverse"), " A classmate   ", (" 2 ", "bold reverse"), " The model")
            return body, [Text("Who was your partner?", "bold"), options]
        guessed = f"You guessed: {student.guess}. " if student.guess else ""
        return body, [Text(f"{guessed}Waiting for the teacher to reveal the results.")]

    def _in_play(self, student: Student, match: ClassMatch, width: int) -> tuple[list[Text], list[Text]]:
        prompts = [event for event in match.events if isinstance(event, Prompt) and event.seat == student.seat]
        person, mode = student.person, match.mode
        simulated = mode == "model" and self._room.lesson.model.kind != "model"
        partner = "You are playing a simulated player, not a language model." if simulated else _PARTNERS.get(mode, "")
        empty = mode == "classmate" and len(match.students) == 1
        about = f"{'' if empty else partner} {match.about_stand_ins(student.seat)}".strip()
        body = layout.wrapped(about, width, "cyan") if about else []
        if not prompts:  # A second mover can read the rules before their timer starts.
            body += layout.wrapped(match.briefings[student.seat].fill("rules"), width)
        elif student.deciding or student.reading_rules:
            body += layout.wrapped(prompts[0 if student.reading_rules else -1].text, width)
        if match.moves and not student.reading_rules and (len(prompts) > 1 or (prompts and not student.deciding)):
            body += [Text(), *_own_panel(student, match, width)]
        if person is None or person.turn is None:
            made = match.ledger.answers.get((student.seat, match.step))
            chose = (
                f"You chose {made.space.show(made.value)}. "
                if made and made.source == "person" and made.purpose == "decision"
                else ""
            )
            others = "the model" if mode == "model" and not simulated else "the other players"
            return body, [Text(f"{chose}Waiting for {others}…", "bold")]
        return body, [*move_lines(person.turn, match.cell.declared, student.keypad, width), *_clock(match)]

    def _cached(self, key: tuple[object, ...], build: Callable[[], list[Text]]) -> list[Text]:
        """What everyone sees is drawn once for each size of terminal."""
        now = time.monotonic()
        self._shared = {other: entry for other, entry in self._shared.items() if now - entry[0] < _SHARED_SECONDS}
        if key not in self._shared:
            self._shared[key] = (now, build())
        return self._shared[key][1]


def header(right: str, width: int) -> Text:
    name = Text.assemble((" labconsole ", "bold reverse"), " classroom")
    return Text.assemble(name, " " * max(1, width - len(name) - Text(right).cell_len - 1), (right, "bold"))


def _why_waiting(activity: Activity | None) -> str:
    if activity and not activity.timed and not activity.closed:
        return _SHARE_USED
    if activity and activity.playing:
        return "The others are in the middle of a match. You are in the next activity."
    return "The teacher will start the next activity soon."


def _clock(match: ClassMatch) -> list[Text]:
    left = _seconds_left(match)
    if left is None:
        return []
    seconds = f"Under {left}" if left > 10 else str(left)
    return [Text(f"{seconds} s left, then a stand-in moves for you.", "bold")]


def _seconds_left(match: ClassMatch) -> int | None:
    """In steps of ten until the last ten, so that a waiting screen stays quiet."""
    if match.deadline is None or match.over:
        return None
    left = max(0, math.ceil(match.deadline - time.monotonic()))
    return left if left <= 10 else math.ceil(left / 10) * 10


def _own_panel(student: Student, match: ClassMatch, width: int) -> list[Text]:
    saved = match.run.record(match.cell.number, match.subject)
    assert saved
    # The match's own moves, which gain a partner's only once the step has closed for everyone.
    record = Record(match.subject, saved.status, moves=match.moves, paid=saved.paid)
    width = min(width, 56)
    scene = Scene(CellResult(match.run, match.cell, records=[]), record, you=student.seat, called="you")
    panel = dashboard.own_result(scene) if match.over else None
    panel = panel or (match_panels.rounds(scene) if record.paid or match.cell.horizon.repeats else None)
    return boxed(panel, width, _OWN_ROWS) if panel else []


def _first_page(panels: Named, width: int, height: int) -> list[Text]:
    """A student has no key that turns the page."""
    return next((page.lines()[:height] for page in arrange(panels, width, height)), [])


def _as_the_teachers(entry: Entry) -> Entry:
    """The console says "you" of the teacher."""
    if entry.voice == "settled":
        return replace(entry, remark=entry.remark.replace("you ", "teacher "))
    return replace(entry, speaker="Teacher") if entry.voice == "person" else entry


def _broadcast(room: Room, width: int, height: int) -> list[Text]:
    following = room.watched
    assert following
    talk = width - _PANEL - 1 if width > 2 * _PANEL - 4 else width
    entries = [*following.entries()[-height:], *following.arriving()]
    entries = [_as_the_teachers(entry) for entry in entries]
    left = [line for entry in entries for line in entry_lines(entry, talk)][1 - height :]
    scene = following.scene()
    scene.you_are = "teacher"
    right = _first_page(dashboard.panels(scene), _PANEL, height - 1) if talk < width else []
    rows = [Text(one_line(f"Watching: {following.cell.game} · {scene.result.who}", width), "bold cyan")]
    for row in range(max(len(left), len(right))):
        line = left[row].copy() if row < len(left) else Text()
        line.truncate(talk + 1, pad=True)
        rows.append(Text.assemble(line, right[row] if row < len(right) else ""))
    return rows
