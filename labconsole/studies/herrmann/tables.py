"""Who punishes whom, as a table and as a panel."""

from rich.text import Text

from labconsole.results.cell import CellResult
from labconsole.studies.herrmann.punishing import groups
from labconsole.text import fixed, percent
from labconsole.views.cell_tables import name
from labconsole.views.ink import PEOPLE, ink_of
from labconsole.views.panel import Panel
from labconsole.views.scene import Scene
from labconsole.views.sentences import spelled_out
from labconsole.views.table import Table

_NOTE = (
    "Each decision about one member counts once, so a subject counts many times. The outcomes "
    "punish_less and punish_more count each subject once, and have intervals and tests. Points for a member who gave "
    "as much or more are called antisocial punishment."
)


def punishment_tables(results: list[CellResult]) -> list[Table]:
    columns = ["the member, beside the giver", "decisions", "mean points", "given any", "humans", "human decisions"]
    table = Table("Who is punished", columns, [], [_NOTE])
    for result in results:
        if found := groups(result):
            table.headings[len(table.rows)] = name(result) + (
                f", from round {result.fork_round}" if result.plan.fork else ""
            )
            for index, each in enumerate(found):
                own = [f"{each.n:,}", fixed(each.mean, 3), percent(each.share, 1)]
                theirs = [fixed(each.human_mean, 3), f"{each.human_n:,}" if each.human_n else "–"]
                table.rows.append([each.label if index < 2 else f"  {each.label}", *own, *theirs])
    return [table] if table.rows else []


def who_is_punished(result: CellResult, who: str) -> str:
    found = groups(result)
    if not found:
        return ""
    less, more = (f"{fixed(each.mean)} points" if each.n else "no occasion yet" for each in found[:2])
    return f"Punishment from {who}: {less} for a member who gave less, and {more} for one who gave as much or more."


def punishment_panel(scene: Scene) -> Panel | None:
    found = groups(scene.result)
    if not found:
        return None
    labels, ink = max(len(each.label) for each in found[2:]), ink_of(scene.subject_name)
    lines = [Text(f"{scene.subject_name:>{labels + 7}}{'people':>7}", "dim")]
    for each in found[2:]:
        figures = ((fixed(each.mean).rjust(7), ink), (fixed(each.human_mean).rjust(7), PEOPLE))
        lines.append(Text.assemble(each.label.ljust(labels), *figures))
    lead = who_is_punished(scene.result, spelled_out(scene.subject_name))
    return Panel("Who is punished", lead, None, lines, "Mean points for a member, by what they gave beside the giver.")
