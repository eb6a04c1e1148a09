"""A lesson: the activities of a class in order, each with its questions."""

from pathlib import Path
from typing import Annotated, Any, Literal

from msgspec import Meta

from labconsole import paths
from labconsole.design.overrides import parse_settings
from labconsole.design.schema import Part, Settings, converted, located, read_toml
from labconsole.errors import UserError, nearest

Mode = Literal["alone", "model", "classmate", "together", "blind", "vote"]
MODES: dict[Mode, str] = {
    "alone": "everyone answers, beside the model and any published humans",
    "model": "everyone plays against the model",
    "classmate": "everyone plays with classmates",
    "together": "the whole class plays as one group",
    "blind": "everyone plays a classmate or the model, and guesses which",
    "vote": "you play the model, and the class votes on your moves",
}
Sentence = Annotated[str, Meta(max_length=300)]


def is_timed(mode: Mode) -> bool:
    """Only where somebody is waiting for somebody else."""
    return mode in ("classmate", "together", "blind")


class Assignment(Part):
    """What an activity is started with."""

    game: str
    mode: Mode | None = None
    """The game's usual one, if left out."""
    set: Settings = {}
    """A list of values divides the class among them."""
    intro: Sentence = ""
    questions: Annotated[list[Sentence], Meta(max_length=4)] = []
    """For the discussion, once the results are revealed."""
    model_beside: bool = True
    """Where the model is nobody's partner, it plays the game too, for comparison."""


class Lesson(Part):
    title: str = ""
    shows: str = ""
    """The question that it answers."""
    activity: list[Assignment] = []


def lesson_files() -> dict[str, Path]:
    """By name: the bundled ones, then those in the config folder."""
    folders = (paths.bundled("presets") / "lessons", paths.config_folder() / "lessons")
    return {file.stem: file for folder in folders for file in sorted(folder.glob("*.toml"))}


def read_lesson(name_or_path: str) -> Lesson:
    known = lesson_files()
    path = known.get(name_or_path) or Path(name_or_path).expanduser()
    if path.suffix.lower() != ".toml" and not path.is_file():
        raise UserError(f"There is no lesson '{name_or_path}'. {nearest(name_or_path, known)} Or name a .toml file.")
    raw = read_toml(path, bundled=path.is_relative_to(paths.bundled("presets")))
    with located(path):
        activities = raw.pop("activity", [])
        lesson = converted(raw, Lesson)
        if not activities or not isinstance(activities, list):
            raise UserError('a lesson needs activities. Begin each with [[activity]], and a line like game = "trust".')
        lesson.title = lesson.title or path.stem
        lesson.activity = [_assignment(each, number) for number, each in enumerate(activities, 1)]
    return lesson


def _assignment(raw: Any, number: int) -> Assignment:
    with located(f"activity {number}"):
        if not isinstance(raw, dict):
            raise UserError("write it as a table, under [[activity]].")
        if "question" in raw and "questions" not in raw:
            raw["questions"] = raw.pop("question")
        if isinstance(raw.get("questions"), str):
            raw["questions"] = [raw["questions"]]
        if "mode" in raw and raw["mode"] not in list(MODES):
            raise UserError(f"there is no mode '{raw['mode']}'. {nearest(raw['mode'], MODES)}")
        found = converted(raw, Assignment)
        # Values in one string, as in "0.3, 0.8", are read as --set reads them.
        for key, value in found.set.items():
            if isinstance(value, str) and "," in value:
                (found.set[key],) = parse_settings([f"{key}={value}"]).values()
        return found
