"""Frequency tables of human choices: the bundled ones, and those that a user registers."""

from functools import cache
from pathlib import Path
from typing import Any

import msgspec
from msgspec import Struct

from labconsole import files, paths
from labconsole.errors import UserError
from labconsole.stats.sample import Sample

FIRST = "first"


class Baseline(Struct, dict=True):
    who: str
    """Who the humans are, in a few words."""
    source: str
    licence: str
    parameters: dict[str, Any]
    """The game's parameters as these humans played it."""
    tables: dict[str, list[tuple[float, int]]]
    """`first` is the first decision. Others are named for a round, a history or a trait."""
    caveats: list[str] = []
    registered: bool = False

    def sample(self, table: str = FIRST) -> Sample | None:
        built = self.__dict__.setdefault("samples", {})
        if table not in built:
            built[table] = Sample.from_table(self.tables[table]) if self.tables.get(table) else None
        return built[table]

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
    """The GPT-4 and GPT-3.5 choices that Mei et al. published, by model."""
    found = {model: _bundled(f"published/{model}/{name}.json") for model in ("GPT-4", "GPT-3.5")}
    return {model: tables for model, tables in found.items() if tables}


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
    fields = msgspec.to_builtins(tables)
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
    write_baseline(_registered_path(name), msgspec.structs.replace(tables, registered=True))
    return _registered_path(name)


def unregister(name: str) -> None:
    if not _registered_path(name).is_file():
        raise UserError(f"No table of yours is registered for {name}. `labconsole humans list` shows them.")
    _registered_path(name).unlink()
