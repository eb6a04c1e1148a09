"""Reads the product's own CSV or Stata export back, cell by cell, so that it gives the run's numbers."""

import json
from collections import defaultdict
from contextlib import suppress

import msgspec

from labconsole.design.catalog import Catalog
from labconsole.design.conditions import CONDITIONS, checked
from labconsole.design.declaring import declare
from labconsole.design.parameters import settable
from labconsole.design.plan import Cell, Fork, Player, PlayerKind
from labconsole.design.schema import located
from labconsole.errors import UserError
from labconsole.exchange.foreign import foreign_cell, foreign_plan
from labconsole.exchange.rows import UNANSWERED
from labconsole.exchange.tables.export_rows import Fields, rows_by_cell
from labconsole.exchange.tables.selection import Selection
from labconsole.games.declaration import Decision
from labconsole.games.registry import all_strategies
from labconsole.games.spaces import Allocation, Move, Options, Prose, Value
from labconsole.models.settings import SAMPLING
from labconsole.runs.dataset import Dataset
from labconsole.runs.events import STAND_IN
from labconsole.runs.record import Paid, Record, Status
from labconsole.runs.scoring import score_all
from labconsole.sheets.numerals import Skip, truth
from labconsole.sheets.sheet import Sheet

_COLUMNS = {"run", "cell", "model", "game", "subject", "round", "seat", "player", "value", "valid", "intervened"}
_SHAPING = {key for key, condition in CONDITIONS.items() if condition.shapes}
_FORK_CHANGES = ("partner_move", "message")
_KINDS: dict[str, PlayerKind] = {"model": "model", "person": "person", "simulated": "simulated"}
_ENDINGS: dict[str, Status] = {"complete": "complete", "dropped": "dropped"}


def recognises(sheet: Sheet) -> bool:
    return set(sheet.header) >= _COLUMNS


def read_export(sheet: Sheet, game: str, catalog: Catalog, selection: Selection) -> Dataset:
    numeric = ("value", "total_payoff", "return_a", "return_b", "points_a", "points_b")
    sheet.learn_decimal_mark([index for index, name in enumerate(sheet.header) if name in numeric])
    groups = rows_by_cell(sheet, game, selection)
    cells_made = []
    for index, rows in enumerate(groups.values(), 1):
        with located(f"{sheet.path}, row {rows[0][0]}"):
            cells_made.append(_cell(catalog, game, index, rows[0][1]))
            cells_made[-1].changes |= _levels(sheet, cells_made[-1], rows[0][1])
    _relate(cells_made, [rows[0][1] for rows in groups.values()])
    data = Dataset(foreign_plan(catalog, f"{sheet.path.name}: {game}", cells_made, False))
    for cell, rows in zip(cells_made, groups.values(), strict=True):
        _fill(data, sheet, cell, rows)
    data.plan.fork = _fork(sheet, [row for rows in groups.values() for row in rows])
    data.notes = sheet.notes
    return data


def _fork(sheet: Sheet, rows: list[tuple[int, Fields]]) -> Fork | None:
    """Without its parent, which the export does not name."""
    own = [(number, row) for number, row in rows if row.get("role") == "subject" and row.get("purpose") != "prior"]
    inherited = {number for number, row in own if truth(row.get("inherited", ""))}
    rounds = {number: _whole(sheet, number, row, "round") for number, row in own}
    stated = [_whole(sheet, number, row, "fork_round") for number, row in own if row.get("fork_round")]
    if not stated:  # An older export, or no fork.
        return Fork(0, 0, 0, max(rounds[number] for number in inherited) + 1, (0, 0)) if inherited else None
    begins = max(stated)
    again = (row.get("decision", "") for number, row in own if rounds[number] < begins and number not in inherited)
    return Fork(0, 0, 0, begins, (0, 0), tuple(dict.fromkeys(again)))


def _whole(sheet: Sheet, number: int, row: Fields, column: str) -> int:
    try:
        return int(sheet.number(number, row[column]))
    except Skip as cause:
        raise UserError(f"{sheet.path}, row {number}: {cause} in `{column}`. Export the run again.") from None


