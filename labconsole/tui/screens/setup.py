"""Setup: a model, a game and conditions on the left, and the exact prompt on the right."""

import re
from contextlib import suppress

from msgspec import structs
from rich.text import Text
from textual.app import ComposeResult
from textual.containers import Horizontal
from textual.widgets import Static

from labconsole import seeds, text
from labconsole.design.catalog import user_presets
from labconsole.design.entry import plan_for
from labconsole.design.kinds import has_a_partner
from labconsole.design.plan import Plan
from labconsole.design.schema import Design
from labconsole.errors import UserError
from labconsole.games import DEFAULT_GAME
from labconsole.players.person import ME
from labconsole.tui.choosers import key_for_the_models
from labconsole.tui.page import BACK, key
from labconsole.tui.screens.setup_form import SetupForm
from labconsole.tui.screens.setup_preview import Preview, outlook
from labconsole.tui.spending import is_one_match, launch, size_and_cost
from labconsole.tui.widgets.bars import KeyBar, TopBar
from labconsole.tui.widgets.form import Form


class SetupScreen(SetupForm):
    ABOUT = (
        "Move with ↑ and ↓, and press Enter on a row to change it. Enter on Start begins. "
        "Giving a condition several values makes one cell for each. The last row unfolds the other settings."
    )
    BINDINGS = [
        key("s", "start", "start", "Start the run"),
        key("g", "edit('game')", "game", "Choose a game or a whole experiment"),
        key("m", "edit('model')", "model", "Choose the model"),
        key("p", "edit('partner')", "partner", "Choose who the model plays against", show=False),
        key("n", "edit('subjects')", "subjects", "Set the number of subjects in each cell", show=False),
        key("a", "unfold", "all settings", "Unfold or fold the rows that are rarely used"),
        key("k", "key", "key", "Type the model's API key", show=False),
        key("h", "history", "history", "Open a saved run", show=False),
        key("y", "yourself", "take it yourself", "Be the subject yourself, beside the model"),
        key("d", "design", "design", "See every cell, the likely cost and Wang et al.'s checklist"),
        key("w", "save", "save preset", "Save this setup as a preset"),
        key("S", "start(True)", "start in step mode", "Start, stopping before each move", show=False),
        key("shift+down", "scroll(1)", "scroll", "Scroll the prompt; shift+up goes back", show=False),
        key("shift+up", "scroll(-1)", "", "", show=False),
        BACK,
    ]

    def __init__(self, what: str = DEFAULT_GAME, playing: bool = True) -> None:
        """While `playing`, the partner is the person, if the game has one."""
        super().__init__(what)
        self._playing, self._cost = playing, ""

    def compose(self) -> ComposeResult:
        yield TopBar("New run")
        with Horizontal():
            yield Form().add_class("pane")
            yield Preview()
        yield Static(classes="status")
        yield KeyBar()

    def on_mount(self) -> None:
        given, catalog = self.console.changes, self.console.catalog
        self.changes = structs.replace(given, conditions=dict(given.conditions))
        self.changes.models = [] if catalog.open(self.what)[1].models else self.console.models
        partnered = self.what in catalog.games and has_a_partner(catalog, self.what)
        if self._playing and partnered and not given.n and not given.tournament:
            self.changes.conditions.setdefault("partner", ME)
        self.query_one(Form).border_title = "Setup"
        self._replan()

    def _replan(self) -> None:
        try:
            self.plan, problem = self._planned(), ""
        except UserError as error:
            self.plan, problem = None, str(error)
        self.query_one(Form).set_fields(self._fields())
        self.query_one(Preview).present(self.plan, problem)
        self._cost = ""
        self._explain()
        if self.plan:
            self.run_worker(self._price(self.plan), group="price", exclusive=True)

    async def _price(self, plan: Plan) -> None:
        with suppress(UserError):  # Starting reports it.
            self._cost = await size_and_cost(plan)
        self._explain()

    def action_unfold(self) -> None:
        self.flow(self._unfold())

    def on_option_list_option_highlighted(self) -> None:
        self._explain()

    def _explain(self) -> None:
        current = self.query_one(Form).current
        about = [Text(text.literal(current.about), "dim")] if current and current.about else []
        self.query_one(".status", Static).update(Text("\n").join([*about, outlook(self.plan, self._cost)]))

    def action_key(self) -> None:
        async def type_it() -> None:
            await key_for_the_models(self, self.changes.models or self.console.models)
            self._replan()

        self.flow(type_it())

    async def _start(self, stepping: bool = False, changes: Design | None = None) -> None:
        plan = self._planned(changes)
        if self.is_active and await launch(self, plan, stepping):
            self._seed = seeds.fresh_seed()
            if not is_one_match(plan):
                self.console.memory.studied = self.what
                self.console.memory.save()

    def on_screen_resume(self) -> None:
        if self.plan and self.changes.seed is None and self.plan.seed != self._seed:
            self._replan()

    def action_start(self, stepping: bool = False) -> None:
        self.flow(self._start(stepping))

    def action_yourself(self) -> None:
        from labconsole.design.entry import plan_for_subject

        self.flow(launch(self, plan_for_subject(self.console.catalog, self.what, self.changes, self.console.server)))

    def action_edit(self, label: str) -> None:
        field = next((field for field in self.query_one(Form).fields if field.label == label), None)
        if field is None:
            raise UserError(f"{self.what} has no {label}.")
        self.flow(field.act())

    def action_scroll(self, direction: int) -> None:
        self.query_one(Preview).scroll_by(5 * direction)

    def action_design(self) -> None:
        from labconsole.tui.screens.results import DesignScreen

        self.app.push_screen(DesignScreen(self._planned()))

    def action_save(self) -> None:
        self._planned()
        self.flow(self.ask("Save as a preset", f"A name. It goes in {user_presets()}", accept=self._save))

    def _save(self, name: str) -> None:
        from labconsole.design.catalog import Catalog
        from labconsole.design.writing import design_toml, resolved_toml, save_preset

        catalog, path = self.console.catalog, user_presets() / f"{name}.toml"
        if not re.fullmatch(r"\w[\w-]{0,60}", name):
            raise UserError("A name is made of letters, digits and hyphens.")
        if name in catalog.games or name in catalog.experiments or path.exists():
            raise UserError(f"There is already a preset '{name}'. Choose another name.")
        named = self.what in catalog.games or self.what in catalog.experiments
        short = structs.replace(self.changes, title=name, extends=self.what)
        if named and not self.console.server.base_url:
            save_preset(path, design_toml(short))
        else:
            whole = plan_for(catalog, self.what, self.changes, self.console.server)
            save_preset(path, resolved_toml(whole, seeded=False))
        self.console.catalog = Catalog()
        self.notify(f"Saved {path}. It is now among the studies, and g finds it.", markup=False)
