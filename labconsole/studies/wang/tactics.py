"""Wang et al.'s eight tactics, checked against a design."""

from collections.abc import Callable
from dataclasses import dataclass

from msgspec import structs

from labconsole.design.plan import Cell, Plan
from labconsole.text import count

CONVENTIONAL_N = 64
"""Per cell, for 80% power at d = 0.5 and α = 0.05."""
_OF_GAMES_ONLY = (4, 5)


@dataclass(frozen=True)
class Tactic:
    number: int
    name: str
    followed: bool
    detail: str
    applies: bool = True


def _set(**usual: object) -> Callable[[Cell], list[str]]:
    return lambda cell: [f"{k}={cell.conditions[k]}" for k, v in usual.items() if cell.conditions.get(k, v) != v]


def _examples(cell: Cell) -> list[str]:
    if cell.declared.has("survey"):
        return []
    wanted = {"example": "an example"}
    if cell.declared.has("no-feedback"):
        wanted["comprehension"] = "comprehension questions"
    lacking = [f"{cell.game} lacks {what}" for key, what in wanted.items() if key not in cell.conditions]
    return lacking + _set(**dict.fromkeys(wanted, "on"))(cell)


_CHECKS: dict[int, tuple[str, Callable[[Cell], list[str]], str]] = {
    1: (
        "Default temperature, fixed seeds",
        _set(temperature=None, top_p=None, decoding="free"),
        "each request has its own seed, where the server takes one",
    ),
    2: ("No persona unless it is studied", _set(persona="none"), "none"),
    4: ("A typical payment scheme", _set(incentive="on", stake=1), "the usual stakes"),
    5: ("Examples and comprehension questions", _examples, "an example; questions too in a complex task"),
    6: ("Multi-turn dialogue", _set(dialogue="multi"), "one question a turn"),
    7: ("Open-ended answers", _set(answer="open"), "open wherever the game allows"),
}
_PERSONAS = 2


def tactics(plan: Plan) -> list[Tactic]:
    """Judged on the baseline cells. Varying something on purpose is no departure."""
    found = [_sample_size(plan), Tactic(8, "Report invalid replies", True, "their share goes with every result")]
    cells = [structs.replace(cell, conditions=plan.conditions(cell)) for cell in plan.cells]
    only_surveys = all(cell.declared.has("survey") for cell in cells)
    for number, (name, departures, usual) in _CHECKS.items():
        if only_surveys and number in _OF_GAMES_ONLY:
            found.append(Tactic(number, name, True, "a survey has none", applies=False))
            continue
        departed = dict.fromkeys(d for cell in cells if not cell.baseline for d in departures(cell))
        varied = sum(bool(departures(cell)) for cell in cells if cell.baseline)
        detail = ", ".join(departed) or (f"in the baseline; varied in {count(varied, 'cell')}" if varied else usual)
        if number == _PERSONAS and plan.has_persona_file and not departed:
            detail = "they are studied, and come from a file"
        found.append(Tactic(number, name, not departed, detail))
    return sorted(found, key=lambda tactic: tactic.number)


def _sample_size(plan: Plan) -> Tactic:
    smallest = min((cell.target for cell in plan.cells), default=0)
    detail = plan.design.sized_for or f"{smallest} per cell; d = 0.5 at 80% power needs {CONVENTIONAL_N}"
    return Tactic(3, "Sample size by power analysis", bool(plan.design.sized_for) or smallest >= CONVENTIONAL_N, detail)
