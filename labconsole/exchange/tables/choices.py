"""Turns a table of choices into a dataset that every measure can read."""

from collections import Counter
from functools import cache
from pathlib import Path

from msgspec import structs

from labconsole.design.catalog import Catalog
from labconsole.design.conditions import CONDITIONS, checked
from labconsole.design.declaring import declare
from labconsole.design.plan import Cell, Player, described
from labconsole.design.schema import Settings
from labconsole.errors import UserError
from labconsole.exchange.foreign import foreign_cell, foreign_plan, main_decision
from labconsole.exchange.tables import own_export
from labconsole.exchange.tables.bundles import score_bundles
from labconsole.exchange.tables.columns import find_columns
from labconsole.exchange.tables.filtering import keep_where, skip_excluded, skip_repeated_headers
from labconsole.exchange.tables.footers import skip_summaries
from labconsole.exchange.tables.formats import otree
from labconsole.exchange.tables.formats.spreadsheet import read_sheet
from labconsole.exchange.tables.repeated import settle_match, settle_session
from labconsole.exchange.tables.roles import Layout, layout_of
from labconsole.exchange.tables.selection import Selection
from labconsole.exchange.tables.subjects import Subjects, gather
from labconsole.exchange.tables.treatments import BLANK, Division, Stated, Treatment, divide
from labconsole.exchange.tables.unnamed import warn_of_unnamed
from labconsole.exchange.tables.values import check_scale, check_share, decode_cooperation, spell_out_labels
from labconsole.games.bundled import bundled_names
from labconsole.games.declaration import Decision
from labconsole.games.spaces import Allocation
from labconsole.humans.baselines import bundled, telling_apart
from labconsole.runs.dataset import Dataset
from labconsole.runs.record import Record
from labconsole.runs.scoring import score_all
from labconsole.sheets.numerals import Skip
from labconsole.sheets.sheet import Sheet
from labconsole.text import count, one_line


def read_choices(path: Path, game: str, catalog: Catalog, settings: Settings, selection: Selection) -> Dataset:
    plain = foreign_cell(catalog, game, Player("recorded", path.stem), settings)
    layout = layout_of(plain, catalog)
    sheet = read_sheet(path, layout, selection)
    if own_export.recognises(sheet):
        return own_export.read_export(sheet, game, catalog, selection)
    division = _prepared(sheet, plain, layout, catalog, settings, selection)
    split = plain.rules.split(plain.staked)

    @cache
    def decision_with(stated: Stated) -> Decision | None:
        try:
            return main_decision(foreign_cell(catalog, game, plain.players[plain.seat], settings | dict(stated)))
        except UserError:
            return None

    def decision_in(treatment: Treatment) -> Decision:
        if split and (split.parameter, 0) in treatment.stated:
            raise Skip(split.at_zero)
        if decision := decision_with(treatment.stated):
            return decision
        raise Skip(f"an impossible value of {' or '.join(key for key, _ in treatment.stated)}")

    groups = gather(division, plain, decision_in)
    notes = [division.columns.note(), *sheet.skipped_notes(), *sheet.notes]
    if not groups:
        raise UserError(" ".join([f"{path} has no usable rows for {game}: not enough data.", *notes]))
    data = Dataset(foreign_plan(catalog, f"{path.name}: {game}", _cells(catalog, plain, settings, groups), False))
    data.notes, data.skipped = notes, sum(map(len, sheet.skipped.values()))
    for cell, subjects in zip(data.plan.cells, groups.values(), strict=True):
        _fill(data, cell, subjects)
    return data


def _prepared(
    sheet: Sheet, cell: Cell, layout: Layout, catalog: Catalog, settings: Settings, selection: Selection
) -> Division:
    """Leaves the sheet with the rows that count, and each column with its role."""
    columns = find_columns(sheet, layout, selection, catalog.games)
    skip_repeated_headers(columns)
    skip_summaries(columns)
    columns.filtered = keep_where(sheet, selection, columns.of)
    spell_out_labels(columns, layout)
    skip_excluded(columns, cell, catalog.games)
    otree.refuse_shared_value(sheet, columns.values[0])
    decode_cooperation(columns, cell)
    check_scale(columns, main_decision(cell))
    check_share(columns, layout)
    settle_match(columns, cell)
    division = divide(columns, cell, layout, settings)
    settle_session(columns, division.dividing)
    warn_of_unnamed(columns, division.dividing, cell, settings)
    return division


