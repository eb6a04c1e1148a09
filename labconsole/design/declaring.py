"""Completes what a game declares for one cell, into the form that the plan stores."""

import re
from collections.abc import Iterator
from itertools import takewhile
from statistics import fmean

from msgspec import structs

from labconsole import seeds
from labconsole.design import templates
from labconsole.design.plan import Cell
from labconsole.design.plugins import outside_code
from labconsole.errors import UserError
from labconsole.games.declaration import Decision, Declaration, Horizon, Outcome
from labconsole.games.registry import all_strategies, bundled_names, play_strategy
from labconsole.games.spaces import Amount, Move, Prose, Value
from labconsole.games.stepping import Wave, in_waves
from labconsole.games.table import Question, Settle, Table
from labconsole.games.turn import Turn

_MOST_MATCHES = 200
_MOST_QUESTIONS = 3000
_A_FEW_MATCHES = 10
_RESERVED = re.compile(r"first|last|payoff|(round|mean):.*")


def declare(cell: Cell, wording: dict[str, str], rounds: int | None = None) -> Declaration:
    """`rounds` is for a table of choices, which may be longer than a game can be."""
    rules, table = cell.rules, cell.table((0, 0))
    if rounds:
        table.p = structs.replace(table.p, rounds=rounds)
    with outside_code():
        own = rules.declare(table) if rules.declare else Declaration()
        if not isinstance(own, Declaration):
            raise UserError(f"`declare` of {cell.game} must return a Declaration.")
        if not own.decisions:
            own = _discovered(cell, own)
        elif cell.rules_name not in bundled_names():
            own = _with_responses(cell, own)
    _check_outcomes(cell, own.outcomes)
    declared = structs.replace(
        own,
        outcomes=[structs.replace(outcome, score=None) for outcome in own.outcomes],
        traits=tuple(sorted({*own.traits, *rules.traits, *rules.staging(cell.conditions)})),
    )
    schedules = own.schedules | _partners(cell, declared, table)
    # A setting that a prompt names is known from the start.
    worded = templates.variables(wording.values())
    return structs.replace(declared, schedules={key: plan for key, plan in schedules.items() if key not in worded})


def _check_outcomes(cell: Cell, outcomes: list[Outcome]) -> None:
    names = [outcome.name for outcome in outcomes]
    for outcome in outcomes:
        problems = {
            "has no function to score it": outcome.score is None,
            "needs another name": _RESERVED.fullmatch(outcome.name) or names.count(outcome.name) > 1,
            "needs `low` below `high`": not outcome.low < outcome.high,
            "must be of the kind amount, share or index": outcome.kind not in ("amount", "share", "index"),
        }
        for problem, holds in problems.items():
            if holds:
                raise UserError(f"The outcome '{outcome.name}' of {cell.game} {problem}.")


def _random_match(cell: Cell, number: int, horizon: Horizon) -> Iterator[tuple[Question, list[Move]] | Settle]:
    """Each decision with the moves that it could know of, and each payment."""
    table, rng = cell.table((0, number)), seeds.generator("declaring", number)
    table.horizon = horizon
    moves: list[Move] = []
    waves = in_waves(cell.rules.script(table), table.seats, moves)
    values: list[Value] | None = None
    while True:
        try:
            step = waves.send(values)
        except StopIteration:
            return
        values = None
        if isinstance(step, Settle):
            yield step
        elif isinstance(step, Wave):
            yield from ((question, moves) for question in step.questions if question.purpose == "decision")
            values = [question.space.draw(rng) for question in step.questions]


