"""Tables about a class's activities."""

from labconsole.results.activities import name_of, treatments
from labconsole.results.blind import Guesses, guesses
from labconsole.results.cell import CellResult
from labconsole.text import count, p_value, percent
from labconsole.views.table import Table


def class_activities(results: list[CellResult]) -> list[Table]:
    """What each reveal showed."""
    rows, found = [], treatments(results)
    for each in found:
        measure, guessed = each.first.measure, guesses(each.results)
        means = [f"{measure.show(sample.mean)} ({sample.n})" if sample.n else "–" for sample in each.sides(measure)]
        right = f"{guessed.right}/{guessed.n}" if guessed and guessed.n else "–"
        rows.append([name_of(each.first.cell), each.first.cell.game, *means, right])
    columns = ["activity", "game", "class (n)", "model (n)", "guessed right"]
    simulated = any(player.label.startswith("sim:") for r in results for player in r.cell.players.values())
    measured = dict.fromkeys(f"{each.first.cell.game}: {each.first.measure.label}" for each in found)
    notes = [f"Means are of {'; '.join(measured)}. The model counts once for each seat that it held."]
    if simulated:
        notes.append("The model is simulated, and not a language model.")
    return [Table("Activities", columns, rows, notes)] if rows else []


def blind_match(results: list[CellResult]) -> list[Table]:
    found = guesses(results)
    if found is None:
        return []
    tallies = {f"had a {kind}": tally for kind, tally in found.by_partner.items()} | {"all": (found.right, found.n)}
    rows = [[label, f"{right}/{n}", percent(right / n if n else None)] for label, (right, n) in tallies.items()]
    chance = [f"Against chance, 50%: p = {p_value(found.p)} (binomial, two-sided)."] if found.n else []
    return [Table("Blind match", ["students", "right", "accuracy"], rows, [*chance, *left_out(found)])]


def left_out(found: Guesses) -> list[str]:
    """With the guesses that count, these make up everyone who played."""
    said = []
    if found.about_stand_ins:
        guessed = count(found.about_stand_ins, "guess", "guesses")
        said.append(f"{guessed} did not count, because a stand-in made some of the partner's moves.")
    if found.not_made:
        said.append(f"{count(found.not_made, 'student')} made no guess.")
    return said
