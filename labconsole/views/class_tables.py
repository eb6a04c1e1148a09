"""Tables about a class's activities."""

from labconsole.results.activities import activities, sides
from labconsole.results.blind import guesses
from labconsole.results.cell import CellResult
from labconsole.text import p_value, percent
from labconsole.views.table import Table


def class_activities(results: list[CellResult]) -> list[Table]:
    """What each reveal showed."""
    rows = []
    for activity, cells in activities(results).items():
        measure, found = cells[0].measure, guesses(cells)
        means = [f"{measure.show(sample.mean)} ({sample.n})" if sample.n else "–" for sample in sides(cells)]
        rows.append([activity, cells[0].cell.game, *means, f"{found.right}/{found.n}" if found else "–"])
    columns = ["activity", "game", "class (n)", "model (n)", "guessed right"]
    simulated = any(player.label.startswith("sim:") for r in results for player in r.cell.players.values())
    measured = dict.fromkeys(
        f"{cells[0].cell.game}: {cells[0].measure.label}" for cells in activities(results).values()
    )
    notes = [f"Means are of {'; '.join(measured)}."]
    if simulated:
        notes.append("The model is simulated, and not a language model.")
    return [Table("Activities", columns, rows, notes)] if rows else []


def blind_match(results: list[CellResult]) -> list[Table]:
    found = guesses(results)
    if found is None:
        return []
    tallies = {f"had a {kind}": tally for kind, tally in found.by_partner.items()} | {"all": (found.right, found.n)}
    rows = [[label, f"{right}/{n}", percent(right / n if n else None)] for label, (right, n) in tallies.items()]
    return [
        Table(
            "Blind match",
            ["students", "right", "accuracy"],
            rows,
            [f"Against chance, 50%: p = {p_value(found.p)} (binomial, two-sided)."],
        )
    ]
