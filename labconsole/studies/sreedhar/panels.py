"""The rubric's verdicts on the match being followed."""

from rich.text import Text

from labconsole.studies.sreedhar.verdicts import verdicts
from labconsole.text import capitalised, literal
from labconsole.views.ink import TROUBLE
from labconsole.views.panel import Panel
from labconsole.views.scene import Scene

MARKS = {True: ("✓", "bold"), False: ("✗", f"bold {TROUBLE}"), None: ("?", "dim")}


def rubric(scene: Scene) -> Panel | None:
    cell, record = scene.result.cell, scene.record
    if not cell.judged or record is None:
        return None
    found = verdicts(cell, record) if record.status == "complete" else {}
    if not found:
        return Panel("Rubric", "When the match ends, each agent is checked against its personality and its strategy.")
    lines = []
    for name, verdict in sorted(found.items(), key=lambda pair: pair[1].passed is not False):
        lines.append(
            Text.assemble(MARKS[verdict.passed], f" {name}", " *" if verdict.basis.startswith("model") else "")
        )
        if verdict.passed is False:
            lines.append(Text.assemble(("  Expected: ", "dim"), verdict.rule))
            lines.append(Text.assemble(("  Seen: ", "dim"), capitalised(literal(verdict.evidence)), "."))
    judged = [verdict.passed for verdict in found.values() if verdict.passed is not None]
    lead = f"The agents passed {sum(judged)} of {len(judged)} checks on their play and their strategies."
    if len(judged) < len(found):
        lead += f" {len(found) - len(judged)} more could not be judged."
    return Panel("Rubric", lead, None, lines, "* model-labelled. j shows the evidence.")
