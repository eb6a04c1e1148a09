"""Which panels a game gets, and in what order."""

from collections.abc import Callable

from labconsole.results.dynamics import is_repeated
from labconsole.studies.dalbo import panels as dalbo
from labconsole.studies.herrmann.tables import punishment_panel
from labconsole.studies.sreedhar import panels as sreedhar
from labconsole.studies.wang import panels as wang
from labconsole.views import cell_panels, match_panels
from labconsole.views.panel import Panel, Scene


def _rounds(scene: Scene) -> Panel | None:
    panel = match_panels.rounds(scene)
    if panel and not scene.called:
        panel.note = f"{panel.note} {dalbo.afterword(scene)}".strip()
    return panel


_PANELS: dict[str, Callable[[Scene], Panel | None]] = {
    "Branches": match_panels.forks,
    "Rounds": _rounds,
    "Rubric": sreedhar.rubric,
    "CCEI": wang.rolling_ccei,
    "Scores": cell_panels.profile,
    "Humans": cell_panels.decisions,
    "Turing": cell_panels.turing,
    "Choices": wang.choices,
    "Trend": cell_panels.by_round,
    "Strategies": dalbo.shares,
    "Punished": punishment_panel,
    "Replies": cell_panels.replies,
}
_OWN_PLAY = ("Rounds", "CCEI", "Choices")


def panels(scene: Scene) -> list[tuple[str, Panel]]:
    result = scene.result
    names = list(_PANELS)
    if not is_repeated(result) and len(result.cell.players) == 1:
        names.remove("Rounds")
    if result.fork_round > 1:
        names.remove("Humans")
    if result.cell.kind == "person":
        names.remove("Replies")
    # What others chose would anchor the person who is choosing, or give the answer or a secret move away.
    telling = result.cell.kind == "person" or (result.cell.declared.has("treatments") and result.cell.humans)
    if scene.keeps_secrets or (scene.playing and telling):
        later = Panel("Humans and models", [], "Their choices appear beside yours when you have finished.")
        own = [(name, _PANELS[name](scene)) for name in names if name in _OWN_PLAY]
        return [*((name, panel) for name, panel in own if panel), ("Humans", later)]
    return [(name, panel) for name in names if (panel := _PANELS[name](scene))]


def own_result(scene: Scene) -> Panel | None:
    """A study's picture of one finished match, where it has one."""
    return wang.rolling_ccei(scene)