def _cell(catalog: Catalog, game: str, number: int, row: Fields) -> Cell:
    stated = {key: row[column] for key in CONDITIONS if row.get(column := "condition_seat" if key == "seat" else key)}
    player = Player(_KINDS.get(row.get("subject_kind", ""), "recorded"), row["model"].removeprefix("'"))
    try:
        parameters = dict(json.loads(row.get("parameters") or "{}"))
    except (ValueError, TypeError):
        raise UserError("the `parameters` column is damaged. Export the run again.") from None
    settings = {key: value for key, value in parameters.items() if key in settable(catalog.game(game))}
    settings = {key: row[key] for key in settable(catalog.game(game)) if row.get(key)} | settings
    shaping = {key: value.replace(",", ".") for key, value in stated.items() if key in _SHAPING}
    if "continuation" in catalog.game(game).conditions:  # An empty field overrides the game's own.
        shaping.setdefault("continuation", "none")
    cell = foreign_cell(catalog, game, player, shaping | settings, number)
    seats = dict(cell.players)
    if stated.get("partner", "none") != "none":
        seats = dict.fromkeys(
            cell.rules.seats(cell.staked), player if stated["partner"] == "classmate" else _partner(stated["partner"])
        ) | {cell.seat: player}
    forked = {key: row[key] for key in _FORK_CHANGES if row.get(key)}
    sampling = {key: checked(key, stated[key].replace(",", "."), ()) for key in SAMPLING if key in stated}
    kept = {key: value for key, value in stated.items() if key not in _SHAPING} | sampling
    if "chat" in kept:
        kept["chat"] = checked("chat", kept["chat"], CONDITIONS["chat"].values)
    made = msgspec.structs.replace(
        cell, players=seats, parameters=cell.parameters | parameters, conditions=cell.conditions | kept
    )
    made.declared = declare(made, catalog.game(game).wording)
    made.changes = stated | forked | {key: str(value) for key, value in settings.items()}
    return made


def _levels(sheet: Sheet, cell: Cell, row: Fields) -> dict[str, str]:
    """A user's own factors stand among the conditions, between these two columns."""
    if "status" not in sheet.header:
        return {}
    among = sheet.header[sheet.header.index("intervened") + 1 : sheet.header.index("status")]
    known = {*CONDITIONS, *map(str.lower, cell.parameters), "condition_seat", "guess", "partner_was", "nickname"}
    return {name: row[name] for name in among if name not in known and row.get(name)}


def _partner(label: str) -> Player:
    strategy = label.partition(":")[0] in all_strategies() and "+" not in label
    return Player("simulated" if strategy else "recorded", label)


def _relate(cells: list[Cell], rows: list[Fields]) -> None:
    """Each cell has the baseline that it had in its run, and is named by how it differs from its model's."""
    numbers = {(row["run"], row["cell"]): cell.number for cell, row in zip(cells, rows, strict=True)}
    firsts = {(cell.model, cell.seat): cell.number for cell in reversed(cells)}
    for cell, row in zip(cells, rows, strict=True):
        stated = numbers.get((row["run"], row.get("baseline_cell", "").partition(".")[0]))
        first = firsts[cell.model, cell.seat]
        heads_its_run = "baseline_cell" in row and not row["baseline_cell"] and rows[first - 1]["run"] == row["run"]
        cell.baseline = stated or (None if heads_its_run or first == cell.number else first)
    settings = {cell.number: dict(cell.changes) for cell in cells}
    plainest = {cell.model: cell.number for cell in reversed(cells) if not cell.baseline}
    for cell in cells:
        usual, own = settings[plainest.get(cell.model, cell.baseline or cell.number)], cell.changes
        cell.changes = {key: own.get(key) for key in usual | own if own.get(key) != usual.get(key)}