def _discovered(cell: Cell, own: Declaration) -> Declaration:
    """For rules that declare no decisions: what random play shows of them, the horizon and the payoffs."""
    horizon = own.horizon if own.horizon.repeats else _from_parameters(cell)
    decisions: dict[str, Decision] = {}
    lengths: list[int] = []
    asked, pays = 0, False
    while len(lengths) < _MOST_MATCHES and (asked < _MOST_QUESTIONS or len(lengths) < 2):
        lengths.append(1)
        for step in _random_match(cell, len(lengths), horizon):
            if isinstance(step, Settle):
                pays = True
                continue
            question, known = step
            asked += 1
            lengths[-1] = max(lengths[-1], question.round)
            _learn(decisions, question, known)
    if not decisions:
        raise UserError(f"The script of {cell.game} asks for no decision.")
    if len(decisions) == 1:
        next(iter(decisions.values())).label = "answer"
    if len(set(lengths)) == 1 and horizon.continuation is None:
        horizon = Horizon(lengths[0])
    elif horizon.continuation is None:
        horizon = Horizon(usual=fmean(lengths), most=horizon.rounds)
    return structs.replace(
        own, decisions=list(decisions.values()), horizon=horizon, pays=own.pays if pays else "nothing"
    )


def _responds(question: Question, known: list[Move]) -> bool:
    """Moves before round 1 count as that round's."""
    this_round = takewhile(lambda move: max(move.round, 1) >= question.round, reversed(known))
    return any(move.seat != question.seat for move in this_round)


def _with_responses(cell: Cell, own: Declaration) -> Declaration:
    """Or an author who left `responds` out would lose a test that is valid."""
    steps = (step for number in range(_A_FEW_MATCHES) for step in _random_match(cell, number, own.horizon))
    responding = {step[0].name for step in steps if not isinstance(step, Settle) and _responds(*step)}
    decisions = [structs.replace(d, responds=d.responds or d.name in responding) for d in own.decisions]
    return structs.replace(own, decisions=decisions)


def _from_parameters(cell: Cell) -> Horizon:
    chance = cell.parameters.get("continuation")
    if isinstance(chance, float | int) and 0 <= chance < 1:
        return Horizon(continuation=chance)
    rounds = cell.parameters.get("rounds")
    return Horizon(rounds if isinstance(rounds, int) else 1)


def _learn(decisions: dict[str, Decision], question: Question, known: list[Move]) -> None:
    name, space = question.name, question.space
    decision = decisions.setdefault(name, Decision(name, name.replace("_", " "), space, first_round=question.round))
    if question.seat not in decision.seats:
        decision.seats += (question.seat,)
    decision.first_round = min(decision.first_round, question.round)
    decision.responds = decision.responds or _responds(question, known)
    widest = decision.space
    if (
        isinstance(widest, Amount)
        and isinstance(space, Amount)
        and (space.low, space.high) != (widest.low, widest.high)
    ):
        decision.space = structs.replace(widest, low=min(space.low, widest.low), high=max(space.high, widest.high))
        decision.varies = True


def _partners(cell: Cell, declared: Declaration, table: Table) -> dict[str, list[str]]:
    """The subject meets its partners only through their moves, unless one narrator plays them all."""
    if declared.has("narrated"):
        return {}
    others = [seat for seat in cell.players if seat != cell.seat]
    by_seat = [_moves_by_round(cell, declared, table, seat) for seat in others]
    rounds = max(map(len, by_seat), default=1)
    partner = [" + ".join(moves[min(index, len(moves) - 1)] for moves in by_seat) for index in range(rounds)]
    return {"partner": partner, "partner_personality": [str(cell.conditions.get("partner_personality"))]}


def _moves_by_round(cell: Cell, declared: Declaration, table: Table, seat: str) -> list[str]:
    """The move where it is known beforehand, and otherwise the player's name."""
    player = cell.players[seat]
    name, _, argument = player.label.partition(":")
    decisions = [decision for decision in declared.of(seat) if not isinstance(decision.space, Prose)]
    strategy = all_strategies().get(name) if player.kind == "simulated" else None
    if strategy is None or len(decisions) != 1 or decisions[0].responds or decisions[0].varies:
        return [player.label]

    def move(spec: str, number: int) -> str:
        question = Question(seat, number, decisions[0].name, decisions[0].space)
        return str(play_strategy(spec, Turn(question, table, [], ())))

    try:
        if strategy.opens_like:
            return [move(strategy.opens_like, 1), player.label]
        if strategy.unconditional:
            return [move(player.label, number) for number in range(1, argument.count(",") + 2)]
    except UserError:  # The rehearsal reports it, with its remedy.
        pass
    return [player.label]
