"""What passes between the page and the class. The page sets every string as text, and never as markup."""

from typing import Annotated, Any

import msgspec
from msgspec import Meta, Struct

from labconsole.classroom.display import Ask, Display
from labconsole.classroom.reveal import Reveal
from labconsole.classroom.room import Broadcast
from labconsole.classroom.student import Student
from labconsole.games.spaces import Amount, Options, Prose
from labconsole.games.talk import LONGEST_MESSAGE
from labconsole.text import literal
from labconsole.views.match_panels import rounds_table
from labconsole.views.scene import Scene
from labconsole.views.slides.in_svg import as_image, in_words
from labconsole.views.slides.slide import Slide

Json = dict[str, Any]
Short = Annotated[str, Meta(max_length=200)]
_LATEST_ENTRIES, _LONGEST_ENTRY = 12, 2000


class Message(Struct, tag=str.lower, tag_field="type", forbid_unknown_fields=True):
    pass


class Join(Message):
    code: Short
    nickname: Short
    pin: Short = ""


class Return(Message):
    token: Short


class Answer(Message):
    ask: Short
    typed: Annotated[str, Meta(max_length=LONGEST_MESSAGE)]


class Preview(Answer):
    """What is being typed."""


class Again(Message):
    pass


class Here(Message):
    """A sign of life."""


class Leave(Message):
    pass


Incoming = Join | Return | Answer | Preview | Again | Here | Leave
decode = msgspec.json.Decoder(Incoming).decode


def _ask(ask: Ask) -> Json:
    space = ask.offered.space
    choices = [(label, label) for label in space.labels] if isinstance(space, Options) else space.keys().values()
    hints = dict(enumerate(ask.offered.hints))
    described: Json = {"id": ask.id, "question": literal(ask.question)}
    if choices:
        options = [
            {"label": label, "typed": typed, "hint": hints.get(at, "")} for at, (label, typed) in enumerate(choices)
        ]
        return described | {"options": options}
    # A phone's pad of digits has no minus sign.
    words = isinstance(space, Prose) or (isinstance(space, Amount) and space.low < 0)
    keyboard = "text" if words else "numeric" if isinstance(space, Amount) and space.whole else "decimal"
    longest = LONGEST_MESSAGE if isinstance(space, Prose) else 20
    return described | {"advice": f"Type {space.expectation()}.", "keyboard": keyboard, "longest": longest}


def _slide(slide: Slide) -> Json:
    picture = {"image": as_image(slide.shape), "alt": in_words(slide.shape)} if slide.shape else {}
    return {"title": slide.title, "lead": slide.lead, "lines": slide.lines, "note": slide.note, **picture}


def _score(scene: Scene | None) -> Json | None:
    table = rounds_table(scene) if scene else None
    if table is None:
        return None
    return {"caption": table.title, "columns": table.columns, "rows": table.rows, "notes": table.notes}


def _talk(watched: Broadcast) -> Json:
    entries = [
        {"speaker": literal(each.speaker), "text": literal(each.text[-_LONGEST_ENTRY:]), "remark": literal(each.remark)}
        for each in watched.entries()[-_LATEST_ENTRIES:]
    ]
    return {"talk": entries, "score": _score(watched.scene())}


class Pages:
    """Describes displays. What everyone sees is described once."""

    def __init__(self) -> None:
        self._key: object = None
        self._shared: Json = {}

    def _for_everyone(self, reveal: Reveal | None, watched: Broadcast | None) -> Json:
        key = (reveal, reveal and reveal.version, watched and watched.state)
        if key != self._key:
            self._key, self._shared = key, _talk(watched) if watched else {}
            if reveal:
                slides = [_slide(slide) for page in reveal.deck for slide in page]
                self._shared = {"slides": slides, "questions": reveal.questions}
        return self._shared

    def describe(self, display: Display, student: Student) -> Json:
        shared = self._for_everyone(display.reveal, display.watched) if display.reveal or display.watched else {}
        words = ("title", "notice", "result", "text", "rules", "status", "clock")
        return {
            "type": "display",
            "nickname": student.nickname,
            "pin": student.enrolment.pin,
            "idle": student.idle,
            **{name: literal(getattr(display, name)) for name in words},
            "ask": display.ask and _ask(display.ask),
            "again": display.may_play_again,
            "score": _score(display.score),
            "own": display.own and _slide(display.own),
            **shared,
        }
