"""Rewind a subject to a round, change something, and sample what follows."""

from dataclasses import replace
from functools import partial

from rich.text import Text
from textual.app import ComposeResult
from textual.containers import Horizontal
from textual.widgets import Static

from labconsole.design.choice import Choice
from labconsole.design.plan import Plan
from labconsole.engine.fork import Branching, fork, last_round, partner_moves, prepare_fork, replay_of
from labconsole.errors import UserError
from labconsole.games.spaces import Options
from labconsole.runs import events as ev
from labconsole.runs.run import Run
from labconsole.text import count, literal
from labconsole.tui.choosers import choose_models, choose_partner
from labconsole.tui.page import BACK, Page, key, whole_number
from labconsole.tui.remedies import on_screen
from labconsole.tui.spending import may_start, size_and_cost
from labconsole.tui.widgets.bars import KeyBar, TopBar
from labconsole.tui.widgets.form import Field, Form
from labconsole.tui.widgets.transcript import Transcript
from labconsole.views.ink import TROUBLE
from labconsole.views.transcript import entries


class ForkScreen(Page):
    ABOUT = (
        "The history on the right is kept, and everything from the chosen round is sampled again, once for each "
        "branch. The original run is not changed. If you were the partner, your own moves are replayed unless "
        "you choose another partner. If you have made none, you play on yourself."
    )
    BINDINGS = [key("s", "start", "start", "Sample the branches"), BACK]

    def __init__(self, run: Run, cell: int, subject: int) -> None:
        super().__init__()
        self._run, self._cell, self._events = run, run.plan.cell(cell), list(run.events(cell, subject))
        self._latest = last_round(self._events, self._cell)
        self.wish = Branching(cell, subject, self._usual_round(), n=10, control=True)
        self._replayed = self._your_moves()
        if self._cell.has_person and (not self._replayed or self._cell.kind == "person"):
            self.wish = replace(self.wish, n=1, control=False, replaying=True)
        self._outlook = Text()

    def _your_moves(self) -> str:
        """What would replay them, in words; empty if there are none that can be."""
        seat = self._cell.your_seat
        try:
            replay_of(self._events, self._cell, seat)
        except UserError:
            return ""
        made = {event.round for event in self._events if isinstance(event, ev.Answer) and event.seat == seat}
        return (
            "your moves again" if len(made) >= (self._cell.horizon.rounds or 1) else "your moves, then your last again"
        )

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
            Field("Start", None, self._start, ""),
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
        if wish.message and len(self._cell.players) > 1:
            fields.append(Field("sent by", f"the {wish.speaker}", self._toggle_speaker, "Enter changes the sender."))
        fields.append(
            Field("model", wish.model or self._cell.model, self._choose_model, "Who plays on.", bool(wish.model))
        )
        if len(self._cell.players) > 1 and not verbatim:
            usual = str(self._cell.conditions.get("partner"))
            if self._cell.your_seat and self._cell.kind != "person":
                usual = "you, playing on" if wish.replaying else self._replayed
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
        self.run_worker(self._size_up(), group="size", exclusive=True)
        kept = [
            event
            for event in self._events
            if isinstance(event, ev.Prompt | ev.Answer | ev.Settled | ev.Intervention | ev.Chat)
            and event.round < wish.round
        ]
        history = self.query_one(Transcript)
        history.border_title, history.following = "The history that is kept", True
        history.set_entries(entries(self._cell, kept, conceal=True))

    def _prepared(self) -> tuple[Branching, Plan]:
        wish, imported = self.wish, self._run.plan.origin == "import"
        if imported and not wish.model:
            raise UserError("Choose the model that replays this conversation.")
        wish = replace(wish, control=wish.control and not imported)
        return wish, prepare_fork(self._run, wish, self.console.catalog, self.console.server).plan

    async def _size_up(self) -> None:
        try:
            plan = self._prepared()[1]
            branches = count(sum(cell.target for cell in plan.cells), "branch", "branches")
            self._outlook = Text(f"Start samples {branches}: {await size_and_cost(plan)}.", "bold")
        except UserError as error:
            self._outlook = Text(literal(on_screen(f"✗ {error}")), TROUBLE)
        self.on_option_list_option_highlighted()

    def on_option_list_option_highlighted(self) -> None:
        current = self.query_one(Form).current
        self.query_one(".status", Static).update(Text.assemble(self._outlook, f" {current.about}" if current else ""))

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
        typed = await self.ask("Message to the model", "Empty for none.", self.wish.message)
        if typed is not None:
            speaker = self.wish.speaker if len(self._cell.players) > 1 else "experimenter"
            self._change(replace(self.wish, message=typed, speaker=speaker))

    async def _toggle_speaker(self) -> None:
        self._change(replace(self.wish, speaker="experimenter" if self.wish.speaker == "partner" else "partner"))

    async def _choose_model(self) -> None:
        if chosen := await choose_models(self, "Continue on", own=list(self._run.plan.endpoints)):
            self._change(replace(self.wish, model=chosen[0]))

    async def _choose_partner(self) -> None:
        if partner := await choose_partner(self, self._run.plan, self.wish.partner):
            wish = replace(self.wish, partner=partner, replaying=False)
            self._change(replace(wish, n=1, control=False) if partner == "me" else wish)

    async def _choose_n(self) -> None:
        if typed := await self.ask("Branches", accept=whole_number):
            self._change(replace(self.wish, n=whole_number(typed)))

    async def _toggle(self) -> None:
        self._change(replace(self.wish, control=not self.wish.control))

    async def _start(self) -> None:
        wish, plan = self._prepared()
        if await may_start(self, plan) and self.is_active:
            self.console.drive(fork(self._run, wish, self.console.catalog, self.console.server), leaving=self)

    def action_start(self) -> None:
        self.flow(self._start())
