"""Several runs as one dataset. No cells are pooled, and a subject that two runs hold is kept once."""

import copy
from collections import defaultdict
from collections.abc import Sequence

from msgspec import structs

from labconsole.design.plan import Cell, Plan
from labconsole.results.reach import differing
from labconsole.runs.dataset import Dataset
from labconsole.runs.events import Answer, Event, Prompt
from labconsole.runs.run import Run
from labconsole.runs.usage import Usage
from labconsole.text import count, listed


class SideBySide(Dataset):
    def __init__(self, runs: list[Run]) -> None:
        self.runs = runs
        kept, notes = _without_repeats(runs)
        by_run = _renumbered(runs, kept)
        self._baselines = {cell.number for own in by_run for cell in own.values() if not cell.baseline}
        unlike = _relate(runs, by_run)
        cells = [cell for own in by_run for cell in own.values()]
        titles = listed(run.plan.title for run in runs)
        super().__init__(Plan(title=titles, seed=runs[0].plan.seed, cells=cells, games={}))
        self._sources = {
            cell.number: (run, former) for run, own in zip(runs, by_run, strict=True) for former, cell in own.items()
        }
        for number, (run, former) in self._sources.items():
            self._records[number] = {subject: run.records(former)[subject] for subject in kept[run.id, former]}
        self._plans = {run.id: structs.replace(run.plan, cells=cells) for run in runs}
        for run in runs:
            for model, usage in run.usage.items():
                self.usage.setdefault(model, Usage()).add(usage)
        self.about = [*filter(None, map(_whose, runs, by_run)), *notes]
        """Which run each cell is from, and what was left out."""
        if unlike:
            self.about.append(f"The runs differ in their wording or personas, in {listed(unlike)}.")
        self.notes = self.about + [f"Run {run.id}: {note}" for run in runs for note in run.notes]
        if unfinished := [run for run in runs if run.status != "complete"]:
            self.status, self.reason = unfinished[0].status, f"Run {unfinished[0].id} is not complete."

    def for_cell(self, cell: Cell) -> Dataset:
        """Each cell is read by its own run's plan, which knows its games, its models and whether it is a fork."""
        own = copy.copy(self)
        own.plan = self._plans[cell.run]
        return own

    def is_baseline(self, cell: Cell) -> bool:
        """In its own run, though here it may be compared with an earlier run's."""
        return cell.number in self._baselines

    def events(self, cell: int, subject: int) -> list[Event]:
        run, former = self._sources[cell]
        return run.events(former, subject)


def together(runs: Sequence[Run]) -> Dataset:
    distinct = list({run.id: run for run in runs}.values())
    return distinct[0] if len(distinct) == 1 else SideBySide(distinct)


def runs_in(data: Dataset) -> list[Run]:
    if isinstance(data, SideBySide):
        return data.runs
    return [data] if isinstance(data, Run) else []


def _whose(run: Run, cells: dict[int, Cell]) -> str:
    numbers = [cell.number for cell in cells.values()]
    if not numbers:
        return ""
    which = f"Cell {numbers[0]} is" if len(numbers) == 1 else f"Cells {numbers[0]} to {numbers[-1]} are"
    has = ["a persona file"] if run.plan.has_persona_file else []
    has += ["wording of its own"] if run.plan.reworded else []
    return f"{which} from run {run.id} ({run.plan.title}){f', which has {listed(has)}' if has else ''}."


def _exchanged(run: Run, cell: Cell, subject: int) -> list[object]:
    """What it was really sent, and what it answered."""
    events = run.events(cell.number, subject)
    sent = sorted((e.step, e.seat, e.system or "", e.text) for e in events if isinstance(e, Prompt))
    answers = sorted((e.step, e.seat, e.text) for e in events if isinstance(e, Answer) and not e.problem)
    return [*sent, *answers]


