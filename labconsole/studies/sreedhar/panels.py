"""The rubric's verdicts on the match being followed."""

from rich.text import Text

from labconsole.studies.sreedhar.verdicts import verdicts
from labconsole.views.panel import Panel, Scene

MARKS = {True: ("✓", "green"), False: ("✗", "red"), None: ("?", "yellow")}


def rubric(scene: Scene) -> Panel | None:
    cell, record = scene.result.cell, scene.record
    if not cell.judged or record is None:
        return None
    found = verdicts(cell, record) if record.status == "complete" else {}
    lines = [
        Text.assemble(MARKS[v.passed], f" {name}", " *" if v.basis.startswith("model") else "")
        for name, v in found.items()
    ]
    return Panel(
        "Rubric",
        lines or [Text("Judged when the match ends.")],
        "* model-labelled. j shows the evidence." if found else "",
    )
