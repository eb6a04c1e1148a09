"""Completes what a game declares for one cell, into the form that the plan stores."""

import math
import re

import msgspec
from msgspec import structs

from labconsole.design import templates
from labconsole.design.discovery import Discovery, discover
from labconsole.design.plan import Cell
from labconsole.design.plugins import outside_code
from labconsole.design.schedules import partner_schedules
from labconsole.errors import UserError
from labconsole.games.bundled import bundled_names
from labconsole.games.declaration import Declaration, Horizon, Outcome, Play, UnknownDecision
from labconsole.games.table import Table

_RESERVED = re.compile(r"first|last|payoff|(round|mean):.*")


def declare(cell: Cell, wording: dict[str, str], rounds: int | None = None) -> Declaration:
    """`rounds` is for a table of choices, which may be longer than a game can be."""
    rules, table = cell.rules, cell.table((0, 0))
    if rounds:
        table.p = structs.replace(table.p, rounds=rounds)
    with outside_code():
        own = rules.declare(table) if rules.declare else Declaration()
        _check(cell, own)
        if cell.continuation is not None:
            own = structs.replace(own, horizon=own.horizon.continuing(cell.continuation))
        if not own.decisions or cell.rules_name not in bundled_names():
            own = _completed(cell, own, table)
    applying = (outcome for outcome in own.outcomes if not outcome.seats or cell.seat in outcome.seats)
    declared = structs.replace(
        own,
        theory=cell.declared.theory,
        outcomes=[structs.replace(outcome, score=None) for outcome in applying],
        traits=tuple(sorted({*own.traits, *rules.traits, *rules.staging(cell.conditions)})),
    )
    schedules = own.schedules | partner_schedules(cell, declared, table)
    # A setting that a prompt names is known from the start.
    worded = templates.variables(wording.values())
    declared.schedules = {key: plan for key, plan in schedules.items() if key.partition(":")[0] not in worded}
    return declared


def _check(cell: Cell, own: Declaration) -> None:
    """What could not be stored and read back is refused now."""
    if not isinstance(own, Declaration):
        raise UserError(f"`declare` of {cell.game} must return a Declaration.")
    try:
        for outcome in own.outcomes:
            _check_outcome(cell, outcome, own.outcomes)
        stored = structs.replace(own, outcomes=[structs.replace(outcome, score=None) for outcome in own.outcomes])
        msgspec.json.decode(msgspec.json.encode(stored), type=Declaration)
    except (msgspec.ValidationError, TypeError, AttributeError) as error:
        raise UserError(f"The declaration of {cell.game} has a value of the wrong type: {error}.") from None
    seats = cell.rules.seats(cell.staked)
    named = [*(decision.seats for decision in own.decisions), *(outcome.seats for outcome in own.outcomes)]
    if unknown := [seat for each in named for seat in each if seat not in seats]:
        raise UserError(f"{cell.game} declares the seat '{unknown[0]}'. Its seats are {', '.join(seats)}.")


def _check_outcome(cell: Cell, outcome: Outcome, every: list[Outcome]) -> None:
    problems = {
        "has no function to score it": outcome.score is None,
        "needs another name": _RESERVED.fullmatch(outcome.name) or [o.name for o in every].count(outcome.name) > 1,
        "needs finite bounds, with `low` below `high`": not -math.inf < outcome.low < outcome.high < math.inf,
        "must be of the kind amount, share or index": outcome.kind not in ("amount", "share", "index"),
    }
    for problem, holds in problems.items():
        if holds:
            raise UserError(f"The outcome '{outcome.name}' of {cell.game} {problem}.")


def _completed(cell: Cell, own: Declaration, table: Table) -> Declaration:
    """With all that the script shows, so that its author need not say it twice."""
    stated = own.horizon if own.horizon.repeats else _from_parameters(cell)
    found = discover(cell, stated)
    if not found.decisions:
        raise UserError(f"The script of {cell.game} asks for no decision.")
    if cell.continuation is not None and not found.counts_rounds:
        raise UserError(f"{cell.game} cannot have `continuation`: its script must count with table.rounds().")
    horizon = own.horizon if own.horizon.repeats else found.horizon(stated)
    decisions, traits, pays = own.decisions, own.traits, own.pays
    if not decisions:
        decisions, traits = list(found.decisions.values()), (*traits, "undeclared")
        if len(decisions) == 1:
            decisions[0].label = "answer"
    if found.tells:
        traits = (*traits, "tells")
    if cell.seat not in found.paid:
        if own.decisions and pays != "nothing":
            raise UserError(
                f"{cell.game} never pays '{cell.seat}'. Yield a Settle for it, or declare pays=\"nothing\"."
            )
        pays = "nothing"
    decisions = [found.completed(decision, horizon) for decision in decisions]
    completed = structs.replace(own, decisions=decisions, horizon=horizon, traits=traits, pays=pays)
    _try_scores(cell, completed, found, table)
    return completed


def _try_scores(cell: Cell, declared: Declaration, found: Discovery, table: Table) -> None:
    """A mistyped name would score every subject as if it had never decided."""
    play = Play(cell.seat, found.last_match, table.p, [decision.name for decision in declared.decisions])
    for outcome in declared.outcomes:
        assert outcome.score
        try:
            outcome.score(play)
        except UnknownDecision as error:
            raise UserError(f"The outcome '{outcome.name}' of {cell.game}: {error}") from None
        except Exception:  # Random moves can break a sound function. A run warns of any score that fails.
            continue


def _from_parameters(cell: Cell) -> Horizon:
    chance = cell.parameters.get("continuation")
    if isinstance(chance, float | int) and 0 <= chance < 1:
        return Horizon(continuation=chance)
    rounds = cell.parameters.get("rounds")
    return Horizon(rounds if isinstance(rounds, int) else 1)
