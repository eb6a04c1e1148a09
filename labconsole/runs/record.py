"""One subject's events folded into what the statistics need."""

from collections import Counter
from collections.abc import Sequence
from typing import Any, Literal

from msgspec import Struct

from labconsole.games.spaces import Allocation, Move, Narration, Several
from labconsole.runs import events as ev
from labconsole.runs.readings import Reading, is_outdated, readings
from labconsole.runs.usage import Usage
from labconsole.stats.ccei import ccei_path, from_points


class Paid(Struct, array_like=True, gc=False):
    round: int
    payoffs: dict[str, float]
    """Empty once a review has changed a move that they came from."""
    note: str


class Record(Struct, omit_defaults=True, gc=False):
    subject: int
    status: Literal["running", "complete", "dropped", "unused"] = "running"
    reason: str = ""
    moves: list[Move] = []
    paid: list[Paid] = []
    ccei: list[float] = []
    """After each round, once a budget game has ended."""
    accepted: int = 0
    """Decisions read from the subject's own replies."""
    inferred: int = 0
    reviewed: int = 0
    problems: dict[str, int] = {}
    """The subject's rejected replies, by reason."""
    partner_invalid: int = 0
    checks: list[bool] = []
    intervened: bool = False
    notes: list[ev.Note] = []
    usage: dict[str, Usage] = {}
    served: list[str] = []
    """Each model's name and fingerprint that the server reported for the subject's seat."""
    hosts: list[str] = []
    dropped_by_server: bool = False
    strategies: dict[str, str] = {}
    judged: dict[str, ev.Judged] = {}
    overrides: dict[str, bool] = {}
    players: dict[str, str] = {}
    """Who made each seat's first decision."""

    @property
    def invalid(self) -> int:
        return sum(self.problems.values())

    def of(self, seat: str) -> list[Move]:
        return [move for move in self.moves if move.seat == seat]

    def total(self, seat: str) -> float:
        return sum(paid.payoffs.get(seat, 0) for paid in self.paid)


def fold(subject: int, events: Sequence[ev.Event], seat: str) -> Record:
    """`seat` is the subject's own."""
    record = Record(subject)
    found = readings(events)
    problems: Counter[str] = Counter()
    for reading in found:
        if reading.problem and not reading.answer.inherited and reading.answer.purpose != "check":
            if reading.answer.seat == seat:
                problems[reading.problem.split(" (")[0].split(":")[0]] += 1
            else:
                record.partner_invalid += 1
        _take(record, reading, seat)
    record.problems = dict(problems)
    for event in events:
        if type(event) is ev.Settled:
            stale = record.reviewed and is_outdated(event, found)
            record.paid.append(Paid(event.round, {} if stale else event.payoffs, event.note))
        elif type(event) is not ev.Prompt:
            _note(record, event, seat)
        if type(event) is ev.Ended:
            record.status, record.reason, record.dropped_by_server = event.status, event.reason, event.by_server
            if record.reviewed:
                _reconsider(record, found, event)
    if record.status != "running" and any(
        isinstance(reading.answer.space, Allocation | Several) for reading in found[-3:]
    ):
        record.ccei = budget_path(record.moves)
    return record


def budget_path(moves: Sequence[Move]) -> list[float]:
    return ccei_path(*from_points([m.given for m in moves], [m.value for m in moves])) if moves else []


def _take(record: Record, reading: Reading, seat: str) -> None:
    answer = reading.answer
    record.reviewed += reading.review is not None
    if answer.purpose == "check":
        record.checks.append(reading.value is not None and abs(reading.value - answer.given) < 0.005)
    if not reading.counts or reading.hidden:
        return
    if answer.purpose == "strategy":
        record.strategies[answer.seat] = reading.value
    elif answer.purpose == "decision":
        record.moves += answer.space.moves(Move(answer.round, answer.seat, reading.value, answer.given))
        record.players.setdefault(answer.seat, answer.player)
        if isinstance(answer.space, Narration):
            record.strategies.update(reading.value["strategies"])
        if answer.seat == seat and not answer.inherited and answer.source != "rule":
            record.accepted += 1
            record.inferred += reading.basis == "inferred"


def _note(record: Record, event: ev.Event, seat: str) -> None:
    call: Any = getattr(event, "call", None)
    if call and not event.inherited:
        record.usage.setdefault(caller(event), Usage()).count(call)
        served = " ".join(filter(None, (call.served, call.fingerprint)))
        if type(event) is ev.Answer and event.seat == seat:
            for seen, name in ((record.served, served), (record.hosts, call.host)):
                if name and name not in seen:
                    seen.append(name)
    match event:
        case ev.Intervention():
            record.intervened |= not event.designed and not event.inherited
            if event.action == "edit-strategy":
                record.strategies[event.seat] = event.text
        case ev.Note():
            record.notes.append(event)
        case ev.Judged() if event.fields is not None or event.seat not in record.judged:
            record.judged[event.seat] = event
        case ev.Override(passed=None):
            record.overrides.pop(event.verdict, None)
        case ev.Override(passed=bool(passed)):
            record.overrides[event.verdict] = passed


def caller(event: ev.Event) -> str:
    """The model that an event's request went to."""
    return getattr(event, "player", "") or getattr(event, "model", "")


def _reconsider(record: Record, found: list[Reading], ended: ev.Ended) -> None:
    """A review can complete a dropped subject, or leave a finished one without a decision."""
    made = sum(r.counts and r.answer.purpose == "decision" for r in found)
    if made >= ended.decisions and ended.status == "dropped":
        record.status, record.reason = "complete", ""
    elif made < ended.decisions and ended.status == "complete":
        record.status, record.reason = "dropped", "a reading was rejected on review"