def _fill(data: Dataset, sheet: Sheet, cell: Cell, rows: list[tuple[int, Fields]]) -> None:
    records = data.records(cell.number)
    totals: dict[int, dict[str, float]] = defaultdict(dict)
    seen, seats = set(), {row["seat"] for _, row in rows}
    for number, row in rows:
        if cell.seat not in seats and "role" not in row and row["player"] == row["model"]:
            row["seat"] = cell.seat
        try:
            subject, played = (int(sheet.number(number, row[name])) for name in ("subject", "round"))
            status = _ENDINGS.get(row.get("status", ""), "running")
            record = records.setdefault(subject, Record(subject, status, intervened=bool(truth(row["intervened"]))))
            own = row["seat"] == cell.seat
            if row.get("purpose") == UNANSWERED:
                record.dropped_by_server, record.reason = True, row.get("problem", "")
            elif not truth(row["valid"]):
                if own and row.get("problem") != "superseded":
                    reason = row.get("problem", "").split(" (")[0].split(":")[0] or "invalid"
                    record.problems[reason] = record.problems.get(reason, 0) + 1
            elif row.get("purpose", "decision") == "decision":
                move = _move(sheet, number, row, played, cell)
                if (key := (subject, played, move.seat, move.name, move.part)) in seen:
                    raise UserError(
                        f"{sheet.path}, row {number}: subject {subject}, round {played} is repeated. Remove one."
                    )
                seen.add(key)
                record.moves.append(move)
                record.accepted += own
                if not move.stand_in:
                    record.players.setdefault(move.seat, row["player"])
                if own and row.get("outcome"):
                    record.paid.append(Paid(played, {}, row["outcome"]))
            if row.get("total_payoff"):
                earner = row["seat"] if row["seat"] in cell.subject_seats else cell.seat
                totals[subject][earner] = sheet.number(number, row["total_payoff"])
        except (Skip, KeyError) as cause:
            lack = f"no column {cause}" if isinstance(cause, KeyError) else cause
            raise UserError(
                f"{sheet.path}, row {number}: {lack} where the export had one. Export the run again."
            ) from None
    longest = max((len(record.of(cell.seat)) for record in records.values()), default=0) or 1
    for record in records.values():
        record.moves.sort(key=lambda move: move.round)
        record.in_parts = sorted({move.name for move in record.moves if move.part > 1})
        if earned := totals.get(record.subject):  # The rounds keep their notes, and one more entry holds the totals.
            record.paid = [*(Paid(p.round, dict.fromkeys(earned, 0), p.note) for p in record.paid), Paid(0, earned, "")]
        if "status" not in sheet.header:
            record.status = "complete" if len(record.of(cell.seat)) == longest else "dropped"
    score_all([record for record in records.values() if record.moves], cell)
    cell.target = sum(record.status == "complete" for record in records.values())


def _move(sheet: Sheet, number: int, row: Fields, played: int, cell: Cell) -> Move:
    """An export from before decisions had names has one for each seat."""
    named, stand_in = row.get("decision"), row["player"] == STAND_IN
    part = int(sheet.number(number, row["part"])) if row.get("part") else 1
    usual = (cell.declared.of(row["seat"]) or cell.declared.of(cell.seat))[0]
    decision = cell.declared.decision(named) if named else usual
    if decision is None:  # It is in no result.
        return Move(played, row["seat"], row.choice, None, named or "", part, stand_in)
    move = Move(played, row["seat"], *_value(sheet, number, row, decision), decision.name, part, stand_in)
    move.target = row.get("target", "")
    if cell.horizon.matches > 1:
        move.match, move.match_round = (int(sheet.number(number, row[name])) for name in ("match", "match_round"))
    return move


def _value(sheet: Sheet, number: int, row: Fields, decision: Decision) -> tuple[Value, Value]:
    """With what the mover faced."""
    if isinstance(decision.space, Allocation):
        points, returns = (
            [sheet.number(number, row[f"{name}_{side}"]) for side in "ab"] for name in ("points", "return")
        )
        if min(returns) <= 0:
            raise Skip("no positive return")
        return points, returns
    given: Value = row.get("given") or None
    if given and not decision.items:
        with suppress(Skip):
            given = sheet.number(number, given)
    if isinstance(decision.space, Prose):
        return "", given
    if isinstance(decision.space, Options):
        return row.choice.lower(), given
    return sheet.number(number, row["value"]), given
