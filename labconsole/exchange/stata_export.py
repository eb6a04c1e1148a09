"""Writes a run's rows as a Stata file."""

from collections.abc import Callable
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from labconsole.exchange import rows
from labconsole.runs.run import Run

if TYPE_CHECKING:
    import pandas as pd

_LONG = ("reply", "parameters", "sent", "messages")
_QUANTITIES = ("value", "rescaled_value", "original_value", "given", "payoff", "total_payoff", "points_a", "points_b")
"""Always doubles, since people compute with them."""


class _SharedText(str):
    """pandas encodes every cell, and a copy of `dictator` for each row is most of a large export's memory."""

    @cached_property
    def _encoded(self) -> bytes:
        return str.encode(self)

    def encode(self, encoding: str = "utf-8", errors: str = "strict") -> bytes:
        return self._encoded


def write_stata(run: Run, path: Path, nicknames: bool, as_text: Callable[[Any], str]) -> None:
    columns = _columns(run, nicknames, as_text)
    import pandas as pd
    from pandas.io.stata import StataWriterUTF8

    table = pd.DataFrame({name: _typed(name, columns.pop(name), as_text) for name in list(columns)}, copy=False)
    long = [name for name in _LONG if table[name].dtype == object]
    writer = StataWriterUTF8(path, table, write_index=False, version=118, convert_strl=long)
    del table  # The writer has made a copy.
    writer.write_file()


def _columns(run: Run, nicknames: bool, as_text: Callable[[Any], str]) -> dict[str, list[Any]]:
    columns: dict[str, list[Any]] = {name: [] for name in (*rows.columns(run, nicknames), rows.VALUE_TEXT)}
    for row in rows.rows(run, nicknames):
        if isinstance(row.get("value"), str | list):
            row[rows.VALUE_TEXT] = as_text(row.pop("value"))
        for name, values in columns.items():
            values.append(row.get(name))
    # A single game without amounts has no numbers to spoil, and do-files compare its `value` with words.
    if len({cell.game for cell in run.plan.cells}) == 1 and all(value is None for value in columns["value"]):
        columns["value"] = columns[rows.VALUE_TEXT]
    return columns


def _typed(name: str, values: list[Any], as_text: Callable[[Any], str]) -> "pd.Series":
    """The smallest type that holds them."""
    import pandas as pd

    kinds = set(map(type, values))
    if name == rows.VALUE_TEXT or not all(issubclass(kind, int | float | None) for kind in kinds):
        texts = list(map(as_text, values))
        shared = {text: _SharedText(text) for text in texts[:: len(texts) // 1000 + 1]}
        return pd.Series([shared.get(text, text) for text in texts], dtype=object)
    if name not in _QUANTITIES and kinds <= {bool, type(None)}:
        return pd.Series(values, dtype="Int8" if type(None) in kinds else "int8")
    whole = name not in _QUANTITIES and kinds == {int} and max(map(abs, values)) < 2e9
    return pd.Series(values, dtype="int32" if whole else float)
