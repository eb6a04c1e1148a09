"""Frequency tables of human choices: the bundled ones, and those that a user registers."""

from dataclasses import asdict, dataclass, field, replace
from functools import cache, cached_property
from pathlib import Path
from typing import Any

import msgspec

from labconsole import files, paths
from labconsole.errors import UserError
from labconsole.stats.sample import Sample

FIRST = "first"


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
    """For a round of which only the mean is public."""

    @cached_property
    def _samples(self) -> dict[str, Sample]:
        return {name: Sample.from_table(table) for name, table in self.tables.items() if table}

    @property
    def first(self) -> Sample:
        return self._samples[FIRST]

    def sample(self, table: str = FIRST) -> Sample | None:
        return self._samples.get(table)

    def differs_from(self, parameters: dict[str, Any]) -> str | None:
        """The first parameter that rules the comparison out."""
        theirs, ours = (msgspec.json.decode(msgspec.json.encode(p)) for p in (self.parameters, parameters))
        return next((key for key in theirs if theirs[key] != ours.get(key)), None)


def _registered_path(name: str) -> Path:
    return paths.config_folder() / "human_data" / f"{name}.json"


def baseline(name: str) -> Baseline | None:
    """The user's own table for a game if one is registered, else the bundled one."""
    own = _registered_path(name)
    return _load(own, own.stat().st_mtime_ns) if own.is_file() else bundled_baseline(name)


def bundled_baseline(name: str) -> Baseline | None:
    return _bundled(f"{name}.json")


def published_models(name: str) -> dict[str, Baseline]:
    """The choices of models that a paper published, by model, the newest first."""
    found = {model: _bundled(f"published/{model}/{name}.json") for model in _published()}
    return {model: tables for model, tables in found.items() if tables}


@cache
def _published() -> list[str]:
    folders = (paths.bundled("human_data") / "published").iterdir()
    return sorted((folder.name for folder in folders if folder.is_dir()), reverse=True)


@cache
def _bundled(relative: str) -> Baseline | None:
    path = paths.bundled("human_data") / relative
    return _load(path, 0) if path.is_file() else None


@cache
def _load(path: Path, modified: int) -> Baseline:
    try:
        return msgspec.json.decode(files.read_text(path), type=Baseline)
    except msgspec.DecodeError as error:
        raise UserError(f"{path} is not a baseline ({error}). Register it again or delete it.") from None


def write_baseline(path: Path, tables: Baseline) -> None:
    """One table a line, which keeps the files small and their diffs readable."""
    fields = asdict(tables)
    if not tables.means:
        del fields["means"]
    rows = [
        f'    "{name}": {_json([[int(v) if v == int(v) else v, n] for v, n in table])}'
        for name, table in fields.pop("tables").items()
    ]
    head = "".join(f'  "{key}": {_json(value)},\n' for key, value in fields.items())
    with files.replacing(path) as draft:
        path.parent.mkdir(parents=True, exist_ok=True)
        draft.write_text("{\n" + head + '  "tables": {\n' + ",\n".join(rows) + "\n  }\n}\n", encoding="utf-8")


def _json(value: object) -> str:
    return msgspec.json.encode(value).decode()


def register(name: str, tables: Baseline) -> Path:
    write_baseline(_registered_path(name), replace(tables, registered=True))
    return _registered_path(name)


def unregister(name: str) -> None:
    if not _registered_path(name).is_file():
        raise UserError(f"No table of yours is registered for {name}. `labconsole humans list` shows them.")
    _registered_path(name).unlink()
