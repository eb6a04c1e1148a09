"""Transcript entries as lines of a given width."""

from functools import lru_cache

from rich.text import Text

from labconsole.text import count, literal
from labconsole.views import ink
from labconsole.views.layout import folded, wrapped
from labconsole.views.markdown import rendered
from labconsole.views.transcript import Entry

_VOICES = {
    "prompt": "dim",
    "subject": ink.MODEL,
    "partner": ink.OTHER,
    "person": ink.YOU,
    "invalid": ink.TROUBLE,
    "intervention": "italic",
}
_WRITTEN_BY_A_MODEL = ("subject", "partner", "invalid")


@lru_cache(maxsize=2048)
def entry_lines(entry: Entry, width: int, unfolded: bool = False, exact: bool = False) -> list[Text]:
    """The lines are shared, and must not be changed. With `exact`, Markdown stays as it was written."""
    gap = [Text()] if entry.gap else []
    if entry.voice == "heading":
        title = Text.assemble(("── ", "dim"), (literal(entry.speaker), "bold"), " ")
        return [title.append("─" * (width - title.cell_len), "dim"), *gap]
    if entry.voice == "settled":
        said = f"{entry.speaker}: {entry.remark}" if entry.remark and entry.speaker else entry.speaker + entry.remark
        return [*wrapped(f"▸ {said}", width, "bold"), *gap]
    markdown = entry.voice in _WRITTEN_BY_A_MODEL and not exact
    if not entry.speaker:
        return [*(rendered if markdown else wrapped)(entry.text, width), *gap]
    style = _VOICES[entry.voice]
    heading, body = Text(literal(entry.speaker), f"bold {style}"), []
    gutter = ("▏ " if entry.voice != "prompt" else "  ", style)

    def beside_it(words: str, look: str = "") -> list[Text]:
        return [Text.assemble(gutter, line) for line in wrapped(words, width - 2, look)]

    if entry.reasoning and unfolded:
        body += [*beside_it("▾ reasoning", "dim"), *beside_it(entry.reasoning, "dim italic")]
    elif entry.reasoning:
        body += beside_it(f"▸ reasoning, {count(len(entry.reasoning.split()), 'word')} (z)", "dim")
    if entry.text:
        body += rendered(entry.text, width - 2, gutter) if markdown else beside_it(entry.text)
    if body and entry.remark:
        body += beside_it(entry.remark, style)
    elif entry.remark:
        heading.append(f"  {literal(entry.remark)}", "not bold")
    return [*folded([heading], width), *body, *gap]
