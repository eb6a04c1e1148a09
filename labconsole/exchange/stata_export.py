"""Writes a run's rows as a Stata file."""

import pickle
from collections.abc import Callable, Iterable
from functools import cached_property
from itertools import chain, islice
from pathlib import Path
from typing import TYPE_CHECKING, Any

from labconsole.exchange import rows
from labconsole.runs.run import Run

if TYPE_CHECKING:
    import pandas as pd

_BATCH = 500
_LONG = ("reply", "parameters", "sent", "messages")
_QUANTITIES = ("value", "rescaled_value", "original_value", "given", "payoff", "total_payoff", "points_a", "points_b")
"""Doubles even when whole, since people compute with them."""


class _SharedText(str):
    """pandas encodes every cell, and a copy of `dictator` for each row is most of a large export's memory."""

    @cached_property
    def _encoded(self) -> bytes:
        return str.encode(self)

    def encode(self, encoding: str = "utf-8", errors: str = "strict") -> bytes:
        return self._encoded


def write_stata(columns: dict[str, Iterable[Any]], path: Path, as_text: Callable[[Any], str]) -> None:
    """It empties `columns` as it goes."""
    import pandas as pd
    from pandas.io.stata import StataWriterUTF8

    table = pd.DataFrame({name: _typed(name, list(columns.pop(name)), as_text) for name in list(columns)}, copy=False)
    long = [name for name in _LONG if table[name].dtype == object]
    writer = StataWriterUTF8(path, table, write_index=False, version=118, convert_strl=long)
    del table  # The writer has made a copy.
    writer.write_file()


def stata_columns(run: Run, nicknames: bool, as_text: Callable[[Any], str]) -> dict[str, Iterable[Any]]:
    parts: dict[str, list[bytes]] = {name: [] for name in (*rows.columns(run, nicknames), rows.VALUE_TEXT)}
    remaining, has_numbers, has_words = rows.rows(run, nicknames), False, False
    while batch := list(islice(remaining, _BATCH)):
        for row in batch:
            if isinstance(row.get("value"), str | list):
                row[rows.VALUE_TEXT], has_words = as_text(row.pop("value")), True
            has_numbers |= row.get("value") is not None
        for name, own in parts.items():
            # Packed, they take a tenth of the room, and leave none of the run's memory pinned.
            own.append(pickle.dumps([row.get(name) for row in batch]))
    if not has_words:
        del parts[rows.VALUE_TEXT]
    elif not has_numbers and len({cell.game for cell in run.plan.cells}) == 1:
        parts["value"] = parts.pop(rows.VALUE_TEXT)  # No number is spoiled, and do-files compare it with words.
    return {name: chain.from_iterable(map(pickle.loads, own)) for name, own in parts.items()}


def _typed(name: str, values: list[Any], as_text: Callable[[Any], str]) -> "pd.Series":
    """The smallest type that holds them."""
    import pandas as pd

    kinds = set(map(type, values))
    if not all(issubclass(kind, int | float | None) for kind in kinds):
        texts = list(map(as_text, values))
        shared = {text: _SharedText(text) for text in texts[:: len(texts) // 1000 + 1]}
        return pd.Series([shared.get(text, text) for text in texts], dtype=object)
    if name != "value" and kinds <= {bool, type(None)}:
        return pd.Series(values, dtype="Int8" if type(None) in kinds else "int8")
    whole = name not in _QUANTITIES and kinds == {int} and max(map(abs, values)) < 2e9
    return pd.Series(values, dtype="int32" if whole else float)
