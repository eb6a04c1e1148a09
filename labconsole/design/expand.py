"""Expands a design into its cells, and checks that each can be played."""

import itertools
import math
from collections.abc import Iterator

import msgspec

from labconsole import seeds
from labconsole.design import templates
from labconsole.design.catalog import Catalog
from labconsole.design.cautions import refuse_unapplied
from labconsole.design.cells import defaults, make_cell, seats_of
from labconsole.design.default_model import default_model
from labconsole.design.overrides import as_list
from labconsole.design.plan import Cell, Plan
from labconsole.design.rehearsal import check_playable
from labconsole.design.roster import Roster
from labconsole.design.schema import Block, Design, Game, Settings, located
from labconsole.design.servers import Server
from labconsole.design.tournament import pairings
from labconsole.design.wording_checks import check_wording
from labconsole.errors import UserError, nearest
from labconsole.models.prices import is_priced
from labconsole.paths import bundled

MOST_CELLS = 5_000
MOST_DECISIONS = 20_000_000
DEFAULT_N = 10
DEFAULT_CONCURRENCY = 8


def make_plan(catalog: Catalog, design: Design, server: Server | None = None) -> Plan:
    blocks = [_completed(block, design, catalog) for block in design.block or [Block()]]
    played = [part for block in blocks for part in pairings(block)] if design.tournament else blocks
    _refuse_huge(played)
    roster = Roster(catalog, server, bool(design.tournament))
    cells = _cells(catalog, roster, played, design.wording)
    decisions = sum(cell.target * cell.expected_decisions for cell in cells)
    if decisions > MOST_DECISIONS:
        raise UserError(f"The design has {decisions:,} decisions, and the limit is {MOST_DECISIONS:,}. Lower -n.")
    judge = roster.other(design.judge) if design.judge else None
    if judge and judge.kind != "model":
        raise UserError(f"The judge must be a language model, and '{design.judge}' is not one.")
    used = {cell.conditions["persona"] for cell in cells}
    slowest = min(
        (e.concurrency or DEFAULT_CONCURRENCY for e in roster.endpoints.values()), default=DEFAULT_CONCURRENCY
    )
    plan = Plan(
        title=design.title,
        seed=seeds.fresh_seed() if design.seed is None else design.seed,
        cells=cells,
        games=_worded(catalog, design, cells),
        personas={name: persona for name, persona in catalog.personas.items() if name in used},
        endpoints=roster.endpoints,
        design=_by_label(design, blocks, roster),
        judge=judge.label if judge else "",
        concurrency=design.concurrency or slowest,
    )
    refuse_unapplied(plan)
    check_playable(plan, catalog.origins)
    own = [name for name in plan.games if not catalog.origins[name].is_relative_to(bundled("presets"))]
    check_wording(plan, plan.games if design.wording else own)
    check_caps(plan)
    return plan


def check_caps(plan: Plan) -> None:
    if not plan.design.max_cost:
        return
    if unpriced := [label for label, endpoint in plan.endpoints.items() if not is_priced(endpoint)]:
        raise UserError(
            f"The price of {unpriced[0]} is unknown, so its cost cannot be capped. "
            "Give it price_in and price_out in a model preset, or cap tokens with --max-tokens."
        )


def _completed(block: Block, design: Design, catalog: Catalog) -> Block:
    merged = Block(
        games=block.games or design.games,
        models=block.models or design.models or [default_model(catalog)],
        n=block.n or design.n,
        conditions=design.conditions | block.conditions,
        vary=design.vary | block.vary,
    )
    if not merged.games:
        raise UserError('A block names no game. Add a line like games = ["dictator"].')
    for key, values in (*merged.conditions.items(), *merged.vary.items()):
        if not as_list(values) or not all(isinstance(value, str | int | float) for value in as_list(values)):
            raise UserError(f"`{key}` must be a value, or a list of at least one value.")
    return merged


def _refuse_huge(blocks: list[Block]) -> None:
    """Counted before anything is built."""
    size = sum(
        len(block.models)
        * len(block.games)
        * math.prod(len(as_list(values)) for values in block.conditions.values())
        * (1 + sum(len(as_list(values)) for values in block.vary.values()))
        for block in blocks
    )
    if size > MOST_CELLS:
        raise UserError(
            f"The design has {size:,} cells, and the limit is {MOST_CELLS:,}. Cross fewer conditions, or use [vary]."
        )


def _variants(block: Block) -> Iterator[tuple[Settings, Settings | None]]:
    """Each cell's settings, with its baseline's if it is one change away from one."""
    for values in itertools.product(*map(as_list, block.conditions.values())):
        base = dict(zip(block.conditions, values, strict=True))
        yield base, None
        for key, changes in block.vary.items():
            for change in as_list(changes):
                # With no example there is nothing to ask about.
                implied = {"comprehension": "off"} if key == "example" and change in ("off", False) else {}
                yield base | implied | {key: change}, base


