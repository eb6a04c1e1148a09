"""Reads a Stata file, with its labels."""

import io
import warnings
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from labconsole.errors import UserError
from labconsole.sheets.numerals import exact
from labconsole.sheets.sheet import Row, Sheet, gathered

_CELLS_AT_ONCE = 500_000


def is_stata(raw: bytes) -> bool:
    """Before Stata 13, a file began with its format's number, its byte order, a 1 and a 0."""
    return raw.startswith(b"<stata_dta>") or (raw[1:4] in (b"\1\1\0", b"\2\1\0") and 102 <= raw[0] <= 115)


def read_stata(path: Path, raw: bytes) -> Sheet:
    import pandas as pd

    try:
        # Its one warning is of text that is not UTF-8, which it then reads as Latin-1.
        with (
            warnings.catch_warnings(action="ignore"),
            pd.read_stata(io.BytesIO(raw), iterator=True, convert_dates=False, convert_categoricals=False) as reader,
        ):
            captions = reader.variable_labels()
            sheet = Sheet(path, list(captions), gathered(path, _rows(reader, len(captions))))
            sheet.captions = {column: caption for column, caption in enumerate(captions.values()) if caption}
            label_sets = reader.value_labels()
            # No public name says which set a variable has, and pandas' own conversion loses the codes.
            for column, name in enumerate(reader._lbllist):
                if name in label_sets:
                    sheet.labels[column] = {str(code): label.strip() for code, label in label_sets[name].items()}
            return sheet
    except UserError:
        raise
    except Exception:  # pandas raises many kinds for a damaged file.
        raise UserError(f"{path} is not a readable Stata file. Save it again from Stata, or as .csv.") from None


def _rows(reader: Any, width: int) -> Iterator[Row]:
    """Numbered as Stata's observations are."""
    while True:
        try:
            part = reader.read(_CELLS_AT_ONCE // width + 1)
        except StopIteration:
            return
        columns = [_texts(column) for _, column in part.items()]
        for index, *cells in zip(part.index, *columns, strict=True):
            yield index + 1, cells


def _texts(column: Any) -> list[str]:
    import pandas as pd

    places, values = pd.factorize(column.to_numpy())
    words = [value.strip() if isinstance(value, str) else exact(value) for value in values]
    return ["" if place < 0 else words[place] for place in places.tolist()]
