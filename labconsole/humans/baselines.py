"""Frequency tables of human choices: the bundled ones, and those that a user registers."""

import hashlib
from dataclasses import asdict, dataclass, field, replace
from functools import cache, cached_property
from pathlib import Path
from typing import Any

import msgspec

from labconsole import files, paths
from labconsole.errors import UserError
from labconsole.stats.mixture import Mixture
from labconsole.stats.sample import Sample

FIRST = "first"


def round_table(number: int, match: int = 1) -> str:
    """The name of the table of that round."""
    if match > 1:
        return f"match {match} round {number}"
    return FIRST if number == 1 else f"round {number}"


@dataclass
class Baseline:
    who: str
    """Who the humans are, in a few words."""
    source: str
    licence: str
    parameters: dict[str, Any]
    """The game's parameters as these humans played it."""
    tables: dict[str, list[tuple[float, int]]]
    """`first` is the first decision. Others are named for a round, a history or an outcome."""
    caveats: list[str] = field(default_factory=list)
    registered: bool = False
    means: dict[str, float] = field(default_factory=dict)
    """For a table of which only the mean is public."""
    rounds: int = 0
    """How many they knew that they would play, where results cover all of them."""
    people: int = 0
    """How many there were, where no table is public."""
    mixtures: dict[str, Mixture] = field(default_factory=dict)
    """The shares of strategies, estimated from the matches that the name says."""
    began: float = 0
    """When the run that they come from began, which tells it from a run of that number in another database."""

    @cached_property
    def _samples(self) -> dict[str, Sample]:
        return {name: Sample.from_table(table) for name, table in self.tables.items() if table}

    @property
    def first(self) -> Sample:
        return self._samples[FIRST]

    def sample(self, table: str = FIRST) -> Sample | None:
        return self._samples.get(table)

    @property
    def n(self) -> int:
        return next((sample.n for sample in self._samples.values()), self.people)

    def mean(self, table: str) -> float | None:
        """Also where nothing but the mean is public."""
        sample = self.sample(table)
        return sample.mean if sample else self.means.get("round 1" if table == FIRST else table)

    def differs_from(self, settings: dict[str, Any]) -> str | None:
        """The first setting that rules the comparison out. Humans with no `continuation` knew their last round."""
        return next(iter(self._differing(settings)), None)

    def _differing(self, settings: dict[str, Any]) -> dict[str, tuple[Any, Any]]:
        theirs = self.parameters | {"continuation": self.parameters.get("continuation")}
        pairs = {key: (_plain(value), _plain(settings.get(key))) for key, value in theirs.items()}
        return {key: pair for key, pair in pairs.items() if pair[0] != pair[1]}

    def distance(self, settings: dict[str, Any]) -> float:
        """0 for the same treatment. Each setting that differs adds up to 1."""
        total = 0.0
        for theirs, ours in self._differing(settings).values():
            numbers = isinstance(theirs, int | float) and isinstance(ours, int | float)
            total += abs(theirs - ours) / (abs(theirs) + abs(ours)) if numbers else 1
        return total


def _plain(value: Any) -> Any:
    """As it would be stored. 0.667 stands for 2/3."""
    if isinstance(value, float):
        return float(f"{value:.3g}") if abs(value) < 1 else value
    return msgspec.json.decode(msgspec.json.encode(value))


def _files(folder: Path, name: str) -> list[Path]:
    """A game has one file, or a folder with one for each treatment, or both."""
    if not name:
        return []
    found = (folder / f"{name}.json", *sorted((folder / name).glob("*.json")))
    return [file for file in found if file.is_file()]


def _registered_folder() -> Path:
    return paths.config_folder() / "human_data"


def registered(name: str) -> list[Baseline]:
    """The newest first."""
    return [_load(file, file.stat().st_mtime_ns) for file in _files(_registered_folder(), name)]


@cache
def bundled(name: str) -> list[Baseline]:
    return [_load(file, 0) for file in _files(paths.bundled("human_data"), name)]


def telling_apart(treatments: list[Baseline]) -> list[str]:
    """The settings in which they differ."""
    first = treatments[0].parameters if treatments else {}
    return [key for key, value in first.items() if any(t.parameters.get(key, value) != value for t in treatments)]


def nearest_of(found: list[Baseline], settings: dict[str, Any] | None) -> Baseline | None:
    """The treatment most like the settings."""
    if settings is None:
        return next(iter(found), None)
    return min(found, key=lambda each: each.distance(settings), default=None)


def baseline(name: str, settings: dict[str, Any] | None = None) -> Baseline | None:
    """A user's own table comes before a bundled one that is as like."""
    return nearest_of([*registered(name), *bundled(name)], settings)


def bundled_baseline(name: str, settings: dict[str, Any] | None = None) -> Baseline | None:
    return nearest_of(bundled(name), settings)


def published_models(name: str) -> dict[str, Baseline]:
    """The choices of models that a paper published, by model, the newest first."""
    found = {model: bundled_baseline(f"published/{model}/{name}") for model in _published()}
    return {model: tables for model, tables in found.items() if tables}


@cache
def _published() -> list[str]:
    folders = (paths.bundled("human_data") / "published").iterdir()
    return sorted((folder.name for folder in folders if folder.is_dir()), reverse=True)


@cache
def _load(path: Path, modified: int) -> Baseline:
    try:
        return msgspec.json.decode(files.read_text(path), type=Baseline)
    except msgspec.DecodeError as error:
        raise UserError(f"{path} is not a baseline ({error}). Register it again or delete it.") from None


def write_baseline(path: Path, tables: Baseline) -> None:
    """One table a line, which keeps the files small and their diffs readable."""
    fields = asdict(tables)
    for optional in ("means", "rounds", "people", "mixtures", "began"):
        if not fields[optional]:
            del fields[optional]
    mixtures = [f'    "{name}": {_json(mixture)}' for name, mixture in fields.pop("mixtures", {}).items()]
    rows = [
        f'    "{name}": {_json([[int(v) if v == int(v) else v, n] for v, n in table])}'
        for name, table in fields.pop("tables").items()
    ]
    head = "".join(f'  "{key}": {_json(value)},\n' for key, value in fields.items())
    if mixtures:
        head += '  "mixtures": {\n' + ",\n".join(mixtures) + "\n  },\n"
    with files.replacing(path) as draft:
        path.parent.mkdir(parents=True, exist_ok=True)
        draft.write_text("{\n" + head + '  "tables": {\n' + ",\n".join(rows) + "\n  }\n}\n", encoding="utf-8")


def _json(value: object) -> str:
    return msgspec.json.encode(value).decode()


def register(name: str, tables: Baseline) -> Path:
    """It replaces the user's table of the same treatment, and those of others are kept."""
    newest = _registered_folder() / f"{name}.json"
    for file in _files(_registered_folder(), name):
        try:
            earlier = _load(file, file.stat().st_mtime_ns)
        except UserError:  # Registering again is the remedy for a damaged file.
            file.unlink()
            continue
        if not earlier.differs_from(tables.parameters):
            if file != newest:
                file.unlink()
        elif file == newest:
            digest = hashlib.blake2b(_json(earlier.parameters).encode(), digest_size=4).hexdigest()
            write_baseline(_registered_folder() / name / f"{digest}.json", earlier)
    write_baseline(newest, replace(tables, registered=True))
    return newest


def unregister(name: str) -> None:
    own = _files(_registered_folder(), name)
    if not own:
        raise UserError(f"No table of yours is registered for {name}. `labconsole humans list` shows them.")
    for file in own:
        file.unlink()
