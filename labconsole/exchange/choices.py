"""Turns a table of choices into a dataset that every measure can read."""

from collections import Counter, defaultdict
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

from msgspec import structs

from labconsole.design.catalog import Catalog
from labconsole.design.conditions import CONDITIONS
from labconsole.design.declaring import declare
from labconsole.design.plan import Cell, Player, described
from labconsole.design.schema import Settings
from labconsole.errors import UserError, listed_briefly
from labconsole.exchange import own_export
from labconsole.exchange.bundles import INTERCEPTS, POINTS, bundle, score_bundles
from labconsole.exchange.foreign import foreign_cell, foreign_plan, main_decision
from labconsole.exchange.repeated import decode_cooperation, match_column, number_through, partner_column
from labconsole.exchange.spreadsheet import Row, Sheet, Skip, is_missing, read_sheet
from labconsole.exchange.treatments import assumptions, stated_in, treatment_columns
from labconsole.games.bundled import bundled_names
from labconsole.games.declaration import MOST_ROUNDS, Decision
from labconsole.games.spaces import Allocation, Amount, Move, Options
from labconsole.humans.baselines import bundled, telling_apart
from labconsole.runs.dataset import Dataset
from labconsole.runs.record import Record
from labconsole.runs.scoring import score_all
from labconsole.text import count, one_line

_SUBJECT = ("subject", "id", "subject_id", "participant")
_GROUPING = {"model", "condition", "cell", *CONDITIONS}
_FOOTERS = {"total", "mean", "average", "sum", "median"}


@dataclass
class _Group:
    settings: Settings
    changes: Settings
    """What names its cell."""
    subjects: dict[str, list[Move]] = field(default_factory=lambda: defaultdict(list))


def read_choices(path: Path, game: str, catalog: Catalog, settings: Settings, label: str = "") -> Dataset:
    player = Player("recorded", label or path.stem)
    cell = foreign_cell(catalog, game, player, settings)
    sheet = read_sheet(path, *_layout(main_decision(cell)))
    if own_export.recognises(sheet):
        return own_export.read_export(sheet, game, catalog)
    skipped: dict[str, list[int]] = defaultdict(list)
    warnings = _unused_conditions(sheet, cell, settings) + assumptions(sheet, cell, settings)
    warnings += decode_cooperation(sheet, cell)
    groups = _grouped(sheet, cell, settings, skipped)
    cells = [
        _cell(catalog, game, player, number, name, group) for number, (name, group) in enumerate(groups.items(), 1)
    ]
    data = Dataset(foreign_plan(catalog, f"{path.name}: {game}", cells, False))
    for made, group in zip(cells, groups.values(), strict=True):
        _fill(data, made, group)
    for cause, rows in skipped.items():
        shown = listed_briefly(rows, 8)
        data.notes.append(
            f"Skipped {count(len(rows), 'row')} ({cause}): {'row' if len(rows) == 1 else 'rows'} {shown}."
        )
    data.notes += warnings
    data.skipped = sum(map(len, skipped.values()))
    if not groups:
        raise UserError(" ".join([f"{path} has no usable rows for {game}: not enough data.", *data.notes]))
    return data


def _layout(decision: Decision) -> tuple[Callable[[list[str]], bool], str]:
    def allocations(header: list[str]) -> bool:
        return (
            any(set(columns) <= set(header) for columns in (POINTS, INTERCEPTS))
            and bool(set(_SUBJECT) & set(header))
            and "round" in header
        )

    if isinstance(decision.space, Allocation):
        return allocations, f"the columns subject, round, {', '.join(POINTS)} or id, round, {', '.join(INTERCEPTS)}"
    if items := decision.items:
        wide = {item.lower() for item in items}
        return (
            lambda header: wide <= set(header) or {"value", "given", "run"} <= set(header)
        ), f"the columns {items[0]} to {items[-1]}"
    return (lambda header: "value" in header), "a `value` column"


def _value_columns(sheet: Sheet, decision: Decision) -> list[int]:
    names = [item.lower() for item in decision.items] or ["value"]
    if isinstance(decision.space, Allocation):
        names = list(POINTS if set(POINTS) <= set(sheet.header) else INTERCEPTS)
    return [sheet.column(name) or 0 for name in names]


