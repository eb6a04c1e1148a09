"""A match from the person's own seat."""

from dataclasses import replace

from textual import events
from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Horizontal
from textual.widgets import Static

from labconsole.design.briefing import Briefing
from labconsole.engine import interventions
from labconsole.errors import UserError
from labconsole.report import dashboard
from labconsole.results.scoreboard import MODEL, PEOPLE, Scoreboard, is_masked, truth_of, your_cell
from labconsole.runs.events import Note, Prompt
from labconsole.runs.run import Run
from labconsole.tui.arriving import arriving_at, streaming
from labconsole.tui.first_move import FirstMove
from labconsole.tui.page import BACK, key
from labconsole.tui.scores import load_scoreboard
from labconsole.tui.screens import play_actions, play_status, run_actions
from labconsole.tui.screens.play_card import card_of
from labconsole.tui.screens.run import RunScreen
from labconsole.tui.screens.run_page import DETAILS, ENLARGE, QUIT_WHILE_TYPING, READING, RunPage
from labconsole.tui.session import Session
from labconsole.tui.widgets.bars import KeyBar, TopBar
from labconsole.tui.widgets.card import CardBox
from labconsole.tui.widgets.transcript import Transcript
from labconsole.views.budget_panel import choosing_on_a_line
from labconsole.views.ink import ink_of
from labconsole.views.panel import Named
from labconsole.views.scene import Scene
from labconsole.views.seat_view import Seat, beside_yours, heading_of, seat_entries
from labconsole.views.transcript import Entry

_IN_THE_LOG = {"slash": "search", "o": "overlay", "i": "intervened", "s": "step_mode", "g": "go_to"}
_IN_THE_LOG |= {"left": "step_subject(-1)", "right": "step_subject(1)"}
_GUESSES = {"m": MODEL, "p": PEOPLE}


def can_seat(run: Run) -> bool:
    """Two agents have a view of their own, and a game whose rules are gone has only its log."""
    cell = your_cell(run)
    if cell is None or cell.judged or run.plan.imported or run.plan.origin not in ("experiment", "fork"):
        return False
    try:
        Briefing(run.plan, cell, cell.your_seat).rules()
    except UserError:
        return False
    return True


