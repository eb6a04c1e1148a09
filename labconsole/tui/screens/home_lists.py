"""The rows of the home screen's lists."""

from collections.abc import Iterable, Iterator
from functools import partial

from rich.cells import set_cell_size
from rich.text import Text

from labconsole.design.catalog import Catalog
from labconsole.design.kinds import has_a_partner
from labconsole.errors import UserError
from labconsole.games import DEFAULT_GAME
from labconsole.text import one_line
from labconsole.tui.widgets.menu import Item

TABS = ("Play", "Run an experiment", "Teach", "History")
PLAY, RUN, TEACH, HISTORY = range(len(TABS))
MYSTERY, CONTINUE, LESSON = "?mystery", "?continue ", "?lesson "
"""No preset has such a name."""
_TITLE = 31


def _drawn(title: str, about: str, width: int) -> Text:
    room = min(_TITLE, width // 2)
    return Text.assemble((set_cell_size(one_line(title, room - 2), room), "bold"), one_line(about))


def row(value: str, title: str, about: str) -> Item:
    return Item(partial(_drawn, title, about), value)


def _section(heading: str, about: str, rows: Iterable[Item]) -> list[Item]:
    own, line = list(rows), Text.assemble((heading.upper(), "bold dim"), (f"  {about}", "dim"))
    return [Item(lambda width: line), *own, Item(lambda width: Text())] if own else []


def games(catalog: Catalog, partnered: bool) -> list[tuple[str, str, str]]:
    """Each one's name, title and question."""
    # A single move in one role makes a short match, so those come last.
    names = sorted(catalog.games, key=lambda name: (name != DEFAULT_GAME, "role" in catalog.games[name].parameters))
    found = ((name, catalog.games[name]) for name in names if has_a_partner(catalog, name) == partnered)
    return [(name, game.title, game.shows or game.summary) for name, game in found]


def studies(catalog: Catalog) -> list[tuple[str, str, str]]:
    """A paper's preset is named with its year, and is large, so the others come first."""
    names = sorted(catalog.experiments, key=lambda name: any(map(str.isdigit, name)))
    designs = ((name, catalog.experiments[name].design) for name in names)
    return [(name, name, design.shows or design.title or design.description) for name, design in designs]


def _lessons() -> Iterator[Item]:
    from labconsole.design.lessons import lesson_files, read_lesson

    for name in lesson_files():
        try:
            lesson = read_lesson(name)
        except UserError:
            yield row(LESSON + name, name, "It has a mistake.")
        else:
            yield row(LESSON + name, lesson.title, lesson.shows)


def about_a_lesson(catalog: Catalog, name: str) -> tuple[str, str]:
    """Its title, and its games or its mistake."""
    from labconsole.design.lessons import read_lesson

    try:
        lesson = read_lesson(name)
        return lesson.title, f"{'; '.join(catalog.game(each.game).title for each in lesson.activity)}."
    except UserError as error:
        return name, str(error)


def items(catalog: Catalog, tab: int, unfinished: list[Item]) -> list[Item]:
    together, alone = ([row(*game) for game in games(catalog, partnered)] for partnered in (True, False))
    if tab == PLAY:
        together.insert(1, row(MYSTERY, "Mystery opponent", "Can you tell the model from real people?"))
        sections = [
            _section("Unfinished", "", unfinished),
            _section("Games", "you against the model", together),
            _section("Solo tasks", "you and the model each take it, beside real people", alone),
        ]
    elif tab == RUN:
        sections = [
            _section(
                "Studies",
                "whole designs: short ones first, then the papers'",
                (row(*each) for each in studies(catalog)),
            ),
            _section("Games", "the model against a partner", together),
            _section("Solo tasks", "the model alone", alone),
        ]
    else:
        sections = [
            _section("Lessons", "activities and their questions, stepped through with one key", _lessons()),
            _section("Games", "students play the model, or each other", together),
            _section("Solo tasks", "everyone answers, beside the model", alone),
        ]
    return [item for section in sections for item in section][:-1]
