"""Plays a cell with no model, to show its prompts, find its mistakes and count its requests."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path

import msgspec

from labconsole import paths, seeds
from labconsole.design.briefing import Briefing, script_of
from labconsole.design.plan import Cell, Plan
from labconsole.design.questionnaire import PLACEHOLDERS
from labconsole.design.schema import located
from labconsole.games.script import Question, Tell
from labconsole.games.spaces import Amount, Move, Value
from labconsole.games.turn import Turn
from labconsole.models.settings import SAMPLING
from labconsole.players.automata import Automaton

MODEL_ONLY = ("greeting", "check", "strategy")
"""Turns that a person or a simulated player skips."""


@dataclass
class Rehearsed:
    question: Question
    system: str | None
    text: str
    value: Value


def rehearse(plan: Plan, cell: Cell) -> Iterator[Rehearsed]:
    """Subject 1's turns. Models and people are taken to choose the middle of any range."""
    if "survey" in cell.rules.traits and not cell.parameters["statements"]:
        cell = msgspec.structs.replace(cell, parameters=cell.parameters | {"statements": PLACEHOLDERS})
    table = cell.table(plan.world(1))
    briefings = {seat: Briefing(plan, cell, seat) for seat in cell.players}
    script = script_of(plan, cell, table)
    moves: list[Move] = []
    values: list[Value] | None = None
    while True:
        try:
            step = script.send(values)
        except StopIteration:
            return
        values = None
        if isinstance(step, Tell) and step.seat in briefings:
            briefings[step.seat].feedback.append(step.facts)
        elif isinstance(step, list):
            values = [_stand_in(cell, Turn(question, table, moves, ("rehearsal",))) for question in step]
            for question, value in zip(step, values, strict=True):
                kind = cell.players[question.seat].kind
                if kind == "model" or question.purpose not in MODEL_ONLY:
                    yield Rehearsed(question, *briefings[question.seat].message(question, kind == "person"), value)
                if question.purpose == "decision":
                    moves.append(Move(question.round, question.seat, value, question.given))


def _stand_in(cell: Cell, turn: Turn) -> Value:
    player, space = cell.players[turn.question.seat], turn.question.space
    if player.kind == "simulated" and turn.question.purpose not in MODEL_ONLY:
        remedy = "" if turn.question.seat == cell.seat else " (change it with --partner)"
        with located(f"'{player.label}' in {cell.game}{remedy}"):
            return Automaton(player.label).choose(turn)
    if isinstance(space, Amount):
        return float(round((space.low + space.high) / 2)) if space.whole else (space.low + space.high) / 2
    return space.draw(seeds.generator("rehearsal"))


def first_decision(plan: Plan, cell: Cell) -> Question:
    if plan.recorded is not None:
        plan = msgspec.structs.replace(plan, recorded=None)
    asked = (turn.question for turn in rehearse(plan, cell))
    return next(question for question in asked if question.seat == cell.seat and question.purpose == "decision")


def check_playable(plan: Plan, origins: Mapping[str, Path]) -> None:
    """Raises now what would otherwise stop the run halfway."""
    seen = set()
    for cell in plan.cells:
        wording = {key: value for key, value in cell.conditions.items() if key not in SAMPLING}
        kind = repr((cell.game, cell.model if cell.kind == "simulated" else cell.kind, wording))
        if kind in seen:
            continue
        seen.add(kind)
        rounds = 2 + max(player.label.count(",") for player in cell.players.values())
        origin = origins.get(cell.game)
        with located("" if not origin or origin.is_relative_to(paths.bundled("presets")) else origin):
            for turn in rehearse(plan, cell):
                if turn.question.round > rounds:
                    break
