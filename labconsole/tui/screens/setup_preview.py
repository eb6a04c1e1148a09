"""What the setup screen says about the plan that it would start."""

from itertools import islice

from rich.text import Text

from labconsole import text
from labconsole.design.cautions import cautions
from labconsole.design.overrides import as_list
from labconsole.design.plan import Cell, Plan, spelled
from labconsole.design.rehearsal import rehearse
from labconsole.design.schema import Settings
from labconsole.tui.widgets.lines import Lines
from labconsole.views.layout import wrapped


class Preview(Lines):
    BORDER_TITLE = "The exact prompt"

    def __init__(self) -> None:
        super().__init__(classes="pane")
        self._shown: tuple[Plan | None, str] = (None, "")

    def present(self, plan: Plan | None, problem: str) -> None:
        self._shown, width = (plan, problem), self.size.width - 1
        self.border_subtitle = f"cell 1 of {len(plan.cells)}" if plan and len(plan.cells) > 1 else ""
        if width > 0:
            self.show(prompt_lines(plan, width) if plan else wrapped(f"✗ {problem}", width, "bold red"))

    def on_resize(self) -> None:
        self.present(*self._shown)


def prompt_lines(plan: Plan, width: int) -> list[Text]:
    """The first cell's messages, up to its first decision."""
    cell, lines = plan.cells[0], []
    for turn in islice((turn for turn in rehearse(plan, cell) if turn.question.seat == cell.seat), 8):
        if turn.system:
            lines += [Text("System", "bold cyan"), *wrapped(turn.system, width), Text()]
        lines += [Text("User", "bold cyan"), *wrapped(turn.text, width), Text()]
        if turn.question.purpose == "decision":
            break
    return lines


def shown_values(name: str, plan: Plan | None, settings: Settings) -> str:
    """A condition's values over the plan's cells; as they were set, while there is no valid plan."""
    held = [_held(plan, cell, name) for cell in plan.cells] if plan else as_list(settings.get(name))
    return ", ".join(dict.fromkeys(_in_words(name, value) for value in held))


def _held(plan: Plan, cell: Cell, name: str) -> object:
    if name == "rounds" and cell.continuation is not None:
        return "by chance"
    return (cell.parameters | plan.conditions(cell)).get(name)


def _in_words(name: str, value: object) -> str:
    if isinstance(value, float) and round(value, 9) == value:
        return text.number(value)
    return spelled(name, None if value == "" else value)


def outlook(plan: Plan | None) -> Text:
    """What Enter will do."""
    if plan is None:
        return Text("Change the setup until the message on the right has gone.", "red")
    for endpoint in plan.endpoints.values():
        if missing := endpoint.missing():
            needs = f"{endpoint.title or endpoint.name} needs {' and '.join(missing)}."
            return Text(text.literal(f"{needs} Set it, or press m for another model."), "red")
    cell, subjects = plan.cells[0], sum(cell.target for cell in plan.cells)
    what = f"{text.count(subjects, 'subject')} in {text.count(len(plan.cells), 'cell')}"
    if cell.has_person and cell.kind != "person":
        what = f"a match: you against {cell.model}"
    notes = [f"{endpoint.title}." for endpoint in plan.endpoints.values() if endpoint.local]
    if cell.kind == "simulated":
        notes.append("Simulated: not a language model.")
    said = Text(text.literal(" ".join([f"Enter starts {what}.", *notes])))
    for caution in cautions(plan):
        said.append(text.literal(f" {caution}"), "bold yellow")
    return said
