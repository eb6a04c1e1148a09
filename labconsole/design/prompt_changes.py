"""Refuses a factor, a presentation or a persona file that would label a cell and change nothing that it is sent."""

import itertools
import re

from msgspec import structs

from labconsole.design import templates
from labconsole.design.conditions import PRESENTATION
from labconsole.design.plan import Cell, Plan, Player
from labconsole.design.rehearsal import rehearse
from labconsole.design.schema import Settings
from labconsole.errors import UserError
from labconsole.games.presentation import RANDOM, REVERSED
from labconsole.models.settings import SAMPLING

_OUTSIDE_THE_PROMPT = (*SAMPLING, "decoding", "unclear", "language", "partner")
_LONG_ENOUGH = 10
"""Rounds, for a level to show itself."""
_MOST_ROWS_TRIED = 200
_UNSEEN = {
    "option_order": "shows the subject no list of options. A game of amounts has one with answer=choice",
    "labels": "shows the subject no named options",
    "money_unit": "names no sum in dollars",
    "rewording": "has all of those templates replaced by the design",
}


def prompts(plan: Plan, cell: Cell, rounds: int, subject: int = 1) -> list[tuple[str | None, str]]:
    """What the subject would be sent if it were a model, and what the other models are."""
    cell = structs.replace(cell, players=cell.players | {cell.seat: Player("model", cell.model)})
    turns = itertools.takewhile(lambda turn: turn.question.round <= rounds, rehearse(plan, cell, subject))
    return [(turn.system, turn.text) for turn in turns if cell.players[turn.question.seat].kind == "model"]


def check_prompts_change(plan: Plan) -> None:
    for cell in _kinds(plan.cells):
        for key in (key for key, usual in PRESENTATION.items() if cell.conditions.get(key, usual) != usual):
            if key not in cell.parameters and (why := why_unseen(plan, cell, key)):
                raise UserError(f"{cell.game} cannot have {key}={cell.conditions[key]}: it {why}.")
    for factor in (*plan.design.factor, "twin"):
        _refuse_equal_levels(plan, factor)
    if plan.design.people:
        for cell in _kinds(plan.cells, by_wording=True):
            _check_people(plan, cell)


def _kinds(cells: list[Cell], by_wording: bool = False) -> list[Cell]:
    """One of each set of cells that differ only in their model or its sampling."""

    def kind(cell: Cell) -> str:
        conditions = {key: value for key, value in cell.conditions.items() if key not in SAMPLING}
        return repr((cell.game, cell.wording, cell.kind == "person") if by_wording else (cell.game, conditions))

    return list({kind(cell): cell for cell in reversed(cells)}.values())


def why_unseen(plan: Plan, cell: Cell, key: str) -> str:
    """Why the cell's value of a presentation would mislabel it; nothing if it is really shown."""
    if cell.kind == "person" and key != "rewording":
        return "is for a model, and a person always sees the game's own options and dollars"
    sources = plan.wording(cell).values()
    if key == "option_order" and any(re.search(r"\[\s*loop\.", source) for source in sources):
        return "looks a value up by `loop.index`, which would then belong to another option"
    if key == "labels" and cell.rules.presented and (name := _option_spelled_out(plan, cell)):
        return f"has '{name}' written out in its wording. Write {{{{ options[0] }}}} and so on in its place"
    if key == "labels" and not cell.rules.presented and "keyed_options" not in templates.variables(sources):
        return "would not say which letter is which. Put {{ keyed_options | either }} in `wording.format_options`"
    if cell.conditions[key] == RANDOM:  # One subject's draw may be the usual order.
        cell = structs.replace(cell, conditions=cell.conditions | {key: REVERSED})
    usual = structs.replace(cell, conditions=cell.conditions | {key: PRESENTATION[key]})
    if key == "rewording":
        reworded = plan.games[cell.game].rewording[cell.conditions[key]]
        usual.wording = {name: text for name, text in cell.wording.items() if text != reworded.get(name)}
    return _UNSEEN[key] if prompts(plan, cell, 1) == prompts(plan, usual, 1) else ""


def _option_spelled_out(plan: Plan, cell: Cell) -> str:
    words = templates.without_tags("\n".join(plan.wording(cell).values()))
    words = re.sub(r"(^|[.!?] |\n)[AI] (?=[a-z])", " ", words)  # "A round pays" names no option A.
    return next((name for name in cell.declared.options if re.search(rf"(?<!\w){re.escape(name)}(?!\w)", words)), "")


def _refuse_equal_levels(plan: Plan, factor: str) -> None:
    groups: dict[str, list[Cell]] = {}
    baselines = {cell.baseline for cell in plan.cells if factor in cell.changes}
    for cell in _kinds([cell for cell in plan.cells if factor in cell.changes or cell.number in baselines]):
        others = {key: value for key, value in cell.changes.items() if key != factor}
        if not any(key in PRESENTATION for key in others):
            groups.setdefault(repr((cell.game, sorted(others.items()))), []).insert(0, cell)
    for cells in groups.values():
        seen: dict[str, object] = {}
        for cell in cells:
            sent = [prompts(plan, cell, _LONG_ENOUGH, subject) for subject in (1, 2, 3)]
            level = cell.conditions.get(factor)
            if (other := seen.setdefault(repr((sent, _outside(cell))), level)) != level:
                raise UserError(
                    f"`{factor}` changes no prompt of {cell.game}: {factor}={other} and {factor}={level} would be sent "
                    f"exactly the same. Give a level wording of its own, or use what it sets in a template."
                )


def _outside(cell: Cell) -> Settings:
    return {key: cell.conditions.get(key) for key in _OUTSIDE_THE_PROMPT}


def _check_people(plan: Plan, cell: Cell) -> None:
    """A template can fail on one row alone, as where a value is missing."""
    people = plan.design.people[: max(each.target for each in plan.cells)]
    gaps = {tuple(value == "" for value in person.values()): row for row, person in enumerate(people, 1)}
    for row in dict.fromkeys([*range(1, min(len(people), _MOST_ROWS_TRIED) + 1), *gaps.values()]):
        for turn in rehearse(plan, cell, row):
            if turn.question.round >= 1:
                break
    marked = dict.fromkeys(people[0], "?")
    other = structs.replace(plan, design=structs.replace(plan.design, personas=[marked]))
    try:
        unchanged = prompts(plan, cell, 2) == prompts(other, cell, 2)
    except UserError:  # Then a template computes with a column.
        unchanged = False
    if unchanged:
        raise UserError(
            f"The personas change no prompt of {cell.game}. Put {{{{ persona }}}} in `wording.system`, "
            f"or a column such as {{{{ {list(marked)[-1]} }}}} in any template."
        )
