"""Refuses a user's wording where it would leave a cell labelled with a condition that no prompt shows."""

import re

from labconsole.design.parameters import money_names, own_names
from labconsole.design.plan import Cell, Plan
from labconsole.design.prompt_changes import prompts
from labconsole.errors import UserError
from labconsole.games.table import IN_DOLLARS

_WORDED = {"persona", "incentive", "stake", "example", "answer", "explain", "witness", "partner_gender", "personality"}
_FIXED_SUM = re.compile(r"\$0*\.?0*[1-9][\d,]*(?:\.\d+)?")


def check_wording(plan: Plan) -> None:
    for cell in plan.cells:
        if cell.game in (plan.reworded or ()) and cell.kind == "model":
            _refuse_single_braces(plan, cell)
            if cell.stake != 1:
                _refuse_fixed_sums(plan, cell)
            if cell.baseline:
                _refuse_unworded(plan, cell, plan.cell(cell.baseline))


def _refuse_single_braces(plan: Plan, cell: Cell) -> None:
    for key, source in plan.wording(cell).items():
        for name in re.findall(r"(?<!\{)\{ ?(\w+) ?\}(?!\})", source):
            if name in cell.parameters or name in plan.person(plan.world(1)) or name in plan.design.factor:
                raise UserError(f"`wording.{key}` would send {{{name}}} as it stands. Write {{{{ {name} }}}}.")


def _refuse_fixed_sums(plan: Plan, cell: Cell) -> None:
    for key, source in plan.wording(cell).items():
        if fixed := _FIXED_SUM.search(source):
            amount = fixed[0][1:].replace(",", "")
            raise UserError(
                f"`wording.{key}` states {fixed[0].rstrip(',')}, which stake={cell.stake} would not multiply. "
                f"Write {{{{ ({amount} * stake) | money }}}}."
            )
        for name in re.findall(r"\{\{\s*(\w+)\s*\|\s*money", source):
            if name in own_names(cell.rules, cell.parameters) and name not in cell.parameters.get(IN_DOLLARS, ()):
                raise UserError(
                    f"`wording.{key}` shows `{name}` as money, which stake={cell.stake} would not multiply. "
                    f'Add {IN_DOLLARS} = ["{name}"] to the parameters.'
                )


def _refuse_unworded(plan: Plan, cell: Cell, baseline: Cell) -> None:
    own, other = (each.parameters | each.conditions for each in (cell, baseline))
    differing = [key for key in own if own[key] != other.get(key)]
    if (
        differing
        and set(differing) <= {*_WORDED, *money_names(cell.rules, cell.staked)}
        and prompts(plan, cell, 2) == prompts(plan, baseline, 2)
    ):
        raise UserError(
            f"With this wording, {differing[0]}={own[differing[0]]} changes no prompt of {cell.game}. "
            f"Use `{differing[0]}` in a template, or do not vary it."
        )
