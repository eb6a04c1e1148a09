"""The rows of the product's own export, by column name and by cell."""

from collections import Counter, defaultdict

from labconsole.errors import UserError, listed_briefly
from labconsole.exchange.rows import VALUE_TEXT
from labconsole.exchange.tables.filtering import keep_where, refuse_unknown_validity
from labconsole.exchange.tables.selection import Selection
from labconsole.sheets.sheet import Sheet, normal_name
from labconsole.text import count, one_line


class Fields:
    """A view of one row. A dict for each would take several times the file's size."""

    __slots__ = ("_cells", "_places")

    def __init__(self, places: dict[str, int], cells: list[str]) -> None:
        self._places, self._cells = places, cells

    def __getitem__(self, name: str) -> str:
        return self._cells[self._places[name]]

    def __setitem__(self, name: str, text: str) -> None:
        self._cells[self._places[name]] = text

    def __contains__(self, name: str) -> bool:
        return name in self._places

    def get(self, name: str, default: str = "") -> str:
        return self._cells[self._places[name]] if name in self._places else default

    @property
    def choice(self) -> str:
        """Stata's `value` holds only numbers."""
        return self.get(VALUE_TEXT) or self["value"]


def rows_by_cell(sheet: Sheet, game: str, selection: Selection) -> dict[tuple[str, str], list[tuple[int, Fields]]]:
    """By run and cell."""
    if any(list(map(normal_name, names)) != [role] for role, names in selection.columns.items()):
        raise UserError(f"{sheet.path} is labconsole's own export, whose columns are known. Leave out --column.")
    places = {name: index for index, name in enumerate(sheet.header)}
    sheet.notes.append("Columns used: those of labconsole's own export.")
    total, games = len(sheet.rows), sorted(one_line(name, 40) for name in set(sheet.cells(places["game"])))
    sheet.rows = [row for row in sheet.rows if row[1][places["game"]] == game]
    if not sheet.rows:
        raise UserError(f"{sheet.path} has no rows of {game}. It has: {listed_briefly(games, 30) or 'none'}.")
    if others := total - len(sheet.rows):
        sheet.notes.append(f"Left out {count(others, 'row')} of other games.")
    if selection.where:
        _keep_where(sheet, places, selection)
    refuse_unknown_validity(sheet, places["valid"], "Export the run again.")
    groups = defaultdict(list)
    for number, cells in sheet.rows:
        groups[cells[places["run"]], cells[places["cell"]]].append((number, Fields(places, cells)))
    return groups


def _keep_where(sheet: Sheet, places: dict[str, int], selection: Selection) -> None:
    def rows_of_subjects() -> Counter[tuple[str, ...]]:
        return Counter(zip(*(sheet.cells(places[name]) for name in ("run", "cell", "subject")), strict=True))

    before = rows_of_subjects()
    keep_where(sheet, selection, {})
    if any(rows < before[subject] for subject, rows in rows_of_subjects().items()):
        sheet.notes.append(
            "Warning: --where keeps only some of a subject's rows, so the results and the count of invalid replies "
            "cover only those, and payoffs are left out. To compare one round, use --outcome round:N."
        )
        if "total_payoff" in places:
            sheet.rewrite(places["total_payoff"], lambda total: "")
