"""What the two views of a run share: the player's own, and the log with its statistics."""

import time
from pathlib import Path

from textual import events
from textual.binding import Binding

from labconsole.engine.match import Match
from labconsole.errors import UserError
from labconsole.games.spaces import Prose
from labconsole.models.stream import Reply
from labconsole.players.person import Person
from labconsole.runs.events import Prompt
from labconsole.text import literal
from labconsole.tui.desk import Asked, Desk
from labconsole.tui.following import Following
from labconsole.tui.page import Page, key
from labconsole.tui.session import Session
from labconsole.tui.widgets.move_box import MoveBox
from labconsole.tui.widgets.panels import Panels
from labconsole.tui.widgets.transcript import Transcript
from labconsole.views.seat_view import paragraphs_of

FRAME_SECONDS = 1 / 15
_WATCH_SECONDS = 0.5
ENLARGE = key("plus", "enlarge", "enlarge", "Give a panel the whole screen; Tab shows the next", display="+")
DETAILS = key("d", "details", "details", "Show or hide the technical figures and terms in the panels")
READING = [
    key("z", "reasoning", "reasoning", "Unfold or fold the model's reasoning", show=False),
    key("equals_sign", "exact", "exact text", "Show replies exactly as written, without Markdown", False, "="),
    key("y", "copy", "copy", "Copy the transcript, or what you selected with the mouse", show=False),
    key("h", "history", "history", "Open another run", show=False),
    key("up", "scroll(-2)", "scroll", "Scroll; also PgUp, PgDn, Home and End", False, "↑↓"),
    *(
        key(name, f"scroll({lines})", "", "", False)
        for name, lines in (("down", 2), ("pageup", -12), ("pagedown", 12), ("home", -(10**9)), ("end", 10**9))
    ),
]
QUIT_WHILE_TYPING = Binding("ctrl+q", "app.quit", "quit", key_display="ctrl+q")