class PlayScreen(RunPage):
    ABOUT = (
        "Press an option's number, or type an amount and Enter. The model decides while you do, and its reasons "
        "show once your move is in. While a box has the cursor, letters go to it, and Esc frees them for the keys "
        "below. Everything is saved as it happens."
    )
    BINDINGS = [
        key("c", "do('carry_on')", "continue", "Continue this match from where it stopped"),
        key("k", "do('new_key')", "key", "Type another API key for a match that has stopped"),
        key("m", "message", "talk", "Say something to the model, which answers. Tab goes there too"),
        key("l,ctrl+l", "log", "raw log", "See the model's own conversation, in which “you” means the model"),
        key("n", "do('again')", "rematch", "Play the same again", show=False),
        key("w", "do('swap')", "swap roles", "Play again in the other role", show=False),
        key("p", "do('opponent')", "opponent", "Play again, against another model or a strategy", show=False),
        key("u", "do('rewind')", "rewind", "Go back to a round, and play on from there", show=False),
        key("a", "do('aside')", "ask why", "Ask the model a question outside the game"),
        ENLARGE,
        key("r", "do('results')", "results", "See every statistic"),
        key("f", "do('fork')", "what if", "Change a move or a message, and sample what the model does then"),
        BACK,
        DETAILS,
        key("e", "do('export')", "export", "Export the data or the report"),
        key("v", "do('review')", "review", "Accept, correct or reject the readings of its replies", show=False),
        key("space", "pause", "pause", "Pause or go on", show=False),
        key("x", "stop", "stop", "Stop at once. The match can be continued later", show=False),
        key("shift+tab,tab", "next_panels", "panels", "Show the next tab of panels", show=False),
        *READING,
    ]

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        plan, cell = self.run.plan, self.following.cell
        self._rules = Briefing(plan, cell, cell.your_seat).rules()
        fresh = session.runner is not None and not plan.fork and not self.run.subjects(cell.number)
        self._first = FirstMove(plan, cell) if fresh else None
        self._board: Scoreboard | None = None
        self._others: Named = []

    def compose(self) -> ComposeResult:
        self.top, self.card, self.status = TopBar(), CardBox(), Static(classes="status")
        self.table = Transcript("talk").add_class("pane")
        self.table.border_title, self.transcripts = "Table", (self.table,)
        yield self.top
        yield Horizontal(self.table, self.panels, id="body")
        yield self.card
        yield self.move
        yield self.status
        yield KeyBar()

    @property
    def over(self) -> bool:
        return self.following.record is not None and self.following.record.status == "complete"

    @property
    def seat(self) -> Seat:
        cell, match = self.following.cell, self.following.match
        locked = match is not None and match.is_locked(cell.your_seat)
        return Seat(cell, cell.your_seat, self._rules, self.over, is_masked(self.run), locked, self.size.height < 30)

    @property
    def models_place(self) -> tuple[int, int]:
        """In a task for one, the model takes it in a cell of its own."""
        others = [cell.number for cell in self.run.plan.cells if not cell.your_seat]
        if not (others and self.over and self.following.cell.kind == "person") or self.run.plan.fork:
            return self.following.place
        return others[0], max(self.run.subjects(others[0]), default=1)

    def available(self) -> dict[str, bool]:
        found, plan, masked = run_actions.available(self), self.run.plan, is_masked(self.run)
        finished = self.over and not masked
        found |= dict.fromkeys(("swap", "opponent", "rewind"), finished and not plan.mystery)
        found |= {"again": finished, "log": not masked, "message": self.desk.say is not None}
        found["going_on"] = self.console.goes_on_after(self.run.id)
        found["aside"] = bool(plan.seated_models(plan.cell(self.models_place[0]))) and self.following.record is not None
        return found | (dict.fromkeys(("aside", "results", "fork", "export", "review"), False) if masked else {})

    def keys_while_typing(self) -> list[Binding]:
        if not self.desk.typing:
            return []
        in_chat = self.desk.focus == "chat"
        keys = [Binding("enter", "enter", "send")] if in_chat and not self.desk.move_in_chat else []
        keys = keys or ([Binding("enter", "enter", "play")] if self.desk.asked else [])
        keys += [Binding("tab", "tab", "your move" if in_chat else "talk")] if self.desk.say and not self.over else []
        keys += [] if is_masked(self.run) else [Binding("ctrl+l", "log", "raw log", key_display="ctrl+l")]
        return [*keys, Binding("escape", "escape", "other keys"), QUIT_WHILE_TYPING]

    def redraw(self) -> None:
        following = self.following
        if following.cell.target > 1 or not self.over:
            following.keep_up(within_the_cell=True)
        self.set_desk()
        seat = self.seat
        self._draw_table(seat)
        self.top.show(*play_status.heading(following, seat))
        if self.changed("status", said := play_status.status(following, seat)):
            self.status.update(said)
        if not (self.table.size.height or self.over or self.has_class("-enlarged")):
            return  # The rules are painted before anything is worked out.
        pending = play_status.pending(following.match, seat)
        if self.changed("panels", (following.place, self.run.version, pending, self._board, self.size)):
            scene = replace(following.scene(), masked=seat.masked, pending=pending)
            self._others = dashboard.for_the_player(scene)
            self._draw_card(scene, seat)
        self._draw_panels()

    def _draw_table(self, seat: Seat) -> None:
        match, first, record = self.following.match, self._first, self.following.record
        begun = record is not None and bool(record.moves or record.talked)
        self.table.holds_its_place = self.desk.asked is not None and not begun and self.side_reply is None
        early = bool(first and first.asked)
        if self.changed(
            "table",
            (self.following.fingerprint(), seat, early, self.table.holds_its_place, self.over and self.run.version),
        ):
            happened = self.run.events(*self.following.place)
            if first and first.asked and not any(isinstance(e, Prompt) and e.seat == seat.you for e in happened):
                happened = [*happened, Prompt(seat.you, 0, 0, first.prompt)]
            upcoming = heading_of(seat.cell, match.questions[0].move(None)) if match and match.questions else ""
            entries = seat_entries(seat, happened, upcoming)
            if (place := self.models_place) != self.following.place:
                entries += beside_yours(self.run.plan.cell(place[0]), self.run.events(*place))
            self.table.set_entries(entries)
        live = arriving_at(seat, match) if match else []
        if reply := self.side_reply:
            live.append(Entry("person", "you, outside the game", self.side_question, gap=False))
            live.append(streaming("subject", "its answer", reply, reply.delay))
        self.table.set_live(live)

    def follow_the_desk(self) -> None:
        if self.desk.asked:
            self._draw_panels()

    def _draw_panels(self) -> None:
        asked, record = self.desk.asked, self.following.record
        line = choosing_on_a_line(asked.turn, self.desk.move.value(asked.turn.question.space)) if asked else None
        # A small screen is all for the rules until the first move, and for the table and the card at the end.
        unbegun = line is None and not (record and record.moves)
        self.set_class(unbegun or self.over, "-reading")
        self.panels.turning_key = "⇧tab" if self.desk.say and not self.over else "tab"
        if self.changed("drawn", (self._others, asked and asked.key, line and line.lead, self.panels.turning_key)):
            self.panels.set_panels([("Line", line), *self._others] if line else self._others)

    def _draw_card(self, scene: Scene, seat: Seat) -> None:
        record, name = self.following.record, scene.name_of(seat.cell.opponent_seat)
        card = card_of(scene, seat, record, self._board, self.available()) if record and self.over else None
        self.card.present(card, "Your guess" if seat.masked else "Match over", (name, ink_of(name)))
        if card and self.changed("board", (self.following.place, seat.masked)):
            self.flow(self._load_board())

    async def _load_board(self) -> None:
        self._board = await load_scoreboard(self.run.database)

    def set_desk(self) -> None:
        following, desk, cell = self.following, self.desk, self.following.cell
        match, in_play = following.match, self.session.runner is not None and not self.over
        asked = self.asked_in(match)
        if self._first and in_play:
            asked = self._first.in_place_of(asked)
        desk.say = self._say if interventions.has_chat_line(self.run.plan, cell) and (in_play or self.over) else None
        if self.over and self.changed("ended", following.place) and not desk.chat.typed:
            desk.focus = "move"
        desk.put(asked, in_play and not (match and match.held) and self.types_moves(cell.your_seat))
        hint = f"{'Tab' if desk.typing else 'm'} talks to the model"
        if desk.focus == "chat":
            hint = f"Enter sends it; {'Tab goes back to your move' if asked else 'Esc leaves'}."
        idle = play_status.idle(following, self.seat, self._first.shown if self._first else "") if in_play else ("", "")
        self.move.present(cell.declared, idle, ("say", hint), play_status.news(match, self.seat))
        self.move.set_class(self.over and desk.focus != "chat", "-away")

    def _say(self, message: str) -> None:
        if self.over:
            self.flow(run_actions.ask_outside_the_game(self, self.models_place, interventions.checked_message(message)))
        elif self.following.match is None:
            raise UserError("The model is not ready yet. Press Enter again when it is.")
        else:
            interventions.talk(self.following.match, message)
        self.table.following = True

    def unclaimed(self, event: events.Key) -> bool:
        desk, letter = self.desk, event.character or ""
        if self.over and is_masked(self.run) and event.key in _GUESSES:
            cell = self.following.cell
            self.run.amend(
                *self.following.place, Note("guess", f"{_GUESSES[event.key]} {truth_of(cell)}", cell.your_seat)
            )
        elif event.key == "tab" and desk.focus == "chat":
            desk.focus = "move"
        elif desk.say and (
            event.key == "m" or (event.key == "tab" and not self.over and not self.has_class("-enlarged"))
        ):
            desk.open_chat()
        elif desk.say and letter.isupper():  # No command is a capital, and most messages begin with one.
            desk.open_chat()
            desk.press(event.key, letter)
        elif event.key in _IN_THE_LOG and not desk.typing and self._log_allows(_IN_THE_LOG[event.key]):
            self.action_log(_IN_THE_LOG[event.key])
        else:
            return False
        return True

    def _log_allows(self, action: str) -> bool:
        return not is_masked(self.run) and run_actions.available(self).get(action.partition("(")[0], True)

    @property
    def panels_are_hidden(self) -> bool:
        return self.has_class("-narrow", "-reading")

    def action_message(self) -> None:
        self.desk.open_chat()

    def action_log(self, then: str = "") -> None:
        log = RunScreen(self.session, self.following.place if then else self.models_place)
        self.app.push_screen(log)
        if then:
            log.call_after_refresh(self.app.run_action, then, log)

    def action_do(self, name: str) -> None:
        self.table.following = True
        if name == "aside":
            self.flow(run_actions.aside(self, self.models_place))
        else:
            self.flow((run_actions.FLOWS | play_actions.FLOWS)[name](self))
