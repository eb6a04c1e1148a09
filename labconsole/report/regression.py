"""A regression on the decisions that a run's statistics use, over the columns of its export."""

import itertools
import re
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from typing import TYPE_CHECKING, Any

from labconsole.errors import UserError, listed_briefly, nearest
from labconsole.exchange import rows
from labconsole.exchange.exports import frame
from labconsole.games.spaces import Allocation, Options
from labconsole.runs.run import Run
from labconsole.sheets.numerals import comparable
from labconsole.stats.regression import Fit, Formula, least_squares, parse_formula
from labconsole.text import count, fixed, listed, one_line, p_value
from labconsole.views.table import Table

if TYPE_CHECKING:
    import pandas as pd

_UNSET = "default"
_CODING = re.compile(r"C\((\w+), Treatment\([^)]*\)\)")  # C(frame, Treatment("neutral")), which the title has already


@dataclass(frozen=True)
class Regression:
    formula: str
    fit: Fit
    unit: str
    notes: list[str]

    def as_json(self) -> dict[str, Any]:
        return {"formula": self.formula, "unit": self.unit, **asdict(self.fit), "notes": self.notes}

    def table(self) -> Table:
        digits = 4 if max(abs(term.estimate) for term in self.fit.terms.values()) < 1000 else 2
        lines = []
        for name, term in self.fit.terms.items():
            estimate, se, low, high = (fixed(each, digits) for each in (term.estimate, term.se, term.low, term.high))
            lines.append([_CODING.sub(r"\1", name), estimate, se, f"{low}, {high}", p_value(term.p)])
        about = (
            f"Least squares on {count(self.fit.n, 'decision')}; R² = {fixed(self.fit.r_squared, 3)}. "
            f"Errors are clustered by {self.unit} ({self.fit.clusters:,})."
        )
        return Table(self.formula, ["term", "estimate", "SE", "95% interval", "p"], lines, [about, *self.notes])


def parse_where(assignments: Sequence[str]) -> dict[str, list[str]]:
    where: dict[str, list[str]] = {}
    for assignment in assignments:
        name, _, values = (part.strip() for part in assignment.partition("="))
        if not name or not values:
            raise UserError(f"'{one_line(assignment, 60)}' is not NAME=VALUE. Write it like round=1, or round=1,2.")
        where.setdefault(name, []).extend(value.strip() for value in values.split(","))
    return where


def regress(run: Run, text: str, where: Mapping[str, list[str]] | None = None) -> Regression:
    """`where` keeps the rows that have one of the values in each of its columns."""
    where, names = where or {}, rows.columns(run)
    formula = parse_formula(text, names)
    for name in where:
        if name not in names:
            raise UserError(f"There is no column `{one_line(name, 40)}`. {nearest(name, names)}")
    notes: list[str] = []
    table = _kept(frame(run), where)
    if "twin" not in (*formula.columns, *where):
        table = _without_twins(run, table, notes)
    table = _one_decision(run, table, formula, notes)
    used = _complete(_typed(run, table, formula, notes), notes)
    if constant := [name for name in formula.columns[1:] if used[name].nunique() == 1]:
        value = one_line(str(used[constant[0]].iloc[0]), 40)
        raise UserError(f"`{constant[0]}` is always {value} in these decisions. Take it out of the formula.")
    unit, clusters = _units(run, table.loc[used.index])
    fit = least_squares(used, formula, clusters)
    return Regression(" ".join(text.split()), fit, unit, notes + _cautions(run, table, formula, fit))


def _kept(table: "pd.DataFrame", where: Mapping[str, list[str]]) -> "pd.DataFrame":
    """What a fork copied from its parent is one decision, however many branches repeat it."""
    table = table[table.counted.astype(bool) & ~table.inherited.astype(bool)]
    if table.empty:
        raise UserError("No subject of this run has finished, so there are no decisions to regress.")
    for name, values in where.items():
        held = table[name].map(lambda value: comparable(str(value)))
        wanted = held.isin([comparable(value) for value in values])
        if not wanted.any():
            raise UserError(
                f"No decision has {name}={listed(values)}. It has {listed_briefly(list(held.unique()), 12)}."
            )
        table = table[wanted]
    return table


