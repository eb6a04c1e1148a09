"""Writes designs back out as presets."""

from pathlib import Path
from typing import Any

import msgspec
import tomli_w

from labconsole import files
from labconsole.design.plan import Plan
from labconsole.design.schema import Design
from labconsole.errors import UserError


def design_toml(design: Design, **definitions: Any) -> str:
    tables = {kind: defined for kind, defined in definitions.items() if defined}
    return tomli_w.dumps(msgspec.to_builtins(design) | msgspec.to_builtins(tables), multiline_strings=True)


def resolved_toml(plan: Plan, seeded: bool = True) -> str:
    """A preset that needs no other. `seeded` also fixes a seed that was drawn at random."""
    if plan.imported:
        raise UserError("This run is an import, which names no server, so no preset reruns it.")
    if plan.origin != "experiment":
        raise UserError(f"This run is a {plan.origin}, not an experiment, so no preset reruns it.")
    seed = plan.seed if seeded else plan.design.seed
    design = msgspec.structs.replace(plan.design, seed=seed, concurrency=plan.concurrency)
    return design_toml(design, model=plan.endpoints, persona=plan.personas, game=plan.games)


def save_preset(path: Path, toml: str) -> None:
    with files.replacing(path) as draft:
        path.parent.mkdir(parents=True, exist_ok=True)
        draft.write_text(toml, encoding="utf-8")
