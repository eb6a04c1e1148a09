"""The teacher's own run, as the class sees it and votes on it."""

import time
from dataclasses import replace

from rich.text import Text

from labconsole.classroom.room import Room
from labconsole.classroom.voting import Poll
from labconsole.errors import UserError
from labconsole.games.spaces import Prose
from labconsole.games.turn import Turn
from labconsole.tui.screens.play import PlayScreen
from labconsole.tui.screens.run_page import RunPage
from labconsole.views.ink import KEY, YOU
from labconsole.views.move import input_for
from labconsole.views.scene import Scene
from labconsole.views.seat_view import seat_entries
from labconsole.views.transcript import Entry

PLAY_THE_VOTE = ">"
_STREAMING_SECONDS = 0.4


class Shown:
    """A page of the console, for the students' screens."""

    def __init__(self, page: RunPage) -> None:
        self.page, self._following = page, page.following

    @property
    def title(self) -> str:
        return f"{self.page.run.plan.games[self._following.cell.game].title} · {self._following.cell.who}"

    @property
    def state(self) -> object:
        match = self._following.match
        streaming = match is not None and bool(match.live) and int(time.monotonic() / _STREAMING_SECONDS)
        return self, self._following.place, self.page.run.version, streaming

    def entries(self) -> list[Entry]:
        if isinstance(self.page, PlayScreen):  # The class has the teacher's seat, and sees what that may.
            return seat_entries(self.page.seat, self.page.run.events(*self._following.place))
        return [_as_the_teachers(entry) for entry in (*self._following.entries(), *self._following.arriving())]

    def scene(self) -> Scene:
        scene = self._following.scene()
        return scene if isinstance(self.page, PlayScreen) else replace(scene, you_are="teacher")


def _as_the_teachers(entry: Entry) -> Entry:
    """The console says "you" of the teacher."""
    if entry.voice == "settled":
        return replace(entry, remark=entry.remark.replace("you ", "teacher "))
    return replace(entry, speaker="Teacher") if entry.voice == "person" else entry


class Broadcaster:
    def __init__(self, room: Room) -> None:
        self._room = room
        self._shown: Shown | None = None
        self._polled: Turn | None = None
        self._polls = 0

    def follow(self, page: RunPage | None) -> None:
        room = self._room
        if page is not (self._shown and self._shown.page):
            self._shown = Shown(page) if page else None
            room.watch(self._shown)
        asked = page.asked_in(page.following.match) if page else None
        if page is None or asked is None or isinstance(asked.turn.question.space, Prose):
            room.poll = self._polled = None
        elif asked.turn is not self._polled:
            self._polled, self._polls = asked.turn, self._polls + 1
            room.poll = Poll(self._polls, asked.question, input_for(asked.turn, page.following.cell.declared))
        if page:
            page.desk.advice = [_advice(room.poll)] if room.poll and room.present else []

    def play_the_vote(self) -> None:
        page = self._shown.page if self._shown else None
        self.follow(page)
        poll, asked = self._room.poll, page.asked_in(page.following.match) if page else None
        if page is None or poll is None or asked is None:
            return
        if poll.choice is None:
            raise UserError("The vote is tied, or nobody has voted. Wait, or make the move yourself.")
        asked.submit(poll.typed_choice)
        page.run.note("A class's vote chose some of the person's moves.")


def _advice(poll: Poll) -> Text:
    line = Text.assemble(("Class: ", "bold"), (poll.tally, f"bold {YOU}"))
    if poll.choice is not None:
        line.append_text(Text.assemble("   ", (f" {PLAY_THE_VOTE} ", KEY), f" plays {poll.space.show(poll.choice)}"))
    return line