def _without_twins(run: Run, table: "pd.DataFrame", notes: list[str]) -> "pd.DataFrame":
    """A twin has other payoffs, and only the baseline has one, so pooling it would shift every term."""
    twins = table.cell.isin([cell.number for cell in run.plan.cells if cell.is_twin])
    if twins.all() or not twins.any():
        return table
    left_out = count(int(twins.sum()), "decision")
    notes.append(f"Left out: {left_out} in the twin. To use them, put `twin` in the formula.")
    return table[~twins]


def _one_decision(run: Run, table: "pd.DataFrame", formula: Formula, notes: list[str]) -> "pd.DataFrame":
    """A contribution and a punishment are both in `value`, and their mean would be of nothing."""
    if table.game.nunique() > 1 and "game" not in formula.columns:
        raise UserError(
            f"This run has {listed(table.game.unique())}. Keep one, as in --where game={table.game.iloc[0]}, "
            "or put `game` in the formula."
        )
    if "decision" in formula.columns or (table.groupby("game").decision.nunique() == 1).all():
        return table
    if {"seat", "condition_seat"} & set(formula.columns) and (table.groupby("seat").decision.nunique() == 1).all():
        return table
    main = table.groupby("game").decision.transform("first")
    others = table.decision[table.decision != main].unique()
    notes.append(f"These are the decisions `{listed(main)}`. For {listed(others)}, add --where decision={others[0]}.")
    return table[table.decision == main]


def _typed(run: Run, table: "pd.DataFrame", formula: Formula, notes: list[str]) -> "pd.DataFrame":
    import pandas as pd

    settings = {key for cell in run.plan.cells for key in cell.conditions}
    typed = {}
    for name in formula.columns:
        column = table[name].astype(object)
        if name == "value":
            column = _coded(run, table, notes)
        elif name in settings and column.isna().any():  # A setting that was not sent is a level, and not missing.
            column = column.map(lambda value: _UNSET if pd.isna(value) else comparable(str(value)))
        present = column.dropna()
        if name != formula.outcome and len(present) and all(isinstance(value, bool) for value in present):
            typed[name] = column.map(str, na_action="ignore").astype(object)
        elif all(isinstance(value, int | float) for value in present):
            typed[name] = pd.to_numeric(column.map(float, na_action="ignore"))
        elif name == formula.outcome:
            raise UserError(f"`{name}` is not a number, so it cannot stand before the ~. Try `value`.")
        else:
            typed[name] = column.map(str, na_action="ignore").astype(object)
    return pd.DataFrame(typed)


def _coded(run: Run, table: "pd.DataFrame", notes: list[str]) -> "pd.Series":
    """As the statistics code it: the first option is 1, and an allocation is its first part."""
    import pandas as pd

    values = []
    spaces: dict[tuple[str, str], object] = {}
    for number, game, name, value in zip(table.cell, table.game, table.decision, table.value, strict=True):
        decision = run.plan.cell(number).declared.decision(name)
        space = spaces[game, name] = decision.space if decision else None
        if isinstance(space, Options):
            value = float(value == space.values[0])
        elif isinstance(space, Allocation):
            value = value[0]
        values.append(value)
    _refuse_options_with_amounts(spaces)
    for (game, name), coded in spaces.items():
        where = f", for `{name}` in {game}" if len(spaces) > 1 else ""
        if isinstance(coded, Options):
            notes.append(f"`value` is 1 for {coded.labels[0]}, and otherwise 0{where}.")
        elif isinstance(coded, Allocation):
            notes.append(f"`value` is `points_a`{where}.")
    return pd.Series(values, table.index, dtype=object)