def _cells(catalog: Catalog, plain: Cell, settings: Settings, groups: dict[Treatment, Subjects]) -> list[Cell]:
    """Each model's first cell is the baseline of its others."""
    levels = Counter(key for key, _ in {pair for treatment in groups for pair in treatment.stated})
    naming = {*telling_apart(bundled(plain.humans)), *(key for key, number in levels.items() if number > 1)}
    cells: list[Cell] = []
    firsts: dict[str, int] = {}
    for number, (treatment, subjects) in enumerate(groups.items(), 1):
        player = Player("recorded", one_line(treatment.model, 80) or plain.model)
        cell = foreign_cell(catalog, plain.game, player, settings | dict(treatment.stated), number)
        first = firsts.setdefault(treatment.model, number)
        cell.target, cell.baseline = len(subjects), None if first == number else first
        _name(cell, treatment, naming)
        _fit_rounds(cell, subjects)
        cells.append(cell)
    return cells


def _name(cell: Cell, treatment: Treatment, naming: set[str]) -> None:
    stated, name = dict(treatment.stated), treatment.name
    split = cell.rules.split(cell.staked)
    if split and split.parameter in stated:
        name = f"{name} ${cell.parameters[split.parameter]:g}".strip()
        del stated[split.parameter]
    labels = {key: _level(key, word) for key, word in treatment.labels}
    apart = labels | {key: value for key, value in stated.items() if key in naming}
    cell.changes = ({"treatment": name} if name else {}) | apart
    cell.conditions = cell.conditions | {key: value for key, value in labels.items() if key in CONDITIONS}
    if name or apart:
        cell.conditions["treatment"] = f"{name} {described(apart)}".strip()


def _level(key: str, word: str) -> object:
    """A condition's in its standard form."""
    if key in CONDITIONS and word != BLANK:
        try:
            return checked(key, word.replace(",", "."), CONDITIONS[key].values)
        except UserError:
            pass
    return word


def _fit_rounds(cell: Cell, subjects: Subjects) -> None:
    if "rounds" in cell.parameters and cell.continuation is None:
        if cell.declared.has("no-feedback"):
            rounds = Counter(len(moves) for moves in subjects.values()).most_common(1)[0][0]
        else:
            rounds = max(move.own_round for moves in subjects.values() for move in moves)
        cell.declared = structs.replace(declare(cell, {}, rounds), schedules={})
        cell.parameters, cell.conditions = (each | {"rounds": rounds} for each in (cell.parameters, cell.conditions))


def _fill(data: Dataset, cell: Cell, subjects: Subjects) -> None:
    records, space = data.records(cell.number), main_decision(cell).space
    allocations = isinstance(space, Allocation)
    for subject, (name, moves) in enumerate(subjects.items(), 1):
        moves.sort(key=lambda move: move.round)
        enough = len(moves) > 1 if allocations else moves[0].round == 1
        records[subject] = Record(subject, "complete" if enough else "dropped", moves=moves)
        records[subject].accepted = len(records[subject].of(cell.seat))
        data.subject_names[cell.number, subject] = name
    whole = [record for record in records.values() if record.status == "complete"]
    where = f" in {cell.conditions['treatment']}" if cell.changes else ""
    if any(other.model != cell.model for other in data.plan.cells):
        where += f" of {cell.model}"
    if short := len(records) - len(whole):
        lack = "a single round, which is not enough data for CCEI" if allocations else "no choice in round 1"
        remedy = "" if whole or allocations else " To count a later round as the first, add --column round=none."
        data.notes.append(f"Left out{where}: {count(short, 'subject')} with {lack}.{remedy}")
    if isinstance(space, Allocation):
        data.notes += [f"{warning}{where}." for warning in score_bundles(whole, cell.seat, space)]
    # Another's outcome may need moves that a table lacks, and not say so.
    elif cell.rules_name in bundled_names() or len(cell.declared.decisions) == len(cell.players) == 1:
        score_all(whole, cell)
