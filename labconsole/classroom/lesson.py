"""What a class's activities share: the run that they are saved in, its model, and the teacher's notice."""

from collections.abc import Callable

from msgspec import structs

from labconsole import seeds
from labconsole.classroom.modes import Mode
from labconsole.classroom.settings import Settings
from labconsole.design.catalog import Catalog
from labconsole.design.cautions import cautions
from labconsole.design.conditions import PRESENTATION
from labconsole.design.downloads import supply_downloads
from labconsole.design.entry import first_cell
from labconsole.design.expand import make_plan
from labconsole.design.plan import STUDENTS, Cell, Plan
from labconsole.engine.control import Control
from labconsole.engine.seating import Seating
from labconsole.errors import UserError
from labconsole.games.declaration import is_numbered
from labconsole.models.pool import Pool
from labconsole.runs.database import Database
from labconsole.runs.run import Run

_CLASS_CONCURRENCY = 32
_MODEL_SUBJECTS = 10


class Lesson:
    def __init__(
        self, settings: Settings, catalog: Catalog, database: Database, pool: Pool, tell: Callable[[str], None]
    ) -> None:
        self.settings, self.catalog, self.tell = settings, catalog, tell
        own = self._plan(settings.game, subject="model")
        for endpoint in own.endpoints.values():
            endpoint.require_ready()
        supply_downloads(own, tell)
        self.model = own.cells[0].players[own.cells[0].seat]
        usual = min((endpoint.concurrency or _CLASS_CONCURRENCY for endpoint in own.endpoints.values()), default=1)
        plan = structs.replace(
            own, title="Class", origin="class", cells=[], concurrency=settings.changes.concurrency or usual
        )
        self.run = Run.create(database, plan)
        self.control = Control(self.run)
        self.seating = Seating(self.run, pool, self.control)
        self.notice = ""
        self._model_failure = ""
        self._activities = 0
        for caution in cautions(own):
            self.run.note(caution)
        self.report(" ".join(self.run.notes))

    async def connect(self, notify: Callable[[str], None]) -> None:
        for label, endpoint in self.run.plan.endpoints.items():
            await self.seating.connect(label, endpoint, notify)

    def report(self, problem: str) -> None:
        """For the teacher. A student never sees why something failed."""
        if problem != self.notice:
            self.notice = problem
            if problem:
                self.tell(problem)

    def model_failed(self, problem: str) -> None:
        self._model_failure = problem
        self.report(problem)

    def model_answered(self) -> None:
        if cap := self.control.cap_reached():
            self.report(cap)
        elif self.notice and self.notice == self._model_failure:
            self.report("The model is answering again.")

    def save(self) -> None:
        try:
            self.run.database.flush()
        except UserError as error:
            self.report(str(error))

    def _plan(self, game: str, subject: str = "", partner: str = "", seat: str = "") -> Plan:
        changes = self.settings.changes
        own = changes.conditions if game == self.settings.game else {}
        scope, design, _ = first_cell(
            self.catalog, game, structs.replace(changes, conditions={"greeting": "off"} | own)
        )
        design.seed = changes.seed if changes.seed is not None else seeds.fresh_seed()
        if seat:
            design.conditions |= {"seat": seat}
        plan = make_plan(scope, design, self.settings.server)
        for key in ("option_order", "labels", "money_unit"):
            if plan.cells[0].condition(key, PRESENTATION[key]) != PRESENTATION[key]:
                raise UserError(f"A class cannot have `{key}`: students always see the game's own options, in dollars.")
        if subject == "model":
            return plan
        # The model's cell with the students put in, so that both are asked in the same words.
        cell = plan.cells[0]
        model, seats = cell.players[cell.seat], cell.rules.seats(cell.staked)
        others, named = cell.players, {}
        if partner == "model":
            others, named = dict.fromkeys(seats, model), {"partner": model.label}
            if "unclear" not in design.conditions:  # People are at the table.
                named["unclear"] = "clarify"
        elif partner:
            others, named = dict.fromkeys(seats, STUDENTS), {"partner": partner}
        plan.cells[0] = structs.replace(
            cell, players=others | {cell.seat: STUDENTS}, conditions=cell.conditions | named
        )
        return plan

    def modes(self, game: str) -> list[Mode]:
        cell = self._plan(game, subject="model").cells[0]
        if len(cell.players) == 1:
            return ["alone"]
        # Blind only where the model can hold either seat, or the seats are alike.
        alike = is_numbered(cell.seat) and not cell.declared.has("unlike-seats")
        blind = len(cell.players) == 2 and (alike or "seat" in cell.conditions)
        blind = blind and not cell.conditions.get("chat")  # A model's prose would give it away.
        return ["model", "classmate", "blind", "alone"] if blind else ["classmate", "model", "alone"]

    def model_subjects(self, cell: Cell) -> int:
        """How often the model takes a task that the students take alone."""
        return self.settings.changes.n or (_MODEL_SUBJECTS if cell.expected_decisions < 10 else 3)

    def the_models_part(self, game: str, mode: Mode, students: int) -> Plan | None:
        """What an activity will ask of the model, to be priced."""
        if mode == "classmate":
            return None
        plan = self._plan(game, subject="model") if mode == "alone" else self._plan(game, partner="model")
        matches = {"alone": self.model_subjects(plan.cells[0]), "model": students, "blind": (students + 1) // 2}
        plan.cells[0].target = matches[mode]
        return plan

    def add_cell(self, game: str, mode: Mode, subject: str = "", partner: str = "", seat: str = "") -> Cell:
        made, plan = self._plan(game, subject, partner, seat), self.run.plan
        supply_downloads(made, self.tell)
        changes = {"activity": f"{self._activities} {mode}"} | {
            key: made.cells[0].conditions[key] for key, given in (("partner", partner), ("seat", seat)) if given
        }
        number = len(plan.cells) + 1
        plan.cells.append(
            structs.replace(made.cells[0], number=number, target=0, key=f"class {number}", changes=changes)
        )
        plan.games |= made.games
        plan.personas |= made.personas
        self.run.save_plan()
        return plan.cells[-1]

    def prepare_activity(self, game: str, mode: Mode) -> str:
        """Everything that can fail before the last activity is ended. Returns the cap that was reached, if any."""
        cap = self.control.cap_reached()
        if cap and mode in ("model", "blind"):
            raise UserError(cap)
        supply_downloads(self._plan(game), self.tell)
        return cap

    def next_activity(self, notice: str) -> None:
        self._activities, self.notice = self._activities + 1, notice
