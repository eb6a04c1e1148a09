"""A table in memory, whatever file it came from: its columns by name, and its rows as text."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from labconsole import files
from labconsole.errors import UserError, listed_briefly, nearest
from labconsole.sheets.numerals import Ambiguous, Notation
from labconsole.text import count, one_line

Row = tuple[int, list[str]]
"""A row's number in the file, and its cells."""
MOST_ROWS, MOST_CELLS = 1_000_000, 100_000_000
# What stands before `offer` in `player.offer`, `ultimatum.group.offer` or `session.config.offer`.
_SCOPE = re.compile(r"^(\w+\.)?(player|group|subsession|participant|session\.config)\.")
_UNIT = re.compile(r"_(\(|in_)?(usd|eur|gbp|dollars|euros|ecu|tokens)\)?$")  # The end of `endowment_(usd)`.
_SEPARATORS = re.compile(r"[\W_]+")  # In `Subject-ID ($)`, all but the letters.


@dataclass(frozen=True)
class Exclusion:
    """Rows that hold no observation, known by a cell. Naming its column in `--where` lifts it."""

    column: int
    applies: Callable[[str], bool]
    cause: str


@dataclass
class Sheet:
    path: Path
    titles: list[str]
    """The columns' names as written. Without a header, they are the columns' numbers."""
    rows: list[Row]
    notation: Notation = field(default_factory=Notation)
    captions: dict[int, str] = field(default_factory=dict)
    """A column's longer name: a survey's question, or a variable's label."""
    labels: dict[int, dict[str, str]] = field(default_factory=dict)
    """For a column of codes, what each stands for."""
    exclusions: list[Exclusion] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    skipped: dict[str, list[int]] = field(default_factory=lambda: defaultdict(list))
    """Rows, by cause."""

    def __post_init__(self) -> None:
        self.rename(self.titles)

    def rename(self, titles: list[str]) -> None:
        self.titles, self.header = titles, [normal_name(title) for title in titles]
        self._by_short_name, self._by_whole_name = defaultdict(list), defaultdict(list)
        for column, name in enumerate(self.header):
            self._by_short_name[short_name(name)].append(column)
            self._by_whole_name[squashed(name)].append(column)

    def column(self, name: str) -> int | None:
        return self._only(name, [index for index, each in enumerate(self.header) if each == name])

    def _only(self, name: str, found: list[int]) -> int | None:
        if len(found) > 1:
            places = listed_briefly([f"{index + 1} ({self.title(index)})" for index in found], 6)
            raise UserError(f"{self.path} has two columns named `{name}`, or more: {places}. Name one by its number.")
        return next(iter(found), None)

    def usual(self, names: Iterable[str]) -> list[int]:
        """The columns that have one of these names, however it is spelled, in the order of the names."""
        return [column for name in names for column in self._by_short_name.get(squashed(name), ())]

    def called(self, names: Iterable[str]) -> list[int]:
        """As `usual`, but `player.id` is not taken for `id`."""
        return [column for name in names for column in self._by_whole_name.get(squashed(name), ())]

    def find(self, typed: str) -> int | None:
        """By its number, its name, the end of its name or its caption."""
        if typed.isdecimal() and len(typed) < 10:
            return int(typed) - 1 if 1 <= int(typed) <= len(self.header) else None
        name = normal_name(typed)
        found = [index for index, each in enumerate(self.header) if each == name]
        found = found or [index for index, each in enumerate(self.header) if each.endswith(f".{name}")]
        found = found or [index for index, caption in self.captions.items() if normal_name(caption) == name]
        return self._only(one_line(typed, 40), found)

    def lacks(self, typed: str) -> UserError:
        numbered = typed.isdecimal() or all(map(str.isdecimal, self.titles))
        hint = f"Give a number from 1 to {len(self.titles)}." if numbered else nearest(typed, filter(None, self.titles))
        return UserError(f"{self.path} has no column `{one_line(typed, 40)}`. {one_line(hint, 600)}")

    def title(self, column: int) -> str:
        """As a message shows it, and a flag names it."""
        return one_line(self.titles[column], 60) or str(column + 1)

    def cells(self, column: int) -> Iterator[str]:
        return (cells[column] for _, cells in self.rows)

    def distinct(self, column: int) -> set[str]:
        return {cell.lower() for cell in set(self.cells(column))}

    def rewrite(self, column: int, change: Callable[[str], str]) -> None:
        changed = {cell: change(cell) for cell in set(self.cells(column))}
        for _, cells in self.rows:
            cells[column] = changed[cells[column]]

    def skip(self, rows: Sequence[Row], cause: str) -> None:
        if rows:
            self.skipped[cause] += [number for number, _ in rows]
            gone = set(map(id, rows))
            self.rows = [row for row in self.rows if id(row) not in gone]

    def skipped_notes(self) -> list[str]:
        notes = []
        for cause, rows in self.skipped.items():
            places = sorted(set(rows))  # A wide table's row holds several rounds.
            shown = f"{'row' if len(places) == 1 else 'rows'} {listed_briefly(places, 8)}"
            notes.append(f"Skipped {count(len(rows), 'row')} ({cause}): {shown}.")
        return notes

    def learn_decimal_mark(self, columns: Iterable[int]) -> None:
        self.notation.learn(cell for column in columns for cell in set(self.cells(column)))

    def number(self, row: int, cell: str) -> float:
        try:
            return self.notation.read(cell)
        except Ambiguous as word:
            raise UserError(
                f"{self.path}, row {row}: '{word}' could have a decimal mark or a thousands separator. "
                "Write it without separators, and with more or fewer than three decimals."
            ) from None


def normal_name(title: str) -> str:
    """` Partner Value ($)` is `partner_value`."""
    bare = title.strip()[:200].strip("\ufeff\u200b\"'#").strip().removesuffix("($)")
    return "_".join(bare.lower().replace("-", " ").split())


def squashed(name: str) -> str:
    return _SEPARATORS.sub("", name.lower())


def short_name(name: str) -> str:
    return squashed(_UNIT.sub("", _SCOPE.sub("", name)))


def gathered(path: Path, rows: Iterable[Row]) -> list[Row]:
    """Within the limits. Cells of the same text share one string, which is most of the memory saved."""
    shared: dict[str, str] = {}
    kept: list[Row] = []
    cells_seen = characters = 0
    for number, cells in rows:
        cells_seen += len(cells)
        characters += sum(map(len, cells))
        if len(kept) >= MOST_ROWS:
            raise files.too_large(path, "has too many rows", f"{MOST_ROWS:,}")
        if cells_seen > MOST_CELLS:
            raise files.too_large(path, "has too many cells", f"{MOST_CELLS:,}")
        if characters > files.MOST_BYTES:
            raise files.too_large(path, "unpacks to too much text", f"{files.MOST_BYTES / 1e6:,.0f} MB")
        if any(cells):
            kept.append((number, list(map(shared.setdefault, cells, cells))))
    return kept