def _grouped(sheet: Sheet, cell: Cell, settings: Settings, skipped: dict[str, list[int]]) -> dict[str, _Group]:
    columns = _value_columns(sheet, main_decision(cell))
    partner = partner_column(sheet, cell)
    sheet.learn_decimal_mark([*columns, partner[0]] if partner else columns)
    subject = next((index for name in _SUBJECT if (index := sheet.column(name)) is not None), None)
    treatment, rounds = sheet.column("treatment"), sheet.column("round")
    matches = match_column(sheet, cell, [treatment, subject, rounds])
    stating = treatment_columns(sheet, cell, [treatment, subject, matches])
    excluded = _exclusions(sheet, cell)
    split = cell.rules.split(cell.staked)
    splitting = sheet.column(split.parameter) if split else None
    decisions: dict[float | None, Decision] = {None: main_decision(cell)}
    groups: dict[str, _Group] = {}
    seen: dict[tuple[str, str, int, int], int] = {}
    for row in sheet.rows:
        number, cells = row
        try:
            if cells[0].lower().rstrip(":") in _FOOTERS:
                raise Skip("a summary row")
            for column, wanted_out, cause in excluded:
                if cells[column].lower() in wanted_out:
                    raise Skip(cause)
            stated = stated_in(sheet, row, stating)
            own = dict(stated)
            amount = None if splitting is None else sheet.number(number, cells[splitting])
            if split and amount is not None:
                if amount == 0:
                    raise Skip(split.at_zero)
                own[split.parameter] = amount
                if amount not in decisions:
                    decisions[amount] = _decision_at(cell, split.parameter, amount)
            name = "" if treatment is None else cells[treatment] or "(blank)"
            name += "" if amount is None else f" ${amount:g}"
            changes = ({"treatment": name.strip()} if name.strip() else {}) | stated
            name += f" {described(stated)}" if stated else ""
            who = f"row {number}" if subject is None else cells[subject]
            if not who:
                raise Skip("no subject")
            played = 1 if rounds is None else _round(sheet, number, cells[rounds])
            match = 1 if matches is None else _round(sheet, number, cells[matches], "match")
            moves = _moves(sheet, row, columns, decisions[amount], cell.seat, played)
            if partner and not is_missing(cells[partner[0]].lower()):
                moves += _moves(sheet, row, [partner[0]], partner[1], partner[2], played)
            for move in moves:
                move.match = match
        except Skip as cause:
            skipped[str(cause)].append(number)
            continue
        if seen.setdefault((name, who, match, played), number) != number:
            raise UserError(
                f"{sheet.path}, row {number}: subject {one_line(who, 30)}, "
                f"round {played} repeats row {seen[name, who, match, played]}. "
                "Remove one, or tell them apart with a `treatment`, `match` or `round` column."
            )
        groups.setdefault(name.strip(), _Group(settings | own, changes)).subjects[who] += moves
    several = any(key[2] != 1 for key in seen)
    from_zero = [any(key[place] == 0 for key in seen) for place in (2, 3)]
    for moves in (moves for group in groups.values() for moves in group.subjects.values()):
        for move in moves:
            move.match, move.round = move.match + from_zero[0], move.round + from_zero[1]
        if several:
            number_through(moves)
    return groups


def _decision_at(cell: Cell, parameter: str, amount: float) -> Decision:
    try:
        changed = structs.replace(cell, parameters=cell.parameters | {parameter: amount})
        return main_decision(structs.replace(changed, declared=declare(changed, {})))
    except UserError:
        raise Skip(f"an impossible {parameter}") from None


def _exclusions(sheet: Sheet, cell: Cell) -> list[tuple[int, set[str], str]]:
    """(a column, its values that rule a row out, the cause)."""
    valid, games, decisions = (sheet.column(name) for name in ("valid", "game", "decision"))
    game, main = cell.game, main_decision(cell).name.lower()
    found = [] if valid is None else [(valid, {"false", "no", "0"}, "marked as not valid")]
    if games is not None and game in (names := sheet.distinct(games)):
        found.append((games, names - {game, ""}, "another game"))
    if decisions is not None and main in (names := sheet.distinct(decisions)):
        found.append((decisions, names - {main, ""}, "another decision"))
    return found