def _refuse_options_with_amounts(spaces: Mapping[tuple[str, str], object]) -> None:
    options = [decision for decision, space in spaces.items() if isinstance(space, Options)]
    amounts = [decision for decision in spaces if decision not in options]
    if options and amounts:
        (game, name), (other_game, other_name) = options[0], amounts[0]
        keep = f"decision={other_name}" if game == other_game else f"game={other_game}"
        raise UserError(
            f"`value` is a choice among options for `{name}` in {game}, and an amount for `{other_name}` in "
            f"{other_game}. They cannot share a regression. Keep one kind, as in --where {keep}."
        )


def _complete(table: "pd.DataFrame", notes: list[str]) -> "pd.DataFrame":
    lacking = [name for name in table if table[name].isna().any()]
    kept = table.dropna()
    if kept.empty:
        raise UserError(f"`{listed(lacking)}` is empty in every decision of this run. Take it out of the formula.")
    if lacking:
        notes.append(f"Left out: {count(len(table) - len(kept), 'decision')} with no {listed(lacking)}.")
    whole = {name: int for name in kept if kept[name].dtype == float and (kept[name] % 1 == 0).all()}
    return kept.astype(whole)


def _units(run: Run, table: "pd.DataFrame") -> tuple[str, "pd.Series"]:
    if rows.PERSONA_ROW in table and not run.plan.fork:
        return "persona", table[rows.PERSONA_ROW]
    by_match = any(len(cell.subject_seats) > 1 for cell in run.plan.cells)
    return "match" if by_match else "subject", table.cell.astype(str) + " " + table.subject.astype(str)


def _crossed(table: "pd.DataFrame", one: str, other: str) -> bool:
    pairs = table[[one, other]].drop_duplicates()
    return len(pairs) == pairs[one].nunique(dropna=False) * pairs[other].nunique(dropna=False)


def _cautions(run: Run, table: "pd.DataFrame", formula: Formula, fit: Fit) -> list[str]:
    said = []
    first = run.plan.cell(table.cell.min())
    for name in formula.columns[1:]:
        usual = str(first.settings.get(name))
        if any(re.fullmatch(rf"(C\()?{name}\)?\[T\.{re.escape(usual)}\]", term) for term in fit.terms):
            said.append(
                f"The terms of `{name}` are not measured from the report's baseline. For that, write "
                f'C({name}, Treatment("{usual}")).'
            )
    if not said and any("[T." in term for term in fit.terms):
        said.append('[T.x] is level x against the one that has no row. C(column, Treatment("level")) chooses that one.')
    cells = [run.plan.cell(number) for number in table.cell.unique()]
    pooled = [key for key in ("model", *dict.fromkeys(key for cell in cells for key in cell.changes)) if key in table]
    if pooled := [key for key in pooled if key not in formula.columns and table[key].nunique(dropna=False) > 1]:
        said.append(f"The decisions are pooled over {listed(pooled)}.")
    varied = [name for name in formula.columns[1:] if any(name in cell.changes for cell in cells)]
    for key, name in itertools.product(pooled, varied):
        if not _crossed(table, key, name):
            said.append(
                f"Warning: not every {key} occurs with every {name}, so the terms of `{name}` also carry the effect "
                f"of {key}. Put `{key}` in the formula, or keep one with --where."
            )
    if formula.outcome == "value" and any(cell.stake != 1 for cell in cells):
        said.append("`value` is as it was played. `rescaled_value` is divided by the stake.")
    if simulated := [cell.model for cell in cells if cell.kind == "simulated"]:
        said.append(f"Simulated, and not a language model: {listed(simulated)}.")
    if run.analysis.passed_only:
        said.append("Subjects who got a comprehension question wrong are left out.")
    if run.status != "complete":
        said.append(f"Warning: the run is {run.status}, so these numbers are provisional.")
    if fit.clusters < 30:
        said.append(f"Warning: with only {fit.clusters} clusters, the errors may be too small.")
    return said
