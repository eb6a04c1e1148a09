"""Turns a table of choices into a dataset that every measure can read."""

from collections import Counter, defaultdict
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
from msgspec import structs

from labconsole.design.catalog import Catalog
from labconsole.design.conditions import CONDITIONS
from labconsole.design.plan import Cell, Player
from labconsole.design.schema import Settings
from labconsole.errors import UserError
from labconsole.exchange import own_export
from labconsole.exchange.foreign import foreign_cell, foreign_plan
from labconsole.exchange.spreadsheet import Row, Sheet, Skip, is_missing, read_sheet
from labconsole.games.big_five import ITEMS
from labconsole.games.spaces import Move, Value
from labconsole.results.measure import Measure, measure_of
from labconsole.runs.record import Record
from labconsole.runs.run import Dataset
from labconsole.stats.ccei import ccei_paths, from_points
from labconsole.text import count, one_line

POINTS = ("return_a", "return_b", "points_a", "points_b")
INTERCEPTS = ("x", "y", "maxx", "maxy")
_SUBJECT = ("subject", "id", "subject_id", "participant")
_GROUPING = {"model", "condition", "cell", *CONDITIONS}
_FOOTERS = {"total", "mean", "average", "sum", "median"}
_OFF_LINE = 0.005
MOST_ROUNDS = 1000


@dataclass
class _Group:
    settings: Settings
    subjects: dict[str, list[Move]] = field(default_factory=lambda: defaultdict(list))


def read_choices(path: Path, game: str, catalog: Catalog, settings: Settings, label: str = "") -> Dataset:
    player = Player("recorded", label or path.stem)
    cell = foreign_cell(catalog, game, player, settings)
    measure = measure_of(foreign_plan(catalog, "", [cell], False), cell)
    sheet = read_sheet(path, *_layout(measure))
    if own_export.recognises(sheet):
        return own_export.read_export(sheet, game, catalog)
    skipped: dict[str, list[int]] = defaultdict(list)
    warnings = _unused_conditions(sheet, settings)
    groups = _grouped(sheet, measure, cell, settings, skipped)
    cells = [
        _cell(catalog, game, player, number, name, group) for number, (name, group) in enumerate(groups.items(), 1)
    ]
    data = Dataset(foreign_plan(catalog, f"{path.name}: {game}", cells, False))
    for made, group in zip(cells, groups.values(), strict=True):
        _fill(data, made, measure, group)
    for cause, rows in skipped.items():
        shown = ", ".join(map(str, rows[:8])) + ", …" * (len(rows) > 8)
        data.notes.append(
            f"Skipped {count(len(rows), 'row')} ({cause}): {'row' if len(rows) == 1 else 'rows'} {shown}."
        )
    data.notes += warnings
    data.skipped = sum(map(len, skipped.values()))
    if not groups:
        raise UserError(" ".join([f"{path} has no usable rows for {game}: not enough data.", *data.notes]))
    return data


def _layout(measure: Measure) -> tuple[Callable[[list[str]], bool], str]:
    def budget(header: list[str]) -> bool:
        return (
            any(set(columns) <= set(header) for columns in (POINTS, INTERCEPTS))
            and bool(set(_SUBJECT) & set(header))
            and "round" in header
        )

    if measure.kind == "ccei":
        return budget, f"the columns subject, round, {', '.join(POINTS)} or id, round, {', '.join(INTERCEPTS)}"
    if measure.kind == "traits":
        wide = {item.lower() for item in ITEMS}
        return (lambda header: wide <= set(header) or {"value", "given", "run"} <= set(header)), "the columns E1 to O10"
    return (lambda header: "value" in header), "a `value` column"


