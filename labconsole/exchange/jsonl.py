"""A run as JSON Lines: one line for each subject."""

import json
from typing import TextIO

import msgspec

from labconsole.exchange import rows
from labconsole.exchange.line_source import source_of
from labconsole.results.provenance import settings_of
from labconsole.runs.conversation import conversations
from labconsole.runs.events import Note
from labconsole.runs.readings import readings
from labconsole.runs.run import Run


def write_jsonl(run: Run, out: TextIO, nicknames: bool) -> None:
    begun: set[int] = set()
    for cell, record in rows.subjects(run):
        events = run.events(cell.number, record.subject)
        chats = {seat: conversations(events, seat) for seat in cell.players}
        line = {
            "run": run.id,
            "cell": cell.number,
            "model": cell.model,
            "subject_kind": cell.kind,
            "game": cell.game,
            "subject": record.subject,
            "status": record.status,
            "intervened": record.intervened,
            "conditions": run.plan.conditions(cell),
            "settings": settings_of(run.plan, cell),
            "messages": [message for chat in chats[cell.seat] for message in chat],
            "conversations": {seat: held for seat, held in chats.items() if any(held)},
            "decisions": [msgspec.structs.asdict(move) for move in record.moves],
            "chat": rows.messages(events, readings(events)),
            "scores": record.scores.get(cell.seat, {}),
            "events": [e for e in events if nicknames or not (isinstance(e, Note) and e.topic == "nickname")],
            "seat_scores": record.scores,
            "unscored": record.unscored,
            "source": source_of(run, cell, begun),
        }
        begun.add(cell.number)
        out.write(json.dumps(msgspec.to_builtins(line)) + "\n")
