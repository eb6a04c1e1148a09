"""Transcript entries as lines of a given width."""

from functools import lru_cache

from rich.text import Text

from labconsole.text import count, literal
from labconsole.views.layout import folded, wrapped
from labconsole.views.transcript import Entry

_VOICES = {
    "prompt": "bold dim",
    "subject": "bold cyan",
    "partner": "bold blue",
    "person": "bold green",
    "invalid": "bold red",
    "settled": "yellow",
    "intervention": "bold magenta",
}


@lru_cache(maxsize=2048)
def entry_lines(entry: Entry, width: int, unfolded: bool = False) -> list[Text]:
    """The lines are shared, and must not be changed."""
    style = _VOICES[entry.voice]
    if entry.voice == "settled":
        said = f"{entry.speaker}: {entry.remark}" if entry.remark else entry.speaker
        return [*wrapped(f"── {said}", width, style), Text()]
    heading = Text(literal(entry.speaker), style)
    body = []
    if entry.reasoning and unfolded:
        body += [Text("▾ reasoning", "dim"), *wrapped(entry.reasoning, width - 2, "dim italic")]
    elif entry.reasoning:
        body.append(Text(f"▸ reasoning, {count(len(entry.reasoning.split()), 'word')} (z)", "dim"))
    body += wrapped(entry.text, width - 2) if entry.text else []
    if body and entry.remark:
        body += wrapped(entry.remark, width - 2, style.removeprefix("bold "))
    elif entry.remark:
        heading.append(f"  {literal(entry.remark)}", "not bold")
    gutter = Text("▏ " if entry.voice != "prompt" else "  ", style)
    return [*folded([heading], width), *(Text.assemble(gutter, line) for line in body), Text()]
