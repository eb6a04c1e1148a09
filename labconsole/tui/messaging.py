"""A message that is typed in a run's log, for the subject being followed."""

from labconsole.engine import interventions
from labconsole.tui.desk import Desk
from labconsole.tui.following import Following


class Messenger:
    def __init__(self, following: Following, desk: Desk) -> None:
        self._following, self._desk = following, desk
        self._sender = ""
        self._paused_the_run = False

    @property
    def has_two_senders(self) -> bool:
        return len(self._following.cell.players) > 1

    @property
    def _is_own_talk(self) -> bool:
        return self._sender == "partner" and interventions.has_chat_line(self._following.run.plan, self._following.cell)

    @property
    def label_and_hint(self) -> tuple[str, str]:
        marks = "It reads this before its next move, and is marked as intervened."
        return f"as the {self._sender}", "It answers, and then decides." if self._is_own_talk else marks

    def begin(self) -> None:
        """The run waits while the message is being written, so that it arrives in this round."""
        control = self._following.require_match().control
        self._sender = "partner" if self.has_two_senders else "experimenter"
        self._paused_the_run = not control.paused
        control.set_paused(True)
        self._desk.open_chat()

    def change_sender(self) -> None:
        self._sender = "experimenter" if self._sender == "partner" else "partner"

    def keep_up(self) -> None:
        """The line closes, and the run goes on, once the message is sent or given up."""
        writing, runner = self._desk.focus == "chat", self._following.session.runner
        self._desk.say = self._send if writing and runner else None
        if self._paused_the_run and not writing:
            self._paused_the_run = False
            if runner:
                runner.control.set_paused(False)

    def _send(self, message: str) -> None:
        if self._is_own_talk:
            interventions.talk(self._following.require_match(), message)
        else:
            interventions.send_message(self._following.require_match(), message, self._sender)
        self._desk.focus = "move"
