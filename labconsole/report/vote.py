"""The match that a class played by vote, as a slide."""

from labconsole.errors import UserError
from labconsole.results.cell import CellResult
from labconsole.results.scoreboard import your_cell
from labconsole.runs.database import Database
from labconsole.runs.record import Record
from labconsole.runs.run import Run
from labconsole.text import cents
from labconsole.views.bar_charts import Bar
from labconsole.views.ink import ink_of
from labconsole.views.match_panels import rounds_table, totals_of
from labconsole.views.scene import Scene
from labconsole.views.slides.general import CLASS
from labconsole.views.slides.slide import Bars, Slide

TITLE = "The class's vote"
NOT_BEGUN = Slide("Match", TITLE, "No round has been played.")
_MOST_ROUNDS = 8
_NOTE = "The teacher made the class's moves. They add nothing to anyone's own earnings."


def vote_slide(database: Database, match_run: int) -> Slide | None:
    """Of the rounds that were settled, since the model's next move may be sealed."""
    try:
        run = Run(database, match_run)
    except UserError:  # It has been removed.
        return None
    cell = your_cell(run)
    whole = run.record(cell.number, 1) if cell else None
    if cell is None or whole is None or not whole.paid:
        return None
    settled = [move for move in whole.moves if move.round <= whole.paid[-1].round]
    record = Record(1, status=whole.status, moves=settled, paid=whole.paid)
    scene = Scene(CellResult(run, cell, records=[]), record, you=cell.your_seat, you_are=CLASS)
    totals, table = totals_of(scene, record), rounds_table(scene)
    most = max([0.01, *(total for _, total in totals)])
    shape = Bars([("", [Bar(name, total / most, cents(total), ink_of(name)) for name, total in totals])])
    lines = [f"Round {row[0]}: {_in_words(table.columns[1:], row[1:])}." for row in table.rows] if table else []
    lead = table.title if table else "This is what each side earned."
    title = run.plan.games[cell.game].title
    return Slide("Match", title, lead, shape if totals else None, lines[-_MOST_ROUNDS:], _NOTE)


def _in_words(columns: list[str], cells: list[str]) -> str:
    return ", ".join(f"{column} {cell}" for column, cell in zip(columns, cells, strict=True) if column != "earns")