def _cells(catalog: Catalog, roster: Roster, blocks: list[Block], wording: dict[str, str]) -> list[Cell]:
    cells: dict[str, Cell] = {}

    def placed(model: str, game: str, settings: Settings, n: int | None) -> Cell:
        made = make_cell(catalog, roster, model, game, settings, 1, wording)
        cell = cells.setdefault(made.key, made)
        cell.number = cell.number or len(cells)
        cell.target = max(cell.target, n or (1 if cell.has_person else DEFAULT_N))
        return cell

    for model in dict.fromkeys(model for block in blocks for model in block.models):
        for block in (block for block in blocks if model in block.models):
            for game in block.games:
                made = []
                for settings, base in _variants(block):
                    known = len(cells)
                    made.append(cell := placed(model, game, settings, block.n))
                    if base is None:
                        anchor = cell
                    elif len(cells) > known:
                        cell.baseline = anchor.number
                _refuse_unused_rounds(block, made)
    relate(catalog, list(cells.values()))
    return list(cells.values())


def _refuse_unused_rounds(block: Block, cells: list[Cell]) -> None:
    if "rounds" in block.conditions | block.vary and all(cell.continuation is not None for cell in cells):
        raise UserError(
            f"{cells[0].game} goes on with continuation={cells[0].continuation:g}, so `rounds` would change nothing. "
            "Leave it out, or add continuation=none for a known last round."
        )


def relate(catalog: Catalog, cells: list[Cell]) -> None:
    """Names each cell by what sets it apart. A crossed cell's baseline is the plainest of its kind."""
    families: dict[tuple[str, str], list[Cell]] = {}
    for cell in cells:
        if not cell.baseline:
            families.setdefault((cell.model, cell.game), []).append(cell)
    for (_, name), family in families.items():
        game = catalog.game(name)
        widest = max((seats_of(catalog, name), *(tuple(cell.players) for cell in family)), key=len)
        usual = game.parameters | defaults(game, widest) | game.conditions
        varying = {key for cell in family for key in _differences(cell, family[0].conditions, usual)}
        for cell in family:
            cell.changes = {k: v for k, v in _differences(cell, usual, usual).items() if k in varying}
        plainest = {cell.seat: cell for cell in sorted(family, key=lambda cell: (-len(cell.changes), -cell.number))}
        for cell in family:
            cell.baseline = None if cell is plainest[cell.seat] else plainest[cell.seat].number
    for cell in cells:
        if cell.baseline and not cell.changes:
            base = cells[cell.baseline - 1]
            cell.changes = base.changes | _differences(cell, base.conditions, cell.parameters)
            cell.baseline = cell.baseline if base.seat == cell.seat else None


def _differences(cell: Cell, other: Settings, usual: Settings) -> Settings:
    own = {key: cell.conditions.get(key, usual.get(key)) for key in other | cell.conditions}
    return {key: value for key, value in own.items() if key not in other or value != other[key]}


def _worded(catalog: Catalog, design: Design, cells: list[Cell]) -> dict[str, Game]:
    games = {cell.game: catalog.game(cell.game) for cell in cells}
    known = {key for game in catalog.games.values() for key in game.wording}
    used = [key for game in games.values() for key in game.wording]
    for key, source in design.wording.items():
        if key not in known or (key not in used and len(games) == 1):
            raise UserError(f"unknown key `wording.{key}`. {nearest(key, used)}")
        with located(f"`wording.{key}`"):
            templates.vet(source)
    return {
        name: msgspec.structs.replace(
            game, wording=game.wording | {k: v for k, v in design.wording.items() if k in game.wording}
        )
        for name, game in games.items()
    }


def _by_label(design: Design, blocks: list[Block], roster: Roster) -> Design:
    """The design with every player called by its label, under which the plan keeps its endpoint."""

    def label(spec: str) -> str:
        player = None if spec.strip() in ("same", "none") else roster.other(spec)
        return player.label if player and player.kind == "model" else spec

    def relabelled(settings: Settings) -> Settings:
        if "partner" not in settings:
            return settings
        partners = ["+".join(map(label, str(each).split("+"))) for each in as_list(settings["partner"])]
        return settings | {"partner": partners if len(partners) > 1 else partners[0]}

    for block in blocks:
        block.models = [roster.subject(model).label for model in block.models]
        block.conditions, block.vary = relabelled(block.conditions), relabelled(block.vary)
    judge = design.judge and label(design.judge)
    return msgspec.structs.replace(
        design, games=[], models=[], n=None, conditions={}, vary={}, wording={}, block=blocks, judge=judge
    )