def _grouped(
    sheet: Sheet, measure: Measure, cell: Cell, settings: Settings, skipped: dict[str, list[int]]
) -> dict[str, _Group]:
    wanted = {
        "ccei": POINTS if set(POINTS) <= set(sheet.header) else INTERCEPTS,
        "traits": [item.lower() for item in ITEMS],
    }
    columns = [sheet.column(name) or 0 for name in wanted.get(measure.kind, ["value"])]
    sheet.learn_decimal_mark(columns)
    subject = next((index for name in _SUBJECT if (index := sheet.column(name)) is not None), None)
    treatment, rounds = sheet.column("treatment"), sheet.column("round")
    excluded = _exclusions(sheet, cell.game)
    invested = sheet.column("investment") if cell.game == "trust-banker" else None
    groups: dict[str, _Group] = {}
    seen: dict[tuple[str, str, int], int] = {}
    for row in sheet.rows:
        number, cells = row
        try:
            if cells[0].lower().rstrip(":") in _FOOTERS:
                raise Skip("a summary row")
            for column, wanted_out, cause in excluded:
                if cells[column].lower() in wanted_out:
                    raise Skip(cause)
            own: Settings = {} if invested is None else {"investment": sheet.number(number, cells[invested])}
            if own.get("investment") == 0:
                raise Skip("nothing invested")
            name = "" if treatment is None else cells[treatment] or "(blank)"
            name += "".join(f" ${amount:g}" for amount in own.values())
            who = f"row {number}" if subject is None else cells[subject]
            if not who:
                raise Skip("no subject")
            played = 1 if rounds is None else _round(sheet, number, cells[rounds])
            moves = _moves(sheet, row, columns, measure, cell, played, own.get("investment"))
        except Skip as cause:
            skipped[str(cause)].append(number)
            continue
        if seen.setdefault((name, who, played), number) != number:
            raise UserError(
                f"{sheet.path}, row {number}: subject {one_line(who, 30)}, "
                f"round {played} repeats row {seen[name, who, played]}. "
                "Remove one, or tell them apart with a `treatment` or `round` column."
            )
        groups.setdefault(name.strip(), _Group(settings | own)).subjects[who] += moves
    if any(played == 0 for _, _, played in seen):  # Rounds that count from zero.
        for move in (move for group in groups.values() for moves in group.subjects.values() for move in moves):
            move.round += 1
    return groups


def _exclusions(sheet: Sheet, game: str) -> list[tuple[int, set[str], str]]:
    """(a column, its values that rule a row out, the cause)."""
    valid, games = sheet.column("valid"), sheet.column("game")
    found = [] if valid is None else [(valid, {"false", "no", "0"}, "marked as not valid")]
    if games is not None and game in (names := sheet.distinct(games)):
        found.append((games, names - {game, ""}, "another game"))
    return found


def _unused_conditions(sheet: Sheet, settings: Settings) -> list[str]:
    if (stake := sheet.column("stake")) is not None and sheet.distinct(stake) - {str(settings.get("stake", 1)), ""}:
        raise UserError(
            f"{sheet.path} has other stakes than {settings.get('stake', 1)} in its `stake` column. "
            "Analyse each in a file of its own, with --set stake=N."
        )
    pooled = [name for i, name in enumerate(sheet.header) if name in _GROUPING and len(sheet.distinct(i)) > 1]
    warning = f"Warning: rows that differ in {', '.join(pooled)} are pooled. Name a column `treatment` to split by it."
    return [warning] * bool(pooled and "treatment" not in sheet.header)


def _round(sheet: Sheet, row: int, cell: str) -> int:
    try:
        number = sheet.number(row, cell)
    except Skip:
        raise Skip("no round number") from None
    if number != int(number) or not 0 <= number <= MOST_ROUNDS:
        raise Skip(f"the round is not a whole number up to {MOST_ROUNDS:,}")
    return int(number)


