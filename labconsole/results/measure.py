"""What is measured in a cell, and which humans it can be compared with."""

from dataclasses import dataclass
from typing import Literal

from labconsole import text
from labconsole.design.plan import Cell, Plan
from labconsole.design.rehearsal import first_decision
from labconsole.games.spaces import Allocation, Amount, Narration, Options, Several, Value
from labconsole.humans.baselines import FIRST, Baseline, baseline
from labconsole.stats.turing import Scale

_NAMES = {
    "give": "amount given",
    "offer": "offer",
    "narrate": "offer",
    "threshold": "lowest acceptable offer",
    "invest": "investment",
    "return": "amount returned",
    "contribute": "contribution",
    "open": "boxes opened",
}


@dataclass(frozen=True)
class Measure:
    kind: Literal["amount", "option", "ccei", "traits"]
    name: str
    scale: Scale
    options: tuple[str, ...] = ()
    money: bool = False
    stake: float = 1
    """What a sum of money is divided by before it is compared."""

    def code(self, value: Value) -> float:
        """A decision as a number. The first option is 1."""
        if self.kind == "option":
            return float(value == self.options[0].lower())
        return value if self.stake == 1 else round(value / self.stake, 9)

    def show(self, value: float | None) -> str:
        if self.kind == "option":
            return text.percent(value, 1)
        if value is not None and self.money:
            return f"{'-' if value < 0 else ''}${abs(value):,.2f}"
        return text.fixed(value, 3 if self.kind == "ccei" else 2)

    @property
    def label(self) -> str:
        return self.name + (f", rescaled by 1/{self.stake:g}" if self.stake != 1 else "")


def measure_of(plan: Plan, cell: Cell) -> Measure:
    if "measure" not in cell.__dict__:
        cell.__dict__["measure"] = _measure(plan, cell)
    return cell.__dict__["measure"]


def _measure(plan: Plan, cell: Cell) -> Measure:
    if "survey" in cell.rules.traits:
        return Measure("traits", "trait score", Scale(10, 50))
    question = first_decision(plan, cell)
    space = question.space
    if isinstance(space, Allocation | Several):
        return Measure("ccei", "CCEI", Scale(0, 1))
    if isinstance(space, Options):
        return Measure("option", f"share of {space.labels[0]}", Scale(0, 1, 2), space.labels)
    if isinstance(space, Narration):
        space = Amount(space.pie)
    assert isinstance(space, Amount)
    stake = cell.stake if space.money else 1
    # What a live banker holds depends on the investor, so the scale is the most that it can be.
    live_banker = question.name == "return" and len(cell.players) > 1
    high = cell.staked.endowment * cell.staked.multiplier if live_banker else space.high
    scale = Scale(space.low / stake, round(high / stake, 9))
    return Measure("amount", _NAMES.get(question.name, "answer"), scale, money=space.money, stake=stake)


@dataclass(frozen=True)
class Reference:
    """The human data for a cell, or the reason that there is none."""

    name: str = ""
    tables: Baseline | None = None
    table: str = FIRST
    caveats: tuple[str, ...] = ()
    missing: str = ""


def reference_of(plan: Plan, cell: Cell) -> Reference:
    live = "live" in cell.rules.traits
    name = (plan.games[cell.game].humans or {}).get(cell.seat, "")
    if not live and baseline(cell.game):
        name = cell.game
    tables = baseline(name) if name else None
    if tables is None:
        return Reference(missing=f"There is no human data for {'a second mover' if live else 'this game'}.")
    if key := tables.differs_from(cell.parameters):
        return Reference(name, missing=f"No human baseline: the humans played with another `{key}`.")
    if "investment" in tables.parameters and len(cell.players) > 1:
        return Reference(name, missing="No human baseline: the humans all faced one fixed investment.")
    measure = measure_of(plan, cell)
    table = f"round {cell.rounds}" if measure.kind == "ccei" else FIRST
    if measure.kind != "traits" and not tables.sample(table):
        return Reference(name, tables, table, missing=f"No human baseline: there is none for {cell.rounds} rounds.")
    caveats = list(tables.caveats)
    if live:
        caveats.insert(0, "The first move is compared with humans who played a one-shot game.")
    if measure.stake != 1:
        caveats.insert(0, f"Amounts are rescaled by 1/{measure.stake:g}, the stake, before they are compared.")
    return Reference(name, tables, table, tuple(caveats))
