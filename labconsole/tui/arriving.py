"""The replies that are streaming now, as transcript entries."""

from labconsole.design.plan import Cell
from labconsole.engine.match import Match
from labconsole.players.model import ModelPlayer
from labconsole.text import split_reasoning
from labconsole.views.transcript import SEALED, Entry, Voice, speaker_of

_LIVE_TAIL = 4000
"""Characters of an arriving reply that are redrawn on each frame."""


def arriving(cell: Cell, match: Match, conceal: bool) -> list[Entry]:
    entries = []
    for seat, reply in match.live.items():
        player = match.players[seat]
        speaker = speaker_of(cell, seat, player.label, "model" if isinstance(player, ModelPlayer) else "person")
        voice: Voice = "subject" if seat == cell.seat else "partner"
        waiting = "paused" if match.control.paused and reply.waiting == "queued" else reply.delay
        asked = next((question for question in match.questions if question.seat == seat), None)
        if conceal and asked and asked.purpose == "message":  # Until it ends, any part may turn out to be reasoning.
            entries.append(Entry(voice, speaker, remark=waiting or "writing a message…", seat=seat))
            continue
        if conceal and match.simultaneous:
            entries.append(Entry(voice, speaker, remark=waiting or f"deciding… {SEALED}", seat=seat))
            continue
        thought, said = split_reasoning(reply.text)
        text = ("…" + said[-_LIVE_TAIL:] if len(said) > _LIVE_TAIL else said) + "▌"
        entries.append(
            Entry(voice, speaker, "" if waiting else text, waiting, (reply.reasoning or thought)[-_LIVE_TAIL:], seat)
        )
    return entries
