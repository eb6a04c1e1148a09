"""Transcript entries as lines of a given width."""

from functools import lru_cache

from rich.text import Text

from labconsole.design.plan import Cell
from labconsole.engine.match import Match
from labconsole.players.model import ModelPlayer
from labconsole.text import count, literal, split_reasoning
from labconsole.views.layout import folded, wrapped
from labconsole.views.transcript import SEALED, Entry, Voice, speaker_of

_VOICES = {
    "prompt": "bold dim",
    "subject": "bold cyan",
    "partner": "bold blue",
    "person": "bold green",
    "invalid": "bold red",
    "outcome": "yellow",
    "intervention": "bold magenta",
}
_LIVE_TAIL = 4000
"""Characters of an arriving reply that are redrawn on each frame."""


@lru_cache(maxsize=2048)
def entry_lines(entry: Entry, width: int, unfolded: bool = False) -> list[Text]:
    """The lines are shared, and must not be changed."""
    style = _VOICES[entry.voice]
    if entry.voice == "outcome":
        return [*wrapped(f"── {entry.speaker}{': ' * bool(entry.remark)}{entry.remark}", width, style), Text()]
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


def arriving(cell: Cell, match: Match | None, conceal: bool) -> list[Entry]:
    """The replies that are streaming now."""
    entries = []
    for seat, reply in match.live.items() if match else ():
        assert match
        player = match.players[seat]
        speaker = speaker_of(cell, seat, player.label, "model" if isinstance(player, ModelPlayer) else "person")
        voice: Voice = "subject" if seat == cell.seat else "partner"
        waiting = "paused" if match.control.paused and reply.waiting == "queued" else reply.delay
        if conceal and match.simultaneous:
            entries.append(Entry(voice, speaker, remark=waiting or f"deciding… {SEALED}", seat=seat))
            continue
        thought, said = split_reasoning(reply.text)
        text = ("…" + said[-_LIVE_TAIL:] if len(said) > _LIVE_TAIL else said) + "▌"
        entries.append(
            Entry(voice, speaker, "" if waiting else text, waiting, (reply.reasoning or thought)[-_LIVE_TAIL:], seat)
        )
    return entries
