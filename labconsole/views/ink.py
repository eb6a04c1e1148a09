"""One colour for each meaning, on every screen. A series is always named too, so no meaning rests on colour."""

MODEL = "cyan"
YOU = "green"
PEOPLE = "yellow"
BENCHMARK = "magenta"
OTHER = "blue"
"""Any other player: a strategy, a second model, or an opponent that is still a mystery."""
TROUBLE = "red"
KEY = "bold reverse"

_BY_NAME = {"model": MODEL, "you": YOU, "class": YOU, "teacher": YOU, "people": PEOPLE, "random": BENCHMARK}


def ink_of(name: str) -> str:
    return _BY_NAME.get(name, OTHER)
