"""Rewind a subject to a round, change something, and sample what follows."""

from dataclasses import replace
from functools import partial

from textual.app import ComposeResult
from textual.containers import Horizontal
from textual.widgets import Static

from labconsole.design.menus import Choice
from labconsole.engine.fork import Branching, fork, last_round, partner_moves
from labconsole.errors import UserError
from labconsole.games.spaces import Options
from labconsole.runs import events as ev
from labconsole.runs.run import Run
from labconsole.tui.choosers import choose_models, choose_partner
from labconsole.tui.page import BACK, Page, key, whole_number
from labconsole.tui.widgets.bars import KeyBar, TopBar
from labconsole.tui.widgets.form import Field, Form
from labconsole.tui.widgets.transcript import Transcript
from labconsole.views.transcript import entries


class ForkScreen(Page):
    ABOUT = (
        "The history on the right is kept, and everything from the chosen round is sampled again, once for each "
        "branch. The original run is not changed. If you were the partner, your own moves are replayed unless "
        "you choose another partner."
    )
    BINDINGS = [key("s", "start", "start", "Sample the branches"), BACK]

    def __init__(self, run: Run, cell: int, subject: int) -> None:
        super().__init__()
        self._run, self._cell, self._events = run, run.plan.cell(cell), list(run.events(cell, subject))
        self._latest = last_round(self._events, self._cell)
        self.wish = Branching(cell, subject, self._usual_round(), n=10, control=True)

    def _usual_round(self) -> int:
        if self._run.plan.origin == "import":
            return 1
        if len(self._cell.players) > 1:
            return min(self._latest, 3)
        return self._latest

    def compose(self) -> ComposeResult:
        yield TopBar(f"Fork subject {self.wish.subject} of run {self._run.id}")
        with Horizontal():
            yield Form().add_class("pane")
            yield Transcript().add_class("pane")
        yield Static(classes="status")
        yield KeyBar()

    def on_mount(self) -> None:
        self.query_one(Form).border_title = "What changes"
        self._change(self.wish)

    def _partner_move(self) -> ev.Answer | None:
        return next(iter(partner_moves(self._events, self._cell, self.wish.round - 1)), None)

    def _change(self, wish: Branching) -> None:
        self.wish = wish
        move, verbatim = self._partner_move(), self._run.plan.origin == "import" or self._run.plan.recorded is not None
        fields: list[Field | None] = [
            Field("Start", None, self._start, "Enter samples the branches. Change any row below first."),
            None,
            Field("from round", str(wish.round), self._choose_round, "The first round that is sampled anew."),
        ]
        if move and not verbatim:
            shown = wish.partner_move or f"{move.space.show(move.value)} in round {move.round}"
            fields.append(
                Field(
                    "partner move",
                    shown,
                    partial(self._choose_move, move),
                    f"The partner's move in round {move.round}.",
                    bool(wish.partner_move),
                )
            )
        if not verbatim:
            fields.append(
                Field(
                    "message",
                    wish.message or "none",
                    self._choose_message,
                    "Sent to the model before that round.",
                    bool(wish.message),
                )
            )
        fields.append(
            Field("model", wish.model or self._cell.model, self._choose_model, "Who plays on.", bool(wish.model))
        )
        if len(self._cell.players) > 1 and not verbatim:
            usual = "your moves again" if self._cell.has_person else str(self._cell.conditions.get("partner"))
            fields.append(
                Field(
                    "partner",
                    wish.partner or usual,
                    self._choose_partner,
                    "Who is the partner from that round on.",
                    bool(wish.partner),
                )
            )
        fields.append(Field("branches", str(wish.n), self._choose_n, "How many continuations to sample."))
        if self._run.plan.origin != "import":
            fields.append(
                Field(
                    "compare",
                    "yes" if wish.control else "no",
                    self._toggle,
                    "Also sample the unchanged continuation, to compare.",
                )
            )
        self.query_one(Form).set_fields(fields)
        kept = [
            event
            for event in self._events
            if isinstance(event, ev.Prompt | ev.Answer | ev.Settled | ev.Intervention) and event.round < wish.round
        ]
        history = self.query_one(Transcript)
        history.border_title, history.following = "The history that is kept", True
        history.set_entries(entries(self._cell, kept, conceal=True))

    def on_option_list_option_highlighted(self) -> None:
        if current := self.query_one(Form).current:
            self.query_one(".status", Static).update(current.about)

    async def _choose_round(self) -> None:
        if number := await self.pick(
            "Sample anew from round", [Choice(str(n)) for n in range(1, self._latest + 1)], str(self.wish.round)
        ):
            self._change(replace(self.wish, round=int(number), partner_move=""))

    async def _choose_move(self, move: ev.Answer) -> None:
        title = f"The partner's move in round {move.round}"
        if isinstance(move.space, Options):
            other = next(label for label in move.space.labels if label.lower() != move.value)
            typed = await self.pick(title, [Choice(label) for label in move.space.labels], other)
        else:
            typed = await self.ask(title, f"Give {move.space.expectation()}.", accept=move.space.read_typed)
        if typed:
            self._change(replace(self.wish, partner_move="" if move.space.read_typed(typed) == move.value else typed))

    async def _choose_message(self) -> None:
        voices = [Choice("partner"), Choice("experimenter")]
        speaker = await self.pick("Send it as", voices) if len(self._cell.players) > 1 else "experimenter"
        if (
            speaker
            and (typed := await self.ask(f"Message from the {speaker}", "Empty for none.", self.wish.message))
            is not None
        ):
            self._change(replace(self.wish, message=typed, speaker=speaker))

    async def _choose_model(self) -> None:
        if chosen := await choose_models(self, "Continue on", own=list(self._run.plan.endpoints)):
            self._change(replace(self.wish, model=chosen[0]))

    async def _choose_partner(self) -> None:
        if partner := await choose_partner(self, self._run.plan, self.wish.partner):
            wish = replace(self.wish, partner=partner)
            self._change(replace(wish, n=1, control=False) if partner == "me" else wish)

    async def _choose_n(self) -> None:
        if typed := await self.ask("Branches", accept=whole_number):
            self._change(replace(self.wish, n=whole_number(typed)))

    async def _toggle(self) -> None:
        self._change(replace(self.wish, control=not self.wish.control))

    async def _start(self) -> None:
        wish, imported = self.wish, self._run.plan.origin == "import"
        if imported and not wish.model:
            raise UserError("Choose the model that replays this conversation.")
        branches = fork(
            self._run, replace(wish, control=wish.control and not imported), self.console.catalog, self.console.server
        )
        self.app.pop_screen()
        self.console.drive(branches)

    def action_start(self) -> None:
        self.flow(self._start())
