"""A run, live or saved: one subject's transcript, and panels about it and its cell."""

import time
from pathlib import Path

from rich.text import Text
from textual import events, on
from textual.app import ComposeResult
from textual.containers import Horizontal, Vertical, VerticalScroll
from textual.widgets import Input, Static

from labconsole.design.menus import Choice
from labconsole.engine import interventions
from labconsole.errors import UserError
from labconsole.report import dashboard
from labconsole.results.provenance import warnings
from labconsole.text import literal
from labconsole.tui.page import BACK, key
from labconsole.tui.screens import run_actions, run_status
from labconsole.tui.session import Session
from labconsole.tui.widgets.bars import KeyBar, TopBar
from labconsole.tui.widgets.move_box import MoveBox
from labconsole.tui.widgets.panels import Panels
from labconsole.tui.widgets.transcript import Transcript
from labconsole.views.transcript import Entry

FRAME_SECONDS = 1 / 15
_PANEL_SECONDS = 0.35
_AFTER_A_KEY = 0.03
"""The transcript is painted before the panels are worked out."""
_WATCH_SECONDS = 0.5


class RunScreen(run_actions.RunPage):
    CSS_PATH = Path(__file__).parents[1] / "styles" / "run.tcss"
    SCOPED_CSS = False
    AUTO_FOCUS = ""
    HORIZONTAL_BREAKPOINTS = [(0, "-narrow"), (104, "-medium"), (132, "-wide"), (176, "-vast")]
    ABOUT = (
        "The transcript follows one subject; the panels describe it and its cell. Everything is saved as it "
        "happens. When it is your move, press an option's number, or type an amount and Enter. A subject that "
        "you intervene in is marked ⚑ and left out of the statistics."
    )
    BINDINGS = [
        key("c", "do('carry_on')", "continue", "Continue this run from where it stopped"),
        key("space", "pause", "pause", "Pause or go on. Replies already arriving are finished"),
        key("w", "do('edit_strategy')", "edit strategy", "Rewrite an agent's strategy before play begins"),
        key("t", "take_over", "take over", "Take the partner's seat in this match"),
        key("b", "hand_back", "hand back", "Hand the partner's seat back"),
        key("m", "do('message')", "message", "Send the model a message, as its partner or the experimenter"),
        key("x", "stop", "stop", "Stop at once. The run can be continued later"),
        key("right", "step_subject(1)", "subject", "Follow the next subject; ← the one before", display="←→"),
        key("left", "step_subject(-1)", "", "", show=False),
        key("r", "do('results')", "results", "Compare cells, and see every statistic"),
        key("f", "do('fork')", "fork", "Rewind this subject, change something and sample what follows"),
        key("j", "do('verdicts')", "verdicts", "See the rubric's evidence, override a verdict or choose a judge"),
        key("a", "do('aside')", "ask why", "Ask the model a question outside the game"),
        key("p", "do('plan')", "plan", "Size and price the full run from this pilot"),
        key("v", "do('review')", "review", "Accept, correct or reject invalid and inferred readings"),
        key("e", "do('export')", "export", "Export the data or the report"),
        key("g", "go_to", "go to", "Choose any cell and subject to follow"),
        key("s", "step_mode", "step mode", "Stop before each move; Enter then plays one"),
        key("l", "follow_live", "follow live", "Keep following whichever subject is playing"),
        key("slash", "search", "search", "Search the transcript", display="/"),
        key("y", "copy", "copy", "Copy the transcript, or what you selected with the mouse", show=False),
        key("z", "reasoning", "reasoning", "Unfold or fold the model's reasoning", show=False),
        key("tab", "next_panels", "panels", "Show the next tab of panels", show=False),
        key("o", "overlay", "overlay", "Draw a published model's choices too", show=False),
        key(
            "i",
            "intervened",
            "include intervened",
            "Include subjects that you intervened in, or leave them out",
            show=False,
        ),
        key("h", "do('history')", "history", "Open another run", show=False),
        key("up", "scroll(-2)", "scroll", "Scroll the transcript; also PgUp, PgDn, Home and End", False, "↑↓"),
        *(
            key(k, f"scroll({n})", "", "", False)
            for k, n in (("down", 2), ("pageup", -12), ("pagedown", 12), ("home", -(10**9)), ("end", 10**9))
        ),
        BACK,
    ]

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._original = self.run.original()
        self._drawn: dict[str, object] = {}
        self._panels_due = self._watch_due = 0.0
        self._found = ""

    def compose(self) -> ComposeResult:
        self.top, self.move, self.panels = TopBar(), MoveBox(), Panels("panels")
        self.transcripts = (Transcript("transcript").add_class("pane"), Transcript().add_class("pane"))
        self.strategies = (Static(), Static())
        self.status, self.finder = Static(classes="status"), Input(id="search", placeholder="Search", compact=True)
        yield self.top
        with Horizontal(id="body"):
            with Vertical(id="talk"):
                with Horizontal(id="voices"):
                    for name, strategy, transcript in zip(
                        ("first", "second"), self.strategies, self.transcripts, strict=True
                    ):
                        box = VerticalScroll(strategy, classes="strategy", can_focus=False)
                        yield Vertical(box, transcript, id=name, classes="voice")
                yield self.move
            yield self.panels
        yield self.finder
        yield self.status
        yield KeyBar()

    def on_mount(self) -> None:
        self.set_interval(FRAME_SECONDS, self.draw)
        self.call_after_refresh(self.draw)

    def _changed(self, part: str, state: object) -> bool:
        if self._drawn.get(part, self) == state:
            return False
        self._drawn[part] = state
        return True

    def draw(self) -> None:
        """Polls the run, so that any number of chunks between two frames cost one redraw."""
        if not self.is_current:
            return
        try:
            self._draw()
        except UserError as error:
            if self._changed("error", str(error)):
                self.console.complain(error)

    def _draw(self) -> None:
        now, following = time.monotonic(), self.following
        if self.session.runner is None and self.run.status != "complete" and now > self._watch_due:
            self._watch_due = now + _WATCH_SECONDS
            if not self.run.database.unsaved:
                self.run.refresh()
        self._tell_of_a_drop()
        following.keep_up()
        following.cramped = self.has_class("-narrow")
        moved = self._changed("place", following.place)
        self._draw_transcripts(moved)
        self.move.present(following.match)
        self.top.show(*run_status.heading(following))
        if self._changed("status", said := Text(self._found) if self._found else run_status.status(following)):
            self.status.update(said, layout=self._changed("status rows", said.cell_len // max(1, self.size.width - 12)))
        view = (following.place, following.overlay, following.include_intervened, self.panels.size)
        if self._changed("view", view):
            self._panels_due = now + _AFTER_A_KEY
        if now > self._panels_due and self._changed("panels", (view, self.run.version)):
            self._draw_panels()
            # A large run's panels are redrawn less often, so that keys never wait long.
            self._panels_due = time.monotonic() + min(3, max(_PANEL_SECONDS, 50 * (time.monotonic() - now)))
        if self._changed("keys", run_actions.available(self)):
            self.update_keys()

    def _tell_of_a_drop(self) -> None:
        record = self.following.record if self.session.runner and self.following.cell.has_person else None
        if record and record.status == "dropped" and self._changed("dropped", self.following.place):
            self.notify(
                f"That match is over: {record.reason}. A new one begins; ← shows the old.",
                severity="warning",
                timeout=15,
            )

    def _draw_transcripts(self, moved: bool) -> None:
        following, cell = self.following, self.following.cell
        seats: tuple[str | None, ...] = tuple(cell.players) if cell.declared.has("agents") else (None,)
        if moved:
            self.set_class(len(seats) > 1, "-duo")
        settled = following.entries() if self._changed("events", following.fingerprint()) else None
        live = following.arriving()
        if reply := self.side_reply:
            live.append(Entry("subject", "Aside", "" if reply.waiting else reply.text + "▌", reply.delay))
        for seat, transcript, strategy in zip(seats, self.transcripts, self.strategies, strict=False):
            transcript.following |= moved
            if settled is not None:
                transcript.set_entries([entry for entry in settled if seat is None or entry.seat in (seat, "")])
                transcript.border_title = Text(run_status.pane_title(following, seat))
                if seat and strategy.parent:
                    written = following.record.strategies.get(seat) if following.record else None
                    strategy.update(Text(literal(written)) if written else Text("None written.", "dim"))
                    strategy.parent.border_title = f"{seat.capitalize()}'s strategy"  # type: ignore[attr-defined]
            transcript.set_live([entry for entry in live if seat is None or entry.seat in (seat, "")])

    def _draw_panels(self) -> None:
        scene = self.following.scene(self.panels.inner_width, self.panels.chart_height)
        scene.original = self._original
        self.panels.set_panels(dashboard.panels(scene))
        for warning in warnings([scene.result]):
            if self._changed(warning, True):
                self.console.warn(warning)

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool | None:
        return run_actions.available(self).get(str(parameters[0]) if action == "do" and parameters else action, True)

    def on_key(self, event: events.Key) -> None:
        match = self.following.match
        if self.finder.has_focus:
            return
        self.move.present(match)
        if self.move.press(event.key, event.character):
            event.stop()
        elif event.key == "enter" and match and match.held:
            match.advance()
        self.move.present(match)

    def action_do(self, name: str) -> None:
        self.flow(run_actions.FLOWS[name](self))

    def action_pause(self) -> None:
        control = self.session.require_runner().control
        control.set_paused(not control.paused)
        self.draw()

    def action_step_mode(self) -> None:
        runner = self.session.require_runner()
        runner.control.stepping = not runner.control.stepping
        self.following.automatic = False
        if not runner.control.stepping:
            for match in runner.matches.values():
                match.advance()

    async def action_stop(self) -> None:
        await self.session.stop()

    def action_take_over(self) -> None:
        self.following.automatic = False
        interventions.take_over(self.following.require_match())

    def action_hand_back(self) -> None:
        interventions.hand_back(self.following.require_match(), self.session.require_runner().seating)

    def action_step_subject(self, step: int) -> None:
        self.following.step(step)
        # The transcript at once; the panels follow in the next frame.
        self._draw_transcripts(self._changed("place", self.following.place))

    def action_follow_live(self) -> None:
        self.following.automatic = True

    def action_go_to(self) -> None:
        async def choose() -> None:
            plan, cell = self.run.plan, str(self.following.place[0])
            cells = [Choice(str(each.number), plan.label(each)) for each in plan.cells]
            number = await self.pick("Cell", cells, cell) if len(cells) > 1 else cell
            records = sorted(self.run.records(int(number)).items()) if number else []
            subjects = [Choice(str(subject), run_status.about_subject(record)) for subject, record in records]
            if number and (
                subject := await self.pick("Subject", subjects, str(self.following.place[1])) if subjects else "1"
            ):
                self.following.go_to(int(number), int(subject))

        self.flow(choose())

    def action_scroll(self, lines: int) -> None:
        panes = (self.panels,) if self.has_class("-peek") else self.transcripts
        for pane in panes:
            pane.scroll_by(lines)

    def action_next_panels(self) -> None:
        if self.has_class("-duo", "-narrow") and (
            not self.has_class("-peek") or self.panels.page + 1 == self.panels.page_count
        ):
            self.toggle_class("-peek")
            self.panels.turn_to(0)
        else:
            self.panels.turn_to(self.panels.page + 1)

    def action_reasoning(self) -> None:
        for transcript in self.transcripts:
            transcript.toggle_reasoning()

    def action_overlay(self) -> None:
        result = self.following.scene(0, 0).result
        models = list(result.overlays(result.measure.humans))
        if not models:
            self.following.overlay = ""
            raise UserError("There are no published choices of models for this game and these parameters.")
        later = models[models.index(self.following.overlay) + 1 :] if self.following.overlay in models else models
        self.following.overlay = next(iter(later), "")

    def action_intervened(self) -> None:
        self.following.include_intervened = not self.following.include_intervened

    def action_copy(self) -> None:
        selected = self.get_selected_text()
        self.app.copy_to_clipboard(
            selected or literal("\n\n".join(filter(None, (t.as_text() for t in self.transcripts))))
        )
        self.notify(f"Copied the {'selection' if selected else 'transcript'}, if your terminal allows it.")

    def action_search(self) -> None:
        self.following.automatic, self.finder.display = False, True
        self.remove_class("-peek")
        self.finder.focus()

    @on(Input.Changed)
    @on(Input.Submitted)
    def _find(self, event: Input.Changed | Input.Submitted) -> None:
        onward = isinstance(event, Input.Submitted)
        found = [transcript.find(event.value, onward) for transcript in self.transcripts]
        which, total = map(sum, zip(*found, strict=True))
        if total:
            self._found = f"Match {which} of {total}. Enter finds the next, Esc closes."
        else:
            self._found = "No match." if event.value else ""

    def action_back(self) -> None:
        if self.finder.display:
            self.finder.display, self.finder.value = False, ""
            self.set_focus(None)
            return
        if self.session.runner:
            self.notify(f"Run {self.run.id} goes on. It is in the history.")
        self.app.pop_screen()
