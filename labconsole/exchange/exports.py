"""Writes a run as CSV, JSON Lines, Stata, Markdown or a preset."""

import csv
import gc
import re
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Any, TextIO

from labconsole import files
from labconsole.design.writing import resolved_toml
from labconsole.exchange import rows
from labconsole.exchange.attendance import attendance_columns, attendance_rows
from labconsole.exchange.jsonl import write_jsonl
from labconsole.exchange.stata_export import stata_columns, write_stata
from labconsole.models.settings import in_words
from labconsole.results.provenance import settings_of
from labconsole.runs.run import Run
from labconsole.text import literal, one_line
from labconsole.views.transcript import entries

if TYPE_CHECKING:
    import pandas as pd

FORMATS = {
    "csv": "one row for each decision and rejected reply",
    "jsonl": "one line for each subject, with whole conversations",
    "dta": "the CSV's rows, for Stata 14 or later",
    "md": "transcripts, in Markdown",
    "toml": "the preset that reruns the experiment",
}
_FORMULA = re.compile(r"\s*[=+\-@＝＋－＠]")


def inert(text: str) -> str:
    """An apostrophe keeps a spreadsheet from taking text for a formula."""
    text = text if text.isprintable() else literal(text)
    return f"'{text}" if _FORMULA.match(text) else text


def _field(value: Any) -> str:
    if isinstance(value, str):
        return inert(value)
    if isinstance(value, bool):
        return "true" if value else "false"
    if isinstance(value, list):
        return f"[{', '.join(map(_field, value))}]"
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    return "" if value is None else str(value)


def write_csv(run: Run, out: TextIO, nicknames: bool) -> None:
    _write_table(rows.columns(run, nicknames), rows.rows(run, nicknames), out)


def write_attendance(run: Run, out: TextIO, nicknames: bool) -> None:
    """It always has the nicknames, being no use without them."""
    _write_table(attendance_columns(run), attendance_rows(run), out)


def _write_table(names: list[str], table: Iterable[rows.Row], out: TextIO) -> None:
    writer = csv.writer(out, lineterminator="\n")
    writer.writerow(names)
    writer.writerows([_field(row.get(name)) for name in names] for row in table)


def _escaped(text: str, limit: int = 400) -> str:
    return re.sub(r"([\\`*_\[\]<>&#|!~$])", r"\\\1", one_line(text, limit))


def write_markdown(run: Run, out: TextIO, nicknames: bool) -> None:
    out.write(f"# Run {run.id}: {_escaped(run.plan.title)}\n")
    for note in run.notes:
        out.write(f"\n{_escaped(note)}\n")
    for cell, record in rows.subjects(run):
        heading = f"Cell {cell.number}: {cell.model}, {cell.game}, {cell.variant}. Subject {record.subject}"
        out.write(f"\n## {_escaped(heading)}{' (intervened)' if record.intervened else ''}\n")
        for label, settings in settings_of(run.plan, cell).items():
            if settings["sent"]:
                out.write(f"\nSent to {_escaped(label)}: {_escaped(in_words(settings['sent']), 4000)}\n")
        for entry in entries(cell, run.events(cell.number, record.subject), record.status == "running", nicknames):
            out.write(f"\n**{_escaped(entry.speaker)}** {_escaped(entry.remark)}".rstrip() + "\n")
            for kind, body in (("reasoning", entry.reasoning), ("text", entry.text)):
                # A fence longer than any run of backticks inside keeps the text from becoming markup.
                fence = "`" * max(3, 1 + max(map(len, re.findall("`+", body)), default=0))
                out.write(f"\n{fence}{kind}\n{literal(body)}\n{fence}\n" if body else "")


def write_preset(run: Run, out: TextIO, nicknames: bool) -> None:
    out.write(resolved_toml(run.plan))


WRITERS: dict[str, Callable[[Run, TextIO, bool], None]] = {
    "csv": write_csv,
    "jsonl": write_jsonl,
    "md": write_markdown,
    "toml": write_preset,
    "attendance": write_attendance,
}


def frame(run: Run, nicknames: bool = False) -> "pd.DataFrame":
    import pandas as pd

    names = rows.columns(run, nicknames)
    return pd.DataFrame(([row.get(name) for name in names] for row in rows.rows(run, nicknames)), columns=names)


def _stata_text(value: Any) -> str:
    return literal(value) if isinstance(value, str) else _field(value)


def export(run: Run, form: str, path: Path, nicknames: bool = False) -> None:
    with files.replacing(path) as draft:
        if form == "dta":
            columns = stata_columns(run, nicknames, _stata_text)
            del run  # Unless the caller keeps it, its records make room for pandas' copies of the table.
            gc.collect()
            write_stata(columns, draft, _stata_text)
        else:
            with draft.open("w", encoding="utf-8", newline="") as out:
                WRITERS[form](run, out, nicknames)