def _moves(
    sheet: Sheet, row: Row, columns: list[int], measure: Measure, cell: Cell, played: int, invested: float | None
) -> list[Move]:
    number, cells = row
    if measure.kind == "option":
        word = cells[columns[0]].lower()
        if word not in [option.lower() for option in measure.options]:
            raise Skip("no value" if is_missing(word) else f"not {' or '.join(measure.options)}")
        return [Move(played, cell.seat, word)]
    values = [sheet.number(number, cells[column]) for column in columns]
    if measure.kind == "traits":
        if not set(values) <= {1, 2, 3, 4, 5}:
            raise Skip("a rating is not from 1 to 5")
        return [
            Move(index, cell.seat, value, item)
            for index, (item, value) in enumerate(zip(ITEMS, values, strict=True), 1)
        ]
    if measure.kind == "ccei":
        return [Move(played, cell.seat, *_bundle(values, sheet.header[columns[0]] == "x", cell.parameters["points"]))]
    high = measure.scale.high if invested is None else invested * cell.parameters["multiplier"]
    if not measure.scale.low <= measure.code(values[0]) <= high:
        raise Skip(f"out of range, {measure.scale.low * measure.stake:g} to {high * measure.stake:g}")
    return [Move(played, cell.seat, values[0])]


def _bundle(values: list[float], intercepts: bool, total: float) -> tuple[Value, Value]:
    """(points, returns)."""
    held, rates = (values[:2], values[2:]) if intercepts else (values[2:], values[:2])
    if min(rates) < 1e-9 or min(held) < 0 or max(values) > 1e15:
        raise Skip("a negative quantity, or a return that is not a positive number")
    if intercepts:
        return [held[0] / rates[0] * total, held[1] / rates[1] * total], [rate / total for rate in rates]
    return held, rates


def _cell(catalog: Catalog, game: str, player: Player, number: int, name: str, group: _Group) -> Cell:
    cell = foreign_cell(catalog, game, player, group.settings, number)
    rounds = Counter(len(moves) for moves in group.subjects.values()).most_common(1)[0][0]
    if "no-feedback" not in cell.rules.traits:
        rounds = max(move.round for moves in group.subjects.values() for move in moves)
    length = {"rounds": rounds} if "rounds" in cell.parameters else {}
    named = {"treatment": name} if name else {}
    cell = structs.replace(cell, target=len(group.subjects), baseline=1 if number > 1 else None, changes=named)
    cell.__dict__["staked"] = cell.staked  # Fixed first, since a table may be longer than a game can be.
    cell.parameters, cell.conditions = cell.parameters | length, cell.conditions | length | named
    return cell


def _fill(data: Dataset, cell: Cell, measure: Measure, group: _Group) -> None:
    records = data.records(cell.number)
    for subject, (name, moves) in enumerate(group.subjects.items(), 1):
        moves.sort(key=lambda move: move.round)
        enough = len(moves) > 1 if measure.kind == "ccei" else moves[0].round == 1
        records[subject] = Record(subject, "complete" if enough else "dropped", moves=moves, accepted=len(moves))
        data.subject_names[cell.number, subject] = name
    where = f" in {cell.changes['treatment']}" if cell.changes else ""
    if short := sum(record.status == "dropped" for record in records.values()):
        lack = "a single round, which is not enough data for CCEI" if measure.kind == "ccei" else "no choice in round 1"
        data.notes.append(f"Left out{where}: {count(short, 'subject')} with {lack}.")
    if measure.kind == "ccei":
        data.notes += [note + where + "." for note in _score(list(records.values()), cell)]


def _score(records: list[Record], cell: Cell) -> list[str]:
    off_line, lengths = 0, Counter(len(record.moves) for record in records if record.status == "complete")
    for length in lengths:
        alike = [record for record in records if len(record.moves) == length]
        returns = np.array([[move.given for move in record.moves] for record in alike])
        points = np.array([[move.value for move in record.moves] for record in alike])
        off_line += int((abs(points.sum(axis=2) / cell.parameters["points"] - 1) > _OFF_LINE).sum())
        for record, path in zip(alike, ccei_paths(*from_points(returns, points)).tolist(), strict=True):
            record.ccei = path
    notes = [f"Warning: kept {count(off_line, 'bundle')} off the budget line"] * bool(off_line)
    uneven = (
        f"Warning: CCEI falls as rounds are added, and subjects have from "
        f"{min(lengths, default=0)} to {max(lengths, default=0)}"
    )
    return notes + [uneven] * (len(lengths) > 1)