class RunPage(Page):
    CSS_PATH = Path(__file__).parents[1] / "styles" / "run.tcss"
    SCOPED_CSS = False
    AUTO_FOCUS = ""
    HORIZONTAL_BREAKPOINTS = [(0, "-narrow"), (104, "-medium"), (132, "-wide")]

    def __init__(self, session: Session) -> None:
        super().__init__()
        self.session, self.run = session, session.run
        self.following, self.desk = Following(session), Desk()
        self.side_reply: Reply | None = None
        """An answer to a side question, as it arrives."""
        self.side_question = ""
        self.move, self.panels = MoveBox(self.desk), Panels("panels")
        self.panels.title_clicked = self.action_enlarge
        self.transcripts: tuple[Transcript, ...] = ()
        self._drawn: dict[str, object] = {}
        self._watch_due = 0.0

    def on_mount(self) -> None:
        self.set_interval(FRAME_SECONDS, self.draw)
        self.call_after_refresh(self.draw)

    def changed(self, part: str, state: object) -> bool:
        if self._drawn.get(part, self) == state:
            return False
        self._drawn[part] = state
        return True

    def draw(self) -> None:
        """Polls the run, so that any number of chunks between two frames cost one redraw."""
        if not self.is_current or self.console.told_to_exit:
            return
        try:
            if self.session.runner is None and self.run.status != "complete" and time.monotonic() > self._watch_due:
                self._watch_due = time.monotonic() + _WATCH_SECONDS
                if not self.run.database.unsaved:
                    self.run.refresh()
            self._tell_of_a_drop()
            self.redraw()
            if self.changed("keys", (self.available(), self.keys_while_typing())):
                self.update_keys()
        except UserError as error:
            if self.changed("error", str(error)):
                self.console.complain(error)

    def redraw(self) -> None:
        raise NotImplementedError

    def available(self) -> dict[str, bool]:
        """By action. One that is not named always is."""
        raise NotImplementedError

    def set_desk(self) -> None:
        """Brings the desk and its box up to date with the match."""
        raise NotImplementedError

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool | None:
        return self.available().get(str(parameters[0]) if action == "do" and parameters else action, True)

    def _tell_of_a_drop(self) -> None:
        record = self.following.record if self.session.runner and self.following.cell.has_person else None
        if record and record.status == "dropped" and self.changed("dropped", self.following.place):
            self.console.warn(f"That match is over: {record.reason}. A new one begins; the log has the old.")

    def asked_in(self, match: Match | None) -> Asked | None:
        person = next((p for p in match.players.values() if isinstance(p, Person)), None) if match else None
        if match is None or person is None or person.turn is None:
            return None
        seat = person.turn.question.seat
        prompt = next((e.text for e in reversed(match.events) if isinstance(e, Prompt) and e.seat == seat), "")
        return Asked(person.turn, "".join(paragraphs_of(prompt)[-1:]), person.submit)

    def types_moves(self, seat: str) -> bool:
        cell = self.following.cell
        spaces = [decision.space for decision in cell.declared.of(seat)]
        return bool(cell.conditions.get("chat")) or any(isinstance(each, Prose) or not each.keys() for each in spaces)

    def on_key(self, event: events.Key) -> None:
        if self.focused or not self.is_active:
            return
        self.set_desk()
        match = self.following.match
        if self.desk.press(event.key, event.character) or self.unclaimed(event):
            event.stop()
        elif event.key == "enter" and match and match.held:
            match.advance()
        self.set_desk()
        self.follow_the_desk()

    def follow_the_desk(self) -> None:
        """Draws what depends on the move being typed, without waiting for the next frame."""

    def unclaimed(self, event: events.Key) -> bool:
        """For a key that must take effect before the next is read, which a binding's action does not."""
        return False

    def on_paste(self, event: events.Paste) -> None:
        event.stop()
        self.desk.paste(event.text)

    def action_pause(self) -> None:
        control = self.session.require_runner().control
        control.set_paused(not control.paused)
        self.draw()

    async def action_stop(self) -> None:
        await self.session.stop()

    def action_enlarge(self, name: str = "") -> None:
        self.toggle_class("-enlarged")
        self.panels.show_singly(self.has_class("-enlarged"), name)

    def action_details(self) -> None:
        self.panels.toggle_details()

    @property
    def panels_are_hidden(self) -> bool:
        raise NotImplementedError

    def action_next_panels(self) -> None:
        """Where the panels have no room of their own, they take the screen in turn."""
        last = not self.has_class("-enlarged") or self.panels.page + 1 == self.panels.page_count
        if self.panels_are_hidden and last:
            self.action_enlarge()
            self.panels.turn_to(0)
        else:
            self.panels.turn_to(self.panels.page + 1)

    def action_scroll(self, lines: int) -> None:
        panes = (self.panels,) if self.has_class("-enlarged") else self.transcripts
        for pane in panes:
            pane.scroll_by(lines)
        self.paint_now(*panes)

    def action_reasoning(self) -> None:
        for transcript in self.transcripts:
            transcript.toggle_reasoning()

    def action_exact(self) -> None:
        for transcript in self.transcripts:
            transcript.toggle_exact()
        self.notify(
            f"Replies show {'exactly as written' if self.transcripts[0].exact else 'with Markdown'}.", timeout=2
        )

    def action_copy(self) -> None:
        selected = self.get_selected_text()
        whole = "\n\n".join(filter(None, (transcript.as_text() for transcript in self.transcripts)))
        self.app.copy_to_clipboard(selected or literal(whole))
        self.notify(f"Copied the {'selection' if selected else 'transcript'}, if your terminal allows it.")

    def action_back(self) -> None:
        if self.has_class("-enlarged"):
            self.action_enlarge()
            return
        self.app.pop_screen()
        if self.session.runner and not isinstance(self.app.screen, RunPage):
            self.notify(f"Run {self.run.id} is still open. It is in the history.")