def _without_repeats(runs: list[Run]) -> tuple[dict[tuple[int, int], list[int]], list[str]]:
    """The subjects to keep, by run and cell. Of two copies of a cell, the larger stays whole."""
    kept = {(run.id, cell.number): sorted(run.records(cell.number)) for run in runs for cell in run.plan.cells}
    alike: dict[tuple[object, ...], list[tuple[Run, Cell]]] = defaultdict(list)
    for run in runs:
        for cell in run.plan.cells:
            alike[run.plan.seed, cell.key, cell.model, cell.game].append((run, cell))
    repeated: dict[tuple[int, int], int] = defaultdict(int)
    same_seeds: dict[tuple[int, int], None] = {}
    for group in alike.values():
        group.sort(key=lambda each: -len(kept[each[0].id, each[1].number]))
        for index, (run, cell) in enumerate(group):
            for first, original in (each for each in group[:index] if each[0] is not run):
                own = kept[run.id, cell.number]
                shared = set(own) & set(kept[first.id, original.number])
                if _are_copies((run, cell), (first, original), shared):
                    kept[run.id, cell.number] = [subject for subject in own if subject not in shared]
                    repeated[run.id, first.id] += len(shared)
                elif shared and cell.kind == "model" and run.plan.origin != "import":
                    same_seeds[run.id, first.id] = None
    notes = [
        f"Run {run} repeats {count(subjects, 'subject')} of run {first}, with the same seeds and replies. "
        f"They count once, in run {first}."
        for (run, first), subjects in repeated.items()
    ]
    notes += [
        f"Warning: runs {first} and {run} have the same seed, so their subjects may not be independent."
        for run, first in same_seeds
    ]
    return kept, notes


def _are_copies(one: tuple[Run, Cell], other: tuple[Run, Cell], subjects: set[int]) -> bool:
    """Whole cells are judged, since dropping only the subjects who answered alike would select on the outcome."""
    ended = [s for s in subjects if all(run.records(cell.number)[s].status == "complete" for run, cell in (one, other))]
    return bool(ended) and all(_exchanged(*one, s) == _exchanged(*other, s) for s in ended)


def _renumbered(runs: list[Run], kept: dict[tuple[int, int], list[int]]) -> list[dict[int, Cell]]:
    """Copies of each run's cells, by their former numbers. One whose subjects are all repeats is left out."""
    by_run, total = [], 0
    for run in runs:
        own = {}
        for cell in run.plan.cells:
            if kept[run.id, cell.number] or not run.records(cell.number):
                total += 1
                own[cell.number] = structs.replace(cell, number=total, run=run.id)
        by_run.append(own)
    stand_ins = {(run.plan.seed, c.key): c for run, own in zip(runs, by_run, strict=True) for c in own.values()}
    for run, own in zip(runs, by_run, strict=True):
        for cell in (cell for cell in own.values() if cell.baseline):
            former = run.plan.cell(cell.baseline or 0)
            baseline = own.get(former.number) or stand_ins.get((run.plan.seed, former.key))
            cell.baseline = baseline.number if baseline else None
    return by_run


def _relate(runs: list[Run], by_run: list[dict[int, Cell]]) -> list[str]:
    """Names each cell by what its run held fixed and another did not, or else by its run.

    Returns the games that the runs told differently."""
    unlike = []
    plans = {run.id: run.plan for run in runs}
    families: dict[tuple[str, str], list[Cell]] = defaultdict(list)
    for cell in (cell for own in by_run for cell in own.values()):
        if plans[cell.run].fork or plans[cell.run].origin == "class":
            cell.changes = cell.changes | {"run": cell.run}
        else:
            families[cell.game, cell.seat].append(cell)
    for family in families.values():
        roots = [cell for cell in family if not cell.baseline]
        by_model = {cell.model: [each for each in family if each.model == cell.model] for cell in roots}
        fixed = dict.fromkeys(key for cell in roots for key in (*cell.changes, *_unlike(cell, roots)))
        for cell in family:
            cell.changes = cell.changes | {key: cell.settings[key] for key in fixed if key in cell.settings}
        if told_differently := _told_differently(family, plans):
            unlike.append(family[0].game)
        for cells in by_model.values():
            if told_differently or len(set(map(_variant, cells))) < len(cells):
                for cell in cells:
                    cell.changes = cell.changes | {"run": cell.run}
            first, *later = (cell for cell in cells if not cell.baseline)
            for cell in (cell for cell in later if cell.run != first.run):
                cell.baseline = first.number
    return unlike


def _unlike(root: Cell, roots: list[Cell]) -> list[str]:
    first = next(each for each in roots if each.model == root.model)
    return [key for key in differing(first, root) if key not in (*root.implied, *first.implied)]


def _variant(cell: Cell) -> frozenset[str]:
    return frozenset(map(repr, cell.changes.items()))


def _told_differently(cells: list[Cell], plans: dict[int, Plan]) -> bool:
    """In a way that the cells' names do not show."""
    told: dict[frozenset[str], set[bytes]] = defaultdict(set)
    for cell in cells:
        told[_variant(cell)].add(plans[cell.run].told(cell))
    before_levels = {plans[cell.run].told(structs.replace(cell, wording={})) for cell in cells}
    return len(before_levels) > 1 or any(len(each) > 1 for each in told.values())