def _unused_conditions(sheet: Sheet, cell: Cell, settings: Settings) -> list[str]:
    if (stake := sheet.column("stake")) is not None and sheet.distinct(stake) - {str(settings.get("stake", 1)), ""}:
        raise UserError(
            f"{sheet.path} has other stakes than {settings.get('stake', 1)} in its `stake` column. "
            "Analyse each in a file of its own, with --set stake=N."
        )
    grouping = _GROUPING - set(telling_apart(bundled(cell.humans)))
    pooled = [name for i, name in enumerate(sheet.header) if name in grouping and len(sheet.distinct(i)) > 1]
    warning = f"Warning: rows that differ in {', '.join(pooled)} are pooled. Name a column `treatment` to split by it."
    return [warning] if pooled and "treatment" not in sheet.header else []


def _round(sheet: Sheet, row: int, cell: str, what: str = "round") -> int:
    try:
        number = sheet.number(row, cell)
    except Skip:
        raise Skip(f"no {what} number") from None
    if number != int(number) or not 0 <= number <= MOST_ROUNDS:
        raise Skip(f"the {what} is not a whole number up to {MOST_ROUNDS:,}")
    return int(number)


def _moves(sheet: Sheet, row: Row, columns: list[int], decision: Decision, seat: str, played: int) -> list[Move]:
    (number, cells), space, name = row, decision.space, decision.name
    if isinstance(space, Options):
        word = cells[columns[0]].lower()
        if word not in space.values:
            raise Skip("no value" if is_missing(word) else f"not {' or '.join(space.labels)}")
        return [Move(played, seat, word, name=name)]
    values = [sheet.number(number, cells[column]) for column in columns]
    if isinstance(space, Allocation):
        return [Move(played, seat, *bundle(values, sheet.header[columns[0]] == "x", space.total), name)]
    assert isinstance(space, Amount)
    if decision.items:
        if any(map(space.problem, values)):
            raise Skip(f"a rating is not from {space.low:g} to {space.high:g}")
        rated = enumerate(zip(decision.items, values, strict=True), 1)
        return [Move(index, seat, value, item, name) for index, (item, value) in rated]
    if not decision.varies and not space.low <= values[0] <= space.high:
        raise Skip(f"out of range, {space.low:g} to {space.high:g}")
    return [Move(played, seat, values[0], name=name)]


def _cell(catalog: Catalog, game: str, player: Player, number: int, name: str, group: _Group) -> Cell:
    cell = foreign_cell(catalog, game, player, group.settings, number)
    named = {"treatment": name} if name else {}
    cell = structs.replace(cell, target=len(group.subjects), baseline=1 if number > 1 else None, changes=group.changes)
    if "rounds" in cell.parameters and cell.continuation is None:
        if cell.declared.has("no-feedback"):
            rounds = Counter(len(moves) for moves in group.subjects.values()).most_common(1)[0][0]
        else:
            rounds = max(move.own_round for moves in group.subjects.values() for move in moves)
        cell.declared = structs.replace(declare(cell, {}, rounds), schedules={})
        cell.parameters, cell.conditions = (each | {"rounds": rounds} for each in (cell.parameters, cell.conditions))
    cell.conditions = cell.conditions | named
    return cell


def _fill(data: Dataset, cell: Cell, group: _Group) -> None:
    records, space = data.records(cell.number), main_decision(cell).space
    allocations = isinstance(space, Allocation)
    for subject, (name, moves) in enumerate(group.subjects.items(), 1):
        moves.sort(key=lambda move: move.round)
        enough = len(moves) > 1 if allocations else moves[0].round == 1
        records[subject] = Record(subject, "complete" if enough else "dropped", moves=moves)
        records[subject].accepted = len(records[subject].of(cell.seat))
        data.subject_names[cell.number, subject] = name
    whole = [record for record in records.values() if record.status == "complete"]
    where = f" in {cell.conditions['treatment']}" if cell.changes else ""
    if short := len(records) - len(whole):
        lack = "a single round, which is not enough data for CCEI" if allocations else "no choice in round 1"
        data.notes.append(f"Left out{where}: {count(short, 'subject')} with {lack}.")
    if isinstance(space, Allocation):
        data.notes += [f"{warning}{where}." for warning in score_bundles(whole, cell.seat, space)]
    # Another's outcome may need moves that a table lacks, and not say so.
    elif cell.rules_name in bundled_names() or len(cell.declared.decisions) == len(cell.players) == 1:
        score_all(whole, cell)
