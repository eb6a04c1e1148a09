"""A match against either a model or play drawn from real people, as the run's seed decides."""

from msgspec import structs

from labconsole import seeds
from labconsole.design.catalog import Catalog
from labconsole.design.entry import plan_for_play
from labconsole.design.plan import Plan, Player
from labconsole.design.rehearsal import check_playable
from labconsole.design.schema import Design
from labconsole.design.servers import Server
from labconsole.errors import UserError
from labconsole.players.automata import HUMANS
from labconsole.players.person import ME

_MOVES_ONLY = {"greeting": "off", "explain": "off", "comprehension": "off", "strategy_first": "off", "chat": 0}
_PEOPLE = Player("simulated", HUMANS)


def plan_for_mystery(catalog: Catalog, what: str, changes: Design, server: Server | None = None) -> Plan:
    conditions = changes.conditions | _MOVES_ONLY | {"partner": ME}
    plan = plan_for_play(catalog, what, structs.replace(changes, conditions=conditions, n=1), server)
    cell = plan.cells[0]
    if len(cell.players) != 2 or not cell.humans or cell.judged:
        raise UserError(f"A mystery opponent needs a game for two that has human data, and {what} is not one.")
    if cell.kind != "model":
        raise UserError("A mystery opponent may be a language model, so choose one first.")
    plan.mystery, plan.title = cell.model, f"Mystery opponent: {plan.title}"
    # Tried whichever is drawn, since a refusal would give the answer away.
    check_playable(with_opponent(plan, _PEOPLE), {})
    return drawn_anew(plan)


def drawn_anew(plan: Plan) -> Plan:
    """With the opponent that its seed gives, each as likely."""
    is_model = seeds.generator(plan.seed, "mystery").random() < 0.5
    return with_opponent(plan, Player("model", plan.mystery) if is_model else _PEOPLE)


def with_opponent(plan: Plan, opponent: Player) -> Plan:
    cell = plan.cells[0]
    return structs.replace(plan, cells=[structs.replace(cell, players=cell.players | {cell.seat: opponent})])
