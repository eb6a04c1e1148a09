"""A plan for an export that carries none, as the first release wrote them. The presets here supply the games."""

import copy
from collections import defaultdict
from pathlib import Path

from msgspec import structs

from labconsole.design.catalog import Catalog
from labconsole.design.cells import make_cell
from labconsole.design.declaring import declare
from labconsole.design.inheritance import as_extended
from labconsole.design.plan import DOUBTED, STUDENTS, Cell, Fork, Imported, Plan, Player
from labconsole.design.relating import relate
from labconsole.design.roster import Roster
from labconsole.design.schema import Settings, located
from labconsole.errors import UserError
from labconsole.exchange.conversations.own_lines import Export, Line, naming_damage
from labconsole.exchange.foreign import foreign_plan
from labconsole.games.spaces import Amount
from labconsole.runs.events import STAND_IN, Answer, Ended, Event, Intervention, Prompt, Settled
from labconsole.runs.upgrade import name_answers
from labconsole.text import one_line

_ANY_PLAYER = "sim:random"
_FORK = "fork"


def early_plan(path: Path, export: Export, catalog: Catalog, settings: Settings) -> Plan:
    """`settings` are the user's, for parameters that such a file does not state."""
    by_cell: dict[int, list[Line]] = defaultdict(list)
    for (number, _), line in sorted(export.lines.items()):
        by_cell[number].append(line)
    events = [event for line in export.lines.values() for event in line.events]
    catalog, cells = _as_released(catalog, events), []
    for lines in by_cell.values():
        with naming_damage(path, lines[0].where), located(f"{path}, {lines[0].where}"):
            cells.append(_cell(catalog, lines, settings))
    relate(catalog, cells)
    plan = foreign_plan(catalog, "", cells, True)
    if any(cell.players[cell.seat] == STUDENTS for cell in cells):
        plan.origin = "class"
        activity = 0
        for cell in cells:
            activity += cell.kind == "person"  # The model's own cell follows the students'.
            cell.baseline = None
            cell.changes = {"activity": str(activity), "partner": cell.conditions.get("partner", "none")}
    elif any(event.inherited for event in events):
        begins = min((e.round for e in events if isinstance(e, Prompt) and not e.inherited), default=1)
        plan.origin, plan.fork = "fork", Fork(0, 0, 0, max(begins, 1), (0, 0))
        for cell, lines in zip(cells, by_cell.values(), strict=True):
            cell.changes |= _forked_with(lines[0])
            cell.baseline = None if cell is cells[0] else cells[0].number
    elif not any(isinstance(event, Answer) and event.attempt == 0 for event in events):
        plan.origin = "experiment"
    plan.imported = Imported(
        played=min((event.time for event in events), default=1),
        understood=[
            "The file is an early export, which has no plan, so its games are as the presets here define them."
        ],
    )
    return plan


def _as_released(catalog: Catalog, events: list[Event]) -> Catalog:
    """A game that has since changed its rules paid nothing then."""
    if any(isinstance(event, Settled) for event in events):
        return catalog
    scope = copy.copy(catalog)
    scope.games = {name: as_extended(game, {"rules": ""}, []) for name, game in catalog.games.items()}
    return scope


def _cell(catalog: Catalog, lines: list[Line], settings: Settings) -> Cell:
    first = lines[0]
    if first.game not in catalog.games:
        raise UserError(
            f"this early export does not define its game '{first.game}'. Put that game's preset in your config "
            "folder, or export the run again."
        )
    stated = {key: value for key, value in first.conditions.items() if value is not None and key != "decoding"}
    if stated.get("partner", "none") != "none":
        stated["partner"] = "same"  # Who really sat there is in the events.
    cell = make_cell(catalog, Roster(catalog), _ANY_PLAYER, first.game, settings | stated, 1)
    answers = [event for line in lines for event in line.events if isinstance(event, Answer)]
    subject = Player(first.subject_kind, first.model)
    cell.players = {seat: subject if seat == cell.seat else _player(answers, seat, subject) for seat in cell.players}
    cell.conditions |= first.conditions
    if "partner" not in first.conditions:
        cell.conditions.pop("partner", None)
    # Dropped subjects were replaced, except in an import.
    endings = [event.status for line in lines for event in line.events if isinstance(event, Ended)]
    replaced = endings.count("unused") + (endings.count("dropped") if all(a.attempt for a in answers) else 0)
    cell.number, cell.target = first.cell, max(1, len(lines) - replaced)
    cell.declared = declare(cell, catalog.game(cell.game).wording)
    for line in lines:
        name_answers(line.events, cell)
    if _has_another_range(cell, answers):
        why = "its amounts are not those of the preset here. Import again with the run's own, as in --set endowment=50"
        cell.declared = structs.replace(cell.declared, no_humans=why, traits=(*cell.declared.traits, DOUBTED))
    return cell


def _player(answers: list[Answer], seat: str, subject: Player) -> Player:
    own = (a for a in reversed(answers) if a.seat == seat and a.source != "rule" and a.player != STAND_IN)
    # A person may have taken the seat over for a while.
    last = min(own, key=lambda answer: answer.source == "person" and subject != STUDENTS, default=None)
    if last is None or last.source == "rule":
        return Player("recorded", "recorded")
    return STUDENTS if last.source == "person" and subject == STUDENTS else Player(last.source, last.player)


def _has_another_range(cell: Cell, answers: list[Answer]) -> bool:
    """An experiment's own preset may have redefined the game."""
    opening = cell.declared.decisions[0]
    asked = next((a.space for a in answers if a.purpose == "decision" and a.name == opening.name), None)
    if opening.varies or not isinstance(asked, Amount) or not isinstance(opening.space, Amount):
        return False
    return asked.high != opening.space.high


def _forked_with(line: Line) -> Settings:
    changes = {}
    for event in line.events:
        if isinstance(event, Answer) and event.player == _FORK:
            changes["partner_move"] = event.space.show(event.value)
        elif isinstance(event, Intervention) and event.designed and not event.inherited:
            changes["message"] = one_line(event.text, 40)
    return changes
